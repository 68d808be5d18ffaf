/* The check of changes that make Flux uninstall a release. */
#include "checks.h"

/* `installed` is the release whose chart the uninstall runs with. */
static bool report_uninstall(ReleaseSet *set, Finding *finding, const LintRelease *installed, const char *why)
{
    Arena *arena = &set->memory;
    const Losses *losses = &installed->losses;
    const char *outcome = "what that deletes was not checked";
    finding->severity = SEVERITY_WARNING;
    if (losses->kinds) {
        outcome = arena_format(arena, "that deletes %s", deleted_objects(arena, installed, losses));
    } else if (losses->cni.total) {
        outcome = "that removes the CNI, and with it the pods' network";
    } else if (loses_nothing(losses)) {
        outcome = "by its chart, only time is lost";
        finding->severity = SEVERITY_NOTE;
    }
    if (losses->kinds & ~(LossKinds)LOSS_SECRETS || losses->cni.total)
        finding->severity = SEVERITY_ERROR;
    finding->message = arena_format(arena, "%s; %s", why, outcome);
    losses_add_unchecked(arena, &finding->details, installed);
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
    /* The controller uninstalls with the new namespace as the default. */
    if (changed == TARGET_NAMESPACE)
        PUSH_IN(
            arena, finding->details,
            arena_format(
                arena,
                "an object that names no namespace is left behind in %s, where the new release won't find it",
                before->namespace));
    return report_uninstall(set, finding, installed,
                            arena_format(arena, "its %s changes, so it is uninstalled%s",
                                         fields[changed].name,
                                         node->spec.suspended ? " once it is resumed" : ""));
}

bool check_change_uninstalls(ReleaseSet *set, LintRelease *node, Finding *finding)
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
