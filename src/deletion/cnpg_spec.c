/* What CloudNativePG's webhook asks of a Cluster's spec, whatever that was before. Only the rules for
 * everyday settings are known here. */
#include <ctype.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>

#include "cascade.h"

#define PARAMETER(name) "postgresql.parameters." name

/* Globs. The webhook has no rule for these, or only those of this file and of webhooks.c. */
static const char known_settings[] =
    "instances imageName imageCatalogRef.* imagePullSecrets imagePullPolicy superuserSecret.name "
    "affinity.podAntiAffinityType affinity.tolerations postgresql.pg_hba storage.* walStorage.* "
    "resources.*.cpu resources.*.memory minSyncReplicas maxSyncReplicas primaryUpdateStrategy "
    "primaryUpdateMethod postgresUID postgresGID managed.roles monitoring.* logLevel description "
    "inheritedMetadata.* enableSuperuserAccess enablePDB priorityClassName schedulerName *Delay "
    "smartShutdownTimeout nodeMaintenanceWindow.* topologySpreadConstraints envFrom affinity.nodeSelector.* "
    "affinity.nodeAffinity.* affinity.topologyKey affinity.enablePodAntiAffinity backup.target "
    "backup.retentionPolicy postgresql.shared_preload_libraries postgresql.pg_ident postgresql.parameters.*";

/* The operator sets these itself, or holds them against other settings. */
static const char checked_parameters[] =
    "allow_system_table_mods archive_cleanup_command archive_command archive_mode bonjour* cluster_name "
    "*_file *_directory data_sync_retry event_source hot_standby* jit_provider listen_addresses "
    "log_destination log_file* log_rotation_* log_truncate_on_rotation logging_collector "
    "pg_failover_slots.* port primary_* recovery_end_command recovery_min_apply_delay recovery_target* "
    "restart_after_crash restore_command shared_preload_libraries ssl ssl_passphrase_* "
    "ssl_prefer_server_ciphers sync_replication_slots synchronized_standby_slots synchronous_standby_names "
    "syslog_* temp_tablespaces unix_socket_* wal_log_hints";

static bool fits_any(Arena *arena, const char *text, const char *globs)
{
    Words patterns = words_split(arena, globs, " ");
    return ANY(pattern, patterns, fnmatch(*pattern, text, 0) == 0);
}

static bool is_known_setting(Arena *arena, const char *path, const cJSON *value)
{
    const char *parameter = after(path, "spec." PARAMETER(""));
    return fits_any(arena, or_else(after(path, "spec."), ""), known_settings) &&
           !strstr(tree_text(value, ""), "${") &&
           !ANY_CHILD(line, value, strstr(tree_text(line, ""), "${")) &&
           !(parameter && fits_any(arena, parameter, checked_parameters));
}

const char *cnpg_unproved_setting(Arena *arena, const cJSON *before, const cJSON *later, const char *path)
{
    const cJSON *sides[] = {later, before};
    if (tree_equal(before, later))
        return NULL;
    if (!ANY_ROW(side, sides, cJSON_IsObject(*side)))
        return is_known_setting(arena, path, later) ? NULL : path;
    EACH_ROW (side, sides)
        EACH_CHILD (member, cJSON_IsObject(*side) ? *side : NULL) {
            const char *found = cnpg_unproved_setting(arena, tree_member(before, member->string),
                                                      tree_member(later, member->string),
                                                      arena_format(arena, "%s.%s", path, member->string));
            if (found)
                return found;
        }
    return NULL;
}

static double number_or(const cJSON *spec, const char *path, double otherwise)
{
    const cJSON *node = tree_at(spec, path);
    return node ? quantity_of(node) : otherwise;
}

/* NAN for none, as which zero counts too. Only these amounts come in thousandths. */
static double amount_at(const cJSON *spec, const char *path)
{
    const char *text = tree_text(spec, path);
    double amount = ends_with(text, "m") ? strtod(text, NULL) / 1000 : number_or(spec, path, NAN);
    return amount > 0 ? amount : NAN;
}

/* In bytes, as the webhook reads it: a bare number is in MB. Negative for what it can't read. */
static double memory_at(const cJSON *spec, const char *path, double otherwise)
{
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    const char *text = tree_text(spec, path);
    char *unit = NULL;
    double number = strtod(text, &unit);
    if (!*text || strstr(text, "${"))
        return *text ? NAN : otherwise;
    unit += strspn(unit, " ");
    const char *const *found = FIND_ROW(row, units,
                                        equal(*row, !*unit              ? "MB"
                                                    : equal(unit, "KB") ? "kB"
                                                                        : unit));
    return found && unit != text ? number * pow(1024, (double)(found - units)) : -1;
}

static const char *invalid_in_memory(const cJSON *spec)
{
    const double megabyte = 1024 * 1024;
    double buffers = memory_at(spec, PARAMETER("shared_buffers"), NAN),
           least = memory_at(spec, PARAMETER("min_wal_size"), 80 * megabyte),
           most = memory_at(spec, PARAMETER("max_wal_size"), 1024 * megabyte),
           memory = amount_at(spec, "resources.requests.memory"), disk = amount_at(spec, "walStorage.size");
    bool has_huge_pages =
        ANY_CHILD(side, tree_member(spec, "resources"),
                  ANY_CHILD(amount, side, after(or_else(amount->string, ""), "hugepages-")));
    if (amount_at(spec, "resources.requests.cpu") > amount_at(spec, "resources.limits.cpu") ||
        memory > amount_at(spec, "resources.limits.memory"))
        return "spec.resources.requests";
    if (buffers < 0 || (buffers > memory && !has_huge_pages))
        return "spec." PARAMETER("shared_buffers");
    if (most < 0 || memory_at(spec, PARAMETER("max_wal_size"), NAN) >= disk)
        return "spec." PARAMETER("max_wal_size");
    return least < 0 || (most > 0 && least >= most) || memory_at(spec, PARAMETER("min_wal_size"), NAN) >= disk
               ? "spec." PARAMETER("min_wal_size")
               : NULL;
}

static const char *invalid_in_replicas(const cJSON *spec)
{
    const cJSON *synchronous = tree_at(spec, "postgresql.synchronous");
    double instances = number_or(spec, "instances", 1), most = number_or(spec, "maxSyncReplicas", 0),
           others = cJSON_GetArraySize(tree_member(synchronous, "standbyNamesPre")) +
                    cJSON_GetArraySize(tree_member(synchronous, "standbyNamesPost"));
    if (most >= instances || number_or(synchronous, "number", NAN) >= instances + others ||
        (instances < 2 && equal(tree_text(spec, "primaryUpdateStrategy"), "supervised")) ||
        (instances > 1 && is_one_of(tree_text(spec, PARAMETER("wal_log_hints")), "off false no 0")))
        return "spec.instances";
    if (number_or(spec, "minSyncReplicas", 0) > most || (synchronous && most > 0))
        return "spec.maxSyncReplicas";
    return NULL;
}

static bool has_invalid_role(const cJSON *roles)
{
    EACH_CHILD (role, roles) {
        const char *name = tree_text(role, "name");
        if (is_one_of(name, "postgres streaming_replica") || after(name, "pg_") || after(name, "cnpg_") ||
            role != FIND_CHILD(first, roles, equal(tree_text(first, "name"), name)) ||
            number_or(role, "connectionLimit", 0) < -1 ||
            (cJSON_IsTrue(tree_member(role, "disablePassword")) && tree_member(role, "passwordSecret")))
            return true;
    }
    return false;
}

static bool has_invalid_toleration(const cJSON *tolerations)
{
    EACH_CHILD (toleration, tolerations) {
        const char *effect = tree_text(toleration, "effect"), *comparison = tree_text(toleration, "operator");
        bool is_sound = equal(comparison, "Exists")
                            ? !*tree_text(toleration, "value")
                            : *tree_text(toleration, "key") && (!*comparison || equal(comparison, "Equal"));
        if (!is_sound || (*effect && !is_one_of(effect, "NoSchedule PreferNoSchedule NoExecute")) ||
            (tree_member(toleration, "tolerationSeconds") && !equal(effect, "NoExecute")))
            return true;
    }
    return false;
}

/* A word that is not among its choices, or a quantity with a unit that is none. */
static const char *invalid_in_words(const cJSON *spec)
{
    static const char units[] = "m k M G T P E Ki Mi Gi Ti Pi Ei";
    static const struct {
        const char *path, *choices;
    } rows[] = {{"spec.logLevel", "error warning info debug trace"},
                {"spec.backup.target", "primary prefer-standby"},
                {"spec.primaryUpdateMethod", "switchover restart"},
                {"spec.primaryUpdateStrategy", "unsupervised supervised"},
                {"spec.imagePullPolicy", "Always Never IfNotPresent"},
                {"spec.affinity.podAntiAffinityType", "preferred required"},
                {"spec." PARAMETER("wal_level"), "minimal replica logical"},
                {"spec.storage.size", units},
                {"spec.walStorage.size", units},
                {"spec.resources.requests.cpu", units},
                {"spec.resources.requests.memory", units},
                {"spec.resources.limits.cpu", units},
                {"spec.resources.limits.memory", units}};
    EACH_ROW (row, rows) {
        const char *word = tree_text(spec, after(row->path, "spec."));
        word += row->choices == units ? strspn(word, DIGITS ".") : 0;
        if (*word && !strstr(word, "${") && !is_one_of(word, row->choices))
            return row->path;
    }
    return NULL;
}

const char *cnpg_invalid_setting(const cJSON *spec)
{
    const char *image = path_base(tree_text(spec, "imageName")), *tag = image + strcspn(image, ":@"),
               *retention = tree_text(spec, "backup.retentionPolicy");
    size_t digits = strspn(retention, DIGITS);
    if (*image && (tree_member(spec, "imageCatalogRef") ||
                   (!strstr(image, "${") && (*tag != ':' || !isdigit((unsigned char)tag[1])))))
        return "spec.imageName";
    if (has_invalid_toleration(tree_at(spec, "affinity.tolerations")))
        return "spec.affinity.tolerations";
    if (*retention && !strstr(retention, "${") &&
        (!digits || *retention == '0' || !is_one_of(retention + digits, "d w m")))
        return "spec.backup.retentionPolicy";
    if (has_invalid_role(tree_at(spec, "managed.roles")))
        return "spec.managed.roles";
    return or_else(invalid_in_words(spec), or_else(invalid_in_replicas(spec), invalid_in_memory(spec)));
}
