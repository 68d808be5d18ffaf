/* --base: the same inputs as they were at an earlier revision. */
#include "remguard/loading/loading.h"

/* What wasn't there yet is left out, unless an earlier step of a job may have fetched it into the work tree.
 */
static Words earlier_paths(Arena *arena, const Revision *revision, const Words *paths, bool may_be_fetched)
{
    Words earlier = {0};
    EACH (path, *paths) {
        const char *copy = revision_path(arena, revision, *path);
        if (copy || may_be_fetched)
            PUSH_IN(arena, earlier, copy ? copy : *path);
    }
    return earlier;
}

static Assignments earlier_assignments(Arena *arena, const Revision *revision, const Assignments *paths)
{
    Assignments earlier = {0};
    EACH (path, *paths) {
        const char *copy = revision_path(arena, revision, path->value);
        PUSH_IN(arena, earlier, (Assignment){path->name, copy ? copy : path->value});
    }
    return earlier;
}

static void restore(Arena *arena, const Revision *revision, const char **text)
{
    if (*text)
        *text = revision_names_restored(arena, revision, *text);
}

static void restore_names(Arena *arena, const Revision *revision, Loaded *earlier)
{
    EACH (cluster, earlier->repositories.clusters) {
        restore(arena, revision, &(*cluster)->name);
        (*cluster)->still_has_folder = path_is_directory((*cluster)->name);
    }
    EACH (node, earlier->set.nodes) {
        restore(arena, revision, &((Release *)(*node)->release)->place.file);
        for (size_t i = 0; i < LESSER((*node)->losses.unseen.total, SHORT_LIST_SIZE); i++)
            restore(arena, revision, &(*node)->losses.unseen.items[i].text);
    }
    EACH (failure, earlier->repositories.failures)
        restore(arena, revision, failure);
}

bool revision_of_inputs(Revision *revision, const LoadOptions *options, const char *name, Error *error)
{
    Arena *arena = options->runner.memory;
    const Checkout *first = NULL;
    const char *stranger = input_read_once(options);
    EACH (path, options->files) {
        const Checkout *checkout =
            checkout_open(arena, path_is_file(*path) ? path_folder(arena, *path) : *path);
        first = first ? first : checkout;
        stranger =
            !stranger && first->git_root && !path_below(checkout->folder, first->git_root) ? *path : stranger;
    }
    if (stranger)
        return FAIL(error, "--base needs the files or folders of one git repository, and not %s", stranger);
    return revision_copy(revision, &options->runner, first, name, error);
}

bool load_earlier(Loaded *earlier, const LoadOptions *options, const Revision *revision, Error *error)
{
    Arena *arena = options->runner.memory;
    LoadOptions then = *options;
    then.revision = revision;
    then.wants_digest = false;
    then.files = earlier_paths(arena, revision, &options->files, false);
    then.values_files = earlier_paths(arena, revision, &options->values_files, false);
    then.chart_roots = earlier_paths(arena, revision, &options->chart_roots, true);
    then.sources = earlier_assignments(arena, revision, &options->sources);
    then.charts = earlier_assignments(arena, revision, &options->charts);
    then.renderings = earlier_assignments(arena, revision, &options->renderings);
    if (!load(earlier, &then, error))
        return FAIL(error, "at %s: %s", revision->name,
                    revision_names_restored(arena, revision, error->text));
    restore_names(arena, revision, earlier);
    return true;
}
