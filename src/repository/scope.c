/* A whole repository is built, and the report is on what the folders of -f have a part in. */
#include "applying.h"

bool lies_in_scope(const Applier *applier, const char *real)
{
    /* A pinned source is built from a copy of its own. */
    const Commits *commits = applier->repositories->follows_pins ? applier->repositories->commits : NULL;
    real = real && commits ? path_in_work_tree(commits, real) : real;
    EACH (folder, applier->scope)
        if (real && path_below(real, commits ? path_in_work_tree(commits, *folder) : *folder))
            return true;
    return false;
}

static bool is_written_in_scope(const Applier *applier, Place place)
{
    return place.file && lies_in_scope(applier, path_real(applier->memory, place.file));
}

bool is_step_in_scope(const Applier *applier, const Step *step)
{
    return step->is_in_scope || lies_in_scope(applier, step->folder);
}

/* An overlay in scope has a part in all that it includes. */
static bool is_included_from_scope(Applier *applier, const Step *step, const char *real)
{
    StagedFolders folders = staged_closure(&applier->staging, step->build->folder);
    EACH (overlay, folders) {
        StagedFolders included = lies_in_scope(applier, (*overlay)->path)
                                     ? staged_closure(&applier->staging, *overlay)
                                     : (StagedFolders){0};
        EACH (folder, included)
            EACH (file, (*folder)->files)
                if (equal((*file)->path, real))
                    return true;
    }
    return false;
}

bool is_object_in_scope(Applier *applier, const Step *step, Place place, const Origins *patched)
{
    if (is_step_in_scope(applier, step) || (!step->instance && is_written_in_scope(applier, place)))
        return true;
    EACH (origin, *patched)
        if (is_written_in_scope(applier, origin->place))
            return true;
    const char *real = step->build && place.file ? path_real(applier->memory, place.file) : NULL;
    return real && is_included_from_scope(applier, step, real);
}

bool may_reach_scope(Applier *applier, const Step *step)
{
    if (is_step_in_scope(applier, step))
        return true;
    if (!step->build)
        return strstr(tree_text(step->spec, "path"), "${");
    StagedFolders folders = staged_closure(&applier->staging, step->build->folder);
    EACH (folder, folders)
        EACH (file, (*folder)->files)
            if (lies_in_scope(applier, (*file)->path) ||
                (!step->entry->cluster->is_unreached && !step->entry->is_beside_scope &&
                 strstr(source_file_text(&applier->staging, *file), KUSTOMIZE_GROUP "v")))
                return true;
    return step->instance != NULL;
}
