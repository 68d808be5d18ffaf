/* What a build may make and refer to, known from its parsed files without running kustomize. An outline never
 * has too little: a field that is not understood stands for any object. */
#pragma once

#include "staging.h"

/* Kinds and names are patterns, since variables may stand in them. */
typedef struct Outline {
    ObjectIds makes;
    ObjectIds refers_to; /* a chart has the kind "chart", and reconcileStrategy is a kind too */
    Words paths;         /* of the Kustomizations among `makes`; not added up for a folder */
    Words apis;          /* as the files are written */
    bool renames;        /* so that any of `makes` may have any name */
    bool is_unknown;     /* it may make anything, and refer to anything */
} Outline;

/* Of the folder and all that it includes. */
const Outline *outline_of_folder(Staging *staging, StagedFolder *folder);
Outline outline_of_resource_set(Arena *arena, const cJSON *set);
bool outline_may_make(const Outline *outline, const char *kind, const char *name);
bool outline_may_make_owners(const Outline *outline);
