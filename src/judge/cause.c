/* The failure behind a verdict, in fewer words than Helm's. */
#include "stages.h"

enum { MOST_RESOURCES_NAMED = 3 };

/* The controller's own part of the message ends at the first colon. */
static const char *helm_error(const Observation *failure)
{
    const char *colon = strstr(failure->text, ": ");
    return colon ? colon + 2 : "no reason is given";
}

/* Each of "[Deployment/apps/web status: 'InProgress', ...]" as "Deployment/web". */
static Words awaited_resources(Arena *arena, const char *list)
{
    Words resources = {0}, entries = words_split(arena, list, "[],");
    EACH (entry, entries) {
        Words words = words_split(arena, *entry, " ");
        Words parts = words.count > 1 && equal(words.items[1], "status:")
                          ? words_split(arena, words.items[0], "/")
                          : (Words){0};
        if (parts.count > 1)
            PUSH_IN(arena, resources,
                    arena_format(arena, "%s/%s", parts.items[0], parts.items[parts.count - 1]));
    }
    return resources;
}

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
    if (failure->action == ACTION_NONE)
        return after(failure->text, "Unlock")
                   ? "the controller stopped in the middle of an action, and found the release pending"
                   : failure->text;
    const char *action = action_name(failure->action), *error = helm_error(failure);
    const char *list = after(error, "timeout waiting for: ");
    Words awaited = list ? awaited_resources(arena, list) : (Words){0};
    const char *allowed = time_allowed(arena, result->release, failure->action);
    if (awaited.count)
        return arena_format(arena, "%s timed out%s waiting for %s", action, allowed,
                            words_prose(arena, &awaited, MOST_RESOURCES_NAMED));
    if (equal(error, "context deadline exceeded") || equal(error, "timed out waiting for the condition"))
        return arena_format(arena, "%s timed out%s (%s)", action, allowed, error);
    return arena_format(arena, "%s failed: %s", action, error);
}

/* Counters, "retries exhausted" and the log's "failed state" say that something failed, but not what. */
static bool names_a_cause(const Observation *observation)
{
    return observation_verdict(observation) == VERDICT_RETRY &&
           (observation->action != ACTION_NONE ||
            (observation->kind == OBSERVED_FAILED && observation->source != SOURCE_COUNTERS));
}

const char *result_latest_cause(Arena *arena, const ReleaseResult *result)
{
    const Observation *latest = NULL;
    EACH (observation, result->observations)
        if (names_a_cause(*observation) && (!latest || (*observation)->last > latest->last))
            latest = *observation;
    return latest ? result_describe_failure(arena, result, latest) : NULL;
}

/* Of the verdict's kind; 0 if none is dated. */
static Time first_remediation(const ReleaseResult *result)
{
    EACH (observation, result->observations)
        if (result->verdict >= VERDICT_ROLLBACK && observation_verdict(*observation) == result->verdict &&
            observation_is_dated(*observation))
            return (*observation)->first;
    return 0;
}

void find_causes(Arena *arena, ReleaseResult *result)
{
    /* A condition may be dated a moment after the log line that follows from it. */
    const Duration slack = SECOND;
    const Observation *first = NULL, *trigger = NULL;
    const Time remediated = first_remediation(result);
    EACH (entry, result->observations) {
        const Observation *observation = *entry;
        if (!names_a_cause(observation))
            continue;
        first = first ? first : observation;
        if (remediated && observation->first <= remediated + (trigger ? 0 : slack))
            trigger = observation;
    }
    trigger = remediated ? trigger : first;
    result->first_cause = first ? result_describe_failure(arena, result, first) : NULL;
    result->cause = trigger ? result_describe_failure(arena, result, trigger) : NULL;
}
