/* Compares the releases and the findings of two revisions. A file or a line that moved changes nothing. */
#include "checks.h"

typedef LIST_OF(const BuiltCluster *) Clusters;

static Clusters clusters_of(Arena *arena, const ReleaseSet *set)
{
    Clusters clusters = {0};
    PUSH_ALL_IN(arena, clusters, set->clusters);
    PUSH_IN(arena, clusters, &set->alone);
    return clusters;
}

/* Only where Flux's objects are built is a folder known to be a cluster. */
static bool is_a_cluster(const BuiltCluster *cluster)
{
    return (cluster->kustomizations.count || cluster->is_bootstrapped) && !cluster->is_unreached;
}

static bool are_named_alike(const char *a, const char *b)
{
    return a && b ? equal(a, b) : a == b;
}

static bool is_paired(const ClusterPairs *pairs, const BuiltCluster *later)
{
    EACH (pair, *pairs)
        if (pair->later == later)
            return true;
    return false;
}

/* A cluster whose folder was renamed is the new one that has the most of its releases. */
static const BuiltCluster *renamed_cluster(const ReleaseSet *earlier, const BuiltCluster *cluster,
                                           const Clusters *candidates, const Map *by_key,
                                           const ClusterPairs *pairs)
{
    const BuiltCluster *best = NULL;
    size_t most = 0;
    EACH (candidate, *candidates) {
        if (!is_a_cluster(*candidate) || is_paired(pairs, *candidate))
            continue;
        size_t shared = 0;
        EACH (node, earlier->nodes) {
            const LintReleases *namesakes =
                (*node)->cluster == cluster ? map_get(by_key, (*node)->key) : NULL;
            for (size_t i = 0; namesakes && i < namesakes->count; i++)
                shared += namesakes->items[i]->cluster == *candidate;
        }
        best = shared > most ? *candidate : best;
        most = GREATER(most, shared);
    }
    return best;
}

static ClusterPairs pair_clusters(ReleaseSet *earlier, ReleaseSet *later, const Map *by_key)
{
    Arena *arena = &later->memory;
    Clusters before = clusters_of(arena, earlier), after_it = clusters_of(arena, later);
    ClusterPairs pairs = {0};
    EACH (cluster, before) {
        ClusterPair pair = {*cluster, NULL};
        EACH (candidate, after_it)
            if (are_named_alike((*cluster)->name, (*candidate)->name) &&
                (*cluster)->is_unreached == (*candidate)->is_unreached)
                pair.later = *candidate;
        PUSH_IN(arena, pairs, pair);
    }
    EACH (pair, pairs)
        if (!pair->later && is_a_cluster(pair->earlier))
            pair->later = renamed_cluster(earlier, pair->earlier, &after_it, by_key, &pairs);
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
    bool is_left_out = paired && paired->name && !paired->is_unreached && later->cluster->is_unreached;
    if (likeness == IN_NO_CLUSTER)
        return !is_a_cluster(earlier->cluster) && !is_left_out &&
               (!is_a_cluster(later->cluster) || !earlier->cluster->is_unreached);
    return later->cluster == paired &&
           (likeness == SAME_CLUSTER ||
            are_named_alike(earlier->release->place.file, later->release->place.file));
}

ClusterPairs revisions_match(ReleaseSet *earlier, ReleaseSet *later)
{
    Map by_key = {0};
    EACH (node, later->nodes) {
        LintReleases *namesakes = map_get(&by_key, (*node)->key);
        if (!namesakes)
            map_put(&by_key, (*node)->key, namesakes = ARENA_NEW(&later->memory, LintReleases, 1));
        PUSH_IN(&later->memory, *namesakes, *node);
    }
    ClusterPairs pairs = pair_clusters(earlier, later, &by_key);
    EACH (node, earlier->nodes)
        (*node)->counterpart = NULL;
    for (Likeness likeness = SAME_FILE; likeness <= IN_NO_CLUSTER; likeness++) {
        EACH (node, earlier->nodes) {
            const LintReleases *namesakes = map_get(&by_key, (*node)->key);
            const BuiltCluster *paired = later_cluster(&pairs, (*node)->cluster);
            for (size_t i = 0; namesakes && i < namesakes->count && !(*node)->counterpart; i++) {
                LintRelease *candidate = namesakes->items[i];
                if (candidate->counterpart || !is_alike(*node, candidate, paired, likeness))
                    continue;
                (*node)->counterpart = candidate;
                candidate->counterpart = *node;
            }
        }
    }
    map_free(&by_key);
    return pairs;
}

static bool was_there_before(const Finding *finding, ReleaseSet *earlier)
{
    LintRelease *node = finding->node->counterpart;
    Finding before = {.rule = finding->rule, .node = node, .severity = finding->rule->severity};
    return node && !node->release->unreadable && finding->rule->check(earlier, node, &before) &&
           before.severity >= finding->severity && before.loss_count >= finding->loss_count;
}

void lint_drop_known(LintFindings *found, ReleaseSet *earlier)
{
    size_t kept = 0;
    EACH (finding, found->findings)
        if (!was_there_before(finding, earlier))
            found->findings.items[kept++] = *finding;
    found->known = found->findings.count - kept;
    found->findings.count = kept;
}

/* Flux can't build a folder that is gone, and then prunes nothing. */
static bool is_given_up(const BuiltCluster *cluster, const ClusterPairs *pairs)
{
    bool others_remain = false;
    EACH (pair, *pairs)
        others_remain |= pair->later && is_a_cluster(pair->later);
    return is_a_cluster(cluster) &&
           (cluster->is_bootstrapped || (others_remain && !cluster->still_has_folder));
}

void lint_find_removals(LintFindings *found, ReleaseSet *earlier, const ClusterPairs *clusters,
                        const Words *disabled, const Selection *selection)
{
    EACH (node, earlier->nodes) {
        if ((*node)->counterpart || !(*node)->selected)
            continue;
        const BuiltCluster *later = later_cluster(clusters, (*node)->cluster);
        Finding finding = {.rule = rule_named("change-uninstalls"), .node = *node};
        if ((later || !is_given_up((*node)->cluster, clusters)) && check_removal(earlier, &finding, later))
            add_finding(earlier, found, finding, disabled, selection);
    }
}
