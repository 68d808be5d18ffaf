/* --base: Flux may run something else than the two revisions show. A source stays at its tag, a chart is
 * packaged only for a new version, and preserveValues keeps what was removed. Both are then loaded again, as
 * Flux has them. */
#include "remguard/change/change.h"
#include "remguard/programs/scratch.h"

enum { MOST_OLDER_COMMITS = 30 };

static Holdover *holdover_in(Change *merge, Map *holdovers, const LintRelease *release)
{
    const char *key = holdover_key(merge->commits.git.runner.arena, release);
    Holdover *holdover = map_get(holdovers, key);
    if (!holdover)
        map_put(holdovers, key, holdover = ARENA_NEW(merge->commits.git.runner.arena, Holdover, 1));
    return holdover;
}

static bool is_packaged_again(Arena *arena, const LintRelease *earlier, const LintRelease *later)
{
    const char *files[] = {path_join(arena, earlier->packaged_folder, "Chart.yaml"),
                           path_join(arena, later->packaged_folder, "Chart.yaml")};
    return !equal(tree_text(first_document(arena, files[0]), "version"),
                  tree_text(first_document(arena, files[1]), "version")) ||
           !tree_equal(tree_member(earlier->decoded->whole_spec, "chart"),
                       tree_member(later->decoded->whole_spec, "chart"));
}

/* Only a release that the change touches is worth the questions to git. */
static void hold_chart(Change *merge, const LintRelease *earlier, const LintRelease *later)
{
    Commits *commits = &merge->commits;
    Arena *arena = commits->git.runner.arena;
    const char *folder = earlier->packaged_folder, *tip = merge->commits.base->commit;
    bool is_held = later && later->packaged_folder && !is_packaged_again(arena, earlier, later);
    /* Its `valuesFiles` may lie outside its folder. */
    bool is_edited = commits_differ(commits, folder, NULL, NULL) ||
                     (is_held && !equal(earlier->inputs.files, later->inputs.files));
    if (is_held && !is_edited && later->upgrade_digest == earlier->upgrade_digest)
        return;
    const char *file = earlier->decoded->place.file;
    const char *commit =
        commit_of_package(commits, folder, file ? checkout_path(arena, commits->base->checkout, file) : NULL);
    bool is_behind = commits_differ(commits, folder, commit, tip);
    if (is_behind)
        holdover_in(merge, &merge->earlier_holdovers, earlier)->chart_commit = commit;
    if (is_held && (is_behind || is_edited)) {
        holdover_in(merge, &merge->later_holdovers, later)->chart_commit = commit;
        later->owner->is_chart_held = true;
    }
}

/* source-controller mostly packages a new chart before the release's Kustomization has applied its new spec.
 */
static bool gets_chart_before_spec(Arena *arena, const LintRelease *earlier, const LintRelease *later)
{
    const cJSON *charts[] = {tree_member(earlier->decoded->whole_spec, "chart"),
                             tree_member(later->decoded->whole_spec, "chart")};
    return earlier->chart_is_of_branch && later->chart_is_of_branch && tree_equal(charts[0], charts[1]) &&
           (!earlier->packaged_folder || !later->packaged_folder ||
            is_packaged_again(arena, earlier, later)) &&
           (!tree_equal(earlier->values, later->values) ||
            earlier->owner->disabled_hooks != later->owner->disabled_hooks);
}

static void find_holdovers(Change *merge)
{
    EACH (entry, merge->earlier.set.releases) {
        const LintRelease *earlier = *entry, *later = earlier->in_other_revision;
        if (earlier->packaged_folder)
            hold_chart(merge, earlier, later);
        if (later && gets_chart_before_spec(merge->commits.git.runner.arena, earlier, later))
            holdover_in(merge, &merge->interim_holdovers, later)->old_values = earlier->values;
        if (later && earlier->values && later->upgrade_digest != earlier->upgrade_digest &&
            cJSON_IsTrue(tree_at(later->decoded->whole_spec, "upgrade.preserveValues")))
            holdover_in(merge, &merge->later_holdovers, later)->kept_values = earlier->values;
    }
}

static bool load_as_flux_has_them(Change *merge, Loaded *later, Comparison *followed,
                                  bool has_new_given_source, Words *repaired, Error *error)
{
    LoadOptions options = merge->options;
    options.wants_digest = false;
    options.holdovers = &merge->later_holdovers;
    options.follows_given_sources = has_new_given_source;
    *followed = (Comparison){options, &merge->earlier_holdovers, &merge->followed_earlier,
                             .later = &merge->followed_later};
    if (!comparison_load(followed, error))
        return false;
    *repaired = settle_failures(followed);
    EACH (failure, merge->followed_earlier.repositories.failures)
        words_add_once(options.runner.arena, &merge->earlier.repositories.failures, *failure);
    EACH (failure, merge->followed_later.repositories.failures)
        words_add_once(options.runner.arena, &later->repositories.failures, *failure);
    return true;
}

/* Adds the upgrades' deletions under this condition that the others have and `changes` lack. */
static void add_others(Arena *arena, ClusterChanges *changes, const ClusterChanges *others,
                       Conditions condition)
{
    EACH (other, *others) {
        ClusterChange added = {other->cluster, {0}};
        EACH (step, other->firsts) {
            bool is_new = (*step)->conditions & condition && (*step)->by->kind == OWNER_RELEASE;
            for (size_t i = 0; is_new && i < changes->count; i++)
                EACH (known, changes->items[i].firsts)
                    is_new &= !equal((*known)->object->key, (*step)->object->key) ||
                              (other->cluster && changes->items[i].cluster &&
                               !equal(other->cluster, changes->items[i].cluster));
            if (is_new)
                PUSH_IN(arena, added.firsts, *step);
        }
        PUSH_IN(arena, *changes, added);
    }
}

static bool compare_under_old_values(Change *merge, const Loaded *later, ClusterChanges *changes,
                                     Error *error)
{
    LoadOptions options = merge->options;
    options.wants_digest = false;
    options.builds_on_demand = false;
    options.holdovers = &merge->interim_holdovers;
    (void)later;
    options = options.commits->merged ? options_at(&options, options.commits->merged) : options;
    if (!load(&merge->interim, &options, error))
        return false;
    pair_revisions(&merge->earlier.set, &merge->interim.set);
    EACH (release, merge->interim.set.releases) {
        Owner *owner = (*release)->owner;
        owner->has_old_spec =
            (*release)->in_other_revision &&
            map_get(options.holdovers, holdover_key(merge->commits.git.runner.arena, *release));
        if (owner->has_old_spec)
            owner->disabled_hooks = (*release)->in_other_revision->owner->disabled_hooks;
    }
    Comparison comparison = {options, .earlier = &merge->earlier, .later = &merge->interim};
    compare_revisions(&comparison);
    *changes = comparison.changes;
    return true;
}

/* Whether a folder of --source may be needed at two revisions. */
static bool has_new_source(const Comparison *comparison)
{
    Arena *arena = comparison->options.runner.arena;
    EACH (pair, comparison->clusters)
        EACH (object, pair->earlier->supporting) {
            Reference name = {object_namespace(*object), object_name(*object)};
            const cJSON *later = pair->later && equal(tree_text(*object, "kind"), "GitRepository")
                                     ? built_find(arena, pair->later, "GitRepository", name)
                                     : NULL;
            if (later && assigned_folder(&comparison->options.sources, "GitRepository", name.name) &&
                !tree_equal(tree_at(*object, "spec.ref"), tree_at(later, "spec.ref")))
                return true;
        }
    return false;
}

static bool compare_with_base(Change *merge, const LoadOptions *options, Loaded *later, Words *repaired,
                              Error *error)
{
    Arena *arena = options->runner.arena;
    merge->options = *options;
    Comparison written = {*options, .earlier = &merge->earlier, .later = later};
    if (!comparison_load(&written, error))
        return false;
    *repaired = settle_failures(&written);
    find_holdovers(merge);
    ClusterChanges under_old_values = {0};
    if (merge->interim_holdovers.count && !compare_under_old_values(merge, later, &under_old_values, error))
        return false;
    if (merge->interim_holdovers.count || merge->later_holdovers.count)
        compare_revisions(&written);
    merge->changes = written.changes;
    merge->unchecked = unchecked_by_comparison(&written);
    Comparison followed = written;
    bool has_new_given_source = has_new_source(&written);
    if (has_new_given_source || merge->earlier_holdovers.count || merge->later_holdovers.count ||
        merge->earlier.repositories.has_pinned_source || later->repositories.has_pinned_source) {
        if (!load_as_flux_has_them(merge, later, &followed, has_new_given_source, repaired, error))
            return false;
        merge->unchecked = unchecked_by_comparison(&followed);
        merge->changes = followed.changes;
        /* An edit that is held back today still ships with the next version. */
        add_others(arena, &merge->changes, &written.changes, WITH_NEXT_VERSION);
    }
    add_others(arena, &merge->changes, &under_old_values, UNDER_OLD_SPEC);
    return true;
}

static void drop_older(Change *merge)
{
    if (merge->older) {
        loaded_free(merge->beside_older);
        merge_free(merge->older);
    }
    merge->older = NULL;
}

/* Returns false if none of the latest commits built. */
static bool compare_with_last_built(Change *merge, Loaded *later, const Words *repaired)
{
    LoadOptions options = merge->options;
    Arena *arena = options.runner.arena;
    Words commits = commits_up_to_base(&merge->commits, MOST_OLDER_COMMITS + 1, &(Words){0});
    options.wants_digest = false;
    EACH (commit, commits) {
        if (commit == commits.items)
            continue;
        Change *older = merge->older = ARENA_NEW(arena, Change, 1);
        merge->beside_older = ARENA_NEW(arena, Loaded, 1);
        if (!commits_open_older(&older->commits, &merge->commits, *commit))
            return false;
        options.commits = &older->commits;
        Words repaired_since = {0};
        Error ignored;
        if (compare_with_base(older, &options, merge->beside_older, &repaired_since, &ignored) &&
            !has_failed_again(repaired, &repaired_since)) {
            take_from_older(merge, later, older, merge->beside_older);
            PUSH_IN(arena, merge->remarks,
                    arena_format(arena,
                                 "%s doesn't build, so what the change repairs is compared with %.12s, the "
                                 "last commit that did",
                                 merge->commits.base->name, *commit));
            return true;
        }
        drop_older(merge);
        remove_folder(older->commits.base->folder);
    }
    return false;
}

static void add_remarks_on_branches(Change *merge)
{
    Commits *commits = &merge->commits;
    Arena *arena = commits->git.runner.arena;
    long missed = commits->missed;
    if (missed && commits->merged)
        PUSH_IN(arena, merge->remarks,
                arena_format(
                    arena,
                    "%s has %ld commit%s that this branch lacks, so the report is on the merge of the two",
                    commits->base->name, missed, plural(missed)));
    if (commits->other_branch && !commits->is_followed)
        PUSH_IN(arena, merge->remarks,
                arena_format(arena, "Flux follows %s, so a merge into %s deletes nothing yet",
                             commits->other_branch, commits->branch));
}

bool merge_load(Change *merge, LoadOptions *options, BaseChoice base, Loaded *later, Error *error)
{
    merge->commits.builds = &merge->builds;
    if (!commits_of_inputs(&merge->commits, options, base, error))
        return false;
    options->commits = &merge->commits;
    Words repaired = {0};
    if (!compare_with_base(merge, options, later, &repaired, error))
        return false;
    if (repaired.count && !later->repositories.failures.count &&
        !compare_with_last_built(merge, later, &repaired))
        PUSH_IN(options->runner.arena, merge->unchecked,
                (Gap){GAP_BUILD,
                      "the change repairs its build, and none of the 30 commits before it is here and "
                      "builds; if the clone is shallow, run git fetch --unshallow",
                      {"", "revision", "", base.name},
                      .is_touched = true});
    add_remarks_on_branches(merge);
    return true;
}

void merge_free(Change *merge)
{
    drop_older(merge);
    map_free(&merge->builds);
    loaded_free(&merge->earlier);
    loaded_free(&merge->followed_earlier);
    loaded_free(&merge->followed_later);
    loaded_free(&merge->interim);
    map_free(&merge->interim_holdovers);
    map_free(&merge->earlier_holdovers);
    map_free(&merge->later_holdovers);
    commits_free(&merge->commits);
}
