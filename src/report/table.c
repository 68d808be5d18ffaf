/* The table of `list`. */
#include <inttypes.h>

#include "remguard/escape.h"
#include "remguard/report.h"
#include "remguard/text.h"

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
    COLUMN_COUNT,
} Column;

enum { GUTTER = 3, DEEPEST_INDENT = 16 };

typedef struct {
    const char *cells[COLUMN_COUNT];
    Colour colour;
} Line;

static const Line header = {{"NAMESPACE", "NAME", "VERDICT", "STATE", "TEARDOWNS", "ROLLBACKS", "FAILURES",
                             "BLIND-SPOTS", "AGE", "CERTAINTY", "PARENT", "CAUSE"},
                            PLAIN};

static const char *or_none(const char *text)
{
    return text && *text ? text : "<none>";
}

/* `open` tells for each level whether more children are to come there. */
static const char *indented_name(Arena *arena, const Branch *branch, bool *open)
{
    size_t depth = LESSER(branch->depth, DEEPEST_INDENT);
    Buffer name = {0};
    open[depth] = !branch->last;
    for (size_t level = 1; level < depth; level++)
        buffer_format(&name, "%s", open[level] ? "│ " : "  ");
    if (depth)
        buffer_format(&name, "%s", branch->last ? "└─" : "├─");
    buffer_format(&name, "%s", branch->c->dossier->name);
    return buffer_finish(&name, arena);
}

static Line line_for(const Report *report, const Case *c, const char *name)
{
    Arena *arena = report->memory;
    Buffer spots = {0};
    EACH (spot, c->blind_spots)
        buffer_format(&spots, "%s%s", spots.length ? "," : "", spot->id);
    return (Line){
        {
            [NAMESPACE] = c->dossier->namespace,
            [NAME] = name,
            [VERDICT] = arena_format(arena, "%s%s", verdict_name(c->verdict), c->ignored ? ",ignored" : ""),
            [STATE] = state_name(c->state),
            [TEARDOWNS] = arena_format(arena, "%" PRId64, c->teardowns),
            [ROLLBACKS] = arena_format(arena, "%" PRId64, c->rollbacks),
            [FAILURES] = arena_format(arena, "%" PRId64, c->failures),
            [BLIND_SPOTS] = or_none(buffer_finish(&spots, arena)),
            [AGE] =
                c->created ? arena_text(arena, duration_rough(report->now - c->created).text) : "<unknown>",
            [CERTAINTY] = c->confirmed ? "confirmed" : "inferred",
            [PARENT] = or_none(c->parent_key),
            [CAUSE] = or_none(c->why_unknown ? c->why_unknown : c->cause),
        },
        c->ignored ? DIM : verdict_colour(c->verdict),
    };
}

/* As in kubectl, the namespace shows where the command line leaves it open. */
static bool needs_namespaces(const Assessment *assessment)
{
    const char *asked = assessment->terms->selection.namespace;
    EACH (c, assessment->selected)
        if (!asked || !equal(asked, (*c)->dossier->namespace))
            return true;
    return false;
}

void report_table(const Screen *screen, const Report *report)
{
    Arena *arena = report->memory;
    LIST_OF(Line) lines = {0};
    if (!report->no_headers)
        PUSH_IN(arena, lines, header);
    if (report->tree) {
        bool open[DEEPEST_INDENT + 1] = {false};
        Branches tree = family_tree(arena, report->assessment);
        EACH (branch, tree)
            PUSH_IN(arena, lines, line_for(report, branch->c, indented_name(arena, branch, open)));
    } else {
        EACH (c, report->assessment->selected)
            PUSH_IN(arena, lines, line_for(report, *c, (*c)->dossier->name));
    }

    Column first = needs_namespaces(report->assessment) ? NAMESPACE : NAME, last = report->wide ? CAUSE : AGE;
    size_t widths[COLUMN_COUNT] = {0};
    EACH (line, lines) {
        for (Column column = first; column < last; column++) {
            size_t width = escaped_width(line->cells[column]);
            widths[column] = GREATER(widths[column], width);
        }
    }
    EACH (line, lines) {
        for (Column column = first; column <= last; column++) {
            say(screen, column == VERDICT ? line->colour : PLAIN, "%s", line->cells[column]);
            if (column < last)
                fprintf(screen->file, "%*s",
                        (int)(widths[column] + GUTTER - escaped_width(line->cells[column])), "");
        }
        end_line(screen);
    }
}

void report_names(const Screen *screen, const Report *report)
{
    EACH (c, report->assessment->selected)
        say_line(screen, PLAIN, "%s", (*c)->dossier->key);
}
