/* The volume or the class behind a claim, and whether the data outlives the claim. */
#include <fnmatch.h>

#include "remguard/inventory/inventory.h"

ObjectId backing_of(const Object *object)
{
    if (equal(object->id.kind, "VolumeSnapshot"))
        return object->volume
                   ? (ObjectId){object->id.group, "VolumeSnapshotContent", "", object->volume}
                   : (ObjectId){object->id.group, "VolumeSnapshotClass", "", object->storage_class};
    return object->volume ? (ObjectId){"", "PersistentVolume", "", object->volume}
                          : (ObjectId){"storage.k8s.io", "StorageClass", "", object->storage_class};
}

/* An operator's claims are its own, or those of its StatefulSets. */
static void add_owned_claims(Arena *arena, const Object *object, bool with_sets, Objects *claims)
{
    EACH_POINTER (dependent, object->dependents) {
        if (equal(dependent->id.kind, "PersistentVolumeClaim"))
            PUSH_IN(arena, *claims, dependent);
        else if (with_sets && dependent->holding.holds == HOLDS_CLAIMS)
            add_owned_claims(arena, dependent, false, claims);
    }
}

Objects owned_claims(Arena *arena, const Object *object)
{
    Objects claims = {0};
    DataClass holds = object->holding.holds;
    /* A storage cluster or a machine has data elsewhere too. */
    if (!is_built_in_group(object->id.group) && (holds == HOLDS_DATABASE || holds == HOLDS_VOLUME))
        add_owned_claims(arena, object, true, &claims);
    return claims;
}

static bool is_unbound_claim(const Object *object)
{
    return equal(object->id.kind, "PersistentVolumeClaim") && !object->volume;
}

static bool is_reserved_for(const Object *volume, const Object *claim)
{
    return volume->reserved_for.name && !(volume->marks & MARK_RELEASED) &&
           equal(volume->remote, claim->remote) && is_same_id(volume->reserved_for, claim->id);
}

static bool is_of_class(const Object *object, const Object *claim)
{
    return equal(object->remote, claim->remote) &&
           equal(or_else(object->storage_class, ""), claim->storage_class);
}

/* Kubernetes gives a claim any free volume of its class that is large enough and has its modes. So this is
 * the least safe of those, or NULL if the class has more claims than volumes. */
static const Object *volume_by_class(const Inventory *inventory, const Object *claim)
{
    const Object *worst = NULL;
    size_t free_count = 0;
    EACH_POINTER (volume, inventory->volumes) {
        if (!is_of_class(volume, claim) || volume->reserved_for.name ||
            !ALL(mode, claim->access_modes, words_contain(&volume->access_modes, *mode)) ||
            quantity_in(or_else(volume->size, "")) < quantity_in(or_else(claim->size, "")) ||
            ANY(other, inventory->stored, (*other)->volume && equal((*other)->volume, volume->id.name)))
            continue;
        free_count++;
        worst = worst && volume->marks & MARK_RETAINS ? worst : volume;
    }
    size_t rivals =
        worst ? COUNT_IF(other, inventory->stored,
                         !(*other)->volume && (*other)->storage_class && is_of_class(*other, claim) &&
                             !ANY(volume, inventory->volumes, is_reserved_for(*volume, *other)))
              : 0;
    return rivals <= free_count ? worst : NULL;
}

const Object *inventory_backing(Arena *arena, const Inventory *inventory, const Object *object)
{
    Object *const *reserved =
        is_unbound_claim(object) ? FIND(volume, inventory->volumes, is_reserved_for(*volume, object)) : NULL;
    if (reserved)
        return *reserved;
    ObjectId id = backing_of(object);
    if (!id.name)
        return (is_unbound_claim(object) || object->holding.declares_storage) && !*object->remote
                   ? inventory->default_class
                   : NULL;
    const Object *named = inventory_find(inventory, object_key(arena, object->remote, id));
    /* A class with a driver may have made a volume before the static one was there. */
    bool is_static = !named || equal(or_else(named->driver, ""), "kubernetes.io/no-provisioner");
    const Object *volume = is_static && is_unbound_claim(object) ? volume_by_class(inventory, object) : NULL;
    return volume ? volume : named;
}

bool inventory_retains(Arena *arena, const Inventory *inventory, const Inventory *later, const Object *object)
{
    Objects claims = owned_claims(arena, object);
    if (claims.count)
        return ALL(claim, claims, inventory_retains(arena, inventory, later, *claim));
    const Object *backing =
        equal(object->id.kind, "PersistentVolume") ? NULL : inventory_backing(arena, inventory, object);
    /* A volume is updated before its claim is pruned. A class matters only when a volume is made. */
    const Object *updated =
        backing && later && !is_a_class(backing) ? inventory_find(later, backing->key) : NULL;
    return backing && backing->marks & MARK_RETAINS && (!updated || updated->marks & MARK_RETAINS);
}

bool is_a_class(const Object *backing)
{
    return ends_with(backing->id.kind, "Class");
}

/* `parameter` is NULL for all of the driver's volumes. */
static bool lives_on(Arena *arena, const Inventory *inventory, const Object *object, Backs backs,
                     const char *parameter)
{
    const Object *backing = inventory_backing(arena, inventory, object);
    if (!backing)
        return !parameter && backs.own_class && equal(or_else(object->storage_class, ""), backs.own_class);
    return backing->driver && fnmatch(backs.driver, backing->driver, 0) == 0 &&
           (!parameter || words_contain(&backing->parameters, parameter));
}

const KindInfo *storage_kind_of(const Object *object)
{
    const KindInfo *kind = object->holding.holds == HOLDS_DEFINITION
                               ? kind_info(object->defines.group, object->defines.kind)
                               : object->holding.kind;
    return kind && kind->backs.driver && object->holding.holds ? kind : NULL;
}

Objects inventory_stored_on(Arena *arena, const Inventory *inventory, const Object *storage)
{
    bool is_definition = storage->holding.holds == HOLDS_DEFINITION;
    const KindInfo *kind = storage_kind_of(storage);
    if (!kind)
        return (Objects){0};
    const char *parameter = is_definition || kind->backs.which == BACKS_ALL ? NULL
                            : kind->backs.which == BACKS_BY_NAME            ? storage->id.name
                                                                            : storage->id.namespace;
    return FILTER(arena, object, inventory->stored,
                  equal((*object)->remote, storage->remote) &&
                      lives_on(arena, inventory, *object, kind->backs, parameter));
}
