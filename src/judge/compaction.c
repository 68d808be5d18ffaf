/* Keeps the store of a long watch small. It is the one part of this folder that changes the store. */
#include <stdlib.h>

#include "stages.h"

enum { MOST_OBSERVATIONS = 1024, LATEST_KEPT = 128 };

static int latest_first(const void *a, const void *b)
{
    return ORDER(*(const Time *)b, *(const Time *)a);
}

/* The time from which the source's latest few observations date, or 0 if it has no more than those. */
static Time start_of_latest(const Observations *observations, EvidenceSource source)
{
    SCOPED_ARENA arena = {0};
    Times times = {0};
    EACH (observation, *observations)
        if (observation->source == source)
            PUSH_IN(&arena, times, observation->last);
    SORT(times, latest_first);
    return times.items && times.count > LATEST_KEPT ? times.items[LATEST_KEPT] : 0;
}

static void compact_instance(EvidenceStore *store, ReleaseHistory *history, ReleaseInstance *instance,
                             const Criteria *criteria)
{
    Observations observations = {0};
    PUSH_ALL(observations, instance->observations);
    observations_prepare(&observations, instance->latest);
    if (!instance->earlier)
        instance->earlier = xcalloc(SOURCE_COUNT, sizeof *instance->earlier);
    for (EvidenceSource source = 0; source < SOURCE_COUNT; source++) {
        Time until = start_of_latest(&observations, source);
        if (until > instance->earlier[source].until)
            count_earlier(&observations, source, scope_of(criteria, &store->coverage, instance),
                          instance->latest ? instance->latest->created : 0, until,
                          &instance->earlier[source]);
    }
    free(observations.items);
    store_drop_counted(store, history, instance);
}

static bool is_obsolete(const HistoryResults *results, uint64_t idle_since)
{
    return ALL(result, results->by_age, (*result)->gone && !(*result)->children.count) &&
           !results->any_selected && results->history->revision <= idle_since &&
           !results->history->in_open_log;
}

static void forget(Assessment *assessment, HistoryResults *results)
{
    map_remove(&assessment->by_key, results->history->key);
    history_results_free(results);
}

void assessment_compact(Assessment *assessment, EvidenceStore *store, uint64_t idle_since)
{
    assessment_update(assessment, store);
    uint64_t before = store->revision;
    /* What has no uid is shared out among the instances anew each time, so it must stay whole. */
    EACH (history, store->histories)
        EACH_POINTER (instance, (*history)->instances)
            if (instance->uid && instance->observations.count > instance->compacted + MOST_OBSERVATIONS)
                compact_instance(store, *history, instance, assessment->criteria);
    REMOVE_IF(results, assessment->histories, is_obsolete(*results, idle_since),
              forget(assessment, *results));
    store_forget_others(store, &assessment->by_key);
    if (store->revision != before)
        assessment_update(assessment, store);
}

void assessment_reset_name(Assessment *assessment, const ReleaseHistory *history)
{
    history_results_clear(map_get(&assessment->by_key, history->key));
    assessment->all.count = assessment->selected.count = 0;
}

void assessment_forget_empty(Assessment *assessment, EvidenceStore *store)
{
    REMOVE_IF(results, assessment->histories, !(*results)->history->instances.count,
              forget(assessment, *results));
    store_forget_others(store, &assessment->by_key);
}
