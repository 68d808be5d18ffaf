/* Which deletions the policies of `protect` refuse. tests/live/protect.bats holds this to the policies. */
#include "cascade.h"

static bool is_allowed_in(Arena *arena, const Inventory *inventory, const Object *object)
{
    const Object *itself = inventory_find(inventory, object->key),
                 *home = inventory_find(inventory,
                                        object_key(arena, object->remote,
                                                   (ObjectId){"", "Namespace", "", object->id.namespace}));
    return (itself && itself->marks & MARK_MAY_BE_DELETED) || (home && home->marks & MARK_MAY_BE_DELETED);
}

static bool is_data_to(const AdmissionPart *policy, ObjectId kind)
{
    return holding_of(&policy->added, kind.group, kind.kind, NULL).holds >= HOLDS_VOLUME;
}

static bool is_garbage_of_known_owner(const AdmissionPart *policy, const Deletion *step)
{
    if (!step->because || step->holds >= HOLDS_NAMESPACE ||
        !(step->is_collected || step->because->holds == HOLDS_CLAIMS))
        return false;
    ObjectId owner = step->because->object->id;
    const KindInfo *row = kind_info(owner.group, owner.kind);
    return (row && lets_dependents_go(row)) || table_names(&policy->added, owner.group, owner.kind);
}

/* A hook that shares its account may share it with the operator, which may delete what it owns. */
static bool may_be_by_operator(const Deletion *step)
{
    const HookEffect *hook = step->because ? step->because->effect : NULL;
    return hook && !hook->has_own_account &&
           (step->object->marks & MARK_OF_OPERATOR || !is_built_in_group(step->object->id.group));
}

static bool is_guarded_by(const AdmissionPart *policy, const Deletion *step)
{
    const Object *object = step->object;
    if (step->effect)
        return step->effect->kinds == LOSS_VOLUMES && step->effect->has_own_account;
    if (step->cause == DELETED_WITH_CRD || step->cause == DELETED_WITH_STORAGE ||
        (step->cause == DELETED_BY_EDIT && !has_destroying_edit(object->holding.kind)) ||
        step->cause == DELETED_WITH_SECRET || step->cause == DELETED_AS_ASKED ||
        is_garbage_of_known_owner(policy, step))
        return false;
    /* The policies know no definition but a CRD. */
    if (may_be_by_operator(step) || (step->holds == HOLDS_DEFINITION && !is_built_in_group(object->id.group)))
        return false;
    if (step->holds == HOLDS_CLAIMS)
        return object->marks & MARK_CLAIMS_GO_WITH_IT && !step->keeps_dependents;
    return step->holds && is_data_to(policy, step->holds == HOLDS_DEFINITION ? object->defines : object->id);
}

bool is_refused(const Cascade *cascade, const Deletion *step)
{
    AdmissionParts policies = policies_covering(cascade->arena, cascade->before, step->object);
    bool is_guarded = ANY(policy, policies, is_guarded_by(*policy, step));
    /* The policies read the annotation on the object as it was before an edit, or else on the new one. */
    if (step->cause == DELETED_BY_EDIT)
        return is_guarded && !(step->object->marks & MARK_MAY_BE_DELETED) &&
               !is_allowed_in(cascade->arena, cascade->before, step->object);
    /* What a change applies arrives before it prunes. */
    return is_guarded && !is_allowed_in(cascade->arena, cascade->before, step->object) &&
           !(cascade->after && is_allowed_in(cascade->arena, cascade->after, step->object));
}
