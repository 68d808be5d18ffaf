#include <stdlib.h>

#include "history.h"

static ReleaseHistory *changed_history(EvidenceStore *store, const char *namespace, const char *name)
{
    namespace = namespace_or_default(namespace);
    REWIND_AT_END(&store->arena);
    ReleaseHistory *history = map_get(&store->by_key, reference_text(&store->arena, namespace, name));
    if (!history) {
        history = history_new(namespace, name);
        map_put(&store->by_key, history->key, history);
        PUSH(store->histories, history);
    }
    history->revision = ++store->revision;
    return history;
}

static ReleaseInstance *changed_instance(ReleaseHistory *history, const char *uid, Arrival arrival)
{
    ReleaseInstance *instance = history_instance(history, uid);
    if (!instance) {
        instance = history_add_instance(history, uid);
        instance->appeared_during_watch = true;
    }
    instance->appeared_during_watch &= arrival.during_watch;
    instance->revision = history->revision;
    return instance;
}

static void add_observation(ReleaseInstance *instance, Observation observation, Arrival arrival)
{
    observation.during_watch = arrival.during_watch;
    instance_add_observation(instance, observation);
}

const ReleaseHistory *store_add_release(EvidenceStore *store, Release *release, Arrival arrival)
{
    ReleaseHistory *history = changed_history(store, release->namespace, release->name);
    ReleaseInstance *instance = changed_instance(history, release->uid, arrival);
    store->releases_read++;

    REWIND_AT_END(&store->arena);
    /* A watch sees a remediation for what it is, so an uninstall that has passed was a person's. */
    const Observation stray = stray_uninstall(release);
    if (!arrival.watched && stray.message.topic == ABOUT_STRAY_UNINSTALL)
        add_observation(instance, stray, arrival);
    EACH_OF (observation, status_observations(&store->arena, release))
        add_observation(instance, *observation, arrival);

    instance->creation_watched |= arrival.watched && !arrival.deleted && !release_has_status_report(release);
    instance->deletion_watched |= arrival.deleted;
    int order = instance->latest ? release_order(release, instance->latest) : 1;
    if (order > 0) {
        release_free(instance->latest);
        instance->latest = release;
        instance->latest_watched = arrival.watched;
    } else {
        instance->latest_watched |= arrival.watched && order == 0;
        release_free(release);
    }
    return history;
}

const ReleaseHistory *store_note_deletion(EvidenceStore *store, Reference name, const char *uid)
{
    ReleaseHistory *history = changed_history(store, name.namespace, name.name);
    changed_instance(history, uid, (Arrival){.during_watch = true})->deletion_watched = true;
    return history;
}

static void note_parent_teardown(ReleaseHistory *history, NotedParentTeardown added)
{
    if (!ANY(noted, history->parent_teardowns, llabs(noted->time - added.time) < SECOND))
        PUSH(history->parent_teardowns, (NotedParentTeardown){added.time, xstrdup(added.ancestor)});
}

const ReleaseHistory *store_note_parent_teardown(EvidenceStore *store, Reference name, Time time,
                                                 const char *ancestor)
{
    ReleaseHistory *history = changed_history(store, name.namespace, name.name);
    note_parent_teardown(history, (NotedParentTeardown){time, ancestor});
    return history;
}

const ReleaseHistory *store_remember(EvidenceStore *store, const MemoryEntry *entry)
{
    ReleaseHistory *history = changed_history(store, entry->name.namespace, entry->name.name);
    EACH (noted, entry->parent_teardowns)
        note_parent_teardown(history, *noted);
    EACH (known, entry->instances) {
        if (is_forgotten_instance(&history->remembered, &known->facts))
            continue;
        ReleaseInstance *instance = changed_instance(history, known->uid, (Arrival){0});
        if (!instance->remembered)
            instance->remembered = xcalloc(1, sizeof *instance->remembered);
        remembered_instance_merge(instance->remembered, &known->facts);
        EACH (happening, known->happenings)
            instance_add_observation(instance, *happening);
    }
    remembered_name_merge(&history->remembered, &entry->facts);
    return history;
}

static int by_start(const void *a, const void *b)
{
    return ORDER(((const Span *)a)->from, ((const Span *)b)->from);
}

void store_note_monitored(EvidenceStore *store, Span span)
{
    Coverage *coverage = &store->coverage;
    PUSH(coverage->monitored, span);
    SORT(coverage->monitored, by_start);
    Span *last = coverage->monitored.items;
    EACH (next, coverage->monitored) {
        if (next->from <= last->to)
            last->to = GREATER(last->to, next->to);
        else
            *++last = *next;
    }
    coverage->monitored.count = (size_t)(last - coverage->monitored.items) + 1;
}

void store_drop_instance(EvidenceStore *store, const ReleaseHistory *history, const ReleaseInstance *instance)
{
    history_drop_instance(changed_history(store, history->namespace, history->name), instance);
}

void store_keep_only(EvidenceStore *store, const ReleaseHistory *history, const ReleaseInstance *instance,
                     const Observations *kept)
{
    ReleaseHistory *changed = changed_history(store, history->namespace, history->name);
    instance_keep_only(changed_instance(changed, instance->uid, (Arrival){.during_watch = true}), kept);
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
    else if (!map_get(&store->coverage.event_namespaces, namespace) && !store->coverage.all_events_listed)
        map_put(&store->coverage.event_namespaces, arena_text(&store->arena, namespace), store);
}

static void note_log_line(EvidenceStore *store, ReleaseHistory *history, Time time)
{
    history->last_logged = GREATER(history->last_logged, time);
    if (!history->in_open_log)
        PUSH(store->in_open_log, history);
    history->in_open_log = true;
}

const ReleaseHistory *store_add_observation(EvidenceStore *store, const NamedObservation *named,
                                            Arrival arrival)
{
    Observation observation = named->observation;
    /* Notifications are filtered and rate-limited, so they cover nothing. */
    if (observation.source == SOURCE_EVENT) {
        store_note_event_time(store, observation.last);
        store_note_events_listed(store, namespace_or_default(named->namespace));
    }
    if (!*named->name)
        return NULL;
    ReleaseHistory *history = changed_history(store, named->namespace, named->name);
    if (observation.source == SOURCE_LOG)
        note_log_line(store, history, observation.last);
    if (observation.source == SOURCE_LOG && observation.message.topic == ABOUT_OTHER) {
        if (observation.message.outcome == OUTCOME_SUCCEEDED)
            PUSH(history->logged_in_sync, observation.last);
        return history;
    }
    ReleaseInstance *instance = changed_instance(history, named->uid, arrival);
    add_observation(instance, observation, arrival);
    if (named->unreadable) {
        observation.message = (Message){.text = named->unreadable, .topic = ABOUT_UNREADABLE};
        observation.count = 1;
        add_observation(instance, observation, arrival);
    }
    return history;
}

void store_close_log(EvidenceStore *store, Span span)
{
    EACH_POINTER (history, store->in_open_log) {
        PUSH(history->logs, span);
        history->in_open_log = false;
    }
    store->in_open_log.count = 0;
}

void store_drop_counted(EvidenceStore *store, ReleaseHistory *history, ReleaseInstance *instance)
{
    instance_drop_counted(instance);
    instance->revision = history->revision = ++store->revision;
}

static void forget(EvidenceStore *store, ReleaseHistory *history)
{
    map_remove(&store->by_key, history->key);
    history_free(history);
    store->revision++;
}

void store_forget_others(EvidenceStore *store, const Map *kept)
{
    REMOVE_IF(history, store->histories, !(*history)->in_open_log && !map_get(kept, (*history)->key),
              forget(store, *history));
}

void store_free(EvidenceStore *store)
{
    EACH (history, store->histories)
        history_free(*history);
    free(store->histories.items);
    free(store->in_open_log.items);
    free(store->coverage.gaps.items);
    free(store->coverage.monitored.items);
    map_free(&store->coverage.event_namespaces);
    map_free(&store->by_key);
    arena_free(&store->arena);
}
