/* The table of `list`. */
#include <inttypes.h>

#include "remguard/base/escape.h"
#include "remguard/base/text.h"
#include "remguard/report/report.h"

typedef enum {
    NAMESPACE,
    NAME,
    VERDICT,
    STATE,
    TEARDOWNS,
    ROLLBACKS,
    FAILURES,
    BLIND_SPOTS,
    AGE,
    CERTAINTY, /* from here on, only with -o wide */
    PARENT,
    CAUSE,
    NEXT, /* these two come last in either form, and only if some release has any */
    UNINSTALLS,
    COLUMN_COUNT,
} Column;
typedef LIST_OF(Column) Columns;

enum { GUTTER = 3, DEEPEST_INDENT = 16 };

typedef struct {
    const char *cells[COLUMN_COUNT];
    Colour colour;
} Line;
typedef LIST_OF(Line) Lines;

static const Line header = {{"NAMESPACE", "NAME", "VERDICT", "STATE", "TEARDOWNS", "ROLLBACKS", "FAILURES",
                             "BLIND-SPOTS", "AGE", "CERTAINTY", "PARENT", "CAUSE", "NEXT", "UNINSTALLS"},
                            PLAIN};

static const char *or_none(const char *text)
{
    return text && *text ? text : "<none>";
}

/* `open` tells for each level whether more children are to come there. */
static const char *indented_name(Arena *arena, const TreeEntry *entry, bool *open)
{
    size_t depth = LESSER(entry->depth, DEEPEST_INDENT);
    Buffer name = {0};
    open[depth] = !entry->last;
    for (size_t level = 1; level < depth; level++)
        buffer_format(&name, "%s", open[level] ? "│ " : "  ");
    if (depth)
        buffer_format(&name, "%s", entry->last ? "└─" : "├─");
    buffer_format(&name, "%s", entry->result->history->name);
    return buffer_finish(&name, arena);
}

/* "deleted,target-changed(2)": the uninstalls that the verdict doesn't cover. */
static const char *uninstall_reasons(const Report *report, const ReleaseResult *result)
{
    size_t counts[UNINSTALL_REASON_COUNT] = {0};
    EACH (uninstall, result->uninstalls)
        counts[uninstall->reason] +=
            result->stands_for_name && uninstall_is_news(uninstall, report->assessment->criteria);
    Buffer text = {0};
    for (UninstallReason reason = UNINSTALL_REASON_COUNT; reason-- > 0;) {
        if (counts[reason])
            buffer_format(&text, "%s%s", text.length ? "," : "", uninstall_reason_name(reason));
        if (counts[reason] > 1)
            buffer_format(&text, "(%zu)", counts[reason]);
    }
    return buffer_finish(&text, report->arena);
}

static const char *next_cell(Arena *arena, const ReleaseResult *result)
{
    Outlook outlook = result_outlook(result);
    return next_name(outlook) && outlook.attempt.action
               ? arena_format(arena, "%s@%sZ", next_name(outlook), time_of_day(outlook.attempt.deadline).text)
               : next_name(outlook);
}

static Line line_for(const Report *report, const ReleaseResult *result, const char *name)
{
    Arena *arena = report->arena;
    Buffer spots = {0};
    EACH (spot, result->blind_spots)
        buffer_format(&spots, "%s%s", spots.length ? "," : "", blind_spot_name(spot->id));
    return (Line){
        {
            [NAMESPACE] = result->history->namespace,
            [NAME] = name,
            [VERDICT] =
                arena_format(arena, "%s%s", verdict_name(result->verdict), result->ignored ? ",ignored" : ""),
            [STATE] = state_name(result->state),
            [TEARDOWNS] = arena_format(arena, "%" PRId64, result->teardowns),
            [ROLLBACKS] = arena_format(arena, "%" PRId64, result->rollbacks),
            [FAILURES] = arena_format(arena, "%" PRId64, result->failures),
            [BLIND_SPOTS] = or_none(buffer_finish(&spots, arena)),
            [AGE] = result->created ? arena_text(arena, duration_rough(report->now - result->created).text)
                                    : "<unknown>",
            [CERTAINTY] = result->confirmed ? "confirmed" : "inferred",
            [PARENT] = or_none(result->parent_key),
            [CAUSE] = or_none(result->verdict == VERDICT_UNKNOWN ? result->doubt.text : result->cause),
            [NEXT] = or_none(next_cell(arena, result)),
            [UNINSTALLS] = or_none(uninstall_reasons(report, result)),
        },
        result->ignored ? DIM : verdict_colour(result->verdict),
    };
}

/* As in kubectl, the namespace shows where the command line leaves it open. */
static bool needs_namespaces(const Assessment *assessment)
{
    const char *asked = assessment->criteria->selection.namespace;
    return ANY(result, assessment->selected, !asked || !equal(asked, (*result)->history->namespace));
}

static Columns choose_columns(const Report *report)
{
    Columns columns = {0};
    for (Column column = needs_namespaces(report->assessment) ? NAMESPACE : NAME;
         column <= (report->wide ? CAUSE : AGE); column++)
        PUSH_IN(report->arena, columns, column);
    const ReleaseResults *selected = &report->assessment->selected;
    if (ANY(result, *selected, next_name(result_outlook(*result))))
        PUSH_IN(report->arena, columns, NEXT);
    if (ANY(result, *selected, *uninstall_reasons(report, *result)))
        PUSH_IN(report->arena, columns, UNINSTALLS);
    return columns;
}

static void print_lines(const Screen *screen, const Lines *lines, Columns columns)
{
    size_t widths[COLUMN_COUNT] = {0};
    EACH (column, columns)
        widths[*column] = GREATEST(size_t, line, *lines, escaped_width(line->cells[*column]));
    EACH (line, *lines) {
        EACH (column, columns) {
            say(screen, *column == VERDICT ? line->colour : PLAIN, "%s", line->cells[*column]);
            if (column + 1 < columns.items + columns.count)
                fprintf(screen->file, "%*s",
                        (int)(widths[*column] + GUTTER - escaped_width(line->cells[*column])), "");
        }
        end_line(screen);
    }
}

void report_table(const Screen *screen, const Report *report)
{
    Arena *arena = report->arena;
    Lines lines = {0};
    if (!report->no_headers)
        PUSH_IN(arena, lines, header);
    if (report->tree) {
        bool open[DEEPEST_INDENT + 1] = {false};
        EACH_OF (entry, family_tree(arena, report->assessment))
            PUSH_IN(arena, lines, line_for(report, entry->result, indented_name(arena, entry, open)));
    } else {
        EACH (result, report->assessment->selected)
            PUSH_IN(arena, lines, line_for(report, *result, (*result)->history->name));
    }

    print_lines(screen, &lines, choose_columns(report));
}

void report_names(const Screen *screen, const Report *report)
{
    EACH (result, report->assessment->selected)
        say_line(screen, PLAIN, "%s", (*result)->history->key);
}
