/* Which helm-controller each cluster runs. */
#include "remguard/loading/loading.h"

static void settle_controller(const LoadOptions *options, Controller *controller, const Controller *usual)
{
    controller_fill_in(controller, usual);
    controller_fill_in(controller, &options->given_gates);
    if (options->defaults_to_retry)
        controller->default_to_retry = GATE_ON;
}

/* What no cluster applies would meet the controller that they all have. */
static Controller common_controller(const Repositories *repositories)
{
    Controller common = {0};
    bool is_first = true;
    EACH (cluster, repositories->clusters) {
        const Controller *own = &(*cluster)->controller;
        if ((*cluster)->is_not_applied)
            continue;
        common.version = is_first || common.version == own->version ? own->version : 0;
        common.default_to_retry = is_first || common.default_to_retry == own->default_to_retry
                                      ? own->default_to_retry
                                      : GATE_NOT_SHOWN;
        common.helm3_defaults =
            is_first || common.helm3_defaults == own->helm3_defaults ? own->helm3_defaults : GATE_NOT_SHOWN;
        is_first = false;
    }
    return common;
}

void settle_controllers(Loaded *loaded)
{
    EACH (entry, loaded->set.releases) {
        const LintRelease *release = *entry;
        const Release *decoded = release->decoded;
        if (!release->deleted && decoded->whole_spec && !decoded->spec.remote &&
            (strstr(decoded->spec.chart, "flux") || strstr(decoded->name, "flux")))
            controller_read_values(
                &release->cluster->controller,
                release_values(loaded->options.runner.arena, release->cluster, decoded, release->namespace)
                    .values);
    }
    Controller common = common_controller(&loaded->repositories);
    /* A FluxInstance that is applied by hand lies outside all builds. */
    Controller by_hand = loaded->set.loose_manifests.controller;
    EACH (cluster, loaded->repositories.clusters)
        settle_controller(&loaded->options, &(*cluster)->controller,
                          (*cluster)->is_not_applied                 ? &common
                          : loaded->repositories.clusters.count == 1 ? &by_hand
                                                                     : &(Controller){0});
    settle_controller(&loaded->options, &loaded->set.loose_manifests.controller, &common);
}
