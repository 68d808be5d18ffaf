/* The table of kinds, and the cascade on inventories that are written out here. */
#include "remguard/deletion/deletion.h"
#include "unit.h"

static Arena arena;
static const ResourceTable nothing_added;

static Manifests parsed(const char *text)
{
    Manifests manifests = {0};
    Error error;
    assert_true(manifests_parse(&arena, "test", text, &manifests, &error));
    return manifests;
}

TEST(a_field_makes_a_kind_safe)
{
    static const struct {
        const char *group, *kind, *fields;
        DataClass holds;
    } cases[] = {
        {"", "ConfigMap", "", HOLDS_NOTHING},
        {"", "PersistentVolume", "spec: {persistentVolumeReclaimPolicy: Retain}", HOLDS_NOTHING},
        {"", "PersistentVolume", "spec: {persistentVolumeReclaimPolicy: Delete}", HOLDS_VOLUME},
        {"postgresql.cnpg.io", "Database", "spec: {}", HOLDS_NOTHING},
        {"postgresql.cnpg.io", "Database", "spec: {databaseReclaimPolicy: delete}", HOLDS_DATABASE},
        {"kafka.strimzi.io", "Kafka", "spec: {kafka: {storage: {size: 1Gi}}}", HOLDS_NOTHING},
        {"kafka.strimzi.io", "Kafka", "spec: {kafka: {storage: {volumes: [{deleteClaim: true}]}}}",
         HOLDS_OTHER_DATA},
        {"kafka.strimzi.io", "KafkaTopic", "metadata: {annotations: {strimzi.io/managed: 'false'}}",
         HOLDS_NOTHING},
        {"pxc.percona.com", "PerconaXtraDBCluster", "metadata: {finalizers: [percona.com/delete-pxc-pvc]}",
         HOLDS_DATABASE},
        {"s3.aws.upbound.io", "Bucket", "spec: {deletionPolicy: Orphan}", HOLDS_NOTHING},
        {"s3.aws.upbound.io", "Bucket", "spec: {deletionPolicy: Orphan, managementPolicies: [Delete]}",
         HOLDS_BUCKET},
        {"s3.aws.upbound.io", "Bucket", "spec: {managementPolicies: [Observe]}", HOLDS_NOTHING},
        {"volsync.backube", "ReplicationSource", "spec: {restic: {storageClassName: a}}", HOLDS_NOTHING},
        {"volsync.backube", "ReplicationDestination", "spec: {restic: {capacity: 1Gi}}", HOLDS_NOTHING},
        {"volsync.backube", "ReplicationDestination", "spec: {rsyncTLS: {capacity: 1Gi}}", HOLDS_VOLUME},
        {"s3.aws.m.upbound.io", "Bucket", "spec: {deletionPolicy: Orphan}", HOLDS_BUCKET},
        {"clickhouse.altinity.com", "ClickHouseInstallation", "spec: {}", HOLDS_DATABASE},
        {"clickhouse.altinity.com", "ClickHouseInstallation",
         "spec: {templates: {volumeClaimTemplates: [{reclaimPolicy: Retain}]}}", HOLDS_NOTHING},
        {"clickhouse.altinity.com", "ClickHouseInstallation",
         "spec: {defaults: {storageManagement: {reclaimPolicy: Retain}}, "
         "templates: {volumeClaimTemplates: [{}, {reclaimPolicy: Delete}]}}",
         HOLDS_DATABASE},
        {"postgresql.cnpg.io", "Backup", "spec: {}", HOLDS_NOTHING},
        {"postgresql.cnpg.io", "Backup", "spec: {method: volumeSnapshot}", HOLDS_UNKNOWN},
        {"a.example", "BackupPolicy", "spec: {mover: {storageClassName: a}}", HOLDS_UNKNOWN},
        {"a.example", "Thing", "spec: {}", HOLDS_UNKNOWN},
        {"a.example", "Thing", "spec: {storage: {size: 1Gi}}", HOLDS_VOLUME},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const cJSON *object =
            parsed(arena_format(&arena, "{kind: %s, %s}", cases[i].kind, cases[i].fields)).items[0].object;
        if (holding_of(&nothing_added, cases[i].group, cases[i].kind, object).holds != cases[i].holds)
            fail_msg("%s with %s", cases[i].kind, cases[i].fields);
    }
    arena_free(&arena);
}

#define KUSTOMIZATION(name, spec)                                                                            \
    "---\n{apiVersion: " KUSTOMIZE_GROUP "v1, kind: Kustomization, metadata: {name: " name "}, spec: {" spec \
    "}}\n"
#define CLAIM(spec)                                                                                          \
    "---\n{apiVersion: v1, kind: PersistentVolumeClaim, metadata: {name: data, namespace: shop}, spec: "     \
    "{" spec "}}\n"
#define SIZE(size) "resources: {requests: {storage: " size "}}"
#define NAMESPACE "---\n{apiVersion: v1, kind: Namespace, metadata: {name: shop}}\n"
#define QUEUE(replicas)                                                                                      \
    "---\n{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: q}, spec: {replicas: " replicas          \
    ", volumeClaimTemplates: [{metadata: {name: d}}], persistentVolumeClaimRetentionPolicy: {whenScaled: "   \
    "Delete}}}\n"
#define OBJECT(group, kind, name, spec)                                                                      \
    "---\n{apiVersion: " group "/v1, kind: " kind ", metadata: {name: " name "}, spec: {" spec "}}\n"
#define DEFINITION                                                                                           \
    OBJECT("apiextensions.crossplane.io", "CompositeResourceDefinition", "d",                                \
           "group: a.example, names: {kind: XShelf}, claimNames: {kind: Shelf}")
#define A KUSTOMIZATION("a", "prune: true")
#define B KUSTOMIZATION("b", "prune: true")
#define A_FORCES KUSTOMIZATION("a", "force: true")
#define A_AFTER_B KUSTOMIZATION("a", "prune: true, dependsOn: [{name: b}]")
#define B_AFTER_A KUSTOMIZATION("b", "prune: true, dependsOn: [{name: a}]")

/* Each Kustomization applies the objects that follow it. */
static Inventory inventory_of(const char *text)
{
    Inventory inventory = {0};
    Owner *folder = inventory_add_owner(&arena, &inventory, OWNER_FOLDER, NULL), *owner = folder;
    folder->is_built = folder->prunes = true;
    Manifests manifests = parsed(text);
    EACH (manifest, manifests) {
        Object *object = object_decode(&arena, &nothing_added, manifest->object);
        bool is_owner = object->holding.holds == HOLDS_OBJECTS;
        object->tree = manifest->object;
        inventory_add(&arena, &inventory, is_owner ? folder : owner, object);
        if (is_owner) {
            owner = inventory_add_owner(&arena, &inventory, OWNER_KUSTOMIZATION, object);
            owner_read_kustomization(&arena, owner, manifest->object);
            owner->is_built = true;
        }
    }
    return inventory;
}

/* The names of what goes, with a question mark on what is not certain. */
static const char *deleted_by(const char *earlier, const char *later)
{
    Inventory before = inventory_of(earlier), after_it = inventory_of(later);
    OwnerChanges changes = {0};
    EACH (owner, before.owners) {
        const Object *self = (*owner)->self ? inventory_find(&after_it, (*owner)->self->key) : NULL;
        const Owner *folder = (*owner)->self ? NULL : after_it.owners.items[0];
        PUSH_IN(&arena, changes, (OwnerChange){*owner, .after = self ? self->as_owner : folder});
    }
    Deletions deletions = deletions_of_change(&arena, &before, &after_it, &changes, NULL);
    Words names = {0};
    EACH (step, deletions.steps)
        PUSH_IN(&arena, names,
                arena_format(&arena, "%s%s", (*step)->object->id.name, (*step)->conditions ? "?" : ""));
    inventory_free(&before);
    inventory_free(&after_it);
    return words_join(&arena, &names, " ");
}

TEST(a_change_deletes_what_flux_does)
{
    static const char *const cases[][3] = {
        {A CLAIM(""), A CLAIM(""), ""},
        {A CLAIM(""), A, "data"},
        {A CLAIM("") B, B, "a data"},
        {KUSTOMIZATION("a", "prune: true, deletionPolicy: Orphan") CLAIM("") B, B, "a"},
        {A NAMESPACE B CLAIM(""), A B CLAIM(""), "shop data"},
        {A OBJECT("project.openshift.io", "Project", "shop", "") B CLAIM(""), A B CLAIM(""), "shop data"},
        {A DEFINITION B OBJECT("a.example", "Shelf", "s", ""), A B OBJECT("a.example", "Shelf", "s", ""),
         "d s"},
        {A CLAIM("") B, A B CLAIM(""), "data?"},
        {A_AFTER_B CLAIM("") B, A_AFTER_B B CLAIM(""), ""},
        {A CLAIM("") B_AFTER_A, A B_AFTER_A CLAIM(""), "data"},
        {A CLAIM(SIZE("2Gi")), A CLAIM(SIZE("1Gi")), ""},
        {A_FORCES CLAIM(SIZE("2Gi")), A_FORCES CLAIM(SIZE("2000Mi")), "data"},
        {A_FORCES CLAIM(SIZE("2Gi")), A_FORCES CLAIM(SIZE("2048Mi")), ""},
        {A_FORCES CLAIM("storageClassName: a"), A_FORCES CLAIM("storageClassName: b"), "data"},
        {A_FORCES CLAIM(""), A_FORCES CLAIM("storageClassName: b"), "data?"},
        {A QUEUE("3"), A QUEUE("1"), "d-q-1 d-q-2"},
        {A QUEUE("3"), A, "q"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *deleted = deleted_by(cases[i][0], cases[i][1]);
        if (!equal(deleted, cases[i][2]))
            fail_msg("case %zu deletes \"%s\"", i, deleted);
    }
    arena_free(&arena);
}

int main(void)
{
    tree_setup();
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_field_makes_a_kind_safe),
                                       cmocka_unit_test(a_change_deletes_what_flux_does)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
