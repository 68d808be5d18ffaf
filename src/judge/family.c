/* Parents and children. Nothing here recurses, as a chain may be thousands deep or a cycle. */
#include <stdlib.h>

#include "stages.h"

static ReleaseResult *find(Assessment *assessment, Reference reference, const char **key)
{
    *key = reference_text(&assessment->memory, namespace_or_default(reference.namespace), reference.name);
    return map_get(&assessment->current, *key);
}

static void adopt(Assessment *assessment, ReleaseResult *parent, ReleaseResult *child)
{
    /* A deleted child belongs to the parent of its own time. */
    while (child->gone && parent->predecessor && parent->created > child->created)
        parent = parent->predecessor;
    child->parent_key = parent->history->key;
    child->parent = parent;
    PUSH_IN(&assessment->memory, parent->children, child);
}

static void link_by_labels(Assessment *assessment, ReleaseResult *child)
{
    /* Events have no labels, so a life that only they tell of takes those of its successor. */
    const ReleaseResult *successor = map_get(&assessment->current, child->history->key);
    const Release *labelled = child->release ? child->release : successor->release;
    if (!labelled || !*labelled->parent.name)
        return;
    const char *key = NULL;
    ReleaseResult *parent = find(assessment, labelled->parent, &key);
    if (equal(key, child->history->key))
        return;
    child->parent_key = key;
    if (parent)
        adopt(assessment, parent, child);
}

static void link_by_inventory(Assessment *assessment, ReleaseResult *parent)
{
    EACH (reference, parent->release->status.children) {
        const char *key = NULL;
        ReleaseResult *child = find(assessment, *reference, &key);
        /* Under a kubeConfig the children are in another cluster, where names may be the same as here. */
        if (child && !child->parent_key && child != parent && !parent->release->spec.remote)
            adopt(assessment, parent, child);
        if (!child || !child->release || (parent->release->spec.remote && child->parent != parent))
            PUSH_IN(&assessment->memory, parent->unseen_children, key);
    }
}

void family_link(Assessment *assessment)
{
    EACH (result, assessment->all)
        link_by_labels(assessment, *result);
    EACH (result, assessment->all)
        if (!(*result)->gone)
            link_by_inventory(assessment, *result);
}

/* Only its Events tell of a release that came and went while a watch was down. */
static bool began_in_a_gap(const ReleaseResult *result, const Coverage *coverage)
{
    EACH (gap, coverage->gaps)
        if (gap->from && result->created >= gap->from - CLOCK_SLACK &&
            result->created <= gap->to + CLOCK_SLACK)
            return true;
    return false;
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

void family_select(Assessment *assessment, const Coverage *coverage)
{
    const Selection *selection = &assessment->criteria->selection;
    ReleaseResults waiting = {0};
    EACH (entry, assessment->all) {
        ReleaseResult *result = *entry;
        result->selected = is_shown(result, selection, coverage) &&
                           (result_matches(result, selection, assessment->names_matched) ||
                            result->instance->stays_selected);
        if (result->selected && !selection->no_children)
            PUSH(waiting, result);
    }
    while (waiting.count) {
        const ReleaseResult *parent = waiting.items[--waiting.count];
        EACH (child, parent->children) {
            if (!(*child)->selected)
                PUSH(waiting, *child);
            (*child)->selected = true;
        }
    }
    free(waiting.items);
    EACH (result, assessment->all) {
        (*result)->selected &= is_shown(*result, selection, coverage);
        if ((*result)->selected)
            PUSH_IN(&assessment->memory, assessment->selected, *result);
    }
}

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
    EACH (result, assessment->selected)
        if (!(*result)->parent || !(*result)->parent->selected)
            add_subtree(arena, &tree, *result, placed);
    EACH (result, assessment->selected)
        if (!placed[(*result)->index])
            add_subtree(arena, &tree, member_of_cycle_above(*result, walked), placed);
    return tree;
}

/* The ancestor's teardown that came before this life began or, for a deleted one, after. Where no
 * teardown is dated, any may be the one. */
static const Observation *deleting_teardown(const ReleaseResult *ancestor, const ReleaseResult *result)
{
    const Observation *found = NULL, *undated = NULL;
    bool any_dated = false;
    EACH (entry, ancestor->observations) {
        const Observation *observation = *entry;
        if (observation_verdict(observation) != VERDICT_TEARDOWN)
            continue;
        if (!observation_is_dated(observation)) {
            undated = observation;
            continue;
        }
        any_dated = true;
        bool fits = result->gone ? !found && observation->last >= result->created
                                 : !result->created || observation->first <= result->created + CLOCK_SLACK;
        found = fits ? observation : found;
    }
    return any_dated ? found : undated;
}

AncestorTeardown ancestor_teardown(const ReleaseResult *result)
{
    if (result->release && result->release->kept)
        return (AncestorTeardown){0};
    /* `behind` follows at half the pace, and is met only in a cycle. */
    const ReleaseResult *behind = result;
    size_t steps = 0;
    for (const ReleaseResult *ancestor = result->parent; ancestor && ancestor != behind;
         ancestor = ancestor->parent) {
        const Observation *teardown = deleting_teardown(ancestor, result);
        if (teardown)
            return (AncestorTeardown){
                ancestor, teardown, observation_is_dated(teardown) && (result->gone || result->predecessor)};
        if (steps++ % 2)
            behind = behind->parent;
    }
    return (AncestorTeardown){0};
}
