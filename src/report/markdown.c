/* For a job summary or a comment on a pull request. */
#include "remguard/base/escape.h"
#include "remguard/report/report.h"

static void print_row(FILE *out, const Row *row)
{
    escape_between(out, FOR_MARKDOWN, "| ", row->subject, "");
    if (row->place.file) {
        fputs("<br>", out);
        escape_format(out, FOR_MARKDOWN, "%s:%zu", row->place.file, row->place.line);
    }
    const char *emphasis = row->conclusion == CONCLUSION_PASSED ? "" : "**";
    fprintf(out, " | %s%s%s%s | ", emphasis, row->label, emphasis, row->ignored ? " (ignored)" : "");
    escape(out, FOR_MARKDOWN, row->message);
    escape_lines(out, FOR_MARKDOWN, "<br>", &row->details);
    EACH (line, row->fix)
        escape_between(out, FOR_MARKDOWN, line == row->fix.items ? "<pre>" : "<br>", *line, "");
    fputs(row->fix.count ? "</pre> |\n" : " |\n", out);
}

void rows_markdown_table(FILE *out, const RowReport *table, size_t most)
{
    size_t count = 0;
    for (Level level = LEVEL_ERROR; level > LEVEL_PASS; level--) {
        EACH (row, table->rows) {
            if (row->level != level || count++ >= most)
                continue;
            if (count == 1)
                fputs("\n| Object | Result | Details |\n|---|---|---|\n", out);
            print_row(out, row);
        }
    }
    if (count > most)
        fprintf(out, "| and %zu more | | |\n", count - most);
}

void rows_markdown(const Screen *screen, const RowReport *table)
{
    FILE *out = screen->file;
    SCOPED_ARENA arena = {0};
    RowReport merged = rows_merged(&arena, table);
    fprintf(out, "### %s\n", table->title);
    escape_between(out, FOR_MARKDOWN, "\n", table->summary, "\n");
    if (table->caveat)
        escape_between(out, FOR_MARKDOWN, "\n", table->caveat, "\n");
    rows_markdown_table(out, &merged, SIZE_MAX);
}
