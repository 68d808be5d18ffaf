/* Lint's findings in each output format. */
#ifndef REMGUARD_LINT_REPORT_H
#define REMGUARD_LINT_REPORT_H

#include "remguard/lint.h"
#include "remguard/report.h"

typedef struct {
    const LintFindings *found;
    Arena *memory;
    const char *origin;
    const char *problem; /* why the report is incomplete, or NULL */
    Severity fail_on;
    bool strict; /* a chart that was not checked is exit 2 */
} LintReport;

void lint_report_text(const Screen *screen, const LintReport *report);
void lint_report_json(const Screen *screen, const LintReport *report);
void lint_report_sarif(const Screen *screen, const LintReport *report);
void problem_sarif(const Screen *screen, const char *problem);
RowReport rows_of_lint(const LintReport *report);
void lint_report_rules(const Screen *screen, bool markdown);

const char *lint_summary(const LintReport *report);
/* The fix as YAML, with its cost as a comment. */
Words finding_fix(Arena *arena, const Finding *finding);
/* Its `file` is NULL for a release from a cluster. */
Place finding_place(const Finding *finding);

#endif
