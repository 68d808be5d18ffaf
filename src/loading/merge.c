/* --base: Flux may run something else than the two revisions show. A source stays at its tag, a chart is
 * packaged only for a new version, and preserveValues keeps what was removed. Both are then loaded again, as
 * Flux has them. */
#include "remguard/loading/loading.h"

bool merge_begin(MergeRequest *merge, LoadOptions *options, const char *base, Error *error)
{
    if (!revision_of_inputs(&merge->base, options, base, error))
        return false;
    merge->commits = commits_open(&options->runner, &merge->base);
    options->commits = &merge->commits;
    return true;
}

static Holdover *holdover_in(MergeRequest *merge, Map *holdovers, const LintRelease *release)
{
    const char *key = holdover_key(&merge->commits, release);
    Holdover *holdover = map_get(holdovers, key);
    if (!holdover)
        map_put(holdovers, key, holdover = ARENA_NEW(merge->commits.runner->arena, Holdover, 1));
    return holdover;
}

static bool is_packaged_again(Arena *arena, const LintRelease *earlier, const LintRelease *later)
{
    const char *files[] = {path_join(arena, earlier->packaged_folder, "Chart.yaml"),
                           path_join(arena, later->packaged_folder, "Chart.yaml")};
    return !equal(tree_text(first_document(arena, files[0]), "version"),
                  tree_text(first_document(arena, files[1]), "version")) ||
           !cJSON_Compare(tree_member(earlier->decoded->whole_spec, "chart"),
                          tree_member(later->decoded->whole_spec, "chart"), true);
}

/* Only a release that the change touches is worth the questions to git. */
static void hold_chart(MergeRequest *merge, const LintRelease *earlier, const LintRelease *later)
{
    Commits *commits = &merge->commits;
    Arena *arena = commits->runner->arena;
    const char *folder = earlier->packaged_folder, *tip = merge->base.commit;
    bool is_held = later && later->packaged_folder && !is_packaged_again(arena, earlier, later);
    bool is_edited = commits_differ(commits, folder, tip, NULL);
    if (is_held && !is_edited && later->upgrade_digest == earlier->upgrade_digest)
        return;
    const char *file = earlier->decoded->place.file, *real = file ? path_real(arena, file) : NULL;
    const char *commit = commit_of_package(
        commits, folder, real || !file ? real : path_join(arena, path_real(arena, "."), file));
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
    return earlier->chart_is_of_branch && later->chart_is_of_branch &&
           cJSON_Compare(charts[0], charts[1], true) &&
           (!earlier->packaged_folder || !later->packaged_folder ||
            is_packaged_again(arena, earlier, later)) &&
           (!cJSON_Compare(earlier->values, later->values, true) ||
            earlier->owner->disabled_hooks != later->owner->disabled_hooks);
}

static void find_holdovers(MergeRequest *merge)
{
    EACH (entry, merge->earlier.set.releases) {
        const LintRelease *earlier = *entry, *later = earlier->in_other_revision;
        if (earlier->packaged_folder)
            hold_chart(merge, earlier, later);
        if (later && gets_chart_before_spec(merge->commits.runner->arena, earlier, later))
            holdover_in(merge, &merge->interim_holdovers, later)->old_values = earlier->values;
        if (later && earlier->values && later->upgrade_digest != earlier->upgrade_digest &&
            cJSON_IsTrue(tree_at(later->decoded->whole_spec, "upgrade.preserveValues")))
            holdover_in(merge, &merge->later_holdovers, later)->kept_values = earlier->values;
    }
}

static bool load_as_flux_has_them(MergeRequest *merge, Loaded *later, Error *error)
{
    LoadOptions options = later->options;
    options.wants_digest = false;
    options.holdovers = &merge->earlier_holdovers;
    if (!load_earlier(&merge->followed_earlier, &options, &merge->base, error))
        return false;
    options.holdovers = &merge->later_holdovers;
    if (!load(&merge->followed_later, &options, error))
        return false;
    restore_names(&merge->followed_later);
    EACH (failure, merge->followed_earlier.repositories.failures)
        words_add_once(options.runner.arena, &merge->earlier.repositories.failures, *failure);
    EACH (failure, merge->followed_later.repositories.failures)
        words_add_once(options.runner.arena, &later->repositories.failures, *failure);
    return true;
}

/* Adds the upgrades' deletions of this certainty that the others have and `changes` lack. */
static void add_others(Arena *arena, ClusterChanges *changes, const ClusterChanges *others,
                       Certainty certainty)
{
    EACH (other, *others) {
        ClusterChange added = {other->cluster, {0}};
        EACH (step, other->firsts) {
            bool is_new = (*step)->certainty == certainty && (*step)->by->kind == OWNER_RELEASE;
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

static bool compare_under_old_values(MergeRequest *merge, const Loaded *later, ClusterChanges *changes,
                                     Error *error)
{
    LoadOptions options = later->options;
    options.wants_digest = false;
    options.holdovers = &merge->interim_holdovers;
    if (!load(&merge->interim, &options, error))
        return false;
    restore_names(&merge->interim);
    pair_revisions(&merge->earlier.set, &merge->interim.set);
    EACH (release, merge->interim.set.releases) {
        Owner *owner = (*release)->owner;
        owner->has_old_spec = (*release)->in_other_revision &&
                              map_get(options.holdovers, holdover_key(&merge->commits, *release));
        if (owner->has_old_spec)
            owner->disabled_hooks = (*release)->in_other_revision->owner->disabled_hooks;
    }
    *changes = compare_revisions(&merge->earlier, &merge->interim);
    return true;
}

bool merge_compare(MergeRequest *merge, Loaded *later, Error *error)
{
    Arena *arena = later->options.runner.arena;
    if (!load_earlier(&merge->earlier, &later->options, &merge->base, error))
        return false;
    pair_revisions(&merge->earlier.set, &later->set);
    find_holdovers(merge);
    ClusterChanges under_old_values = {0};
    if (merge->interim_holdovers.count && !compare_under_old_values(merge, later, &under_old_values, error))
        return false;
    ClusterChanges as_written = merge->changes = compare_revisions(&merge->earlier, later);
    if (merge->earlier_holdovers.count || merge->later_holdovers.count ||
        merge->earlier.repositories.has_pinned_source || later->repositories.has_pinned_source) {
        if (!load_as_flux_has_them(merge, later, error))
            return false;
        merge->changes = compare_revisions(&merge->followed_earlier, &merge->followed_later);
        /* An edit that is held back today still ships with the next version. */
        add_others(arena, &merge->changes, &as_written, WITH_NEXT_VERSION);
    }
    add_others(arena, &merge->changes, &under_old_values, UNDER_OLD_SPEC);
    return true;
}

void merge_free(MergeRequest *merge)
{
    loaded_free(&merge->earlier);
    loaded_free(&merge->followed_earlier);
    loaded_free(&merge->followed_later);
    loaded_free(&merge->interim);
    map_free(&merge->interim_holdovers);
    map_free(&merge->earlier_holdovers);
    map_free(&merge->later_holdovers);
    commits_free(&merge->commits);
}
