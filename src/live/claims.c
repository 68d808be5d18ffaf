/* Claims and volumes, and all that has a say in binding them. */
#include "reading.h"

static Binding binding_of(Arena *arena, const cJSON *manifest, const char *size_path)
{
    const char *mode = tree_text(manifest, "spec.volumeMode");
    Binding binding = {
        .phase = arena_text(arena, tree_text(manifest, "status.phase")),
        .size = arena_text(arena, tree_text(manifest, size_path)),
        .storage_class = arena_text(arena, tree_text(manifest, "spec.storageClassName")),
        .attributes_class = arena_text(arena, tree_text(manifest, "spec.volumeAttributesClassName")),
        .volume_mode = *mode ? arena_text(arena, mode) : "Filesystem",
        .names_its_volume = *tree_text(manifest, "spec.volumeName") &&
                            !object_has_annotation(manifest, "pv.kubernetes.io/bound-by-controller")};
    time_parse(tree_text(manifest, "status.lastPhaseTransitionTime"), &binding.since);
    return binding;
}

void read_binding(Arena *arena, LiveObject *added, const cJSON *manifest)
{
    const char *kind = is_built_in_group(added->object->id.group) ? added->object->id.kind : "";
    if (equal(kind, "PersistentVolumeClaim"))
        added->binding = ARENA_COPY(arena, binding_of(arena, manifest, "spec.resources.requests.storage"));
    else if (equal(kind, "PersistentVolume"))
        added->binding = ARENA_COPY(arena, binding_of(arena, manifest, "spec.capacity.storage"));
    else if (equal(kind, "StorageClass"))
        added->waits_for_pod = equal(tree_text(manifest, "volumeBindingMode"), "WaitForFirstConsumer");
    if (!equal(kind, "Pod"))
        return;
    added->has_finished = is_one_of(tree_text(manifest, "status.phase"), "Succeeded Failed");
    EACH_CHILD (volume, tree_at(manifest, "spec.volumes"))
        if (*tree_text(volume, "persistentVolumeClaim.claimName"))
            PUSH_IN(arena, added->mounted,
                    arena_text(arena, tree_text(volume, "persistentVolumeClaim.claimName")));
}

static bool fetch_all(Live *live, Error *error)
{
    requests_make(live);
    return !live->gaps.count ||
           FAIL(error, "cannot read %s: %s", live->cluster->label, live->gaps.items[0].detail);
}

bool live_read_volumes(Live *live, Error *error)
{
    if (!read_operands(live, &(Operands){0}, error))
        return false;
    request_kind(live, "", "PersistentVolume", "");
    request_kind(live, "storage.k8s.io", "StorageClass", "");
    return fetch_all(live, error);
}

bool live_read_claims(Live *live, const ObjectIds *claims, Error *error)
{
    EACH (id, *claims) {
        request_kind(live, id->group, id->kind, id->namespace);
        request_kind(live, "apps", "StatefulSet", id->namespace);
    }
    if (!fetch_all(live, error))
        return false;
    live->asked.count = 0;
    EACH (id, *claims)
        if (live_find(live, *id))
            PUSH_IN(&live->arena, live->asked, live_find(live, *id));
    follow_asked(live, OF_DELETION);
    EACH_POINTER (claim, live->asked) {
        const Managed *manager = live_managed(live, claim->object->id)->manager;
        const LiveObject *read = manager ? live_find(live, manager->id) : NULL;
        if (read && read->release)
            request_chart(live, read->release);
        request_kind(live, "", "Pod", claim->object->id.namespace);
    }
    if (!fetch_all(live, error))
        return false;
    inventory_free(&live->inventory);
    live->inventory = live_inventory(live);
    return true;
}

bool live_still_applies(Live *live, const LiveObject *owner, ObjectId id)
{
    const Chart *chart = owner->release ? live_chart(live, owner->release) : NULL;
    if (chart)
        return ANY(
            object, chart->objects,
            !(*object)->hook_event &&
                is_same_id(id_in_cluster(live, (*object)->id, installed_namespace(owner->release)), id));
    ObjectIds applied = applied_ids(&live->arena, owner);
    return ANY(each, applied, is_same_id(*each, id));
}
