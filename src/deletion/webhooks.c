/* What an operator's webhook refuses. It answers Invalid as the API server does, so `force` deletes for it
 * too. */
#include <stdlib.h>

#include "cascade.h"

enum { POSTGRES_USER = 26, OLDEST_UPGRADE_TARGET = 16 };

/* Two specs of one CloudNativePG Cluster. The rules are those of its internal/webhook/v1/cluster_webhook.go.
 */
typedef struct {
    const cJSON *before, *later;
} Edit;

static bool changes(Edit edit, const char *path)
{
    return !tree_equal(tree_at(edit.before, path), tree_at(edit.later, path));
}

/* 0 if the spec doesn't show it. */
static long major_version(const cJSON *spec)
{
    const cJSON *of_catalog = tree_at(spec, "imageCatalogRef.major");
    if (cJSON_IsNumber(of_catalog))
        return of_catalog->valuedouble > 0 && of_catalog->valuedouble < INT16_MAX
                   ? (long)of_catalog->valuedouble
                   : 0;
    const char *image = path_base(tree_text(spec, "imageName")), *tag = image + strcspn(image, ":@");
    return *tag == ':' ? strtol(tag + 1, NULL, 10) : 0;
}

static double size_of(const cJSON *storage)
{
    const cJSON *size = tree_member(storage, "size");
    return quantity_of(size ? size : tree_at(storage, "pvcTemplate.resources.requests.storage"));
}

static bool goes_or_shrinks(const cJSON *before, const cJSON *later)
{
    return tree_first_child(before) && (!tree_first_child(later) || size_of(later) < size_of(before));
}

static const char *refused_in_storage(Edit edit)
{
    if (size_of(tree_member(edit.later, "storage")) < size_of(tree_member(edit.before, "storage")))
        return "spec.storage.size";
    if (goes_or_shrinks(tree_member(edit.before, "walStorage"), tree_member(edit.later, "walStorage")))
        return "spec.walStorage";
    EACH_CHILD (old, tree_member(edit.before, "tablespaces")) {
        const cJSON *kept = FIND_CHILD(each, tree_member(edit.later, "tablespaces"),
                                       equal(tree_text(each, "name"), tree_text(old, "name")));
        if (!kept || goes_or_shrinks(tree_member(old, "storage"), tree_member(kept, "storage")))
            return "spec.tablespaces";
    }
    return NULL;
}

static bool changes_id(Edit edit, const char *key)
{
    const cJSON *before = tree_member(edit.before, key), *later = tree_member(edit.later, key);
    double old = before ? quantity_of(before) : POSTGRES_USER,
           now = later ? quantity_of(later) : POSTGRES_USER;
    return old < now || old > now;
}

static const char *slot_prefix(const cJSON *slots)
{
    return *tree_text(slots, "slotPrefix") ? tree_text(slots, "slotPrefix") : "_cnpg_";
}

static bool breaks_slots(Edit edit)
{
    static const char *const paths[] = {"replicationSlots.highAvailability",
                                        "replicationSlots.synchronizeReplicas"};
    const cJSON *before = tree_at(edit.before, paths[0]), *later = tree_at(edit.later, paths[0]);
    bool stays_enabled =
        !cJSON_IsFalse(tree_member(before, "enabled")) && !cJSON_IsFalse(tree_member(later, "enabled"));
    return (stays_enabled && !equal(slot_prefix(before), slot_prefix(later))) ||
           ANY_ROW(path, paths,
                   cJSON_IsTrue(tree_member(tree_at(edit.before, *path), "enabled")) &&
                       !tree_at(edit.later, *path));
}

static bool has_any_standby_in_quorum(const cJSON *spec)
{
    static const char *const lists[] = {"standbyNamesPre", "standbyNamesPost"};
    const cJSON *synchronous = tree_at(spec, "postgresql.synchronous");
    return cJSON_IsTrue(tree_member(synchronous, "failoverQuorum")) &&
           ANY_ROW(list, lists,
                   ANY_CHILD(name, tree_member(synchronous, *list), equal(tree_text(name, ""), "*")));
}

static const char *refused_in_postgres(Edit edit)
{
    long from = major_version(edit.before), to = major_version(edit.later);
    if (from && to && from != to && (to < from || to < OLDEST_UPGRADE_TARGET))
        return changes(edit, "imageName") ? "spec.imageName" : "spec.imageCatalogRef";
    if (changes(edit, "imageName") && changes(edit, "postgresql.parameters") &&
        equal(tree_text(edit.later, "primaryUpdateMethod"), "switchover"))
        return "spec.postgresql.parameters";
    if (changes(edit, "postgresql.parameters.wal_level") &&
        equal(tree_text(edit.later, "postgresql.parameters.wal_level"), "minimal"))
        return "spec.postgresql.parameters.wal_level";
    if (has_any_standby_in_quorum(edit.later) && !has_any_standby_in_quorum(edit.before))
        return "spec.postgresql.synchronous";
    if (changes_id(edit, "postgresUID"))
        return "spec.postgresUID";
    if (changes_id(edit, "postgresGID"))
        return "spec.postgresGID";
    if (changes(edit, "serviceAccountName"))
        return "spec.serviceAccountName";
    return breaks_slots(edit) ? "spec.replicationSlots" : refused_in_storage(edit);
}

static InvalidEdit invalid_by_cloudnative_pg(Arena *arena, Edit edit)
{
    /* A spec that breaks a rule already shows that this webhook doesn't have it. */
    const char *invalid = cnpg_invalid_setting(edit.later),
               *field =
                   or_else(refused_in_postgres(edit), cnpg_invalid_setting(edit.before) ? NULL : invalid);
    if (field)
        return (InvalidEdit){field, .is_by_webhook = true};
    bool is_version_unknown = !major_version(edit.before) || !major_version(edit.later);
    if (is_version_unknown && changes(edit, "imageName"))
        return (InvalidEdit){.field = "spec.imageName"};
    if (is_version_unknown && changes(edit, "imageCatalogRef"))
        return (InvalidEdit){.field = "spec.imageCatalogRef"};
    return (InvalidEdit){.field =
                             or_else(invalid, cnpg_unproved_setting(arena, edit.before, edit.later, "spec"))};
}

InvalidEdit invalid_by_webhook(const Cascade *cascade, const Object *live, const Object *wanted)
{
    DataClass holds = live->holding.holds;
    if (is_built_in_group(live->id.group) || holds < HOLDS_VOLUME || holds > HOLDS_OTHER_DATA)
        return (InvalidEdit){0};
    if (equal(live->id.group, "postgresql.cnpg.io") && equal(live->id.kind, "Cluster"))
        return invalid_by_cloudnative_pg(
            cascade->arena, (Edit){tree_member(live->tree, "spec"), tree_member(wanted->tree, "spec")});
    /* A kind that only the repository's own CRD tells of is judged by that. */
    bool is_defined_here =
        !live->holding.kind && inventory_definition(cascade->arena, cascade->after, wanted);
    return (InvalidEdit){.field = is_defined_here ? NULL : "spec"};
}
