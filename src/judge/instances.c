/* Tells apart the releases that had one name, and gives each the observations that are its own. */
#include <stdlib.h>

#include "stages.h"

static bool exists(const ReleaseResult *result)
{
    return result->release && !result->instance->deletion_watched;
}

/* The instance that exists now comes last. */
static int by_age(const void *first, const void *second)
{
    const ReleaseResult *a = *(ReleaseResult *const *)first, *b = *(ReleaseResult *const *)second;
    int order = ORDER(a->release != NULL, b->release != NULL);
    order = order ? order : ORDER(a->created, b->created);
    order = order ? order : ORDER(exists(a), exists(b));
    if (!order && a->release && b->release)
        order = release_order(a->release, b->release);
    return order ? order : strcmp(a->uid, b->uid);
}

/* The first result from `start` to `end` that was created after `time`. */
static size_t first_created_after(const ReleaseResults *results, size_t start, size_t end, Time time)
{
    while (start < end) {
        size_t middle = start + (end - start) / 2;
        if (results->items[middle]->created <= time)
            start = middle + 1;
        else
            end = middle;
    }
    return start;
}

ReleaseResult *result_at(const HistoryResults *results, Time time)
{
    /* Those that only Events tell of come first, so there are two runs by age. */
    const ReleaseResults *by_age = &results->by_age;
    size_t split = results->without_object, found = first_created_after(by_age, split, by_age->count, time);
    if (found == split)
        found = first_created_after(by_age, 0, split, time);
    return found ? by_age->items[found - 1] : NULL;
}

ReleaseResults result_namesakes(const ReleaseResult *result)
{
    return result->namesakes->by_age;
}

const Release *release_for_metadata(const ReleaseResult *result)
{
    const ReleaseResults *namesakes = &result->namesakes->by_age;
    return result->release ? result->release : LAST(*namesakes)->release;
}

Time deletion_asked(const ReleaseResult *result)
{
    return result->release ? result->release->deletion_asked : 0;
}

static ReleaseResult *new_result(HistoryResults *results, const ReleaseInstance *instance)
{
    ReleaseResult *result = xcalloc(1, sizeof *result);
    *result = (ReleaseResult){
        .history = results->history, .instance = instance, .namesakes = results, .uid = instance->uid};
    return result;
}

static void begin_again(ReleaseResult *result)
{
    const ReleaseInstance *instance = result->instance;
    result->is_stale = true;
    result->release = instance->latest;
    result->created = result->release ? result->release->created : 0;
    result->observations.count = 0;
    if (*instance->uid)
        PUSH_ALL(result->observations, instance->observations);
    EACH (observation, result->observations)
        if (!result->release)
            result->created =
                result->created ? LESSER(result->created, observation->first) : observation->first;
    if (!result->release && instance->remembered)
        result->created = instance->remembered->created;
}

/* A log line has no uid: it belongs to the instance that had been created by then. But a creation is dated
 * to the second, so it may seem to come before the line about its predecessor's deletion. */
static ReleaseResult *owner_of_line(const HistoryResults *results, const Observation *line)
{
    ReleaseResult *owner = result_at(results, line->last);
    if (!owner || !tells_of_deletion(line) || owner->created <= line->last - SECOND)
        return owner;
    EACH (observation, owner->instance->observations)
        if (observation->message.topic == ABOUT_UNINSTALL && observation->source != SOURCE_LOG &&
            observation->first <= line->last)
            return owner;
    return result_at(results, owner->created - 1);
}

static void share_out(HistoryResults *results, const ReleaseInstance *uidless)
{
    ReleaseResults *by_age = &results->by_age;
    ReleaseResult *before = results->logged_only ? results->logged_only : new_result(results, uidless);
    results->logged_only = before;
    before->observations.count = 0;
    before->created = INT64_MAX;
    EACH (observation, uidless->observations) {
        ReleaseResult *owner = by_age->count ? LAST(*by_age) : NULL;
        if (observation->source == SOURCE_LOG)
            owner = owner_of_line(results, observation);
        if (!owner)
            before->created = LESSER(before->created, observation->first);
        PUSH((owner ? owner : before)->observations, *observation);
    }
    if (!before->observations.count)
        return;
    before->is_stale = true;
    PUSH(*by_age, before);
    memmove(by_age->items + 1, by_age->items, (by_age->count - 1) * sizeof *by_age->items);
    by_age->items[0] = before;
    results->without_object++;
}

/* Where the release has no uid, the name is all that its Events can be matched by. */
static bool is_matched_by_name(const ReleaseHistory *history, const ReleaseInstance *uidless)
{
    return uidless && uidless->latest &&
           !ANY(instance, history->instances, *instance != uidless && (*instance)->latest);
}

static void sort_instances(HistoryResults *results, const ReleaseInstance *uidless)
{
    const ReleaseHistory *history = results->history;
    bool by_name = is_matched_by_name(history, uidless);
    results->by_age.count = results->without_object = 0;
    for (size_t i = 0; i < history->instances.count; i++) {
        const ReleaseInstance *instance = history->instances.items[i];
        if (i == results->by_instance.count)
            PUSH(results->by_instance, new_result(results, instance));
        ReleaseResult *result = results->by_instance.items[i];
        if (by_name != (instance == uidless))
            continue;
        if (uidless || instance->revision > results->revision)
            begin_again(result);
        PUSH(results->by_age, result);
        results->without_object += !result->release;
    }
    EACH (instance, history->instances)
        if (by_name && *instance != uidless)
            PUSH_ALL(results->by_age.items[0]->observations, (*instance)->observations);
    SORT(results->by_age, by_age);
}

void history_results_update(HistoryResults *results, const Criteria *criteria, const Coverage *coverage)
{
    const ReleaseHistory *history = results->history;
    const ReleaseInstance *uidless = history_instance(history, "");
    sort_instances(results, uidless);
    if (uidless)
        share_out(results, uidless);
    ReleaseResult *predecessor = NULL;
    EACH (entry, results->by_age) {
        ReleaseResult *result = *entry;
        bool gone = entry + 1 < results->by_age.items + results->by_age.count || !exists(result);
        if (gone != result->gone && !result->is_stale)
            begin_again(result);
        result->gone = gone;
        result->predecessor = predecessor;
        predecessor = result;
        if (!result->is_stale)
            continue;
        result->ignored = selection_ignores(&criteria->selection, history->key, history->name);
        judge_result(result, scope_of(criteria, coverage, result->instance));
        result->is_stale = false;
    }
    results->revision = history->revision;
}

static void result_free(ReleaseResult *result)
{
    if (!result)
        return;
    free(result->observations.items);
    arena_free(&result->arena);
    free(result);
}

void history_results_clear(HistoryResults *results)
{
    EACH (result, results->by_instance)
        result_free(*result);
    result_free(results->logged_only);
    free(results->by_instance.items);
    free(results->by_age.items);
    *results = (HistoryResults){.history = results->history, .controller = results->controller};
}

void history_results_free(HistoryResults *results)
{
    history_results_clear(results);
    free(results);
}
