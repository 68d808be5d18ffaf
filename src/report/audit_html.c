/* One page with no script: the totals, and then the table. */
#include "audit_cells.h"
#include "page.h"
#include "remguard/base/escape.h"

static const char *const meanings[DATA_STATE_COUNT] = {
    [DATA_EXPOSED] = "Flux could delete it, and nothing would be left.",
    [DATA_UNKNOWN] = "Not all that decides could be seen.",
    [DATA_RECOVERABLE] = "Its volume is retained, or it has a backup.",
    [DATA_GUARDED] = "Nothing that Flux does deletes it.",
};

static void print_totals(FILE *out, const Audit *audit)
{
    fputs("<div class=\"totals\">\n", out);
    for (DataState state = 0; state < DATA_STATE_COUNT; state++)
        fprintf(out,
                "<div class=\"%s\"><b class=\"verdict\">%zu %s</b><span class=\"soft\">%s</span></div>\n",
                audit->counts[state] ? data_state_name(state) : "", audit->counts[state],
                data_state_name(state), meanings[state]);
    fputs("</div>\n", out);
}

/* The nearest way is the one to read, and a long list of others would crowd the page. */
static void print_cell(FILE *out, const Audit *audit, const DataRow *row, Cell cell)
{
    Words lines = cell_lines(audit, row, cell, true);
    bool is_folded = cell == CELL_DELETED_BY && lines.count > 1;
    fputs(cell == CELL_STATE  ? "<td class=\"verdict\">"
          : cell == CELL_SIZE ? "<td class=\"number\">"
                              : "<td>",
          out);
    EACH (line, lines) {
        bool is_summary = is_folded && line == lines.items;
        escape_between(out, FOR_XML, is_summary ? "<details><summary>" : "<div>", *line,
                       is_summary ? "" : "</div>");
        if (is_summary)
            fprintf(out, " <span class=\"soft\">+%zu</span></summary>", lines.count - 1);
    }
    if (cell == CELL_DATA && row->object->place.file)
        escape_between(out, FOR_XML, "<div class=\"soft file\">",
                       cell_lines(audit, row, CELL_FILE, true).items[0], "</div>");
    fputs(is_folded ? "</details></td>" : "</td>", out);
}

static void print_table(FILE *out, const Audit *audit)
{
    Cells columns = audit_columns(audit, true);
    REMOVE_IF(column, columns, *column == CELL_FILE);
    fputs("<table class=\"data\">\n<thead><tr>", out);
    EACH (column, columns)
        fprintf(out, "<th%s>%s</th>", *column == CELL_SIZE ? " class=\"number\"" : "", cell_titles[*column]);
    fputs("</tr></thead>\n<tbody>\n", out);
    EACH (row, audit->rows) {
        fprintf(out, "<tr class=\"%s\">", row->is_ignored ? "soft" : data_state_name(row->state));
        EACH (column, columns)
            print_cell(out, audit, row, *column);
        fputs("</tr>\n", out);
    }
    fputs("</tbody>\n</table>\n", out);
}

void audit_report_html(const Screen *screen, const AuditReport *report)
{
    FILE *out = screen->file;
    const Audit *audit = report->audit;
    page_begin(out, "remguard audit");
    escape_between(out, FOR_XML, "<p>", audit_totals(report), " ");
    if (audit->now)
        fprintf(out, "<span class=\"soft\">Read on %s at %s UTC.</span>", time_date(audit->now).text,
                time_of_day(audit->now).text);
    escape_between(out, FOR_XML, "</p>\n<p>", audit_next_step(report), "</p>\n");
    EACH_OF (remark, audit_remarks(report))
        escape_between(out, FOR_XML, "<p>", *remark, "</p>\n");
    if (audit->rows.count) {
        print_totals(out, audit);
        print_table(out, audit);
    }
    EACH (gap, audit->gaps)
        escape_between(out, FOR_XML, gap == audit->gaps.items ? "<h2>Not checked</h2>\n<ul>\n<li>" : "<li>",
                       gap_line(audit, gap), "</li>\n");
    fputs(audit->gaps.count ? "</ul>\n</body>\n</html>\n" : "</body>\n</html>\n", out);
}
