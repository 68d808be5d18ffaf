/* The inputs of lint, as they are in another revision. */
#include "comparison.h"

/* A path that the revision lacks is left out, unless a step of a job may have fetched it into the work tree.
 */
static Words paths_at(Arena *arena, const Revision *revision, const Words *paths, bool may_be_fetched)
{
    Words there = {0};
    EACH (path, *paths) {
        const char *copy = revision_path(arena, revision, *path);
        if (copy || may_be_fetched)
            PUSH_IN(arena, there, copy ? copy : *path);
    }
    return there;
}

static Assignments assignments_at(Arena *arena, const Revision *revision, const Assignments *paths)
{
    Assignments there = {0};
    EACH (path, *paths) {
        const char *copy = revision_path(arena, revision, path->value);
        PUSH_IN(arena, there, (Assignment){path->name, copy ? copy : path->value});
    }
    return there;
}

bool commits_of_inputs(Commits *commits, const LoadOptions *options, BaseChoice choice, Error *error)
{
    Arena *arena = options->runner.arena;
    const Checkout *first = NULL;
    const char *stranger = input_read_once(options);
    EACH (path, options->files) {
        if (!equal(*path, "-") && !path_real(arena, *path))
            return FAIL(error, "%s doesn't exist; if the change removes it, give the folder above it", *path);
        const Checkout *checkout =
            checkout_open(arena, path_is_file(*path) ? path_folder(arena, *path) : *path);
        first = first ? first : checkout;
        stranger =
            !stranger && first->git_root && !path_below(checkout->folder, first->git_root) ? *path : stranger;
    }
    if (stranger)
        return FAIL(error, "--base needs the files or folders of one git repository, and not %s", stranger);
    return commits_open(commits, &options->runner, first, choice, error);
}

LoadOptions options_at(const LoadOptions *options, const Revision *revision)
{
    Arena *arena = options->runner.arena;
    LoadOptions there = *options;
    there.revision = revision;
    there.wants_digest = false;
    there.files = paths_at(arena, revision, &options->files, false);
    there.values_files = paths_at(arena, revision, &options->values_files, false);
    there.chart_roots = paths_at(arena, revision, &options->chart_roots, true);
    there.sources = assignments_at(arena, revision, &options->sources);
    there.charts = assignments_at(arena, revision, &options->charts);
    there.renderings = assignments_at(arena, revision, &options->renderings);
    return there;
}
