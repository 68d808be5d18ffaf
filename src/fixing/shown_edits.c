/* Which edits can be printed, and with how much context, so that no line shows a value. */
#include "private_lines.h"
#include "remguard/fixing/fixing.h"

enum { CONTEXT_LINES = 3 };

static bool has_any(const bool *is_private, size_t from, size_t count)
{
    return memchr(is_private + from, true, count) != NULL;
}

bool adds_private_lines(Arena *arena, const LineDiff *diff)
{
    const bool *is_private = private_lines(arena, diff->later.items[0].start);
    return ANY(hunk, diff->hunks, has_any(is_private, hunk->later, hunk->added));
}

/* Returns false if a hunk would show a private line. git apply needs a line of context after each change. */
static bool find_excerpts(Arena *arena, FilePatch *patch)
{
    const LineDiff *diff = &patch->diff;
    const bool *is_private = private_lines(arena, patch->file->original);
    EACH (hunk, diff->hunks) {
        size_t end = hunk->before + hunk->removed, from = hunk->before, to = end;
        while (from && hunk->before - from < CONTEXT_LINES && !is_private[from - 1])
            from--;
        while (to < diff->before.count && to - end < CONTEXT_LINES && !is_private[to])
            to++;
        if (has_any(is_private, hunk->before, hunk->removed) || (to == end && end < diff->before.count))
            return false;
        Excerpt *last = patch->excerpts.count ? &LAST(patch->excerpts) : NULL;
        if (last && from <= last->to)
            *last = (Excerpt){last->from, to, last->first, hunk};
        else
            PUSH_IN(arena, patch->excerpts, (Excerpt){from, to, hunk, hunk});
    }
    return true;
}

/* Half of a release's fix may be worse than none. */
static bool withhold_other_halves(const Fixing *fixing)
{
    bool any = false;
    EACH (plan, fixing->plans) {
        bool is_withheld = ANY(placed, plan->edits, placed->site.file->is_withheld);
        EACH (placed, plan->edits) {
            any |= is_withheld && !placed->site.file->is_withheld;
            placed->site.file->is_withheld |= is_withheld;
        }
    }
    return any;
}

void fixing_make_patches(Fixing *fixing)
{
    Arena *arena = fixing->arena;
    EACH_POINTER (file, fixing->files) {
        if (file->text == file->original)
            continue;
        FilePatch patch = {.file = file, .diff = line_diff(arena, file->original, file->text)};
        file->is_withheld = !find_excerpts(arena, &patch) ||
                            (!fixing->adds_only_guards && adds_private_lines(arena, &patch.diff));
        PUSH_IN(arena, fixing->patches, patch);
    }
    while (withhold_other_halves(fixing))
        continue;
}
