#include "remguard/inventory/inventory.h"

#include <inttypes.h>

#include "remguard/inventory/backups.h"

enum { MOST_REPLICAS = 1000 };

Owner *inventory_add_owner(Arena *arena, Inventory *inventory, OwnerKind kind, Object *self)
{
    Owner *owner = ARENA_COPY(arena, (Owner){.kind = kind,
                                             .index = inventory->owners.count,
                                             .self = self,
                                             .remote = self && self->remote ? self->remote : ""});
    PUSH_IN(arena, inventory->owners, owner);
    if (self)
        self->as_owner = owner;
    return owner;
}

static const char *namespace_key(Arena *arena, const Object *object, const char *namespace)
{
    return arena_format(arena, "%s %s", namespace, object->remote);
}

static const char *kind_key(Arena *arena, const Object *object, ObjectId id)
{
    return arena_format(arena, "%s/%s %s", id.group, id.kind, object->remote);
}

static void add_to_list(Arena *arena, Map *lists, const char *key, Object *object)
{
    Objects *list = map_entry(arena, lists, key, sizeof *list);
    PUSH_IN(arena, *list, object);
}

static bool is_stored(const Object *object)
{
    const Holding *holding = &object->holding;
    return holding->declares_storage ? holding->holds >= HOLDS_VOLUME
                                     : equal(object->id.kind, "PersistentVolumeClaim");
}

static void index_object(Arena *arena, Inventory *inventory, Object *object)
{
    object->same_id = inventory_find(inventory, object->key);
    map_put(&inventory->by_key, object->key, object);
    add_to_list(arena, &inventory->by_namespace, namespace_key(arena, object, object->id.namespace), object);
    if (!is_built_in_group(object->id.group))
        add_to_list(arena, &inventory->by_kind, kind_key(arena, object, object->id), object);
    if (object->holding.holds == HOLDS_DEFINITION)
        map_put(&inventory->definitions, kind_key(arena, object, object->defines), object);
    if (is_stored(object))
        PUSH_IN(arena, inventory->stored, object);
    if (equal(object->id.kind, "PersistentVolume"))
        PUSH_IN(arena, inventory->volumes, object);
    backup_index(arena, inventory, object);
    if (object->made_secret)
        map_put(&inventory->secret_makers, secret_key_beside(arena, object, object->made_secret), object);
    if (object->copied_secret)
        PUSH_IN(arena, inventory->copiers, object);
    if (object->admission)
        PUSH_IN(arena, inventory->admission, object);
    if (object->marks & MARK_DEFAULT_CLASS && !*object->remote)
        inventory->default_class = object;
}

/* A StatefulSet that was scaled to nothing may still have its first claim. */
static int64_t claims_per_template(const Object *set)
{
    return LESSER(GREATER(set->replicas, 1), MOST_REPLICAS);
}

static const char *claim_name(Arena *arena, const Object *set, const char *template, int64_t replica)
{
    return arena_format(arena, "%s-%s-%" PRId64, template, set->id.name, set->first_ordinal + replica);
}

Words claim_names(Arena *arena, const Object *set)
{
    Words names = {0};
    for (int64_t replica = 0; replica < claims_per_template(set); replica++)
        EACH (template, set->claim_templates)
            PUSH_IN(arena, names, claim_name(arena, set, *template, replica));
    return names;
}

Words claim_names_of_template(Arena *arena, const Object *set, const char *template)
{
    Words names = {0};
    for (int64_t replica = 0; replica < claims_per_template(set); replica++)
        PUSH_IN(arena, names, claim_name(arena, set, template, replica));
    return names;
}

Object *claim_beside(Arena *arena, const Object *workload, const char *name)
{
    ObjectId id = {"", "PersistentVolumeClaim", workload->id.namespace, name};
    return ARENA_COPY(arena, (Object){.id = id,
                                      .key = object_key(arena, workload->remote, id),
                                      .remote = workload->remote,
                                      .place = workload->place,
                                      .holding = {.holds = HOLDS_VOLUME, .kind = kind_info("", id.kind)},
                                      .marks = workload->marks & MARK_OUT_OF_SCOPE,
                                      .storage_class = "",
                                      .owner = workload->owner});
}

/* A StatefulSet's claims are in no manifest. */
static void add_claims(Arena *arena, Inventory *inventory, Object *set)
{
    set->claims = (Objects){0};
    EACH_OF (name, claim_names(arena, set)) {
        Object *claim = claim_beside(arena, set, *name);
        if (set->claim_templates.count == 1) {
            claim->size = set->size;
            claim->storage_class = set->storage_class;
        }
        if (set->template_choices.count)
            claim->backup_choice =
                set->template_choices.items[set->claims.count % set->template_choices.count];
        PUSH_IN(arena, set->claims, claim);
        PUSH_IN(arena, inventory->stored, claim);
        add_to_list(arena, &inventory->by_namespace, namespace_key(arena, claim, claim->id.namespace), claim);
    }
}

const char *secret_key_beside(Arena *arena, const Object *object, const char *name)
{
    return object_key(arena, object->remote, (ObjectId){"", "Secret", object->id.namespace, name});
}

Objects inventory_users_of(const Inventory *inventory, const char *key)
{
    const Objects *users = map_get(&inventory->users, key);
    return users ? *users : (Objects){0};
}

static void add_user(Arena *arena, Inventory *inventory, const char *key, Object *user)
{
    Objects known = inventory_users_of(inventory, key);
    if (!known.count || LAST(known) != user)
        add_to_list(arena, &inventory->users, key, user);
}

static void index_uses(Arena *arena, Inventory *inventory, Object *user)
{
    user->mounts = mounts_with_claims(arena, user);
    EACH (mount, user->mounts)
        if (mount->claim)
            add_user(arena, inventory, mount->claim->key, user);
    EACH (name, user->secret_names)
        add_user(arena, inventory, secret_key_beside(arena, user, *name), user);
}

void inventory_add(Arena *arena, Inventory *inventory, Owner *owner, Object *object)
{
    object->owner = owner;
    object->remote = owner->remote;
    object->key = object_key(arena, object->remote, object->id);
    PUSH_IN(arena, owner->objects, object);
    map_put(&owner->by_key, object->key, object);
    if (inventory) {
        index_object(arena, inventory, object);
        add_claims(arena, inventory, object);
        if (!object->hook_event)
            index_uses(arena, inventory, object);
    }
}

const Object *inventory_secret_maker(const Inventory *inventory, const char *key)
{
    return map_get(&inventory->secret_makers, key);
}

Object *owner_find(const Owner *owner, const char *key)
{
    return map_get(&owner->by_key, key);
}

Object *inventory_find(const Inventory *inventory, const char *key)
{
    return map_get(&inventory->by_key, key);
}

static Objects objects_of_kind(Arena *arena, const Inventory *inventory, const Object *definition,
                               const char *kind)
{
    const Objects *list =
        map_get(&inventory->by_kind,
                kind_key(arena, definition, (ObjectId){definition->defines.group, kind, "", ""}));
    return list ? *list : (Objects){0};
}

Objects inventory_contents(Arena *arena, const Inventory *inventory, const Object *container)
{
    Objects contents = {0};
    if (container->holding.holds == HOLDS_NAMESPACE && *container->id.name) {
        const Objects *list =
            map_get(&inventory->by_namespace, namespace_key(arena, container, container->id.name));
        return list ? *list : contents;
    }
    if (container->holding.holds == HOLDS_DEFINITION)
        PUSH_ALL_IN(arena, contents, objects_of_kind(arena, inventory, container, container->defines.kind));
    if (container->claim_kind)
        PUSH_ALL_IN(arena, contents, objects_of_kind(arena, inventory, container, container->claim_kind));
    return contents;
}

const Object *inventory_definition(Arena *arena, const Inventory *inventory, const Object *object)
{
    return map_get(&inventory->definitions, kind_key(arena, object, object->id));
}

bool inventory_has_kustomization(const Inventory *inventory)
{
    return ANY(owner, inventory->owners, (*owner)->kind == OWNER_KUSTOMIZATION);
}

void inventory_free(Inventory *inventory)
{
    EACH (owner, inventory->owners)
        map_free(&(*owner)->by_key);
    map_free(&inventory->by_key);
    map_free(&inventory->by_namespace);
    map_free(&inventory->by_kind);
    map_free(&inventory->definitions);
    map_free(&inventory->users);
    map_free(&inventory->backups);
    map_free(&inventory->secret_makers);
}
