/* One release's verdict, from its observations. */
#include "stages.h"

const char *verdict_name(Verdict verdict)
{
    static const char *const names[VERDICT_COUNT] = {"unknown", "clean", "retry", "rollback", "teardown"};
    return names[verdict];
}

const char *state_name(State state)
{
    static const char *const names[] = {"ready",     "progressing", "failing", "stalled",
                                        "suspended", "deleting",    "deleted"};
    return names[state];
}

Verdict observation_verdict(const Observation *observation)
{
    switch (observation->message.topic) {
    case ABOUT_ATTEMPT:
        return message_is_failed_attempt(&observation->message) ? VERDICT_RETRY : VERDICT_CLEAN;
    case ABOUT_TEARDOWN:
        return VERDICT_TEARDOWN;
    case ABOUT_ROLLBACK:
        return VERDICT_ROLLBACK;
    case ABOUT_STRAY_UNINSTALL:
    case ABOUT_UNREADABLE:
        return VERDICT_UNKNOWN;
    case ABOUT_OTHER:
    case ABOUT_HELM_CHART:
    case ABOUT_UNINSTALL:
        break;
    }
    return VERDICT_CLEAN;
}

static State find_state(const ReleaseResult *result)
{
    const Release *release = result->release;
    if (result->gone)
        return STATE_DELETED;
    if (release->deletion_asked)
        return STATE_DELETING;
    if (release->spec.suspended)
        return STATE_SUSPENDED;
    const Condition *stalled = release_current_condition(release, "Stalled"),
                    *ready = release_condition(release, "Ready");
    if (ready && ready->is_true)
        return release_status_is_whole(release) ? STATE_READY : STATE_PROGRESSING;
    if (stalled && stalled->is_true)
        return STATE_STALLED;
    ready = release_current_condition(release, "Ready");
    bool waits = ready && is_one_of(ready->reason, "DependencyNotReady SourceNotReady Progressing");
    return ready && ready->is_false && !waits ? STATE_FAILING : STATE_PROGRESSING;
}

static const char *why_incomplete(const ReleaseResult *result)
{
    const Release *release = result->release;
    bool seen =
        release->status.observed_generation > 0 || (release->has_flux_finalizer && release->status.given);
    if (!seen && !release_has_status_report(release) && !result->observations.count)
        return "it has no status: no controller has seen it, or the input is a manifest or was cut short";
    if (result->state == STATE_READY && !release->status.history.count && !release->status.legacy)
        return "it is Ready and has no status.history, so its status is not complete";
    return NULL;
}

static bool unlocks_known_uninstall(const ReleaseResult *result, const Observation *observation)
{
    return message_unlocks_uninstall(&observation->message) &&
           ANY(other, result->observations, other->message.topic == ABOUT_UNINSTALL && !other->inferred);
}

static BlindSpot find_doubt(const ReleaseResult *result)
{
    const Release *release = result->release;
    if (release && release->unreadable)
        return (BlindSpot){SPOT_UNREADABLE, release->unreadable};
    EACH (observation, result->observations) {
        if (observation->message.topic == ABOUT_UNREADABLE)
            return (BlindSpot){SPOT_UNREADABLE, observation->message.text};
        if (observation->message.topic == ABOUT_STRAY_UNINSTALL &&
            !unlocks_known_uninstall(result, observation))
            return (BlindSpot){SPOT_STRAY_UNINSTALL, observation->message.text};
    }
    if (result->gone || !release)
        return (BlindSpot){0};
    Observation stray = stray_uninstall(release);
    if (stray.message.topic == ABOUT_STRAY_UNINSTALL)
        return (BlindSpot){SPOT_STRAY_UNINSTALL, stray.message.text};
    return (BlindSpot){.text = result->failures ? NULL : why_incomplete(result)};
}

static Verdict find_verdict(const ReleaseResult *result)
{
    if (result->teardowns)
        return VERDICT_TEARDOWN;
    if (result->rollbacks)
        return VERDICT_ROLLBACK;
    if (result->doubt.text)
        return VERDICT_UNKNOWN;
    return result->failures ? VERDICT_RETRY : VERDICT_CLEAN;
}

static bool is_confirmed(const ReleaseResult *result)
{
    EACH (observation, result->observations)
        if (observation_verdict(observation) == result->verdict && !observation->inferred)
            return result->verdict != VERDICT_UNKNOWN;
    return result->verdict == VERDICT_CLEAN || result->verdict == VERDICT_RETRY;
}

/* Keeps what a person can read: the latest version of each, and of very many alike the first and the last. */
static void keep_for_reports(Observations *observations, Scope scope)
{
    enum { REMEDIATIONS_AT_EACH_END = 64, OTHERS_AT_EACH_END = 16 };
    typedef size_t Counts[SOURCE_COUNT][ABOUT_UNREADABLE + 1][OUTCOME_FOUND_FAILED + 1];
    if (!observations->count)
        return;
    const Observation *end = observations->items + observations->count;
    REMOVE_IF(observation, *observations,
              !is_in_scope(observation, scope) ||
                  (observation + 1 < end && are_versions_of_one(observation, observation + 1)));
    observations_sort_by_time(observations);
    if (observations->count <= OTHERS_AT_EACH_END)
        return;
    Counts before = {0}, later = {0};
    EACH (o, *observations)
        later[o->source][o->message.topic][o->message.outcome]++;
    size_t kept = 0;
    EACH (o, *observations) {
        size_t most = message_is_remediation(&o->message) ? REMEDIATIONS_AT_EACH_END : OTHERS_AT_EACH_END;
        size_t from_start = before[o->source][o->message.topic][o->message.outcome]++;
        size_t from_end = --later[o->source][o->message.topic][o->message.outcome];
        if (o->source == SOURCE_LOG || from_start < most || from_end < most)
            observations->items[kept++] = *o;
    }
    observations->count = kept;
}

void judge_result(ReleaseResult *result, Scope scope)
{
    arena_rewind(&result->arena, (ArenaMark){0});
    observations_prepare(&result->observations, result->release);
    result->teardowns = count_observed(result, COUNT_TEARDOWNS, scope, NULL);
    result->rollbacks = count_observed(result, COUNT_ROLLBACKS, scope, NULL);
    int64_t failures = count_observed(result, COUNT_FAILURES, scope, NULL);
    /* Each remediation answers a failure of its own. */
    result->failures = GREATER(failures, result->teardowns + result->rollbacks);
    result->to_remember = scope.remembers_at ? ARENA_NEW(&result->arena, RememberedCount, COUNT_KINDS) : NULL;
    find_missing_events(result);
    find_uninstalls(result, scope);
    for (CountKind kind = 0; result->to_remember && kind < COUNT_KINDS; kind++)
        result->to_remember[kind] = count_to_remember(result, kind, scope.remembers_at);
    keep_for_reports(&result->observations, scope);
    result->state = find_state(result);
    result->doubt = result->teardowns ? (BlindSpot){0} : find_doubt(result);
    result->verdict = find_verdict(result);
    result->confirmed = is_confirmed(result);
    result->last_teardown = find_progress(result, ABOUT_TEARDOWN);
    result->last_rollback = find_progress(result, ABOUT_ROLLBACK);
    find_causes(result, scope);
}

int64_t result_count(const ReleaseResult *result, Verdict verdict)
{
    const int64_t counts[VERDICT_COUNT] = {[VERDICT_RETRY] = result->failures,
                                           [VERDICT_ROLLBACK] = result->rollbacks,
                                           [VERDICT_TEARDOWN] = result->teardowns};
    return counts[verdict];
}

const Controller *result_controller(const ReleaseResult *result)
{
    return result->namesakes->controller;
}

Spec result_spec(const ReleaseResult *result)
{
    return controller_spec(result_controller(result), &result->release->spec);
}

Outlook result_outlook(const ReleaseResult *result)
{
    return result->release && !result->gone ? controller_outlook(result_controller(result), result->release)
                                            : (Outlook){0};
}

const Observation *result_last_observation(const ReleaseResult *result)
{
    const Observation *last = NULL;
    EACH (observation, result->observations) {
        if (result->verdict < VERDICT_RETRY || observation_verdict(observation) != result->verdict)
            continue;
        int order = last ? ORDER(observation_is_dated(observation), observation_is_dated(last)) : 1;
        if (order > 0 || (order == 0 && observation->last > last->last))
            last = observation;
    }
    return last;
}

bool result_reaches_threshold(const ReleaseResult *result, const Criteria *criteria)
{
    return result->verdict >= criteria->fail_on || (criteria->fail_on == VERDICT_RETRY && result->failures);
}

const Uninstall *result_failing_uninstall(const ReleaseResult *result, const Criteria *criteria)
{
    const Uninstall *by_ancestor = NULL, *reinstalled = NULL;
    EACH (uninstall, result->uninstalls) {
        by_ancestor = uninstall->ancestor ? uninstall : by_ancestor;
        reinstalled = uninstall->reinstalled && criteria->fail_on_reinstall ? uninstall : reinstalled;
    }
    if (!result->stands_for_name)
        return NULL;
    return by_ancestor ? by_ancestor : reinstalled;
}

Conclusion result_conclusion(const ReleaseResult *result, const Criteria *criteria)
{
    if (result->ignored)
        return CONCLUSION_PASSED;
    if (result_reaches_threshold(result, criteria) || result_failing_uninstall(result, criteria))
        return CONCLUSION_FOUND;
    bool doubtful = result->doubt.text || (criteria->strict && result->blind_spots.count);
    return doubtful ? CONCLUSION_UNDECIDED : CONCLUSION_PASSED;
}
