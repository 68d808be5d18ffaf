/* The edits of --fix as a patch that git apply takes. It holds the files' own bytes, so nothing is escaped.
 */
#include "remguard/report/lint_report.h"

static void print_lines(FILE *out, char sign, const TextLines *lines, size_t from, size_t to)
{
    for (; from < to; from++) {
        TextLine line = lines->items[from];
        fprintf(out, "%c%.*s%s", sign, (int)line.length, line.start,
                line.start[line.length - 1] == '\n' ? "" : "\n\\ No newline at end of file\n");
    }
}

static void print_excerpt(FILE *out, const LineDiff *diff, const Excerpt *excerpt)
{
    const Hunk *first = excerpt->first, *last = excerpt->last;
    size_t next = excerpt->from, later_from = first->later - (first->before - next);
    size_t later_to = last->later + last->added + (excerpt->to - last->before - last->removed);
    /* A range with no line names the one before it. */
    fprintf(out, "@@ -%zu,%zu +%zu,%zu @@\n", next + (excerpt->to > next), excerpt->to - next,
            later_from + (later_to > later_from), later_to - later_from);
    for (const Hunk *hunk = first; hunk <= last; hunk++) {
        print_lines(out, ' ', &diff->before, next, hunk->before);
        next = hunk->before + hunk->removed;
        print_lines(out, '-', &diff->before, hunk->before, next);
        print_lines(out, '+', &diff->later, hunk->later, hunk->later + hunk->added);
    }
    print_lines(out, ' ', &diff->before, next, excerpt->to);
}

/* As git writes a name that has unusual bytes in it. */
static const char *quoted_name(Arena *arena, const char *side, const char *name)
{
    Buffer text = {0};
    bool is_plain = true;
    for (const char *c = name; *c; c++) {
        bool is_usual = *c >= ' ' && *c < 0x7f && *c != '"' && *c != '\\';
        buffer_format(&text, is_usual ? "%c" : "\\%03o", (unsigned char)*c);
        is_plain &= is_usual && *c != ' ';
    }
    return arena_format(arena, is_plain ? "%s/%s" : "\"%s/%s\"", side, buffer_finish(&text, arena));
}

void lint_report_patch(const Screen *screen, const LintReport *report)
{
    FILE *out = screen->file;
    const Fixing *fixing = report->fixing;
    Arena *arena = fixing->arena;
    EACH (patch, fixing->patches) {
        if (patch->file->is_withheld)
            continue;
        const char *name = path_from_top(arena, report, patch->file->real),
                   *a = quoted_name(arena, "a", name), *b = quoted_name(arena, "b", name);
        fprintf(out, "diff --git %s %s\n--- %s\n+++ %s\n", a, b, a, b);
        EACH (excerpt, patch->excerpts)
            print_excerpt(out, &patch->diff, excerpt);
    }
}
