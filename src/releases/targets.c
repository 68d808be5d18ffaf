/* The changes for which helm-controller uninstalls a release and installs another. */
#include "remguard/releases/release_set.h"

/* By the chart itself, or else by where it is: a registry's path mostly ends in its name. */
static const char *chart_name(Arena *arena, const LintRelease *release, bool *is_guess)
{
    if (release->chart && *release->chart->name && !release->rendering)
        return release->chart->name;
    *is_guess |= !release->spec.chart_is_named;
    const cJSON *reference = tree_member(release->decoded->whole_spec, "chartRef");
    if (!reference)
        return path_base(release->spec.chart);
    SourceReference source = source_reference(reference, release->namespace);
    const cJSON *object = built_find(arena, release->cluster, source.kind, source.object);
    return path_base(tree_text(object, equal(source.kind, "HelmChart") ? "spec.chart" : "spec.url"));
}

static bool has_variable(const ReleaseTarget *target, Target field)
{
    const char *const values[] = {[TARGET_STORAGE_NAMESPACE] = target->storage_namespace,
                                  [TARGET_NAMESPACE] = target->namespace,
                                  [TARGET_RELEASE_NAME] = target->name,
                                  [TARGET_CHART_NAME] = target->chart};
    return strstr(values[field], "${");
}

static TargetChange compared(const LintRelease *release, TargetChange change)
{
    change.later.chart = release->spec.chart_changes_in_place ? "" : change.later.chart;
    change.changed = target_difference(&change.before, &change.later);
    change.has_variable = change.changed && (has_variable(&change.before, change.changed) ||
                                             has_variable(&change.later, change.changed));
    change.is_guess &= change.changed == TARGET_CHART_NAME;
    return change;
}

TargetChange waiting_target_change(Arena *arena, const LintRelease *release)
{
    const Release *decoded = release->decoded;
    const ReleaseTarget *installed = &decoded->status.installed;
    if (!*installed->name || !*installed->storage_namespace || decoded->deletion_asked)
        return (TargetChange){0};
    ReleaseTarget wanted = release_target(arena, decoded, release->namespace);
    /* A registry may serve a chart under another name than its own. */
    wanted.chart = decoded->generation > decoded->status.attempted_generation ? wanted.chart : "";
    return compared(release, (TargetChange){.before = *installed, .later = wanted});
}

TargetChange target_change(Arena *arena, const LintRelease *earlier, const LintRelease *later)
{
    TargetChange change = {.before = release_target(arena, earlier->decoded, earlier->namespace),
                           .later = release_target(arena, later->decoded, later->namespace)};
    change.before.chart = chart_name(arena, earlier, &change.is_guess);
    change.later.chart = chart_name(arena, later, &change.is_guess);
    /* A chart that is given for the release stands in at both revisions, whichever they name. */
    if (earlier->spec.chart_is_named && later->spec.chart_is_named &&
        equal(change.before.chart, change.later.chart)) {
        change.before.chart = path_base(earlier->spec.chart);
        change.later.chart = path_base(later->spec.chart);
        change.is_guess = true;
    }
    return compared(later, change);
}
