/* --base: the same inputs as they were at an earlier revision. */
#include "remguard/change/change.h"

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

static void restore(const Commits *commits, const char **text)
{
    *text = work_tree_names_restored(commits, *text);
}

static void restore_in_inventory(const Commits *commits, const Inventory *inventory)
{
    EACH (owner, inventory->owners) {
        EACH (gap, (*owner)->gaps)
            restore(commits, &gap->detail);
        EACH (failure, (*owner)->failures)
            restore(commits, failure);
        EACH (object, (*owner)->objects) {
            restore(commits, &(*object)->place.file);
            EACH (claim, (*object)->claims)
                restore(commits, &(*claim)->place.file);
        }
        EACH (effect, (*owner)->hooks)
            restore(commits, &effect->hook->place.file);
    }
}

void restore_names(Loaded *loaded)
{
    const Commits *commits = loaded->options.commits;
    EACH (cluster, loaded->set.clusters) {
        restore(commits, &(*cluster)->name);
        EACH (file, (*cluster)->instance_files)
            restore(commits, file);
        restore_in_inventory(commits, &(*cluster)->inventory);
    }
    restore_in_inventory(commits, &loaded->set.loose_manifests.inventory);
    EACH (release, loaded->set.releases) {
        Release *decoded = (*release)->owned;
        for (size_t i = 0; decoded && i <= decoded->origins.count; i++)
            restore(commits, i ? &decoded->origins.items[i - 1].place.file : &decoded->place.file);
    }
    EACH (chart, loaded->set.charts)
        EACH (child, (*chart)->children) {
            restore(commits, &(*child)->place.file);
            EACH (origin, (*child)->origins)
                restore(commits, &origin->place.file);
        }
    EACH (failure, loaded->repositories.failures)
        restore(commits, failure);
}

bool revision_of_inputs(Revision *revision, const LoadOptions *options, const char *name, Error *error)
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
    return revision_copy(revision, &options->runner, first, name, error);
}

LoadOptions earlier_options(const LoadOptions *options, const Revision *revision)
{
    Arena *arena = options->runner.arena;
    LoadOptions then = *options;
    then.revision = revision;
    then.wants_digest = false;
    then.files = earlier_paths(arena, revision, &options->files, false);
    then.values_files = earlier_paths(arena, revision, &options->values_files, false);
    then.chart_roots = earlier_paths(arena, revision, &options->chart_roots, true);
    then.sources = earlier_assignments(arena, revision, &options->sources);
    then.charts = earlier_assignments(arena, revision, &options->charts);
    then.renderings = earlier_assignments(arena, revision, &options->renderings);
    return then;
}
