/* How to stop what is coming to a release, or to get one going again, with its data. */
#include "plan.h"
#include "remguard/base/escape.h"
#include "remguard/flux/fix.h"

static Deletions deletions_at(Arena *arena, const Incident *incident, HelmActions actions)
{
    return incident->owner ? deletions_of_remedy(arena, incident->inventory, incident->owner, actions)
                           : (Deletions){0};
}

static bool may_lose_at(Arena *arena, const Incident *incident, HelmActions actions)
{
    Deletions deletions = deletions_at(arena, incident, actions);
    return deletions_may_lose(&deletions);
}

Deletions incident_deletions(Arena *arena, const Incident *incident)
{
    Outlook outlook = incident->outlook;
    HelmActions actions = AT_UNINSTALL | AT_DELETE_HOOKS;
    if (teardown_is_coming(outlook) || outlook.attempt.has_earlier_spec)
        actions = AT_TEARDOWN;
    else if (outlook.remedy == REMEDY_ROLLBACK)
        actions = AT_ROLLBACK_HOOKS;
    else if (attempt_is_next(outlook))
        actions = outlook.is_retried_in_place ? AT_UPGRADE_HOOKS | AT_FIRST_UPGRADE : 0U;
    return deletions_at(arena, incident, actions);
}

static const char *as_merge_patch(const Fix *fix)
{
    cJSON *patch = cJSON_CreateObject();
    EACH (edit, fix->edits) {
        if (edit->is_unchanged)
            continue;
        Words keys = words_split(tree_arena(), edit->setting, ".");
        cJSON *block = tree_object_at(patch, "spec");
        for (size_t i = 0; i + 1 < keys.count; i++)
            block = tree_object_at(block, keys.items[i]);
        const char *value = or_else(edit->value, "null");
        bool is_literal = is_one_of(value, "true false null") || !value[strspn(value, "0123456789")];
        tree_put(block, LAST(keys), is_literal ? cJSON_CreateRaw(value) : cJSON_CreateString(value));
    }
    return patch->child ? tree_printed(patch) : NULL;
}

/* Returns whether it has anything to change. */
static bool change_policy(Plan *plan, const Incident *incident, bool installs_anew)
{
    Arena *arena = plan->arena;
    const Spec *spec = &incident->spec;
    FixRisks risks = {.rollback_loses_data = may_lose_at(arena, incident, AT_ROLLBACK_HOOKS)};
    Fix fix = {0};
    Words effects = {0};
    if (can_be_torn_down(spec) ||
        (risks.rollback_loses_data && policy_remedy(&spec->upgrade) == REMEDY_ROLLBACK)) {
        Advice advice = advise_against_remediation(arena, spec, risks);
        fix = advice.fix;
        PUSH_IN(arena, effects,
                advice.retries
                    ? "A failure is then retried in place, and a failed upgrade is no longer rolled back."
                    : "A failure then leaves the release in place, and stalls it.");
    }
    if (may_lose_at(arena, incident, AT_UPGRADE_HOOKS)) {
        fix_add(arena, &fix, "upgrade.disableHooks", "true");
        PUSH_IN(arena, effects, "Its upgrade hooks, which may delete data, no longer run.");
    }
    if (installs_anew && may_lose_at(arena, incident, AT_INSTALL_HOOKS)) {
        fix_add(arena, &fix, "install.disableHooks", "true");
        PUSH_IN(arena, effects, "Its install hooks, which may delete data, no longer run.");
    }
    if (effects.count && spec->keep_history && !spec->replace)
        fix_add(arena, &fix, "install.replace", "true");
    const char *patch = as_merge_patch(&fix);
    if (patch) {
        plan_hold_edit(plan, incident->managed, false);
        plan_add(plan, &plan->first, "patch", incident->managed->id, patch_arguments(arena, patch),
                 words_join(arena, &effects, " "));
    }
    return patch;
}

/* A second try runs as an upgrade, which reads this annotation from the live object. */
static void keep_what_an_upgrade_may_drop(Plan *plan, const Incident *incident)
{
    Deletions dropped = deletions_at(plan->arena, incident, AT_FIRST_UPGRADE);
    HelmActions suspect = deletions_have_gap(&dropped) ? AT_FIRST_UPGRADE | AT_DROP : AT_FIRST_UPGRADE;
    EACH_OF (object, incident->owner ? incident->owner->objects : (Objects){0})
        if ((*object)->deleted_at & suspect && (*object)->holding.holds)
            plan_add(plan, &plan->first, "annotate", (*object)->id,
                     "--overwrite helm.sh/resource-policy=keep",
                     "The next upgrade may no longer render this. It then leaves it in the cluster.");
}

static void reconcile(Plan *plan, const Incident *incident, const char *effect)
{
    ObjectId id = incident->managed->id;
    const char *selector = "";
    /* It may be gone by then. */
    if (incident->release->deletion_asked) {
        selector = arena_format(plan->arena, "--field-selector metadata.name=%s ",
                                quote_for_shell(plan->arena, id.name));
        id.name = NULL;
    }
    Phrase now = time_text(clock_now());
    plan_add(plan, &plan->first, "annotate", id,
             arena_format(plan->arena,
                          "%s--overwrite reconcile.fluxcd.io/requestedAt=%s reconcile.fluxcd.io/resetAt=%s",
                          selector, now.text, now.text),
             effect);
}

static void stop_attempt(Plan *plan, const Incident *incident)
{
    Outlook outlook = incident->outlook;
    Deletions coming = incident_deletions(plan->arena, incident);
    if (!teardown_is_coming(outlook) && !outlook.attempt.has_earlier_spec && !deletions_lose(&coming))
        return;
    bool must_stop = outlook.remedy != REMEDY_NONE || outlook.attempt.has_earlier_spec;
    keep_what_an_upgrade_may_drop(plan, incident);
    if (!incident->spec.suspended)
        change_policy(plan, incident, must_stop && !stops_by_restart(incident->live, incident->release));
    if (must_stop)
        plan_stop_attempt(plan, incident->live, incident->release);
}

void plan_recovery(Plan *plan, const Incident *incident)
{
    /* Its Secrets and its objects are in another cluster than these commands reach. */
    bool is_remote = incident->spec.remote;
    switch (incident->outlook.next) {
    case NEXT_END_OF_ATTEMPT:
    case NEXT_INSTALL_AFTER_TEARDOWN:
    case NEXT_UPGRADE_AFTER_UNLOCK:
    case NEXT_TEARDOWN_AGAIN:
        stop_attempt(plan, incident);
        break;
    case NEXT_END_OF_TEARDOWN:
    case NEXT_UNINSTALL:
        if (!incident->live)
            break;
        plan_keeping_volumes(plan, incident->live);
        if (plan->first.count && !incident->release->deletion_asked)
            change_policy(plan, incident, true);
        break;
    case NEXT_STALLED:
    case NEXT_REFUSED:
    case NEXT_STUCK_TEARDOWN:
        keep_what_an_upgrade_may_drop(plan, incident);
        if (!change_policy(plan, incident, incident->outlook.next == NEXT_REFUSED))
            reconcile(plan, incident, "This clears its failures, so that Flux tries once more.");
        break;
    case NEXT_UPGRADE_ONCE_RESUMED:
        keep_what_an_upgrade_may_drop(plan, incident);
        change_policy(plan, incident, false);
        plan_hold_edit(plan, incident->managed, false);
        plan_add(plan, &plan->first, "patch", incident->managed->id,
                 patch_arguments(plan->arena, "{\"spec\":{\"suspend\":false}}"), "This resumes it.");
        break;
    case NEXT_STUCK_UNINSTALLING:
    case NEXT_STUCK_DELETING:
        if (is_remote) {
            PUSH_IN(plan->arena, plan->not_kept, "its data, as Helm's Secrets are in its remote cluster");
            break;
        }
        if (!incident->release->deletion_asked)
            change_policy(plan, incident, true);
        plan_delete_helm_secrets(plan, incident->release);
        reconcile(plan, incident,
                  incident->release->deletion_asked
                      ? "The HelmRelease then goes. Once it is applied again, it is installed again."
                      : "This has Flux install it now.");
        break;
    case NEXT_NOTHING:
        break;
    }
}
