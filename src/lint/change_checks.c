/* The check of changes that make Flux uninstall a release. */
#include "checks.h"

/* `installed` is the release whose chart the uninstall runs with. */
static bool report_uninstall(ReleaseSet *set, Finding *finding, const LintRelease *installed,
                             const Losses *losses, const char *why)
{
    Arena *arena = &set->memory;
    const char *outcome = "what that deletes was not checked";
    finding->severity = SEVERITY_WARNING;
    if (losses->kinds) {
        outcome = arena_format(arena, "that deletes %s", deleted_objects(arena, installed, losses));
    } else if (losses->cni.total) {
        outcome = "that removes the CNI, and with it the pods' network";
    } else if (losses->left_behind.total) {
        outcome = arena_format(arena, "it then starts without the data of %s",
                               short_list_objects(arena, installed, &losses->left_behind));
    } else if (loses_nothing(losses)) {
        outcome = "by its chart, only time is lost";
        finding->severity = SEVERITY_NOTE;
    }
    if (losses->kinds & ~(LossKinds)LOSS_SECRETS || losses->cni.total || losses->left_behind.total)
        finding->severity = SEVERITY_ERROR;
    finding->message = arena_format(arena, "%s; %s", why, outcome);
    losses_add_unchecked(arena, &finding->details, installed, &installed->losses);
    finding->loss_count = losses->data.total + losses->left_behind.total;
    return true;
}

static bool report_target_change(ReleaseSet *set, Finding *finding, const LintRelease *installed,
                                 const ReleaseTarget *before, ReleaseTarget later)
{
    static const struct {
        const char *name, *settings;
    } fields[] = {[TARGET_STORAGE_NAMESPACE] = {"storageNamespace", "storageNamespace"},
                  [TARGET_NAMESPACE] = {"targetNamespace", "targetNamespace"},
                  [TARGET_RELEASE_NAME] = {"releaseName", "releaseName"},
                  [TARGET_CHART_NAME] = {"chart's name", "chart.spec.chart chartRef"}};
    Arena *arena = &set->memory;
    const LintRelease *node = finding->node;
    later.chart = node->spec.chart_changes_in_place ? "" : later.chart;
    Target changed = target_difference(before, &later);
    if (!changed)
        return false;
    finding->place = release_origin(node->release, fields[changed].settings);
    Losses losses = installed->losses;
    if (changed == TARGET_NAMESPACE) {
        losses = namespace_change_losses(set, installed);
        PUSH_IN(
            arena, finding->details,
            arena_format(
                arena,
                "an object that names no namespace is left behind in %s, where the new release won't find it",
                before->namespace));
    }
    return report_uninstall(set, finding, installed, &losses,
                            arena_format(arena, "its %s changes, so it is uninstalled%s",
                                         fields[changed].name,
                                         node->spec.suspended ? " once it is resumed" : ""));
}

static bool check_waiting_change(ReleaseSet *set, const LintRelease *node, Finding *finding)
{
    const Release *release = node->release;
    const ReleaseTarget *installed = &release->status.installed;
    if (!*installed->name || !*installed->storage_namespace || release->deletion_asked)
        return false;
    ReleaseTarget wanted = release_target(&set->memory, release, node->namespace);
    /* A registry may serve a chart under another name than its own. */
    wanted.chart = release->generation > release->status.attempted_generation ? wanted.chart : "";
    return report_target_change(set, finding, node, installed, wanted);
}

/* By the chart itself, or else by where it is: a registry's path mostly ends in its name. */
static const char *chart_name(Arena *arena, const LintRelease *node, bool *is_guess)
{
    if (node->chart && *node->chart->name && !node->rendering)
        return node->chart->name;
    *is_guess |= !node->spec.chart_is_named;
    const cJSON *reference = tree_member(node->release->whole_spec, "chartRef");
    if (!reference)
        return path_base(node->spec.chart);
    SourceReference source = source_reference(reference, node->namespace);
    const cJSON *object = built_find(arena, node->cluster, source.kind, source.object);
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

static bool check_new_target(ReleaseSet *set, const LintRelease *node, Finding *finding)
{
    Arena *arena = &set->memory;
    const LintRelease *earlier = node->counterpart;
    ReleaseTarget before = release_target(arena, earlier->release, earlier->namespace),
                  later = release_target(arena, node->release, node->namespace);
    bool is_guess = false;
    before.chart = chart_name(arena, earlier, &is_guess);
    later.chart = chart_name(arena, node, &is_guess);
    /* A chart that is given for the release stands in at both revisions, whichever they name. */
    if (earlier->spec.chart_is_named && node->spec.chart_is_named && equal(before.chart, later.chart)) {
        before.chart = path_base(earlier->spec.chart);
        later.chart = path_base(node->spec.chart);
        is_guess = true;
    }
    if (!report_target_change(set, finding, earlier, &before, later))
        return false;
    Target changed = target_difference(&before, &later);
    if (has_variable(&before, changed) || has_variable(&later, changed)) {
        finding->severity = LESSER(finding->severity, SEVERITY_WARNING);
        PUSH_IN(arena, finding->details,
                "a variable may make it the same as before; add --var NAME=VALUE to be sure");
    } else if (is_guess && changed == TARGET_CHART_NAME) {
        finding->severity = LESSER(finding->severity, SEVERITY_WARNING);
        PUSH_IN(arena, finding->details,
                arena_format(
                    arena,
                    "the names %s and %s are taken from where the charts are; give the charts to be sure",
                    before.chart, later.chart));
    }
    return true;
}

static bool report_pruning(ReleaseSet *set, Finding *finding, const LintRelease *earlier,
                           const Losses *losses, Pruning pruning)
{
    static const char *const conditions[] = {
        [PRUNED_WHEN_RESUMED] = " once that Kustomization is resumed",
        [PRUNED_UNLESS_REMOTE] = " unless a new remote base holds it, which --fetch would show",
        [PRUNED_IF_APPLIED] = " if its Kustomization prunes",
        [PRUNED] = ""};
    /* The controller doesn't uninstall a suspended release when it is deleted. */
    if (pruning.outcome == NOT_PRUNED || earlier->spec.suspended)
        return false;
    report_uninstall(
        set, finding, earlier, losses,
        arena_format(&set->memory, "%s, so it is uninstalled%s", pruning.why, conditions[pruning.outcome]));
    finding->place = release_origin(finding->node->release, "");
    if (pruning.outcome == PRUNED_WHEN_RESUMED)
        finding->severity = SEVERITY_NOTE;
    if (pruning.outcome == PRUNED_UNLESS_REMOTE)
        finding->severity = LESSER(finding->severity, SEVERITY_WARNING);
    return true;
}

static bool check_dropped_objects(ReleaseSet *set, const LintRelease *node, Finding *finding)
{
    Arena *arena = &set->memory;
    const LintRelease *earlier = node->counterpart;
    Losses losses = earlier->chart && node->chart ? upgrade_losses(set, earlier, node) : (Losses){0};
    if (!losses.kinds)
        return false;
    finding->place = release_origin(node->release, "chart.spec.chart chartRef");
    finding->message = arena_format(arena, "its chart no longer renders %s, which the upgrade then deletes",
                                    deleted_objects(arena, node, &losses));
    if (node->unknown_sources.count > earlier->unknown_sources.count) {
        finding->severity = SEVERITY_WARNING;
        PUSH_IN(arena, finding->details, "it was rendered without some values, which may bring that back");
    }
    return true;
}

bool check_change_uninstalls(ReleaseSet *set, LintRelease *node, Finding *finding)
{
    const LintRelease *earlier = node->counterpart;
    if (!earlier || set->is_earlier)
        return check_waiting_change(set, node, finding);
    return check_new_target(set, node, finding) ||
           report_pruning(set, finding, earlier, &earlier->losses,
                          pruning_of_moved(&set->memory, earlier, node)) ||
           check_dropped_objects(set, node, finding);
}

static bool was_left_unchecked(const LintRelease *earlier, const BuiltCluster *later)
{
    for (size_t i = 0; later && i < later->omissions.count; i++)
        if (equal(later->omissions.items[i].kind, "HelmRelease") &&
            equal(later->omissions.items[i].object.name, earlier->release->name))
            return true;
    return false;
}

/* Where the parent itself is uninstalled, that finding tells of its children. */
static Pruning dropped_by_parent(ReleaseSet *set, const LintRelease *child)
{
    const LintRelease *parent = child->last_parent, *later = parent ? parent->counterpart : NULL;
    bool is_dropped =
        !parent || (later && later->chart && later->unknown_sources.count <= parent->unknown_sources.count);
    if (!is_dropped || child->release->kept_when_dropped)
        return (Pruning){.outcome = NOT_PRUNED};
    return (Pruning){
        PRUNED,
        parent ? arena_format(&set->memory, "the chart of its parent %s no longer renders it", parent->key)
               : "the chart no longer renders it"};
}

bool check_removal(ReleaseSet *earlier, Finding *finding, const BuiltCluster *later)
{
    const LintRelease *node = finding->node;
    if (node->cluster->is_unreached || was_left_unchecked(node, later))
        return false;
    return report_pruning(earlier, finding, node, node->removal_losses,
                          node->owned ? pruning_of_removed(&earlier->memory, node, later)
                                      : dropped_by_parent(earlier, node));
}
