/* From the ledger to a verdict for each release. Nothing here does I/O or reads a clock. */
#ifndef REMGUARD_JUDGE_H
#define REMGUARD_JUDGE_H

#include "remguard/selection.h"
#include "remguard/store.h"

/* From mild to bad; `unknown` stands apart. */
typedef enum {
    VERDICT_UNKNOWN,
    VERDICT_CLEAN,
    VERDICT_RETRY,
    VERDICT_ROLLBACK,
    VERDICT_TEARDOWN,
    VERDICT_COUNT,
} Verdict;

typedef enum {
    STATE_READY,
    STATE_PROGRESSING,
    STATE_FAILING,
    STATE_STALLED,
    STATE_SUSPENDED,
    STATE_DELETING,
    STATE_DELETED,
} State;

typedef struct {
    const char *id, *text;
} BlindSpot;

/* One life of one release, judged. Counts are lower bounds. */
typedef struct ReleaseResult {
    ReleaseHistory *history;
    ReleaseInstance *instance;
    const Release *release; /* NULL if only Events or a log tell of it */
    const char *uid;
    Time created;
    size_t index; /* in Assessment.all */
    bool gone;
    LIST_OF(const Observation *) observations; /* those in scope, by time */

    const char *parent_key; /* NULL if it has none; the parent itself may not have been read */
    struct ReleaseResult *parent, *predecessor;
    LIST_OF(struct ReleaseResult *) children;
    Words unseen_children;
    bool selected;

    Verdict verdict;
    State state;
    bool confirmed, ignored;
    bool in_doubt; /* the verdict is `unknown`, or would be but for a rollback */
    int64_t teardowns, rollbacks, failures;
    const char *cause;       /* the failure that set off what the verdict names, or NULL */
    const char *first_cause; /* the first failure of all, or NULL */
    const char *why_unknown;
    LIST_OF(BlindSpot) blind_spots;
} ReleaseResult;
typedef LIST_OF(ReleaseResult *) ReleaseResults;

typedef struct {
    Selection selection;
    Duration event_ttl;
    Time since;
    Verdict fail_on;
    bool strict;
} Criteria;

/* It points into the ledger, and holds until that changes. */
typedef struct {
    Arena memory;
    const Criteria *criteria;
    ReleaseResults all;      /* by namespace, name and age; only the selected ones are judged */
    ReleaseResults selected; /* in the same order */
    Map current;             /* NAMESPACE/NAME to its latest life */
    bool *names_matched;
    size_t verdicts[VERDICT_COUNT];
} Assessment;

void assess(Assessment *assessment, EvidenceStore *store, const Criteria *criteria);
void assessment_free(Assessment *assessment);

/* Whether the selection asks for this case itself, and not just as a child. */
bool result_matches(const ReleaseResult *result, const Selection *selection, bool *matched);
/* At or above --fail-on, whether ignored or not. */
bool result_reaches_threshold(const ReleaseResult *result, const Criteria *criteria);
ExitStatus result_outcome(const ReleaseResult *result, const Criteria *criteria);
ExitStatus assessment_outcome(const Assessment *assessment);
/* Its teardowns, rollbacks or, for `retry`, failures. */
int64_t result_count(const ReleaseResult *result, Verdict verdict);
/* The latest failure that names a cause, in a few words, or NULL. */
const char *result_latest_cause(Arena *arena, const ReleaseResult *result);
State result_state(const ReleaseResult *result);
/* The latest sign of the verdict's kind, dated if any is; NULL for `clean` and `unknown`. */
const Observation *result_last_observation(const ReleaseResult *result);
/* A failed attempt in a few words, such as "install timed out after 10m waiting for Deployment/web". */
const char *result_describe_failure(Arena *arena, const ReleaseResult *result, const Observation *failure);
/* What a sign is evidence of: `clean` for the ordinary ones. */
Verdict observation_verdict(const Observation *observation);
bool observation_is_dated(const Observation *observation);

typedef struct {
    const ReleaseResult *result;
    size_t depth;
    bool last; /* of its parent's children */
} TreeEntry;
typedef LIST_OF(TreeEntry) FamilyTree;
/* The selected cases, each parent followed by its children. */
FamilyTree family_tree(Arena *arena, const Assessment *assessment);

/* The teardown of an ancestor that deleted this release, or an earlier one of its name. */
typedef struct {
    const ReleaseResult *ancestor; /* NULL if there was none */
    const Observation *teardown;
    bool certain; /* the deletion itself left a sign */
} AncestorTeardown;
AncestorTeardown ancestor_teardown(const ReleaseResult *result);

typedef struct {
    enum { WAIT_OVER, WAIT_GOES_ON, WAIT_HOPELESS } state;
    const ReleaseResult *blocker; /* NULL while a release that is waited for doesn't exist */
    size_t ready;
} Wait;
Wait assessment_wait(Assessment *assessment);
/* Fails, saying what is missing, unless each selected name is that of a release that exists. */
bool assessment_has_all_names(Assessment *assessment, const char *origin, Error *error);

const char *verdict_name(Verdict verdict);
const char *state_name(State state);

#endif
