/* Reads, builds and renders all that lint judges: repositories, charts' folders, single files, or a cluster.
 */
#pragma once

#include "remguard/cluster/feeds.h"
#include "remguard/render/render.h"
#include "remguard/repository/revision.h"

typedef struct {
    JobRunner runner; /* its arena must outlive what is loaded */
    Words files;      /* none for a cluster */
    Cluster *cluster;
    Selection selection;
    Assignments sources, variables, charts, renderings;
    Words chart_names; /* of those --chart that must match a release, as they are on the command line */
    Words chart_roots;
    Words values_files;       /* for a chart's folder */
    const cJSON *values;      /* the same, below those */
    const char *release_name; /* the same */
    ResourceTable resources;
    Controller given_gates;
    bool defaults_to_retry, starts_no_program, allows_empty, wants_digest;
    bool resolves_sources;
    bool keeps_all_data; /* as if two revisions were compared: CRDs, loose manifests, and the place of each */
    Reach *reach;        /* with `commits` */
    const Revision *revision; /* of which the files are a copy, or NULL */
    Commits *commits;         /* NULL unless two revisions are compared */
    const Map
        *holdovers; /* if not NULL, all is loaded as Flux has it: with these, and at its sources' pins */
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
/* The same in its three steps. */
void load_builds(Loaded *loaded, const LoadOptions *options);
bool load_releases(Loaded *loaded, Error *error);
bool load_charts(Loaded *loaded, Error *error);
void loaded_free(Loaded *loaded);
/* The templates of HelmReleases that were left unrendered. */
Words skipped_templates(const Loaded *loaded);
/* The first input that is no file and no folder, such as a pipe or a cluster, or NULL. */
const char *input_read_once(const LoadOptions *options);

/* controllers.c: which helm-controller each cluster runs. */
void settle_controllers(Loaded *loaded);

/* charts.c */
bool renderings_read(ReleaseSet *set, const Assignments *renderings, Error *error);
bool renderings_are_used(ReleaseSet *set, Error *error);
/* Selects, fetches the Secrets that a live run needs, and fills the inventories. */
bool charts_attach(ReleaseSet *set, Cluster *cluster, const Selection *selection, bool *matched,
                   Error *error);
