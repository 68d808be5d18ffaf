/* The course of an assessment: judge what changed, link the families, select, and sum up. */
#include <stdlib.h>

#include "stages.h"

static int by_name(const void *first, const void *second)
{
    const ReleaseHistory *a = (*(HistoryResults *const *)first)->history,
                         *b = (*(HistoryResults *const *)second)->history;
    int order = strcmp(a->namespace, b->namespace);
    return order ? order : strcmp(a->name, b->name);
}

/* The store only appends histories, but for those that assessment_compact takes out of both. */
static void add_new_histories(Assessment *assessment, const EvidenceStore *store)
{
    size_t known = assessment->histories.count;
    for (size_t i = known; i < store->histories.count; i++) {
        HistoryResults *results = xcalloc(1, sizeof *results);
        results->history = store->histories.items[i];
        map_put(&assessment->by_key, results->history->key, results);
        PUSH(assessment->histories, results);
    }
    if (assessment->histories.count > known)
        SORT(assessment->histories, by_name);
}

void assessment_update(Assessment *assessment, const EvidenceStore *store)
{
    Arena *arena = &assessment->arena;
    arena_rewind(arena, (ArenaMark){0});
    assessment->all = assessment->selected = (ReleaseResults){0};
    assessment->names_matched = ARENA_NEW(arena, bool, assessment->criteria->selection.names.count);
    add_new_histories(assessment, store);
    EACH_POINTER (results, assessment->histories) {
        results->controller = &store->controller;
        if (results->revision != results->history->revision)
            history_results_update(results, assessment->criteria, &store->coverage);
        EACH_POINTER (result, results->by_age) {
            result->index = assessment->all.count;
            memset(&result->blind_spots, 0, sizeof result->blind_spots);
            PUSH_IN(arena, assessment->all, result);
        }
    }
    link_results(assessment);
    select_results(assessment, &store->coverage);
    relate_uninstalls(assessment);
    memset(assessment->verdicts, 0, sizeof assessment->verdicts);
    EACH (result, assessment->selected)
        assessment->verdicts[(*result)->verdict]++;
}

void assessment_complete(Assessment *assessment, const EvidenceStore *store)
{
    assessment_update(assessment, store);
    assessment->events_gone_until = find_events_gone_until(assessment, &store->coverage);
    EACH_POINTER (result, assessment->selected) {
        find_blind_spots(assessment, result, &store->coverage);
        if (result->verdict == VERDICT_CLEAN)
            result->confirmed = !result->blind_spots.count;
    }
}

void assessment_free(Assessment *assessment)
{
    EACH (results, assessment->histories)
        history_results_free(*results);
    free(assessment->histories.items);
    map_free(&assessment->by_key);
    arena_free(&assessment->arena);
}

const ReleaseResult *assessment_find(const Assessment *assessment, const char *key)
{
    const HistoryResults *results = map_get(&assessment->by_key, key);
    return results && results->by_age.count ? LAST(results->by_age) : NULL;
}

bool assessment_selects(const Assessment *assessment, const char *key)
{
    const HistoryResults *results = map_get(&assessment->by_key, key);
    return results && results->any_selected;
}

Conclusion assessment_conclusion(const Assessment *assessment)
{
    return GREATEST(Conclusion, result, assessment->selected,
                    result_conclusion(*result, assessment->criteria));
}
