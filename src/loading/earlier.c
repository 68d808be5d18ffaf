/* --base: the same inputs as they were at an earlier revision. */
#include "../cli/lint_run.h"
#include "remguard/repository/revision.h"

typedef struct {
    OptionId id;
    bool is_named;       /* NAME=PATH */
    bool may_be_fetched; /* into the work tree, by an earlier step of a job */
} PathOption;

/* What wasn't there yet is left out, unless it may have been fetched. */
static Words earlier_paths(Arena *arena, const Revision *revision, const Words *values,
                           const PathOption *option)
{
    Words paths = {0};
    EACH (value, *values) {
        size_t lead = option->is_named ? strcspn(*value, "=") + 1 : 0;
        const char *path = revision_path(arena, revision, *value + lead);
        if (path)
            PUSH_IN(arena, paths, arena_format(arena, "%.*s%s", (int)lead, *value, path));
        else if (option->may_be_fetched)
            PUSH_IN(arena, paths, *value);
    }
    return paths;
}

static Arguments earlier_arguments(const Run *run, const Revision *revision)
{
    static const PathOption with_paths[] = {{OPTION_FILE, false, false},  {OPTION_VALUES, false, false},
                                            {OPTION_CHARTS, false, true}, {OPTION_SOURCE, true, true},
                                            {OPTION_CHART, true, true},   {OPTION_RENDERED, true, true}};
    Arguments arguments = *run->arguments;
    for (size_t i = 0; i < COUNT_OF(with_paths); i++) {
        Words *values = &arguments.values[with_paths[i].id];
        *values = earlier_paths(run->memory, revision, values, &with_paths[i]);
    }
    return arguments;
}

static void restore(Arena *arena, const Revision *revision, const char **text)
{
    if (*text)
        *text = revision_names_restored(arena, revision, *text);
}

static void restore_names(Arena *arena, const Revision *revision, LintInputs *earlier)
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

static const Checkout *checkout_of_inputs(Run *run)
{
    const Checkout *first = NULL;
    const char *stranger = lint_input_read_once(run);
    EACH (path, run->files) {
        const Checkout *checkout =
            checkout_open(run->memory, path_is_file(*path) ? path_folder(run->memory, *path) : *path);
        first = first ? first : checkout;
        stranger =
            !stranger && first->git_root && !path_below(checkout->folder, first->git_root) ? *path : stranger;
    }
    if (stranger)
        error_set(&run->error, NULL, "--base needs the files or folders of one git repository, and not %s",
                  stranger);
    return stranger ? NULL : first;
}

bool lint_base_read(Run *run, const LintInputs *inputs, LintInputs *earlier)
{
    const char *name = argument(run->arguments, OPTION_BASE);
    const Checkout *checkout = checkout_of_inputs(run);
    Revision revision;
    if (!checkout || !revision_copy(&revision, &inputs->repositories.runner, checkout, name, &run->error))
        return false;
    Arguments arguments = earlier_arguments(run, &revision);
    Run then = {.arguments = &arguments,
                .memory = run->memory,
                .criteria = run->criteria,
                .files = arguments.values[OPTION_FILE]};
    then.criteria.selection.namespace = inputs->given_namespace;
    earlier->set.is_earlier = true;
    earlier->repositories.is_copy_of_revision = true;
    earlier->repositories.uncommitted = revision.uncommitted;
    if (then.files.count && !lint_inputs_read(&then, earlier))
        return FAIL(&run->error, "at %s: %s", name,
                    revision_names_restored(run->memory, &revision, then.error.text));
    restore_names(run->memory, &revision, earlier);
    return true;
}
