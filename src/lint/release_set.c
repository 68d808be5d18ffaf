/* Puts releases, their charts and their children together. */
#include <stdlib.h>

#include "remguard/lint.h"

static Node *add_node(Estate *estate, const Release *release, const char *namespace)
{
    Node *node = ARENA_NEW(&estate->memory, Node, 1);
    node->release = release;
    node->namespace = namespace;
    node->key = reference_text(&estate->memory, namespace, release->name);
    map_put(&estate->by_key, node->key, node);
    PUSH_IN(&estate->memory, estate->nodes, node);
    return node;
}

Node *estate_borrow(Estate *estate, const Release *release)
{
    return add_node(estate, release, release->namespace);
}

/* Pictures of one release are one; manifests of one name, as in two overlays, are not. */
static void take_release(Estate *estate, Release *release)
{
    Arena *arena = &estate->memory;
    const char *identity =
        arena_format(arena, "%s/%s %s", release->namespace, release->name,
                     *release->uid ? release->uid
                                   : arena_format(arena, "%s:%zu", release->place.file, release->place.line));
    Node *node = map_get(&estate->by_identity, identity);
    if (!node) {
        node = add_node(estate, release, arena_text(arena, release->namespace));
        map_put(&estate->by_identity, identity, node);
    } else if (picture_order(release, node->release) < 0) {
        release_free(release);
        return;
    }
    if (estate->live)
        release->place = (Place){0};
    release_free(node->owned);
    node->release = node->owned = release;
}

/* Helm uninstalls with the hooks and the manifest of the latest version. */
static void take_secret(Estate *estate, const cJSON *secret, const Place *place)
{
    const char *full_name = tree_text(secret, "metadata.name"),
               *name = after(full_name, "sh.helm.release.v1.");
    const char *suffix = strrchr(full_name, '.');
    if (!name || suffix < name || suffix[1] != 'v')
        return;
    int64_t version = strtoll(suffix + strlen(".v"), NULL, 10);
    const char *namespace = tree_text(secret, "metadata.namespace");
    const char *key = reference_text(&estate->memory, namespace_or_default(namespace),
                                     arena_slice(tree_arena(), name, (size_t)(suffix - name)));
    const Chart *known = map_get(&estate->stored_charts, key);
    if (known && known->version >= version)
        return;
    Chart *chart = chart_from_secret(secret, estate->live ? NULL : place);
    chart->version = version;
    PUSH_IN(&estate->memory, estate->charts, chart);
    map_put(&estate->stored_charts, key, chart);
}

static bool take(void *context, const cJSON *object, const Place *place, Error *error)
{
    Estate *estate = context;
    if (!tree_member(object, "kind") && tree_member(object, "type") && tree_member(object, "object"))
        object = tree_member(object, "object"); /* a watch frame */
    else if (!refuse_api_error(object, place, error))
        return false;
    if (is_helm_secret(object))
        take_secret(estate, object, place);
    if (!is_release(object))
        return true;
    Release *release = release_decode(object, place, error);
    if (release)
        take_release(estate, release);
    return release != NULL;
}

Sink estate_sink(Estate *estate)
{
    return (Sink){take, estate, !estate->live};
}

void estate_add_rendering(Estate *estate, Reference release, Chart *chart)
{
    PUSH_IN(&estate->memory, estate->charts, chart);
    PUSH_IN(&estate->memory, estate->renderings, (Rendering){release, chart, false});
}

static Node *find(Estate *estate, const char *namespace, const char *name)
{
    return map_get(&estate->by_key, reference_text(&estate->memory, namespace, name));
}

static void adopt(Estate *estate, Node *parent, Node *child)
{
    if (!parent || !child || parent == child || child->last_parent == parent)
        return;
    child->last_parent = parent;
    PUSH_IN(&estate->memory, parent->awaited, child);
    if (!child->release->kept)
        PUSH_IN(&estate->memory, parent->children, child);
}

void estate_link(Estate *estate)
{
    EACH (node, estate->nodes) {
        const Release *release = (*node)->release;
        if (*release->parent.name)
            adopt(estate, find(estate, release->parent.namespace, release->parent.name), *node);
        EACH (reference, release->status.children)
            if (!release->spec.remote)
                adopt(estate, *node, find(estate, reference->namespace, reference->name));
    }
}

static const Nodes *awaited_of(const Node *node)
{
    return &node->awaited;
}

void estate_select(Estate *estate, const Selection *selection, bool *matched)
{
    Nodes asked = {0};
    EACH (node, estate->nodes) {
        Reference subject = {(*node)->namespace, (*node)->release->name};
        bool is_child_in_a_chart = !(*node)->owned && (*node)->last_parent;
        (*node)->selected = !(is_child_in_a_chart && selection->no_children && !selection->names.count) &&
                            selection_matches(selection, subject, (*node)->release, matched);
        if ((*node)->selected)
            PUSH_IN(&estate->memory, asked, *node);
    }
    Nodes reached = nodes_in_post_order(estate, &asked, awaited_of);
    EACH (node, reached) {
        (*node)->reached = true;
        (*node)->selected |= !selection->no_children;
    }
}

static const char *storage_namespace(const Node *node)
{
    const char *namespace =
        *node->release->spec.storage_namespace ? node->release->spec.storage_namespace : node->namespace;
    return namespace_or_default(namespace);
}

Words estate_storage_namespaces(Estate *estate)
{
    Words namespaces = {0};
    Map seen = {0};
    EACH (node, estate->nodes) {
        const char *namespace = storage_namespace(*node);
        if ((*node)->reached && !(*node)->release->spec.remote && !map_get(&seen, namespace)) {
            map_put(&seen, namespace, *node);
            PUSH_IN(&estate->memory, namespaces, namespace);
        }
    }
    map_free(&seen);
    return namespaces;
}

static const Chart *rendering_for(const Estate *estate, const Node *node)
{
    Rendering *best = NULL;
    EACH (rendering, estate->renderings) {
        const Reference *wanted = &rendering->release;
        bool exact = equal(wanted->namespace, node->namespace);
        if (!equal(wanted->name, node->release->name) || !(exact || !*wanted->namespace || !*node->namespace))
            continue;
        rendering->used = true;
        best = exact || !best ? rendering : best;
    }
    return best ? best->chart : NULL;
}

static const char *why_unseen(const Estate *estate, const Node *node)
{
    if (!estate->live)
        return "its chart was not given; add --rendered NAME=FILE, or Helm's Secret with -f";
    if (node->release->spec.remote)
        return "its chart is stored in the remote cluster of its kubeConfig";
    if (!words_contain(&estate->listed_namespaces, "") &&
        !words_contain(&estate->listed_namespaces, storage_namespace(node)))
        return "its chart is in Helm's Secrets, and listing those is forbidden";
    return "Helm has stored no release for it, so its chart is not known";
}

static void attach_chart(Estate *estate, Node *node)
{
    const Release *release = node->release;
    node->chart = rendering_for(estate, node);
    if (!node->chart && !(estate->live && release->spec.remote))
        node->chart =
            map_get(&estate->stored_charts, reference_text(&estate->memory, storage_namespace(node),
                                                           helm_release_name(&estate->memory, release)));
    if (!node->chart) {
        node->why_unseen = why_unseen(estate, node);
        return;
    }
    const char *target = *release->spec.target_namespace ? release->spec.target_namespace : node->namespace;
    EACH (entry, node->chart->children) {
        const Release *child = *entry;
        const char *namespace = *child->namespace ? child->namespace : target;
        Node *known = find(estate, namespace, child->name);
        if (!known && !*child->namespace)
            known = find(estate, "", child->name);
        adopt(estate, node, known ? known : add_node(estate, child, namespace));
    }
}

void estate_attach_charts(Estate *estate)
{
    /* The list grows as children are found. */
    for (size_t i = 0; i < estate->nodes.count; i++) {
        Node *node = estate->nodes.items[i];
        node->spec = node->release->spec;
        node->spec.install.retry_on_failure |=
            estate->default_retry_on_failure && !node->spec.install.strategy_given;
        node->spec.upgrade.retry_on_failure |=
            estate->default_retry_on_failure && !node->spec.upgrade.strategy_given;
        attach_chart(estate, node);
    }
}

void estate_free(Estate *estate)
{
    EACH (node, estate->nodes)
        release_free((*node)->owned);
    EACH (chart, estate->charts)
        chart_free(*chart);
    map_free(&estate->by_key);
    map_free(&estate->by_identity);
    map_free(&estate->stored_charts);
    arena_free(&estate->memory);
}

Nodes nodes_in_post_order(Estate *estate, const Nodes *starts, const Nodes *(*edges)(const Node *))
{
    typedef struct {
        Node *node;
        const Nodes *edges;
        size_t next;
    } Step;
    LIST_OF(Step) path = {0};
    Nodes order = {0};
    unsigned visit = ++estate->visits;
    PUSH(path, (Step){NULL, starts, 0});
    while (path.count) {
        Step *step = &path.items[path.count - 1];
        if (step->next == step->edges->count) {
            if (step->node)
                PUSH_IN(&estate->memory, order, step->node);
            path.count--;
            continue;
        }
        Node *node = step->edges->items[step->next++];
        if (node->visit != visit)
            PUSH(path, (Step){node, edges(node), 0});
        node->visit = visit;
    }
    free(path.items);
    return order;
}
