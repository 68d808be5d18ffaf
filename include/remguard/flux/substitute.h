/* The ${VARIABLE} of a Flux Kustomization's postBuild. */
#pragma once

#include "remguard/base/map.h"
#include "remguard/input/tree.h"

typedef struct {
    Map values;
    bool is_complete; /* so that one with no value and no default is empty. Otherwise it stays as written. */
    bool keeps_defaults; /* as written too, since something that is not at hand may set those variables */
    Words *unset;        /* optional: gets the names of those with no value and no default */
} Variables;

/* NULL if the result would pass the limit on an object's size. */
const char *substitute(Arena *arena, const char *text, const Variables *variables);
/* Adds the names of the variables that are still written in a tree. */
void find_variables(Arena *arena, const cJSON *node, Words *names);
/* With a plain word for each variable, for where a valid name is needed. */
const char *without_variables(Arena *arena, const char *text);
