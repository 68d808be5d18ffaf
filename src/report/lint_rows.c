/* Lint's findings as rows for the CI formats. */
#include "remguard/report/lint_report.h"

/* Two overlays may hold releases of one name, and JUnit readers drop repeated names. */
static const char *group_of(Arena *arena, const LintRelease *release)
{
    const Place *place = &release->decoded->place;
    if (release->cluster->name)
        return arena_format(arena, "%s (%s in %s)", release->key, place->file, release->cluster->name);
    return place->file ? arena_format(arena, "%s (%s:%zu)", release->key, place->file, place->line)
                       : release->key;
}

static const char *in_cluster(Arena *arena, const char *subject, const char *cluster)
{
    return cluster ? arena_format(arena, "%s (in %s)", subject, cluster) : subject;
}

static Row row_of_finding(const LintReport *report, const Finding *finding)
{
    static const Level levels[] = {
        [SEVERITY_NOTE] = LEVEL_NOTE, [SEVERITY_WARNING] = LEVEL_WARNING, [SEVERITY_ERROR] = LEVEL_ERROR};
    Place place = finding->place;
    place.file = path_from_top(report->arena, report, place.file);
    return (Row){
        .group = finding->release ? group_of(report->arena, finding->release)
                                  : in_cluster(report->arena, finding->key, finding->cluster),
        .name = finding->rule->id,
        .cluster = report->found->has_several_clusters ? finding->cluster : NULL,
        .subject = finding->key,
        .label = arena_format(report->arena, "%s %s", severity_name(finding->severity), finding->rule->id),
        .message = finding->message,
        .details = finding_lines(report->arena, finding),
        .fix = finding_fix(report->arena, finding),
        .place = place,
        .level = levels[finding->severity],
        .conclusion = finding_fails(finding, report->fail_on) ? CONCLUSION_FOUND : CONCLUSION_PASSED,
    };
}

static Row unchecked_row(const LintReport *report, Row row, const char *reason, const char *cluster,
                         bool is_accepted)
{
    bool fails =
        report->strict || (row.sort == ROW_UNCHECKED_CHANGE && !report->allows_unchecked && !is_accepted);
    row.message = arena_format(report->arena, "not checked: %s", reason);
    row.cluster = report->found->has_several_clusters ? cluster : NULL;
    row.level = fails ? LEVEL_ERROR : LEVEL_NOTE;
    row.conclusion = fails ? CONCLUSION_UNDECIDED : CONCLUSION_PASSED;
    return row;
}

static Row row_of_chart(const LintReport *report, const LintRelease *release)
{
    Arena *arena = report->arena;
    Row row = {.group = group_of(arena, release),
               .name = "chart",
               .subject = release->key,
               .sort = ROW_UNCHECKED,
               .label = "chart",
               .message = "checked"};
    if (unknown_values_text(arena, release))
        PUSH_FORMAT(arena, row.details, "rendered without the values of %s",
                    unknown_values_text(arena, release));
    if (is_judged_alone(release))
        PUSH_IN(arena, row.details, "it is in no cluster, as no Kustomization applies it");
    return !release->why_unchecked
               ? row
               : unchecked_row(report, row, release->why_unchecked, release->cluster->name, false);
}

static Row row_of_gap(const LintReport *report, const Gap *gap)
{
    const char *subject = gap_subject(report->arena, gap);
    const char *group = in_cluster(report->arena, subject, gap->cluster);
    const char *name = gap->is_touched ? "change" : "build";
    Row row = {.group = group,
               .name = name,
               .subject = subject,
               .label = name,
               .sort = gap->is_touched ? ROW_UNCHECKED_CHANGE : ROW_UNCHECKED,
               .place = {path_from_top(report->arena, report, gap->place.file), gap->place.line, false}};
    return unchecked_row(report, row, gap->detail, gap->cluster, gap->is_accepted);
}

RowReport rows_of_lint(const LintReport *report)
{
    RowReport table = {.title = "remguard lint", .summary = lint_summary(report)};
    Words remarks = {0};
    PUSH_ALL_IN(report->arena, remarks, report->found->remarks);
    const char *command = accepting_command(report);
    if (command)
        PUSH_FORMAT(report->arena, remarks, "to %s on purpose, run: %s", accepted_deed(report->found),
                    command);
    if (unchecked_command(report))
        PUSH_FORMAT(report->arena, remarks, "to merge what was not checked, run: %s",
                    unchecked_command(report));
    table.caveat = remarks.count ? words_join(report->arena, &remarks, "; ") : NULL;
    EACH (finding, report->found->findings)
        PUSH_IN(report->arena, table.rows, row_of_finding(report, finding));
    EACH (finding, report->found->hidden) {
        Row row = row_of_finding(report, finding);
        row.name = arena_format(report->arena, "%s (silenced by the change)", row.name);
        row.sort = ROW_HIDDEN;
        row.level = LEVEL_WARNING;
        row.conclusion = CONCLUSION_PASSED;
        row.ignored = true;
        PUSH_IN(report->arena, table.rows, row);
    }
    EACH (release, report->found->releases)
        if (!(*release)->why_unchecked || unchecked_chart_text(report->found, *release))
            PUSH_IN(report->arena, table.rows, row_of_chart(report, *release));
    EACH (gap, report->found->gaps)
        PUSH_IN(report->arena, table.rows, row_of_gap(report, gap));
    if (report->problem)
        rows_add_problem(report->arena, &table, report->problem);
    return table;
}
