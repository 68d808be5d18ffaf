/* How long a parent's children may take, one after another. */
#include "remguard/lint.h"

static const LintReleases *needs_of(const LintRelease *node)
{
    return &node->needs;
}

static void link_siblings(ReleaseSet *set, const LintRelease *parent)
{
    Map siblings = {0};
    EACH (child, parent->awaited)
        map_put(&siblings, (*child)->key, *child);
    EACH (entry, parent->awaited) {
        LintRelease *child = *entry;
        child->needs = (LintReleases){0};
        child->chain = 0;
        child->next = NULL;
        EACH (dependency, child->release->spec.depends_on) {
            const char *namespace = *dependency->namespace ? dependency->namespace : child->namespace;
            LintRelease *sibling =
                map_get(&siblings, reference_text(&set->memory, namespace, dependency->name));
            /* A manifest may leave its namespace to be filled in. */
            sibling = sibling ? sibling : map_get(&siblings, dependency->name);
            if (sibling && sibling != child)
                PUSH_IN(&set->memory, child->needs, sibling);
        }
    }
    map_free(&siblings);
}

Chain longest_chain(ReleaseSet *set, const LintRelease *parent, Action action)
{
    enum { MOST_NAMED = 5 };
    link_siblings(set, parent);
    const LintRelease *longest = NULL;
    LintReleases order = releases_in_post_order(set, &parent->awaited, needs_of);
    EACH (entry, order) {
        LintRelease *child = *entry;
        EACH (needed, child->needs)
            if ((*needed)->chain > (child->next ? child->next->chain : 0))
                child->next = *needed;
        child->chain =
            policy_for(&child->release->spec, action)->timeout + (child->next ? child->next->chain : 0);
        if (!longest || child->chain > longest->chain)
            longest = child;
    }
    if (!longest)
        return (Chain){0};
    Arena *arena = &set->memory;
    Words names = {0};
    for (const LintRelease *link = longest; link; link = link->next)
        PUSH_IN(arena, names, link->release->name);
    const char *text =
        arena_format(arena, names.count > 1 ? "the dependsOn chain of its children %s" : "its child %s",
                     words_prose(arena, &names, MOST_NAMED));
    return (Chain){longest->chain, text};
}
