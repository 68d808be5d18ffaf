/* Where lint's releases come from: built repositories, charts' folders, single files, or a cluster. */
#include "../cli/lint_run.h"

static bool take_other_object(void *context, const cJSON *object, const Place *place, Error *error)
{
    (void)place, (void)error;
    ReleaseSet *set = context;
    Words apis = {0};
    apis_of_object(&set->memory, object, &apis);
    built_add_apis(&set->memory, &set->alone, &apis);
    if (equal(tree_text(object, "kind"), "Deployment"))
        controller_read_object(&set->alone.controller, object);
    else if (is_supporting_kind(tree_text(object, "kind")))
        built_add(&set->memory, &set->alone, tree_clone(&set->memory, object), "");
    return true;
}

static bool was_built(const void *repositories, const char *path)
{
    return repositories_have_read(repositories, path);
}

static bool read_cluster(Run *run, Reader *reader)
{
    Words namespaces = selection_namespaces(run->memory, &run->criteria.selection);
    /* Even under --no-children, what the children lose counts for their parent. */
    run->feeds.objects = reader_handler(reader);
    feeds_add(&run->feeds, RESOURCE_RELEASES, "");
    feeds_add(&run->feeds, RESOURCE_CONTROLLERS, "");
    if (!feeds_list(&run->feeds, &namespaces, &run->error))
        return false;
    /* A user may be allowed Flux's own namespace and no other. */
    const Feed *controllers = run->feeds.all.items[1];
    if (controllers->state == FEED_CURRENT && !*controllers->namespace)
        return true;
    feeds_add(&run->feeds, RESOURCE_CONTROLLERS, "flux-system");
    return feeds_list(&run->feeds, &(Words){0}, &run->error);
}

static bool read_paths(Run *run, LintInputs *inputs)
{
    Selection *selection = &run->criteria.selection;
    Reference release = {selection->namespace ? selection->namespace : "",
                         argument(run->arguments, OPTION_RELEASE_NAME)};
    Words paths = {0}, charts = {0}, folders = {0};
    bool builds = !inputs->repositories.starts_no_program;
    EACH (path, run->files) {
        Words *list = builds && is_chart_folder(run->memory, *path) ? &charts : &paths;
        PUSH_IN(run->memory, *list, *path);
    }
    EACH (path, paths)
        if (path_is_directory(*path))
            PUSH_IN(run->memory, folders, *path);
    repositories_build(&inputs->repositories, &folders);
    if (builds && !inputs->set.alone.checkout && paths.count && path_is_file(paths.items[0])) {
        inputs->set.alone.checkout = checkout_open(run->memory, path_folder(run->memory, paths.items[0]));
        PUSH_IN(run->memory, inputs->repositories.checkouts, inputs->set.alone.checkout);
    }
    EACH (built, inputs->repositories.releases)
        if (built->cluster != &inputs->set.alone)
            release_set_add_built(&inputs->set, built->cluster, built->release);
    EACH (built, inputs->repositories.releases)
        if (built->cluster == &inputs->set.alone)
            release_set_add_built(&inputs->set, built->cluster, built->release);
    inputs->reader.already_read = (FileFilter){was_built, &inputs->repositories};
    EACH (chart, charts) {
        if (!render_folder(&inputs->renderer, *chart, release, inputs->settings.values, &run->error))
            return false;
        /* -n is then Helm's flag, and selects nothing. */
        selection->namespace = NULL;
    }
    return reader_read_paths(&inputs->reader, &paths, &run->error);
}

static void settle_controller(const Run *run, const LintInputs *inputs, Controller *controller,
                              const Controller *usual)
{
    controller_fill_in(controller, usual);
    controller_fill_in(controller, &inputs->settings.given_gates);
    if (has_switch(run->arguments, OPTION_DEFAULT_RETRY))
        controller->default_to_retry = GATE_ON;
}

/* What no cluster applies would meet the controller that they all have. */
static Controller common_controller(const Repositories *repositories)
{
    Controller common = {0};
    bool is_first = true;
    EACH (cluster, repositories->clusters) {
        const Controller *own = &(*cluster)->controller;
        if ((*cluster)->is_unreached)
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

static void settle_controllers(const Run *run, LintInputs *inputs)
{
    EACH (entry, inputs->set.nodes) {
        const LintRelease *node = *entry;
        const Release *release = node->release;
        if (!node->deleted && release->whole_spec && !release->spec.remote &&
            (strstr(release->spec.chart, "flux") || strstr(release->name, "flux")))
            controller_read_values(
                &node->cluster->controller,
                release_values(run->memory, node->cluster, release, node->namespace).values);
    }
    Controller common = common_controller(&inputs->repositories);
    /* A FluxInstance that is applied by hand lies outside all builds. */
    Controller by_hand = inputs->set.alone.controller;
    EACH (cluster, inputs->repositories.clusters)
        settle_controller(run, inputs, &(*cluster)->controller,
                          (*cluster)->is_unreached                   ? &common
                          : inputs->repositories.clusters.count == 1 ? &by_hand
                                                                     : &(Controller){0});
    settle_controller(run, inputs, &inputs->set.alone.controller, &common);
}

bool lint_inputs_read(Run *run, LintInputs *inputs)
{
    ReleaseSet *set = &inputs->set;
    const Words *values = run->arguments->values;
    set->live = !run->files.count;
    set->resources = charts_resource_table(run);
    inputs->given_namespace = run->criteria.selection.namespace;
    inputs->repositories.selection = &run->criteria.selection;
    inputs->repositories.alone = &set->alone;
    inputs->renderer = (Renderer){.repositories = &inputs->repositories, .set = set};
    inputs->matched = ARENA_NEW(run->memory, bool, run->criteria.selection.names.count);
    inputs->reader =
        (Reader){.memory = run->memory,
                 .receiver = release_set_receiver(set),
                 .helm_secrets = release_set_secret_handler(set),
                 .other_objects = {.take = take_other_object, .context = set},
                 .from_server = set->live,
                 .wants_lines = !set->live,
                 .wants_whole_specs = !set->live || values[OPTION_RENDERED].count ||
                                      values[OPTION_CHART].count || values[OPTION_CHARTS].count,
                 .manifests_only = true,
                 .allows_empty = has_switch(run->arguments, OPTION_ALLOW_EMPTY) || set->is_earlier};
    if (!lint_settings_read(run, &inputs->settings, &inputs->repositories, &inputs->renderer))
        return false;
    set->supplier = renderer_begin(&inputs->renderer);
    if (!(set->live ? read_cluster(run, &inputs->reader) : read_paths(run, inputs)))
        return false;
    PUSH_ALL_IN(&set->memory, set->clusters, inputs->repositories.clusters);
    settle_controllers(run, inputs);
    repositories_judge_unset_variables(&inputs->repositories);
    return charts_read_rendered(run, set) && charts_attach(run, set, inputs->matched);
}

void lint_inputs_note_templates(const Run *run, const LintInputs *inputs)
{
    Words skipped = {0};
    EACH (path, inputs->reader.templates) {
        Error ignored;
        const char *real = path_real(run->memory, *path), *text = text_of_file(run->memory, *path, &ignored);
        bool matters = real && text && strstr(text, "HelmRelease") && strstr(text, HELM_GROUP "/v");
        EACH (folder, inputs->renderer.rendered_folders)
            matters = matters && !path_below(real, *folder);
        if (matters)
            PUSH_IN(run->memory, skipped, *path);
    }
    if (skipped.count)
        diagnose("skipped %zu Helm template%s of HelmReleases (%s%s); -f on a chart's folder renders it",
                 skipped.count, plural((int64_t)skipped.count), skipped.items[0],
                 skipped.count > 1 ? ", ..." : "");
}

void lint_inputs_free(LintInputs *inputs)
{
    renderer_free(&inputs->renderer);
    repositories_free(&inputs->repositories);
    release_set_free(&inputs->set);
}

const char *lint_input_read_once(const Run *run)
{
    static const OptionId with_paths[] = {OPTION_VALUES, OPTION_RENDERED};
    EACH (path, run->files)
        if (equal(*path, "-") || after(*path, "/dev/") || (!path_is_file(*path) && !path_is_directory(*path)))
            return path_name(*path);
    for (size_t i = 0; i < COUNT_OF(with_paths); i++) {
        EACH (value, run->arguments->values[with_paths[i]]) {
            const char *path = with_paths[i] == OPTION_RENDERED ? strchr(*value, '=') + 1 : *value;
            if (!path_is_file(path))
                return path_name(path);
        }
    }
    return run->files.count ? NULL : "a cluster";
}
