/* Why a change deletes something, and how to keep it. */
#include "remguard/wording/wording.h"

const char *cause_name(DeletionCause cause)
{
    static const char *const names[] = {
        [DELETED_AS_ASKED] = "asked",         [DELETED_BY_HAND] = "asked",
        [DELETED_BY_PRUNE] = "pruned",        [DELETED_IN_A_MOVE] = "moved",
        [DELETED_BY_FORCE] = "recreated",     [DELETED_FOR_NEW_TARGET] = "recreated",
        [DELETED_AS_REMEDY] = "recreated",    [DELETED_BY_INSTALL] = "recreated",
        [DELETED_BY_UPGRADE] = "upgraded",    [DELETED_BY_SCALING] = "with-owner",
        [DELETED_BY_EDIT] = "edited",         [DELETED_AS_HOOK] = "hook",
        [DELETED_WITH_OWNER] = "with-owner",  [DELETED_WITH_NAMESPACE] = "with-namespace",
        [DELETED_WITH_CRD] = "with-crd",      [DELETED_WITH_STORAGE] = "with-storage",
        [DELETED_WITH_SECRET] = "with-secret"};
    return names[cause];
}

const char *condition_text(Arena *arena, Conditions conditions)
{
    static const struct {
        Conditions condition;
        const char *text;
    } clauses[] = {
        {ONCE_RESUMED, " once what is suspended is resumed"},
        {ONCE_APPLIED, " once Flux can apply the rest of the change"},
        {ONCE_UNMARKED, " once its annotation no longer keeps Flux from applying the edit"},
        {WITH_NEXT_VERSION, " when the chart gets its next version"},
        {UNLESS_REMOTE_BASE, " unless a new remote base holds it, which --fetch would show"},
        {UNLESS_VALUES, " unless values or variables that are not known prevent that"},
        {UNLESS_GUARD_ARRIVED, " unless its guard reached the cluster before Flux stopped applying it"},
        {IF_BUILT, " unless the build fails on a variable that is not set"},
        {IF_REFUSED, " if the API server refuses the new value"},
        {IF_WEBHOOK_RUNS, " if its operator's webhook is installed, as it usually is"},
        {IF_STILL_RENDERED, " if the installed release still has it"},
        {IF_OPERATOR_DELETES, " if its operator then deletes the claim"},
        {IF_PRUNED, " if its Kustomization prunes"},
        {IF_READY, " if what its Kustomization depends on is in the cluster"},
        {IF_PICKED, " if the script picks it"},
        {UNLESS_SCALED, " unless something else has set the number of replicas"},
        {UNDER_OLD_SPEC, " if the commit is built under the old spec, as it usually is"},
        {UNLESS_SAME_VALUE, " unless the new value is the same"},
        {UNLESS_ALWAYS_GIVEN, " unless values that are not at hand give it"},
        {IF_CLAIM_WAS_MADE, " if anything ever made the claim that it gives up"},
        {UNLESS_MADE_ELSEWHERE, " unless something else makes that Secret"},
        {IF_SELECTORS_SAY_SO, " depending on what its selectors match"},
        {IF_DRAWN, " if its chart draws that value"},
        {IF_WRITTEN_WITH_IT, " if it wrote that data with the Secret"},
        {IF_SAME_APP, " if the new one is the same app"},
        {IF_CHART_IS_ALIKE, " if its chart renders as the version at hand does"},
        {UNLESS_NEVER_APPLIED, " unless the edit that this takes back never reached the cluster"},
        {IN_A_RACE, " if it loses a race between two reconciliations"},
    };
    Words told = {0};
    EACH_ROW (clause, clauses)
        if (conditions & clause->condition)
            PUSH_IN(arena, told, clause->text);
    return words_join(arena, &told, ", and");
}

static const char *name_of(Arena *arena, const Owner *owner)
{
    return owner->self ? reference_text(arena, owner->self->id.namespace, owner->self->id.name) : "";
}

static const char *owner_text(Arena *arena, const Owner *owner)
{
    if (!owner->self)
        return "whatever applies its folder";
    return arena_format(arena, "%s %s", owner->kind == OWNER_RELEASE ? "the chart of" : owner->self->id.kind,
                        name_of(arena, owner));
}

static const char *move_text(Arena *arena, const Deletion *step)
{
    const Owner *from = step->object->owner, *to = step->new_owner;
    const char *outcome =
        from->kind == OWNER_RELEASE ? "Helm deletes what a chart no longer renders, whoever has it now"
        : to->kind == OWNER_RELEASE ? "the first prunes it, as Helm leaves its labels"
        : from->kind == OWNER_RESOURCE_SET && to->kind == OWNER_KUSTOMIZATION
            ? "the first prunes it, as the second leaves its labels"
        : !(step->conditions & IN_A_RACE) ? "the first prunes it before the second takes it over"
                                          : "the first may prune it before the second takes it over";
    bool are_alike = from->kind == OWNER_KUSTOMIZATION && to->kind == OWNER_KUSTOMIZATION;
    return arena_format(arena, "moves from %s to %s, and %s", owner_text(arena, from),
                        are_alike ? name_of(arena, to) : owner_text(arena, to), outcome);
}

static const char *edit_text(Arena *arena, const Deletion *step)
{
    if (drops_its_storage(step))
        return "stays, but no longer asks for storage";
    return arena_format(arena,
                        step->object->entries.count
                            ? "stays, but loses an entry of %s, whose data its operator then deletes"
                            : "stays, but its %s has its operator destroy the data",
                        step->field);
}

/* What follows the name of the object. */
static const char *predicate_of(Arena *arena, const Deletion *step)
{
    const char *owner = owner_text(arena, step->object->owner);
    if (step->cause == DELETED_IN_A_MOVE)
        return move_text(arena, step);
    if (step->cause == DELETED_BY_EDIT)
        return edit_text(arena, step);
    if (step->cause == DELETED_WITH_SECRET)
        return arena_format(arena,
                            "stays, but no longer finds the Secret that it copies (see %s), and its operator "
                            "then deletes the copy",
                            step->field);
    if (step->cause == DELETED_BY_FORCE)
        return arena_format(arena, "gets a %s that %s refused, and under force Flux then deletes it",
                            step->field, step->conditions & IF_REFUSED ? "may be" : "is");
    if (step->cause == DELETED_AS_REMEDY)
        return "fails to upgrade, as the API server refuses an edit, and is then uninstalled";
    if (step->cause == DELETED_BY_UPGRADE)
        return arena_format(arena, "is no longer rendered by %s", owner);
    if (step->cause == DELETED_AS_HOOK)
        return arena_format(arena, "is a hook of %s, which the upgrade runs again", owner);
    if (step->cause == DELETED_BY_SCALING)
        return arena_format(arena, "goes when StatefulSet %s is scaled down (whenScaled: Delete)",
                            step->field);
    return step->object->owner->self
               ? arena_format(arena, "is removed, renamed or left out, and %s prunes", owner)
               : "is removed, renamed or left out";
}

const char *step_cause_text(Arena *arena, const Deletion *first)
{
    return arena_format(arena, "%s %s", first->leads_to.count ? object_text(arena, first->object->id) : "It",
                        predicate_of(arena, first));
}

const char *cause_text(Arena *arena, const Deletions *deletions)
{
    const Deletion *first = deletions->firsts.items[0];
    const char *subject = deletions->firsts.count > 1 ? "each of these" : described_object(arena, first);
    bool has_tree = deletions->firsts.count == 1 &&
                    ANY(next, first->leads_to, !(*next)->is_ignored && leads_to_what_matters(*next, true));
    return arena_format(arena, "%s %s%s", subject, predicate_of(arena, first),
                        has_tree ? "; with it go:" : "");
}

const char *uninstall_cause_text(Arena *arena, const Deletion *release)
{
    static const char *const targets[] = {[TARGET_STORAGE_NAMESPACE] = "storageNamespace",
                                          [TARGET_NAMESPACE] = "targetNamespace",
                                          [TARGET_RELEASE_NAME] = "releaseName",
                                          [TARGET_CHART_NAME] = "chart's name"};
    const Deletion *first = first_step_of(release);
    if (release->cause == DELETED_FOR_NEW_TARGET)
        return arena_format(arena, "its %s changes", targets[release->changed]);
    if (release->cause == DELETED_AS_REMEDY)
        return "its upgrade fails on an edit that the API server refuses, and its remedy is uninstall";
    if (release->cause == DELETED_BY_UPGRADE)
        return arena_format(arena, "the chart of its parent %s no longer renders it",
                            name_of(arena, release->object->owner));
    if (first == release)
        return arena_format(arena, "%s %s", release->cause == DELETED_BY_PRUNE ? "its HelmRelease" : "it",
                            predicate_of(arena, release));
    const char *kustomization = name_of(arena, first->object->as_owner);
    return first->cause == DELETED_BY_PRUNE
               ? arena_format(arena, "its Kustomization %s is removed or renamed", kustomization)
               : arena_format(arena, "Kustomization %s, which applies it, %s", kustomization,
                              predicate_of(arena, first));
}

#define THEN_MERGE ", wait until Flux has applied that, and then merge this"

/* The guard belongs on these, and not on what goes with them. */
static const char *names_to_guard(Arena *arena, const Deletions *deletions, bool is_one_of_several)
{
    Words kinds = {0};
    if (!is_one_of_several && deletions->firsts.count == 1)
        return object_text(arena, first_step_of(deletions->firsts.items[0])->object->id);
    if (ALL(step, deletions->firsts, !(*step)->because && !(*step)->leads_to.count))
        return "each";
    EACH (step, deletions->firsts)
        words_add_once(arena, &kinds, first_step_of(*step)->object->id.kind);
    return arena_format(arena, "each %s that goes", words_prose(arena, &kinds, kinds.count));
}

static const char *guarding_text(Arena *arena, const Deletions *deletions, bool is_one_of_several)
{
    const Deletion *first = first_step_of(deletions->firsts.items[0]);
    const Object *object = first->object;
    const char *name = names_to_guard(arena, deletions, is_one_of_several);
    if (first->cause == DELETED_BY_FORCE && first->conditions & IF_REFUSED)
        return "first merge only the removal of force" THEN_MERGE;
    if (first->cause == DELETED_BY_FORCE || is_loss_in_place(first))
        return arena_format(arena, "leave %s as it was", first->field);
    if (first->cause == DELETED_BY_SCALING)
        return arena_format(arena, "first merge whenScaled: Retain on StatefulSet %s" THEN_MERGE,
                            first->field);
    if (first->cause == DELETED_AS_HOOK)
        return "first merge only upgrade.disableHooks: true on the release" THEN_MERGE;
    if (first->cause == DELETED_BY_UPGRADE && first->conditions & UNDER_OLD_SPEC)
        return "first merge values that suit both the old chart and the new" THEN_MERGE;
    if (first->cause == DELETED_FOR_NEW_TARGET)
        return "leave that setting as it was";
    if (first->cause == DELETED_AS_REMEDY)
        return "take back the edit that is refused";
    if (object->owner->kind == OWNER_RELEASE)
        return arena_format(
            arena,
            "first release the chart with the annotation helm.sh/resource-policy: keep on %s" THEN_MERGE,
            name);
    if (object->owner->kind == OWNER_RESOURCE_SET)
        return arena_format(
            arena, "first merge the annotation " OPERATOR_GROUP "prune: disabled on %s" THEN_MERGE, name);
    if (object->marks & (MARK_NEVER_APPLIED | MARK_APPLIED_ONCE))
        return arena_format(arena,
                            "first merge the annotation " KUSTOMIZE_GROUP
                            "prune: disabled on %s, in place of "
                            "the one that keeps Flux from updating it" THEN_MERGE,
                            name);
    if (object->as_owner && object->as_owner->kind == OWNER_KUSTOMIZATION && first->cause == DELETED_BY_PRUNE)
        return arena_format(arena, "first merge prune: false and deletionPolicy: Orphan on %s" THEN_MERGE,
                            name);
    return arena_format(
        arena, "first merge the annotation " KUSTOMIZE_GROUP "prune: disabled on %s" THEN_MERGE, name);
}

/* A guard alone would leave the old claim standing, and the app without it. */
const char *keeping_text(Arena *arena, const Deletions *deletions, bool is_one_of_several)
{
    const char *guarding = guarding_text(arena, deletions, is_one_of_several);
    Steps stranded = FILTER(arena, step, deletions->steps, (*step)->unmount && step_loses(*step));
    if (!stranded.count || !after(guarding, "first "))
        return guarding;
    const SideEffect *unmount = stranded.items[0]->unmount;
    const char *undoing = unmount_undoing_text(arena, unmount);
    return arena_format(
        arena, "%s%s%s",
        after(undoing, "mount ")
            ? arena_format(arena, "keep %s, and ", object_text(arena, unmount->object->id))
            : "",
        undoing,
        moving_text(arena, unmount, arena_format(arena, "%s, accepting it", guarding), stranded.count > 1));
}
