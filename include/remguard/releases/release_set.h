/* Releases, their charts and their children. No I/O happens here. */
#pragma once

#include "remguard/charts/store.h"
#include "remguard/charts/templates.h"
#include "remguard/deletion/deletion.h"
#include "remguard/evidence/reader.h"
#include "remguard/flux/selection.h"
#include "remguard/repository/built.h"

typedef struct LintRelease LintRelease;
typedef LIST_OF(LintRelease *) LintReleases;

/* What --rendered gives. */
typedef struct {
    Reference release; /* with the namespace "" for any */
    const char *file, *text;
    const Chart *chart;
    bool used;
} Rendering;

/* Digests of what a release is rendered from. `all` is NULL unless two revisions are compared. */
typedef struct {
    const char *all;
    const char *chart;                      /* its name, its version and its source */
    const char *files;                      /* of a chart that is on disk */
    const char *values;                     /* with the post-renderers */
    uint64_t hidden_sources, hidden_values; /* as in Values, and the second with a Secret's variables */
    bool is_stand_in;                       /* its chart is a folder that was given for any version */
    bool is_always_rendered;                /* since those may not tell all */
    SourceRevision revision;                /* of a chart in a source's files */
} ReleaseInputs;

/* A ConfigMap, a Secret or a source that a chart renders. */
typedef struct {
    SourceReference reference;
    uint64_t digest;
} RenderedInput;

struct LintRelease {
    const Release *decoded;
    Release *owned;
    const char *namespace, *key;
    BuiltCluster *cluster;
    LintRelease *same_name; /* an earlier manifest of this name in the same cluster */
    size_t depth;           /* how many charts it was found through */
    Spec spec;              /* as its controller reads it */
    const Rendering *rendering;
    const Chart *chart;
    const char *why_unchecked; /* if there is no chart, or it is of another version */
    Words unknown_sources;     /* of values, which the chart was rendered without */
    Words unknown_values;
    const cJSON *secret_values;         /* those of its values that come from a Secret, or NULL */
    const char *unknown_post_rendering; /* what its post-renderers may change unseen, or NULL */
    LintReleases children;
    LintRelease *last_parent;
    bool selected, reached, deleted;
    bool is_attached;           /* its chart has been looked for */
    const Release *as_rendered; /* by its parent's chart, or NULL */
    Owner *owner;               /* itself in its cluster's inventory */
    const Deletions *teardown;  /* once that was asked for */
    bool chart_is_of_branch;    /* that is compared */
    uint64_t upgrade_digest;    /* of what it was rendered from */
    const char
        *packaged_folder; /* its chart, if Flux packages that from this repository only for a new version */
    const cJSON *values;  /* only where two revisions are compared */
    LintRelease *in_other_revision; /* under --base */
    ReleaseInputs inputs;
    LIST_OF(RenderedInput) rendered_inputs; /* only where two revisions are compared */
    bool is_untouched, is_left_unrendered, is_of_base;
    const Templates *templates; /* of its chart, or NULL */
    LintReleases needs;         /* siblings in its dependsOn */
    Duration chain;             /* the time allowed to it and to the longest line of those */
    const LintRelease *next;    /* in that line */
    unsigned visit;
};

/* Gives each release a chart, or a reason why it has none. It may leave both unset. */
typedef struct {
    void (*supply)(void *context, const LintReleases *releases);
    void *context;
} ChartSupplier;

typedef struct {
    Arena arena;
    LintReleases releases;
    LIST_OF(BuiltCluster *) clusters;
    BuiltCluster loose_manifests; /* of the releases that were not built */
    Map by_key, by_identity;
    ChartStore stored;
    Charts charts; /* that were rendered */
    LIST_OF(Rendering) renderings;
    ChartSupplier supplier; /* optional */
    ResourceTable resources;
    bool live;
    bool awaits_attempts; /* for the chart of a release that is between two */
    unsigned visits;
} ReleaseSet;

Receiver release_set_receiver(ReleaseSet *set);
ObjectHandler release_set_secret_handler(ReleaseSet *set);
/* The release stays the caller's. */
LintRelease *release_set_add_borrowed(ReleaseSet *set, const Release *decoded);
/* These two take ownership. */
LintRelease *release_set_add_built(ReleaseSet *set, BuiltCluster *cluster, Release *decoded);
const Chart *release_set_keep_chart(ReleaseSet *set, Chart *chart);
/* Finds children by their labels and their parents' inventories. */
void release_set_link(ReleaseSet *set);
/* Links the children that the release's chart renders, and adds those that are new. */
void release_set_add_children(ReleaseSet *set, LintRelease *release);
/* Marks what is selected, and what those releases installed as reached. */
void release_set_select(ReleaseSet *set, const Selection *selection, bool *matched);
/* The releases that have not been given their charts yet. */
LintReleases release_set_unattached(ReleaseSet *set, bool reached_only);
/* Gives each its chart, and adds the children that only a chart tells of. With `reached_only`, the supplier
 * is not asked for the others. */
void release_set_attach_charts(ReleaseSet *set, const LintReleases *releases, bool reached_only);
/* Adds the releases and their charts' objects to the inventories. Fails if a reached release's Secret is
 * broken. */
bool release_set_fill_inventories(ReleaseSet *set, Error *error);
void release_set_free(ReleaseSet *set);

const LintReleases *children_of(const LintRelease *release);
/* Where its chart's objects go if they name no namespace. */
const char *target_namespace_of(const LintRelease *release);
/* The releases that `edges` leads to from `starts`, each after all that it leads to. A cycle is cut. */
LintReleases releases_in_post_order(ReleaseSet *set, const LintReleases *starts,
                                    const LintReleases *(*edges)(const LintRelease *));

/* targets.c */
typedef struct {
    Target changed;
    ReleaseTarget before, later;
    bool has_variable; /* which may make the two the same */
    bool is_guess;     /* the charts' names are taken from where they are */
} TargetChange;
/* From what is installed to what the spec asks for. */
TargetChange waiting_target_change(Arena *arena, const LintRelease *release);
TargetChange target_change(Arena *arena, const LintRelease *earlier, const LintRelease *later);
