/* Each feed is one kubectl that follows a listing. A broken one resumes from the last version that it saw,
 * and lists again where the server no longer has that version. */
#include <inttypes.h>
#include <stdlib.h>

#include "remguard/cluster.h"
#include "remguard/escape.h"

#define LONG_WATCH (5 * MINUTE)
/* The server ends a watch on time only after sending what it had, so a short one proves that we are level. */
#define SHORT_WATCH SECOND
#define RETRY_PAUSE SECOND
#define CATCH_UP_LIMIT (20 * SECOND)
/* A short watch that brings fewer frames than this was not cut off in the middle of a backlog. */
enum { FEW_FRAMES = 100 };

typedef struct {
    Listing listing;
    Collector *collector;
    Call call;
    Time last_level;   /* when it was last known to have missed nothing */
    Duration next_try; /* by clock_elapsed */
    size_t frames;     /* of the present call */
    bool running, expired, unwatchable, lost;
    bool level; /* while catching up */
} Feed;

struct Feeds {
    Cluster *cluster;
    Kubectl kubectl;
    LIST_OF(Feed) all;
    LIST_OF(Call *) calls;
    Duration watch_length;
    Error trouble; /* the latest reason why a feed broke */
};

static bool take_frame(void *context, const cJSON *frame, const Place *place, Error *error)
{
    Feed *feed = context;
    const cJSON *object = tree_member(frame, "object");
    if (equal(tree_text(frame, "type"), "ERROR")) {
        feed->expired = true;
        return true;
    }
    const char *version = tree_text(object, "metadata.resourceVersion");
    if (*version)
        snprintf(feed->listing.resource_version, sizeof feed->listing.resource_version, "%s", version);
    feed->last_level = clock_now();
    feed->frames++;
    ObjectHandler handler = reader_handler(&feed->collector->reader);
    return handler.take(handler.context, frame, place, error);
}

static bool take_whole_lines(Feed *feed, Error *error)
{
    Buffer *output = &feed->call.output;
    size_t length = output->length;
    while (length && output->data[length - 1] != '\n')
        length--;
    bool ok = !length || input_read_bytes("the watch", output->data, length,
                                          &(ObjectHandler){.take = take_frame, .context = feed}, error);
    buffer_drop_front(output, length);
    return ok;
}

static bool request_watch(const Feeds *feeds, const Feed *feed, Duration length, Call *call, Error *error)
{
    Arena arena = {0};
    Kubectl kubectl = feeds->kubectl;
    kubectl.silence_limit = length + (kubectl.silence_limit ? kubectl.silence_limit : MINUTE);
    const char *query =
        arena_format(&arena, "watch=1&allowWatchBookmarks=true&resourceVersion=%s&timeoutSeconds=%" PRId64,
                     quote_for_url(&arena, feed->listing.resource_version, ""), length / SECOND);
    bool ok = cluster_request(feeds->cluster, &kubectl, &feed->listing, query, call, error);
    arena_free(&arena);
    return ok;
}

static bool watch_failure(const Feeds *feeds, const Feed *feed, const Call *call, Error *error)
{
    Arena arena = {0};
    call_failure(call, cluster_doing(&arena, feeds->cluster, "watch", &feed->listing), error);
    arena_free(&arena);
    return false;
}

typedef struct {
    ObjectHandler onward;
    Arena memory;
    Map uids;
} RollCall;

static bool take_and_count_present(void *context, const cJSON *object, const Place *place, Error *error)
{
    RollCall *roll = context;
    map_put(&roll->uids, arena_text(&roll->memory, tree_text(object, "metadata.uid")), roll);
    return roll->onward.take(roll->onward.context, object, place, error);
}

/* Events outlast a gap, so only one in the releases' own feed hides anything. */
static void note_gap(const Feed *feed)
{
    if (feed->listing.resource == RESOURCE_RELEASES)
        collector_note(feed->collector, (Note){.type = NOTE_GAP, .span = {feed->last_level, clock_now()}});
}

static bool list_again(Feeds *feeds, Feed *feed)
{
    RollCall roll = {.onward = reader_handler(&feed->collector->reader)};
    Listing listing = {.resource = feed->listing.resource, .namespace = feed->listing.namespace};
    bool ok =
        cluster_list(feeds->cluster, &(Listings){&listing, 1, 1}, &(Words){0},
                     &(ObjectHandler){.take = take_and_count_present, .context = &roll}, &feeds->trouble) &&
        listing.outcome == LIST_DONE;
    if (ok) {
        if (listing.resource == RESOURCE_RELEASES) {
            diagnose("%s: the watch has a gap since %s; listed the releases again",
                     time_of_day(clock_now()).text, time_of_day(feed->last_level).text);
            collector_note_vanished(feed->collector, listing.namespace, &roll.uids);
        }
        note_gap(feed);
        feed->listing = listing;
        feed->expired = false;
        feed->last_level = clock_now();
    }
    map_free(&roll.uids);
    arena_free(&roll.memory);
    return ok;
}

static void restart(Feeds *feeds, Feed *feed)
{
    bool catching_up = feeds->watch_length == SHORT_WATCH;
    if (feed->running || feed->level || clock_elapsed() < feed->next_try ||
        (feed->unwatchable && !catching_up))
        return;
    feed->next_try = clock_elapsed() + RETRY_PAUSE;
    if ((feed->expired || feed->unwatchable) && !list_again(feeds, feed))
        return;
    feed->frames = 0;
    feed->level = feed->unwatchable;
    feed->running =
        !feed->level && request_watch(feeds, feed, feeds->watch_length, &feed->call, &feeds->trouble);
}

static void end_call(Feeds *feeds, Feed *feed)
{
    const Call *call = &feed->call;
    feed->expired |= call_was_refused(call, "Expired") || call_was_refused(call, "Gone") ||
                     strstr(buffer_text(&call->errors), "Too large resource version");
    if (call->status != 0) {
        watch_failure(feeds, feed, call, &feeds->trouble);
        if (!feed->lost && !feed->expired && feed->listing.resource == RESOURCE_RELEASES)
            diagnose("%s: %s; trying again", time_of_day(clock_now()).text, feeds->trouble.text);
    }
    feed->lost = call->status != 0;
    feed->level = feeds->watch_length == SHORT_WATCH && !feed->lost && !feed->expired &&
                  !call->output.length && feed->frames < FEW_FRAMES;
    feed->running = false;
    call_free(&feed->call);
}

bool feeds_pump(Feeds *feeds, int wake, Duration wait, Error *error)
{
    EACH (feed, feeds->all)
        restart(feeds, feed);
    calls_pump(feeds->calls.items, feeds->calls.count, wake, wait);
    EACH (feed, feeds->all) {
        if (!take_whole_lines(feed, error)) {
            EACH (abandoned, feeds->all)
                note_gap(abandoned);
            return false;
        }
        if (feed->running && !feed->call.pid)
            end_call(feeds, feed);
    }
    return true;
}

/* kubectl prints nothing while a watch is quiet, so a short one beside it shows that the server takes it. */
static bool probe(Feeds *feeds, Error *error)
{
    Call *probes = xcalloc(feeds->all.count, sizeof *probes);
    bool ok = true;
    for (size_t i = 0; ok && i < feeds->all.count; i++) {
        restart(feeds, &feeds->all.items[i]);
        ok = request_watch(feeds, &feeds->all.items[i], SHORT_WATCH, &probes[i], error);
    }
    for (size_t i = 0; i < feeds->all.count; i++) {
        Feed *feed = &feeds->all.items[i];
        call_await(&probes[i]);
        feed->unwatchable =
            feed->listing.resource == RESOURCE_EVENTS && call_was_refused(&probes[i], "Forbidden");
        if (ok && probes[i].status != 0 && !feed->unwatchable)
            ok = watch_failure(feeds, feed, &probes[i], error);
        call_free(&probes[i]);
    }
    free(probes);
    return ok;
}

Feeds *feeds_open(Cluster *cluster, const Listings *listings, Collector *collector, Error *error)
{
    /* A suite may switch the current context while we watch. */
    if (cluster->context && !cluster_flag(cluster, "context"))
        PUSH_IN(&cluster->memory, cluster->kubectl.flags,
                arena_format(&cluster->memory, "--context=%s", cluster->context));
    cluster->kubectl.background = true;
    cluster->shows_progress = false;
    Feeds *feeds = xcalloc(1, sizeof *feeds);
    *feeds = (Feeds){.cluster = cluster, .kubectl = cluster->kubectl, .watch_length = LONG_WATCH};
    feeds->kubectl.flags = (Words){0};
    EACH (flag, cluster->kubectl.flags)
        if (!after(*flag, "--request-timeout="))
            PUSH_IN(&cluster->memory, feeds->kubectl.flags, *flag);
    EACH (listing, *listings)
        if (listing->outcome == LIST_DONE)
            PUSH(feeds->all, (Feed){.listing = *listing, .collector = collector, .last_level = clock_now()});
    EACH (feed, feeds->all)
        PUSH(feeds->calls, &feed->call);
    if (probe(feeds, error))
        return feeds;
    feeds_close(feeds);
    return NULL;
}

static bool all_level(const Feeds *feeds)
{
    EACH (feed, feeds->all)
        if (!feed->level)
            return false;
    return true;
}

bool feeds_catch_up(Feeds *feeds, Error *error)
{
    feeds->watch_length = SHORT_WATCH;
    error_set(&feeds->trouble, NULL, "it sends changes faster than they can be read");
    EACH (feed, feeds->all) {
        call_free(&feed->call);
        feed->running = false;
        feed->next_try = 0;
    }
    bool ok = true;
    for (Duration end = clock_elapsed() + CATCH_UP_LIMIT; ok && !all_level(feeds) && clock_elapsed() < end;)
        ok = feeds_pump(feeds, -1, RETRY_PAUSE / 10, error);
    ok = ok && (all_level(feeds) || FAIL(error, "cannot catch up with the server: %s", feeds->trouble.text));
    EACH (feed, feeds->all) {
        if (!feed->level)
            note_gap(feed);
        feed->level = false;
    }
    feeds->watch_length = LONG_WATCH;
    return ok;
}

void feeds_close(Feeds *feeds)
{
    if (!feeds)
        return;
    EACH (feed, feeds->all)
        call_free(&feed->call);
    free(feeds->all.items);
    free(feeds->calls.items);
    free(feeds);
}
