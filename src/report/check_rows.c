/* A check's releases as rows for the CI formats. */
#include "remguard/report.h"
#include "remguard/text.h"

static Level level_of(const Case *c, ExitStatus outcome)
{
    if (outcome != EXIT_NOTHING_FOUND)
        return LEVEL_ERROR;
    if (c->verdict == VERDICT_CLEAN)
        return LEVEL_PASS;
    return c->ignored || c->verdict == VERDICT_RETRY ? LEVEL_NOTE : LEVEL_WARNING;
}

static Row row_of(const Report *report, const Case *c)
{
    Arena *arena = report->memory;
    ExitStatus outcome = case_outcome(c, report->assessment->terms);
    Row row = {
        .group = c->dossier->namespace,
        .name = c->gone ? arena_format(arena, "%s (deleted, uid %s)", c->dossier->name, c->uid)
                        : c->dossier->name,
        .subject = phrase_title(arena, c),
        .label = verdict_name(c->verdict),
        .message = phrase_outcome(arena, c, report->now),
        .level = level_of(c, outcome),
        .outcome = outcome,
        .ignored = c->ignored && c->verdict != VERDICT_CLEAN,
    };
    if (phrase_cause(c))
        PUSH_IN(arena, row.details, arena_format(arena, "cause: %s", phrase_cause(c)));
    EACH (spot, c->blind_spots)
        PUSH_IN(arena, row.details, arena_format(arena, "blind spot: %s", spot->text));
    return row;
}

void sheet_add_problem(Arena *arena, Sheet *sheet, const char *problem)
{
    PUSH_IN(arena, sheet->rows,
            (Row){.group = "remguard",
                  .name = "could not look",
                  .subject = "remguard",
                  .label = "incomplete",
                  .message = problem,
                  .level = LEVEL_ERROR,
                  .outcome = EXIT_CANNOT_JUDGE});
}

Sheet sheet_of_report(const Report *report)
{
    Sheet sheet = {.title = "remguard check", .summary = phrase_summary(report)};
    size_t blind = 0;
    EACH (c, report->assessment->selected) {
        PUSH_IN(report->memory, sheet.rows, row_of(report, *c));
        blind += (*c)->blind_spots.count > 0;
    }
    if (blind)
        sheet.caveat =
            arena_format(report->memory, "%zu release%s a blind spot; kubectl remguard list names them.",
                         blind, blind == 1 ? " has" : "s have");
    if (report->problem)
        sheet_add_problem(report->memory, &sheet, report->problem);
    return sheet;
}
