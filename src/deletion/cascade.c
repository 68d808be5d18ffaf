/* What goes with an object: an owner's objects, a Namespace's, a CRD's, its dependents, and what a hook
 * selects. */
#include "cascade.h"

enum { DEEPEST_STEP = 100 };

void cascade_add(Cascade *cascade, Deletion step)
{
    if (step.conditions & NEVER_APPLIED)
        return;
    const Deletion *because = step.because;
    if (because) {
        step.conditions |= because->conditions;
        step.depth = because->depth + 1;
        step.is_spared = because->is_refused || because->is_spared;
        step.is_release_back |= because->is_release_back && !cascade->after;
    }
    const Holding *holding = &step.object->holding;
    step.holds = step.keeps_dependents && holding->only_by_storage ? HOLDS_UNKNOWN : holding->holds;
    if (holding->is_deletion_in_doubt && !is_loss_in_place(&step))
        step.conditions |= UNLESS_VALUES;
    if (is_loss_in_place(&step) && !step.holds)
        step.holds = holding->kind->holds;
    /* Such as a Kustomization that a chart renders. */
    if (step.holds == HOLDS_OBJECTS && !step.object->as_owner && !step.object->hook_event)
        step.holds = HOLDS_UNKNOWN;
    bool affects_others = step.effect || step.object->dependents.count ||
                          step.object->marks & MARK_IS_INPUT || is_drawn(step.object) ||
                          is_copied(cascade, step.object) || may_lack_its_safe_setting(step.object) ||
                          (cascade->after && mounts_a_claim(step.object));
    if (!step.holds && !affects_others && step.cause != DELETED_BY_HAND)
        return;
    step.is_retained = step.holds >= HOLDS_VOLUME && step.cause != DELETED_WITH_STORAGE &&
                       inventory_retains(cascade->arena, cascade->before, cascade->after, step.object);
    step.is_refused = !step.is_spared && is_refused(cascade, &step);
    Deletion *kept = ARENA_COPY(cascade->arena, step);
    PUSH_IN(cascade->arena, cascade->due[rank_of(step.conditions) + (step.is_spared ? 0U : SURE_RANKS)],
            kept);
}

static void add_all(Cascade *cascade, const Objects *objects, DeletionCause cause, Deletion *because,
                    Conditions conditions)
{
    EACH_POINTER (object, *objects) {
        bool is_passing_hook = object->hook_event && !object->deleted_at;
        if (!is_passing_hook)
            cascade_add(
                cascade,
                (Deletion){.object = object, .cause = cause, .because = because, .conditions = conditions});
    }
}

bool is_uninstall(const Deletion *step)
{
    const Owner *owner = step->effect ? NULL : step->object->as_owner;
    /* The controller doesn't uninstall a suspended release when it is deleted. */
    return owner && owner->kind == OWNER_RELEASE &&
           (!owner->is_suspended || step->cause == DELETED_AS_ASKED ||
            step->cause == DELETED_FOR_NEW_TARGET || step->cause == DELETED_AS_REMEDY);
}

static void add_objects_of_kustomization(Cascade *cascade, Deletion *step, const Owner *owner)
{
    if (owner->is_suspended || !owner->deletes_with_itself)
        return;
    PUSH_ALL_IN(cascade->arena, step->gaps, owner->gaps);
    Conditions conditions = owner->impersonates && step->cause == DELETED_WITH_NAMESPACE ? IN_A_RACE : 0;
    EACH (object, owner->objects) {
        Deletion next = {
            .object = *object, .cause = DELETED_WITH_OWNER, .because = step, .conditions = conditions};
        if (is_pruned(cascade, first_step_of(step)->by, *object, &next))
            cascade_add(cascade, next);
    }
}

static void follow(Cascade *cascade, Deletion *step)
{
    const Object *object = step->object;
    const Owner *owner = object->as_owner;
    if (step->depth > DEEPEST_STEP) {
        PUSH_IN(cascade->arena, step->gaps,
                (Gap){GAP_LIMIT, "what lies past the limit of 100 steps", object->id, .owner = owner});
    } else if (step->cause == DELETED_AS_ASKED) {
        add_deletions_of_release(cascade, step, cascade->first_actions);
    } else if (is_uninstall(step)) {
        bool is_back =
            step->is_release_back || (cascade->after && cascade->changes->items[owner->index].after);
        add_deletions_of_release(cascade, step,
                                 AT_UNINSTALL | AT_DELETE_HOOKS | (is_back ? AT_INSTALL_HOOKS : 0U));
    } else if (owner && owner->kind != OWNER_RELEASE) {
        add_objects_of_kustomization(cascade, step, owner);
    } else if (step->holds == HOLDS_CLAIMS && object->marks & MARK_CLAIMS_GO_WITH_IT &&
               !step->keeps_dependents) {
        add_all(cascade, &object->claims, DELETED_WITH_OWNER, step, 0);
    } else {
        Objects contents = inventory_contents(cascade->arena, cascade->before, object);
        add_all(cascade, &contents,
                step->holds == HOLDS_NAMESPACE ? DELETED_WITH_NAMESPACE : DELETED_WITH_CRD, step, 0);
        Objects stored = inventory_stored_on(cascade->arena, cascade->before, object);
        add_all(cascade, &stored, DELETED_WITH_STORAGE, step, 0);
    }
}

/* The garbage collector takes an object once all its owners are gone. */
static void add_dependents(Cascade *cascade, Deletion *step)
{
    const KindInfo *kind = step->object->holding.kind;
    if (step->keeps_dependents || step->cause == DELETED_AS_ASKED || step->depth > DEEPEST_STEP ||
        (kind && kind->disowns && !step->holds))
        return;
    EACH (dependent, step->object->dependents)
        if (ALL(key, (*dependent)->referenced_owners, map_get(&cascade->visited, *key)))
            cascade_add(cascade, (Deletion){.object = *dependent,
                                            .cause = DELETED_WITH_OWNER,
                                            .because = step,
                                            .is_collected = true});
}

static Deletion *take_surest(Cascade *cascade)
{
    for (size_t rank = RANK_COUNT; rank-- > 0;)
        if (cascade->next[rank] < cascade->due[rank].count)
            return cascade->due[rank].items[cascade->next[rank]++];
    return NULL;
}

void cascade_run(Cascade *cascade)
{
    for (Deletion *step = NULL; (step = take_surest(cascade));) {
        Deletion *known = step->effect ? NULL : map_get(&cascade->visited, step->object->key);
        if (known) {
            known->is_retained &= step->cause != DELETED_WITH_STORAGE;
            continue;
        }
        PUSH_IN(cascade->arena, *(step->because ? &step->because->leads_to : &cascade->firsts), step);
        if (step->effect) {
            add_all(cascade, &step->effect->selected, DELETED_AS_HOOK, step, 0);
            add_all(cascade, &step->effect->perhaps_selected, DELETED_AS_HOOK, step, IF_PICKED);
            continue;
        }
        map_put(&cascade->visited, step->object->key, step);
        follow(cascade, step);
        add_dependents(cascade, step);
        add_copies_of_deleted_secret(cascade, step);
    }
}

bool is_deleted(const Cascade *cascade, const Object *object)
{
    const Deletion *step = map_get(&cascade->visited, object->key);
    return step && !step->is_refused && !step->is_spared;
}

Deletions cascade_finish(Cascade *cascade)
{
    cascade_run(cascade);
    if (!cascade->after)
        note_locked_data(cascade, &cascade->firsts);
    map_free(&cascade->visited);
    return deletions_from(cascade->arena, &cascade->firsts, true);
}

Deletions deletions_by_hand(Arena *arena, const Inventory *inventory, const Steps *asked)
{
    Cascade cascade = {.arena = arena, .before = inventory};
    EACH (entry, *asked) {
        Deletion step = **entry;
        step.cause = DELETED_BY_HAND;
        cascade_add(&cascade, step);
    }
    return cascade_finish(&cascade);
}
