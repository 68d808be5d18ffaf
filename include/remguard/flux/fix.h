/* A change to a HelmRelease, as data. */
#pragma once

#include "remguard/flux/release.h"

typedef struct {
    const char *setting; /* a path below `spec` */
    const char *value;   /* NULL removes it */
    bool is_unchanged;   /* shown, so that nobody takes it away */
} Edit;

typedef LIST_OF(Edit) Edits;

typedef struct {
    Edits edits; /* those of one block stand together */
    const char *cost;
} Fix;

typedef struct {
    Fix fix;
    Fix keeping_rollbacks; /* empty unless it is a second choice */
    bool ends_remediation; /* and so every finding about what one loses */
    bool retries;          /* `fix` is by retrying in place */
} Advice;

/* What the chart would make of a fix. */
typedef struct {
    bool retry_loses_data, rollback_loses_data;
} FixRisks;

void fix_add(Arena *arena, Fix *fix, const char *setting, const char *value);
/* How a failure comes to remove nothing: by retrying in place where that can be done, and else by stalling.
 */
Advice advise_against_remediation(Arena *arena, const Spec *spec, FixRisks risks);
/* "install.remediation.retries: 0", for each edit that changes something. */
Words fix_settings(Arena *arena, const Fix *fix);
/* Lines of YAML, from "spec:" on. */
Words fix_yaml(Arena *arena, const Fix *fix, bool with_unchanged);
