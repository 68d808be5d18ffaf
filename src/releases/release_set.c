/* The releases that lint judges, and which of them installed which. */
#include <stdlib.h>

#include "remguard/flux/family.h"
#include "remguard/releases/release_set.h"

static const char *cluster_key(ReleaseSet *set, const BuiltCluster *cluster, const char *namespace,
                               const char *name)
{
    return arena_format(&set->arena, "%p %s/%s", (const void *)cluster, namespace, name);
}

static void index_node(ReleaseSet *set, LintRelease *node)
{
    const char *key = cluster_key(set, node->cluster, node->namespace, node->release->name);
    node->same_name = map_get(&set->by_key, key);
    map_put(&set->by_key, key, node);
}

static LintRelease *add_node(ReleaseSet *set, BuiltCluster *cluster, const Release *release,
                             const char *namespace)
{
    LintRelease *node = ARENA_NEW(&set->arena, LintRelease, 1);
    *node = (LintRelease){.release = release,
                          .namespace = namespace,
                          .key = reference_text(&set->arena, namespace, release->name),
                          .cluster = cluster};
    index_node(set, node);
    PUSH_IN(&set->arena, set->nodes, node);
    return node;
}

LintRelease *release_set_add_borrowed(ReleaseSet *set, const Release *release)
{
    return add_node(set, &set->loose_manifests, release, release->namespace);
}

LintRelease *release_set_add_built(ReleaseSet *set, BuiltCluster *cluster, Release *release)
{
    LintRelease *node = add_node(set, cluster, release, release->namespace);
    node->owned = release;
    return node;
}

const Chart *release_set_keep_chart(ReleaseSet *set, Chart *chart)
{
    PUSH_IN(&set->arena, set->charts, chart);
    return chart;
}

/* Versions of one object are one; manifests of one name, as in two overlays, are not. */
static void take_release(void *context, Release *release, Arrival arrival, cJSON *copy)
{
    (void)copy;
    ReleaseSet *set = context;
    Arena *arena = &set->arena;
    const char *identity =
        arena_format(arena, "%s/%s %s", release->namespace, release->name,
                     *release->uid ? release->uid
                                   : arena_format(arena, "%s:%zu", release->place.file, release->place.line));
    LintRelease *node = map_get(&set->by_identity, identity);
    if (!node) {
        node = add_node(set, &set->loose_manifests, release, arena_text(arena, release->namespace));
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

Receiver release_set_receiver(ReleaseSet *set)
{
    return (Receiver){.context = set, .take_release = take_release};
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
    for (size_t i = 0; candidates && i < MOST_COMPARED; i++, candidates = candidates->same_name)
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
    PUSH_IN(&set->arena, parent->children, child);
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
             (FamilyMember){.key = family_key(&set->arena, nodes[i]->namespace, nodes[i]->release->name),
                            .release = nodes[i]->release,
                            .exists = true});
    family_link(&set->arena, &members);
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
        (*node)->selected = !(*node)->release->is_out_of_scope &&
                            !(is_child_in_a_chart && selection->no_children && !selection->names.count) &&
                            selection_matches(selection, subject, (*node)->release, matched);
        if ((*node)->selected)
            PUSH_IN(&set->arena, asked, *node);
    }
    LintReleases reached = releases_in_post_order(set, &asked, children_of);
    EACH (node, reached) {
        (*node)->reached = true;
        (*node)->selected |= !selection->no_children;
    }
}

const char *target_namespace_of(const LintRelease *node)
{
    return *node->spec.target_namespace ? node->spec.target_namespace : node->namespace;
}

void release_set_add_children(ReleaseSet *set, LintRelease *node)
{
    EACH (entry, node->chart->children) {
        const Release *child = *entry;
        const char *namespace = *child->namespace ? child->namespace : target_namespace_of(node);
        LintRelease *known = find_near(set, node, namespace, child->name);
        if (!known && !*child->namespace)
            known = find_near(set, node, "", child->name);
        if (!known) {
            known = add_node(set, node->cluster, child, namespace);
            known->depth = node->depth + 1;
        }
        known->reached |= node->reached;
        adopt(set, node, known);
        known->as_rendered = child;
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
    built_free(&set->loose_manifests);
    map_free(&set->stored_charts);
    arena_free(&set->arena);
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
                PUSH_IN(&set->arena, order, step->node);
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
