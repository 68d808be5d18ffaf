/* Which files --fix may edit, and how a patch names them. */
#include "lint_run.h"

bool check_editable(Run *run, const LoadOptions *loading, const char *problem)
{
    if (input_read_once(loading))
        return FAIL(&run->error,
                    "--fix and --diff read their input again, so they need files or folders, and not %s",
                    input_read_once(loading));
    return !problem || FAIL(&run->error,
                            "%s; nothing is fixed, as it can't be told what else that would change", problem);
}

Words editable_trees(const Run *run)
{
    Words trees = {0};
    EACH (path, run->files)
        PUSH_IN(run->arena, trees,
                path_real(run->arena, path_is_file(*path) ? path_folder(run->arena, *path) : *path));
    return trees;
}

/* git apply runs where the user is, so that repository comes before a submodule or a work tree in it. */
Words tops_of(const Run *run)
{
    Arena *arena = run->arena;
    Words folders = {0}, tops = {0}, without_git = {0};
    PUSH_IN(arena, folders, ".");
    EACH (path, run->files)
        PUSH_IN(arena, folders, path_is_directory(*path) ? *path : path_folder(arena, *path));
    EACH (folder, folders) {
        const Checkout *checkout = checkout_open(arena, *folder);
        words_add_once(arena, checkout->git_root ? &tops : &without_git, checkout->root);
    }
    PUSH_ALL_IN(arena, tops, without_git);
    return tops;
}
