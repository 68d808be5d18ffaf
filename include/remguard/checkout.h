/* The repository that a folder of -f lies in. Nothing outside it is read on the word of its files. */
#ifndef REMGUARD_CHECKOUT_H
#define REMGUARD_CHECKOUT_H

#include "remguard/manifest.h"

typedef struct {
    const char *given, *folder; /* as the user wrote it, and its real path */
    const char *git_root;       /* NULL if it is in no git repository */
    const char *root;           /* where the paths of Flux's objects start */
    Words readable;             /* real paths of folders */
} Checkout;

/* Both roots are the top of the git repository, or else the folder. */
Checkout *checkout_open(Arena *arena, const char *folder);
/* The real path, or NULL with the reason if it leads nowhere or out of the repository. */
const char *checkout_resolve(Arena *arena, const Checkout *checkout, const char *path, Error *error);
/* A real path as the user would write it. */
const char *checkout_name(Arena *arena, const Checkout *checkout, const char *real);

#endif
