/* Parents and children. Nothing here recurses, as a chain may be thousands deep or a cycle. */
#include <stdlib.h>

#include "stages.h"

static Case *find(Assessment *assessment, Reference reference, const char **key)
{
    *key = reference_text(&assessment->memory, namespace_or_default(reference.namespace), reference.name);
    return map_get(&assessment->current, *key);
}

static void adopt(Assessment *assessment, Case *parent, Case *child)
{
    /* A deleted child belongs to the parent of its own time. */
    while (child->gone && parent->predecessor && parent->created > child->created)
        parent = parent->predecessor;
    child->parent_key = parent->dossier->key;
    child->parent = parent;
    PUSH_IN(&assessment->memory, parent->children, child);
}

static void link_by_labels(Assessment *assessment, Case *child)
{
    /* Events have no labels, so a life that only they tell of takes those of its successor. */
    const Case *successor = map_get(&assessment->current, child->dossier->key);
    const Release *labelled = child->release ? child->release : successor->release;
    if (!labelled || !*labelled->parent.name)
        return;
    const char *key = NULL;
    Case *parent = find(assessment, labelled->parent, &key);
    if (equal(key, child->dossier->key))
        return;
    child->parent_key = key;
    if (parent)
        adopt(assessment, parent, child);
}

static void link_by_inventory(Assessment *assessment, Case *parent)
{
    EACH (reference, parent->release->status.children) {
        const char *key = NULL;
        Case *child = find(assessment, *reference, &key);
        /* Under a kubeConfig the children are in another cluster, where names may be the same as here. */
        if (child && !child->parent_key && child != parent && !parent->release->spec.remote)
            adopt(assessment, parent, child);
        if (!child || !child->release || (parent->release->spec.remote && child->parent != parent))
            PUSH_IN(&assessment->memory, parent->unseen_children, key);
    }
}

void family_link(Assessment *assessment)
{
    EACH (c, assessment->all)
        link_by_labels(assessment, *c);
    EACH (c, assessment->all)
        if (!(*c)->gone)
            link_by_inventory(assessment, *c);
}

/* Only its Events tell of a release that came and went while a watch was down. */
static bool began_in_a_gap(const Case *c, const Reach *reach)
{
    EACH (gap, reach->gaps)
        if (gap->from && c->created >= gap->from - CLOCK_SLACK && c->created <= gap->to + CLOCK_SLACK)
            return true;
    return false;
}

static bool is_shown(const Case *c, const Selection *selection, const Reach *reach)
{
    return !c->gone || selection->deleted ||
           (c->release ? c->life->picture_watched : began_in_a_gap(c, reach));
}

bool case_matches(const Case *c, const Selection *selection, bool *matched)
{
    return selection_matches(selection, (Reference){c->dossier->namespace, c->dossier->name}, c->release,
                             matched);
}

void family_select(Assessment *assessment, const Reach *reach)
{
    const Selection *selection = &assessment->terms->selection;
    Cases waiting = {0};
    EACH (entry, assessment->all) {
        Case *c = *entry;
        c->selected = is_shown(c, selection, reach) &&
                      (case_matches(c, selection, assessment->names_matched) || c->life->stays_selected);
        if (c->selected && !selection->no_children)
            PUSH(waiting, c);
    }
    while (waiting.count) {
        const Case *parent = waiting.items[--waiting.count];
        EACH (child, parent->children) {
            if (!(*child)->selected)
                PUSH(waiting, *child);
            (*child)->selected = true;
        }
    }
    free(waiting.items);
    EACH (c, assessment->all) {
        (*c)->selected &= is_shown(*c, selection, reach);
        if ((*c)->selected)
            PUSH_IN(&assessment->memory, assessment->selected, *c);
    }
}

static void add_subtree(Arena *arena, Branches *tree, const Case *root, bool *placed)
{
    Branches waiting = {0};
    placed[root->index] = true;
    PUSH(waiting, (Branch){root, 0, true});
    while (waiting.count) {
        Branch branch = waiting.items[--waiting.count];
        PUSH_IN(arena, *tree, branch);
        bool last = true;
        for (size_t i = branch.c->children.count; i-- > 0;) {
            const Case *child = branch.c->children.items[i];
            if (!child->selected || placed[child->index])
                continue;
            placed[child->index] = true;
            PUSH(waiting, (Branch){child, branch.depth + 1, last});
            last = false;
        }
    }
    free(waiting.items);
}

/* Walks up until it meets its own steps. */
static const Case *member_of_cycle_above(const Case *c, bool *walked)
{
    for (; !walked[c->index]; c = c->parent)
        walked[c->index] = true;
    return c;
}

Branches family_tree(Arena *arena, const Assessment *assessment)
{
    Branches tree = {0};
    bool *placed = ARENA_NEW(arena, bool, assessment->all.count),
         *walked = ARENA_NEW(arena, bool, assessment->all.count);
    EACH (c, assessment->selected)
        if (!(*c)->parent || !(*c)->parent->selected)
            add_subtree(arena, &tree, *c, placed);
    EACH (c, assessment->selected)
        if (!placed[(*c)->index])
            add_subtree(arena, &tree, member_of_cycle_above(*c, walked), placed);
    return tree;
}

/* The ancestor's teardown that came before this life began or, for a deleted one, after. Where no
 * teardown is dated, any may be the one. */
static const Sign *sweeping_teardown(const Case *ancestor, const Case *c)
{
    const Sign *found = NULL, *undated = NULL;
    bool any_dated = false;
    EACH (entry, ancestor->signs) {
        const Sign *sign = *entry;
        if (sign_verdict(sign) != VERDICT_TEARDOWN)
            continue;
        if (!sign_is_dated(sign)) {
            undated = sign;
            continue;
        }
        any_dated = true;
        bool fits = c->gone ? !found && sign->last >= c->created
                            : !c->created || sign->first <= c->created + CLOCK_SLACK;
        found = fits ? sign : found;
    }
    return any_dated ? found : undated;
}

Sweep family_sweep(const Case *c)
{
    if (c->release && c->release->kept)
        return (Sweep){0};
    /* `behind` follows at half the pace, and is met only in a cycle. */
    const Case *behind = c;
    size_t steps = 0;
    for (const Case *ancestor = c->parent; ancestor && ancestor != behind; ancestor = ancestor->parent) {
        const Sign *teardown = sweeping_teardown(ancestor, c);
        if (teardown)
            return (Sweep){ancestor, teardown, sign_is_dated(teardown) && (c->gone || c->predecessor)};
        if (steps++ % 2)
            behind = behind->parent;
    }
    return (Sweep){0};
}
