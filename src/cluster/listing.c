#include <inttypes.h>
#include <stdlib.h>

#include "remguard/cluster.h"
#include "remguard/escape.h"
#include "remguard/terminal.h"

enum { MOST_CALLS_AT_ONCE = 8 };
#define PROGRESS_INTERVAL (SECOND / 2)

static const struct {
    const char *noun, *name, *filter;
} resources[] = {
    [RESOURCE_RELEASES] = {"HelmReleases", "helmreleases", ""},
    [RESOURCE_EVENTS] = {"Events", "events", "&fieldSelector=involvedObject.kind%3DHelmRelease"},
    [RESOURCE_HELM_SECRETS] = {"Helm's Secrets", "secrets",
                               "&fieldSelector=type%3Dhelm.sh%2Frelease.v1"
                               "&labelSelector=owner%3Dhelm%2Cstatus%21%3Dsuperseded"},
};

/* One listing on its way. */
typedef struct {
    Listing *listing;
    Call call;
    char *next_page;
    bool reached_its_end;
    const ObjectHandler *handler;
    size_t *objects;
} Fetch;

static bool request_path(const Kubectl *kubectl, const char *path, Call *call, Error *error)
{
    const char *arguments[] = {"get", "--raw", path};
    return call_start(call, kubectl, &(Words){arguments, COUNT_OF(arguments), 0}, error);
}

bool cluster_request(const Cluster *cluster, const Kubectl *kubectl, const Listing *listing,
                     const char *query, Call *call, Error *error)
{
    Arena arena = {0};
    const char *api =
        listing->resource == RESOURCE_RELEASES
            ? arena_format(&arena, "apis/" HELM_GROUP "/%s", quote_for_url(&arena, cluster->version, ""))
            : "api/v1";
    const char *scope = *listing->namespace ? arena_format(&arena, "/namespaces/%s",
                                                           quote_for_url(&arena, listing->namespace, ""))
                                            : "";
    bool ok = request_path(kubectl,
                           arena_format(&arena, "%s/%s%s/%s?%s%s", cluster->path_prefix, api, scope,
                                        resources[listing->resource].name, query,
                                        resources[listing->resource].filter),
                           call, error);
    arena_free(&arena);
    return ok;
}

const char *cluster_doing(Arena *arena, const Cluster *cluster, const char *verb, const Listing *listing)
{
    const char *scope =
        *listing->namespace ? arena_format(arena, "namespace %s of ", listing->namespace) : "";
    return arena_format(arena, "%s %s in %s%s", verb, resources[listing->resource].noun, scope,
                        cluster->label);
}

static bool request_page(const Cluster *cluster, Fetch *fetch, Error *error)
{
    /* A release's Secret holds its whole chart, up to a MiB. */
    const int64_t secrets_in_a_page = 100;
    int64_t size = cluster->page_size;
    if (fetch->listing->resource == RESOURCE_HELM_SECRETS)
        size = size ? LESSER(size, secrets_in_a_page) : 0;
    Arena arena = {0};
    const char *query = arena_format(&arena, "limit=%" PRId64, size);
    if (fetch->next_page)
        query = arena_format(&arena, "%s&continue=%s", query, quote_for_url(&arena, fetch->next_page, ""));
    bool ok = cluster_request(cluster, &cluster->kubectl, fetch->listing, query, &fetch->call, error);
    arena_free(&arena);
    return ok;
}

static bool take_from_page(void *context, const cJSON *object, const Place *place, Error *error)
{
    Fetch *fetch = context;
    if (!ends_with(tree_text(object, "kind"), "List")) {
        ++*fetch->objects;
        return refuse_api_error(object, place, error) &&
               fetch->handler->take(fetch->handler->context, object, place, error);
    }
    const char *token = tree_text(object, "metadata.continue");
    if (fetch->next_page && equal(token, fetch->next_page))
        return FAIL_AT(error, place, "the server sent the same page twice");
    free(fetch->next_page);
    fetch->next_page = *token ? xstrdup(token) : NULL;
    fetch->reached_its_end = true;
    snprintf(fetch->listing->resource_version, sizeof fetch->listing->resource_version, "%s",
             tree_text(object, "metadata.resourceVersion"));
    return true;
}

static bool read_page(Cluster *cluster, Fetch *fetch, Error *error)
{
    Arena arena = {0};
    Listing *listing = fetch->listing;
    const Call *call = &fetch->call;
    const char *doing = cluster_doing(&arena, cluster, "list", listing);
    bool ok = false;
    fetch->reached_its_end = false;
    if (call->status != 0) {
        call_failure(call, doing, error);
        if (call_was_refused(call, "Forbidden") && !fetch->next_page)
            listing->outcome = LIST_FORBIDDEN;
        else if (call_was_refused(call, "NotFound") && listing->resource == RESOURCE_RELEASES)
            listing->outcome = LIST_NOT_SERVED;
        if ((ok = listing->outcome != LIST_WANTED))
            listing->refusal = arena_text(&cluster->memory, error->text);
    } else if (!call_read(call, &(ObjectHandler){.take = take_from_page, .context = fetch}, error)) {
        error_set(error, NULL, "cannot %s: %s", doing, error->text);
    } else if (!(ok = fetch->reached_its_end)) {
        error_set(error, NULL, "cannot %s: the server's reply is cut short, or is no list", doing);
    } else if (!fetch->next_page) {
        listing->outcome = LIST_DONE;
    }
    call_free(&fetch->call);
    arena_free(&arena);
    return ok;
}

/* The first requests went out before the kubeconfig was known, and are made again if they lacked a prefix. */
static bool identify_beside(Cluster *cluster, Fetch *const *running, size_t count, Error *error)
{
    const char *assumed = cluster->path_prefix;
    bool ok = cluster_identify(cluster, error);
    for (size_t i = 0; ok && i < count && !equal(assumed, cluster->path_prefix); i++) {
        call_free(&running[i]->call);
        ok = request_page(cluster, running[i], error);
    }
    return ok;
}

static bool fetch_all(Cluster *cluster, Listings *listings, const ObjectHandler *handler, Error *error)
{
    Fetch *fetches = xcalloc(listings->count, sizeof *fetches);
    size_t objects = 0;
    Duration progress_due = clock_elapsed() + 2 * PROGRESS_INTERVAL;
    bool ok = true;
    for (size_t i = 0; i < listings->count; i++)
        fetches[i] = (Fetch){.listing = &listings->items[i], .handler = handler, .objects = &objects};
    while (ok) {
        Fetch *running[MOST_CALLS_AT_ONCE];
        Call *calls[MOST_CALLS_AT_ONCE];
        size_t count = 0;
        for (Fetch *fetch = fetches; ok && fetch < fetches + listings->count && count < MOST_CALLS_AT_ONCE;
             fetch++) {
            if (fetch->listing->outcome != LIST_WANTED)
                continue;
            ok = fetch->call.pid || request_page(cluster, fetch, error);
            running[count] = fetch;
            calls[count++] = &fetch->call;
        }
        ok = ok && identify_beside(cluster, running, count, error);
        if (!ok || !count)
            break;
        calls_pump(calls, count, -1, PROGRESS_INTERVAL);
        for (size_t i = 0; ok && i < count; i++)
            ok = calls[i]->pid || read_page(cluster, running[i], error);
        if (cluster->shows_progress && clock_elapsed() >= progress_due) {
            progress_show("reading %s: %zu objects so far", cluster->label, objects);
            progress_due = clock_elapsed() + PROGRESS_INTERVAL;
        }
    }
    progress_clear();
    for (size_t i = 0; i < listings->count; i++) {
        call_free(&fetches[i].call);
        free(fetches[i].next_page);
    }
    free(fetches);
    return ok;
}

static bool take_api_group(void *context, const cJSON *group, const Place *place, Error *error)
{
    (void)place, (void)error;
    Cluster *cluster = context;
    cluster->version = arena_text(&cluster->memory, tree_text(group, "preferredVersion.version"));
    return true;
}

/* Asked only when the usual version isn't served, which saves most runs a request. */
static bool discover_version(Cluster *cluster, Error *error)
{
    const char *tried = cluster->version;
    Call call;
    if (!request_path(&cluster->kubectl,
                      arena_format(&cluster->memory, "%s/apis/" HELM_GROUP, cluster->path_prefix), &call,
                      error))
        return false;
    call_await(&call);
    bool ok =
        call.status == 0
            ? call_read(&call, &(ObjectHandler){.take = take_api_group, .context = cluster}, error)
            : call_was_refused(&call, "NotFound") || call_failure(&call, "find the HelmRelease API", error);
    call_free(&call);
    return ok &&
           ((*cluster->version && !equal(tried, cluster->version)) ||
            FAIL(error, "%s has no HelmRelease CRD (helmreleases." HELM_GROUP "); is Flux installed there?",
                 cluster->label));
}

/* Puts further listings in the place of those that were refused. */
static bool plan_again(Cluster *cluster, Listings *listings, const Words *fallback, bool *more, Error *error)
{
    const char *tried = cluster->version;
    *more = false;
    for (size_t i = 0; i < listings->count; i++) {
        Listing *listing = &listings->items[i], refused = *listing;
        if (refused.outcome == LIST_NOT_SERVED) {
            if (cluster->version == tried && !discover_version(cluster, error))
                return false;
            listing->outcome = LIST_WANTED;
            *more = true;
        } else if (refused.outcome == LIST_FORBIDDEN && !*refused.namespace && fallback->count) {
            *listing = (Listing){.resource = refused.resource, .namespace = fallback->items[0]};
            for (size_t n = 1; n < fallback->count; n++)
                PUSH_IN(&cluster->memory, *listings,
                        (Listing){.resource = refused.resource, .namespace = fallback->items[n]});
            *more = true;
        } else if (refused.outcome == LIST_FORBIDDEN && refused.resource == RESOURCE_RELEASES) {
            return FAIL(error, "%s%s", refused.refusal,
                        *refused.namespace ? "" : "; name a namespace with -n");
        }
    }
    return true;
}

bool cluster_list(Cluster *cluster, Listings *listings, const Words *fallback, const ObjectHandler *handler,
                  Error *error)
{
    for (bool more = true; more;)
        if (!fetch_all(cluster, listings, handler, error) ||
            !plan_again(cluster, listings, fallback, &more, error))
            return false;
    return true;
}

Listing listing_for(Resource resource, const Words *namespaces, bool children)
{
    return (Listing){.resource = resource,
                     .namespace = !children && namespaces->count == 1 ? namespaces->items[0] : ""};
}

bool cluster_survey(Cluster *cluster, const Selection *selection, Collector *collector, Listings *listings,
                    Error *error)
{
    Words namespaces = selection_namespaces(&cluster->memory, selection);
    bool children = !selection->no_children;
    PUSH_IN(&cluster->memory, *listings, listing_for(RESOURCE_RELEASES, &namespaces, children));
    PUSH_IN(&cluster->memory, *listings, listing_for(RESOURCE_EVENTS, &namespaces, children));
    collector->reader.from_server = true;
    ObjectHandler handler = reader_handler(&collector->reader);
    if (!cluster_list(cluster, listings, &namespaces, &handler, error))
        return false;
    EACH (listing, *listings) {
        bool narrowed = children && *listing->namespace;
        if (listing->resource == RESOURCE_RELEASES && narrowed)
            collector_note(collector, (Note){.type = NOTE_NAMESPACES_FORBIDDEN});
        if (listing->resource == RESOURCE_EVENTS && (narrowed || listing->outcome == LIST_FORBIDDEN))
            collector_note(collector, (Note){.type = NOTE_EVENTS_FORBIDDEN});
        if (listing->resource == RESOURCE_EVENTS && listing->outcome == LIST_DONE)
            collector_note(collector, (Note){.type = NOTE_EVENTS_LISTED, .namespace = listing->namespace});
    }
    return true;
}
