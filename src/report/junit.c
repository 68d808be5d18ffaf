#include "remguard/base/escape.h"
#include "remguard/report/report.h"

static void attribute(FILE *out, const char *name, const char *value)
{
    fprintf(out, " %s=", name);
    escape_between(out, FOR_XML, "\"", value, "\"");
}

static const char *element_for(const Row *row)
{
    if (row->conclusion != CONCLUSION_PASSED)
        return row->conclusion == CONCLUSION_FOUND ? "failure" : "error";
    return row->ignored ? "skipped" : "system-out";
}

static void print_case(FILE *out, const Row *row)
{
    fputs("    <testcase", out);
    attribute(out, "classname", row->group);
    attribute(out, "name", row->name);
    if (row->place.file)
        attribute(out, "file", row->place.file);
    if (row->level == LEVEL_PASS && !row->details.count) {
        fputs(" time=\"0\"/>\n", out);
        return;
    }
    fprintf(out, " time=\"0\">\n      <%s", element_for(row));
    if (row->conclusion != CONCLUSION_PASSED)
        attribute(out, "type", row->label);
    if (row->conclusion != CONCLUSION_PASSED || row->ignored)
        attribute(out, "message", row->message);
    fputc('>', out);
    /* GitLab shows the text and not the message. */
    escape_format(out, FOR_XML, "%s%s: %s", row->ignored ? "ignored: " : "", row->subject, row->message);
    escape_lines(out, FOR_XML, "\n", &row->details);
    escape_lines(out, FOR_XML, "\n", &row->fix);
    fprintf(out, "</%s>\n    </testcase>\n", element_for(row));
}

static void print_counts(FILE *out, const RowReport *table)
{
    size_t conclusions[CONCLUSION_FOUND + 1] = {0}, skipped = 0;
    EACH (row, table->rows) {
        conclusions[row->conclusion]++;
        skipped += row->ignored;
    }
    attribute(out, "name", table->title);
    fprintf(out, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"%zu\">\n", table->rows.count,
            conclusions[CONCLUSION_FOUND], conclusions[CONCLUSION_UNDECIDED], skipped);
}

void rows_junit(const Screen *screen, const RowReport *table)
{
    FILE *out = screen->file;
    fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites", out);
    print_counts(out, table);
    fputs("  <testsuite", out);
    print_counts(out, table);
    EACH (row, table->rows)
        print_case(out, row);
    fputs("  </testsuite>\n</testsuites>\n", out);
}
