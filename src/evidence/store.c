#include "remguard/store.h"

#include <stdlib.h>

#include "../judge/stages.h"

/* A watch may run for days. Of each kind of sign it keeps this many of the earliest, and of the latest. */
enum { REMEDIATIONS_KEPT = 64, OTHERS_KEPT = 16 };

static ReleaseHistory *history_for(EvidenceStore *store, const char *namespace, const char *name)
{
    namespace = namespace_or_default(namespace);
    store->changes++;
    ArenaMark mark = arena_mark(&store->memory);
    const char *key = reference_text(&store->memory, namespace, name);
    ReleaseHistory *history = map_get(&store->by_key, key);
    if (history) {
        arena_rewind(&store->memory, mark);
        return history;
    }
    history = ARENA_NEW(&store->memory, ReleaseHistory, 1);
    history->key = key;
    history->namespace = arena_text(&store->memory, namespace);
    history->name = key + strlen(namespace) + 1;
    map_put(&store->by_key, key, history);
    PUSH(store->histories, history);
    return history;
}

static ReleaseInstance *instance_for(EvidenceStore *store, ReleaseHistory *history, const char *uid)
{
    for (ReleaseInstance *instance = history->instances; instance; instance = instance->next)
        if (equal(instance->uid, uid))
            return instance;
    ReleaseInstance *instance = ARENA_NEW(&store->memory, ReleaseInstance, 1);
    instance->uid = arena_text(&store->memory, uid);
    instance->next = history->instances;
    history->instances = instance;
    return instance;
}

static int compare_kinds(const Observation *a, const Observation *b)
{
    return a->source != b->source ? ORDER(a->source, b->source) : ORDER(a->kind, b->kind);
}

static int by_kind_and_time(const void *first, const void *second)
{
    const Observation *a = first, *b = second;
    int order = compare_kinds(a, b);
    return order ? order : observation_order(a, b);
}

/* Of one Event's pictures, the fullest comes first. */
static int by_identity(const void *first, const void *second)
{
    const Observation *a = first, *b = second;
    int order = compare_kinds(a, b);
    order = order ? order : ORDER(a->id, b->id);
    order = order ? order : ORDER(b->count, a->count);
    order = order ? order : ORDER(b->last, a->last);
    return order ? order : strcmp(a->text, b->text);
}

static void drop(const Observation *observation)
{
    free((void *)observation->text);
}

static void merge_repeats(Observations *observations)
{
    SORT(*observations, by_identity);
    size_t kept = 0;
    EACH (observation, *observations) {
        Observation *previous = kept ? &observations->items[kept - 1] : NULL;
        if (!previous || previous->id != observation->id || compare_kinds(previous, observation) != 0) {
            observations->items[kept++] = *observation;
            continue;
        }
        if (observation->source != SOURCE_COUNTERS)
            previous->first = LESSER(previous->first, observation->first);
        drop(observation);
    }
    observations->count = kept;
}

static void thin_out(Observations *observations)
{
    SORT(*observations, by_kind_and_time);
    size_t kept = 0;
    for (size_t start = 0, end = 0; start < observations->count; start = end) {
        while (end < observations->count &&
               compare_kinds(&observations->items[start], &observations->items[end]) == 0)
            end++;
        for (size_t i = start; i < end; i++) {
            const Observation *observation = &observations->items[i];
            size_t most =
                observation_verdict(observation) >= VERDICT_ROLLBACK ? REMEDIATIONS_KEPT : OTHERS_KEPT;
            if (observation->source == SOURCE_LOG || i - start < most || end - i <= most)
                observations->items[kept++] = *observation;
            else
                drop(observation);
        }
    }
    observations->count = kept;
}

void instance_tidy(ReleaseInstance *instance)
{
    if (instance->observations.count == instance->tidy_observations)
        return;
    merge_repeats(&instance->observations);
    thin_out(&instance->observations);
    instance->tidy_observations = instance->observations.count;
}

static void add_observation(ReleaseInstance *instance, Observation observation)
{
    enum { SLACK = 30 };
    if (instance->observations.count > instance->tidy_observations + instance->tidy_observations / 2 + SLACK)
        instance_tidy(instance);
    observation.text = xstrdup(observation.text);
    PUSH(instance->observations, observation);
}

ReleaseHistory *store_add_release(EvidenceStore *store, Release *release, Seen seen)
{
    ReleaseHistory *history = history_for(store, release->namespace, release->name);
    ReleaseInstance *instance = instance_for(store, history, release->uid);
    bool watched = seen != SEEN_ONCE;
    store->releases_read++;

    ArenaMark mark = arena_mark(&store->memory);
    Observations observations = status_observations(&store->memory, release);
    /* A watch sees a remediation for what it is, so an uninstall that has passed was a person's. */
    const Observation stray = stray_uninstall(release);
    if (!watched && stray.kind == OBSERVED_STRAY_UNINSTALL)
        add_observation(instance, stray);
    EACH (observation, observations)
        add_observation(instance, *observation);
    arena_rewind(&store->memory, mark);

    instance->creation_watched |= watched && !release_has_status_report(release) && seen != SEEN_DELETED;
    instance->deletion_watched |= seen == SEEN_DELETED;
    int order = instance->latest ? release_order(release, instance->latest) : 1;
    if (order > 0) {
        release_free(instance->latest);
        instance->latest = release;
        instance->latest_watched = watched;
    } else {
        instance->latest_watched |= watched && order == 0;
        release_free(release);
    }
    return history;
}

ReleaseHistory *store_note_deletion(EvidenceStore *store, Reference name, const char *uid)
{
    ReleaseHistory *history = history_for(store, name.namespace, name.name);
    instance_for(store, history, uid)->deletion_watched = true;
    return history;
}

void store_note_event_time(EvidenceStore *store, Time last_seen)
{
    Time *oldest = &store->coverage.oldest_event;
    if (last_seen && (!*oldest || last_seen < *oldest))
        *oldest = last_seen;
}

void store_note_events_listed(EvidenceStore *store, const char *namespace)
{
    if (!*namespace)
        store->coverage.all_events_listed = true;
    else if (!map_get(&store->coverage.event_namespaces, namespace))
        map_put(&store->coverage.event_namespaces, arena_text(&store->memory, namespace), store);
}

ReleaseHistory *store_add_event(EvidenceStore *store, const NamedObservation *event)
{
    store_note_event_time(store, event->observation.last);
    store_note_events_listed(store, namespace_or_default(event->namespace));
    if (!*event->name)
        return NULL;
    ReleaseHistory *history = history_for(store, event->namespace, event->name);
    add_observation(instance_for(store, history, event->uid), event->observation);
    return history;
}

ReleaseHistory *store_add_log_line(EvidenceStore *store, const NamedObservation *line)
{
    if (!*line->name)
        return NULL;
    ReleaseHistory *history = history_for(store, line->namespace, line->name);
    history->last_logged = GREATER(history->last_logged, line->observation.last);
    if (!history->in_open_log)
        PUSH(store->in_open_log, history);
    history->in_open_log = true;
    if (line->observation.kind != OBSERVED_OTHER)
        add_observation(instance_for(store, history, ""), line->observation);
    return history;
}

void store_close_log(EvidenceStore *store, Span coverage)
{
    EACH (history, store->in_open_log) {
        PUSH_IN(&store->memory, (*history)->logs, coverage);
        (*history)->in_open_log = false;
    }
    store->in_open_log.count = 0;
}

void store_free(EvidenceStore *store)
{
    EACH (history, store->histories) {
        for (ReleaseInstance *instance = (*history)->instances; instance; instance = instance->next) {
            EACH (observation, instance->observations)
                drop(observation);
            free(instance->observations.items);
            release_free(instance->latest);
        }
    }
    free(store->histories.items);
    free(store->in_open_log.items);
    free(store->coverage.gaps.items);
    map_free(&store->coverage.event_namespaces);
    map_free(&store->by_key);
    arena_free(&store->memory);
}
