/* An assessment in each output format. */
#pragma once

#include "remguard/advice/advice.h"
#include "remguard/base/terminal.h"
#include "remguard/flux/fix.h"
#include "remguard/judge/judge.h"

/* What the release's chart loses, a line each. A list is empty where it doesn't apply. */
typedef struct {
    Words in_uninstall, in_rollback, in_retry;
    const char *cleanup; /* what cleanupOnFail may have taken, or NULL */
    Advice advice;       /* with the chart in mind, if that was read */
} ProbableLosses;

typedef struct {
    Outlook outlook;
    Deletions deletions; /* none if its chart could not be read */
    Gaps gaps;
    Plan plan;
} IncidentReport;

typedef struct {
    const Assessment *assessment;
    Arena *arena;
    const char *origin;            /* "context e2e", or the files */
    const char *input_flags;       /* that make `explain` read the same, each after a space */
    const char *problem;           /* why the report is incomplete, or NULL */
    const struct LossReport *data; /* NULL unless a loss fails the run */
    const char *pointer;           /* to `losses`, or NULL */
    Time now;
    bool is_live, tree, wide, no_headers;
    const ReleaseResult *explained; /* NULL but for `explain`, which alone reads charts */
    ProbableLosses losses;          /* of that release */
    IncidentReport incident;
} Report;

void report_findings(const Screen *screen, const Report *report);
void report_table(const Screen *screen, const Report *report);
void report_names(const Screen *screen, const Report *report);
void report_json(const Screen *screen, const Report *report);
/* The fields that every JSON report starts with. */
void json_report_begin(FILE *out, const char *problem);
void problem_json(const Screen *screen, const char *problem);
/* `lines` are the recovery_lines of those deletions. */
void print_recovery(const Screen *screen, const Deletions *deletions, Words lines);
void report_html(const Screen *screen, const Report *report);
void report_explanation(const Screen *screen, const Report *report);

/* `key` without its namespace, if that is the release's own. */
const char *phrase_relative(const ReleaseResult *result, const char *key);
/* "twice" */
const char *phrase_times(Arena *arena, int64_t count);
/* "tenant-a/cluster-cni (child of cluster)" */
const char *phrase_title(Arena *arena, const ReleaseResult *result);
/* "torn down twice, last at 11:20:07 UTC", or with no time if `now` is 0. */
const char *phrase_verdict(Arena *arena, const ReleaseResult *result, Verdict verdict, Time now);
/* "torn down twice, last at 11:20:07 UTC, ready now" */
const char *phrase_outcome(Arena *arena, const ReleaseResult *result, Time now);
/* The failure behind the verdict, or why that is not known. NULL where nothing failed. */
const char *phrase_cause(const ReleaseResult *result);
/* Helm's error, if the remediation itself failed; otherwise NULL. */
const char *phrase_remediation_error(const ReleaseResult *result);
/* "releaseName changed" */
const char *phrase_uninstall_reason(Arena *arena, const Uninstall *uninstall);
/* "uninstalled at 11:20:07 UTC because releaseName changed", or with no time if `now` is 0. */
const char *phrase_uninstall(Arena *arena, const Uninstall *uninstall, Time now);
/* ", and installed again", or "", for an item of `result->uninstalls`. */
const char *phrase_reinstall(const ReleaseResult *result, const Uninstall *uninstall);
/* Whether a line is due for it, beside what the verdicts say. A suite's clean-up gets none. */
bool uninstall_is_news(const Uninstall *uninstall, const Criteria *criteria);
/* The name's uninstalls that are news, in one line; NULL if there are none. */
const char *phrase_uninstalls(const Report *report, const ReleaseResult *result);
/* phrase_uninstalls, where that says more than the verdict: a release that was uninstalled must not look
 * untouched. */
const char *phrase_headline(const Report *report, const ReleaseResult *result);
/* "deleted with it: apps/db and apps/web", or NULL. */
const char *phrase_deleted_descendants(Arena *arena, const ReleaseResult *result);
/* "installing for 4m10s; at 03:12:40 UTC (in 50s) it times out and is uninstalled". NULL if nothing is next.
 */
const char *phrase_next(const Report *report, Outlook outlook);
/* "teardown", "teardown-loop" or "stuck-uninstalling"; NULL for anything else. */
const char *next_name(Outlook outlook);
const char *phrase_summary(const Report *report);
/* "event", "status", "log" or "monitor" */
const char *phrase_source(const Observation *observation);
const char *phrase_evidence(Arena *arena, const Observation *observation);
bool is_evidence(const Observation *observation);
Colour verdict_colour(Verdict verdict);

/* One happening, told once however many sources saw it. */
typedef struct {
    Time time;
    const Observation *observation;
    const char *text;
    unsigned sources; /* a bit for each EvidenceSource that told of it, and SOURCE_COUNT's for the monitor */
} TimelineEntry;
typedef LIST_OF(TimelineEntry) Timeline;
Timeline timeline_of(Arena *arena, const ReleaseResult *result);

/* What JUnit, GitHub and Markdown show: a row for each release of a check, or each finding of lint. */
typedef enum { LEVEL_PASS, LEVEL_NOTE, LEVEL_WARNING, LEVEL_ERROR } Level;

typedef enum { ROW_FINDING, ROW_HIDDEN, ROW_UNCHECKED, ROW_UNCHECKED_CHANGE } RowGroup;

typedef struct {
    const char *group, *name; /* unique together */
    const char *cluster;      /* NULL unless there are several */
    RowGroup sort;
    const char *subject, *label, *message;
    Words details, fix;
    Place place; /* `file` is NULL if there is none */
    Level level;
    Conclusion conclusion;
    bool ignored;
} Row;

typedef struct {
    const char *title, *summary;
    const char *caveat; /* what the passed rows leave open, or NULL */
    LIST_OF(Row) rows;
} RowReport;

RowReport rows_of_report(const Report *report);
#define AFTER_A_PROBLEM "To go on, repair what the error names, and run it again."
/* A row that says why a report is incomplete. */
void rows_add_problem(Arena *arena, RowReport *table, const char *problem);
void rows_junit(const Screen *screen, const RowReport *table);
void rows_github(const Screen *screen, const RowReport *table);
void rows_markdown(const Screen *screen, const RowReport *table);
void rows_markdown_table(FILE *out, const RowReport *table, size_t most);
void rows_gitlab(const Screen *screen, const RowReport *table);
/* Rows that differ only in their clusters become one, whose subject names those. */
RowReport rows_merged(Arena *arena, const RowReport *table);
