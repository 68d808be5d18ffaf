#include "decode.h"

static void decode_conditions(Release *release, const Field *status)
{
    Field conditions = field_array(status, "conditions");
    bool uninstall_remediates = release->status.legacy && !release->deletion_asked;
    EACH_CHILD (element, conditions.node) {
        Field condition = field_element(&conditions, element);
        const char *value = field_choice(&condition, "status", "True False Unknown");
        const char *type = keep(release, field_required(&condition, "type"));
        const char *reason = keep(release, field_text(&condition, "reason"));
        const char *text = field_message(&condition, "message", &release->arena);
        PUSH_IN(&release->arena, release->status.conditions,
                (Condition){
                    .type = type,
                    .reason = reason,
                    .message = message_of_condition(type, reason, text, uninstall_remediates),
                    .changed = field_time(&condition, "lastTransitionTime"),
                    .generation = field_integer(&condition, "observedGeneration", -1, release->generation),
                    .is_true = equal(value, "True"),
                    .is_false = equal(value, "False"),
                });
    }
}

static Snapshot decode_snapshot(Release *release, const Field *entry)
{
    Time deployed = field_time(entry, "lastDeployed"), deleted = field_time(entry, "deleted");
    Snapshot snapshot = {
        .status = keep(release, field_text(entry, "status")),
        .action = keep(release, field_text(entry, "action")),
        .version = field_integer(entry, "version", 0, 0),
        .first_deployed = field_time(entry, "firstDeployed"),
        .started = deployed,
        .latest = GREATER(deployed, deleted),
    };
    Field tests = field_object(entry, "testHooks");
    EACH_CHILD (member, tests.node) {
        Field test = field_child(&tests, member);
        snapshot.failed_test |= equal(field_any_text(&test, "phase"), "Failed");
    }
    return snapshot;
}

static int newest_first(const void *a, const void *b)
{
    return ORDER(((const Snapshot *)b)->version, ((const Snapshot *)a)->version);
}

static void decode_history(Release *release, const Field *status)
{
    Field history = field_array(status, "history");
    bool numbered = true;
    ReleaseTarget *installed = &release->status.installed;
    *installed = (ReleaseTarget){keep(release, field_text(status, "storageNamespace")), "", "", ""};
    int64_t newest = -1;
    EACH_CHILD (element, history.node) {
        Field entry = field_element(&history, element);
        Snapshot snapshot = decode_snapshot(release, &entry);
        if (snapshot.version > newest) {
            newest = snapshot.version;
            installed->namespace = keep(release, field_text(&entry, "namespace"));
            installed->name = keep(release, field_text(&entry, "name"));
            installed->chart = keep(release, field_text(&entry, "chartName"));
        }
        numbered &= snapshot.version > 0;
        PUSH_IN(&release->arena, release->status.history, snapshot);
    }
    if (numbered)
        SORT(release->status.history, newest_first);
}

/* An entry's id is NAMESPACE_NAME_GROUP_KIND. */
static void decode_inventory(Release *release, const Field *status)
{
    static const char suffix[] = "_" HELM_GROUP "_HelmRelease";
    Field inventory = field_object(status, "inventory");
    Field entries = field_array(&inventory, "entries");
    EACH_CHILD (element, entries.node) {
        /* A record needs none of the chart's other objects. */
        const char *other = tree_text(element, "id");
        if (*other && !ends_with(other, suffix))
            continue;
        Field entry = field_element(&entries, element);
        const char *id = field_text(&entry, "id");
        if (!ends_with(id, suffix))
            continue;
        char *namespace = arena_slice(&release->arena, id, strlen(id) - strlen(suffix));
        char *gap = strchr(namespace, '_');
        if (!gap)
            continue;
        *gap = '\0';
        PUSH_IN(&release->arena, release->status.children,
                (Reference){*namespace ? namespace : release->namespace, gap + 1});
    }
}

void decode_status(Release *release, const Field *root)
{
    Field fields = field_object(root, "status");
    Status *status = &release->status;
    status->given = fields.node != NULL;
    decode_history(release, &fields);
    decode_inventory(release, &fields);
    status->install_failures = field_integer(&fields, "installFailures", 0, 0);
    status->upgrade_failures = field_integer(&fields, "upgradeFailures", 0, 0);
    status->attempted_generation = field_integer(&fields, "lastAttemptedGeneration", 0, 0);
    status->was_forced = *field_text(&fields, "lastHandledForceAt") != '\0';
    const char *last = field_text(&fields, "lastAttemptedReleaseAction");
    if (equal(last, "install"))
        status->last_action = ACTION_INSTALL;
    else if (equal(last, "upgrade"))
        status->last_action = ACTION_UPGRADE;
    /* A later controller's status can be read through the old API version, and the other way round. */
    bool modern_fields = *last || status->history.count;
    bool old_fields = field_member(&fields, "lastReleaseRevision").node != NULL;
    status->legacy = !modern_fields && (old_fields || ends_with(field_text(root, "apiVersion"), "/v2beta1"));
    decode_conditions(release, &fields);
    status->observed_generation =
        field_integer(&fields, "observedGeneration", -1, status->conditions.count ? release->generation : -1);
}
