/* The comparisons that a change needs: the two revisions as they are written, as Flux runs them, and older
 * commits where the cluster is still at one of those. */
#include "comparison.h"
#include "remguard/programs/scratch.h"

enum { MOST_OLDER_COMMITS = 30 };

/* What all comparisons with one base come to. */
typedef struct {
    const Comparison *written;
    const Comparison *followed; /* with pinned sources and held charts, as Flux runs them; or `written` */
    ClusterChanges deletions;
} Comparisons;

static bool is_same_cluster(const ClusterChange *a, const ClusterChange *b)
{
    return !a->cluster || !b->cluster || equal(a->cluster, b->cluster);
}

static bool has_side_effect(const ClusterChanges *changes, const ClusterChange *of, const SideEffect *wanted)
{
    return ANY(cluster, *changes,
               is_same_cluster(cluster, of) &&
                   ANY(known, cluster->side_effects,
                       ((*known)->cause == wanted->cause || loses_secret(wanted)) &&
                           equal((*known)->object->key, wanted->object->key)));
}

/* Adds the deletions of `others` that `deletions` lack. With conditions, only those of upgrades that have
 * them.
 */
static void add_others(Arena *arena, ClusterChanges *deletions, const ClusterChanges *others,
                       Conditions conditions)
{
    EACH (other, *others) {
        ClusterChange added = {other->cluster, {0}, {0}};
        EACH (step, other->firsts) {
            bool is_new =
                !conditions || ((*step)->conditions & conditions && (*step)->by->kind == OWNER_RELEASE);
            EACH (cluster, *deletions)
                EACH (known, cluster->firsts)
                    is_new &= !equal((*known)->object->key, (*step)->object->key) ||
                              !is_same_cluster(other, cluster);
            if (is_new)
                PUSH_IN(arena, added.firsts, *step);
        }
        added.side_effects = FILTER(arena, effect, other->side_effects,
                                    (!conditions || (*effect)->conditions & conditions &
                                                        (loses_secret(*effect) ? ~0U : WITH_NEXT_VERSION)) &&
                                        !has_side_effect(deletions, other, *effect));
        PUSH_IN(arena, *deletions, added);
    }
}

static bool moves_a_source(const Comparison *comparison)
{
    EACH (pair, comparison->clusters)
        EACH (change, pair->owners)
            if (change->after && is_new_revision(revision_of(change->before), revision_of(change->after)))
                return true;
    return false;
}

static bool compare_with_base(Change *change, LoadOptions options, Loaded *later, Comparisons *outcome,
                              Error *error)
{
    Arena *arena = options.runner.arena;
    const Comparison *written = comparison_load(change, (Comparison){options, .later = later}, error),
                     *followed = written;
    if (!written)
        return false;
    const Holdovers *holdovers = &written->holdovers;
    Comparison as_flux_has_them = {options, .earlier_holdovers = &holdovers->earlier};
    as_flux_has_them.options.holdovers = &holdovers->later;
    as_flux_has_them.options.resolves_sources = moves_a_source(written);
    if (as_flux_has_them.options.resolves_sources || holdovers->earlier.count || holdovers->later.count ||
        written->earlier->repositories.has_pinned_source || written->later->repositories.has_pinned_source) {
        if (!(followed = comparison_load(change, as_flux_has_them, error)))
            return false;
        repositories_add_failures(&written->earlier->repositories, &followed->earlier->repositories.failures);
        repositories_add_failures(&written->later->repositories, &followed->later->repositories.failures);
    }
    *outcome = (Comparisons){written, followed, {0}};
    PUSH_ALL_IN(arena, outcome->deletions, followed->deletions);
    /* An edit that is held back today still ships with the next version, or the next tag in a range. */
    add_others(arena, &outcome->deletions, &written->deletions,
               followed->later->repositories.may_follow_change ? 0 : WITH_NEXT_VERSION);
    if (!holdovers->old_values.count)
        return true;
    options.holdovers = &holdovers->old_values;
    const Comparison *first = comparison_load(change, (Comparison){options, .with_old_values = true}, error);
    if (first)
        add_others(arena, &outcome->deletions, &first->deletions, UNDER_OLD_SPEC);
    return first;
}

/* Returns false if none of the latest commits built. */
static bool compare_with_last_built(Change *change, const Comparisons *at_base)
{
    LoadOptions options = at_base->written->options;
    Arena *arena = options.runner.arena;
    Words commits = commits_up_to_base(&change->commits, MOST_OLDER_COMMITS + 1, &(Words){0});
    for (size_t i = 1;
         i < commits.count && (options.commits = commits_at_older(&change->commits, commits.items[i])); i++) {
        size_t kept = change->comparisons.count;
        Comparisons older;
        if (compare_with_base(change, options, NULL, &older, IGNORED_ERROR) &&
            !ANY(name, older.followed->repaired, words_contain(&at_base->followed->repaired, *name))) {
            Account account = {0};
            account_for_owners(older.followed, &account, &(Gaps){0});
            take_from_older(change, at_base->written, older.written, &older.deletions, &account.gaps);
            PUSH_FORMAT(arena, change->remarks,
                        "%s doesn't build, so what the change repairs is compared with %.12s, the "
                        "last commit that did",
                        change->commits.base->name, commits.items[i]);
            return true;
        }
        while (change->comparisons.count > kept)
            comparison_unload(change->comparisons.items[--change->comparisons.count]);
        remove_folder(options.commits->base->folder);
    }
    return false;
}

static void add_gaps_of_unseen_apps(Arena *arena, Change *change)
{
    EACH (cluster, change->deletions)
        EACH_POINTER (effect, cluster->side_effects)
            if (effect->unseen)
                PUSH_IN(
                    arena, change->account.gaps,
                    (Gap){GAP_CHART,
                          arena_format(arena, "it is new, may take the place of %s without its data, and %s",
                                       object_text(arena, effect->used_by->id),
                                       or_else(why_not_built(effect->unseen), "is not built")),
                          effect->unseen->self->id, cluster->cluster, .owner = effect->unseen,
                          .place = effect->unseen->self->place, .is_touched = true});
}

static void add_remarks_on_branches(Change *change)
{
    const Commits *commits = &change->commits;
    Arena *arena = commits->git.runner.arena;
    if (commits->missed && commits->merged)
        PUSH_FORMAT(arena, change->remarks,
                    "%s has %ld commit%s that this branch lacks, so the report is on the merge of the two",
                    commits->base->name, commits->missed, plural(commits->missed));
    if (commits->other_branch && !commits->is_followed)
        PUSH_FORMAT(arena, change->remarks, "Flux follows %s, so a merge into %s deletes nothing yet",
                    commits->other_branch, commits->branch);
}

bool change_load(Change *change, LoadOptions *options, BaseChoice base, bool is_full, Loaded *later,
                 Error *error)
{
    Arena *arena = options->runner.arena;
    change->commits.builds = &change->builds;
    if (!commits_of_inputs(&change->commits, options, base, error))
        return false;
    options->commits = &change->commits;
    options->reach = &change->reach;
    change->reach.uses_cache = !is_full;
    if (is_full)
        reach_widen(arena, &change->reach, NULL, RENDERS_ALL);
    Comparisons outcome;
    if (!compare_with_base(change, *options, later, &outcome, error))
        return false;
    change->earlier = outcome.written->earlier;
    change->deletions = outcome.deletions;
    account_for_owners(outcome.followed, &change->account, &change->untouched_gaps);
    PUSH_ALL_IN(arena, change->account.gaps, outcome.written->holdovers.gaps);
    /* Under a pinned source, the files of the change are read by nothing yet. */
    account_for_files(outcome.written, &change->account);
    add_earlier_refused_edits(change, outcome.followed);
    check_retaining_classes(change, outcome.followed);
    find_reverted_edits(change, outcome.followed);
    if (outcome.followed->repaired.count && !later->repositories.failures.count &&
        !compare_with_last_built(change, &outcome))
        PUSH_IN(
            arena, change->account.gaps,
            (Gap){GAP_BUILD,
                  arena_format(
                      arena,
                      "the change repairs a failure (%s), and none of the %d commits before it is here and "
                      "builds; if the clone is shallow, run git fetch --unshallow",
                      repositories_failed_owners(&outcome.followed->earlier->repositories)
                          .items[0]
                          ->failures.items[0],
                      MOST_OLDER_COMMITS),
                  {"", "revision", "", base.name},
                  .is_touched = true});
    add_gaps_of_unseen_apps(arena, change);
    add_remarks_on_branches(change);
    return true;
}

void change_free(Change *change)
{
    EACH (comparison, change->comparisons)
        comparison_unload(*comparison);
    map_free(&change->builds);
}
