/* Documents that are kept whole, as those of a repository or a rendered chart are. */
#pragma once

#include "remguard/input/input.h"

enum { TEXT_SIZE_LIMIT = 256 << 20 };

typedef struct {
    cJSON *object;
    Place place;
} Manifest;
typedef LIST_OF(Manifest) Manifests;

/* Adds each document, or each element of a document that is a list. */
bool manifests_parse(Arena *arena, const char *name, const char *text, Manifests *manifests, Error *error);
/* A whole file as UTF-8, or NULL on failure. */
const char *text_of_file(Arena *arena, const char *path, Error *error);
bool manifests_read(Arena *arena, const char *path, Manifests *manifests, Error *error);
/* NULL if the file is missing or broken. */
const cJSON *first_document(Arena *arena, const char *path);

static inline const char *object_name(const cJSON *object)
{
    return tree_text(object, "metadata.name");
}

static inline const char *object_namespace(const cJSON *object)
{
    return tree_text(object, "metadata.namespace");
}

/* `group` may be the start of one. */
bool object_is(const cJSON *object, const char *group, const char *kind);
/* These two give "" for one that is absent. */
const char *object_label(const cJSON *object, const char *key);
const char *object_annotation(const cJSON *object, const char *key);
bool object_has_annotation(const cJSON *object, const char *key);
/* Sets the labels and annotations of a Flux object's `commonMetadata`. */
void object_add_metadata(cJSON *object, const cJSON *common_metadata);
/* The text under a key of a ConfigMap or a Secret, or NULL. */
const char *object_data(Arena *arena, const cJSON *object, const char *key);
bool is_encrypted(const cJSON *object);
/* An element of a kustomization's `patches`. `target` is optional. */
cJSON *patch_entry(const char *text, const cJSON *target);
