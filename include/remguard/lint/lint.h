/* The rules that foretell what Flux deletes, and their findings. No I/O happens here. */
#pragma once

#include "remguard/flux/fix.h"
#include "remguard/releases/release_set.h"
#include "remguard/wording/wording.h"

/* What its own chart deletes then, as far as its spec lets those hooks run. */
Deletions deletions_at(ReleaseSet *set, const LintRelease *release, HelmActions actions);
/* An uninstall and a new install, with all that the release installed. */
const Deletions *teardown_of(ReleaseSet *set, LintRelease *release);
/* What a failure makes it lose by running the upgrade again. */
Deletions retry_of(ReleaseSet *set, const LintRelease *release);
Advice advice_for(ReleaseSet *set, const LintRelease *release);

typedef struct {
    Duration time;
    const char *text; /* "its child a" */
} Chain;
Chain longest_chain(ReleaseSet *set, const LintRelease *parent, Action action);

typedef enum { SEVERITY_NOTE, SEVERITY_WARNING, SEVERITY_ERROR } Severity;

typedef struct Rule Rule;
typedef struct {
    const Rule *rule;
    ObjectId subject;
    const char *key; /* NAMESPACE/NAME of a release, and KIND/NAMESPACE/NAME of anything else */
    const char *cluster;
    const LintRelease *release; /* NULL unless the subject is a release */
    Severity severity;
    Place place;         /* where the setting comes from; `file` is NULL for a release from a cluster */
    const char *message; /* the consequence, in one sentence */
    const char *of_many; /* optional: the rule's `of_many`, more exactly */
    Words details;
    Deletions deletions;
    SideEffects side_effects; /* of one cause, in place of deletions */
    bool is_about_losses;     /* so that one more than before makes it new */
    bool shows_gaps;          /* of its deletions */
    bool is_of_merge;
    bool is_accepted; /* all that it loses */
    Advice advice;    /* it may have no edits */
} Finding;

struct Rule {
    const char *id;
    Severity severity; /* the usual one */
    const char *summary, *description, *help;
    const char *of_many; /* what follows "74 releases" */
    bool (*check)(ReleaseSet *set, LintRelease *release,
                  Finding *finding); /* NULL for one that only a merge has */
};
typedef TABLE_OF(Rule) Rules;

extern const Rules lint_rules;
const Rule *rule_named(const char *id);
const char *severity_name(Severity severity);

typedef struct {
    const char *cluster;
    const Deletion *step;
} ClusterDeletion;
typedef struct {
    const char *cluster;
    const SideEffect *effect;
} ClusterSideEffect;
/* Where a change has made it: the later workload, or else the earlier one, or else the object. */
const Object *subject_of_side_effect(const SideEffect *effect);

typedef struct {
    LIST_OF(ClusterDeletion) deletions; /* of a merge, and the steps that lead to them */
    LIST_OF(ClusterSideEffect) side_effects;
    LIST_OF(Finding) findings; /* by file, line and name */
    LIST_OF(Finding) hidden;   /* that the change itself silences */
    Words remarks;             /* on a merge */
    LintReleases releases;
    bool has_several_clusters;
    Words complaints; /* about remguard/ignore annotations */
    Words unreadable; /* what is wrong with each release that could not be checked */
    Gaps gaps;
    size_t silenced;
    size_t known; /* left out, as --base has them too */
} LintFindings;

typedef struct {
    Words disabled;
    Words accepted;  /* globs of KIND/NAMESPACE/NAME */
    Words unchecked; /* the same, for the subjects of gaps */
    const Selection *selection;
    bool takes_earlier_annotations;
} LintChoices;

LintFindings lint_find(ReleaseSet *set, const LintChoices *choices);
/* Leaves out the findings that the same releases have in the earlier revision, and the untouched releases. */
void lint_drop_known(LintFindings *found, ReleaseSet *earlier);
void lint_add_merge(Arena *arena, LintFindings *found, const ClusterChanges *changes,
                    const LintChoices *choices);

/* Puts these in place of the gaps that have nothing to do with the change. */
void lint_keep_gaps_of_change(Arena *arena, LintFindings *found, const Gaps *touched, const Gaps *untouched,
                              const LintChoices *choices);
bool has_touched_gap(const LintFindings *found, ObjectId subject, const char *cluster);
/* Notes what a run without the change's own settings and annotations has found beside. */
void lint_add_hidden(Arena *arena, LintFindings *found, const LintFindings *unsilenced);
/* One for each object that a merge loses and is not accepted. It matches no other. */
Words patterns_to_accept(Arena *arena, const LintFindings *found);
/* The same for each gap that fails the change, and that a trailer can pass. */
Words patterns_to_leave_unchecked(Arena *arena, const LintFindings *found);

/* The gaps that keep these findings from being all. With `strict`, anything that was not checked is one. */
Gaps lint_deciding_gaps(Arena *arena, const LintFindings *found, bool strict);
bool finding_fails(const Finding *finding, Severity fail_on);
bool lint_has_found(const LintFindings *found, Severity fail_on);
