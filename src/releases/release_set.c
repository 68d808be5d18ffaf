/* The releases that lint judges, and which of them installed which. */
#include <stdlib.h>

#include "remguard/flux/family.h"
#include "remguard/releases/release_set.h"

static const char *cluster_key(ReleaseSet *set, const BuiltCluster *cluster, const char *namespace,
                               const char *name)
{
    return arena_format(&set->arena, "%p %s/%s", (const void *)cluster, namespace, name);
}

static void index_release(ReleaseSet *set, LintRelease *release)
{
    const char *key = cluster_key(set, release->cluster, release->namespace, release->decoded->name);
    release->same_name = map_get(&set->by_key, key);
    map_put(&set->by_key, key, release);
}

static LintRelease *add_release(ReleaseSet *set, BuiltCluster *cluster, const Release *decoded,
                                const char *namespace)
{
    LintRelease *release =
        ARENA_COPY(&set->arena, (LintRelease){.decoded = decoded,
                                              .namespace = namespace,
                                              .key = reference_text(&set->arena, namespace, decoded->name),
                                              .cluster = cluster});
    index_release(set, release);
    PUSH_IN(&set->arena, set->releases, release);
    return release;
}

LintRelease *release_set_add_borrowed(ReleaseSet *set, const Release *decoded)
{
    return add_release(set, &set->loose_manifests, decoded, decoded->namespace);
}

LintRelease *release_set_add_built(ReleaseSet *set, BuiltCluster *cluster, Release *decoded)
{
    LintRelease *release = add_release(set, cluster, decoded, decoded->namespace);
    release->owned = decoded;
    return release;
}

const Chart *release_set_keep_chart(ReleaseSet *set, Chart *chart)
{
    PUSH_IN(&set->arena, set->charts, chart);
    return chart;
}

/* Versions of one object are one; manifests of one name, as in two overlays, are not. */
static void take_release(void *context, Release *decoded, Arrival arrival, cJSON *copy)
{
    (void)copy;
    ReleaseSet *set = context;
    Arena *arena = &set->arena;
    const char *identity =
        arena_format(arena, "%s/%s %s", decoded->namespace, decoded->name,
                     *decoded->uid ? decoded->uid
                                   : arena_format(arena, "%s:%zu", decoded->place.file, decoded->place.line));
    LintRelease *release = map_get(&set->by_identity, identity);
    if (!release) {
        release = add_release(set, &set->loose_manifests, decoded, arena_text(arena, decoded->namespace));
        map_put(&set->by_identity, identity, release);
    }
    release->deleted |= arrival.deleted;
    if (release->owned && release_order(decoded, release->decoded) < 0) {
        release_free(decoded);
        return;
    }
    if (set->live)
        decoded->place = (Place){0};
    release_free(release->owned);
    release->decoded = release->owned = decoded;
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
    const char *file = to->decoded->place.file;
    LintRelease *best = candidates;
    for (size_t i = 0; candidates && i < MOST_COMPARED; i++, candidates = candidates->same_name)
        if (shared_start(candidates->decoded->place.file, file) >
            shared_start(best->decoded->place.file, file))
            best = candidates;
    return best;
}

static LintRelease *find_near(ReleaseSet *set, const LintRelease *release, const char *namespace,
                              const char *name)
{
    return nearest(map_get(&set->by_key, cluster_key(set, release->cluster, namespace, name)), release);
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
    REMOVE_IF(release, set->releases, (*release)->deleted, release_free((*release)->owned));
    map_free(&set->by_key);
    EACH (release, set->releases)
        index_release(set, *release);
}

static void link_cluster(ReleaseSet *set, LintRelease *const *releases, size_t count)
{
    FamilyMembers members = {0};
    for (size_t i = 0; i < count; i++)
        PUSH(members, (FamilyMember){
                          .key = family_key(&set->arena, releases[i]->namespace, releases[i]->decoded->name),
                          .release = releases[i]->decoded,
                          .exists = true});
    family_link(&set->arena, &members);
    EACH (member, members) {
        LintRelease *child = releases[member - members.items];
        if (member->parent)
            adopt(set, nearest(releases[member->parent - members.items], child), child);
    }
    free(members.items);
}

void release_set_link(ReleaseSet *set)
{
    drop_deleted(set);
    /* The releases of a cluster were added together. */
    for (size_t start = 0, end = 0; start < set->releases.count; start = end) {
        while (end < set->releases.count &&
               set->releases.items[end]->cluster == set->releases.items[start]->cluster)
            end++;
        link_cluster(set, set->releases.items + start, end - start);
    }
}

const LintReleases *children_of(const LintRelease *release)
{
    return &release->children;
}

void release_set_select(ReleaseSet *set, const Selection *selection, bool *matched)
{
    EACH_POINTER (release, set->releases) {
        Reference subject = {release->namespace, release->decoded->name};
        bool is_child_in_a_chart = !release->owned && release->last_parent;
        release->selected = !release->decoded->is_out_of_scope &&
                            !(is_child_in_a_chart && selection->no_children && !selection->names.count) &&
                            selection_matches(selection, subject, release->decoded, matched);
    }
    LintReleases asked = FILTER(&set->arena, release, set->releases, (*release)->selected);
    EACH_OF (release, releases_in_post_order(set, &asked, children_of)) {
        (*release)->reached = true;
        (*release)->selected |= !selection->no_children;
    }
}

const char *target_namespace_of(const LintRelease *release)
{
    return *release->spec.target_namespace ? release->spec.target_namespace : release->namespace;
}

void release_set_add_children(ReleaseSet *set, LintRelease *release)
{
    EACH_POINTER (child, release->chart->children) {
        const char *namespace = *child->namespace ? child->namespace : target_namespace_of(release);
        LintRelease *known = find_near(set, release, namespace, child->name);
        if (!known && !*child->namespace)
            known = find_near(set, release, "", child->name);
        if (!known) {
            known = add_release(set, release->cluster, child, namespace);
            known->depth = release->depth + 1;
        }
        known->reached |= release->reached;
        adopt(set, release, known);
        known->as_rendered = child;
    }
}

void release_set_free(ReleaseSet *set)
{
    EACH (release, set->releases)
        release_free((*release)->owned);
    EACH (chart, set->charts)
        chart_free(*chart);
    map_free(&set->by_key);
    map_free(&set->by_identity);
    built_free(&set->loose_manifests);
    chart_store_free(&set->stored);
    arena_free(&set->arena);
}

LintReleases releases_in_post_order(ReleaseSet *set, const LintReleases *starts,
                                    const LintReleases *(*edges)(const LintRelease *))
{
    typedef struct {
        LintRelease *release;
        const LintReleases *edges;
        size_t next;
    } Step;
    LIST_OF(Step) path = {0};
    LintReleases order = {0};
    unsigned visit = ++set->visits;
    PUSH(path, (Step){NULL, starts, 0});
    while (path.count) {
        Step *step = &LAST(path);
        if (step->next == step->edges->count) {
            if (step->release)
                PUSH_IN(&set->arena, order, step->release);
            path.count--;
            continue;
        }
        LintRelease *release = step->edges->items[step->next++];
        if (release->visit != visit)
            PUSH(path, (Step){release, edges(release), 0});
        release->visit = visit;
    }
    free(path.items);
    return order;
}
