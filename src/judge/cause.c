/* The failure behind a verdict, in fewer words than Helm's. */
#include "stages.h"

/* The spec's timeout is that of the failure only if the spec hasn't changed since. */
static const char *time_allowed(Arena *arena, const Release *release, Action action)
{
    if (!release || action == ACTION_TEST)
        return "";
    int64_t counted =
        action == ACTION_INSTALL ? release->status.install_failures : release->status.upgrade_failures;
    if (release->generation > 1 && !counted)
        return "";
    return arena_format(arena, " after %s", duration_text(policy_for(&release->spec, action)->timeout).text);
}

const char *result_describe_failure(Arena *arena, const ReleaseResult *result, const Observation *failure)
{
    const Message *message = &failure->message;
    if (message->cause == CAUSE_INTERRUPTED)
        return "the controller stopped in the middle of an action, and found the release pending";
    if (message->action == ACTION_NONE)
        return message->text;
    const char *action = action_name(message->action);
    if (message->cause != CAUSE_TIMEOUT)
        return arena_format(arena, "%s failed: %s", action, message_error(message));
    Words awaited = message_awaited_resources(arena, message);
    const char *allowed = time_allowed(arena, result->release, message->action);
    if (awaited.count)
        return arena_format(arena, "%s timed out%s waiting for %s", action, allowed,
                            words_prose(arena, &awaited, FEW_NAMED));
    return arena_format(arena, "%s timed out%s (%s)", action, allowed, message_error(message));
}

/* Counters, "retries exhausted" and the log's "failed state" say that something failed, but not what. */
static bool names_a_cause(const Observation *observation)
{
    return observation->message.topic == ABOUT_ATTEMPT && observation->message.cause != CAUSE_NONE;
}

const char *result_cause_before(Arena *arena, const ReleaseResult *result, Time time)
{
    const Observation *latest = NULL;
    EACH (observation, result->observations)
        if (names_a_cause(observation) && observation->first <= time &&
            (!latest || observation->last > latest->last))
            latest = observation;
    return latest ? result_describe_failure(arena, result, latest) : NULL;
}

/* Of the verdict's kind; 0 if none is dated. A repeating Event may have begun before --since. */
static Time first_remediation(const ReleaseResult *result, Time since)
{
    Time first = 0;
    EACH (observation, result->observations) {
        Time time = observation->first < since ? observation->last : observation->first;
        if (result->verdict >= VERDICT_ROLLBACK && observation_verdict(observation) == result->verdict &&
            observation_is_dated(observation) && (!first || time < first))
            first = time;
    }
    return first;
}

void find_causes(ReleaseResult *result, Scope scope)
{
    Arena *arena = &result->arena;
    /* A condition may be dated a moment after the log line that follows from it. */
    const Duration slack = SECOND;
    const Observation *first = NULL, *trigger = NULL;
    const Time remediated = first_remediation(result, scope.since);
    EACH (observation, result->observations) {
        if (!names_a_cause(observation))
            continue;
        first = first ? first : observation;
        if (remediated && observation->first <= remediated + (trigger ? 0 : slack))
            trigger = observation;
    }
    trigger = remediated ? trigger : first;
    result->timed_out = trigger && trigger->message.cause == CAUSE_TIMEOUT;
    result->first_cause = first ? result_describe_failure(arena, result, first) : NULL;
    result->cause = trigger ? result_describe_failure(arena, result, trigger) : NULL;
}
