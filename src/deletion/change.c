/* The first deletions that a new revision sets off. */
#include "cascade.h"

static void add_claims_scaled_away(Cascade *cascade, const Object *live)
{
    const Object *wanted = live->claims.count ? inventory_find(cascade->after, live->key) : NULL;
    if (!wanted || !(wanted->marks & MARK_CLAIMS_GO_WHEN_SCALED) || wanted->replicas < 0 || !live->replicas)
        return;
    Conditions conditions = conditions_of_applying(cascade, wanted);
    if ((live->marks | wanted->marks) & MARK_NO_REPLICAS)
        conditions |= UNLESS_SCALED;
    for (size_t i = 0; i < live->claims.count; i++) {
        int64_t ordinal = live->first_ordinal + (int64_t)(i / live->claim_templates.count);
        if (ordinal < wanted->first_ordinal || ordinal >= wanted->first_ordinal + wanted->replicas)
            cascade_add(cascade, (Deletion){.object = live->claims.items[i],
                                            .cause = DELETED_BY_SCALING,
                                            .conditions = conditions,
                                            .by = live->owner,
                                            .field = live->id.name});
    }
}

Deletions deletions_of_change(Arena *arena, const Inventory *before, const Inventory *after,
                              const OwnerChanges *changes, const Map *elsewhere)
{
    Cascade cascade = {
        .arena = arena, .before = before, .after = after, .changes = changes, .elsewhere = elsewhere};
    /* Nothing shows that a folder with no Flux Kustomization in it is applied at all. */
    Conditions of_pruning = inventory_has_kustomization(before) ? 0 : IF_PRUNED;
    EACH (change, *changes) {
        if (!change->after)
            continue;
        if (change->before->kind == OWNER_RELEASE)
            add_deletions_by_upgrade(&cascade, change);
        else
            add_deletions_by_kustomization(&cascade, change, of_pruning);
        EACH (object, change->before->objects)
            add_claims_scaled_away(&cascade, *object);
    }
    add_deletions_by_edits(&cascade);
    cascade_run(&cascade);
    /* A Kustomization that is gone from the repository goes on building, until it is deleted or for good. */
    EACH (change, *changes) {
        if (change->after || !change->under_old_spec)
            continue;
        bool is_deleted = map_get(&cascade.visited, change->before->self->key);
        add_deletions_by_kustomization(&cascade, change, is_deleted ? UNDER_OLD_SPEC : 0);
        cascade_run(&cascade);
    }
    return cascade_finish(&cascade);
}
