/* Puts releases, their charts and their children together. */
#include <stdlib.h>

#include "remguard/family.h"
#include "remguard/lint.h"

static LintRelease *add_node(ReleaseSet *set, const Release *release, const char *namespace)
{
    LintRelease *node = ARENA_NEW(&set->memory, LintRelease, 1);
    node->release = release;
    node->namespace = namespace;
    node->key = reference_text(&set->memory, namespace, release->name);
    map_put(&set->by_key, node->key, node);
    PUSH_IN(&set->memory, set->nodes, node);
    return node;
}

LintRelease *release_set_add_borrowed(ReleaseSet *set, const Release *release)
{
    return add_node(set, release, release->namespace);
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
        node = add_node(set, release, arena_text(arena, release->namespace));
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
    PUSH_IN(&set->memory, set->charts, chart);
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

void release_set_add_rendering(ReleaseSet *set, Reference release, Chart *chart)
{
    PUSH_IN(&set->memory, set->charts, chart);
    PUSH_IN(&set->memory, set->renderings, (Rendering){release, chart, false});
}

static LintRelease *find(ReleaseSet *set, const char *namespace, const char *name)
{
    return map_get(&set->by_key, reference_text(&set->memory, namespace, name));
}

static void adopt(ReleaseSet *set, LintRelease *parent, LintRelease *child)
{
    if (!parent || !child || parent == child || child->last_parent == parent)
        return;
    child->last_parent = parent;
    PUSH_IN(&set->memory, parent->awaited, child);
    if (!child->release->kept)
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
        map_put(&set->by_key, (*node)->key, *node);
        set->nodes.items[kept++] = *node;
    }
    set->nodes.count = kept;
}

void release_set_link(ReleaseSet *set)
{
    drop_deleted(set);
    FamilyMembers members = {0};
    EACH (node, set->nodes)
        PUSH(members,
             (FamilyMember){.key = family_key(&set->memory, (*node)->namespace, (*node)->release->name),
                            .release = (*node)->release,
                            .exists = true});
    family_link(&set->memory, &members);
    EACH (member, members)
        if (member->parent)
            adopt(set, set->nodes.items[member->parent - members.items],
                  set->nodes.items[member - members.items]);
    free(members.items);
}

static const LintReleases *awaited_of(const LintRelease *node)
{
    return &node->awaited;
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
    LintReleases reached = releases_in_post_order(set, &asked, awaited_of);
    EACH (node, reached) {
        (*node)->reached = true;
        (*node)->selected |= !selection->no_children;
    }
}

static const char *storage_namespace(const LintRelease *node)
{
    const char *namespace =
        *node->release->spec.storage_namespace ? node->release->spec.storage_namespace : node->namespace;
    return namespace_or_default(namespace);
}

Words release_set_storage_namespaces(ReleaseSet *set)
{
    Words namespaces = {0};
    Map seen = {0};
    EACH (node, set->nodes) {
        const char *namespace = storage_namespace(*node);
        if ((*node)->reached && !(*node)->release->spec.remote && !map_get(&seen, namespace)) {
            map_put(&seen, namespace, *node);
            PUSH_IN(&set->memory, namespaces, namespace);
        }
    }
    map_free(&seen);
    return namespaces;
}

static const Chart *rendering_for(const ReleaseSet *set, const LintRelease *node)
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
    return best ? best->chart : NULL;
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

static void attach_chart(ReleaseSet *set, LintRelease *node)
{
    const Release *release = node->release;
    node->chart = rendering_for(set, node);
    if (!node->chart && !(set->live && release->spec.remote))
        node->chart = map_get(&set->stored_charts, reference_text(&set->memory, storage_namespace(node),
                                                                  helm_release_name(&set->memory, release)));
    if (!node->chart) {
        node->why_unchecked = why_unchecked(set, node);
        return;
    }
    const char *target = *release->spec.target_namespace ? release->spec.target_namespace : node->namespace;
    EACH (entry, node->chart->children) {
        const Release *child = *entry;
        const char *namespace = *child->namespace ? child->namespace : target;
        LintRelease *known = find(set, namespace, child->name);
        if (!known && !*child->namespace)
            known = find(set, "", child->name);
        adopt(set, node, known ? known : add_node(set, child, namespace));
    }
}

void release_set_attach_charts(ReleaseSet *set)
{
    /* The list grows as children are found. */
    for (size_t i = 0; i < set->nodes.count; i++) {
        LintRelease *node = set->nodes.items[i];
        node->spec = node->release->spec;
        node->spec.install.retry_on_failure |=
            set->default_retry_on_failure && !node->spec.install.strategy_given;
        node->spec.upgrade.retry_on_failure |=
            set->default_retry_on_failure && !node->spec.upgrade.strategy_given;
        attach_chart(set, node);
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
