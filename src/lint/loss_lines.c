/* Losses in words. */
#include "remguard/lint/lint.h"

static const char *short_list_text(Arena *arena, const LintRelease *node, const ShortList *short_list,
                                   size_t index)
{
    const char *text = short_list->items[index].text, *owner = short_list->items[index].owner;
    return owner == node->key ? text : arena_format(arena, "child %s: %s", owner, text);
}

void short_list_add_lines(Arena *arena, Words *lines, const LintRelease *node, const ShortList *short_list,
                          const char *prefix)
{
    for (size_t i = 0; i < LESSER(short_list->total, SHORT_LIST_SIZE); i++)
        PUSH_IN(arena, *lines,
                arena_format(arena, "%s%s", prefix, short_list_text(arena, node, short_list, i)));
    if (short_list->total > SHORT_LIST_SIZE)
        PUSH_IN(arena, *lines,
                arena_format(arena, "%sand %zu more", prefix, short_list->total - SHORT_LIST_SIZE));
}

Words deleted_lines(Arena *arena, const LintRelease *node, const Losses *losses)
{
    Words lines = {0};
    short_list_add_lines(arena, &lines, node, &losses->data, "");
    short_list_add_lines(arena, &lines, node, &losses->secrets, "");
    return lines;
}

const char *short_list_objects(Arena *arena, const LintRelease *node, const ShortList *list)
{
    Words objects = {0};
    for (size_t i = 0; i < LESSER(list->total, SHORT_LIST_SIZE); i++)
        PUSH_IN(arena, objects,
                list->items[i].owner == node->key
                    ? list->items[i].object
                    : arena_format(arena, "%s of its child %s", list->items[i].object, list->items[i].owner));
    if (list->total > SHORT_LIST_SIZE)
        PUSH_IN(arena, objects, arena_format(arena, "%zu more", list->total - SHORT_LIST_SIZE));
    return words_prose(arena, &objects, objects.count);
}

const char *deleted_objects(Arena *arena, const LintRelease *node, const Losses *losses)
{
    return short_list_objects(arena, node, losses->data.total ? &losses->data : &losses->secrets);
}

void losses_add_unchecked(Arena *arena, Words *lines, const LintRelease *node, const Losses *losses)
{
    short_list_add_lines(arena, lines, node, &losses->unseen, "not checked: ");
    short_list_add_lines(arena, lines, node, &losses->not_judged, "not judged: ");
}

Words losses_lines(Arena *arena, const LintRelease *node, const Losses *losses)
{
    Words lines = deleted_lines(arena, node, losses);
    short_list_add_lines(arena, &lines, node, &losses->cni, "pod networking: ");
    short_list_add_lines(arena, &lines, node, &losses->left_behind,
                         "not deleted, but left in the old namespace: ");
    if (!lines.count && !losses->unseen.total)
        PUSH_IN(arena, lines,
                losses->not_judged.total ? "nothing, of what could be judged"
                                         : "nothing that an install doesn't bring back");
    losses_add_unchecked(arena, &lines, node, losses);
    return lines;
}
