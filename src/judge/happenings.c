/* Which of a release's observations the monitor keeps. */
#include <stdlib.h>

#include "stages.h"

enum { MOST_OF_A_KIND = 4 };

typedef struct {
    const Observation *observation;
    size_t rank; /* 0 is the most important */
} Ranked;
typedef LIST_OF(Ranked) Ranking;

/* Whether another observation makes this one redundant: an Event, whose id identifies later repeats, or the
 * end of the same action. */
static bool is_told_better(const Observations *all, const Observation *observation)
{
    const Message *own = &observation->message;
    EACH (other, *all) {
        const Message *theirs = &other->message;
        if (!observation_is_dated(other) || theirs->topic != own->topic || theirs->action != own->action)
            continue;
        if (own->outcome == OUTCOME_RUNNING
                ? theirs->outcome > OUTCOME_RUNNING && other->last >= observation->last
                : other->source < observation->source && theirs->outcome == own->outcome &&
                      llabs(other->last - observation->last) < SAME_MOMENT)
            return true;
    }
    return false;
}

static void rank(Arena *arena, Ranking *ranking, const Observation *observation, size_t place)
{
    if (observation && !ANY(ranked, *ranking, ranked->observation == observation))
        PUSH_IN(arena, *ranking, (Ranked){observation, place});
}

/* The latest attempt with this outcome that began by `until`, or the first that ended after it. */
static const Observation *attempt_near(const Observations *all, Outcome outcome, Time time, bool is_before)
{
    const Observation *found = NULL;
    EACH (attempt, *all) {
        if (attempt->message.topic != ABOUT_ATTEMPT || attempt->message.outcome != outcome ||
            !observation_is_dated(attempt) || (is_before ? attempt->first > time : attempt->last <= time) ||
            is_told_better(all, attempt))
            continue;
        if (!found || (is_before && attempt->last > found->last))
            found = attempt;
    }
    return found;
}

static void rank_latest(Arena *arena, Ranking *ranking, const Observations *all, Topic topic)
{
    size_t count = 0;
    const Observation *counted = NULL;
    for (size_t i = all->count; i-- > 0 && count < MOST_OF_A_KIND;) {
        const Observation *observation = &all->items[i];
        if (observation->message.topic == topic && !observation_is_dated(observation) && !counted)
            counted = observation;
        if (observation->message.topic != topic || !observation_is_dated(observation) ||
            is_told_better(all, observation))
            continue;
        size_t place = 3 * count++;
        rank(arena, ranking, observation, place);
        rank(arena, ranking,
             topic == ABOUT_UNINSTALL ? NULL : attempt_near(all, OUTCOME_FAILED, observation->last, true),
             place + 1);
        rank(arena, ranking, attempt_near(all, OUTCOME_SUCCEEDED, observation->last, false), place + 2);
    }
    rank(arena, ranking, count ? NULL : counted, 0);
}

static int least_important_first(const void *first, const void *second)
{
    const Ranked *a = first, *b = second;
    return a->rank != b->rank ? ORDER(b->rank, a->rank) : ORDER(a->observation, b->observation);
}

Observations result_happenings(Arena *arena, const ReleaseResult *result)
{
    const Observations *all = &result->observations;
    Ranking ranking = {0};
    for (Topic topic = ABOUT_TEARDOWN; topic <= ABOUT_UNINSTALL; topic++)
        rank_latest(arena, &ranking, all, topic);
    rank(arena, &ranking, attempt_near(all, OUTCOME_FAILED, INT64_MAX, true), 1);
    /* The first successful attempt shows that the name was installed again. */
    if (result->predecessor)
        rank(arena, &ranking, attempt_near(all, OUTCOME_SUCCEEDED, 0, false), 2);
    SORT(ranking, least_important_first);
    Observations happenings = {0};
    EACH (ranked, ranking)
        PUSH_IN(arena, happenings, *ranked->observation);
    return happenings;
}
