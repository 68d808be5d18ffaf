#include "remguard/checkout.h"

#include <unistd.h>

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

const char *checkout_resolve(Arena *arena, const Checkout *checkout, const char *path, Error *error)
{
    const char *real = path_real(arena, path);
    if (!real || (!path_is_file(real) && !path_is_directory(real)))
        return error_set(error, NULL, "is not there"), NULL;
    file_note_read(real);
    EACH (folder, checkout->readable)
        if (path_below(real, *folder) && !strstr(path_below(real, *folder), ".git/config"))
            return real;
    return error_set(error, NULL, "lies outside the repository"), NULL;
}

const char *checkout_name(Arena *arena, const Checkout *checkout, const char *real)
{
    const char *rest = path_below(real, checkout->folder), *here = path_real(arena, ".");
    if (rest)
        return path_join(arena, equal(checkout->given, "./") ? "." : checkout->given, rest);
    return *checkout->given == '/' || !here ? real : path_between(arena, here, real);
}
