/* A chart's own objects: which of them an uninstall deletes for good. */
#include <stdlib.h>

#include "chart_reader.h"

void chart_add_loss(Chart *chart, Loss loss)
{
    PUSH_IN(&chart->memory, chart->losses, loss);
}

static bool is_custom(const cJSON *object)
{
    const char *version = tree_text(object, "apiVersion"), *slash = strchr(version, '/');
    return slash && !is_built_in_group(arena_slice(tree_arena(), version, (size_t)(slash - version)));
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
    if (is_custom(object))
        return declares_storage(tree_member(object, "spec"))
                   ? (Loss){LOSS_VOLUMES,
                            "declares storage, and such a custom resource's volumes usually go with it",
                            false}
                   : (Loss){0};
    if (equal(kind, "PersistentVolumeClaim") ||
        (equal(kind, "PersistentVolume") &&
         equal(tree_text(object, "spec.persistentVolumeReclaimPolicy"), "Delete")))
        return (Loss){LOSS_VOLUMES, "has no helm.sh/resource-policy: keep", false};
    if (equal(kind, "CustomResourceDefinition"))
        return (Loss){LOSS_CRDS, "goes with all its objects", false};
    if (equal(kind, "Namespace"))
        return (Loss){LOSS_NAMESPACES, "goes with all that is in it", false};
    if (equal(kind, "StatefulSet") && tree_first_child(tree_at(object, "spec.volumeClaimTemplates")) &&
        equal(tree_text(object, "spec.persistentVolumeClaimRetentionPolicy.whenDeleted"), "Delete"))
        return (Loss){LOSS_VOLUMES, "has its claims deleted with it (whenDeleted: Delete)", false};
    return (Loss){0};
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

static bool take(void *context, const cJSON *object, const Place *place, Error *error)
{
    ChartReader *reader = context;
    Chart *chart = reader->chart;
    const char *kind = tree_text(object, "kind");
    const char *label = arena_format(tree_arena(), "%s/%s", kind, tree_text(object, "metadata.name"));
    EACH_CHILD (item, ends_with(kind, "List") ? tree_member(object, "items") : NULL)
        if (!take(reader, item, &(Place){place->file, GREATER(tree_line(item), place->line), false}, error))
            return false;
    hooks_note(reader, object, label);
    if (*object_annotation(object, "helm.sh/hook"))
        return true;
    if (is_release(object))
        return take_child(chart, object, place, error);
    if (strcasestr(object_annotation(object, "helm.sh/resource-policy"), "keep"))
        return true;
    Loss loss = loss_of_object(object, kind);
    if (loss.kinds)
        chart_add_loss(chart,
                       (Loss){loss.kinds, arena_format(&chart->memory, "%s %s", label, loss.text), false});
    else if (is_custom(object))
        PUSH_IN(&chart->memory, chart->not_judged, arena_text(&chart->memory, label));
    if (equal(kind, "DaemonSet") && mounts_cni_folders(object))
        chart->cni_daemon_set = arena_text(&chart->memory, label);
    return true;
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

Chart *chart_from_objects(const RenderedObjects *objects, Error *error)
{
    ChartReader reader = {.chart = xcalloc(1, sizeof(Chart))};
    reader.chart->name = "";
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
