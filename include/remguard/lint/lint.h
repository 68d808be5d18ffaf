/* Releases, their charts and their children, and the rules that foretell a teardown. No I/O happens here. */
#ifndef REMGUARD_LINT_H
#define REMGUARD_LINT_H

#include "remguard/charts/chart.h"
#include "remguard/evidence/reader.h"
#include "remguard/flux/fix.h"
#include "remguard/flux/selection.h"
#include "remguard/repository/built.h"

/* The first few of a list that may be as long as a family is large. */
enum { SHORT_LIST_SIZE = 5 };
typedef struct {
    struct {
        const char *text, *object;
        const char *owner; /* the release that it is about */
    } items[SHORT_LIST_SIZE];
    size_t total;
} ShortList;

typedef struct {
    LossKinds kinds;
    ShortList data, secrets, not_judged, unseen, cni;
    ShortList left_behind; /* in the old namespace */
    bool has_unjudged_resources;
} Losses;

typedef struct LintRelease LintRelease;
typedef LIST_OF(LintRelease *) LintReleases;

/* What --rendered gives. */
typedef struct {
    Reference release; /* with the namespace "" for any */
    const char *file, *text;
    const Chart *chart;
    bool used;
} Rendering;

struct LintRelease {
    const Release *release;
    Release *owned;
    const char *namespace, *key;
    BuiltCluster *cluster;
    LintRelease *namesake; /* an earlier manifest of this name in the same cluster */
    size_t depth;          /* how many charts it was found through */
    Spec spec;             /* as its controller reads it */
    const Rendering *rendering;
    const Chart *chart;
    const char *why_unchecked; /* if there is no chart, or it is of another version */
    Words unknown_sources;     /* of values, which the chart was rendered without */
    Words unknown_values;
    const char *unknown_post_rendering; /* what its post-renderers may change unseen, or NULL */
    LintReleases children;
    LintRelease *last_parent;
    bool selected, reached, deleted;
    bool is_attached;         /* its chart has been looked for */
    bool kept;                /* by Helm, when its parent is uninstalled */
    Losses losses;            /* in a teardown, with all that it installed */
    Losses *removal_losses;   /* the same with no install afterwards; only in an earlier revision */
    LintRelease *counterpart; /* the same release in the other revision, under --base */
    LintReleases needs;       /* siblings in its dependsOn */
    Duration chain;           /* the time allowed to it and to the longest line of those */
    const LintRelease *next;  /* in that line */
    unsigned visit;
};

/* Gives each release a chart, or a reason why it has none. It may leave both unset. */
typedef struct {
    void (*supply)(void *context, const LintReleases *nodes);
    void *context;
} ChartSupplier;

typedef struct {
    Arena memory;
    LintReleases nodes;
    LIST_OF(BuiltCluster *) clusters;
    BuiltCluster alone; /* of the releases that were not built */
    Map by_key, by_identity, stored_charts;
    LIST_OF(Chart *) charts;
    LIST_OF(Rendering) renderings;
    ChartSupplier supplier; /* optional */
    ResourceTable resources;
    Words listed_namespaces; /* whose Secrets were listed; "" for all */
    bool live;
    bool is_earlier; /* it is that of --base */
    unsigned visits;
} ReleaseSet;

Receiver release_set_receiver(ReleaseSet *set);
ObjectHandler release_set_secret_handler(ReleaseSet *set);
/* The release stays the caller's. */
LintRelease *release_set_add_borrowed(ReleaseSet *set, const Release *release);
/* These two take ownership. */
LintRelease *release_set_add_built(ReleaseSet *set, BuiltCluster *cluster, Release *release);
const Chart *release_set_keep_chart(ReleaseSet *set, Chart *chart);
/* Finds children by their labels and their parents' inventories. */
void release_set_link(ReleaseSet *set);
/* Links those that its chart renders, and adds the ones that are new. */
void release_set_add_children(ReleaseSet *set, LintRelease *node);
/* Marks what is selected, and what those releases installed as reached. */
void release_set_select(ReleaseSet *set, const Selection *selection, bool *matched);
/* Those that have not been given their charts yet. */
LintReleases release_set_unattached(ReleaseSet *set, bool reached_only);
/* Helm's names for these releases, each with the namespace of its Secret, unless that has been read. */
References release_set_stored_releases(ReleaseSet *set, const LintReleases *nodes);
/* Gives each its chart, and adds the children that only a chart tells of. With `reached_only`, the supplier
 * is not asked for the others. */
void release_set_attach_charts(ReleaseSet *set, const LintReleases *nodes, bool reached_only);
/* Fills in the losses. Fails if a reached release's Secret is broken, or a rendering fits no release. */
bool release_set_sum_losses(ReleaseSet *set, Error *error);
void release_set_free(ReleaseSet *set);

const LintReleases *children_of(const LintRelease *node);
/* Where its chart's objects go if they name no namespace. */
const char *target_namespace_of(const LintRelease *node);
/* The nodes that `edges` leads to from `starts`, each after all that it leads to. A cycle is cut. */
LintReleases releases_in_post_order(ReleaseSet *set, const LintReleases *starts,
                                    const LintReleases *(*edges)(const LintRelease *));
/* What its own chart loses then, as far as its spec lets those hooks run. */
Losses losses_at(ReleaseSet *set, const LintRelease *node, Occasions occasions);
/* What the uninstall for a new targetNamespace loses. It looks for an object that names no namespace in the
 * new one. */
Losses namespace_change_losses(ReleaseSet *set, const LintRelease *node);
/* What an upgrade from the earlier chart to the later one deletes. */
Losses upgrade_losses(ReleaseSet *set, const LintRelease *earlier, const LintRelease *later);
/* What a failure makes it lose by running the upgrade again, and by a rollback. */
Losses retry_losses(ReleaseSet *set, const LintRelease *node);
Losses rollback_losses(ReleaseSet *set, const LintRelease *node);
bool loses_nothing(const Losses *losses);
Advice advice_for(ReleaseSet *set, const LintRelease *node);
/* A line for each thing that a teardown of this release deletes, and for what is not known of that. */
Words losses_lines(Arena *arena, const LintRelease *node, const Losses *losses);
Words deleted_lines(Arena *arena, const LintRelease *node, const Losses *losses);
/* "PersistentVolumeClaim/data and 2 more" */
const char *short_list_objects(Arena *arena, const LintRelease *node, const ShortList *list);
const char *deleted_objects(Arena *arena, const LintRelease *node, const Losses *losses);
void losses_add_unchecked(Arena *arena, Words *lines, const LintRelease *node, const Losses *losses);
void short_list_add_lines(Arena *arena, Words *lines, const LintRelease *node, const ShortList *short_list,
                          const char *prefix);

typedef struct {
    Duration time;
    const char *text; /* "its child a" */
} Chain;
Chain longest_chain(ReleaseSet *set, const LintRelease *parent, Action action);

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

typedef struct Rule Rule;
typedef struct {
    const Rule *rule;
    const LintRelease *node;
    Severity severity;
    Place place;         /* where the setting comes from; `file` is NULL for a release from a cluster */
    const char *message; /* the consequence, in one sentence */
    const char *of_many; /* optional: the rule's `of_many`, more exactly */
    Words details;
    size_t loss_count; /* more than before makes it worse */
    Advice advice;     /* it may have no edits */
} Finding;

struct Rule {
    const char *id;
    Severity severity; /* the usual one */
    const char *summary, *description, *help;
    const char *of_many; /* what follows "74 releases" */
    bool (*check)(ReleaseSet *set, LintRelease *node, Finding *finding);
};
typedef struct {
    const Rule *items;
    size_t count;
} Rules;

extern const Rules lint_rules;
const Rule *rule_named(const char *id);
const char *severity_name(Severity severity);

typedef struct {
    LIST_OF(Finding) findings; /* by file, line and name */
    LintReleases releases;
    Words complaints; /* about remguard/ignore annotations */
    Words unreadable; /* what is wrong with each release that could not be judged */
    Omissions omissions;
    size_t silenced;
    size_t known; /* left out, as --base has them too */
} LintFindings;

LintFindings lint_find(ReleaseSet *set, const Words *disabled, const Selection *selection);

/* A cluster of the earlier revision, and what became of it. */
typedef struct {
    const BuiltCluster *earlier, *later; /* `later` is NULL if it is gone */
} ClusterPair;
typedef LIST_OF(ClusterPair) ClusterPairs;
/* Sets the `counterpart` of the releases of both. Their files and clusters must be named alike. */
ClusterPairs revisions_match(ReleaseSet *earlier, ReleaseSet *later);
/* Leaves out the findings that the earlier revision has too. */
void lint_drop_known(LintFindings *found, ReleaseSet *earlier);
/* Adds a finding for each release that is gone, and that Flux would uninstall. */
void lint_find_removals(LintFindings *found, ReleaseSet *earlier, const ClusterPairs *clusters,
                        const Words *disabled, const Selection *selection);

size_t lint_unchecked_charts(const LintFindings *found);
/* With `strict`, anything that was not checked leaves it undecided. */
Conclusion lint_conclusion(const LintFindings *found, Severity fail_on, bool strict);

#endif
