#pragma once

#include "remguard/charts/templates.h"
#include "remguard/render/render.h"

typedef struct {
    const char *folder;       /* real, or an archive; NULL if it is not at hand */
    const Checkout *checkout; /* NULL for a chart that was downloaded */
    const char *why_not;      /* beside a folder: why that only stands in for the chart */
    const cJSON *template;    /* with `valuesFiles` */
    const char *source_root;  /* where those start, if not at the chart */
    const Artifact *artifact; /* NULL unless Flux takes the chart from a source's files */
    bool is_of_branch;        /* that is compared */
    bool is_pinned;
    SourceRevision revision;
    bool is_stand_in; /* it was given for whichever version the release asks for */
} ChartLocation;

/* Only if it is on disk, and no download. */
ChartLocation locate_local_chart(Renderer *renderer, const LintRelease *release);
/* These three may ask for downloads. Their answer is final once those have been run. */
ChartLocation locate_chart(Renderer *renderer, const LintRelease *release);
ChartLocation downloaded_chart(Renderer *renderer, const char *address, const char *chart,
                               const char *version, bool is_insecure);
/* The chart of a HelmRepository, with its `template`, or of an OCIRepository. */
ChartLocation remote_chart(Renderer *renderer, const cJSON *source, const cJSON *template);
/* A range or one version, and "" for any. NULL for a digest or a filter, which only the registry can resolve.
 */
const char *wanted_version(Arena *arena, const cJSON *source, const cJSON *template);
const char *version_of_chart(Arena *arena, const char *folder);
bool version_fits(Renderer *renderer, const char *version, const char *range);
/* A folder for helm, with the chart's dependencies and its `valuesFiles`. NULL, with the reason, on failure.
 */
const char *packaged_chart(Renderer *renderer, const ChartLocation *location, Error *error);
/* Of all files of a chart's folder or archive. */
const char *digest_of_chart(Renderer *renderer, const char *chart);
typedef struct {
    const char *name;     /* in its folder or its archive */
    const char *unpacked; /* its path in the chart, if each archive were a folder */
    const char *text;
} ChartFile;
typedef struct {
    void (*visit)(void *context, const ChartFile *file);
    void *context;
} ChartVisitor;
void visit_chart_files(Arena *arena, const char *chart, const ChartVisitor *visitor);
/* A copy of a packaged chart, in which `lookup` finds the Secrets and ConfigMaps among these objects. */
const char *chart_that_finds(Arena *arena, const char *chart, const RenderedObjects *objects,
                             const char *namespace);
/* Those of a chart that is packaged. */
const Templates *templates_of(Renderer *renderer, const char *chart);
/* To the chart of a release that was rendered with these values. */
void add_doubts_of_nulls(Renderer *renderer, const LintRelease *release, Chart *chart, const cJSON *values);
/* False if none was due. */
bool downloads_run(Renderer *renderer);

Holdover holdover_of(const Renderer *renderer, const LintRelease *release);
ChartLocation local_chart(const Renderer *renderer, const char *path);
void find_charts(Renderer *renderer, const char *root);
