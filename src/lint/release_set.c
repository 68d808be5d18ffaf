/* Puts releases, their charts and their children together. */
#include <stdlib.h>

#include "remguard/family.h"
#include "remguard/lint.h"

static const char *cluster_key(ReleaseSet *set, const BuiltCluster *cluster, const char *namespace,
                               const char *name)
{
    return arena_format(&set->memory, "%p %s/%s", (const void *)cluster, namespace, name);
}

static void index_node(ReleaseSet *set, LintRelease *node)
{
    const char *key = cluster_key(set, node->cluster, node->namespace, node->release->name);
    node->namesake = map_get(&set->by_key, key);
    map_put(&set->by_key, key, node);
}

static LintRelease *add_node(ReleaseSet *set, BuiltCluster *cluster, const Release *release,
                             const char *namespace)
{
    LintRelease *node = ARENA_NEW(&set->memory, LintRelease, 1);
    *node = (LintRelease){.release = release,
                          .namespace = namespace,
                          .key = reference_text(&set->memory, namespace, release->name),
                          .cluster = cluster};
    index_node(set, node);
    PUSH_IN(&set->memory, set->nodes, node);
    return node;
}

LintRelease *release_set_add_borrowed(ReleaseSet *set, const Release *release)
{
    return add_node(set, &set->alone, release, release->namespace);
}

LintRelease *release_set_add_built(ReleaseSet *set, BuiltCluster *cluster, Release *release)
{
    LintRelease *node = add_node(set, cluster, release, release->namespace);
    node->owned = release;
    return node;
}

const Chart *release_set_keep_chart(ReleaseSet *set, Chart *chart)
{
    PUSH_IN(&set->memory, set->charts, chart);
    return chart;
}

/* Versions of one object are one; manifests of one name, as in two overlays, are not. */
static void take_release(void *context, Release *release, Arrival arrival, cJSON *copy)
{
    (void)copy;
    ReleaseSet *set = context;
    Arena *arena = &set->memory;
    const char *identity =
        arena_format(arena, "%s/%s %s", release->namespace, release->name,
                     *release->uid ? release->uid
                                   : arena_format(arena, "%s:%zu", release->place.file, release->place.line));
    LintRelease *node = map_get(&set->by_identity, identity);
    if (!node) {
        node = add_node(set, &set->alone, release, arena_text(arena, release->namespace));
        map_put(&set->by_identity, identity, node);
    }
    node->deleted |= arrival.deleted;
    if (node->owned && release_order(release, node->release) < 0) {
        release_free(release);
        return;
    }
    if (set->live)
        release->place = (Place){0};
    release_free(node->owned);
    node->release = node->owned = release;
}

/* Helm uninstalls with the hooks and the manifest of the latest version. */
static bool take_secret(void *context, const cJSON *secret, const Place *place, Error *error)
{
    (void)error;
    ReleaseSet *set = context;
    const char *full_name = tree_text(secret, "metadata.name"),
               *name = after(full_name, "sh.helm.release.v1.");
    const char *suffix = strrchr(full_name, '.');
    if (!name || suffix < name || suffix[1] != 'v')
        return true;
    int64_t version = strtoll(suffix + strlen(".v"), NULL, 10);
    const char *namespace = tree_text(secret, "metadata.namespace");
    const char *key = reference_text(&set->memory, namespace_or_default(namespace),
                                     arena_slice(tree_arena(), name, (size_t)(suffix - name)));
    const Chart *known = map_get(&set->stored_charts, key);
    if (known && known->version >= version)
        return true;
    Chart *chart = chart_from_secret(secret, set->live ? NULL : place);
    chart->version = version;
    release_set_keep_chart(set, chart);
    map_put(&set->stored_charts, key, chart);
    return true;
}

Receiver release_set_receiver(ReleaseSet *set)
{
    return (Receiver){.context = set, .take_release = take_release};
}

ObjectHandler release_set_secret_handler(ReleaseSet *set)
{
    return (ObjectHandler){.take = take_secret, .context = set};
}

static size_t shared_start(const char *a, const char *b)
{
    size_t length = 0;
    while (a && b && a[length] && a[length] == b[length])
        length++;
    return length;
}

/* Files that were read alone may hold one name several times, as for stage and prod. The nearest is meant. */
static LintRelease *nearest(LintRelease *candidates, const LintRelease *to)
{
    enum { MOST_COMPARED = 200 };
    const char *file = to->release->place.file;
    LintRelease *best = candidates;
    for (size_t i = 0; candidates && i < MOST_COMPARED; i++, candidates = candidates->namesake)
        if (shared_start(candidates->release->place.file, file) >
            shared_start(best->release->place.file, file))
            best = candidates;
    return best;
}

static LintRelease *find_near(ReleaseSet *set, const LintRelease *node, const char *namespace,
                              const char *name)
{
    return nearest(map_get(&set->by_key, cluster_key(set, node->cluster, namespace, name)), node);
}

static void adopt(ReleaseSet *set, LintRelease *parent, LintRelease *child)
{
    if (!parent || !child || parent == child || child->last_parent == parent)
        return;
    child->last_parent = parent;
    child->kept = child->release->kept;
    PUSH_IN(&set->memory, parent->children, child);
}

static void drop_deleted(ReleaseSet *set)
{
    size_t kept = 0;
    map_free(&set->by_key);
    EACH (node, set->nodes) {
        if ((*node)->deleted) {
            release_free((*node)->owned);
            continue;
        }
        index_node(set, *node);
        set->nodes.items[kept++] = *node;
    }
    set->nodes.count = kept;
}

static void link_cluster(ReleaseSet *set, LintRelease *const *nodes, size_t count)
{
    FamilyMembers members = {0};
    for (size_t i = 0; i < count; i++)
        PUSH(members,
             (FamilyMember){.key = family_key(&set->memory, nodes[i]->namespace, nodes[i]->release->name),
                            .release = nodes[i]->release,
                            .exists = true});
    family_link(&set->memory, &members);
    EACH (member, members) {
        LintRelease *child = nodes[member - members.items];
        if (member->parent)
            adopt(set, nearest(nodes[member->parent - members.items], child), child);
    }
    free(members.items);
}

void release_set_link(ReleaseSet *set)
{
    drop_deleted(set);
    /* The releases of a cluster were added together. */
    for (size_t start = 0, end = 0; start < set->nodes.count; start = end) {
        while (end < set->nodes.count && set->nodes.items[end]->cluster == set->nodes.items[start]->cluster)
            end++;
        link_cluster(set, set->nodes.items + start, end - start);
    }
}

const LintReleases *children_of(const LintRelease *node)
{
    return &node->children;
}

void release_set_select(ReleaseSet *set, const Selection *selection, bool *matched)
{
    LintReleases asked = {0};
    EACH (node, set->nodes) {
        Reference subject = {(*node)->namespace, (*node)->release->name};
        bool is_child_in_a_chart = !(*node)->owned && (*node)->last_parent;
        (*node)->selected = !(is_child_in_a_chart && selection->no_children && !selection->names.count) &&
                            selection_matches(selection, subject, (*node)->release, matched);
        if ((*node)->selected)
            PUSH_IN(&set->memory, asked, *node);
    }
    LintReleases reached = releases_in_post_order(set, &asked, children_of);
    EACH (node, reached) {
        (*node)->reached = true;
        (*node)->selected |= !selection->no_children;
    }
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
    return (Reference){storage_namespace(node),
                       *name ? name : helm_release_name(&set->memory, node->release)};
}

static const Chart *stored_chart(ReleaseSet *set, const LintRelease *node)
{
    Reference stored = stored_release(set, node);
    return map_get(&set->stored_charts, reference_text(&set->memory, stored.namespace, stored.name));
}

References release_set_stored_releases(ReleaseSet *set, const LintReleases *nodes)
{
    References stored = {0};
    EACH (node, *nodes)
        if (!(*node)->release->spec.remote && !stored_chart(set, *node))
            PUSH_IN(&set->memory, stored, stored_release(set, *node));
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

static void adopt_children(ReleaseSet *set, LintRelease *node)
{
    const char *target = *node->spec.target_namespace ? node->spec.target_namespace : node->namespace;
    EACH (entry, node->chart->children) {
        const Release *child = *entry;
        const char *namespace = *child->namespace ? child->namespace : target;
        LintRelease *known = find_near(set, node, namespace, child->name);
        if (!known && !*child->namespace)
            known = find_near(set, node, "", child->name);
        if (!known) {
            known = add_node(set, node->cluster, child, namespace);
            known->depth = node->depth + 1;
        }
        known->reached |= node->reached;
        adopt(set, node, known);
        /* Helm goes by the manifest that it stored, and not by the live object. */
        known->kept = child->kept;
    }
}

LintReleases release_set_unattached(ReleaseSet *set, bool reached_only)
{
    LintReleases nodes = {0};
    EACH (node, set->nodes)
        if (!(*node)->is_attached && ((*node)->reached || !reached_only))
            PUSH_IN(&set->memory, nodes, *node);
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
        if (!node->chart && release->whole_spec && (node->reached || !reached_only))
            PUSH_IN(&set->memory, wanted, node);
    }
    if (set->supplier.supply)
        set->supplier.supply(set->supplier.context, &wanted);
    EACH (entry, *nodes) {
        LintRelease *node = *entry;
        if (!node->chart && !node->why_unchecked && node->rendering)
            node->chart = node->rendering->chart;
        if (node->chart)
            adopt_children(set, node);
        else if (!node->why_unchecked)
            node->why_unchecked = why_unchecked(set, node);
    }
}

void release_set_free(ReleaseSet *set)
{
    EACH (node, set->nodes)
        release_free((*node)->owned);
    EACH (chart, set->charts)
        chart_free(*chart);
    map_free(&set->by_key);
    map_free(&set->by_identity);
    built_free(&set->alone);
    map_free(&set->stored_charts);
    arena_free(&set->memory);
}

LintReleases releases_in_post_order(ReleaseSet *set, const LintReleases *starts,
                                    const LintReleases *(*edges)(const LintRelease *))
{
    typedef struct {
        LintRelease *node;
        const LintReleases *edges;
        size_t next;
    } Step;
    LIST_OF(Step) path = {0};
    LintReleases order = {0};
    unsigned visit = ++set->visits;
    PUSH(path, (Step){NULL, starts, 0});
    while (path.count) {
        Step *step = &path.items[path.count - 1];
        if (step->next == step->edges->count) {
            if (step->node)
                PUSH_IN(&set->memory, order, step->node);
            path.count--;
            continue;
        }
        LintRelease *node = step->edges->items[step->next++];
        if (node->visit != visit)
            PUSH(path, (Step){node, edges(node), 0});
        node->visit = visit;
    }
    free(path.items);
    return order;
}
