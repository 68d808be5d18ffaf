/* The order of the work. All builds that can be made at one time are made together, for all clusters. */
#include "on_demand.h"
#include "remguard/base/encoding.h"
#include "resource_sets.h"

const char *flux_path(Arena *arena, const Checkout *checkout, const char *root, const char *path)
{
    const char *real = checkout_resolve(arena, checkout, path_join(arena, root, path), IGNORED_ERROR);
    return real && path_is_directory(real) ? real : NULL;
}

Builder builder_for(Repositories *repositories, Checkout *checkout)
{
    Arena *arena = repositories->runner.arena;
    return (Builder){.arena = arena,
                     .repositories = repositories,
                     .staging = {.arena = arena,
                                 .checkout = checkout,
                                 .may_fetch = repositories->runner.may_fetch,
                                 .is_past = repositories->commits && repositories->revision &&
                                            repositories->revision != repositories->commits->merged,
                                 .commits = repositories->commits,
                                 .keeps_all_data = repositories->keeps_all_data,
                                 .uses_cache = repositories->commits && repositories->reach->uses_cache,
                                 .digest = repositories->wants_digest ? &repositories->digest : NULL}};
}

void builder_free(Builder *builder)
{
    map_free(&builder->outputs);
    staging_free(&builder->staging);
}

void builder_add_folder(Builder *builder, ClusterBuild *cluster_build, const char *folder,
                        const Artifact *artifact)
{
    KustomizationBuild *build = ARENA_NEW(builder->arena, KustomizationBuild, 1);
    const char *file = kustomization_file(builder->arena, folder);
    *build =
        (KustomizationBuild){.cluster_build = cluster_build,
                             .owner = built_folder_owner(builder->arena, cluster_build->cluster),
                             .folder = folder,
                             .artifact = artifact,
                             .place = {source_file(&builder->staging, file ? file : folder)->name, 1, false}};
    cluster_build->cluster->is_bootstrapped |= artifact != NULL;
    PUSH_IN(builder->arena, builder->builds, build);
}

static void add_gap(Builder *builder, const KustomizationBuild *build, GapReason reason, const char *detail)
{
    BuiltCluster *cluster = build->cluster_build->cluster;
    ObjectId subject = build->kustomization ? manifest_id(builder->arena, build->kustomization)
                                            : (ObjectId){"", "folder", "", cluster->name};
    PUSH_IN(builder->arena, build->owner->gaps, (Gap){reason, detail, subject, .owner = build->owner});
    if (may_reach_scope(builder, build))
        built_add_gap(builder->arena, cluster, reason, subject, detail);
}

void fail_build(Builder *builder, const KustomizationBuild *build, const char *reason)
{
    Arena *arena = builder->arena;
    const cJSON *object = build->kustomization;
    const char *key = reference_text(arena, object_namespace(object), object_name(object));
    build->owner->is_built = false;
    const Outline *outline = build->staged && builder->staging.commits
                                 ? outline_of_folder(&builder->staging, build->staged)
                                 : NULL;
    build->owner->may_hide_owners |= !outline || outline_may_make_owners(outline);
    StagedFolders folders =
        build->staged ? staged_closure(&builder->staging, build->staged) : (StagedFolders){0};
    EACH (folder, folders)
        build->owner->may_build_for_flux |= (*folder)->needs_download;
    if (outline)
        PUSH_ALL_IN(arena, build->owner->mentions, outline->refers_to);
    const char *detail = arena_format(arena, "it can't be built: %s", reason);
    if (object)
        PUSH_IN(arena, build->owner->gaps,
                (Gap){GAP_BUILD, detail, manifest_id(arena, object), .owner = build->owner});
    if (!may_reach_scope(builder, build))
        add_gap(builder, build, GAP_BUILD, detail);
    else if (object && selection_ignores(builder->repositories->selection, key, object_name(object)))
        add_gap(builder, build, GAP_BUILD,
                arena_format(arena, "it is ignored, and can't be built: %s", reason));
    else if (build->cluster_build->cluster->is_not_applied)
        add_gap(builder, build, GAP_BUILD,
                arena_format(arena, "nothing applies it, and it can't be built: %s", reason));
    else if (object)
        PUSH_FORMAT(arena, build->owner->failures, "%s:%zu: cannot build Kustomization %s: %s",
                    build->place.file, build->place.line, key, reason);
    else
        PUSH_FORMAT(arena, build->owner->failures, "cannot build %s: %s", build->cluster_build->cluster->name,
                    reason);
}

static SourceFolder source_of(Builder *builder, const KustomizationBuild *build)
{
    const cJSON *object = build->kustomization;
    if (!object)
        return (SourceFolder){.path = builder->staging.checkout->root, .artifact = build->artifact};
    return source_folder(builder->repositories, build->cluster_build->cluster,
                         source_reference(tree_at(object, "spec.sourceRef"), object_namespace(object)));
}

const char *depends_on_variable(Arena *arena, const char *what, const char *name)
{
    return arena_format(arena, "%s depends on ${%s}; add --var %s=VALUE", what, name, name);
}

/* Returns false if the build ends here. */
static bool stage(Builder *builder, KustomizationBuild *build, SourceFolder source)
{
    Arena *arena = builder->arena;
    const cJSON *spec = build->spec;
    build->owner->source_is_suspended = source.is_suspended;
    build->owner->revision = source.revision;
    Words unknown = {0};
    find_variables(arena, tree_member(spec, "path"), &unknown);
    find_variables(arena, tree_member(spec, "components"), &unknown);
    if (unknown.count) {
        build->owner->may_hide_owners = true;
        add_gap(builder, build, GAP_BUILD, depends_on_variable(arena, "its path", unknown.items[0]));
        return false;
    }
    const cJSON *certain = tree_member(without_guesses(build->kustomization), "spec");
    find_variables(arena, tree_member(certain, "path"), &unknown);
    find_variables(arena, tree_member(certain, "components"), &unknown);
    const char *what = unknown.count ? "its path" : "the target of its patch";
    EACH_CHILD (patch, tree_member(certain, "patches"))
        find_variables(arena, tree_member(patch, "target"), &unknown);
    if (unknown.count)
        add_gap(builder, build, GAP_VARIABLE, depends_on_variable(arena, what, unknown.items[0]));
    if (!build->folder && !(build->folder = flux_path(arena, builder->staging.checkout, source.path,
                                                      tree_text(spec, "path")))) {
        fail_build(builder, build,
                   arena_format(arena, "its path %s is no folder of its source", tree_text(spec, "path")));
        return false;
    }
    const char *lack =
        build->kustomization
            ? artifact_lacks(source.artifact, path_join(arena, source.path, tree_text(spec, "path")))
            : NULL;
    if (!lack && build->kustomization && artifact_lacks_empty_folder(source.artifact, build->folder))
        lack = "has no file, so git doesn't keep it";
    if (lack) {
        fail_build(builder, build, arena_format(arena, "its path %s %s", tree_text(spec, "path"), lack));
        return false;
    }
    /* A root mostly builds the same as its folder did before it was known, and can then share that run. */
    const KustomizeOutput *unedited = build->cluster_build->first_output;
    FluxEdits edits = {spec, build->patches,
                       unedited && equal(unedited->folder->path, build->folder) ? &unedited->kinds : NULL};
    build->staged = stage_folder(&builder->staging, source.artifact, build->folder, &edits);
    return true;
}

/* Two revisions have the same digest for a build that is the same in both. */
static void note_digest(Builder *builder, KustomizationBuild *build)
{
    Arena *arena = builder->arena;
    const BuiltCluster *cluster = build->cluster_build->cluster;
    const char *files = build->staged ? path_base(build->staged->copy) : "";
    build->digest =
        sha256_hex(arena, arena_format(arena, "%s %d\n%s/%s\n%s\n%s", cluster->name, cluster->is_not_applied,
                                       object_namespace(build->kustomization),
                                       object_name(build->kustomization), files, tree_printed(build->spec)));
    build->owner->is_in_scope = may_reach_scope(builder, build);
    build->owner->files_digest += hash_text(0, files);
    build->owner->remote_edits += build->staged ? build->staged->remote_edits : 0;
}

static void note_files(Builder *builder, const KustomizationBuild *build)
{
    ClusterBuild *cluster_build = build->cluster_build;
    Repositories *repositories = builder->repositories;
    SourceFiles files = staged_files(&builder->staging, build->staged);
    EACH (file, files) {
        const char *path = (*file)->path;
        if (!map_get(&cluster_build->files, path) && !path_has_extension(path, "yaml yml json"))
            PUSH_IN(builder->arena, cluster_build->unusual_files, *file);
        map_put(&cluster_build->files, path, *file);
        if (repositories->commits && !cluster_build->cluster->is_not_applied) {
            PUSH_IN(builder->arena, build->owner->files, (*file)->in_work_tree);
            map_put(&repositories->applied_files, (*file)->in_work_tree, *file);
        }
    }
}

void plan_run(Builder *builder, KustomizationBuild *build, KustomizeOutputs *fresh)
{
    if ((build->output = map_get(&builder->outputs, build->staged->copy)))
        return;
    build->output = ARENA_NEW(builder->arena, KustomizeOutput, 1);
    *build->output = (KustomizeOutput){&builder->staging, .folder = build->staged};
    map_put(&builder->outputs, build->staged->copy, build->output);
    PUSH_IN(builder->arena, *fresh, build->output);
}

/* Returns false if the build ends here, or is put off. */
static bool prepare(Builder *builder, KustomizationBuild *build, bool *has_begun)
{
    if (build->staged)
        return true;
    want(builder, build->cluster_build,
         source_reference(tree_at(build->kustomization, "spec.sourceRef"),
                          object_namespace(build->kustomization)));
    SourceFolder source = source_of(builder, build);
    if (!source.path)
        return true;
    *has_begun = true;
    bool is_staged = stage(builder, build, source);
    if (builder->repositories->commits)
        note_digest(builder, build);
    if (!is_staged || !put_off(builder, build))
        return is_staged;
    note_files(builder, build);
    return false;
}

static bool run_builds(Builder *builder)
{
    KustomizeOutputs fresh = {0};
    /* Builds that were put off come first, as others wait for their objects. */
    KustomizationBuilds all = builder->taken_up, left = {0};
    PUSH_ALL_IN(builder->arena, all, builder->builds);
    builder->taken_up = (KustomizationBuilds){0};
    bool any = false;
    EACH (build, all) {
        if (!prepare(builder, *build, &any))
            continue;
        EACH_CHILD (reference, (*build)->staged ? tree_at((*build)->spec, "postBuild.substituteFrom") : NULL)
            want(builder, (*build)->cluster_build,
                 source_reference(reference, object_namespace((*build)->kustomization)));
        if ((*build)->staged && !(*build)->output)
            plan_run(builder, *build, &fresh);
        PUSH_IN(builder->arena, left, *build);
    }
    builder->builds = left;
    kustomize_run(&builder->repositories->runner, &fresh);
    return any;
}

static void apply(Builder *builder, const KustomizationBuild *build)
{
    Arena *arena = builder->arena;
    const KustomizeOutput *output = build->output;
    const char *left_out = output->remote_bases.count
                               ? arena_format(arena, "its remote base %s needs --fetch",
                                              failure_masked(arena, output->remote_bases.items[0]))
                               : NULL;
    /* Where nothing applies a build that fails, its releases are still checked alone. */
    if (!output->failure || !build->cluster_build->cluster->is_not_applied)
        note_files(builder, build);
    PUSH_ALL_IN(arena, build->owner->remote_bases, output->remote_bases);
    if (output->lacks_program) {
        builder->lacks_program = true;
        words_add_once(arena, &builder->repositories->failures,
                       arena_format(arena, "%s; install kubectl, or judge each file alone with --no-build",
                                    output->failure));
    } else if (output->failure) {
        fail_build(builder, build,
                   left_out ? arena_format(arena, "%s, and without it: %s", left_out, output->failure)
                            : output->failure);
    } else {
        if (left_out && !build->artifact)
            add_gap(builder, build, GAP_REMOTE_BASE, left_out);
        build->owner->is_built |= build->kustomization != NULL;
        if (!build->spec && !build->cluster_build->first_output)
            build->cluster_build->first_output = output;
        apply_documents(builder, build);
    }
}

/* A build that may bring what others wait for. */
static bool makes_more(const Builder *builder, const KustomizationBuild *build)
{
    return ANY(document, build->output->documents,
               is_one_of(document_kind(builder->arena, *document), "Kustomization ConfigMap"));
}

static bool is_awaited(const Builder *builder, const KustomizationBuild *build)
{
    (void)builder;
    return build->is_awaited;
}

static bool is_any(const Builder *builder, const KustomizationBuild *build)
{
    (void)builder, (void)build;
    return true;
}

static bool apply_builds(Builder *builder, bool (*is_due)(const Builder *, const KustomizationBuild *))
{
    KustomizationBuilds waiting = builder->builds;
    builder->builds = (KustomizationBuilds){0};
    bool any = false;
    EACH (build, waiting) {
        if ((*build)->output && is_due(builder, *build)) {
            apply(builder, *build);
            any = true;
        } else {
            PUSH_IN(builder->arena, builder->builds, *build);
        }
    }
    return any;
}

/* A root whose path is nowhere is broken. Its source is foreign only beside a root that is here. */
static void give_up(Builder *builder, const KustomizationBuild *build)
{
    const char *kind = tree_text(build->kustomization, "spec.sourceRef.kind");
    const char *path = tree_text(build->kustomization, "spec.path");
    if (build->depth == 1 && !build->cluster_build->cluster->own_sources.count &&
        !equal(kind, "ExternalArtifact") && !strstr(path, "${"))
        fail_build(builder, build,
                   arena_format(
                       builder->arena,
                       "its path %s is not in this repository; if its source is another, add --source %s=DIR",
                       path, tree_text(build->kustomization, "spec.sourceRef.name")));
    else
        add_gap(builder, build, GAP_BUILD, source_of(builder, build).why_not);
}

void builder_run(Builder *builder)
{
    /* A build waits for its ConfigMaps for as long as any other build could still bring them. */
    for (bool goes_on = true; goes_on;) {
        goes_on = expand_resource_sets(builder);
        goes_on |= run_builds(builder);
        if (builder->taken_up.count || apply_builds(builder, has_all_variables) || goes_on) {
            goes_on = true;
            continue;
        }
        mark_awaited_builds(builder);
        goes_on = apply_builds(builder, is_awaited) || apply_builds(builder, makes_more) ||
                  apply_builds(builder, is_any) || find_providers(builder);
    }
    EACH (build, builder->builds)
        give_up(builder, *build);
    builder->builds.count = 0;
}
