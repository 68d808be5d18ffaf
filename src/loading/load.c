#include "remguard/loading/loading.h"

static bool take_other_object(void *context, const cJSON *object, const Place *place, Error *error)
{
    (void)error;
    Loaded *loaded = context;
    ReleaseSet *set = &loaded->set;
    /* A folder of plain manifests is compared as if one Kustomization applied it. */
    bool is_of_protection =
        set->live && is_one_of(tree_text(object, "kind"),
                               "Namespace ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding");
    Object *loose = is_of_protection || ((loaded->options.commits || loaded->options.keeps_all_data) &&
                                         !set->loose_manifests.is_not_applied)
                        ? object_decode(&set->arena, &set->resources, object)
                        : NULL;
    if (loose) {
        loose->place = *place;
        inventory_add(&set->arena, &set->loose_manifests.inventory,
                      built_folder_owner(&set->arena, &set->loose_manifests), loose);
    }
    Words apis = {0};
    apis_of_object(&set->arena, object, &apis);
    built_add_apis(&set->arena, &set->loose_manifests, &apis);
    if (equal(tree_text(object, "kind"), "Deployment"))
        controller_read_object(&set->loose_manifests.controller, object);
    else if (is_supporting_kind(tree_text(object, "kind")))
        built_add(&set->arena, &set->loose_manifests, tree_clone(&set->arena, object), "");
    return true;
}

static bool was_built(const void *repositories, const char *path)
{
    return repositories_have_read(repositories, path);
}

static bool is_unchanged(const void *loaded, const char *path)
{
    const LoadOptions *options = &((const Loaded *)loaded)->options;
    Arena *arena = options->runner.arena;
    const char *folder = path_real(arena, path_folder(arena, path));
    return folder && !commits_differ(options->commits, path_join(arena, folder, path_base(path)), NULL, NULL);
}

static const char *name_in_work_tree(const void *loaded, const char *path)
{
    const LoadOptions *options = &((const Loaded *)loaded)->options;
    return checkout_name(options->runner.arena, &(Checkout){.commits = options->commits},
                         path_real(options->runner.arena, path));
}

/* They change no finding, so a user need not be allowed to read them. */
static void read_protection(Loaded *loaded)
{
    static const Resource in_turn[] = {RESOURCE_BINDINGS, RESOURCE_POLICIES, RESOURCE_NAMESPACES};
    Feeds feeds = {.cluster = loaded->options.cluster, .objects = reader_handler(&loaded->reader)};
    for (size_t i = 0; i < COUNT_OF(in_turn) && (!i || loaded->set.loose_manifests.inventory.admission.count);
         i++) {
        feeds_add(&feeds, in_turn[i], "")->is_optional = true;
        feeds_list(&feeds, &(Words){0}, IGNORED_ERROR);
    }
    feeds_free(&feeds);
}

static bool read_cluster(Loaded *loaded, Error *error)
{
    Words namespaces = selection_namespaces(loaded->options.runner.arena, &loaded->selection);
    /* Even under --no-children, what the children lose counts for their parent. */
    Feeds feeds = {.cluster = loaded->options.cluster, .objects = reader_handler(&loaded->reader)};
    feeds_add(&feeds, RESOURCE_RELEASES, "");
    const Feed *controllers = feeds_add(&feeds, RESOURCE_CONTROLLERS, "");
    bool ok = feeds_list(&feeds, &namespaces, error);
    /* A user may be allowed Flux's own namespace and no other. */
    if (ok && (controllers->state != FEED_CURRENT || *controllers->namespace)) {
        feeds_add(&feeds, RESOURCE_CONTROLLERS, "flux-system");
        ok = feeds_list(&feeds, &(Words){0}, error);
    }
    feeds_free(&feeds);
    if (ok)
        read_protection(loaded);
    return ok;
}

static bool read_chart_folders(Loaded *loaded, const Words *folders, Error *error)
{
    const LoadOptions *options = &loaded->options;
    Reference release = {options->selection.namespace ? options->selection.namespace : "",
                         options->release_name};
    cJSON *values = tree_clone(tree_arena(), options->values);
    EACH (path, options->values_files) {
        Manifests documents = {0};
        if (!manifests_read(options->runner.arena, *path, &documents, error))
            return false;
        EACH (document, documents)
            values_merge(values, document->object);
    }
    EACH (folder, *folders) {
        if (!render_folder(&loaded->renderer, *folder, release, values, error))
            return false;
        loaded->selection.namespace = NULL;
    }
    return true;
}

static bool is_rendered_folder(const Loaded *loaded, const char *path)
{
    return !loaded->options.starts_no_program && is_chart_folder(loaded->options.runner.arena, path);
}

static bool read_paths(Loaded *loaded, Error *error)
{
    Arena *arena = loaded->options.runner.arena;
    Repositories *repositories = &loaded->repositories;
    BuiltCluster *loose = &loaded->set.loose_manifests;
    Words paths = {0}, charts = {0};
    bool builds = !repositories->starts_no_program;
    EACH (path, loaded->options.files) {
        Words *list = is_rendered_folder(loaded, *path) ? &charts : &paths;
        PUSH_IN(arena, *list, *path);
    }
    repositories_finish(repositories);
    if (builds && !loose->checkout && paths.count && path_is_file(paths.items[0])) {
        loose->checkout = checkout_open(arena, path_folder(arena, paths.items[0]));
        loose->checkout->commits = repositories->commits;
        PUSH_IN(arena, repositories->checkouts, loose->checkout);
    }
    EACH (built, repositories->releases)
        if (built->cluster != loose)
            release_set_add_built(&loaded->set, built->cluster, built->release);
    EACH (built, repositories->releases)
        if (built->cluster == loose)
            release_set_add_built(&loaded->set, built->cluster, built->release);
    loaded->reader.unchanged = (FileFilter){loaded->options.commits ? is_unchanged : NULL, loaded};
    loaded->reader.name.of = loaded->options.commits ? name_in_work_tree : NULL;
    loaded->reader.name.context = loaded;
    loaded->reader.already_read = (FileFilter){was_built, repositories};
    return read_chart_folders(loaded, &charts, error) && reader_read_paths(&loaded->reader, &paths, error);
}

static void prepare(Loaded *loaded, const LoadOptions *options)
{
    Arena *arena = options->runner.arena;
    ReleaseSet *set = &loaded->set;
    loaded->options = *options;
    loaded->selection = options->selection;
    loaded->matched = ARENA_NEW(arena, bool, options->selection.names.count);
    set->live = !options->files.count && !options->revision;
    set->awaits_attempts = true;
    set->resources = options->resources;
    loaded->repositories = (Repositories){.runner = options->runner,
                                          .sources = options->sources,
                                          .variables = options->variables,
                                          .selection = &loaded->selection,
                                          .loose_manifests = &set->loose_manifests,
                                          .resources = &set->resources,
                                          .commits = options->commits,
                                          .follows_pins = options->holdovers != NULL,
                                          .resolves_sources = options->resolves_sources,
                                          .reach = options->reach,
                                          .wants_digest = options->wants_digest,
                                          .keeps_all_data = options->keeps_all_data,
                                          .starts_no_program = options->starts_no_program,
                                          .revision = options->revision};
    loaded->renderer = (Renderer){.repositories = &loaded->repositories,
                                  .set = set,
                                  .charts = options->charts,
                                  .chart_roots = options->chart_roots,
                                  .holdovers = options->holdovers};
    loaded->reader = (Reader){.arena = arena,
                              .receiver = release_set_receiver(set),
                              .helm_secrets = release_set_secret_handler(set),
                              .other_objects = {.take = take_other_object, .context = loaded},
                              .from_server = set->live,
                              .wants_lines = !set->live,
                              .wants_whole_specs = !set->live || options->renderings.count ||
                                                   options->charts.count || options->chart_roots.count,
                              .manifests_only = true,
                              .allows_empty = options->allows_empty || options->commits};
}

void load_builds(Loaded *loaded, const LoadOptions *options)
{
    Words folders = {0};
    prepare(loaded, options);
    EACH (path, options->files)
        /* A change to a chart counts for the releases of the repository around it. */
        if (path_is_directory(*path) && (options->commits || !is_rendered_folder(loaded, *path)))
            PUSH_IN(options->runner.arena, folders, *path);
    repositories_build(&loaded->repositories, &folders);
}

bool load_releases(Loaded *loaded, Error *error)
{
    ReleaseSet *set = &loaded->set;
    /* None of them was there yet. */
    if (loaded->options.revision && !loaded->options.files.count)
        return true;
    set->supplier = renderer_begin(&loaded->renderer);
    if (!(set->live ? read_cluster(loaded, error) : read_paths(loaded, error)))
        return false;
    PUSH_ALL_IN(&set->arena, set->clusters, loaded->repositories.clusters);
    settle_controllers(loaded);
    repositories_judge_unset_variables(&loaded->repositories);
    EACH (entry, set->releases) {
        LintRelease *release = *entry;
        if (!loaded->options.commits || !release->decoded->whole_spec)
            continue;
        release->spec = controller_spec(&release->cluster->controller, &release->decoded->spec);
        note_release_inputs(&loaded->renderer, release);
    }
    return true;
}

bool load_charts(Loaded *loaded, Error *error)
{
    ReleaseSet *set = &loaded->set;
    const LoadOptions *options = &loaded->options;
    return renderings_read(set, &options->renderings, error) &&
           charts_attach(set, options->cluster, &loaded->selection, loaded->matched, error) &&
           ((options->revision && options->revision != options->commits->merged) || options->holdovers ||
            renderings_are_used(set, error));
}

bool load(Loaded *loaded, const LoadOptions *options, Error *error)
{
    load_builds(loaded, options);
    bool ok = load_releases(loaded, error) && load_charts(loaded, error);
    Owners failed = repositories_failed_owners(&loaded->repositories);
    EACH (owner, failed)
        repositories_add_failures(&loaded->repositories, &(*owner)->failures);
    return ok;
}

void loaded_free(Loaded *loaded)
{
    renderer_free(&loaded->renderer);
    repositories_free(&loaded->repositories);
    release_set_free(&loaded->set);
}

Words skipped_templates(const Loaded *loaded)
{
    Arena *arena = loaded->options.runner.arena;
    Words skipped = {0};
    EACH (path, loaded->reader.templates) {
        const char *real = path_real(arena, *path), *text = text_of_file(arena, *path, IGNORED_ERROR);
        bool matters = real && text && strstr(text, "HelmRelease") && strstr(text, HELM_GROUP "/v");
        EACH (folder, loaded->renderer.rendered_folders)
            matters = matters && !path_below(real, *folder);
        if (matters)
            PUSH_IN(arena, skipped, *path);
    }
    return skipped;
}

const char *input_read_once(const LoadOptions *options)
{
    EACH (path, options->files)
        if (equal(*path, "-") || after(*path, "/dev/") || (!path_is_file(*path) && !path_is_directory(*path)))
            return path_name(*path);
    EACH (path, options->values_files)
        if (!path_is_file(*path))
            return path_name(*path);
    EACH (rendering, options->renderings)
        if (!path_is_file(rendering->value))
            return path_name(rendering->value);
    return options->files.count ? NULL : "a cluster";
}
