/* Reads, builds and renders all that lint judges: repositories, charts' folders, single files, or a cluster.
 */
#ifndef REMGUARD_LOADING_H
#define REMGUARD_LOADING_H

#include "remguard/cluster/feeds.h"
#include "remguard/render/render.h"
#include "remguard/repository/revision.h"

typedef struct {
    JobRunner runner; /* its memory must outlive what is loaded */
    Words files;      /* none for a cluster */
    Cluster *cluster;
    Selection selection;
    Assignments sources, variables, charts, renderings;
    Words chart_roots;
    Words values_files;       /* for a chart's folder */
    const cJSON *values;      /* the same, below those */
    const char *release_name; /* the same */
    ResourceTable resources;
    Controller given_gates;
    bool defaults_to_retry, starts_no_program, allows_empty, wants_digest;
    const Revision *revision; /* of which the files are a copy, or NULL */
} LoadOptions;

/* Its parts point at one another, so it is never moved. */
typedef struct {
    LoadOptions options;
    Selection selection; /* for a chart's folder, -n is Helm's flag and selects nothing */
    bool *matched;       /* for each name that was asked for */
    ReleaseSet set;
    Repositories repositories;
    Renderer renderer;
    Reader reader;
} Loaded;

/* `loaded` must be zeroed, and is freed by loaded_free whatever the result. */
bool load(Loaded *loaded, const LoadOptions *options, Error *error);
void loaded_free(Loaded *loaded);
/* The templates of HelmReleases that were left unrendered. */
Words skipped_templates(const Loaded *loaded);
/* The first input that is no file and no folder, such as a pipe or a cluster, or NULL. */
const char *input_read_once(const LoadOptions *options);

/* earlier.c */
bool revision_of_inputs(Revision *revision, const LoadOptions *options, const char *name, Error *error);
/* The same inputs in that copy, with the names that files and clusters have in the work tree. */
bool load_earlier(Loaded *earlier, const LoadOptions *options, const Revision *revision, Error *error);

/* controllers.c: which helm-controller each cluster runs. */
void settle_controllers(Loaded *loaded);

/* charts.c */
bool renderings_read(ReleaseSet *set, const Assignments *renderings, Error *error);
/* Selects, fetches the Secrets that a live run needs, and sums up what each teardown would cost. */
bool charts_attach(ReleaseSet *set, Cluster *cluster, const Selection *selection, bool *matched,
                   Error *error);

#endif
