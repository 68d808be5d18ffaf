/* The table of `audit`, for a terminal and in Markdown. */
#include "audit_cells.h"
#include "remguard/base/escape.h"
#include "remguard/wording/wording.h"

enum { GUTTER = 3 };

typedef struct {
    const char *cells[CELL_COUNT];
    Colour colour;
} Line;

static Line line_for(const Audit *audit, const DataRow *row, const Cells *columns, bool is_wide)
{
    static const Colour colours[] = {
        [DATA_EXPOSED] = RED, [DATA_UNKNOWN] = MAGENTA, [DATA_RECOVERABLE] = YELLOW, [DATA_GUARDED] = GREEN};
    Line line = {.colour = row->is_ignored ? DIM : colours[row->state]};
    EACH (column, *columns) {
        Words lines = cell_lines(audit, row, *column, is_wide);
        line.cells[*column] = is_wide || lines.count == 1
                                  ? words_join(audit->arena, &lines, *column == CELL_GUARDS ? "," : "; ")
                                  : arena_format(audit->arena, "%s (+%zu)", lines.items[0], lines.count - 1);
    }
    return line;
}

static void print_table(const Screen *screen, const Audit *audit, bool is_wide)
{
    Cells columns = audit_columns(audit, is_wide);
    LIST_OF(Line) lines = {0};
    PUSH_IN(audit->arena, lines, (Line){.colour = PLAIN});
    EACH (row, audit->rows)
        PUSH_IN(audit->arena, lines, line_for(audit, row, &columns, is_wide));
    size_t widths[CELL_COUNT] = {0};
    EACH (column, columns) {
        lines.items[0].cells[*column] = cell_titles[*column];
        widths[*column] = GREATEST(size_t, line, lines, escaped_width(line->cells[*column]));
    }
    EACH (line, lines) {
        size_t padding = 0;
        EACH (column, columns) {
            const char *text = line->cells[*column];
            if (*text) {
                fprintf(screen->file, "%*s", (int)padding, "");
                say(screen, *column == CELL_STATE ? line->colour : PLAIN, "%s", text);
                padding = 0;
            }
            padding += widths[*column] + GUTTER - escaped_width(text);
        }
        end_line(screen);
    }
    end_line(screen);
}

static Words gap_lines(const AuditReport *report, size_t most)
{
    const Audit *audit = report->audit;
    Words lines = {0};
    for (size_t i = 0; i < LESSER(audit->gaps.count, most); i++)
        PUSH_FORMAT(audit->arena, lines, "not checked: %s", gap_line(audit, &audit->gaps.items[i]));
    if (audit->gaps.count > most)
        PUSH_FORMAT(audit->arena, lines, "not checked: %zu more, which -o wide names",
                    audit->gaps.count - most);
    return lines;
}

static void print_text(const Screen *screen, const AuditReport *report, bool is_wide)
{
    const char *next = audit_next_step(report);
    if (report->audit->rows.count)
        print_table(screen, report->audit, is_wide);
    EACH_OF (line, gap_lines(report, is_wide ? SIZE_MAX : MOST_LISTED))
        say_line(screen, YELLOW, "%s", *line);
    EACH_OF (remark, audit_remarks(report))
        say_line(screen, PLAIN, "%s", *remark);
    say(screen, BOLD, "%s", audit_totals(report));
    say_line(screen, PLAIN, "%s%s", *next ? " " : "", next);
}

void audit_report_text(const Screen *screen, const AuditReport *report)
{
    print_text(screen, report, false);
}

void audit_report_wide(const Screen *screen, const AuditReport *report)
{
    print_text(screen, report, true);
}

static void print_markdown_table(FILE *out, const Audit *audit)
{
    Cells columns = audit_columns(audit, true);
    EACH (column, columns)
        fprintf(out, "%s| %s ", column == columns.items ? "\n" : "", cell_titles[*column]);
    EACH (column, columns)
        fputs(column == columns.items ? "|\n|---|" : "---|", out);
    EACH (row, audit->rows) {
        fputs("\n|", out);
        EACH (column, columns) {
            Words lines = cell_lines(audit, row, *column, true);
            const char *emphasis =
                *column == CELL_STATE && row->state <= DATA_UNKNOWN && !row->is_ignored ? "**" : "";
            fprintf(out, " %s", emphasis);
            EACH (line, lines)
                escape_between(out, FOR_MARKDOWN, line == lines.items ? "" : "<br>", *line, "");
            fprintf(out, "%s |", emphasis);
        }
    }
    fputc('\n', out);
}

void audit_report_markdown(const Screen *screen, const AuditReport *report)
{
    FILE *out = screen->file;
    const char *next = audit_next_step(report);
    escape_between(out, FOR_MARKDOWN, "### remguard audit\n\n", audit_totals(report), *next ? " " : "");
    escape_between(out, FOR_MARKDOWN, "", next, "\n");
    if (report->audit->rows.count)
        print_markdown_table(out, report->audit);
    Words notes = audit_remarks(report);
    PUSH_ALL_IN(report->audit->arena, notes, gap_lines(report, SIZE_MAX));
    EACH (note, notes)
        escape_between(out, FOR_MARKDOWN, note == notes.items ? "\n- " : "- ", *note, "\n");
}
