/* From a manifest to what matters of it when it is deleted. */
#include <strings.h>

#include "remguard/inventory/backups.h"

ObjectId manifest_id(Arena *arena, const cJSON *manifest)
{
    return (ObjectId){group_of_version(arena, tree_text(manifest, "apiVersion")),
                      arena_text(arena, tree_text(manifest, "kind")),
                      arena_text(arena, object_namespace(manifest)),
                      arena_text(arena, object_name(manifest))};
}

/* It is NAMESPACE_NAME_GROUP_KIND, with two underscores for a colon in the name of a role. */
ObjectId inventory_entry_id(Arena *arena, const char *entry)
{
    char *namespace = arena_text(arena, entry), *parts[3] = {strchr(namespace, '_')};
    for (size_t i = COUNT_OF(parts); i-- > 1;)
        if ((parts[i] = strrchr(namespace, '_')))
            *parts[i] = '\0';
    if (!parts[1] || parts[1] == parts[0])
        return (ObjectId){0};
    *parts[0] = '\0';
    for (char *colon = parts[0] + 1; (colon = strstr(colon, "__"));) {
        *colon = ':';
        memmove(colon + 1, colon + 2, strlen(colon + 1));
    }
    return (ObjectId){parts[1] + 1, parts[2] + 1, namespace, parts[0] + 1};
}

bool is_same_id(ObjectId a, ObjectId b)
{
    return equal(a.name, b.name) && equal(a.kind, b.kind) && equal(a.namespace, b.namespace) &&
           equal(a.group, b.group);
}

const char *object_key(Arena *arena, const char *remote, ObjectId id)
{
    return arena_format(arena, "%s_%s_%s_%s %s", id.namespace, id.name, id.group, id.kind, remote);
}

const char *object_text(Arena *arena, ObjectId id)
{
    return arena_format(arena, "%s/%s", id.kind, reference_text(arena, id.namespace, id.name));
}

bool kind_may_matter(const char *group, const char *kind)
{
    return !is_built_in_group(group) || (kind_info(group, kind) && !equal(kind, "Secret"));
}

/* kustomize-controller reads a label or an annotation, and its value in any case. */
static bool has_mark(const cJSON *manifest, const char *key, const char *value)
{
    return strcasecmp(object_label(manifest, key), value) == 0 ||
           strcasecmp(object_annotation(manifest, key), value) == 0;
}

static bool is_allowed_to_go(const cJSON *manifest)
{
    SCOPED_ARENA arena = {0};
    Words reason = words_split(&arena, object_annotation(manifest, ALLOW_ANNOTATION), " \t\r\n"),
          refusals = words_split(&arena, NO_ALLOWANCE, " ");
    return reason.count > 1 ||
           (reason.count && !ANY(refusal, refusals, strcasecmp(reason.items[0], *refusal) == 0));
}

static unsigned marks_for_flux(const cJSON *manifest)
{
    static const struct {
        const char *key, *value;
        unsigned mark;
    } marks[] = {{KUSTOMIZE_GROUP "prune", "disabled", MARK_NOT_PRUNED},
                 {KUSTOMIZE_GROUP "reconcile", "disabled", MARK_NEVER_APPLIED | MARK_NOT_RECONCILED},
                 {KUSTOMIZE_GROUP "ssa", "ignore", MARK_NEVER_APPLIED},
                 {KUSTOMIZE_GROUP "ssa", "IfNotPresent", MARK_APPLIED_ONCE},
                 {KUSTOMIZE_GROUP "force", "enabled", MARK_FORCED},
                 {OPERATOR_GROUP "prune", "disabled", MARK_NOT_PRUNED_BY_OPERATOR},
                 {"storageclass.kubernetes.io/is-default-class", "true", MARK_DEFAULT_CLASS}};
    unsigned found = is_allowed_to_go(manifest) ? MARK_MAY_BE_DELETED : 0U;
    found |= *object_annotation(manifest, "remguard/ignore") ? MARK_MAY_BE_LOST : 0U;
    EACH_ROW (row, marks)
        if (has_mark(manifest, row->key, row->value))
            found |= row->mark;
    return found;
}

void object_read_operator_marks(Object *object, const cJSON *manifest)
{
    object->marks &= ~(unsigned)MARKS_OF_KUSTOMIZE;
    object->marks |= (object->marks & MARK_NOT_PRUNED_BY_OPERATOR ? MARK_NOT_PRUNED : 0U) |
                     (has_mark(manifest, OPERATOR_GROUP "force", "enabled") ? MARK_FORCED : 0U);
}

static const char *kept(Arena *arena, const char *text)
{
    return text ? arena_text(arena, text) : NULL;
}

static int64_t count_or(const cJSON *node, int64_t otherwise)
{
    bool is_count = node && cJSON_IsNumber(node) && node->valuedouble >= 0 && node->valuedouble < INT32_MAX;
    return is_count ? (int64_t)node->valuedouble : otherwise;
}

static void read_stateful_set(Arena *arena, Object *object, const cJSON *spec)
{
    const cJSON *replicas = tree_member(spec, "replicas"),
                *policy = tree_member(spec, "persistentVolumeClaimRetentionPolicy");
    object->marks |= !replicas || cJSON_IsNull(replicas) ? MARK_NO_REPLICAS : 0U;
    object->replicas = count_or(replicas, object->marks & MARK_NO_REPLICAS ? 1 : -1);
    object->first_ordinal = count_or(tree_at(spec, "ordinals.start"), 0);
    const char *when_deleted = tree_text(policy, "whenDeleted"),
               *when_scaled = tree_text(policy, "whenScaled");
    Holding *holding = &object->holding;
    holding->is_deletion_in_doubt = strstr(when_deleted, "${");
    holding->is_edit_in_doubt = strstr(when_scaled, "${");
    object->marks |=
        holding->is_deletion_in_doubt || equal(when_deleted, "Delete") ? MARK_CLAIMS_GO_WITH_IT : 0U;
    object->marks |=
        holding->is_edit_in_doubt || equal(when_scaled, "Delete") ? MARK_CLAIMS_GO_WHEN_SCALED : 0U;
    EACH_CHILD (template, tree_member(spec, "volumeClaimTemplates"))
        PUSH_IN(arena, object->claim_templates, arena_text(arena, object_name(template)));
}

static void read_storage(Arena *arena, Object *object, const cJSON *manifest)
{
    const cJSON *spec = tree_member(manifest, "spec");
    const cJSON *claims =
        object->holding.holds == HOLDS_CLAIMS ? tree_member(spec, "volumeClaimTemplates") : spec;
    object->size = kept(arena, declared_size(claims));
    object->storage_class = kept(arena, declared_storage_class(claims));
    if (*tree_text(spec, "volumeSnapshotClassName"))
        object->storage_class = arena_text(arena, tree_text(spec, "volumeSnapshotClassName"));
    const char *volume =
        tree_text(manifest, equal(object->id.kind, "VolumeSnapshot") ? "status.boundVolumeSnapshotContentName"
                                                                     : "spec.volumeName");
    object->volume = *volume ? arena_text(arena, volume) : NULL;
    EACH_CHILD (mode, tree_member(spec, "accessModes"))
        PUSH_IN(arena, object->access_modes, arena_text(arena, tree_text(mode, "")));
    const char *capacity = declared_size(tree_at(manifest, "status.capacity"));
    object->size = capacity ? arena_text(arena, capacity) : object->size;
}

static void read_backing(Arena *arena, Object *object, const cJSON *manifest)
{
    const cJSON *claim = tree_at(manifest, "spec.claimRef");
    const char *driver = tree_text(manifest, is_a_class(object) ? "provisioner" : "spec.csi.driver");
    object->driver = *driver ? arena_text(arena, driver) : NULL;
    EACH_CHILD (parameter, tree_at(manifest, is_a_class(object) ? "parameters" : "spec.csi.volumeAttributes"))
        PUSH_IN(arena, object->parameters, arena_text(arena, tree_text(parameter, "")));
    PUSH_IN(arena, object->parameters, arena_text(arena, tree_text(manifest, "spec.csi.volumeHandle")));
    if (*tree_text(claim, "name"))
        object->reserved_for =
            (ObjectId){"", "PersistentVolumeClaim", arena_text(arena, tree_text(claim, "namespace")),
                       arena_text(arena, tree_text(claim, "name"))};
}

static DataEntry entry_of(Arena *arena, const EntryList *list, const cJSON *element)
{
    DataEntry entry = {list->path, .name = list->path};
    cJSON *selectors = cJSON_CreateObject();
    EACH (field, list->fields) {
        const cJSON *value = tree_at(element, field->key);
        const char *text = tree_text(value, "");
        entry.name = arena_format(arena, "%s %s", entry.name, *text ? text : field->value);
        if (tree_first_child(value))
            tree_put(selectors, field->key, tree_clone(tree_arena(), value));
    }
    entry.selectors = tree_clone(arena, selectors);
    return entry;
}

static void read_entries(Arena *arena, Object *object, const cJSON *manifest)
{
    EACH_OF (list, entry_lists_of(arena, object->holding.kind))
        EACH_CHILD (element, tree_at(manifest, list->path))
            PUSH_IN(arena, object->entries, entry_of(arena, list, element));
}

static void read_destruction(Arena *arena, Object *object, const cJSON *manifest)
{
    Words values = {0};
    if (!object->holding.is_destroying)
        return;
    PUSH_IN(arena, values, object->holding.is_edit_in_doubt ? "perhaps" : "surely");
    EACH_OF (path, words_split(arena, object->holding.kind->destroys_anew, " "))
        PUSH_IN(arena, values, tree_text(manifest, *path));
    object->destruction = words_join(arena, &values, " ");
}

static void read_tied_secrets(Arena *arena, Object *object, const cJSON *manifest)
{
    const KindInfo *kind = object->holding.kind;
    const char *copied = kind && kind->copies_secret ? tree_text(manifest, kind->copies_secret) : "";
    object->copied_secret = *copied ? arena_text(arena, copied) : NULL;
    const char *target = tree_text(manifest, "spec.target.name"),
               *policy = tree_text(manifest, "spec.target.creationPolicy");
    if (object_is(manifest, "bitnami.com/", "SealedSecret") ||
        (object_is(manifest, "external-secrets.io/", "ExternalSecret") && !is_one_of(policy, "Merge None")))
        object->made_secret = *target ? arena_text(arena, target) : object->id.name;
    if (object->made_secret && *policy && !equal(policy, "Owner"))
        object->marks |= MARK_LEAVES_ITS_SECRET;
}

Object *object_decode_any(Arena *arena, const ResourceTable *added, const cJSON *manifest)
{
    Object *object = object_decode(arena, added, manifest);
    if (object)
        return object;
    object =
        ARENA_COPY(arena, (Object){.id = manifest_id(arena, manifest), .marks = marks_for_flux(manifest)});
    object->made_secret = object_is(manifest, "v1", "Secret") ? object->id.name : NULL;
    return object;
}

Object *object_decode(Arena *arena, const ResourceTable *added, const cJSON *manifest)
{
    ArenaMark mark = arena_mark(arena);
    ObjectId id = manifest_id(arena, manifest);
    Holding holding = holding_of(added, id.group, id.kind, manifest);
    bool is_class = is_one_of(id.kind, "StorageClass VolumeSnapshotClass") && holding.kind;
    bool retains = is_class ? equal(tree_text(manifest, "reclaimPolicy"), "Retain") ||
                                  equal(tree_text(manifest, "deletionPolicy"), "Retain")
                            : is_one_of(id.kind, "PersistentVolume VolumeSnapshotContent") && !holding.holds;
    /* An object that a field makes safe is kept, or it would seem to be gone from a later revision. */
    if (holding.holds == HOLDS_SECRET || (!holding.kind && !holding.holds && is_built_in_group(id.group) &&
                                          !is_workload_kind(id.group, id.kind))) {
        arena_rewind(arena, mark);
        return NULL;
    }
    Object *object =
        ARENA_COPY(arena, (Object){.id = id,
                                   .holding = holding,
                                   .marks = marks_for_flux(manifest) | (retains ? MARK_RETAINS : 0U)});
    if (holding.kind && !*id.group)
        object->id.group = holding.kind->group;
    if (holding.kind && holding.kind->is_cluster_scoped)
        object->id.namespace = "";
    else if (!*id.namespace)
        object->marks |= MARK_NO_NAMESPACE;
    read_entries(arena, object, manifest);
    read_destruction(arena, object, manifest);
    read_tied_secrets(arena, object, manifest);
    if (after(id.kind, "ValidatingAdmissionPolicy"))
        object->admission = admission_part_decode(arena, manifest);
    if (holding.holds == HOLDS_DEFINITION && *tree_text(manifest, "spec.claimNames.kind"))
        object->claim_kind = arena_text(arena, tree_text(manifest, "spec.claimNames.kind"));
    if (holding.holds == HOLDS_DEFINITION)
        object->defines = (ObjectId){arena_text(arena, tree_text(manifest, "spec.group")),
                                     arena_text(arena, tree_text(manifest, "spec.names.kind")), "", ""};
    else if (holding.holds >= HOLDS_CLAIMS || equal(id.kind, "PersistentVolume"))
        read_storage(arena, object, manifest);
    if (is_one_of(id.kind, "StorageClass PersistentVolume"))
        read_backing(arena, object, manifest);
    if (holding.holds == HOLDS_CLAIMS)
        read_stateful_set(arena, object, tree_member(manifest, "spec"));
    workload_read(arena, object, manifest);
    backup_read(arena, object, manifest);
    return object;
}
