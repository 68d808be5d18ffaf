/* Whether the latest teardown or rollback finished, failed or still runs. */
#include "stages.h"

/* The log has milliseconds, and the other sources have seconds. */
static int second_order(const Observation *a, const Observation *b)
{
    return ORDER(a->last / SECOND, b->last / SECOND);
}

bool is_dated_attempt(const Observation *observation)
{
    return observation_is_dated(observation) && observation->message.topic == ABOUT_ATTEMPT &&
           observation->message.action != ACTION_NONE;
}

static bool has_attempt_between(const ReleaseResult *result, const Observation *from, const Observation *to)
{
    return ANY(observation, result->observations,
               is_dated_attempt(observation) && second_order(observation, from) > 0 &&
                   (!to || second_order(observation, to) <= 0));
}

/* A log has no line for the end of a remediation, but whatever comes next shows it. */
static bool is_followed(const ReleaseResult *result, const Observation *start)
{
    return ANY(observation, result->observations,
               is_dated_attempt(observation) && observation->source == start->source &&
                   observation->last > start->last) ||
           (has_attempt_between(result, start, NULL) ||
            (result->release && status_settled(result->release) / SECOND > start->last / SECOND));
}

/* Of two ends in one second, the success is taken for the later. */
static bool is_later_end(const Observation *a, const Observation *b)
{
    int order = ORDER(observation_is_dated(a), observation_is_dated(b));
    order = order ? order : second_order(a, b);
    return order ? order > 0 : a->message.outcome < b->message.outcome;
}

Progress find_progress(const ReleaseResult *result, Topic topic)
{
    const Observation *start = NULL, *end = NULL;
    EACH (observation, result->observations) {
        Outcome outcome = observation->message.topic == topic ? observation->message.outcome : OUTCOME_UNTOLD;
        if (outcome == OUTCOME_RUNNING && (!start || observation->last > start->last))
            start = observation;
        else if (outcome > OUTCOME_RUNNING && (!end || is_later_end(observation, end)))
            end = observation;
    }
    if (start && end && second_order(start, end) <= 0)
        start = NULL;
    bool failed =
        end && end->message.outcome == OUTCOME_FAILED && !(start && has_attempt_between(result, end, start));
    bool runs = start && !is_followed(result, start);
    /* A second try that was followed by something else may well have succeeded. */
    return (Progress){failed && (runs || !start) ? end : NULL, runs ? start : NULL};
}

static bool ends_teardown(const Observation *observation, Outcome outcome)
{
    return observation_is_dated(observation) && observation->message.topic == ABOUT_TEARDOWN &&
           observation->message.outcome == outcome;
}

Time result_late_teardown(const ReleaseResult *result)
{
    const Observation *success = NULL;
    EACH (end, result->observations)
        if (ends_teardown(end, OUTCOME_SUCCEEDED) && (!success || end->last > success->last))
            success = end;
    bool had_failed =
        success && ANY(failure, result->observations,
                       ends_teardown(failure, OUTCOME_FAILED) && second_order(failure, success) <= 0 &&
                           !has_attempt_between(result, failure, success));
    return had_failed ? success->last : 0;
}

Progress result_progress(const ReleaseResult *result, Verdict verdict)
{
    if (verdict == VERDICT_TEARDOWN)
        return result->last_teardown;
    return verdict == VERDICT_ROLLBACK ? result->last_rollback : (Progress){0};
}
