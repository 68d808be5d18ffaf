/* The first deletions that a new revision sets off, and what else it does to data. */
#include "cascade.h"

static void add_claims_scaled_away(Cascade *cascade, const Object *live)
{
    const Object *wanted = live->claims.count ? inventory_find(cascade->after, live->key) : NULL;
    if (!wanted || !(wanted->marks & MARK_CLAIMS_GO_WHEN_SCALED) || !live->replicas ||
        (wanted->replicas < 0 && live->replicas < 0))
        return;
    Deletion step = {.cause = DELETED_BY_SCALING,
                     .conditions = conditions_of_applying(cascade, wanted),
                     .by = live->owner,
                     .field = live->id.name};
    if ((live->marks | wanted->marks) & MARK_NO_REPLICAS)
        step.conditions |= UNLESS_SCALED;
    if (live->replicas < 0 || wanted->replicas < 0 || wanted->holding.is_edit_in_doubt)
        step.conditions |= UNLESS_VALUES;
    /* A number that is not known may be one afterwards, and may have been one more before. */
    int64_t left = wanted->replicas < 0 ? 1 : wanted->replicas;
    Object set = *live;
    set.replicas = live->replicas < 0 ? left + 1 : live->replicas;
    Words names = claim_names(cascade->arena, &set);
    for (size_t i = 0; i < names.count; i++) {
        int64_t ordinal = live->first_ordinal + (int64_t)(i / live->claim_templates.count);
        step.object = i < live->claims.count ? live->claims.items[i]
                                             : claim_beside(cascade->arena, live, names.items[i]);
        if (ordinal < wanted->first_ordinal || ordinal >= wanted->first_ordinal + left)
            cascade_add(cascade, step);
    }
}

static bool is_of_other_chart_version(const Object *object)
{
    return object && ANY(gap, object->owner->gaps, gap->reason == GAP_CHART);
}

void add_side_effect(Cascade *cascade, SideEffect effect)
{
    Deletion *step = map_get(&cascade->visited, effect.object->key);
    bool is_of_mount = effect.cause <= GETS_NEW_STORAGE;
    if (effect.conditions & NEVER_APPLIED)
        return;
    if (is_of_other_chart_version(effect.used_by ? effect.used_by : effect.object) ||
        is_of_other_chart_version(effect.successor))
        effect.conditions |= IF_CHART_IS_ALIKE;
    SideEffect *kept = ARENA_COPY(cascade->arena, effect);
    if (step && strands_app(kept) && kept->cause != GETS_OTHER_FOLDER)
        step->unmount = kept;
    if (is_of_mount && is_deleted(cascade, effect.object))
        return;
    const Object *release = (unmounts(kept) && effect.used_by ? effect.used_by : effect.object)->owner->self;
    Deletion *uninstall = release ? map_get(&cascade->visited, release->key) : NULL;
    if (uninstall && (unmounts(kept) || loses_secret(kept)))
        uninstall->leaves_data = true;
    const char *key =
        arena_format(cascade->arena, "%d %s", is_of_mount ? 0 : (int)effect.cause, effect.object->key);
    SideEffect *known = map_get(&cascade->told, key);
    if (!known) {
        map_put(&cascade->told, key, kept);
        PUSH_IN(cascade->arena, cascade->side_effects, kept);
    } else if (effect.cause > known->cause ||
               (effect.cause == known->cause && effect.used_by && known->used_by &&
                strcmp(effect.used_by->key, known->used_by->key) < 0)) {
        *known = effect;
    }
}

/* Nothing is known of the objects of an owner that is not built, and files that no cluster applies have no
 * later owner, unless that is a release. A mount comes back after an upgrade under the old values, but a
 * Secret doesn't. */
static void look_at_objects(Cascade *cascade, void (*look)(Cascade *, const Object *))
{
    bool is_applied = ANY(change, *cascade->changes, change->after && change->after->kind != OWNER_RELEASE);
    EACH (change, *cascade->changes) {
        const Owner *later = change->after;
        bool is_compared =
            later ? later->is_built && (!change->with_old_values || look == add_lost_secret)
                  : is_applied || (change->before->self && is_deleted(cascade, change->before->self));
        EACH_POINTER (object, change->before->objects) {
            bool has_moved = cascade->elsewhere && map_get(cascade->elsewhere, object->key) &&
                             !inventory_find(cascade->after, object->key);
            if (is_compared && !has_moved && (!object->hook_event || object->secret_keys.count))
                look(cascade, object);
        }
    }
}

static bool may_have_workloads(const Inventory *inventory)
{
    return ANY(owner, inventory->owners,
               ((*owner)->self && !(*owner)->is_built) || ANY(object, (*owner)->objects, (*object)->image));
}

static bool goes_in_spite_of_stall(const Cascade *cascade, const Object *object)
{
    const Deletion *step = map_get(&cascade->visited, object->key);
    return is_deleted(cascade, object) && !(step->conditions & ONCE_APPLIED);
}

static Deletions finish_change(Cascade *cascade)
{
    find_gone_and_added_apps(cascade);
    look_at_objects(cascade, add_unmounted_claims);
    look_at_objects(cascade, add_replaced_database);
    look_at_objects(cascade, add_lost_secret);
    look_at_objects(cascade, add_drawn_in_place_of_own);
    look_at_objects(cascade, add_removed_guards);
    /* A refused edit is beside the point for what goes anyway. */
    REMOVE_IF(effect, cascade->side_effects,
              (*effect)->cause == EDIT_REFUSED && goes_in_spite_of_stall(cascade, (*effect)->object));
    bool has_no_app = !may_have_workloads(cascade->before) && !may_have_workloads(cascade->after);
    EACH (effect, cascade->side_effects)
        (*effect)->has_no_app = has_no_app;
    map_free(&cascade->stalled);
    map_free(&cascade->told);
    Deletions deletions = cascade_finish(cascade);
    note_backups(cascade->arena, &deletions, cascade->before, cascade->after, 0);
    deletions.side_effects = cascade->side_effects;
    return deletions;
}

Deletions deletions_of_change(Arena *arena, const Inventory *before, const Inventory *after,
                              const OwnerChanges *changes, const Map *elsewhere)
{
    Cascade cascade = {
        .arena = arena, .before = before, .after = after, .changes = changes, .elsewhere = elsewhere};
    /* Nothing shows that a folder with no Flux Kustomization in it is applied at all. */
    Conditions of_pruning = inventory_has_kustomization(before) ? 0 : IF_PRUNED;
    look_at_objects(&cascade, add_stall);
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
        bool goes = map_get(&cascade.visited, change->before->self->key);
        add_deletions_by_kustomization(&cascade, change, goes ? UNDER_OLD_SPEC : 0);
        cascade_run(&cascade);
    }
    return finish_change(&cascade);
}
