/* Finds each release's chart, and renders it with the user's helm as helm-controller would. */
#pragma once

#include "remguard/releases/release_set.h"
#include "remguard/repository/repository.h"

typedef struct Download Download;

/* What Flux takes for a release in place of what its revision has. */
typedef struct {
    const char *chart_commit; /* or NULL */
    const cJSON *kept_values; /* below its own, or NULL */
    const cJSON *old_values;  /* in place of its own, or NULL */
} Holdover;

/* The caller sets the first group. */
typedef struct Renderer {
    Repositories *repositories;
    ReleaseSet *set;
    Assignments charts;    /* --chart */
    Words chart_roots;     /* --charts */
    const Map *holdovers;  /* optional, by holdover_key */
    struct Renderer *next; /* optional: of the other revision, whose first charts are rendered meanwhile */

    Assignments found_charts; /* below those roots, by name */
    Words rendered_folders;
    Map downloads, checked_folders, chart_files, fitting_versions, templates, digests, program_versions;
    LIST_OF(Download *) due_downloads;
    size_t children_rendered;
    size_t dependencies_packaged; /* for the chart at hand */
} Renderer;

ChartSupplier renderer_begin(Renderer *renderer);
void renderer_free(Renderer *renderer);

void note_release_inputs(Renderer *renderer, LintRelease *release);
/* The same in every load of one revision. */
const char *holdover_key(Arena *arena, const LintRelease *release);

/* Whether the NAME of a --chart is that of any release or of its chart. */
bool chart_name_matches(const ReleaseSet *set, const char *pattern);
bool is_chart_folder(Arena *arena, const char *path);
/* Adds the HelmReleases that a chart's folder renders to the set. */
bool render_folder(Renderer *renderer, const char *folder, Reference release, const cJSON *values,
                   Error *error);
