/* The repository that a folder of -f lies in. Nothing outside it is read on the word of its files. */
#pragma once

#include "remguard/input/manifest.h"
#include "remguard/repository/work_tree.h"

#define SETTINGS_FILE ".remguardrc"
#define ACCEPTING_FILE ".remguard-accept"
#define UNCHECKED_TRAILER "Remguard-Unchecked:"
#define SETTINGS_FILES_IN_YAML ".remguard.yaml .remguard.yml"

/* A flag's NAME=VALUE. */
typedef struct {
    const char *name, *value;
} Assignment;
typedef LIST_OF(Assignment) Assignments;

typedef struct {
    const char *given, *folder; /* as the user wrote it, and its real path */
    const char *git_root;       /* NULL if it is in no git repository */
    const char *root;           /* where the paths of Flux's objects start */
    Assignments source_folders; /* by KIND/NAME or NAME: sources that are another folder of this repository */
    Words readable;             /* real paths of folders */
    WorkTree *work_tree;        /* NULL unless it is built, and git has the folder */
    const struct Commits *commits; /* NULL unless two revisions are compared */
    Map artifacts, ignore_files;
} Checkout;

/* Both roots are the top of the git repository, or else the folder. */
Checkout *checkout_open(Arena *arena, const char *folder);
void checkout_free(Checkout *checkout);
/* The real path, or NULL with the reason if it leads nowhere or out of the repository. */
const char *checkout_resolve(Arena *arena, const Checkout *checkout, const char *path, Error *error);
/* A real path as the user would write it. A path in the copy of a commit gets its name in the work tree. */
const char *checkout_name(Arena *arena, const Checkout *checkout, const char *real);
/* The way back: the absolute path in the work tree, which need not exist. */
const char *checkout_path(Arena *arena, const Checkout *checkout, const char *name);
/* Where the paths of this source start, if it is this repository. */
const char *checkout_root_of(const Checkout *checkout, const char *kind, const char *name);
/* The folder that is given for KIND/NAME or for NAME, or NULL. */
const char *assigned_folder(const Assignments *folders, const char *kind, const char *name);
/* What to tell of a file that a sparse checkout lacks. */
const char *checkout_sparse_text(Arena *arena, const Checkout *checkout, const char *missing);
