/* What is kept of each object that the cluster sends. */
#include "reading.h"
#include "remguard/inventory/backups.h"

const LiveObject *live_find(Live *live, ObjectId id)
{
    REWIND_AT_END(&live->arena);
    return map_get(&live->by_key, object_key(&live->arena, "", id));
}

LiveObjects live_all(Live *live, const char *group, const char *kind)
{
    const ApiResource *resource = resource_of(live, (ObjectId){group, kind, "", ""});
    return resource ? resource->objects : (LiveObjects){0};
}

/* A pod owns its ephemeral volumes, and also a StatefulSet's claim that is scaled away. Only the latter's
 * name ends in the pod's. */
static bool is_ephemeral_volume(const LiveObject *claim)
{
    ObjectId id = claim->object->id;
    const ObjectId *owner = claim->references.count == 1 ? &claim->references.items[0].id : NULL;
    if (!owner || !equal(id.kind, "PersistentVolumeClaim") || !equal(owner->kind, "Pod"))
        return false;
    const char *rest = after(id.name, owner->name);
    return (rest && *rest == '-') || !ends_with(id.name, owner->name);
}

/* A backup tool's scratch claim, or its record of a volume whose claim has a row of its own. */
static bool is_only_for_backups(const LiveObject *read)
{
    return read->object->backup ? read->object->backup->role == BACKUP_RESULT
                                : ANY(reference, read->references,
                                      equal(reference->id.kind, "ReplicationSource") ||
                                          equal(reference->id.group, "velero.io"));
}

static const cJSON *without_values(Arena *arena, const cJSON *manifest)
{
    static const char *const settings[] = {"suspend", "prune", "deletionPolicy", "kubeConfig",
                                           "serviceAccountName"};
    cJSON *kept = cJSON_CreateObject(), *spec = tree_object_at(kept, "spec");
    EACH_ROW (key, settings) {
        const cJSON *setting = tree_member(tree_member(manifest, "spec"), *key);
        if (setting)
            tree_put(spec, *key, tree_clone(tree_arena(), setting));
    }
    tree_add_text(tree_object_at(tree_object_at(kept, "metadata"), "annotations"), OPERATOR_GROUP "reconcile",
                  object_annotation(manifest, OPERATOR_GROUP "reconcile"));
    if (tree_at(manifest, "status.inventory.entries") && !is_release(manifest))
        tree_put(kept, "entries", tree_clone(tree_arena(), tree_at(manifest, "status.inventory.entries")));
    return tree_clone(arena, kept);
}

static void read_metadata(Arena *arena, LiveObject *added, const cJSON *metadata)
{
    added->uid = arena_text(arena, tree_text(metadata, "uid"));
    added->is_terminating = *tree_text(metadata, "deletionTimestamp");
    EACH_CHILD (label, tree_member(metadata, "labels"))
        if (label->string)
            PUSH_IN(arena, added->labels,
                    (Label){arena_text(arena, label->string), arena_text(arena, tree_text(label, ""))});
    EACH_CHILD (reference, tree_member(metadata, "ownerReferences"))
        PUSH_IN(
            arena, added->references,
            (OwnerReference){{group_of_version(arena, tree_text(reference, "apiVersion")),
                              arena_text(arena, tree_text(reference, "kind")), added->object->id.namespace,
                              arena_text(arena, tree_text(reference, "name"))},
                             arena_text(arena, tree_text(reference, "uid"))});
}

static void read_conditions(Arena *arena, LiveObject *added, const cJSON *conditions)
{
    added->ready_reason = "";
    EACH_CHILD (condition, conditions) {
        if (equal(tree_text(condition, "type"), "Ready"))
            added->ready_reason = arena_text(arena, tree_text(condition, "reason"));
        if (equal(tree_text(condition, "status"), "False"))
            add_refused_objects(arena, tree_text(condition, "message"), &added->refused);
    }
}

static Reference helm_release_of(Arena *arena, const cJSON *manifest)
{
    if (!equal(object_label(manifest, "app.kubernetes.io/managed-by"), "Helm"))
        return (Reference){"", ""};
    return (Reference){arena_text(arena, object_annotation(manifest, "meta.helm.sh/release-namespace")),
                       arena_text(arena, object_annotation(manifest, "meta.helm.sh/release-name"))};
}

LiveObject *live_add(Live *live, const cJSON *manifest)
{
    Arena *arena = &live->arena;
    Object *object = object_decode_any(arena, live->added, manifest);
    object->id = manifest_id(arena, manifest);
    object->key = object_key(arena, "", object->id);
    LiveObject *added = map_get(&live->by_key, object->key);
    if (added)
        return added;
    added = ARENA_COPY(arena, (LiveObject){.object = object});
    read_metadata(arena, added, tree_member(manifest, "metadata"));
    read_binding(arena, added, manifest);
    added->helm_release = helm_release_of(arena, manifest);
    EACH (reference, added->references)
        object->marks |= is_built_in_group(reference->id.group) ? 0U : MARK_OF_OPERATOR;
    object->marks |=
        equal(object_annotation(manifest, "helm.sh/resource-policy"), "keep") ? MARK_KEPT_IN_UPGRADES : 0U;
    /* A Prometheus or the like loses only the claims that it owns, and a cluster shows those. */
    if (is_ephemeral_volume(added) || (live->is_survey && is_only_for_backups(added)) ||
        (object->holding.only_by_storage && is_harmless_group(object->id.group)))
        object->holding = (Holding){0};
    added->is_released = equal(object->id.kind, "PersistentVolume") &&
                         is_one_of(tree_text(manifest, "status.phase"), "Released Failed");
    added->is_last_copy =
        added->is_released ||
        (equal(object->id.kind, "PersistentVolume") &&
         equal(tree_text(manifest, "status.phase"), "Available") &&
         (object->reserved_for.name || *object_annotation(manifest, "pv.kubernetes.io/provisioned-by")));
    object->marks |= added->is_released ? MARK_RELEASED : 0U;
    time_parse(tree_text(manifest, "metadata.creationTimestamp"), &object->created);
    object->is_terminating = *tree_text(manifest, "metadata.deletionTimestamp");
    /* The cascade passes over what holds nothing, and a retained volume otherwise counts as that. */
    if (added->is_last_copy && !object->holding.holds)
        object->holding.holds = HOLDS_UNKNOWN;
    if (object->holding.holds == HOLDS_OBJECTS)
        read_inputs(live, added, tree_member(manifest, "spec"));
    if (object->holding.holds == HOLDS_OBJECTS || equal(object->id.kind, "FluxInstance"))
        added->manifest = without_values(arena, manifest);
    read_conditions(arena, added, added->manifest ? tree_at(manifest, "status.conditions") : NULL);
    Error error;
    if (is_release(manifest))
        added->release =
            release_decode(manifest, &(Reading){.place = &(Place){0}, .error = &error, .from_server = true});
    map_put(&live->by_key, object->key, added);
    PUSH_IN(arena, live->objects, added);
    ApiResource *resource = resource_of(live, object->id);
    if (resource)
        PUSH_IN(arena, resource->objects, added);
    return added;
}

ObjectIds applied_ids(Arena *arena, const LiveObject *owner)
{
    ObjectIds ids = {0};
    EACH_CHILD (entry, tree_member(owner->manifest, "entries")) {
        ObjectId id = inventory_entry_id(arena, tree_text(entry, "id"));
        if (id.name)
            PUSH_IN(arena, ids, id);
    }
    return ids;
}

ObjectId impersonated_account(const LiveObject *owner)
{
    bool is_remote = tree_at(owner->manifest, "spec.kubeConfig");
    return (ObjectId){"", "ServiceAccount", owner->object->id.namespace,
                      is_remote ? "" : tree_text(owner->manifest, "spec.serviceAccountName")};
}

const char *installed_namespace(const Release *release)
{
    if (*release->status.installed.namespace)
        return release->status.installed.namespace;
    return *release->spec.target_namespace ? release->spec.target_namespace : release->namespace;
}
