/* Lint's findings as rows for the CI formats. */
#include "remguard/lint_report.h"

/* Two overlays may hold releases of one name, and JUnit readers drop repeated names. */
static const char *group_of(Arena *arena, const LintRelease *node)
{
    const Place *place = &node->release->place;
    return place->file ? arena_format(arena, "%s (%s:%zu)", node->key, place->file, place->line) : node->key;
}

static Row row_of_finding(const LintReport *report, const Finding *finding)
{
    static const Level levels[] = {
        [SEVERITY_NOTE] = LEVEL_NOTE, [SEVERITY_WARNING] = LEVEL_WARNING, [SEVERITY_ERROR] = LEVEL_ERROR};
    Place place = finding_place(finding);
    return (Row){
        .group = group_of(report->memory, finding->node),
        .name = finding->rule->id,
        .subject = finding->node->key,
        .label = arena_format(report->memory, "%s %s", severity_name(finding->severity), finding->rule->id),
        .message = finding->message,
        .details = finding->details,
        .fix = finding_fix(report->memory, finding),
        .place = place.file && !equal(place.file, STANDARD_INPUT_NAME) ? place : (Place){0},
        .level = levels[finding->severity],
        .conclusion = finding->severity >= report->fail_on ? CONCLUSION_FOUND : CONCLUSION_PASSED,
    };
}

static Row row_of_chart(const LintReport *report, const LintRelease *node)
{
    Row row = {.group = group_of(report->memory, node),
               .name = "chart",
               .subject = node->key,
               .label = "chart",
               .message = "checked"};
    if (node->chart)
        return row;
    row.message = arena_format(report->memory, "not checked: %s", node->why_unchecked);
    row.level = report->strict ? LEVEL_ERROR : LEVEL_NOTE;
    row.conclusion = report->strict ? CONCLUSION_UNDECIDED : CONCLUSION_PASSED;
    return row;
}

RowReport rows_of_lint(const LintReport *report)
{
    RowReport table = {.title = "remguard lint", .summary = lint_summary(report)};
    EACH (finding, report->found->findings)
        PUSH_IN(report->memory, table.rows, row_of_finding(report, finding));
    EACH (node, report->found->releases)
        PUSH_IN(report->memory, table.rows, row_of_chart(report, *node));
    if (report->problem)
        rows_add_problem(report->memory, &table, report->problem);
    return table;
}
