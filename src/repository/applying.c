/* The order of the work. All builds that can be made at one time are made together, for all clusters. */
#include "applying.h"

const char *flux_path(Arena *arena, const Checkout *checkout, const char *root, const char *path)
{
    Error ignored;
    const char *real = checkout_resolve(arena, checkout, path_join(arena, root, path), &ignored);
    return real && path_is_directory(real) ? real : NULL;
}

Applier applier_for(Repositories *repositories, Checkout *checkout)
{
    Arena *arena = repositories->runner.memory;
    return (Applier){.memory = arena,
                     .repositories = repositories,
                     .staging = {.memory = arena,
                                 .checkout = checkout,
                                 .may_fetch = repositories->runner.may_fetch,
                                 .is_copy_of_revision = repositories->is_copy_of_revision,
                                 .is_compared = repositories->commits != NULL,
                                 .digest = repositories->wants_digest ? &repositories->digest : NULL}};
}

void applier_free(Applier *applier)
{
    map_free(&applier->builds);
    staging_free(&applier->staging);
}

void applier_add_folder(Applier *applier, Entry *entry, const char *folder, const Artifact *artifact)
{
    Step *step = ARENA_NEW(applier->memory, Step, 1);
    const char *file = kustomization_file(applier->memory, folder);
    *step = (Step){.entry = entry,
                   .owner = built_folder_owner(applier->memory, entry->cluster),
                   .folder = folder,
                   .artifact = artifact,
                   .place = {source_file(&applier->staging, file ? file : folder)->name, 1, false}};
    entry->cluster->is_bootstrapped |= artifact != NULL;
    PUSH_IN(applier->memory, applier->steps, step);
}

static void add_gap(Applier *applier, const Step *step, GapReason reason, const char *detail)
{
    BuiltCluster *cluster = step->entry->cluster;
    ObjectId subject = step->kustomization ? manifest_id(applier->memory, step->kustomization)
                                           : (ObjectId){"", "folder", "", cluster->name};
    PUSH_IN(applier->memory, step->owner->gaps, (Gap){reason, detail, subject, .owner = step->owner});
    if (may_reach_scope(applier, step))
        built_add_gap(applier->memory, cluster, reason, subject, detail);
}

void fail_step(Applier *applier, const Step *step, const char *reason)
{
    Arena *arena = applier->memory;
    const cJSON *object = step->kustomization;
    const char *key = reference_text(arena, object_namespace(object), object_name(object));
    step->owner->is_built = false;
    if (!may_reach_scope(applier, step))
        add_gap(applier, step, GAP_BUILD, arena_format(arena, "it can't be built: %s", reason));
    else if (object && selection_ignores(applier->repositories->selection, key, object_name(object)))
        add_gap(applier, step, GAP_BUILD,
                arena_format(arena, "it is ignored, and can't be built: %s", reason));
    else if (step->entry->cluster->is_unreached)
        add_gap(applier, step, GAP_BUILD,
                arena_format(arena, "nothing applies it, and it can't be built: %s", reason));
    else if (object)
        PUSH_IN(arena, step->entry->failures,
                arena_format(arena, "%s:%zu: cannot build Kustomization %s: %s", step->place.file,
                             step->place.line, key, reason));
    else
        PUSH_IN(arena, step->entry->failures,
                arena_format(arena, "cannot build %s: %s", step->entry->cluster->name, reason));
}

static SourceFolder source_of(Applier *applier, const Step *step)
{
    const cJSON *object = step->kustomization;
    if (!object)
        return (SourceFolder){.path = applier->staging.checkout->root, .artifact = step->artifact};
    return source_folder(applier->repositories, step->entry->cluster,
                         source_reference(tree_at(object, "spec.sourceRef"), object_namespace(object)));
}

const char *depends_on_variable(Arena *arena, const char *what, const char *name)
{
    return arena_format(arena, "%s depends on ${%s}; add --var %s=VALUE", what, name, name);
}

/* Returns false if the step ends here. */
static bool prepare(Applier *applier, Step *step, SourceFolder source, Builds *fresh)
{
    Arena *arena = applier->memory;
    const cJSON *spec = step->spec;
    Words unknown = {0};
    find_variables(arena, tree_member(spec, "path"), &unknown);
    find_variables(arena, tree_member(spec, "components"), &unknown);
    if (unknown.count) {
        add_gap(applier, step, GAP_BUILD, depends_on_variable(arena, "its path", unknown.items[0]));
        return false;
    }
    const cJSON *certain = tree_member(without_guesses(step->kustomization), "spec");
    find_variables(arena, tree_member(certain, "path"), &unknown);
    find_variables(arena, tree_member(certain, "components"), &unknown);
    const char *what = unknown.count ? "its path" : "the target of its patch";
    EACH_CHILD (patch, tree_member(certain, "patches"))
        find_variables(arena, tree_member(patch, "target"), &unknown);
    if (unknown.count)
        add_gap(applier, step, GAP_VARIABLE, depends_on_variable(arena, what, unknown.items[0]));
    if (!step->folder &&
        !(step->folder = flux_path(arena, applier->staging.checkout, source.path, tree_text(spec, "path")))) {
        fail_step(applier, step,
                  arena_format(arena, "its path %s is no folder of its source", tree_text(spec, "path")));
        return false;
    }
    const char *lack =
        step->kustomization
            ? artifact_lacks(source.artifact, path_join(arena, source.path, tree_text(spec, "path")))
            : NULL;
    if (!lack && step->kustomization && artifact_lacks_empty_folder(source.artifact, step->folder))
        lack = "has no file, so git doesn't keep it";
    if (lack) {
        fail_step(applier, step, arena_format(arena, "its path %s %s", tree_text(spec, "path"), lack));
        return false;
    }
    StagedFolder *folder =
        stage_folder(&applier->staging, source.artifact, step->folder, &(FluxEdits){spec, step->patches});
    if (!(step->build = map_get(&applier->builds, folder->copy))) {
        step->build = ARENA_NEW(arena, Build, 1);
        step->build->folder = folder;
        map_put(&applier->builds, folder->copy, step->build);
        PUSH_IN(arena, *fresh, step->build);
    }
    return true;
}

static bool build_steps(Applier *applier)
{
    Builds fresh = {0};
    Steps left = {0};
    bool any = false;
    EACH (step, applier->steps) {
        SourceFolder source = (*step)->build ? (SourceFolder){0} : source_of(applier, *step);
        any |= source.path != NULL;
        if (!source.path || prepare(applier, *step, source, &fresh))
            PUSH_IN(applier->memory, left, *step);
    }
    applier->steps = left;
    builds_run(&applier->staging, &applier->repositories->runner, &fresh);
    return any;
}

static void note_file(Arena *arena, Entry *entry, SourceFile *file)
{
    if (!map_get(&entry->files, file->path) && !path_has_extension(file->path, "yaml yml json"))
        PUSH_IN(arena, entry->unusual_files, file);
    map_put(&entry->files, file->path, file);
}

static void apply(Applier *applier, const Step *step)
{
    Arena *arena = applier->memory;
    const Build *build = step->build;
    const char *left_out = build->remote_bases.count ? arena_format(arena, "its remote base %s needs --fetch",
                                                                    build->remote_bases.items[0])
                                                     : NULL;
    /* Where nothing applies a build that fails, its releases are still judged alone. */
    StagedFolders folders = staged_closure(&applier->staging, build->folder);
    EACH (folder, folders)
        EACH (file, (*folder)->files)
            if (!build->failure || !step->entry->cluster->is_unreached)
                note_file(arena, step->entry, *file);
    if (build->lacks_program) {
        applier->lacks_program = true;
        words_add_once(arena, &applier->repositories->failures,
                       arena_format(arena, "%s; install kubectl, or judge each file alone with --no-build",
                                    build->failure));
    } else if (build->failure) {
        fail_step(applier, step,
                  left_out ? arena_format(arena, "%s, and without it: %s", left_out, build->failure)
                           : build->failure);
    } else {
        if (left_out && !step->artifact)
            add_gap(applier, step, GAP_REMOTE_BASE, left_out);
        step->owner->is_built |= step->kustomization != NULL;
        PUSH_ALL_IN(arena, step->owner->remote_bases, build->remote_bases);
        apply_documents(applier, step);
    }
}

/* A step that may bring what others wait for. */
static bool makes_more(const Applier *applier, const Step *step)
{
    EACH (document, step->build->documents)
        if (is_one_of(document_kind(applier->memory, *document), "Kustomization ConfigMap"))
            return true;
    return false;
}

static bool is_awaited(const Applier *applier, const Step *step)
{
    (void)applier;
    return step->is_awaited;
}

static bool is_any(const Applier *applier, const Step *step)
{
    (void)applier, (void)step;
    return true;
}

static bool apply_steps(Applier *applier, bool (*is_due)(const Applier *, const Step *))
{
    Steps waiting = applier->steps;
    applier->steps = (Steps){0};
    bool any = false;
    EACH (step, waiting) {
        if ((*step)->build && is_due(applier, *step)) {
            apply(applier, *step);
            any = true;
        } else {
            PUSH_IN(applier->memory, applier->steps, *step);
        }
    }
    return any;
}

/* A root whose path is nowhere is broken. Its source is foreign only beside a root that is here. */
static void give_up(Applier *applier, const Step *step)
{
    const char *kind = tree_text(step->kustomization, "spec.sourceRef.kind");
    const char *path = tree_text(step->kustomization, "spec.path");
    if (step->depth == 1 && !step->entry->cluster->own_sources.count && !equal(kind, "ExternalArtifact") &&
        !strstr(path, "${"))
        fail_step(applier, step,
                  arena_format(
                      applier->memory,
                      "its path %s is not in this repository; if its source is another, add --source %s=DIR",
                      path, tree_text(step->kustomization, "spec.sourceRef.name")));
    else
        add_gap(applier, step, GAP_BUILD, source_of(applier, step).why_not);
}

void applier_run(Applier *applier)
{
    /* A step waits for its ConfigMaps for as long as any other step could still bring them. */
    for (bool goes_on = true; goes_on;) {
        goes_on = build_steps(applier);
        if (apply_steps(applier, has_all_variables) || goes_on) {
            goes_on = true;
            continue;
        }
        mark_awaited_steps(applier);
        goes_on = apply_steps(applier, is_awaited) || apply_steps(applier, makes_more) ||
                  apply_steps(applier, is_any);
    }
    EACH (step, applier->steps)
        give_up(applier, *step);
    applier->steps.count = 0;
}
