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

State case_state(const Case *c)
{
    const Release *release = c->release;
    if (c->gone)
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

static const char *why_unknown(const Case *c)
{
    const Release *release = c->release;
    EACH (sign, c->signs)
        if ((*sign)->kind == SIGN_STRAY_UNINSTALL)
            return (*sign)->text;
    if (c->gone)
        return NULL;
    Sign stray = stray_uninstall(release);
    if (stray.kind == SIGN_STRAY_UNINSTALL)
        return stray.text;
    if (c->failures)
        return NULL;
    bool seen =
        release->status.observed_generation > 0 || (release->has_flux_finalizer && release->status.given);
    if (!seen && !release_has_news(release) && !c->signs.count)
        return "it has no status: no controller has seen it, or the input is a manifest or was cut short";
    if (c->state == STATE_READY && !release->status.history.count && !release->status.legacy)
        return "it is Ready and has no status.history, so its status is not complete";
    return NULL;
}

static bool is_confirmed(const Case *c)
{
    if (c->verdict == VERDICT_RETRY)
        return true;
    EACH (sign, c->signs)
        if (c->verdict >= VERDICT_ROLLBACK && sign_verdict(*sign) == c->verdict && !(*sign)->inferred)
            return true;
    return c->verdict == VERDICT_CLEAN && !c->blind_spots.count;
}

static void judge(Assessment *assessment, Case *c, const Reach *reach)
{
    const Terms *terms = assessment->terms;
    c->state = case_state(c);
    c->ignored = selection_ignores(&terms->selection, c->dossier->key, c->dossier->name);
    c->teardowns = tally(c, VERDICT_TEARDOWN, terms->since);
    c->rollbacks = tally(c, VERDICT_ROLLBACK, terms->since);
    c->failures = tally(c, VERDICT_RETRY, terms->since);
    /* Each remediation answers a failure of its own. */
    c->failures = GREATER(c->failures, c->teardowns + c->rollbacks);
    const char *doubt = c->teardowns ? NULL : why_unknown(c);
    c->in_doubt = doubt != NULL;
    if (c->teardowns) {
        c->verdict = VERDICT_TEARDOWN;
    } else if (c->rollbacks) {
        c->verdict = VERDICT_ROLLBACK;
        if (doubt)
            PUSH_IN(&assessment->memory, c->blind_spots, (BlindSpot){"stray-uninstall", doubt});
    } else if (doubt) {
        c->verdict = VERDICT_UNKNOWN;
        c->why_unknown = doubt;
    } else {
        c->verdict = c->failures ? VERDICT_RETRY : VERDICT_CLEAN;
    }
    find_causes(&assessment->memory, c);
    find_blind_spots(&assessment->memory, c, reach, terms);
    c->confirmed = is_confirmed(c);
}

static int by_name(const void *first, const void *second)
{
    const Dossier *a = *(Dossier *const *)first, *b = *(Dossier *const *)second;
    int order = strcmp(a->namespace, b->namespace);
    return order ? order : strcmp(a->name, b->name);
}

void assess(Assessment *assessment, Ledger *ledger, const Terms *terms)
{
    *assessment = (Assessment){.terms = terms};
    assessment->names_matched = ARENA_NEW(&assessment->memory, bool, terms->selection.names.count);
    SORT(ledger->dossiers, by_name);
    EACH (dossier, ledger->dossiers) {
        Case *latest = open_cases(assessment, *dossier);
        if (latest)
            map_put(&assessment->current, (*dossier)->key, latest);
    }
    for (size_t i = 0; i < assessment->all.count; i++)
        assessment->all.items[i]->index = i;
    family_link(assessment);
    family_select(assessment, &ledger->reach);
    EACH (c, assessment->selected) {
        judge(assessment, *c, &ledger->reach);
        assessment->verdicts[(*c)->verdict]++;
    }
}

void assessment_free(Assessment *assessment)
{
    map_free(&assessment->current);
    arena_free(&assessment->memory);
}

int64_t case_count(const Case *c, Verdict verdict)
{
    const int64_t counts[VERDICT_COUNT] = {
        [VERDICT_RETRY] = c->failures, [VERDICT_ROLLBACK] = c->rollbacks, [VERDICT_TEARDOWN] = c->teardowns};
    return counts[verdict];
}

const Sign *case_last_sign(const Case *c)
{
    const Sign *last = NULL;
    EACH (entry, c->signs) {
        const Sign *sign = *entry;
        if (c->verdict < VERDICT_RETRY || sign_verdict(sign) != c->verdict)
            continue;
        int order = last ? ORDER(sign_is_dated(sign), sign_is_dated(last)) : 1;
        if (order > 0 || (order == 0 && sign->last > last->last))
            last = sign;
    }
    return last;
}

bool case_reaches_threshold(const Case *c, const Terms *terms)
{
    return c->verdict >= terms->fail_on || (terms->fail_on == VERDICT_RETRY && c->failures);
}

ExitStatus case_outcome(const Case *c, const Terms *terms)
{
    if (c->ignored)
        return EXIT_NOTHING_FOUND;
    if (case_reaches_threshold(c, terms))
        return EXIT_FOUND;
    bool doubtful = c->in_doubt || (terms->strict && c->blind_spots.count);
    return doubtful ? EXIT_CANNOT_JUDGE : EXIT_NOTHING_FOUND;
}

ExitStatus assessment_outcome(const Assessment *assessment)
{
    ExitStatus worst = EXIT_NOTHING_FOUND;
    EACH (c, assessment->selected) {
        ExitStatus outcome = case_outcome(*c, assessment->terms);
        if (outcome == EXIT_FOUND)
            return outcome;
        worst = GREATER(worst, outcome);
    }
    return worst;
}
