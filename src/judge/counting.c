/* Counting. Sources tell of the same happenings, so each is counted alone and the greatest count stands. */
#include <stdlib.h>

#include "stages.h"

typedef enum { IRRELEVANT, DONE, BEGUN, ATTEMPT } Role;

typedef struct {
    Time time;
    Role role;
} Moment;
typedef LIST_OF(Moment) Moments;

Verdict observation_verdict(const Observation *observation)
{
    switch (observation->kind) {
    case OBSERVED_FAILED:
    case OBSERVED_FOUND_FAILED:
        return VERDICT_RETRY;
    case OBSERVED_TEARDOWN_BEGUN:
    case OBSERVED_TEARDOWN:
        return VERDICT_TEARDOWN;
    case OBSERVED_ROLLBACK_BEGUN:
    case OBSERVED_ROLLBACK:
        return VERDICT_ROLLBACK;
    case OBSERVED_STRAY_UNINSTALL:
        return VERDICT_UNKNOWN;
    case OBSERVED_OTHER:
    case OBSERVED_STARTED:
    case OBSERVED_SUCCEEDED:
    case OBSERVED_UNINSTALL:
        break;
    }
    return VERDICT_CLEAN;
}

bool observation_is_dated(const Observation *observation)
{
    return observation->last && observation->source != SOURCE_COUNTERS;
}

static Role role_of(const Observation *observation, Verdict what)
{
    if (observation_verdict(observation) == what)
        return observation->kind == OBSERVED_FAILED || observation->kind == OBSERVED_TEARDOWN ||
                       observation->kind == OBSERVED_ROLLBACK
                   ? DONE
                   : BEGUN;
    bool attempt = observation->action == ACTION_INSTALL || observation->action == ACTION_UPGRADE;
    return attempt ? ATTEMPT : IRRELEVANT;
}

static int by_time(const void *a, const void *b)
{
    return ORDER(((const Moment *)a)->time, ((const Moment *)b)->time);
}

/* What began and was never seen to end counts once, however often it repeats, until a new attempt starts.
 * Within one tick of the clock the order is unknown, and is taken to be the one that counts least. */
static int64_t count_unfinished(Moments *moments)
{
    SORT(*moments, by_time);
    int64_t unfinished = 0;
    bool open = false;
    for (size_t i = 0; i < moments->count;) {
        bool seen[ATTEMPT + 1] = {false};
        for (Time tick = moments->items[i].time; i < moments->count && moments->items[i].time == tick; i++)
            seen[moments->items[i].role] = true;
        unfinished += open && !seen[DONE] && !seen[BEGUN];
        open = seen[BEGUN] && !seen[DONE];
    }
    return unfinished + open;
}

static int64_t count_in_source(const ReleaseResult *result, EvidenceSource source, Verdict what, Time since)
{
    Moments moments = {0};
    int64_t done = 0;
    Time blurred_until = 0;
    EACH (entry, result->observations) {
        const Observation *observation = *entry;
        Role role = observation->source == source ? role_of(observation, what) : IRRELEVANT;
        if (role == IRRELEVANT)
            continue;
        bool all_in_scope = !observation->first || observation->first >= since;
        if (role == DONE)
            done += all_in_scope ? observation->count : 1;
        if (role == DONE && observation->count > 2)
            blurred_until = GREATER(blurred_until, observation->last);
        if (all_in_scope)
            PUSH(moments, (Moment){observation->first, role});
        PUSH(moments, (Moment){observation->last, role});
    }
    /* A repeating Event dates only its first and last time. One in between may have ended what began. */
    EACH (moment, moments)
        if (moment->role == BEGUN && moment->time <= blurred_until && blurred_until)
            moment->role = DONE;
    int64_t count = done + count_unfinished(&moments);
    free(moments.items);
    return count;
}

int64_t count_observed(const ReleaseResult *result, Verdict what, Time since)
{
    int64_t most = 0;
    bool speaks[SOURCE_COUNT] = {false};
    EACH (entry, result->observations) {
        const Observation *observation = *entry;
        if (observation_verdict(observation) != what)
            continue;
        speaks[observation->source] = true;
        /* Of a total that began before --since, no more than the last need fall inside. */
        if (observation->source == SOURCE_COUNTERS)
            most = GREATER(most, result->created >= since ? observation->count : 1);
    }
    for (EvidenceSource source = 0; source < SOURCE_COUNTERS; source++) {
        int64_t count = speaks[source] ? count_in_source(result, source, what, since) : 0;
        most = GREATER(most, count);
    }
    return most;
}
