/* A chart's own objects: which of them an uninstall deletes for good. */
#include <stdlib.h>

#include "chart_reader.h"

void chart_add_loss(Chart *chart, Loss loss)
{
    PUSH_IN(&chart->memory, chart->losses, loss);
}

/* NULL for a built-in one. */
static const char *custom_group(const cJSON *object)
{
    const char *version = tree_text(object, "apiVersion"), *slash = strchr(version, '/');
    const char *group = slash ? arena_slice(tree_arena(), version, (size_t)(slash - version)) : "";
    return is_built_in_group(group) ? NULL : group;
}

static bool mounts_cni_folders(const cJSON *daemon_set)
{
    EACH_CHILD (volume, tree_at(daemon_set, "spec.template.spec.volumes")) {
        const char *path = tree_text(volume, "hostPath.path");
        if (strstr(path, "/cni/net.d") || strstr(path, "/cni/bin") ||
            is_one_of(path, "/etc/cni /etc/cni/ /opt/cni /opt/cni/"))
            return true;
    }
    return false;
}

static Loss loss_of_object(const cJSON *object, const char *kind)
{
    if (is_release(object))
        return (Loss){.kinds = LOSS_RELEASES, .text = "is uninstalled when it is deleted"};
    const char *group = custom_group(object);
    if (group && declares_storage(tree_member(object, "spec")))
        return (Loss){.kinds = LOSS_VOLUMES,
                      .text = "declares storage, and such a custom resource's volumes usually go with it",
                      .group = group,
                      .of_dependents = true};
    if (group)
        return (Loss){.text = "holds data", .group = group};
    if (equal(kind, "PersistentVolumeClaim") ||
        (equal(kind, "PersistentVolume") &&
         equal(tree_text(object, "spec.persistentVolumeReclaimPolicy"), "Delete")))
        return (Loss){.kinds = LOSS_VOLUMES, .text = "has no helm.sh/resource-policy: keep"};
    if (equal(kind, "CustomResourceDefinition"))
        return (Loss){.kinds = LOSS_CRDS, .text = "goes with all its objects"};
    if (equal(kind, "Namespace"))
        return (Loss){.kinds = LOSS_NAMESPACES, .text = "goes with all that is in it"};
    if (equal(kind, "StatefulSet") && tree_first_child(tree_at(object, "spec.volumeClaimTemplates")) &&
        equal(tree_text(object, "spec.persistentVolumeClaimRetentionPolicy.whenDeleted"), "Delete"))
        return (Loss){.kinds = LOSS_VOLUMES,
                      .text = "has its claims deleted with it (whenDeleted: Delete)",
                      .of_dependents = true};
    /* They are listed so that a later chart is seen to have them still. */
    return (Loss){.text = is_one_of(kind, "StatefulSet PersistentVolume") ? "" : NULL};
}

static const char *hook_loss_text(HookEvents events)
{
    bool is_of_both = events.occasions & AT_INSTALL_HOOKS && events.occasions & AT_UPGRADE_HOOKS;
    return arena_format(
        tree_arena(),
        "is %s %s hook, which Helm deletes and makes anew each time, whatever its resource-policy",
        is_of_both ? "an" : "a", is_of_both ? "install and upgrade" : events.event);
}

static bool has_resource_policy(const cJSON *object)
{
    return object_has_annotation(object, "helm.sh/resource-policy");
}

/* An upgrade or a rollback reads the policy of the object itself, and heeds only the exact word. */
static Occasions deleted_at(const cJSON *object, const cJSON *document)
{
    return AT_CLEANUP | (has_resource_policy(document) ? 0U : AT_UNINSTALL) |
           (equal(object_annotation(object, "helm.sh/resource-policy"), "keep") ? 0U : AT_DROP);
}

static void note_object(Chart *chart, const cJSON *object, const cJSON *document, const char *label,
                        HookEvents events)
{
    Arena *arena = &chart->memory;
    const char *kind = tree_text(object, "kind");
    Loss loss = loss_of_object(object, kind);
    loss.occasions = events.is_hook ? hook_replaced_at(document, events) : deleted_at(object, document);
    if (!loss.text || !loss.occasions)
        return;
    loss.is_unplaced = is_one_of(kind, "PersistentVolumeClaim StatefulSet") && !*object_namespace(object);
    loss.object = arena_text(arena, label);
    loss.text = arena_format(arena, "%s %s", label, events.is_hook ? hook_loss_text(events) : loss.text);
    if (loss.group) {
        loss.group = arena_text(arena, loss.group);
        loss.kind = arena_text(arena, kind);
    }
    chart_add_loss(chart, loss);
}

static bool take_child(Chart *chart, const cJSON *object, const Place *place, Error *error)
{
    Release *child = release_decode(object, &(Reading){.place = place, .error = error});
    if (!child)
        return false;
    release_locate_settings(child, object, place->file);
    child->whole_spec = tree_clone(&child->memory, tree_member(object, "spec"));
    PUSH_IN(&chart->memory, chart->children, child);
    return true;
}

bool is_list(const cJSON *object)
{
    return ends_with(tree_text(object, "kind"), "List") && tree_member(object, "items");
}

/* Helm reads its annotations at the top of a stored document. The controller unpacks a List before Helm
 * stores it, so only a hook, or a release that Helm's own CLI installed, can still be one. */
static bool take_object(ChartReader *reader, const cJSON *object, const cJSON *document, const Place *place,
                        Error *error)
{
    Chart *chart = reader->chart;
    const char *kind = tree_text(object, "kind");
    if (is_list(object)) {
        EACH_CHILD (item, tree_member(object, "items"))
            if (!take_object(reader, item, reader->is_stored || is_hook(document) ? document : item,
                             &(Place){place->file, GREATER(tree_line(item), place->line), false}, error))
                return false;
        return true;
    }
    const char *label = arena_format(tree_arena(), "%s/%s", kind, object_name(object));
    HookEvents events = hook_events(document);
    if (events.is_dropped || (events.is_hook && reader->is_past_hooks))
        return true;
    chart->hooks |= events.occasions;
    hooks_note(reader, object, label, events);
    if (is_release(object) && !events.is_hook)
        return take_child(chart, object, place, error);
    note_object(chart, object, document, label, events);
    if (!events.is_hook && !has_resource_policy(document) && equal(kind, "DaemonSet") &&
        mounts_cni_folders(object))
        chart->cni_daemon_set = arena_text(&chart->memory, label);
    return true;
}

static bool take(void *reader, const cJSON *object, const Place *place, Error *error)
{
    return take_object(reader, object, object, place, error);
}

bool chart_read_manifests(ChartReader *reader, const char *name, const char *text, size_t length,
                          Error *error)
{
    return input_read_bytes(name, text, length,
                            &(ObjectHandler){.take = take, .context = reader, .keeps_lists_whole = true},
                            error);
}

void chart_finish(ChartReader *reader)
{
    hooks_judge(reader);
    map_free(&reader->deleters);
    arena_free(&reader->scratch);
}

Chart *chart_from_objects(const ResourceTable *added, const RenderedObjects *objects, Error *error)
{
    ChartReader reader = {.chart = xcalloc(1, sizeof(Chart)), .resources = added};
    const char *template = objects->count ? objects->items[0].template : "";
    reader.chart->name =
        arena_slice(&reader.chart->memory, template, strchr(template, '/') ? strcspn(template, "/") : 0);
    ArenaMark mark = arena_mark(tree_arena());
    bool ok = true;
    EACH (rendered, *objects)
        ok = ok && take(&reader, rendered->object, &rendered->place, error);
    chart_finish(&reader);
    arena_rewind(tree_arena(), mark);
    if (ok)
        return reader.chart;
    chart_free(reader.chart);
    return NULL;
}

void chart_free(Chart *chart)
{
    if (!chart)
        return;
    EACH (child, chart->children)
        release_free(*child);
    arena_free(&chart->memory);
    free(chart);
}
