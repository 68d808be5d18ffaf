/* The first list of each feed, and what to ask for in place of one that is refused. */
#include <poll.h>

#include "feed.h"
#include "remguard/base/terminal.h"
#include "remguard/flux/release.h"

#define PROGRESS_INTERVAL (SECOND / 2)

static bool any_feed_is(const Feeds *feeds, FeedState state)
{
    return ANY(feed, feeds->all, (*feed)->state == state);
}

static bool await_lists(Feeds *feeds, Error *error)
{
    Duration progress_due = clock_elapsed() + 2 * PROGRESS_INTERVAL;
    while (any_feed_is(feeds, FEED_LISTING) && !any_feed_is(feeds, FEED_FAILED)) {
        feeds_poll(feeds, -1, PROGRESS_INTERVAL);
        if (clock_elapsed() >= progress_due && !feeds->cluster->kubectl.quiet) {
            progress_show("reading %s: %zu objects so far", feeds->cluster->label, feeds->objects_listed);
            progress_due = clock_elapsed() + PROGRESS_INTERVAL;
        }
    }
    progress_clear();
    Feed **failed = FIND(feed, feeds->all, (*feed)->state == FEED_FAILED);
    return !failed || FAIL(error, "%s", (*failed)->refusal);
}

static void take_api_group(void *context, const cJSON *group)
{
    Cluster *cluster = context;
    cluster->version = arena_text(&cluster->arena, tree_text(group, "preferredVersion.version"));
}

/* Asked only when the usual version isn't served, which saves most runs a request. */
static bool discover_version(Cluster *cluster, Error *error)
{
    const char *tried = cluster->version;
    Words request = cluster_request(&cluster->arena, cluster, "get", "/apis/" HELM_GROUP);
    SCOPED_RUN run = {0};
    if (!kubectl_run(&run, &cluster->kubectl, &request, error))
        return false;
    bool ok = run.status == 0
                  ? kubectl_read(&run, &(ObjectHandler){.note = take_api_group, .context = cluster}, error)
                  : kubectl_error(&run) == KUBECTL_NOT_FOUND ||
                        kubectl_failure(&run, "find the HelmRelease API", error);
    return ok &&
           ((*cluster->version && !equal(tried, cluster->version)) ||
            FAIL(error, "%s has no HelmRelease CRD (helmreleases." HELM_GROUP "); is Flux installed there?",
                 cluster->label));
}

static bool replace_refused(Feeds *feeds, const Words *fallback, Error *error)
{
    if (any_feed_is(feeds, FEED_NOT_SERVED) && !discover_version(feeds->cluster, error))
        return false;
    for (size_t i = 0; i < feeds->all.count; i++) {
        Feed *feed = feeds->all.items[i];
        if (feed->state == FEED_NOT_SERVED) {
            feed->state = FEED_LISTING;
        } else if (feed->state == FEED_FORBIDDEN && !*feed->namespace && fallback->count &&
                   !feed->is_optional) {
            feed->state = FEED_LISTING;
            feed->namespace = fallback->items[0];
            for (size_t n = 1; n < fallback->count; n++)
                feeds_add(feeds, feed->resource, fallback->items[n])->selectors = feed->selectors;
        } else if (feed->state == FEED_FORBIDDEN && feed->resource == RESOURCE_RELEASES &&
                   !feed->is_optional) {
            return FAIL(error, "%s%s", feed->refusal, *feed->namespace ? "" : "; name a namespace with -n");
        }
    }
    return true;
}

bool feeds_list(Feeds *feeds, const Words *fallback, Error *error)
{
    while (any_feed_is(feeds, FEED_LISTING))
        if (!await_lists(feeds, error) || !replace_refused(feeds, fallback, error))
            return false;
    return true;
}

void pause_for_attempt(const char *release)
{
    progress_show("waiting for the next attempt of %s, which shows its chart", release);
    poll(NULL, 0, (int)(SECOND / 4));
}
