/* The stages of an assessment. */
#pragma once

#include "remguard/base/text.h"
#include "remguard/judge/judge.h"

/* How far apart two parties may date one moment, such as a creation and the first word about it. */
#define CLOCK_SLACK (5 * SECOND)
/* client-go sends this many Events about an object, and then one in five minutes. */
enum { EVENT_BURST = 25 };

/* The results of one name. */
struct HistoryResults {
    const ReleaseHistory *history;
    const Controller *controller;
    uint64_t revision;          /* of the history, when it was last judged */
    ReleaseResults by_instance; /* in the history's order */
    ReleaseResult *logged_only; /* for log lines that are older than all known instances */
    ReleaseResults by_age;      /* those that are in use */
    size_t without_object;      /* how many at its start only Events or a log tell of */
    bool any_selected, any_torn_down;
};

/* What --since lets count. */
typedef struct {
    Time since;
    Time remembers_at;   /* 0 unless it is for the monitor */
    bool includes_watch; /* all that arrived during a watch counts, whatever its time */
} Scope;
Scope scope_of(const Criteria *criteria, const Coverage *coverage, const ReleaseInstance *instance);
bool is_in_scope(const Observation *observation, Scope scope);

/* Tells the instances apart, and judges those that changed. */
void history_results_update(HistoryResults *results, const Criteria *criteria, const Coverage *coverage);
void history_results_clear(HistoryResults *results);
void history_results_free(HistoryResults *results);
/* The one that had been created by `time`, or NULL. */
ReleaseResult *result_at(const HistoryResults *results, Time time);
/* Events have no labels or annotations, so an instance that only they tell of takes those of the latest. */
const Release *release_for_metadata(const ReleaseResult *result);
/* Its deletionTimestamp, or 0. */
Time deletion_asked(const ReleaseResult *result);
/* From when on the evidence about it must be whole; 0 if that is not known. */
Time evidence_start(const ReleaseResult *result, Time since);

/* Starts from all its observations, and leaves those that a report shows. */
void judge_result(ReleaseResult *result, Scope scope);
/* Sorts by version, and leaves out repeats and the remediations that followed a deletion. */
void observations_prepare(Observations *observations, const Release *release);

typedef LIST_OF(Time) Times;
/* The greatest count that any one source shows, from prepared observations. `times` is optional, and gets
 * those of the source that dates the most, in order and on the heap. */
int64_t count_observed(const ReleaseResult *result, CountKind kind, Scope scope, Times *times);
/* `now` dates a counter that has no time at all. */
RememberedCount count_to_remember(const ReleaseResult *result, CountKind kind, Time now);
/* Moves `earlier` on to `until`. */
void count_earlier(const Observations *observations, EvidenceSource source, Scope scope, Time created,
                   Time until, EarlierCounts *earlier);

/* An install, an upgrade or a test with a time of its own. */
bool is_dated_attempt(const Observation *observation);
Progress find_progress(const ReleaseResult *result, Topic topic);
void find_causes(ReleaseResult *result, Scope scope);
/* Compares the status with the Events among the prepared observations. */
void find_missing_events(ReleaseResult *result);
Time find_events_gone_until(const Assessment *assessment, const Coverage *coverage);
bool events_were_listed(const ReleaseResult *result, const Coverage *coverage);
bool has_event_as_old_as(const Coverage *coverage, Time time);
/* Whether an Event that should be there by now is not. */
bool lacks_an_event(const ReleaseResult *result, const Coverage *coverage);
void find_blind_spots(Assessment *assessment, ReleaseResult *result, const Coverage *coverage);

/* Lists an instance's own uninstalls, from prepared observations. */
void find_uninstalls(ReleaseResult *result, Scope scope);
/* Adds what only an instance's namesakes and ancestors show. It follows the selection. */
void relate_uninstalls(Assessment *assessment);

void link_results(Assessment *assessment);
void select_results(Assessment *assessment, const Coverage *coverage);
