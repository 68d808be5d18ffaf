/* GitHub Actions workflow commands. Only the first few of each level are shown, so the worst come first. */
#include "remguard/base/escape.h"
#include "remguard/report/report.h"

static void print_annotation(FILE *out, const Row *row)
{
    static const char *const commands[] = {
        [LEVEL_NOTE] = "notice", [LEVEL_WARNING] = "warning", [LEVEL_ERROR] = "error"};
    fprintf(out, "::%s ", commands[row->level]);
    if (row->place.file) {
        escape_between(out, FOR_GITHUB_PROPERTY, "file=", row->place.file, ",");
        fprintf(out, "line=%zu,", row->place.line);
    }
    fputs("title=", out);
    escape_format(out, FOR_GITHUB_PROPERTY, "%s%s %s", row->ignored ? "ignored " : "", row->label,
                  row->subject);
    fputs("::", out);
    escape_format(out, FOR_GITHUB_MESSAGE, "%s: %s", row->subject, row->message);
    escape_lines(out, FOR_GITHUB_MESSAGE, "%0A", &row->details);
    escape_lines(out, FOR_GITHUB_MESSAGE, "%0A", &row->fix);
    fputc('\n', out);
}

static void print_notice(FILE *out, const char *title, const char *text)
{
    fprintf(out, "::notice title=%s", title);
    escape_between(out, FOR_GITHUB_MESSAGE, "::", text, "\n");
}

void rows_github(const Screen *screen, const RowReport *table)
{
    static const Conclusion worst_first[] = {CONCLUSION_FOUND, CONCLUSION_UNDECIDED, CONCLUSION_PASSED};
    SCOPED_ARENA arena = {0};
    RowReport merged = rows_merged(&arena, table);
    for (Level level = LEVEL_ERROR; level > LEVEL_PASS; level--) {
        if (level == LEVEL_NOTE)
            print_notice(screen->file, table->title, table->summary);
        if (level == LEVEL_NOTE && table->caveat)
            print_notice(screen->file, table->title, table->caveat);
        EACH_ROW (conclusion, worst_first)
            EACH (row, merged.rows)
                if (row->level == level && row->conclusion == *conclusion)
                    print_annotation(screen->file, row);
    }
}
