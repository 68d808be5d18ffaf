/* Lint's findings in each output format. */
#pragma once

#include "remguard/fixing/fixing.h"
#include "remguard/inventory/account.h"
#include "remguard/report/report.h"

typedef struct {
    const LintFindings *found;
    Arena *arena;
    const char *origin;
    Words tops; /* real folders at which paths for git and for CI start; the first that fits counts */
    const char *problem;  /* why the report is incomplete, or NULL */
    const char *base;     /* the revision of --base, or NULL */
    const Fixing *fixing; /* of these findings, for SARIF and the patch; or NULL */
    bool can_fix;         /* --fix could edit its inputs, and has not just done so */
    Account account;
    Severity fail_on;
    bool strict;           /* what was not checked is exit 2 */
    bool allows_unchecked; /* even where a change touches it */
    bool verbose;
} LintReport;

void lint_report_text(const Screen *screen, const LintReport *report);
void lint_report_json(const Screen *screen, const LintReport *report);
void lint_report_sarif(const Screen *screen, const LintReport *report);
void lint_report_markdown(const Screen *screen, const LintReport *report);
void problem_sarif(const Screen *screen, const char *problem);
RowReport rows_of_lint(const LintReport *report);
void fix_report_text(const Screen *screen, const Fixing *fixing, bool is_written, bool verbose);
void lint_report_patch(const Screen *screen, const LintReport *report);
void lint_report_rules(const Screen *screen, bool markdown);

/* A file's path from the top of its repository. NULL for a pipe or a cluster. */
const char *path_from_top(Arena *arena, const LintReport *report, const char *file);
const char *lint_summary(const LintReport *report);
const char *other_fix_text(Arena *arena, const Words *settings, const char *cost);
/* The fix as YAML, with its cost and the other choice as comments. Empty if there is none. */
Words finding_fix(Arena *arena, const Finding *finding);
/* Its details, and for a child where the fix belongs. */
Words finding_details(Arena *arena, const Finding *finding, bool with_missing_charts);
/* Of a merge: what it deletes, and the steps that keep the data or NULL. */
Words finding_tree(Arena *arena, const Finding *finding, size_t most);
/* What would be left of the data that a merge deletes. */
Words finding_recovery(Arena *arena, const Finding *finding);
const char *finding_keeping(Arena *arena, const Finding *finding, bool is_one_of_several);
/* All of those three, for a format that has no --verbose. */
Words finding_lines(Arena *arena, const Finding *finding);
/* For a shell. NULL if a merge loses nothing that is not accepted. */
const char *accepting_command(const LintReport *report);
/* What follows "To", and comes before "on purpose". */
const char *accepted_deed(const LintFindings *found);
/* The command that passes the gaps that fail the change. */
const char *unchecked_command(const LintReport *report);
/* Why its chart was not checked, unless a gap of the change says that. */
const char *unchecked_chart_text(const LintFindings *found, const LintRelease *release);
/* "Kustomization flux-system/apps" */
const char *gap_subject(Arena *arena, const Gap *gap);
/* "Secret/a and ${B}", or NULL if the chart was rendered with all its values. */
const char *unknown_values_text(Arena *arena, const LintRelease *release);
/* Whether it lies in a repository whose Flux Kustomizations don't apply it. */
bool is_judged_alone(const LintRelease *release);
