/* Which volume `rebind` is about, which claim is to get it, and whether the two fit. */
#include "plan.h"

static bool is_free_for(const LiveObject *volume, ObjectId claim)
{
    ObjectId reserved = volume->object->reserved_for;
    return reserved.name && is_same_id(reserved, claim) && !equal(volume->binding->phase, "Bound");
}

static bool choose_former_volume(Arena *arena, Live *live, Rebinding *rebinding, Error *error)
{
    const char *claim = object_text(arena, rebinding->named);
    Words found = {0};
    EACH_OF (volume, live_all(live, "", "PersistentVolume")) {
        const Binding *binding = (*volume)->binding;
        if (!is_free_for(*volume, rebinding->named))
            continue;
        rebinding->volume = *volume;
        PUSH_FORMAT(arena, found, "pv/%s (%s, %s%s%s)", (*volume)->object->id.name, binding->size,
                    binding->phase, binding->since ? " since " : "",
                    binding->since ? time_text(binding->since).text : "");
    }
    if (!found.count)
        return FAIL(error,
                    "no Released volume in %s was that of %s; only a volume with the policy Retain "
                    "outlives its claim",
                    live->cluster->label, claim);
    return found.count == 1 || FAIL(error, "%zu volumes were those of %s, so name one: %s", found.count,
                                    claim, words_join(arena, &found, ", "));
}

static bool choose_volume(Arena *arena, Live *live, Rebinding *rebinding, Error *error)
{
    ObjectId named = rebinding->named;
    if (*named.namespace) {
        bool moves = rebinding->to.name && !is_same_id(rebinding->to, named);
        LiveObjects volumes = live_all(live, "", "PersistentVolume");
        if (!moves && ANY(volume, volumes, is_free_for(*volume, named)))
            return choose_former_volume(arena, live, rebinding, error);
        if (!live_read_claims(live, &(ObjectIds){&named, 1, 0}, error))
            return false;
        /* A pruned claim lingers while a pod mounts it. */
        const LiveObject *claim = live_find(live, named);
        if (!claim || !(moves || claim->is_terminating) || !equal(claim->binding->phase, "Bound") ||
            !claim->object->volume)
            return choose_former_volume(arena, live, rebinding, error);
        named = volume_named(claim->object->volume);
    }
    rebinding->volume = live_find(live, named);
    return rebinding->volume ||
           FAIL(error, "there is no %s in %s", object_text(arena, named), live->cluster->label);
}

static bool fits(Arena *arena, const LiveObject *volume, const LiveObject *claim, Error *error)
{
    const Binding *has = volume->binding, *asks = claim->binding;
    const Words *modes = &volume->object->access_modes;
    const char *const *lacking = FIND(mode, claim->object->access_modes, !words_contain(modes, *mode));
    const char *asked = NULL, *had = NULL;
    if (quantity_in(asks->size) > quantity_in(has->size)) {
        asked = asks->size;
        had = has->size;
    } else if (!equal(asks->storage_class, has->storage_class)) {
        asked = arena_format(arena, "the class \"%s\"", asks->storage_class);
        had = arena_format(arena, "\"%s\"", has->storage_class);
    } else if (!equal(asks->attributes_class, has->attributes_class)) {
        asked = arena_format(arena, "the attributes class \"%s\"", asks->attributes_class);
        had = arena_format(arena, "\"%s\"", has->attributes_class);
    } else if (lacking) {
        asked = arena_format(arena, "the access mode %s", *lacking);
        had = words_prose(arena, modes, modes->count);
    } else if (!equal(asks->volume_mode, has->volume_mode)) {
        asked = arena_format(arena, "the volume mode %s", asks->volume_mode);
        had = has->volume_mode;
    }
    return !asked || FAIL(error, "%s asks for %s, and %s has %s", object_text(arena, claim->object->id),
                          asked, object_text(arena, volume->object->id), had);
}

/* After a rebind, the Released volume of that name is the empty one. */
static bool is_no_step_back(Arena *arena, Live *live, Rebinding *rebinding, const LiveObject *claim,
                            Error *error)
{
    const Object *chosen = rebinding->volume->object;
    const LiveObject *present =
        claim->object->volume ? live_find(live, volume_named(claim->object->volume)) : NULL;
    if (!present || !is_same_id(chosen->reserved_for, claim->object->id) ||
        present->object->created + SECOND >= chosen->created)
        return true;
    const char *text = arena_format(arena, "%s has an older volume than pv/%s, as after a rebind",
                                    object_text(arena, claim->object->id), chosen->id.name);
    PUSH_FORMAT(arena, rebinding->remarks, "%s. Make sure that the younger one has the data.", text);
    return !*rebinding->named.namespace || FAIL(error, "%s; to go back to that one, name it", text);
}

bool rebinding_choose(Arena *arena, Live *live, Rebinding *rebinding, Error *error)
{
    if (!live_read_volumes(live, error) || !choose_volume(arena, live, rebinding, error))
        return false;
    const LiveObject *volume = rebinding->volume;
    const char *name = object_text(arena, volume->object->id);
    ObjectId holder = volume->object->reserved_for;
    rebinding->to = rebinding->to.name ? rebinding->to : holder;
    if (!rebinding->to.name || !*rebinding->to.namespace)
        return FAIL(error, "%s names no claim; give one with --to NAMESPACE/CLAIM", name);
    if (volume->is_terminating)
        return FAIL(error, "%s is being deleted, so no claim can get it", name);
    bool is_held = holder.name && equal(volume->binding->phase, "Bound");
    bool stays = is_held && is_same_id(holder, rebinding->to);
    ObjectId claims[] = {rebinding->to, holder};
    if (!live_read_claims(live, &(ObjectIds){claims, is_held && !stays ? 2 : 1, 0}, error))
        return false;
    const LiveObject *claim = live_find(live, rebinding->to);
    if (stays && claim && !claim->is_terminating &&
        equal(or_else(claim->object->volume, ""), volume->object->id.name))
        return FAIL(error, "%s has %s already; --to NAMESPACE/CLAIM names another claim",
                    object_text(arena, holder), name);
    EACH_OF (other, live_all(live, "", "PersistentVolume"))
        if (*other != volume && is_free_for(*other, rebinding->to) && !(*other)->is_released)
            return FAIL(error, "%s is reserved for %s too, which could get either",
                        object_text(arena, (*other)->object->id), object_text(arena, rebinding->to));
    return !claim ||
           (is_no_step_back(arena, live, rebinding, claim, error) && fits(arena, volume, claim, error));
}
