/* A whole repository is built, and the report is on what the folders of -f have a part in. */
#include "builder.h"

bool lies_in_scope(const Builder *builder, const char *real)
{
    const Commits *commits = builder->repositories->commits;
    real = real && commits ? path_in_work_tree(commits, real) : real;
    return ANY(folder, builder->scope,
               real && path_below(real, commits ? path_in_work_tree(commits, *folder) : *folder));
}

static bool is_written_in_scope(const Builder *builder, Place place)
{
    return place.file &&
           lies_in_scope(builder, checkout_path(builder->arena, builder->staging.checkout, place.file));
}

bool is_build_in_scope(const Builder *builder, const KustomizationBuild *build)
{
    const Reach *reach = builder->repositories->reach;
    return build->is_in_scope || (reach && reach_has(reach, build->cluster_build->cluster, REPORTS_ALL)) ||
           lies_in_scope(builder, build->folder);
}

/* An overlay in scope has a part in all that it includes. */
static bool is_included_from_scope(Builder *builder, const KustomizationBuild *build, const char *name)
{
    StagedFolders folders = staged_closure(&builder->staging, build->staged);
    EACH (overlay, folders) {
        StagedFolders included = lies_in_scope(builder, (*overlay)->path)
                                     ? staged_closure(&builder->staging, *overlay)
                                     : (StagedFolders){0};
        EACH (folder, included)
            EACH (file, (*folder)->files)
                if (equal((*file)->name, name))
                    return true;
    }
    return false;
}

bool is_object_in_scope(Builder *builder, const KustomizationBuild *build, Place place,
                        const Origins *patched)
{
    if (is_build_in_scope(builder, build) || (!build->instance && is_written_in_scope(builder, place)))
        return true;
    return ANY(origin, *patched, is_written_in_scope(builder, origin->place)) ||
           (build->output && place.file && is_included_from_scope(builder, build, place.file));
}

bool may_reach_scope(Builder *builder, const KustomizationBuild *build)
{
    if (is_build_in_scope(builder, build))
        return true;
    if (!build->staged)
        return strstr(tree_text(build->spec, "path"), "${");
    SourceFiles files = staged_files(&builder->staging, build->staged);
    return ANY(file, files,
               lies_in_scope(builder, (*file)->path) ||
                   (!build->cluster_build->cluster->is_not_applied &&
                    !build->cluster_build->is_beside_scope &&
                    strstr(source_file_text(&builder->staging, *file), KUSTOMIZE_GROUP "v"))) ||
           build->instance != NULL;
}
