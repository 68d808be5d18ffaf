#include "remguard/repository/checkout.h"

#include <unistd.h>

#include "remguard/repository/commits.h"

Checkout *checkout_open(Arena *arena, const char *folder)
{
    Checkout *checkout = ARENA_NEW(arena, Checkout, 1);
    const char *real = path_real(arena, folder);
    *checkout = (Checkout){.given = folder, .folder = real ? real : "/"};
    for (const char *above = checkout->folder; !checkout->git_root && !equal(above, "/");
         above = path_folder(arena, above))
        if (access(path_join(arena, above, ".git"), F_OK) == 0)
            checkout->git_root = above;
    checkout->root = checkout->git_root ? checkout->git_root : checkout->folder;
    PUSH_IN(arena, checkout->readable, checkout->root);
    return checkout;
}

void checkout_free(Checkout *checkout)
{
    if (checkout->work_tree)
        work_tree_free(checkout->work_tree);
    map_free(&checkout->artifacts);
    map_free(&checkout->ignore_files);
}

const char *assigned_folder(const Assignments *folders, const char *kind, const char *name)
{
    const char *found = NULL;
    EACH (folder, *folders) {
        const char *below_kind = *kind ? path_below(folder->name, kind) : NULL;
        found = equal(below_kind ? below_kind : folder->name, name) ? folder->value : found;
    }
    return found;
}

const char *checkout_root_of(const Checkout *checkout, const char *kind, const char *name)
{
    const char *folder = assigned_folder(&checkout->source_folders, kind, name);
    return folder ? folder : checkout->root;
}

const char *checkout_sparse_text(Arena *arena, const Checkout *checkout, const char *missing)
{
    return arena_format(arena, "this sparse checkout lacks %s; run git sparse-checkout disable",
                        checkout_name(arena, checkout, missing));
}

const char *checkout_resolve(Arena *arena, const Checkout *checkout, const char *path, Error *error)
{
    const char *real = path_real(arena, path);
    if (!real || (!path_is_file(real) && !path_is_directory(real)))
        return error_set(error, NULL, "is not there%s",
                         work_tree_missing_below(checkout->work_tree, path_clean(arena, path), NULL)
                             ? " in this sparse checkout"
                             : ""),
               NULL;
    file_note_read(checkout->commits ? path_in_work_tree(checkout->commits, real) : real);
    EACH (folder, checkout->readable)
        if (path_below(real, *folder) && !strstr(path_below(real, *folder), ".git/config"))
            return real;
    return error_set(error, NULL, "lies outside the repository"), NULL;
}

/* All revisions share the names of the first folder of -f. */
static const Checkout *naming_checkout(const Checkout *checkout)
{
    return checkout->commits ? checkout->commits->base->checkout : checkout;
}

const char *checkout_name(Arena *arena, const Checkout *checkout, const char *real)
{
    real = checkout->commits ? path_in_work_tree(checkout->commits, real) : real;
    checkout = naming_checkout(checkout);
    const char *rest = path_below(real, checkout->folder);
    if (rest)
        return path_join(arena, equal(checkout->given, "./") ? "." : checkout->given, rest);
    const char *here = path_real(arena, ".");
    return *checkout->given == '/' || !here ? real : path_between(arena, here, real);
}

const char *checkout_path(Arena *arena, const Checkout *checkout, const char *name)
{
    checkout = naming_checkout(checkout);
    const char *rest = path_below(name, checkout->given), *here = path_real(arena, ".");
    if (rest)
        return path_clean(arena, path_join(arena, checkout->folder, rest));
    return *name == '/' || !here ? name : path_clean(arena, path_join(arena, here, name));
}
