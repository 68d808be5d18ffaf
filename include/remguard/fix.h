/* A change to a HelmRelease, as data. */
#ifndef REMGUARD_FIX_H
#define REMGUARD_FIX_H

#include "remguard/release.h"

typedef struct {
    const char *setting; /* a path below `spec` */
    const char *value;
    bool is_unchanged; /* shown, so that nobody takes it away */
} Edit;

typedef struct {
    LIST_OF(Edit) edits; /* those of one block stand together */
    const char *cost;
} Fix;

void fix_add(Arena *arena, Fix *fix, const char *setting, const char *value);
/* Makes both actions retry in place. */
Fix fix_by_retrying(Arena *arena, const Spec *spec);
/* Lines of YAML, from "spec:" on. */
Words fix_yaml(Arena *arena, const Fix *fix, bool with_unchanged);

#endif
