/* A check's releases as rows for the CI formats. */
#include "remguard/report/losses_report.h"

static Level level_of(const ReleaseResult *result, Conclusion conclusion)
{
    if (conclusion != CONCLUSION_PASSED)
        return LEVEL_ERROR;
    if (result->verdict == VERDICT_CLEAN)
        return LEVEL_PASS;
    return result->ignored || result->verdict == VERDICT_RETRY ? LEVEL_NOTE : LEVEL_WARNING;
}

/* The uninstalls lead the row, unless its verdict says more. */
static void add_uninstalls(const Report *report, const ReleaseResult *result, Row *row)
{
    const Criteria *criteria = report->assessment->criteria;
    const char *text = phrase_uninstalls(report, result);
    const Uninstall *failing = result_failing_uninstall(result, criteria);
    if (!text)
        return;
    if (result_reaches_threshold(result, criteria) || (!failing && result->verdict != VERDICT_CLEAN)) {
        PUSH_IN(report->arena, row->details, text);
        return;
    }
    row->message = text;
    row->label = failing && failing->ancestor ? uninstall_reason_name(failing->reason) : "uninstall";
    row->level = GREATER(row->level, LEVEL_NOTE);
    row->ignored |= result->ignored && failing;
}

static Row row_of(const Report *report, const ReleaseResult *result, const char *name)
{
    Arena *arena = report->arena;
    Conclusion conclusion = result_conclusion(result, report->assessment->criteria);
    Row row = {
        .group = result->history->namespace,
        .name = name,
        .subject = phrase_title(arena, result),
        .label = verdict_name(result->verdict),
        .message = phrase_outcome(arena, result, report->now),
        .level = level_of(result, conclusion),
        .conclusion = conclusion,
        .ignored = result->ignored && result->verdict != VERDICT_CLEAN,
    };
    add_uninstalls(report, result, &row);
    if (phrase_cause(result))
        PUSH_FORMAT(arena, row.details, "cause: %s", phrase_cause(result));
    if (phrase_remediation_error(result))
        PUSH_FORMAT(arena, row.details, "error: %s", phrase_remediation_error(result));
    if (result->deleted_descendants.count)
        PUSH_IN(arena, row.details, phrase_deleted_descendants(arena, result));
    if (next_name(result_outlook(result)))
        PUSH_FORMAT(arena, row.details, "next: %s", phrase_next(report, result_outlook(result)));
    EACH (spot, result->blind_spots)
        PUSH_FORMAT(arena, row.details, "blind spot: %s", spot->text);
    return row;
}

/* JUnit readers drop a repeated name, and follow a test from run to run by its name. */
static const char *row_name(Arena *arena, const ReleaseResult *result, size_t deleted_before)
{
    if (!result->gone)
        return result->history->name;
    return deleted_before ? arena_format(arena, "%s (deleted %zu)", result->history->name, deleted_before + 1)
                          : arena_format(arena, "%s (deleted)", result->history->name);
}

void rows_add_problem(Arena *arena, RowReport *table, const char *problem)
{
    PUSH_IN(arena, table->rows,
            (Row){.group = "remguard",
                  .name = "could not look",
                  .subject = "remguard",
                  .label = "incomplete",
                  .sort = ROW_UNCHECKED_CHANGE,
                  .message = problem,
                  .level = LEVEL_ERROR,
                  .conclusion = CONCLUSION_UNDECIDED});
}

RowReport rows_of_report(const Report *report)
{
    RowReport table = {.title = "remguard check", .summary = phrase_summary(report)};
    size_t blind = COUNT_IF(result, report->assessment->selected, (*result)->blind_spots.count),
           namesakes = 0;
    EACH (result, report->assessment->selected) {
        bool is_first =
            result == report->assessment->selected.items || result[-1]->history != (*result)->history;
        namesakes = is_first ? 0 : namesakes + 1;
        PUSH_IN(report->arena, table.rows,
                row_of(report, *result, row_name(report->arena, *result, namesakes)));
    }
    if (blind)
        table.caveat =
            arena_format(report->arena, "%zu release%s a blind spot; kubectl remguard list names them.",
                         blind, blind == 1 ? " has" : "s have");
    if (report->data)
        losses_add_rows(&table, report->data);
    if (report->problem)
        rows_add_problem(report->arena, &table, report->problem);
    return table;
}
