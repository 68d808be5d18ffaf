/* An object's guards, and those that a change takes off data. */
#include "cascade.h"

static Guards guards_against_removal(const Object *object)
{
    const Owner *owner = object->owner;
    if (owner->kind == OWNER_RELEASE)
        return object->hook_event || object->deleted_at & (AT_UNINSTALL | AT_DROP) ? 0U : GUARD_HELM_KEEPS;
    return (object->marks & MARK_NOT_PRUNED ? GUARD_PRUNE_DISABLED : 0U) |
           (owner->self && !owner->prunes && !owner->deletes_with_itself ? GUARD_NO_PRUNING : 0U);
}

static bool is_safe_by_own_setting(const Holding *holding)
{
    return !holding->holds && holding->kind && holding->kind->holds >= HOLDS_VOLUME;
}

Guards guards_of(Arena *arena, const Inventory *inventory, const Object *object)
{
    const Holding *holding = &object->holding;
    Guards guards = guards_against_removal(object);
    if (holding->holds == HOLDS_CLAIMS)
        guards |= (object->marks & MARK_CLAIMS_GO_WITH_IT ? 0U : GUARD_WHEN_DELETED) |
                  (object->marks & MARK_CLAIMS_GO_WHEN_SCALED ? 0U : GUARD_WHEN_SCALED);
    if (is_safe_by_own_setting(holding))
        guards |= GUARD_OWN_SETTING;
    if (is_a_class(object)
            ? object->marks & MARK_RETAINS
            : holding->holds >= HOLDS_VOLUME && inventory_retains(arena, inventory, NULL, object))
        guards |= GUARD_RETAINED;
    if (is_refused(&(Cascade){.arena = arena, .before = inventory},
                   &(Deletion){.object = object, .cause = DELETED_BY_PRUNE, .holds = holding->holds}))
        guards |= GUARD_POLICY;
    return guards;
}

bool may_lack_its_safe_setting(const Object *object)
{
    const Holding *holding = &object->holding;
    bool is_safe = holding->holds == HOLDS_CLAIMS
                       ? !(object->marks & MARK_CLAIMS_GO_WITH_IT)
                       : is_safe_by_own_setting(holding) && !holding->kind->has_scratch_claims;
    return is_safe && object->marks & (MARK_NEVER_APPLIED | MARK_APPLIED_ONCE);
}

static bool takes_data_along(Arena *arena, const Inventory *inventory, const Object *object)
{
    Deletions deletions =
        deletions_by_hand(arena, inventory, &(Steps){(Deletion *[]){&(Deletion){.object = object}}, 1, 0});
    return deletions_lose(&deletions) & ~(LossKinds)LOSS_SECRETS;
}

static Guards removed_guards(const Cascade *cascade, const Object *live, const Object *wanted)
{
    Guards left = guards_of(cascade->arena, cascade->after, wanted),
           removed = guards_of(cascade->arena, cascade->before, live) & ~left;
    /* The volume or the class that no longer retains is told of, and not each claim. */
    removed &= is_a_class(wanted) ? GUARD_RETAINED : ~(Guards)GUARD_RETAINED;
    /* What has become harmless needs no policy. */
    removed &= wanted->holding.holds >= HOLDS_VOLUME ? ~0U : ~(Guards)GUARD_POLICY;
    removed &=
        wanted->holding.holds == HOLDS_CLAIMS ? ~0U : ~(Guards)(GUARD_WHEN_DELETED | GUARD_WHEN_SCALED);
    if (removed & GUARDS_AGAINST_REMOVAL &&
        (left & GUARDS_AGAINST_REMOVAL || !takes_data_along(cascade->arena, cascade->after, wanted)))
        removed &= ~(Guards)GUARDS_AGAINST_REMOVAL;
    return removed;
}

void add_removed_guards(Cascade *cascade, const Object *live)
{
    const Object *wanted = inventory_find(cascade->after, live->key);
    Guards removed = wanted && !is_deleted(cascade, live) ? removed_guards(cascade, live, wanted) : 0;
    if (removed)
        add_side_effect(cascade, (SideEffect){GUARD_REMOVED, wanted, .guards = removed,
                                              .conditions = conditions_of_applying(cascade, wanted)});
}
