/* The finding for a release that a change uninstalls, or whose upgrade deletes data. */
#include "checks.h"

/* What waits for something, or rests on a guess, is no error. */
static Severity severity_of_step(const Deletion *step)
{
    bool is_grave = (step_loses(step) & ~(LossKinds)LOSS_SECRETS && !step->is_retained) ||
                    step->locked_data.count || removes_cni(step) || step->left_behind.count;
    /* Whoever resumes a release doesn't expect an uninstall. */
    Conditions excused = first_step_of(step)->cause == DELETED_FOR_NEW_TARGET ? ONCE_RESUMED : 0;
    if (is_grave && certainty_of(step->conditions & ~excused) >= LIKELY)
        return SEVERITY_ERROR;
    return step_matters(step) ? SEVERITY_WARNING : SEVERITY_NOTE;
}

Severity severity_of_deletions(const Deletions *deletions)
{
    return GREATEST(Severity, step, deletions->steps, severity_of_step(*step));
}

static const char *outcome_of(Arena *arena, const Deletions *deletions)
{
    if (deletions_lose(deletions))
        return arena_format(arena, "that deletes %s", deleted_objects(arena, deletions));
    if (deletions_remove_cni(deletions))
        return "that removes the CNI, and with it the pods' network";
    if (deletions->left_behind.count)
        return arena_format(arena, "it then starts without the data of %s",
                            left_behind_objects(arena, deletions));
    if (!uninstall_is_harmless(deletions))
        return "what that deletes was not checked";
    return ANY(step, deletions->steps, (*step)->leaves_data)
               ? "by its chart, no data is deleted, but some is left unused or locked"
               : harmless_text(arena, deletions);
}

static void describe_target(Arena *arena, Finding *finding, const TargetChange *change)
{
    static const char *const settings[] = {[TARGET_STORAGE_NAMESPACE] = "storageNamespace",
                                           [TARGET_NAMESPACE] = "targetNamespace",
                                           [TARGET_RELEASE_NAME] = "releaseName",
                                           [TARGET_CHART_NAME] = "chart.spec.chart chart.spec.url chartRef"};
    finding->place = release_origin(finding->release->decoded, settings[change->changed]);
    if (change->changed == TARGET_NAMESPACE)
        PUSH_FORMAT(
            arena, finding->details,
            "an object that names no namespace is left behind in %s, where the new release won't find it",
            change->before.namespace);
    if (change->has_variable)
        PUSH_IN(arena, finding->details,
                "a variable may make it the same as before; add --var NAME=VALUE to be sure");
    else if (change->is_guess)
        PUSH_FORMAT(arena, finding->details,
                    "the names %s and %s are taken from where the charts are; give the charts to be sure",
                    change->before.chart, change->later.chart);
}

void describe_uninstall(Arena *arena, Finding *finding, const TargetChange *change)
{
    const Deletions *deletions = &finding->deletions;
    const Deletion *uninstall = deletions->firsts.items[0];
    finding->severity = severity_of_deletions(deletions);
    finding->place = release_origin(finding->release->decoded, "");
    Conditions said = finding->release->spec.suspended ? uninstall->conditions & ONCE_RESUMED : 0;
    const char *resumed = said ? " once it is resumed" : "";
    /* The cause of a move already says that it is a race. */
    said |= first_step_of(uninstall)->cause == DELETED_IN_A_MOVE ? IN_A_RACE : 0U;
    const char *others = condition_text(arena, uninstall->conditions & ~said);
    const char *condition =
        arena_format(arena, "%s%s%s", resumed, *resumed && *others ? ", and" : "", others);
    finding->message =
        arena_format(arena, "%s, so it is uninstalled%s; %s", uninstall_cause_text(arena, uninstall),
                     condition, outcome_of(arena, deletions));
    if (uninstall->cause == DELETED_FOR_NEW_TARGET)
        describe_target(arena, finding, change);
}

void describe_upgrade(Arena *arena, Finding *finding)
{
    const Deletions *deletions = &finding->deletions;
    const Deletion *first = deletions->firsts.items[0];
    const char *objects =
        deletions_lose(deletions) ? deleted_objects(arena, deletions) : "an object whose kind is not known";
    const char *condition = condition_text(arena, first->conditions);
    finding->severity = severity_of_deletions(deletions);
    finding->place = release_origin(finding->release->decoded, "chart.spec.chart chart.spec.url chartRef");
    finding->message =
        first->cause == DELETED_AS_HOOK
            ? arena_format(arena, "the upgrade runs its hooks again, which deletes %s%s", objects, condition)
        : first->leads_to.count && deletions_lose(deletions)
            ? arena_format(arena, "its chart no longer renders %s, so the upgrade deletes %s%s",
                           object_text(arena, first->object->id), objects, condition)
            : arena_format(arena, "its chart no longer renders %s, which the upgrade then deletes%s", objects,
                           condition);
    if (first->cause == DELETED_IN_A_MOVE)
        PUSH_IN(arena, finding->details, cause_text(arena, deletions));
}

bool check_change_uninstalls(ReleaseSet *set, LintRelease *release, Finding *finding)
{
    TargetChange change = waiting_target_change(&set->arena, release);
    if (!change.changed)
        return false;
    finding->deletions =
        deletions_of_new_target(&set->arena, &release->cluster->inventory, release->owner, change.changed);
    finding->shows_gaps = true;
    describe_uninstall(&set->arena, finding, &change);
    return true;
}
