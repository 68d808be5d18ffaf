/* Tells apart the releases that had one name, and gives each the signs that are its own. */
#include "stages.h"

int observation_order(const Observation *a, const Observation *b)
{
    int order = ORDER(a->first, b->first);
    order = order ? order : ORDER(a->source, b->source);
    order = order ? order : ORDER(a->kind, b->kind);
    return order ? order : ORDER(a->id, b->id);
}

static int by_time(const void *a, const void *b)
{
    return observation_order(*(const Observation *const *)a, *(const Observation *const *)b);
}

static bool exists(const ReleaseResult *result)
{
    return result->release && !result->instance->deletion_watched;
}

/* The one that exists now comes last. */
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

static void add_observations(Assessment *assessment, ReleaseResult *result, const Observation *observations,
                             size_t count)
{
    for (size_t i = 0; i < count; i++)
        if ((!observations[i].last || observations[i].last >= assessment->criteria->since) &&
            !follows_deletion(&observations[i], result->release))
            PUSH_IN(&assessment->memory, result->observations, &observations[i]);
}

static ReleaseResult *new_result(Assessment *assessment, ReleaseHistory *history, ReleaseInstance *instance)
{
    ReleaseResult *result = ARENA_NEW(&assessment->memory, ReleaseResult, 1);
    *result = (ReleaseResult){
        .history = history, .instance = instance, .release = instance->latest, .uid = instance->uid};
    if (result->release)
        result->created = result->release->created;
    else
        EACH (observation, instance->observations)
            result->created =
                result->created ? LESSER(result->created, observation->first) : observation->first;
    return result;
}

/* A log line has no uid: it belongs to the life that had begun by then. NULL if none had. */
static ReleaseResult *owner_of(const ReleaseResults *results, const Observation *observation)
{
    ReleaseResult *latest = results->items[results->count - 1];
    if (observation->source != SOURCE_LOG)
        return latest;
    for (size_t i = results->count; i-- > 0;)
        if (results->items[i]->created <= observation->last)
            return results->items[i];
    return NULL;
}

/* Gives out the signs that came with no uid. Returns a case for those of a life before all known ones. */
static ReleaseResult *share_out(Assessment *assessment, const ReleaseResults *results,
                                ReleaseHistory *history, ReleaseInstance *nameless)
{
    ReleaseResult *earlier = NULL;
    EACH (observation, nameless->observations) {
        ReleaseResult *owner = results->count ? owner_of(results, observation) : NULL;
        if (!owner && !earlier) {
            earlier = new_result(assessment, history, nameless);
            earlier->release = NULL;
            earlier->created = observation->first;
        }
        add_observations(assessment, owner ? owner : earlier, observation, 1);
    }
    return earlier;
}

ReleaseResult *add_results(Assessment *assessment, ReleaseHistory *history)
{
    ReleaseInstance *nameless = NULL;
    bool read_with_uid = false;
    for (ReleaseInstance *instance = history->instances; instance; instance = instance->next) {
        instance_tidy(instance);
        nameless = *instance->uid ? nameless : instance;
        read_with_uid |= *instance->uid && instance->latest;
    }
    /* Where the release has no uid, the name is all that its Events can be matched by. */
    ReleaseResults results = {0};
    bool by_name = nameless && nameless->latest && !read_with_uid;
    if (by_name)
        PUSH_IN(&assessment->memory, results, new_result(assessment, history, nameless));
    for (ReleaseInstance *instance = history->instances; instance; instance = instance->next) {
        if (instance == nameless)
            continue;
        if (!by_name)
            PUSH_IN(&assessment->memory, results, new_result(assessment, history, instance));
        add_observations(assessment, results.items[results.count - 1], instance->observations.items,
                         instance->observations.count);
    }
    SORT(results, by_age);

    ReleaseResult *latest = nameless ? share_out(assessment, &results, history, nameless) : NULL;
    if (latest)
        PUSH_IN(&assessment->memory, assessment->all, latest);
    EACH (result, results) {
        (*result)->predecessor = latest;
        latest = *result;
        PUSH_IN(&assessment->memory, assessment->all, latest);
    }
    for (ReleaseResult *result = latest; result; result = result->predecessor) {
        result->gone = result != latest || !exists(result);
        SORT(result->observations, by_time);
    }
    return latest;
}
