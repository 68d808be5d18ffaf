/* The rules that foretell what Flux deletes, and their findings. No I/O happens here. */
#ifndef REMGUARD_LINT_H
#define REMGUARD_LINT_H

#include "remguard/flux/fix.h"
#include "remguard/releases/release_set.h"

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
