#include "history.h"

#include <stdlib.h>

#include "remguard/base/text.h"

ReleaseHistory *history_new(const char *namespace, const char *name)
{
    Buffer key = {0};
    buffer_format(&key, "%s/%s", namespace, name);
    ReleaseHistory *history = xcalloc(1, sizeof *history);
    history->key = key.data;
    history->namespace = xstrdup(namespace);
    history->name = key.data + strlen(namespace) + 1;
    return history;
}

ReleaseInstance *history_instance(const ReleaseHistory *history, const char *uid)
{
    if (history->instances.count && equal(history->instances.items[0]->uid, uid))
        return history->instances.items[0];
    return map_get(&history->by_uid, uid);
}

ReleaseInstance *history_add_instance(ReleaseHistory *history, const char *uid)
{
    ReleaseInstance *instance = xcalloc(1, sizeof *instance);
    instance->uid = xstrdup(uid);
    if (history->instances.count)
        map_put(&history->by_uid, instance->uid, instance);
    PUSH(history->instances, instance);
    return instance;
}

static void free_text(const Observation *observation)
{
    free((void *)observation->message.text);
}

static void free_observations(Observations *observations)
{
    EACH (observation, *observations)
        free_text(observation);
    free(observations->items);
}

static void instance_free(ReleaseInstance *instance)
{
    free_observations(&instance->observations);
    release_free(instance->latest);
    free(instance->earlier);
    free(instance->remembered);
    free(instance->uid);
    free(instance);
}

void history_drop_instance(ReleaseHistory *history, const ReleaseInstance *dropped)
{
    Time deleted = dropped->remembered ? dropped->remembered->deleted : 0;
    map_remove(&history->by_uid, dropped->uid);
    REMOVE_IF(instance, history->instances, *instance == dropped, instance_free(*instance));
    REMOVE_IF(noted, history->parent_teardowns, noted->time <= deleted, free((void *)noted->ancestor));
}

void instance_keep_only(ReleaseInstance *instance, const Observations *kept)
{
    Observations all = instance->observations;
    instance->observations = (Observations){0};
    instance->merged = kept->count;
    EACH (observation, *kept)
        instance_add_observation(instance, *observation);
    free_observations(&all);
}

void history_free(ReleaseHistory *history)
{
    EACH (instance, history->instances)
        instance_free(*instance);
    EACH (noted, history->parent_teardowns)
        free((void *)noted->ancestor);
    free(history->parent_teardowns.items);
    map_free(&history->by_uid);
    free(history->instances.items);
    free(history->logs.items);
    free(history->logged_in_sync.items);
    free((void *)history->namespace);
    free((void *)history->key);
    free(history);
}

/* Of the repeats of one version, the one to keep comes first. What was there before a watch stays so. */
static int by_version(const void *first, const void *second)
{
    const Observation *a = first, *b = second;
    int order = observation_version_order(a, b);
    order = order ? order : ORDER(a->remembered, b->remembered);
    order = order ? order : ORDER(a->during_watch, b->during_watch);
    order = order ? order : ORDER(b->last, a->last);
    order = order ? order : ORDER(a->first, b->first);
    return order ? order : strcmp(a->message.text, b->message.text);
}

void observations_merge(Observations *observations, void (*discard)(const Observation *))
{
    SORT(*observations, by_version);
    size_t kept = 0;
    EACH (observation, *observations) {
        if (!kept || observation_version_order(&observations->items[kept - 1], observation) != 0)
            observations->items[kept++] = *observation;
        else if (discard)
            discard(observation);
    }
    observations->count = kept;
}

void instance_add_observation(ReleaseInstance *instance, Observation observation)
{
    /* Merging only after some growth keeps the cost of each addition constant. */
    enum { SLACK = 30 };
    if (instance->observations.count > instance->merged + instance->merged / 2 + SLACK) {
        observations_merge(&instance->observations, free_text);
        instance->merged = instance->observations.count;
    }
    observation.message.text = xstrdup(observation.message.text);
    PUSH(instance->observations, observation);
}

void instance_drop_counted(ReleaseInstance *instance)
{
    /* The first ones tell how it all began. */
    enum { FIRST_KEPT = 16 };
    size_t alike[SOURCE_COUNT][ABOUT_UNREADABLE + 1][OUTCOME_FOUND_FAILED + 1] = {0}, kept = 0;
    observations_merge(&instance->observations, free_text);
    observations_sort_by_time(&instance->observations);
    EACH (observation, instance->observations) {
        size_t *before =
            &alike[observation->source][observation->message.topic][observation->message.outcome];
        if (++*before <= FIRST_KEPT || observation->last >= instance->earlier[observation->source].until)
            instance->observations.items[kept++] = *observation;
        else
            free_text(observation);
    }
    instance->compacted = instance->merged = instance->observations.count = kept;
}
