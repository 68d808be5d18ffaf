#include <stdlib.h>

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

static const Condition *current_condition(const Release *release, const char *type)
{
    const Condition *condition = release_condition(release, type);
    return condition && condition->generation >= release->generation ? condition : NULL;
}

State result_state(const ReleaseResult *result)
{
    const Release *release = result->release;
    if (result->gone)
        return STATE_DELETED;
    if (release->deletion_asked)
        return STATE_DELETING;
    if (release->spec.suspended)
        return STATE_SUSPENDED;
    const Condition *stalled = current_condition(release, "Stalled"),
                    *ready = release_condition(release, "Ready");
    if (ready && ready->is_true)
        return release_status_is_whole(release) ? STATE_READY : STATE_PROGRESSING;
    if (stalled && stalled->is_true)
        return STATE_STALLED;
    ready = current_condition(release, "Ready");
    bool waits = ready && is_one_of(ready->reason, "DependencyNotReady SourceNotReady Progressing");
    return ready && ready->is_false && !waits ? STATE_FAILING : STATE_PROGRESSING;
}

static const char *why_unknown(const ReleaseResult *result)
{
    const Release *release = result->release;
    EACH (observation, result->observations)
        if ((*observation)->kind == OBSERVED_STRAY_UNINSTALL)
            return (*observation)->text;
    if (result->gone)
        return NULL;
    Observation stray = stray_uninstall(release);
    if (stray.kind == OBSERVED_STRAY_UNINSTALL)
        return stray.text;
    if (result->failures)
        return NULL;
    bool seen =
        release->status.observed_generation > 0 || (release->has_flux_finalizer && release->status.given);
    if (!seen && !release_has_status_report(release) && !result->observations.count)
        return "it has no status: no controller has seen it, or the input is a manifest or was cut short";
    if (result->state == STATE_READY && !release->status.history.count && !release->status.legacy)
        return "it is Ready and has no status.history, so its status is not complete";
    return NULL;
}

static bool is_confirmed(const ReleaseResult *result)
{
    if (result->verdict == VERDICT_RETRY)
        return true;
    EACH (observation, result->observations)
        if (result->verdict >= VERDICT_ROLLBACK && observation_verdict(*observation) == result->verdict &&
            !(*observation)->inferred)
            return true;
    return result->verdict == VERDICT_CLEAN && !result->blind_spots.count;
}

static void judge(Assessment *assessment, ReleaseResult *result, const Coverage *coverage)
{
    const Criteria *criteria = assessment->criteria;
    result->state = result_state(result);
    result->ignored = selection_ignores(&criteria->selection, result->history->key, result->history->name);
    result->teardowns = count_observed(result, VERDICT_TEARDOWN, criteria->since);
    result->rollbacks = count_observed(result, VERDICT_ROLLBACK, criteria->since);
    result->failures = count_observed(result, VERDICT_RETRY, criteria->since);
    /* Each remediation answers a failure of its own. */
    result->failures = GREATER(result->failures, result->teardowns + result->rollbacks);
    const char *doubt = result->teardowns ? NULL : why_unknown(result);
    result->in_doubt = doubt != NULL;
    if (result->teardowns) {
        result->verdict = VERDICT_TEARDOWN;
    } else if (result->rollbacks) {
        result->verdict = VERDICT_ROLLBACK;
        if (doubt)
            PUSH_IN(&assessment->memory, result->blind_spots, (BlindSpot){"stray-uninstall", doubt});
    } else if (doubt) {
        result->verdict = VERDICT_UNKNOWN;
        result->why_unknown = doubt;
    } else {
        result->verdict = result->failures ? VERDICT_RETRY : VERDICT_CLEAN;
    }
    find_causes(&assessment->memory, result);
    find_blind_spots(&assessment->memory, result, coverage, criteria);
    result->confirmed = is_confirmed(result);
}

static int by_name(const void *first, const void *second)
{
    const ReleaseHistory *a = *(ReleaseHistory *const *)first, *b = *(ReleaseHistory *const *)second;
    int order = strcmp(a->namespace, b->namespace);
    return order ? order : strcmp(a->name, b->name);
}

void assess(Assessment *assessment, EvidenceStore *store, const Criteria *criteria)
{
    *assessment = (Assessment){.criteria = criteria};
    assessment->names_matched = ARENA_NEW(&assessment->memory, bool, criteria->selection.names.count);
    SORT(store->histories, by_name);
    EACH (history, store->histories) {
        ReleaseResult *latest = add_results(assessment, *history);
        if (latest)
            map_put(&assessment->current, (*history)->key, latest);
    }
    for (size_t i = 0; i < assessment->all.count; i++)
        assessment->all.items[i]->index = i;
    family_link(assessment);
    family_select(assessment, &store->coverage);
    EACH (result, assessment->selected) {
        judge(assessment, *result, &store->coverage);
        assessment->verdicts[(*result)->verdict]++;
    }
}

void assessment_free(Assessment *assessment)
{
    map_free(&assessment->current);
    arena_free(&assessment->memory);
}

int64_t result_count(const ReleaseResult *result, Verdict verdict)
{
    const int64_t counts[VERDICT_COUNT] = {[VERDICT_RETRY] = result->failures,
                                           [VERDICT_ROLLBACK] = result->rollbacks,
                                           [VERDICT_TEARDOWN] = result->teardowns};
    return counts[verdict];
}

const Observation *result_last_observation(const ReleaseResult *result)
{
    const Observation *last = NULL;
    EACH (entry, result->observations) {
        const Observation *observation = *entry;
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

ExitStatus result_outcome(const ReleaseResult *result, const Criteria *criteria)
{
    if (result->ignored)
        return EXIT_NOTHING_FOUND;
    if (result_reaches_threshold(result, criteria))
        return EXIT_FOUND;
    bool doubtful = result->in_doubt || (criteria->strict && result->blind_spots.count);
    return doubtful ? EXIT_CANNOT_JUDGE : EXIT_NOTHING_FOUND;
}

ExitStatus assessment_outcome(const Assessment *assessment)
{
    ExitStatus worst = EXIT_NOTHING_FOUND;
    EACH (result, assessment->selected) {
        ExitStatus outcome = result_outcome(*result, assessment->criteria);
        if (outcome == EXIT_FOUND)
            return outcome;
        worst = GREATER(worst, outcome);
    }
    return worst;
}
