/* The files of a source that source-controller passes on, to builds and to charts alike. */
#pragma once

#include "remguard/repository/checkout.h"

typedef struct IgnorePattern IgnorePattern;

typedef struct {
    const char *root; /* real */
    const char *key;  /* the same for two that have the same files */
    const WorkTree *work_tree;
    bool is_from_git;
    bool has_own_patterns; /* and so not the default ones */
    LIST_OF(IgnorePattern) patterns;
    Words sparse_folders;
} Artifact;

/* `source` is the GitRepository, OCIRepository or Bucket, or NULL if only its kind is known. */
const Artifact *artifact_open(Arena *arena, Checkout *checkout, const char *root, const char *kind,
                              const cJSON *source);
/* Why the artifact lacks a file or a folder that is on disk: "is a symbolic link, ...". NULL if it has it. A
 * NULL artifact has everything. */
const char *artifact_lacks(const Artifact *artifact, const char *path);
/* git keeps no folder that has no file. */
bool artifact_lacks_empty_folder(const Artifact *artifact, const char *folder);
/* The names in a folder that it has, less those that were never committed. */
Words artifact_names(Arena *arena, const Artifact *artifact, const char *folder);
