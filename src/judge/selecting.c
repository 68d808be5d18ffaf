/* Links the results into families, and selects those that were asked for, with their children. */
#include <stdlib.h>

#include "remguard/flux/family.h"
#include "stages.h"

static void adopt(Assessment *assessment, ReleaseResult *parent, ReleaseResult *child)
{
    /* A deleted child belongs to the parent of its own time. */
    ReleaseResult *then = child->gone ? result_at(parent->namesakes, child->created) : parent;
    child->parent = then ? then : parent->namesakes->by_age.items[0];
    PUSH_IN(&assessment->arena, child->parent->children, child);
}

void link_results(Assessment *assessment)
{
    const ReleaseResults *all = &assessment->all;
    FamilyMembers members = {xcalloc(all->count, sizeof(FamilyMember)), all->count, 0};
    for (size_t i = 0; i < all->count; i++) {
        ReleaseResult *result = all->items[i];
        members.items[i] = (FamilyMember){
            .key = result->history->key, .release = release_for_metadata(result), .exists = !result->gone};
        memset(&result->children, 0, sizeof result->children);
    }
    family_link(&assessment->arena, &members);
    for (size_t i = 0; i < all->count; i++) {
        const FamilyMember *member = &members.items[i];
        ReleaseResult *result = all->items[i];
        result->parent_key = member->parent_key;
        result->unseen_children = member->unseen_children;
        result->parent = NULL;
        ReleaseResult *parent = member->parent ? all->items[member->parent - members.items] : NULL;
        if (parent)
            adopt(assessment, parent, result);
    }
    free(members.items);
}

/* Only its Events tell of a release that came and went while a watch was down. */
static bool began_in_a_gap(const ReleaseResult *result, const Coverage *coverage)
{
    return ANY(
        gap, coverage->gaps,
        !gap->of_events && gap->span.from &&
            (result->instance->appeared_during_watch || (result->created >= gap->span.from - CLOCK_SLACK &&
                                                         result->created <= gap->span.to + CLOCK_SLACK)));
}

static bool is_shown(const ReleaseResult *result, const Selection *selection, const Coverage *coverage)
{
    return !result->gone || selection->deleted ||
           (result->release ? result->instance->latest_watched : began_in_a_gap(result, coverage));
}

bool result_matches(const ReleaseResult *result, const Selection *selection, bool *matched)
{
    return selection_matches(selection, (Reference){result->history->namespace, result->history->name},
                             result->release, matched);
}

void select_results(Assessment *assessment, const Coverage *coverage)
{
    const Selection *selection = &assessment->criteria->selection;
    ReleaseResults waiting = {0};
    EACH_POINTER (result, assessment->all) {
        result->selected =
            is_shown(result, selection, coverage) &&
            (result_matches(result, selection, assessment->names_matched) || result->stays_selected);
        if (result->selected && !selection->no_children)
            PUSH(waiting, result);
    }
    while (waiting.count) {
        const ReleaseResult *parent = waiting.items[--waiting.count];
        EACH_POINTER (child, parent->children) {
            if (!child->selected)
                PUSH(waiting, child);
            child->selected = true;
        }
    }
    free(waiting.items);
    EACH_POINTER (result, assessment->all) {
        result->selected &= is_shown(result, selection, coverage);
        result->stays_selected = result->selected && result->release;
        result->namesakes->any_selected |= result->selected;
        if (result->selected)
            PUSH_IN(&assessment->arena, assessment->selected, result);
    }
}
