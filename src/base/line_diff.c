#include "remguard/base/line_diff.h"

TextLines lines_of(Arena *arena, const char *text)
{
    TextLines lines = {0};
    for (size_t length = 0; *text; text += length) {
        length = strcspn(text, "\n");
        length += text[length] == '\n';
        PUSH_IN(arena, lines, (TextLine){text, length});
    }
    return lines;
}

bool lines_read_alike(TextLine a, TextLine b)
{
    size_t length = strcspn(a.start, "\n");
    return length == strcspn(b.start, "\n") && memcmp(a.start, b.start, length) == 0;
}

/* Whether these two lines are the same, or both texts end there. */
static bool agree(const LineDiff *diff, size_t before, size_t later)
{
    if (before >= diff->before.count || later >= diff->later.count)
        return before == diff->before.count && later == diff->later.count;
    TextLine a = diff->before.items[before], b = diff->later.items[later];
    return a.length == b.length && memcmp(a.start, b.start, a.length) == 0;
}

/* The fewest lines after which they agree again. */
static Hunk next_hunk(const LineDiff *diff, size_t before, size_t later)
{
    for (size_t size = 1;; size++)
        for (size_t removed = 0; removed <= size; removed++)
            if (agree(diff, before + removed, later + size - removed))
                return (Hunk){before, removed, later, size - removed};
}

LineDiff line_diff(Arena *arena, const char *before, const char *later)
{
    LineDiff diff = {.before = lines_of(arena, before), .later = lines_of(arena, later)};
    for (size_t a = 0, b = 0; a < diff.before.count || b < diff.later.count;) {
        if (agree(&diff, a, b)) {
            a++, b++;
            continue;
        }
        Hunk hunk = next_hunk(&diff, a, b);
        PUSH_IN(arena, diff.hunks, hunk);
        a += hunk.removed;
        b += hunk.added;
    }
    return diff;
}
