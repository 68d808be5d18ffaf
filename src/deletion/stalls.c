/* Edits that the API server refuses. Without `force`, Flux then applies nothing more of their owner. */
#include "cascade.h"

enum { DEEPEST_OWNER = 50 };

/* A reinstall makes its objects anew, and so does each run of a hook. */
static bool is_edited_in_place(const Cascade *cascade, const Object *live, const Object *wanted)
{
    const Owner *owner = wanted->owner;
    if (owner->kind != OWNER_RELEASE)
        return !is_forced(owner, live, wanted);
    const OwnerChange *change = &cascade->changes->items[live->owner->index];
    bool is_made_anew = live->owner->kind == OWNER_RELEASE && live->deleted_at & AT_UNINSTALL &&
                        (change->changed_target || change->after != owner);
    return !live->hook_event && !wanted->hook_event && !is_made_anew;
}

/* Of several owners that apply one object, each edits only what it has applied itself. */
static const Object *edited_form(const Cascade *cascade, const Object *live)
{
    const Object *wanted = inventory_find(cascade->after, live->key), *taken_over = NULL;
    for (; wanted; wanted = wanted->same_id) {
        const Owner *earlier = earlier_of(cascade, wanted->owner);
        if (earlier == live->owner)
            return wanted;
        if (!taken_over && !(earlier && owner_find(earlier, live->key)))
            taken_over = wanted;
    }
    return taken_over;
}

void add_stall(Cascade *cascade, const Object *live)
{
    const Object *wanted = edited_form(cascade, live);
    if (!wanted || !is_edited_in_place(cascade, live, wanted))
        return;
    InvalidEdit edit = invalid_edit(cascade, live, wanted);
    if (!edit.is_sure && !edit.is_by_webhook)
        return;
    Conditions conditions = conditions_of_arriving(cascade, wanted) & ~(Conditions)ONCE_APPLIED;
    if (edit.is_sure && wanted->owner->self && !(conditions & (NEVER_APPLIED | ONCE_UNMARKED)))
        map_add(&cascade->stalled, wanted->owner->self->key);
    if (live->holding.holds >= HOLDS_CLAIMS || mounts_a_claim(live))
        add_side_effect(cascade,
                        (SideEffect){EDIT_REFUSED, live, .successor = wanted, .refused_field = edit.field,
                                     .conditions = conditions | (edit.is_sure ? 0U : IF_WEBHOOK_RUNS)});
}

bool is_stalled(const Cascade *cascade, const Owner *later)
{
    return later->self && map_get(&cascade->stalled, later->self->key);
}

Conditions conditions_of_arriving(const Cascade *cascade, const Object *later)
{
    const Owner *owner = later->owner, *earlier = earlier_of(cascade, owner);
    const OwnerChange *change = earlier ? &cascade->changes->items[earlier->index] : NULL;
    bool is_upgrade = change && change->after == owner && owner->kind == OWNER_RELEASE;
    Conditions conditions =
        is_upgrade ? conditions_of_upgrade(cascade, change) : conditions_of_applying(cascade, later);
    if (earlier && earlier->source_is_suspended && owner->source_is_suspended)
        conditions |= ONCE_RESUMED;
    for (size_t depth = 0; depth < DEEPEST_OWNER && owner && owner->self; depth++, owner = owner->self->owner)
        if (is_stalled(cascade, owner) && !owner->uninstalls_failed_upgrade)
            conditions |= ONCE_APPLIED;
    return conditions;
}

bool is_edit_refused(Arena *arena, const Inventory *inventory, const Object *live, const Object *wanted)
{
    InvalidEdit edit =
        invalid_edit(&(Cascade){.arena = arena, .before = inventory, .after = inventory}, live, wanted);
    return edit.is_sure || edit.is_by_webhook;
}
