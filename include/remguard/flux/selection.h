/* Which releases the user asked about. */
#pragma once

#include "remguard/flux/release.h"

typedef struct {
    References names;      /* with the namespace "" where none was written */
    const char *namespace; /* NULL for all */
    Requirements requirements;
    Words ignored; /* globs */
    bool no_children, deleted;
} Selection;

/* NAME, NAMESPACE/NAME or kubectl's hr/NAME. */
bool selection_add_name(Arena *arena, Selection *selection, const char *word, Error *error);

/* `release` gives the labels, and may be NULL. `matched` has a flag for each of the selection's names. */
bool selection_matches(const Selection *selection, Reference subject, const Release *release, bool *matched);
bool selection_ignores(const Selection *selection, const char *key, const char *name);
/* The namespaces that the selection names outright. */
Words selection_namespaces(Arena *arena, const Selection *selection);
/* Fails, saying what was not there, if a name matched nothing or nothing at all was selected. */
bool selection_is_met(const Selection *selection, const bool *matched, size_t selected, const char *origin,
                      Error *error);
