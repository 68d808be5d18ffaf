/* How to get going again what a refusal by the policies of `protect` has left stuck. */
#include "plan.h"
#include "remguard/base/escape.h"

static void keep_refused(Plan *plan, const LiveObject *owner)
{
    const char *kind = owner->object->id.kind;
    const char *annotation =
        equal(kind, "ResourceSet") ? OPERATOR_GROUP "prune=disabled" : KUSTOMIZE_GROUP "prune=disabled";
    const char *effect =
        "Flux then stops trying to prune it. It stays in the cluster, though git no longer has it.";
    if (equal(kind, "Kustomization") && !equal(owner->ready_reason, "PruneFailed")) {
        annotation = KUSTOMIZE_GROUP "reconcile=disabled";
        effect = "Flux then skips it, and no longer tries to make it anew. Undo its change in git, and then "
                 "remove the annotation.";
    }
    EACH (id, owner->refused)
        plan_add(plan, &plan->unblocking, "annotate", *id,
                 arena_format(plan->arena, "--overwrite %s", annotation), effect);
}

static void release_from_owners(Plan *plan, const LiveObject *read)
{
    Arena *arena = plan->arena;
    ObjectId owner = read->references.items[0].id;
    plan_add(plan, &plan->unblocking, "patch", read->object->id,
             patch_arguments(arena, "{\"metadata\":{\"ownerReferences\":null}}"),
             "Its owners are gone. This ends the attempts to collect it.");
    const char *ordinal = strrchr(owner.name, '-');
    if (equal(owner.kind, "Pod") && ordinal)
        plan_add(
            plan, &plan->unblocking, "annotate", (ObjectId){"apps", "StatefulSet", owner.namespace, NULL},
            arena_format(
                arena, "--field-selector metadata.name=%s --overwrite remguard/claim-freed=%s",
                quote_for_shell(arena, arena_slice(arena, owner.name, (size_t)(ordinal - owner.name))),
                time_text(clock_now()).text),
            "Its StatefulSet makes no pod for a claim that waits to be collected. This has it look again.");
}

void plan_unblocking(Plan *plan, Live *live)
{
    EACH_POINTER (read, live->asked) {
        if (read->is_terminating)
            continue;
        /* `explain` has the way back for a release. */
        if (!read->release)
            keep_refused(plan, read);
        if (read->references.count &&
            !inventory_find(&live->inventory, read->object->key)->referenced_owners.count)
            release_from_owners(plan, read);
    }
}
