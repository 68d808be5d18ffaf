/* Releases, their charts and their children, and the rules that foretell a teardown. No I/O happens here. */
#ifndef REMGUARD_LINT_H
#define REMGUARD_LINT_H

#include "remguard/chart.h"
#include "remguard/selection.h"

/* The first few of a list that may be as long as a family is large. */
enum { SAMPLE_SIZE = 5 };
typedef struct {
    struct {
        const char *text, *owner; /* the release that it is about */
    } items[SAMPLE_SIZE];
    size_t total;
} Sample;

/* What a teardown costs, with all that the release installed. */
typedef struct {
    LossKinds kinds;
    Sample grave, secrets, not_judged, unseen, cni;
} Stakes;

typedef struct Node Node;
typedef LIST_OF(Node *) Nodes;

struct Node {
    const Release *release;
    Release *owned;
    const char *namespace, *key;
    Spec spec; /* as the controller's feature gate makes it */
    const Chart *chart;
    const char *why_unseen; /* if there is no chart */
    Nodes children;         /* deleted with it */
    Nodes awaited;          /* those, and the kept ones */
    Node *last_parent;
    bool selected, reached;
    Stakes stakes;
    Nodes needs;      /* siblings in its dependsOn */
    Duration chain;   /* the time allowed to it and to the longest line of those */
    const Node *next; /* in that line */
    unsigned visit;
};

typedef struct {
    Reference release; /* with the namespace "" for any */
    Chart *chart;
    bool used;
} Rendering;

typedef struct {
    Arena memory;
    Nodes nodes;
    Map by_key, by_identity, stored_charts;
    LIST_OF(Chart *) charts;
    LIST_OF(Rendering) renderings;
    Words listed_namespaces; /* whose Secrets were listed; "" for all */
    bool live, default_retry_on_failure;
    unsigned visits;
} Estate;

/* Takes HelmReleases and Helm's Secrets. */
Sink estate_sink(Estate *estate);
/* The release stays the caller's. */
Node *estate_borrow(Estate *estate, const Release *release);
/* Takes ownership of the chart. */
void estate_add_rendering(Estate *estate, Reference release, Chart *chart);
/* Finds children by their labels and their parents' inventories. */
void estate_link(Estate *estate);
/* Marks what is selected, and what those releases installed as reached. */
void estate_select(Estate *estate, const Selection *selection, bool *matched);
/* Where Helm keeps the Secrets of the reached releases. */
Words estate_storage_namespaces(Estate *estate);
/* Gives each release its chart, and adds the children that only a chart tells of. */
void estate_attach_charts(Estate *estate);
/* Fills in the stakes. Fails if a reached release's Secret is broken, or a rendering fits no release. */
bool estate_weigh(Estate *estate, Error *error);
void estate_free(Estate *estate);

/* The nodes that `edges` leads to from `starts`, each after all that it leads to. A cycle is cut. */
Nodes nodes_in_post_order(Estate *estate, const Nodes *starts, const Nodes *(*edges)(const Node *));
/* A line for each thing that a teardown of this release deletes, and for what is not known of that. */
Words stakes_lines(Arena *arena, const Node *node);
void stakes_add_losses(Arena *arena, Words *lines, const Node *node);
void stakes_add_doubts(Arena *arena, Words *lines, const Node *node);
void sample_add_lines(Arena *arena, Words *lines, const Node *node, const Sample *sample, const char *prefix);

typedef struct {
    Duration time;
    const char *text; /* "its child a" */
} Chain;
Chain longest_chain(Estate *estate, const Node *parent, Action action);

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

typedef struct Rule Rule;
typedef struct {
    const Rule *rule;
    const Node *node;
    Severity severity;
    size_t line;
    const char *message; /* the consequence, in one sentence */
    Words details, fix;
    const char *cost;
} Finding;

struct Rule {
    const char *id;
    Severity severity; /* the usual one */
    const char *summary, *description, *help;
    bool (*check)(Estate *estate, Node *node, Finding *finding);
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
    Nodes releases;
    Words complaints; /* about remguard/ignore annotations */
    size_t silenced;
} Review;

Review lint_review(Estate *estate, const Words *disabled);

#endif
