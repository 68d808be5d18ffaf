/* What kustomize-controller deletes when an object leaves a Kustomization, or that is deleted itself. */
#include "checks.h"

static bool is_set(const AppliedKustomization *kustomization, const char *field)
{
    return cJSON_IsTrue(tree_member(tree_member(kustomization->object, "spec"), field));
}

/* It is deleted as it last stood in the cluster. */
static bool takes_its_objects_along(const AppliedKustomization *kustomization)
{
    const char *policy = tree_text(kustomization->object, "spec.deletionPolicy");
    bool deletes = !*policy || equal(policy, "MirrorPrune") ? is_set(kustomization, "prune")
                                                            : is_one_of(policy, "Delete WaitForTermination");
    return deletes && !is_set(kustomization, "suspend") && !is_never_pruned(kustomization->object);
}

/* Why a part of its entry folder was not built, or "". */
static const char *gap_in_folder(const BuiltCluster *cluster)
{
    EACH (omission, cluster->omissions)
        if (equal(omission->kind, "folder"))
            return omission->reason;
    return "";
}

/* One that it had before can't have taken over what it applied beside that. */
static bool has_new_remote_base(const AppliedKustomization *earlier, const AppliedKustomization *later)
{
    EACH (base, later->remote_bases)
        if (!words_contain(&earlier->remote_bases, *base))
            return true;
    return false;
}

/* Whether what `owner` no longer applies goes. `*pruner` becomes the Kustomization that is still there. */
static Pruning prune(const AppliedKustomization *owner, const BuiltCluster *earlier,
                     const BuiltCluster *later, const AppliedKustomization **pruner)
{
    for (; owner; owner = owner->owner) {
        *pruner = later ? map_get(&later->kustomizations, owner->key) : NULL;
        if (*pruner && (!(*pruner)->is_built || !is_set(*pruner, "prune")))
            return (Pruning){.outcome = NOT_PRUNED};
        if (*pruner && is_set(*pruner, "suspend"))
            return (Pruning){.outcome = PRUNED_WHEN_RESUMED};
        if (*pruner)
            return (Pruning){.outcome = has_new_remote_base(owner, *pruner) ? PRUNED_UNLESS_REMOTE : PRUNED};
        if (!takes_its_objects_along(owner))
            return (Pruning){.outcome = NOT_PRUNED};
    }
    if (later && *gap_in_folder(later) && !equal(gap_in_folder(later), gap_in_folder(earlier)))
        return (Pruning){.outcome = PRUNED_UNLESS_REMOTE};
    /* What flux bootstrap and the Flux Operator make prunes. Of anything else, nothing is known. */
    return (Pruning){
        .outcome = earlier->is_bootstrapped || earlier->kustomizations.count ? PRUNED : PRUNED_IF_APPLIED};
}

Pruning pruning_of_removed(Arena *arena, const LintRelease *earlier, const BuiltCluster *later)
{
    const AppliedKustomization *owner = earlier->release->owner, *pruner = NULL;
    if (earlier->release->never_pruned)
        return (Pruning){.outcome = NOT_PRUNED};
    Pruning pruning = prune(owner, earlier->cluster, later, &pruner);
    if (owner && (!pruner || !equal(pruner->key, owner->key)))
        pruning.why = arena_format(arena, "its Kustomization %s is removed or renamed", owner->key);
    else if (owner)
        pruning.why = arena_format(
            arena, "its HelmRelease is removed or renamed, and Kustomization %s prunes", owner->key);
    else
        pruning.why = "its HelmRelease is removed or renamed";
    return pruning;
}

/* The old owner spares only what the new one has already relabelled, and nothing orders the two. */
Pruning pruning_of_moved(Arena *arena, const LintRelease *earlier, const LintRelease *later)
{
    const AppliedKustomization *from = earlier->release->owner, *to = later->release->owner, *pruner = NULL;
    const char *moved = "it";
    bool is_exempt = earlier->release->never_pruned;
    for (; from && to && equal(from->key, to->key); from = from->owner, to = to->owner) {
        is_exempt |= !takes_its_objects_along(from);
        moved = arena_format(arena, "Kustomization %s, which applies it,", from->key);
    }
    if (is_exempt || !from || !to)
        return (Pruning){.outcome = NOT_PRUNED};
    Pruning pruning = prune(from, earlier->cluster, later->cluster, &pruner);
    pruning.why = arena_format(
        arena,
        "%s moves from Kustomization %s to %s, and the first may prune it before the second takes it over",
        moved, from->key, to->key);
    return pruning;
}
