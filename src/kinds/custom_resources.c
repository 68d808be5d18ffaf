/* Which custom resources hold data, and which an install simply makes again. */
#include <fnmatch.h>

#include "remguard/charts/chart.h"

static const struct {
    const char *group, *kinds; /* the group is a glob */
} holding_data[] = {
    /* Storage */
    {"ceph.rook.io", "CephCluster CephBlockPool CephBlockPoolRadosNamespace CephFilesystem "
                     "CephFilesystemSubVolumeGroup CephObjectStore CephObjectZone"},
    {"longhorn.io", "Volume Backup Snapshot"},
    {"piraeus.io", "LinstorCluster"},
    {"snapshot.storage.k8s.io", "VolumeSnapshot VolumeSnapshotContent"},
    {"cdi.kubevirt.io", "DataVolume"},
    /* Databases */
    {"postgresql.cnpg.io", "Cluster"},
    {"acid.zalan.do", "postgresql"},
    {"postgres-operator.crunchydata.com", "PostgresCluster"},
    {"*.percona.com", "PerconaXtraDBCluster PerconaServerMongoDB PerconaPGCluster PerconaServerMySQL"},
    {"k8s.mariadb.com", "MariaDB Database"},
    {"mysql.oracle.com", "InnoDBCluster"},
    {"mongodbcommunity.mongodb.com", "MongoDBCommunity"},
    {"clickhouse.altinity.com", "ClickHouseInstallation"},
    {"elasticsearch.k8s.elastic.co", "Elasticsearch"},
    {"opensearch.*", "OpenSearchCluster"},
    {"cassandra.datastax.com", "CassandraDatacenter"},
    /* Topics and queues */
    {"kafka.strimzi.io", "Kafka KafkaNodePool KafkaTopic"},
    {"rabbitmq.com", "RabbitmqCluster Queue Vhost"},
    {"jetstream.nats.io", "Stream KeyValue ObjectStore"},
    {"cluster.redpanda.com", "Redpanda Topic"},
    /* Buckets */
    {"objectbucket.io", "ObjectBucketClaim"},
    {"objectstorage.k8s.io", "Bucket BucketClaim"},
    {"minio.min.io", "Tenant"},
    /* Cloud resources */
    {"*.services.k8s.aws", "Bucket DBInstance DBCluster Table FileSystem Queue Stream Key Repository"},
    {"*.cnrm.cloud.google.com", "StorageBucket SQLInstance SQLDatabase ComputeDisk BigQueryDataset "
                                "BigQueryTable SpannerInstance SpannerDatabase PubSubTopic"},
    {"*.azure.com", "ResourceGroup StorageAccount FlexibleServer FlexibleServersDatabase DatabaseAccount"},
    {"s3.aws.*", "Bucket"},
    {"rds.aws.*", "Instance Cluster"},
    {"storage.gcp.*", "Bucket"},
    {"sql.gcp.*", "DatabaseInstance Database"},
    {"cluster.x-k8s.io", "Cluster"},
};

static const char harmless_groups[] =
    /* Monitors */
    "monitoring.coreos.com operator.victoriametrics.com grafana.integreatly.org integreatly.org "
    "monitoring.grafana.com monitoring.googleapis.com opentelemetry.io "
    /* Routes and network policy */
    "gateway.networking.k8s.io gateway.envoyproxy.io traefik.io traefik.containo.us networking.istio.io "
    "security.istio.io route.openshift.io projectcontour.io configuration.konghq.com cilium.io "
    "policy.linkerd.io externaldns.k8s.io "
    /* Certificates, scaling and Flux's sources */
    "cert-manager.io trust.cert-manager.io autoscaling.k8s.io keda.sh source.toolkit.fluxcd.io "
    "notification.toolkit.fluxcd.io image.toolkit.fluxcd.io";

/* Of those groups, the kinds that a command may name without one. */
static const char *const harmless_kinds[] = {
    "ServiceMonitor", "PodMonitor",    "PrometheusRule",       "HTTPRoute",
    "GRPCRoute",      "IngressRoute",  "Certificate",          "CertificateRequest",
    "Issuer",         "ClusterIssuer", "VerticalPodAutoscaler"};

static bool is_harmless_group(const char *group)
{
    return is_one_of(group, harmless_groups);
}

static bool any_fits(const Words *patterns, const char *group, const char *kind)
{
    char both[512];
    snprintf(both, sizeof both, "%s/%s", group, kind);
    EACH (pattern, *patterns)
        if (fnmatch(*pattern, strchr(*pattern, '/') ? both : group, 0) == 0)
            return true;
    return false;
}

ResourceClass classify_resource(const ResourceTable *added, const char *group, const char *kind,
                                bool declares_storage)
{
    if (any_fits(&added->holding_data, group, kind))
        return RESOURCE_HOLDS_DATA;
    if (any_fits(&added->harmless, group, kind))
        return RESOURCE_HARMLESS;
    for (size_t i = 0; i < COUNT_OF(holding_data) && !declares_storage; i++)
        if (is_one_of(kind, holding_data[i].kinds) && fnmatch(holding_data[i].group, group, 0) == 0)
            return RESOURCE_HOLDS_DATA;
    if (declares_storage)
        return RESOURCE_HOLDS_DATA;
    return is_harmless_group(group) ? RESOURCE_HARMLESS : RESOURCE_NOT_JUDGED;
}

/* Whether the resource is the singular or the plural of a kind that fits the glob. */
static bool is_resource_of(const char *kind, const char *resource)
{
    static const struct {
        const char *plural, *singular;
    } endings[] = {{"", ""}, {"s", ""}, {"es", ""}, {"ies", "y"}};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        if (!ends_with(resource, endings[i].plural))
            continue;
        char singular[256];
        snprintf(singular, sizeof singular, "%.*s%s", (int)(strlen(resource) - strlen(endings[i].plural)),
                 resource, endings[i].singular);
        if (fnmatch(kind, singular, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}

static bool any_names(const Words *patterns, const char *group, const char *resource, bool wildcard_fits)
{
    EACH (pattern, *patterns) {
        const char *slash = strchr(*pattern, '/');
        char groups[256];
        snprintf(groups, sizeof groups, "%.*s", (int)strcspn(*pattern, "/"), *pattern);
        /* A bare name can be matched only to a kind that is spelt out. */
        bool fits_group = *group ? fnmatch(groups, group, 0) == 0 : slash && !strpbrk(slash, "*?[");
        if (fits_group &&
            (!slash || is_resource_of(slash + 1, resource) || (wildcard_fits && equal(resource, "*"))))
            return true;
    }
    return false;
}

bool is_harmless_resource(const ResourceTable *added, const char *group, const char *resource)
{
    if (any_names(&added->holding_data, group, resource, true))
        return false;
    for (size_t i = 0; i < COUNT_OF(harmless_kinds) && !*group; i++)
        if (is_resource_of(harmless_kinds[i], resource))
            return true;
    return any_names(&added->harmless, group, resource, false) || is_harmless_group(group);
}
