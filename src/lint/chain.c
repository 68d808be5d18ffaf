/* How long a parent's children may take, one after another. */
#include "remguard/lint/lint.h"

static const LintReleases *needs_of(const LintRelease *release)
{
    return &release->needs;
}

static void link_siblings(ReleaseSet *set, const LintRelease *parent)
{
    SCOPED_MAP siblings = {0};
    EACH (child, parent->children)
        map_put(&siblings, (*child)->key, *child);
    EACH_POINTER (child, parent->children) {
        child->needs = (LintReleases){0};
        child->chain = 0;
        child->next = NULL;
        EACH (dependency, child->decoded->spec.depends_on) {
            const char *namespace = *dependency->namespace ? dependency->namespace : child->namespace;
            LintRelease *sibling =
                map_get(&siblings, reference_text(&set->arena, namespace, dependency->name));
            /* A manifest may leave its namespace to be filled in. */
            sibling = sibling ? sibling : map_get(&siblings, dependency->name);
            if (sibling && sibling != child)
                PUSH_IN(&set->arena, child->needs, sibling);
        }
    }
}

/* Endless retries count as one attempt, as no timeout would do for more. */
static Duration time_allowed(const LintRelease *child, Action action)
{
    enum { MOST_RETRIES_COUNTED = 100 };
    const Policy *policy = policy_for(&child->spec, action);
    HelmActions own_hooks = action == ACTION_INSTALL ? AT_INSTALL_HOOKS : AT_UPGRADE_HOOKS;
    bool runs_hooks = child->chart && child->chart->hooks & own_hooks && !policy->hooks_disabled;
    Duration attempt =
        (policy->wait_disabled && !runs_hooks ? 0 : policy->timeout) + child->spec.test_timeout;
    int64_t retries = policy->retries > 0 && !policy->retry_on_failure ? policy->retries : 0;
    return LESSER(attempt, 365 * DAY) * (1 + LESSER(retries, MOST_RETRIES_COUNTED));
}

Chain longest_chain(ReleaseSet *set, const LintRelease *parent, Action action)
{
    link_siblings(set, parent);
    const LintRelease *longest = NULL;
    EACH_OF (entry, releases_in_post_order(set, &parent->children, needs_of)) {
        LintRelease *child = *entry;
        EACH (needed, child->needs)
            if ((*needed)->chain > (child->next ? child->next->chain : 0))
                child->next = *needed;
        child->chain = time_allowed(child, action) + (child->next ? child->next->chain : 0);
        if (!longest || child->chain > longest->chain)
            longest = child;
    }
    if (!longest)
        return (Chain){0};
    Arena *arena = &set->arena;
    Words names = {0};
    for (const LintRelease *link = longest; link; link = link->next)
        PUSH_IN(arena, names, link->decoded->name);
    const char *text =
        arena_format(arena, names.count > 1 ? "the dependsOn chain of its children %s" : "its child %s",
                     words_prose(arena, &names, MOST_LISTED));
    return (Chain){longest->chain, text};
}
