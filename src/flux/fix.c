#include "remguard/fix.h"

#include <inttypes.h>

#include "remguard/text.h"

void fix_add(Arena *arena, Fix *fix, const char *setting, const char *value)
{
    PUSH_IN(arena, fix->edits, (Edit){setting, value, false});
}

static void keep_remediation(Arena *arena, Fix *fix, Action action, const char *field, const char *value)
{
    PUSH_IN(arena, fix->edits,
            (Edit){arena_format(arena, "%s.remediation.%s", action_name(action), field), value, true});
}

Fix fix_by_retrying(Arena *arena, const Spec *spec)
{
    Fix fix = {.cost = "a failed upgrade is then no longer rolled back; needs helm-controller 1.4 or later"};
    for (Action action = ACTION_INSTALL; action <= ACTION_UPGRADE; action++) {
        const Policy *policy = policy_for(spec, action);
        fix_add(arena, &fix, arena_format(arena, "%s.strategy.name", action_name(action)), "RetryOnFailure");
        /* A release that is absent or out of sync still consults `retries`. */
        if (policy->retries_given)
            keep_remediation(arena, &fix, action, "retries",
                             arena_format(arena, "%" PRId64, policy->retries));
        if (policy->last_failure_given)
            keep_remediation(arena, &fix, action, "remediateLastFailure",
                             policy->remediate_last_failure ? "true" : "false");
        if (action == ACTION_UPGRADE && policy->remedy_given)
            keep_remediation(arena, &fix, action, "strategy", remedy_name(policy->remedy));
    }
    return fix;
}

Words fix_yaml(Arena *arena, const Fix *fix, bool with_unchanged)
{
    Words lines = {0}, open = {0};
    EACH (edit, fix->edits) {
        if (edit->is_unchanged && !with_unchanged)
            continue;
        Words keys = words_split(arena, arena_format(arena, "spec.%s", edit->setting), ".");
        size_t depth = 0;
        while (depth + 1 < LESSER(open.count, keys.count) && equal(open.items[depth], keys.items[depth]))
            depth++;
        for (; depth < keys.count; depth++)
            PUSH_IN(arena, lines,
                    arena_format(arena, "%*s%s:%s%s", 2 * (int)depth, "", keys.items[depth],
                                 depth + 1 == keys.count ? " " : "",
                                 depth + 1 == keys.count ? edit->value : ""));
        open = keys;
    }
    return lines;
}
