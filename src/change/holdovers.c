/* Flux may run something else than a revision shows. It packages a chart only for a new version, mostly has a
 * new chart before the new spec, and keeps removed values under preserveValues. */
#include "comparison.h"

static Holdover *holdover_in(Arena *arena, Map *holdovers, const LintRelease *release)
{
    const char *key = holdover_key(arena, release);
    Holdover *holdover = map_get(holdovers, key);
    if (!holdover)
        map_put(holdovers, key, holdover = ARENA_NEW(arena, Holdover, 1));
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
static void hold_chart(Commits *commits, Holdovers *holdovers, const LintRelease *earlier,
                       const LintRelease *later)
{
    Arena *arena = commits->git.runner.arena;
    const char *folder = earlier->packaged_folder, *tip = commits->base->commit;
    bool is_held = later && later->packaged_folder && !is_packaged_again(arena, earlier, later);
    /* Its `valuesFiles` may lie outside its folder. */
    bool is_edited = commits_differ(commits, folder, NULL, NULL) ||
                     (is_held && !equal(earlier->inputs.files, later->inputs.files));
    if (is_held && !is_edited && later->upgrade_digest == earlier->upgrade_digest)
        return;
    const char *file = earlier->decoded->place.file;
    const char *commit =
        commit_of_package(commits, folder, file ? checkout_path(arena, commits->base->checkout, file) : NULL);
    if (later && !is_held && later->selected && is_history_cut_at(commits, commit))
        PUSH_IN(arena, holdovers->gaps,
                (Gap){GAP_FILES,
                      "its chart is packaged again, and this clone doesn't reach back to the version that "
                      "Flux has; run git fetch --unshallow",
                      later->owner->self->id, later->cluster->name, .owner = later->owner,
                      .place = later->decoded->place, .is_touched = true});
    bool is_behind = !equal(commit, tip) && commits_differ(commits, folder, commit, tip);
    if (is_behind)
        holdover_in(arena, &holdovers->earlier, earlier)->chart_commit = commit;
    if (is_held && (is_behind || is_edited))
        holdover_in(arena, &holdovers->later, later)->chart_commit = commit;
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

void find_holdovers(Comparison *comparison)
{
    Arena *arena = comparison->options.runner.arena;
    Holdovers *holdovers = &comparison->holdovers;
    EACH (entry, comparison->earlier->set.releases) {
        const LintRelease *earlier = *entry, *later = earlier->in_other_revision;
        if (earlier->packaged_folder)
            hold_chart(comparison->options.commits, holdovers, earlier, later);
        if (later && gets_chart_before_spec(arena, earlier, later))
            holdover_in(arena, &holdovers->old_values, later)->old_values = earlier->values;
        if (later && earlier->values && later->upgrade_digest != earlier->upgrade_digest &&
            cJSON_IsTrue(tree_at(later->decoded->whole_spec, "upgrade.preserveValues")))
            holdover_in(arena, &holdovers->later, later)->kept_values = earlier->values;
    }
}
