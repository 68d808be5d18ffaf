/* From the objects that were read to an inventory: who applies each, and who owns it. */
#include "reading.h"

Object *add_copy(Arena *arena, Owner *owner, const Object *object)
{
    Object *copy = ARENA_COPY(arena, *object);
    inventory_add(arena, NULL, owner, copy);
    return copy;
}

static bool are_contents_seen(Live *live, const Object *object)
{
    if (object->holding.holds == HOLDS_NAMESPACE)
        return is_listed(live, resource_of(live, (ObjectId){"", "PersistentVolumeClaim", "", ""}),
                         object->id.name);
    const ApiResource *defined =
        object->holding.holds == HOLDS_DEFINITION ? resource_of(live, object->defines) : NULL;
    /* A CRD with any object stays a loss, since nothing restores its objects. */
    return defined && is_listed(live, defined, "") && !defined->objects.count;
}

static void place(Live *live, Inventory *inventory, Owner *cluster, const LiveObject *read)
{
    Arena *arena = &live->arena;
    Object *object = ARENA_COPY(arena, *read->object);
    /* A StatefulSet's claims are among those that were read. */
    object->claim_templates = (Words){0};
    object->marks |= are_contents_seen(live, object) ? MARK_CONTENTS_SEEN : 0U;
    object->marks |= live->readers.count && readers_of(live, object).count ? MARK_IS_INPUT : 0U;
    inventory_add(arena, inventory, cluster, object);
    if (object->holding.holds == HOLDS_OBJECTS)
        inventory_add_owner(arena, inventory,
                            equal(object->id.kind, "HelmRelease")     ? OWNER_RELEASE
                            : equal(object->id.kind, "Kustomization") ? OWNER_KUSTOMIZATION
                                                                      : OWNER_RESOURCE_SET,
                            object);
}

static void link_owner(Arena *arena, Object *dependent, Object *owner, const char *key)
{
    PUSH_IN(arena, dependent->referenced_owners, key);
    if (owner)
        PUSH_IN(arena, owner->dependents, dependent);
}

static void link_references(Live *live, const Inventory *inventory, const LiveObject *read)
{
    EACH (reference, read->references) {
        ObjectId id = id_in_cluster(live, reference->id, "");
        const LiveObject *owner = live_find(live, id);
        const char *key = object_key(&live->arena, "", id);
        if (owner ? equal(owner->uid, reference->uid) : !is_known_to_be_absent(live, id))
            link_owner(&live->arena, inventory_find(inventory, read->object->key),
                       inventory_find(inventory, key), key);
    }
}

/* A StatefulSet's controller makes the set own its claims, but may not have done so yet. */
static void link_claims_of_set(Live *live, const Inventory *inventory, const Object *set)
{
    if (!(set->marks & MARK_CLAIMS_GO_WITH_IT) || !set->replicas)
        return;
    EACH_OF (name, claim_names(&live->arena, set)) {
        const LiveObject *claim =
            live_find(live, (ObjectId){"", "PersistentVolumeClaim", set->id.namespace, *name});
        if (claim && !claim->references.count)
            link_owner(&live->arena, inventory_find(inventory, claim->object->key),
                       inventory_find(inventory, set->key), set->key);
    }
}

static bool is_spared_as_ignored(Live *live, Owner *owner, const Object *object)
{
    if (owner->kind != OWNER_KUSTOMIZATION || !(object->marks & MARK_NEVER_APPLIED))
        return false;
    if (!live->controller.kustomize_version && (object->holding.holds || object->dependents.count))
        owner_add_gap(&live->arena, owner,
                      (Gap){GAP_CONTROLLER,
                            .detail = arena_format(&live->arena,
                                                   "ssa: ignore keeps %s only from kustomize-controller "
                                                   "1.8.5 on, and its version is not known",
                                                   object_text(&live->arena, object->id))});
    return !controller_lacks(&live->controller, HEEDS_SSA_IGNORE_IN_PRUNING);
}

static void fill_applier(Live *live, const Inventory *inventory, Owner *owner, const LiveObject *read)
{
    Arena *arena = &live->arena;
    bool is_set = owner->kind == OWNER_RESOURCE_SET;
    if (is_set)
        owner_read_resource_set(owner, read->manifest);
    else
        owner_read_kustomization(arena, owner, read->manifest);
    if (*owner->remote) {
        PUSH_IN(arena, owner->gaps,
                (Gap){GAP_CLUSTER, "what it applies is in the remote cluster of its kubeConfig",
                      .subject = owner->self->id});
        return;
    }
    unsigned guards = is_set ? MARK_NOT_PRUNED_BY_OPERATOR : MARK_NOT_PRUNED | MARK_NOT_RECONCILED;
    EACH_OF (id, applied_ids(arena, read)) {
        const LiveObject *object = live_find(live, *id);
        if (!object || !is_labelled_for(object, owner->self->id))
            continue;
        const Object *placed = inventory_find(inventory, object->object->key);
        bool is_guarded = placed->marks & guards || is_spared_as_ignored(live, owner, placed);
        /* A live object's marks have arrived, so they either guard it or say nothing of a prune. */
        add_copy(arena, owner, placed)->marks =
            (placed->marks & ~(unsigned)MARKS_OF_KUSTOMIZE) | (is_guarded ? MARK_NOT_PRUNED : 0U);
    }
}

static void fill_owner(Live *live, Inventory *inventory, Owner *owner, const LiveObject *read)
{
    ObjectId account = impersonated_account(read);
    if (owner->kind != OWNER_RELEASE)
        fill_applier(live, inventory, owner, read);
    else if (read->release)
        fill_release(live, inventory, owner, read->release);
    else
        PUSH_IN(&live->arena, owner->gaps,
                (Gap){GAP_CHART, "it can't be read", owner->self->id, .actions = AT_UNINSTALL});
    owner->impersonates = *account.name;
    /* Without its account, an owner's controller drops the finalizer and deletes nothing. */
    owner->is_suspended |= owner->impersonates && is_known_to_be_absent(live, account);
}

Inventory live_inventory(Live *live)
{
    Inventory inventory = {0};
    Owner *cluster = inventory_add_owner(&live->arena, &inventory, OWNER_FOLDER, NULL);
    EACH (read, live->objects)
        place(live, &inventory, cluster, *read);
    EACH (read, live->objects) {
        link_references(live, &inventory, *read);
        link_claims_of_set(live, &inventory, (*read)->object);
    }
    EACH_POINTER (owner, inventory.owners)
        if (owner->self)
            fill_owner(live, &inventory, owner, live_find(live, owner->self->id));
    return inventory;
}
