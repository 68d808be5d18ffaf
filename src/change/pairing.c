/* Which cluster and which release of one revision is which of the other. A file that moved changes nothing.
 */
#include "remguard/change/change.h"

typedef LIST_OF(BuiltCluster *) Clusters;

static Clusters clusters_of(Arena *arena, ReleaseSet *set)
{
    Clusters clusters = {0};
    PUSH_ALL_IN(arena, clusters, set->clusters);
    PUSH_IN(arena, clusters, &set->loose_manifests);
    return clusters;
}

static bool are_named_alike(const char *a, const char *b)
{
    return a && b ? equal(a, b) : a == b;
}

/* The cluster that its FluxInstance now syncs, if that is another folder. */
static BuiltCluster *synced_in_its_place(const BuiltCluster *earlier, const Clusters *candidates)
{
    BuiltCluster *found = NULL;
    EACH (candidate, *candidates) {
        if ((*candidate)->is_bootstrapped && are_named_alike(earlier->name, (*candidate)->name))
            return NULL;
        EACH (file, earlier->instance_files)
            found = words_contain(&(*candidate)->instance_files, *file) ? *candidate : found;
    }
    return found;
}

static bool is_paired(const ClusterPairs *pairs, const BuiltCluster *later)
{
    return ANY(pair, *pairs, pair->later == later);
}

/* A cluster whose folder was renamed is the new one that has the most of its objects. */
static BuiltCluster *renamed_cluster(const BuiltCluster *cluster, const Clusters *candidates,
                                     const ClusterPairs *pairs)
{
    BuiltCluster *best = NULL;
    size_t most = 0;
    EACH (candidate, *candidates) {
        if (!is_a_cluster(*candidate) || is_paired(pairs, *candidate))
            continue;
        size_t shared = 0;
        EACH (owner, cluster->inventory.owners)
            EACH (object, (*owner)->objects)
                shared += inventory_find(&(*candidate)->inventory, (*object)->key) != NULL;
        best = shared > most ? *candidate : best;
        most = GREATER(most, shared);
    }
    return best;
}

static ClusterPairs pair_clusters(ReleaseSet *earlier, ReleaseSet *later)
{
    Arena *arena = &later->arena;
    Clusters before = clusters_of(arena, earlier), after_it = clusters_of(arena, later);
    ClusterPairs pairs = {0};
    EACH (cluster, before) {
        BuiltCluster *synced = synced_in_its_place(*cluster, &after_it);
        ClusterPair pair = {*cluster, synced, {0}};
        EACH (candidate, after_it)
            if (!synced && are_named_alike((*cluster)->name, (*candidate)->name) &&
                (*cluster)->is_not_applied == (*candidate)->is_not_applied)
                pair.later = *candidate;
        PUSH_IN(arena, pairs, pair);
    }
    EACH (pair, pairs)
        if (!pair->later && is_a_cluster(pair->earlier))
            pair->later = renamed_cluster(pair->earlier, &after_it, &pairs);
    return pairs;
}

static const BuiltCluster *later_cluster(const ClusterPairs *pairs, const BuiltCluster *earlier)
{
    EACH (pair, *pairs)
        if (pair->earlier == earlier)
            return pair->later;
    return NULL;
}

typedef enum { SAME_FILE, SAME_CLUSTER, IN_NO_CLUSTER } Likeness;

static bool is_alike(const LintRelease *earlier, const LintRelease *later, const BuiltCluster *paired,
                     Likeness likeness)
{
    /* Its build is still there, and only its file is left. */
    bool is_left_out = paired && paired->name && !paired->is_not_applied && later->cluster->is_not_applied;
    if (likeness == IN_NO_CLUSTER)
        return !is_a_cluster(earlier->cluster) && !is_left_out &&
               (!is_a_cluster(later->cluster) || !earlier->cluster->is_not_applied);
    return later->cluster == paired &&
           (likeness == SAME_CLUSTER ||
            are_named_alike(earlier->decoded->place.file, later->decoded->place.file));
}

ClusterPairs pair_revisions(ReleaseSet *earlier, ReleaseSet *later)
{
    Map by_key = {0};
    EACH (release, later->releases) {
        LintReleases *with_same_name = map_get(&by_key, (*release)->key);
        if (!with_same_name)
            map_put(&by_key, (*release)->key, with_same_name = ARENA_NEW(&later->arena, LintReleases, 1));
        PUSH_IN(&later->arena, *with_same_name, *release);
    }
    ClusterPairs pairs = pair_clusters(earlier, later);
    EACH (release, later->releases)
        (*release)->in_other_revision = NULL;
    EACH (release, earlier->releases) {
        (*release)->in_other_revision = NULL;
        (*release)->is_of_base = true;
    }
    for (Likeness likeness = SAME_FILE; likeness <= IN_NO_CLUSTER; likeness++) {
        EACH (release, earlier->releases) {
            const LintReleases *with_same_name = map_get(&by_key, (*release)->key);
            const BuiltCluster *paired = later_cluster(&pairs, (*release)->cluster);
            for (size_t i = 0; with_same_name && i < with_same_name->count && !(*release)->in_other_revision;
                 i++) {
                LintRelease *candidate = with_same_name->items[i];
                if (candidate->in_other_revision || !is_alike(*release, candidate, paired, likeness))
                    continue;
                (*release)->in_other_revision = candidate;
                candidate->in_other_revision = *release;
            }
        }
    }
    map_free(&by_key);
    return pairs;
}

static void mark_untouched_in(ReleaseSet *set, const ReleaseSet *other)
{
    Map digests = {0};
    EACH (release, other->releases)
        if ((*release)->inputs.all)
            map_put(&digests, (*release)->inputs.all, *release);
    EACH (release, set->releases)
        (*release)->is_untouched = (*release)->inputs.all && map_get(&digests, (*release)->inputs.all);
    map_free(&digests);
}

void mark_untouched_releases(ReleaseSet *earlier, ReleaseSet *later)
{
    mark_untouched_in(earlier, later);
    mark_untouched_in(later, earlier);
}
