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
    Times times = {0};
    EACH (observation, *observations)
        if (observation->source == source)
            PUSH(times, observation->last);
    SORT(times, latest_first);
    Time start = times.items && times.count > LATEST_KEPT ? times.items[LATEST_KEPT] : 0;
    free(times.items);
    return start;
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
    EACH (result, results->by_age)
        if (!(*result)->gone || (*result)->children.count)
            return false;
    return !results->any_selected && results->history->revision <= idle_since &&
           !results->history->in_open_log;
}

static bool is_forgotten(void *assessment, const ReleaseHistory *history)
{
    return !map_get(&((Assessment *)assessment)->by_key, history->key);
}

static bool is_empty(const HistoryResults *results, uint64_t idle_since)
{
    (void)idle_since;
    return !results->history->instances.count;
}

static void forget(Assessment *assessment, EvidenceStore *store,
                   bool (*is_unwanted)(const HistoryResults *, uint64_t), uint64_t idle_since)
{
    size_t kept = 0;
    EACH (results, assessment->histories) {
        if (!is_unwanted(*results, idle_since)) {
            assessment->histories.items[kept++] = *results;
            continue;
        }
        map_remove(&assessment->by_key, (*results)->history->key);
        history_results_free(*results);
    }
    if (kept < assessment->histories.count)
        store_forget(store, is_forgotten, assessment);
    assessment->histories.count = kept;
}

void assessment_compact(Assessment *assessment, EvidenceStore *store, uint64_t idle_since)
{
    assessment_update(assessment, store);
    uint64_t before = store->revision;
    /* What has no uid is shared out among the instances anew each time, so it must stay whole. */
    EACH (history, store->histories)
        EACH (instance, (*history)->instances)
            if (*(*instance)->uid &&
                (*instance)->observations.count > (*instance)->compacted + MOST_OBSERVATIONS)
                compact_instance(store, *history, *instance, assessment->criteria);
    forget(assessment, store, is_obsolete, idle_since);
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
    forget(assessment, store, is_empty, 0);
}
