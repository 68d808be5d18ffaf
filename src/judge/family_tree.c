/* The families as trees. Nothing here recurses, as a chain may be thousands deep or a cycle. */
#include <stdlib.h>

#include "stages.h"

static void add_subtree(Arena *arena, FamilyTree *tree, const ReleaseResult *root, bool *placed)
{
    FamilyTree waiting = {0};
    placed[root->index] = true;
    PUSH(waiting, (TreeEntry){root, 0, true});
    while (waiting.count) {
        TreeEntry entry = waiting.items[--waiting.count];
        PUSH_IN(arena, *tree, entry);
        bool last = true;
        for (size_t i = entry.result->children.count; i-- > 0;) {
            const ReleaseResult *child = entry.result->children.items[i];
            if (!child->selected || placed[child->index])
                continue;
            placed[child->index] = true;
            PUSH(waiting, (TreeEntry){child, entry.depth + 1, last});
            last = false;
        }
    }
    free(waiting.items);
}

/* Walks up until it meets its own steps. */
static const ReleaseResult *member_of_cycle_above(const ReleaseResult *result, bool *walked)
{
    for (; !walked[result->index]; result = result->parent)
        walked[result->index] = true;
    return result;
}

FamilyTree family_tree(Arena *arena, const Assessment *assessment)
{
    FamilyTree tree = {0};
    bool *placed = ARENA_NEW(arena, bool, assessment->all.count),
         *walked = ARENA_NEW(arena, bool, assessment->all.count);
    EACH_POINTER (result, assessment->selected)
        if (!result->parent || !result->parent->selected)
            add_subtree(arena, &tree, result, placed);
    EACH (result, assessment->selected)
        if (!placed[(*result)->index])
            add_subtree(arena, &tree, member_of_cycle_above(*result, walked), placed);
    return tree;
}
