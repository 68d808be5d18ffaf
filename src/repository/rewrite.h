/* Points each path of a kustomization at a checked copy, and puts a marker before each patch. */
#pragma once

#include "staging.h"

enum { DEEPEST_INCLUSION = 100 };

/* The rewriting of one kustomization file. */
typedef struct {
    Staging *staging;
    const Artifact *artifact;
    StagedFolder *folder;
    const char *file; /* for messages */
} Rewrite;

/* What is wrong becomes the folder's failure. */
void rewrite_fields(const Rewrite *rewrite, cJSON *object, bool is_plugin);
/* Returns false if the entry is to be left out. */
bool rewrite_resource(const Rewrite *rewrite, cJSON *list, cJSON *node);
/* The `resources` of the kustomization file that Flux makes for a folder that has none. */
cJSON *generated_resources(const Rewrite *rewrite);
/* The real path of an entry, or NULL. */
const char *resolve_entry(const Rewrite *rewrite, const cJSON *node, const char *path);
