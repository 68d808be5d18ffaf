/* What kustomize-controller deletes when it builds a new revision: by pruning, and by force. */
#include "cascade.h"

enum { DEEPEST_OWNER = 50 };

static const Owner *owner_in(const Inventory *inventory, const char *key)
{
    const Object *object = inventory_find(inventory, key);
    return object ? object->as_owner : NULL;
}

/* dependsOn compares revisions only where both have the same source. */
static bool leads_to(const Cascade *cascade, const Owner *from, const char *key, Map *seen)
{
    EACH (name, from->depends_on) {
        const Owner *other = owner_in(cascade->after, *name);
        if (!other || !other->source || !equal(other->source, from->source) || !map_add(seen, *name))
            continue;
        if (equal(*name, key) || leads_to(cascade, other, key, seen))
            return true;
    }
    return false;
}

/* Whether it begins a revision only once the other has applied that, and pruned. */
static bool waits_for(const Cascade *cascade, const Owner *spec, const Owner *other)
{
    SCOPED_MAP seen = {0};
    return spec && other && other->self && leads_to(cascade, spec, other->self->key, &seen);
}

const Owner *earlier_of(const Cascade *cascade, const Owner *later)
{
    return later->self ? owner_in(cascade->before, later->self->key) : NULL;
}

static Conditions conditions_of_mark(const Object *later)
{
    /* `reconcile: disabled` is a pause, and the other marks are meant to stay. */
    if (!(later->marks & (MARK_NEVER_APPLIED | MARK_APPLIED_ONCE)))
        return 0;
    return later->marks & MARK_NOT_RECONCILED ? ONCE_UNMARKED : NEVER_APPLIED;
}

/* A mark on a release or a ResourceSet holds back only its spec, and not its other inputs. */
static Conditions conditions_of_new_spec(const OwnerChange *change)
{
    const Object *self = change->after ? change->after->self : NULL;
    if (!self || !conditions_of_mark(self) ||
        tree_equal(tree_member(change->before->self->tree, "spec"), tree_member(self->tree, "spec")))
        return 0;
    return change->has_new_inputs || tree_at(self->tree, "spec.inputsFrom") ? ONCE_UNMARKED
                                                                            : conditions_of_mark(self);
}

Conditions conditions_of_update(const Cascade *cascade, const OwnerChange *change)
{
    const Object *self = change->after->self;
    return conditions_of_mark(self) ? conditions_of_new_spec(change) : conditions_of_applying(cascade, self);
}

Conditions conditions_of_applying(const Cascade *cascade, const Object *later)
{
    bool exists = inventory_find(cascade->before, later->key);
    if (later->marks & MARK_NEVER_APPLIED || (exists && later->marks & MARK_APPLIED_ONCE))
        return conditions_of_mark(later);
    for (size_t depth = 0; depth < DEEPEST_OWNER && later->owner && later->owner->self; depth++) {
        const Owner *owner = later->owner, *earlier = earlier_of(cascade, owner);
        if (owner->is_suspended)
            return earlier && !earlier->is_suspended ? UNDER_OLD_SPEC : ONCE_RESUMED;
        if (earlier)
            return owner->kind == OWNER_KUSTOMIZATION
                       ? 0
                       : conditions_of_new_spec(&cascade->changes->items[earlier->index]);
        later = owner->self;
    }
    return 0;
}

/* The old owner spares only what the new one has already relabelled. Helm leaves those labels as they are,
 * and a Kustomization leaves those of a ResourceSet. */
static bool is_lost_in_move(const Cascade *cascade, const Owner *spec, const Object *taken, Deletion *step)
{
    const Owner *taker = taken->owner, *earlier = earlier_of(cascade, taker);
    step->cause = DELETED_IN_A_MOVE;
    step->new_owner = taker;
    if (taker->kind == OWNER_RELEASE ||
        (taker->kind == OWNER_KUSTOMIZATION && step->object->owner->kind == OWNER_RESOURCE_SET) ||
        certainty_of(conditions_of_applying(cascade, taken)) == WAITS)
        return true;
    const Owner *under_old_spec = earlier ? cascade->changes->items[earlier->index].under_old_spec : NULL;
    bool needs_new_spec = under_old_spec && !owner_find(under_old_spec, taken->key);
    if (waits_for(cascade, spec, taker) && !needs_new_spec)
        return false;
    if (step->because || !waits_for(cascade, earlier && !needs_new_spec ? earlier : taker, spec))
        step->conditions |= IN_A_RACE;
    return true;
}

static bool is_same_owner(const Owner *a, const Owner *b)
{
    return a->self && b->self ? equal(a->self->key, b->self->key) : a->self == b->self;
}

bool is_pruned(const Cascade *cascade, const Owner *spec, const Object *live, Deletion *step)
{
    if (live->marks & MARK_NOT_PRUNED && !(live->marks & (MARK_NEVER_APPLIED | MARK_APPLIED_ONCE)))
        return false;
    if (live->marks & MARK_NOT_PRUNED)
        step->conditions |= UNLESS_GUARD_ARRIVED;
    if (cascade->elsewhere && map_get(cascade->elsewhere, live->key))
        return false;
    const Object *taken = cascade->after ? inventory_find(cascade->after, live->key) : NULL;
    Deletion unmoved = *step;
    for (; taken; taken = taken->same_id) {
        if (taken->owner->kind == OWNER_FOLDER || is_same_owner(taken->owner, live->owner))
            continue;
        Deletion moved = unmoved;
        if (!is_lost_in_move(cascade, spec, taken, &moved))
            return false;
        *step = rank_of(moved.conditions) <= rank_of(step->conditions) ? moved : *step;
    }
    return true;
}

/* One reconciliation: a spec, and what it builds from the later revision. */
typedef struct {
    const Owner *spec, *build;
    Conditions conditions, of_pruning;
    Objects unnamed; /* new objects with a variable in their name */
} Pass;

bool is_forced(const Owner *spec, const Object *live, const Object *wanted)
{
    return spec->forces || (live->marks | wanted->marks) & MARK_FORCED;
}

static InvalidEdit invalid_edit_in(const Cascade *cascade, const Object *live, const Object *wanted)
{
    return wanted->marks & (MARK_NEVER_APPLIED | MARK_APPLIED_ONCE) ? (InvalidEdit){0}
                                                                    : invalid_edit(cascade, live, wanted);
}

/* Nothing is pruned until all is applied. */
static Pass pass_of(const Cascade *cascade, const Owner *earlier, const Owner *spec, const Owner *build,
                    Conditions conditions)
{
    bool waits = spec->is_suspended || (earlier->source_is_suspended && spec->source_is_suspended);
    Pass pass = {spec, build, .conditions = conditions | (waits ? ONCE_RESUMED : 0U)};
    if (ANY(name, spec->depends_on, !owner_in(cascade->before, *name) && !owner_in(cascade->after, *name)))
        pass.conditions |= IF_READY;
    if (build->may_fail_to_build && !earlier->may_fail_to_build)
        pass.conditions |= IF_BUILT;
    if (ANY(base, build->remote_bases, !words_contain(&earlier->remote_bases, *base)))
        pass.of_pruning |= UNLESS_REMOTE_BASE;
    EACH_POINTER (wanted, build->objects) {
        const Object *live = inventory_find(cascade->before, wanted->key);
        if (!live && strstr(wanted->key, "${"))
            PUSH_IN(cascade->arena, pass.unnamed, wanted);
        if (live && !is_forced(spec, live, wanted) && invalid_edit_in(cascade, live, wanted).is_sure)
            pass.of_pruning |= ONCE_APPLIED;
    }
    return pass;
}

static bool is_made_anew(const Cascade *cascade, const Owner *spec, const Object *live, const Object *wanted,
                         Deletion *step)
{
    InvalidEdit edit =
        is_forced(spec, live, wanted) ? invalid_edit_in(cascade, live, wanted) : (InvalidEdit){0};
    step->cause = edit.field ? DELETED_BY_FORCE : step->cause;
    step->field = edit.field;
    if (edit.field && !edit.is_sure)
        step->conditions |= edit.is_by_webhook ? IF_WEBHOOK_RUNS : IF_REFUSED;
    return edit.field;
}

static bool is_deleted_in(const Cascade *cascade, const Pass *pass, const Object *live, Deletion *step)
{
    *step = (Deletion){
        .object = live, .cause = DELETED_BY_PRUNE, .conditions = pass->conditions, .by = pass->spec};
    if (!pass->build->is_built)
        return false;
    const Object *wanted = owner_find(pass->build, live->key),
                 *taken = inventory_find(cascade->after, live->key);
    if (wanted && is_made_anew(cascade, pass->spec, live, wanted, step))
        return true;
    if (taken && taken->owner->manifest && !is_same_owner(taken->owner, live->owner) &&
        is_made_anew(cascade, taken->owner, live, taken, step))
        return true;
    step->conditions |= pass->of_pruning;
    /* One of those may be this object, or its new owner. */
    if (ANY(other, pass->unnamed,
            equal((*other)->id.kind, live->id.kind) || (*other)->holding.holds == HOLDS_OBJECTS))
        step->conditions |= UNLESS_VALUES;
    return !wanted && pass->spec->prunes && is_pruned(cascade, pass->spec, live, step);
}

/* What the first pass doesn't build has left the inventory, and what it applies has its new marks. */
static bool is_deleted_in_both(const Cascade *cascade, const Pass *first, const Pass *second,
                               const Object *live, Deletion *step)
{
    if (is_deleted_in(cascade, first, live, step))
        return true;
    const Object *applied = first->build->is_built ? owner_find(first->build, live->key) : live;
    if (!applied || !second->build)
        return false;
    Object updated = *live;
    updated.marks = applied->marks & (MARK_NEVER_APPLIED | MARK_APPLIED_ONCE) ? live->marks : applied->marks;
    bool goes = is_deleted_in(cascade, second, &updated, step);
    step->object = live;
    return goes;
}

/* Who gives it its new spec. A folder does so only for the first time. */
static const Owner *updater_of(const Cascade *cascade, const Owner *earlier)
{
    for (const Object *self = inventory_find(cascade->before, earlier->self->key); self; self = self->same_id)
        if (self->owner->kind != OWNER_FOLDER)
            return self->owner;
    return NULL;
}

/* A Kustomization and its parent learn of a revision together, so it mostly builds that under its old spec.
 */
static void add_under_two_specs(Cascade *cascade, const OwnerChange *change, Conditions conditions)
{
    const Owner *earlier = change->before, *later = change->after, *updater = updater_of(cascade, earlier);
    Conditions of_update = later ? conditions_of_applying(cascade, later->self) : ONCE_APPLIED;
    Pass first = pass_of(cascade, earlier, earlier, change->under_old_spec, conditions);
    Pass second = later ? pass_of(cascade, earlier, later, later, of_update) : (Pass){0};
    bool is_always_first = !later || updater == earlier || certainty_of(of_update) == WAITS;
    bool may_be_first = is_always_first || (!earlier->is_suspended && !waits_for(cascade, earlier, updater));
    EACH (object, earlier->objects) {
        Deletion after_both, after_one;
        bool by_both = may_be_first && is_deleted_in_both(cascade, &first, &second, *object, &after_both);
        bool by_one = !is_always_first && is_deleted_in(cascade, &second, *object, &after_one);
        if (by_both && !is_always_first) {
            /* What the deletion needs as well if the new spec arrives first. */
            Conditions more = by_one ? after_one.conditions & ~after_both.conditions : UNDER_OLD_SPEC;
            after_both.conditions |= more & ~(Conditions)IN_A_RACE ? UNDER_OLD_SPEC : more;
        }
        if (by_one && may_be_first && !by_both)
            after_one.conditions |= IN_A_RACE;
        after_both.new_spec = after_one.new_spec = later;
        if (by_both || by_one)
            cascade_add(cascade, by_both ? after_both : after_one);
    }
}

void add_deletions_by_kustomization(Cascade *cascade, const OwnerChange *change, Conditions conditions)
{
    const Owner *earlier = change->before;
    if (change->under_old_spec) {
        add_under_two_specs(cascade, change, conditions);
        return;
    }
    /* A ResourceSet changes only when it is applied. */
    if (earlier->kind == OWNER_RESOURCE_SET)
        conditions |= conditions_of_update(cascade, change);
    Pass pass = pass_of(cascade, earlier, change->after, change->after, conditions);
    EACH (object, earlier->objects) {
        Deletion step;
        if (is_deleted_in(cascade, &pass, *object, &step))
            cascade_add(cascade, step);
    }
}
