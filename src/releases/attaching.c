/* Gives each release its chart: from --rendered, from Helm's Secret, or else from the supplier. */
#include <stdlib.h>

#include "remguard/releases/release_set.h"

/* Helm uninstalls with the hooks and the manifest of the latest version. */
static bool take_secret(void *context, const cJSON *secret, const Place *place, Error *error)
{
    (void)error;
    ReleaseSet *set = context;
    const char *full_name = object_name(secret), *name = after(full_name, "sh.helm.release.v1.");
    const char *suffix = strrchr(full_name, '.');
    if (!name || suffix < name || suffix[1] != 'v')
        return true;
    int64_t version = strtoll(suffix + strlen(".v"), NULL, 10);
    const char *namespace = object_namespace(secret);
    const char *key = reference_text(&set->arena, namespace_or_default(namespace),
                                     arena_slice(tree_arena(), name, (size_t)(suffix - name)));
    const Chart *known = map_get(&set->stored_charts, key);
    if (known && known->version >= version)
        return true;
    Chart *chart = chart_from_secret(&set->resources, secret, set->live ? NULL : place);
    chart->version = version;
    release_set_keep_chart(set, chart);
    map_put(&set->stored_charts, key, chart);
    return true;
}

ObjectHandler release_set_secret_handler(ReleaseSet *set)
{
    return (ObjectHandler){.take = take_secret, .context = set};
}

/* Where its Secret is now, which a change that is still waiting doesn't alter. */
static const char *storage_namespace(const LintRelease *node)
{
    const char *stored = node->release->status.installed.storage_namespace,
               *wanted = node->release->spec.storage_namespace;
    if (*stored)
        return stored;
    return *wanted ? wanted : namespace_or_default(node->namespace);
}

static Reference stored_release(ReleaseSet *set, const LintRelease *node)
{
    const char *name = node->release->status.installed.name;
    return (Reference){storage_namespace(node), *name ? name : helm_release_name(&set->arena, node->release)};
}

static const Chart *stored_chart(ReleaseSet *set, const LintRelease *node)
{
    Reference stored = stored_release(set, node);
    return map_get(&set->stored_charts, reference_text(&set->arena, stored.namespace, stored.name));
}

References release_set_stored_releases(ReleaseSet *set, const LintReleases *nodes)
{
    References stored = {0};
    EACH (node, *nodes)
        if (!(*node)->release->spec.remote && !stored_chart(set, *node))
            PUSH_IN(&set->arena, stored, stored_release(set, *node));
    return stored;
}

static const Rendering *rendering_for(const ReleaseSet *set, const LintRelease *node)
{
    Rendering *best = NULL;
    EACH (rendering, set->renderings) {
        const Reference *wanted = &rendering->release;
        bool exact = equal(wanted->namespace, node->namespace);
        if (!equal(wanted->name, node->release->name) || !(exact || !*wanted->namespace || !*node->namespace))
            continue;
        rendering->used = true;
        best = exact || !best ? rendering : best;
    }
    return best;
}

static const char *why_unchecked(const ReleaseSet *set, const LintRelease *node)
{
    if (!set->live)
        return "its chart was not given; add --rendered NAME=FILE, or Helm's Secret with -f";
    if (node->release->spec.remote)
        return "its chart is stored in the remote cluster of its kubeConfig";
    if (!words_contain(&set->listed_namespaces, "") &&
        !words_contain(&set->listed_namespaces, storage_namespace(node)))
        return "its chart is in Helm's Secrets, and listing those is forbidden";
    return "Helm has stored no release for it, so its chart is not known";
}

LintReleases release_set_unattached(ReleaseSet *set, bool reached_only)
{
    LintReleases nodes = {0};
    EACH (node, set->nodes)
        if (!(*node)->is_attached && ((*node)->reached || !reached_only))
            PUSH_IN(&set->arena, nodes, *node);
    return nodes;
}

void release_set_attach_charts(ReleaseSet *set, const LintReleases *nodes, bool reached_only)
{
    LintReleases wanted = {0};
    EACH (entry, *nodes) {
        LintRelease *node = *entry;
        const Release *release = node->release;
        node->is_attached = true;
        node->spec = controller_spec(&node->cluster->controller, &release->spec);
        node->rendering = rendering_for(set, node);
        if (!node->rendering && !(set->live && release->spec.remote))
            node->chart = stored_chart(set, node);
        if (!node->chart && release->whole_spec &&
            (node->reached || (!reached_only && !release->is_out_of_scope)))
            PUSH_IN(&set->arena, wanted, node);
    }
    if (set->supplier.supply)
        set->supplier.supply(set->supplier.context, &wanted);
    EACH (entry, *nodes) {
        LintRelease *node = *entry;
        if (!node->chart && !node->why_unchecked && node->rendering)
            node->chart = node->rendering->chart;
        if (node->chart)
            release_set_add_children(set, node);
        else if (!node->why_unchecked)
            node->why_unchecked = why_unchecked(set, node);
    }
}
