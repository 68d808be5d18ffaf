/* Turns findings into edits of the files that cause them, and keeps those that change nothing else. */
#pragma once

#include "remguard/base/line_diff.h"
#include "remguard/lint/lint.h"

typedef struct EditedDocument EditedDocument;

typedef struct {
    const char *name, *real;
    const char *original, *text; /* the same pointer while nothing is changed */
    const char *why_not;         /* it may be edited, or NULL */
    LIST_OF(EditedDocument) documents;
    bool is_withheld; /* from the patch, which would show values */
} EditedFile;

/* Lines of the original, from 0, that are printed together, and the changes among them. */
typedef struct {
    size_t from, to;
    const Hunk *first, *last;
} Excerpt;

typedef struct {
    const EditedFile *file;
    LineDiff diff;
    LIST_OF(Excerpt) excerpts;
} FilePatch;

typedef struct {
    EditedFile *file;
    EditedDocument *document;
    size_t line; /* within that */
} Site;

typedef struct {
    Site site;
    Edit edit;
    size_t existing_keys;
} PlacedEdit;
typedef LIST_OF(PlacedEdit) PlacedEdits;

/* One fix of one release. Where a place turns out wrong, the next one is tried. */
typedef struct {
    const Finding *finding; /* the first of those that it fixes */
    const Fix *fix;
    enum { AT_ITS_CAUSE, AT_ITS_CAUSE_WITHOUT_EXTRAS, AT_ITS_BLOCK, AT_ITS_MANIFEST, NOWHERE } edit_site;
    PlacedEdits edits;
    const char *why_not; /* for NOWHERE */
    bool is_tried, is_rejected;
} FixPlan;

/* What lint makes of the files, with the edits in place of what is on disk. NULL if a build fails. */
typedef struct {
    const ReleaseSet *set;
    const LintFindings *found;
    uint64_t other_objects_digest; /* of all that is applied besides releases and Kustomizations */
} Linted;

/* The caller sets the first five. */
typedef struct {
    Arena *arena;
    Words trees; /* real paths of the folders in which files may be written */
    bool keeps_rollbacks;
    Linted before;
    struct {
        Linted (*run)(void *context);
        void *context;
    } relint;

    bool adds_only_guards; /* so that no added line shows a value */
    LIST_OF(FixPlan) plans;
    LIST_OF(EditedFile *) files;
    Map by_name;
    LIST_OF(FilePatch) patches;
} Fixing;

/* Leaves the verified edits in `files`. The last call of `relint`, if there was one, saw exactly those. */
void fixing_plan(Fixing *fixing);
bool fixing_changes_anything(const Fixing *fixing);
/* Fills in `patches`, and marks the files that are withheld. */
void fixing_make_patches(Fixing *fixing);
/* Whether a line that it adds may show a release's values or a Secret's data. */
bool adds_private_lines(Arena *arena, const LineDiff *diff);
/* Replaces all changed files, each in one step, or none. */
bool fixing_write(const Fixing *fixing, Error *error);
void fixing_free(Fixing *fixing);

/* The plan that fixes this finding, or NULL. */
const FixPlan *fixing_plan_for(const Fixing *fixing, const Finding *finding);

typedef struct {
    const char *file;
    size_t lines_before; /* those of the file that come before the diff's own */
    LineDiff diff;
} DocumentChange;
typedef LIST_OF(DocumentChange) DocumentChanges;
/* What this plan alone would change. */
DocumentChanges plan_changes(Arena *arena, const FixPlan *plan);
