/* The one table of kinds. A kind that is in no row and in no harmless group is not known. */
#include "remguard/inventory/kinds.h"

#define CROSSPLANE .product = "Crossplane", .unless = "spec.deletionPolicy=Orphan"
#define ACK .product = "ACK", .unless = "@services.k8s.aws/deletion-policy=retain"
#define CONFIG_CONNECTOR                                                                                     \
    .product = "Config Connector", .unless = "@cnrm.cloud.google.com/deletion-policy=abandon"
#define AZURE                                                                                                \
    .product = "Azure", .unless = "@serviceoperator.azure.com/reconcile-policy=detach-on-delete|skip"
#define DELETES_CLAIMS(when)                                                                                 \
    "spec.persistentVolumeClaimRetentionPolicy." when "=Delete&spec.storage.volumeClaimTemplate=*"
#define PUSHED_SECRETS(spec, more_entries)                                                                   \
    HOLDS_OTHER_DATA, "External Secrets",                                                                    \
        .only_if = spec "deletionPolicy=Delete", .copies_secret = spec "selector.secret.name",               \
        .entries = spec "data[]match.remoteRef.remoteKey,match.remoteRef.property " spec                     \
                        "dataTo[]storeRef.name,remoteKey,match,rewrite " spec                                \
                        "secretStoreRefs[]name,kind=SecretStore,labelSelector" more_entries

static const KindInfo rows[] = {
    /* Kubernetes */
    {"", "PersistentVolumeClaim", HOLDS_VOLUME, .names = "persistentvolumeclaims pvc",
     .immutable = "spec.storageClassName spec.accessModes spec.volumeMode spec.volumeName spec.selector "
                  "spec.dataSource spec.dataSourceRef",
     .never_shrinks = "spec.resources.requests.storage"},
    {"", "PersistentVolume", HOLDS_VOLUME, .only_if = "spec.persistentVolumeReclaimPolicy=Delete|Recycle",
     .names = "persistentvolumes pv",
     .immutable = "spec.csi spec.nfs spec.hostPath spec.local spec.iscsi spec.volumeMode",
     .is_cluster_scoped = true},
    {"", "Namespace", HOLDS_NAMESPACE, .names = "namespaces ns", .is_cluster_scoped = true},
    {"", "Secret", HOLDS_SECRET, .names = "secrets"},
    {"apiextensions.k8s.io", "CustomResourceDefinition", HOLDS_DEFINITION,
     .names = "customresourcedefinitions crd", .immutable = "spec.scope spec.names.kind",
     .is_cluster_scoped = true},
    {"apps", "StatefulSet", HOLDS_CLAIMS, .only_if = "spec.volumeClaimTemplates=*",
     .immutable = "spec.selector spec.serviceName spec.volumeClaimTemplates spec.podManagementPolicy"},
    {"storage.k8s.io", "StorageClass", HOLDS_NOTHING, .is_cluster_scoped = true},
    {"admissionregistration.k8s.io", "ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding",
     HOLDS_NOTHING, .is_cluster_scoped = true},
    /* Flux */
    {"helm.toolkit.fluxcd.io", "HelmRelease", HOLDS_OBJECTS, .names = "helmreleases hr"},
    {"kustomize.toolkit.fluxcd.io", "Kustomization", HOLDS_OBJECTS, .product = NULL},
    {"fluxcd.controlplane.io", "ResourceSet", HOLDS_OBJECTS, .product = NULL},
    {"fluxcd.controlplane.io", "FluxInstance ResourceSetInputProvider", HOLDS_NOTHING, .product = NULL},
    /* Storage */
    {"ceph.rook.io", "CephCluster", HOLDS_OTHER_DATA, "Rook",
     .backs = {"*.*.csi.ceph.com", .which = BACKS_BY_NAMESPACE}},
    {"ceph.rook.io", "CephBlockPool", HOLDS_OTHER_DATA, "Rook",
     .backs = {"*.rbd.csi.ceph.com", .which = BACKS_BY_NAME}},
    {"ceph.rook.io", "CephBlockPoolRadosNamespace CephFilesystemSubVolumeGroup", HOLDS_OTHER_DATA,
     .product = "Rook"},
    {"ceph.rook.io", "CephFilesystem", HOLDS_OTHER_DATA, "Rook",
     .unless = "spec.preserveFilesystemOnDelete=true",
     .backs = {"*.cephfs.csi.ceph.com", .which = BACKS_BY_NAME}},
    {"ceph.rook.io", "CephObjectStore", HOLDS_OTHER_DATA, "Rook",
     .unless = "spec.preservePoolsOnDelete=true"},
    {"ceph.rook.io", "CephObjectZone", HOLDS_OTHER_DATA, "Rook",
     .only_if = "spec.preservePoolsOnDelete=false"},
    {"longhorn.io", "Volume", HOLDS_OTHER_DATA, "Longhorn",
     .backs = {"driver.longhorn.io", BACKS_BY_NAME, "longhorn"}},
    {"longhorn.io", "Snapshot", HOLDS_OTHER_DATA, .product = "Longhorn"},
    {"longhorn.io", "Backup BackupVolume", HOLDS_OTHER_DATA, "Longhorn",
     .unless = "#longhorn.io/delete-custom-resource-only=*"},
    {"piraeus.io", "LinstorCluster", HOLDS_OTHER_DATA, "Piraeus",
     .backs = {"linstor.csi.linbit.com", .which = BACKS_ALL}, .is_cluster_scoped = true},
    {"snapshot.storage.k8s.io", "VolumeSnapshot", HOLDS_OTHER_DATA, .immutable = "spec.source"},
    {"snapshot.storage.k8s.io", "VolumeSnapshotContent", HOLDS_OTHER_DATA,
     .unless = "spec.deletionPolicy=Retain", .is_cluster_scoped = true},
    {"snapshot.storage.k8s.io", "VolumeSnapshotClass", HOLDS_NOTHING, .is_cluster_scoped = true},
    {"cdi.kubevirt.io", "DataVolume", HOLDS_VOLUME, .product = "KubeVirt"},
    {"kubevirt.io", "VirtualMachine", HOLDS_VOLUME, "KubeVirt", .only_if = "spec.dataVolumeTemplates=*"},
    /* Their volumes are caches and restored copies, unless they receive a replica. */
    {"volsync.backube", "ReplicationSource", HOLDS_NOTHING, "VolSync", .has_scratch_claims = true},
    {"volsync.backube", "ReplicationDestination", HOLDS_VOLUME, "VolSync",
     .only_if = "spec.rsync=* spec.rsyncTLS=*", .has_scratch_claims = true},
    /* Backups, which stay in their store when the object that made them goes */
    {"velero.io", "Schedule Backup Restore BackupStorageLocation VolumeSnapshotLocation", HOLDS_NOTHING,
     .product = NULL},
    {"k8up.io", "Schedule Backup Check Prune Archive Restore PreBackupPod", HOLDS_NOTHING, .product = NULL},
    {"longhorn.io", "RecurringJob", HOLDS_NOTHING, .product = NULL},
    {"kopiur.home-operations.com", "SnapshotSchedule", HOLDS_OTHER_DATA, "Kopiur",
     .only_if = "spec.deletion.onScheduleDelete=Delete"},
    {"kopiur.home-operations.com", "SnapshotPolicy", HOLDS_OTHER_DATA, "Kopiur",
     .only_if = "spec.deletion.onPolicyDelete=Delete", .has_scratch_claims = true},
    /* It may own a claim that it makes. */
    {"kopiur.home-operations.com", "Restore", HOLDS_UNKNOWN, .only_if = "spec.target.pvc=*",
     .has_scratch_claims = true},
    /* Monitors */
    {"monitoring.coreos.com", "Prometheus PrometheusAgent Alertmanager ThanosRuler", HOLDS_VOLUME,
     "Prometheus Operator", .only_if = DELETES_CLAIMS("whenDeleted"),
     .scales = {{"spec.replicas", DELETES_CLAIMS("whenScaled")},
                {"spec.shards", DELETES_CLAIMS("whenDeleted")}}},
    {"operator.victoriametrics.com", "VMSingle", HOLDS_VOLUME, "VictoriaMetrics",
     .only_if = "spec.removePvcAfterDelete=true&spec.storage=*", .disowns = true},
    /* Databases */
    {"postgresql.cnpg.io", "Cluster", HOLDS_DATABASE, .product = "CloudNativePG"},
    {"postgresql.cnpg.io", "Database", HOLDS_DATABASE, "CloudNativePG",
     .only_if = "spec.databaseReclaimPolicy=delete&spec.ensure!=absent", .destroyed_if = "spec.ensure=absent",
     .destroys_anew = "spec.name spec.cluster.name"},
    {"postgresql.cnpg.io", "Pooler", HOLDS_NOTHING, .product = "CloudNativePG"},
    /* Its Cluster decides whether it owns its snapshots. */
    {"postgresql.cnpg.io", "Backup", HOLDS_UNKNOWN, "CloudNativePG", .only_if = "spec.method=volumeSnapshot"},
    {"postgresql.cnpg.io", "ScheduledBackup", HOLDS_UNKNOWN,
     .only_if = "spec.method=volumeSnapshot&spec.backupOwnerReference=self"},
    {"acid.zalan.do", "postgresql", HOLDS_DATABASE, .product = "Zalando"},
    {"postgres-operator.crunchydata.com", "PostgresCluster", HOLDS_DATABASE, .product = "Crunchy"},
    {"*.percona.com", "PerconaXtraDBCluster", HOLDS_DATABASE, "Percona",
     .only_if = "metadata.finalizers[]=percona.com/delete-pxc-pvc|delete-pxc-pvc"},
    {"*.percona.com", "PerconaXtraDBClusterBackup", HOLDS_OTHER_DATA, "Percona",
     .only_if = "metadata.finalizers[]=percona.com/delete-backup"},
    {"*.percona.com", "PerconaServerMongoDB PerconaPGCluster PerconaServerMySQL", HOLDS_DATABASE,
     .product = "Percona"},
    {"k8s.mariadb.com", "MariaDB", HOLDS_DATABASE, "MariaDB",
     .only_if = "spec.storage.pvcRetentionPolicy.whenDeleted=Delete"},
    {"k8s.mariadb.com", "Database", HOLDS_DATABASE, "MariaDB", .unless = "spec.cleanupPolicy=Skip"},
    {"mysql.oracle.com", "InnoDBCluster", HOLDS_DATABASE, .product = "MySQL"},
    {"mongodbcommunity.mongodb.com", "MongoDBCommunity", HOLDS_DATABASE, .product = "MongoDB"},
    {"clickhouse.altinity.com", "ClickHouseInstallation", HOLDS_DATABASE, "ClickHouse",
     .only_if =
         "spec.templates.volumeClaimTemplates!=* spec.templates.volumeClaimTemplates[].reclaimPolicy=Delete "
         "spec.templates.volumeClaimTemplates[].reclaimPolicy!=Retain&"
         "spec.defaults.storageManagement.reclaimPolicy!=Retain"},
    {"elasticsearch.k8s.elastic.co", "Elasticsearch", HOLDS_DATABASE, "ECK",
     .unless = "spec.volumeClaimDeletePolicy=DeleteOnScaledownOnly"},
    {"opensearch.*", "OpenSearchCluster", HOLDS_DATABASE, .product = "OpenSearch"},
    {"cassandra.datastax.com", "CassandraDatacenter", HOLDS_DATABASE, .product = "Cassandra"},
    /* Topics and queues */
    {"kafka.strimzi.io", "Kafka KafkaNodePool", HOLDS_OTHER_DATA, "Strimzi",
     .only_if = "spec.storage.deleteClaim=true spec.storage.volumes[].deleteClaim=true "
                "spec.kafka.storage.deleteClaim=true spec.kafka.storage.volumes[].deleteClaim=true "
                "spec.zookeeper.storage.deleteClaim=true"},
    {"kafka.strimzi.io", "KafkaTopic", HOLDS_TOPIC, "Strimzi", .unless = "@strimzi.io/managed=false"},
    {"rabbitmq.com", "RabbitmqCluster", HOLDS_OTHER_DATA, .product = "RabbitMQ"},
    {"rabbitmq.com", "Queue Vhost", HOLDS_OTHER_DATA, "RabbitMQ", .unless = "spec.deletionPolicy=retain"},
    {"jetstream.nats.io", "Stream KeyValue ObjectStore", HOLDS_OTHER_DATA, "NATS",
     .unless = "spec.preventDelete=true"},
    {"cluster.redpanda.com", "Redpanda Topic", HOLDS_OTHER_DATA, .product = "Redpanda"},
    /* Buckets */
    {"objectbucket.io", "ObjectBucketClaim", HOLDS_BUCKET, .product = NULL},
    {"objectstorage.k8s.io", "Bucket BucketClaim", HOLDS_BUCKET, .product = NULL},
    {"minio.min.io", "Tenant", HOLDS_OTHER_DATA, .product = "MinIO"},
    /* Cloud resources */
    {"*.services.k8s.aws", "Bucket", HOLDS_BUCKET, ACK},
    {"*.services.k8s.aws", "DBInstance DBCluster Table", HOLDS_DATABASE, ACK},
    {"*.services.k8s.aws", "FileSystem Queue Stream Key Repository", HOLDS_OTHER_DATA, ACK},
    {"*.cnrm.cloud.google.com", "StorageBucket", HOLDS_BUCKET, CONFIG_CONNECTOR},
    {"*.cnrm.cloud.google.com", "SQLInstance SQLDatabase SpannerInstance SpannerDatabase", HOLDS_DATABASE,
     CONFIG_CONNECTOR},
    {"*.cnrm.cloud.google.com", "ComputeDisk BigQueryDataset BigQueryTable PubSubTopic", HOLDS_OTHER_DATA,
     CONFIG_CONNECTOR},
    {"*.azure.com", "ResourceGroup StorageAccount FlexibleServer FlexibleServersDatabase DatabaseAccount",
     HOLDS_OTHER_DATA, AZURE},
    /* Crossplane's namespaced kinds have no deletionPolicy. */
    {"*.m.upbound.io", "Bucket", HOLDS_BUCKET, .product = "Crossplane"},
    {"rds.aws.m.*", "Instance Cluster", HOLDS_DATABASE, .product = "Crossplane"},
    {"sql.gcp.m.*", "DatabaseInstance Database", HOLDS_DATABASE, .product = "Crossplane"},
    {"dynamodb.aws.m.*", "Table", HOLDS_DATABASE, .product = "Crossplane"},
    {"azure.m.upbound.io", "ResourceGroup", HOLDS_OTHER_DATA, .product = "Crossplane"},
    {"*.azure.m.upbound.io", "Account Container FlexibleServer MSSQLDatabase", HOLDS_OTHER_DATA,
     .product = "Crossplane"},
    {"tf.m.upbound.io", "Workspace", HOLDS_OTHER_DATA, .product = "Crossplane"},
    {"s3.aws.*", "Bucket", HOLDS_BUCKET, CROSSPLANE},
    {"storage.gcp.*", "Bucket", HOLDS_BUCKET, CROSSPLANE},
    {"rds.aws.*", "Instance Cluster", HOLDS_DATABASE, CROSSPLANE},
    {"sql.gcp.*", "DatabaseInstance Database", HOLDS_DATABASE, CROSSPLANE},
    {"dynamodb.aws.*", "Table", HOLDS_DATABASE, CROSSPLANE},
    {"azure.upbound.io", "ResourceGroup", HOLDS_OTHER_DATA, CROSSPLANE},
    {"*.azure.upbound.io", "Account Container FlexibleServer MSSQLDatabase", HOLDS_OTHER_DATA, CROSSPLANE},
    {"tf.upbound.io", "Workspace", HOLDS_OTHER_DATA, CROSSPLANE},
    {"apiextensions.crossplane.io", "CompositeResourceDefinition", HOLDS_DEFINITION,
     .is_cluster_scoped = true},
    {"external-secrets.io", "PushSecret", PUSHED_SECRETS("spec.", "")},
    {"external-secrets.io", "ClusterPushSecret",
     PUSHED_SECRETS("spec.pushSecretSpec.", " spec.namespaceSelectors[]matchLabels,matchExpressions"),
     .is_cluster_scoped = true},
    {"infra.contrib.fluxcd.io", "Terraform", HOLDS_OTHER_DATA, "Terraform",
     .only_if = "spec.destroyResourcesOnDeletion=true",
     .destroyed_if = "spec.destroy=true&spec.approvePlan=*&spec.approvePlan!=disable&spec.planOnly!=true "
                     "spec.destroy=true&spec.force=true",
     .destroys_anew = "spec.approvePlan"},
    {"cluster.x-k8s.io", "Cluster", HOLDS_OTHER_DATA, .product = "Cluster API"},
    /* Tenants */
    {"capsule.clastix.io", "Tenant", HOLDS_OTHER_DATA, "Capsule", .unless = "spec.preventDeletion=true",
     .is_cluster_scoped = true},
    {"project.openshift.io", "Project", HOLDS_NAMESPACE, "OpenShift", .is_cluster_scoped = true},
};
const KindTable known_kinds = {rows, COUNT_OF(rows)};

static const KindInfo cloud_rows[] = {{"*.services.k8s.aws", ACK},
                                      {"*.cnrm.cloud.google.com", CONFIG_CONNECTOR},
                                      {"*.azure.com", AZURE},
                                      {"*.m.upbound.io", .product = "Crossplane"},
                                      {"*.upbound.io", CROSSPLANE}};
const KindTable cloud_groups = {cloud_rows, COUNT_OF(cloud_rows)};

/* Many add-ons have groups under k8s.io too. */
static const char built_in_groups[] =
    "core apps batch autoscaling policy extensions admissionregistration.k8s.io apiextensions.k8s.io "
    "apiregistration.k8s.io authentication.k8s.io authorization.k8s.io certificates.k8s.io "
    "coordination.k8s.io discovery.k8s.io events.k8s.io flowcontrol.apiserver.k8s.io metrics.k8s.io "
    "networking.k8s.io node.k8s.io rbac.authorization.k8s.io resource.k8s.io scheduling.k8s.io "
    "storage.k8s.io";

static const char harmless_groups[] =
    /* Monitors */
    "monitoring.coreos.com operator.victoriametrics.com grafana.integreatly.org integreatly.org "
    "monitoring.grafana.com monitoring.googleapis.com opentelemetry.io "
    /* Routes and network policy */
    "gateway.networking.k8s.io gateway.envoyproxy.io traefik.io traefik.containo.us networking.istio.io "
    "security.istio.io route.openshift.io projectcontour.io configuration.konghq.com cilium.io "
    "policy.linkerd.io externaldns.k8s.io metallb.io k8s.cni.cncf.io "
    /* Certificates, copies of secrets, scaling and Flux's sources */
    "cert-manager.io trust.cert-manager.io external-secrets.io autoscaling.k8s.io keda.sh volsync.backube "
    "source.toolkit.fluxcd.io source.extensions.fluxcd.io notification.toolkit.fluxcd.io "
    "image.toolkit.fluxcd.io";

bool is_built_in_group(const char *group)
{
    return !*group || is_one_of(group, built_in_groups);
}

bool is_harmless_group(const char *group)
{
    return is_one_of(group, harmless_groups);
}
