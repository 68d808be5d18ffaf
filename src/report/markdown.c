/* For a job summary or a comment on a pull request. */
#include "remguard/base/escape.h"
#include "remguard/report/report.h"

static void print_row(FILE *out, const Row *row)
{
    fputs("| ", out);
    escape(out, FOR_MARKDOWN, row->subject);
    if (row->place.file) {
        fputs("<br>", out);
        escape_format(out, FOR_MARKDOWN, "%s:%zu", row->place.file, row->place.line);
    }
    const char *emphasis = row->conclusion == CONCLUSION_PASSED ? "" : "**";
    fprintf(out, " | %s%s%s%s | ", emphasis, row->label, emphasis, row->ignored ? " (ignored)" : "");
    escape(out, FOR_MARKDOWN, row->message);
    EACH (line, row->details) {
        fputs("<br>", out);
        escape(out, FOR_MARKDOWN, *line);
    }
    EACH (line, row->fix) {
        fputs(line == row->fix.items ? "<pre>" : "<br>", out);
        escape(out, FOR_MARKDOWN, *line);
    }
    fputs(row->fix.count ? "</pre> |\n" : " |\n", out);
}

static void print_paragraph(FILE *out, const char *text)
{
    fputc('\n', out);
    escape(out, FOR_MARKDOWN, text);
    fputc('\n', out);
}

void rows_markdown(const Screen *screen, const RowReport *table)
{
    FILE *out = screen->file;
    fprintf(out, "### %s\n", table->title);
    print_paragraph(out, table->summary);
    if (table->caveat)
        print_paragraph(out, table->caveat);
    bool headed = false;
    for (Level level = LEVEL_ERROR; level > LEVEL_PASS; level--) {
        EACH (row, table->rows) {
            if (row->level != level)
                continue;
            if (!headed)
                fputs("\n| Release | Result | Details |\n|---|---|---|\n", out);
            headed = true;
            print_row(out, row);
        }
    }
}
