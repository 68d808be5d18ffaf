#include "remguard/flux/fix.h"

#include <inttypes.h>

#include "remguard/base/text.h"

/* Sooner than the default of 5m, as a remediation would have tried again at once. */
#define RETRY_INTERVAL "1m"
#define FINITE_RETRIES "3"

void fix_add(Arena *arena, Fix *fix, const char *setting, const char *value)
{
    PUSH_IN(arena, fix->edits, (Edit){setting, value, false});
}

static void add_edit(Arena *arena, Fix *fix, Action action, Edit edit)
{
    edit.setting = arena_format(arena, "%s.%s", action_name(action), edit.setting);
    PUSH_IN(arena, fix->edits, edit);
}

static Fix fix_by_retrying(Arena *arena, const Spec *spec)
{
    Fix fix = {.cost =
                   "a failed upgrade is then no longer rolled back; needs helm-controller 1.4.5 or later"};
    for (Action action = ACTION_INSTALL; action <= ACTION_UPGRADE; action++) {
        const Policy *policy = policy_for(spec, action);
        add_edit(arena, &fix, action, (Edit){"strategy.name", "RetryOnFailure", false});
        if (!policy->retry_interval_given)
            add_edit(arena, &fix, action, (Edit){"strategy.retryInterval", RETRY_INTERVAL, false});
        /* A release that is absent or out of sync still consults `retries`. */
        if (policy->retries_given)
            add_edit(arena, &fix, action,
                     (Edit){"remediation.retries", arena_format(arena, "%" PRId64, policy->retries), true});
        if (policy->last_failure_given)
            add_edit(arena, &fix, action,
                     (Edit){"remediation.remediateLastFailure",
                            policy->remediate_last_failure ? "true" : "false", true});
    }
    return fix;
}

static void stop_retrying(Arena *arena, Fix *fix, Action action, const Policy *policy)
{
    if (!policy->retry_on_failure)
        return;
    add_edit(arena, fix, action, (Edit){"strategy.name", "RemediateOnFailure", false});
    /* The API refuses it beside that strategy. */
    if (policy->retry_interval_given)
        add_edit(arena, fix, action, (Edit){"strategy.retryInterval", NULL, false});
}

/* One attempt, and then a remediation or none. */
static void attempt_once(Arena *arena, Fix *fix, Action action, const Policy *policy, bool remediates)
{
    stop_retrying(arena, fix, action, policy);
    if (policy->retries)
        add_edit(arena, fix, action, (Edit){"remediation.retries", "0", false});
    if (remediates != (policy->last_failure_given && policy->remediate_last_failure))
        add_edit(arena, fix, action,
                 (Edit){"remediation.remediateLastFailure", remediates ? "true" : "false", false});
}

static Fix fix_by_stalling(Arena *arena, const Spec *spec, FixRisks risks)
{
    Fix fix = {.cost = "a failed install then stalls until it is forced"};
    const Policy *upgrade = &spec->upgrade;
    bool rolls_back = policy_remedy(upgrade) != REMEDY_NONE && !risks.rollback_loses_data;
    /* An install that is retried runs as an upgrade, and is harmless only if that is retried too. */
    if (!(spec->install.retry_on_failure && upgrade->retry_on_failure) || risks.retry_loses_data)
        attempt_once(arena, &fix, ACTION_INSTALL, &spec->install, false);
    size_t install_edits = fix.edits.count;
    if (risks.retry_loses_data || (risks.rollback_loses_data && !upgrade->retry_on_failure))
        attempt_once(arena, &fix, ACTION_UPGRADE, upgrade, rolls_back);
    if (fix.edits.count > install_edits)
        fix.cost = "a failed install or upgrade then stalls until it is forced";
    else if (rolls_back && upgrade->retries < 0)
        add_edit(arena, &fix, ACTION_UPGRADE, (Edit){"remediation.retries", FINITE_RETRIES, false});
    if (rolls_back && upgrade->remedy == REMEDY_UNINSTALL)
        add_edit(arena, &fix, ACTION_UPGRADE, (Edit){"remediation.strategy", "rollback", false});
    if (!install_edits && upgrade->retries < 0)
        fix.cost = "an upgrade that keeps failing then stalls until it is forced";
    return fix;
}

Advice advise_against_remediation(Arena *arena, const Spec *spec, FixRisks risks)
{
    Fix stalling = fix_by_stalling(arena, spec, risks);
    if (!spec->can_retry || risks.retry_loses_data)
        return (Advice){.fix = stalling, .ends_remediation = true};
    return (Advice){fix_by_retrying(arena, spec), risks.rollback_loses_data ? (Fix){.cost = NULL} : stalling,
                    .ends_remediation = true, .retries = true};
}

Words fix_settings(Arena *arena, const Fix *fix)
{
    Words settings = {0};
    EACH (edit, fix->edits)
        if (!edit->is_unchanged)
            PUSH_FORMAT(arena, settings, "%s: %s", edit->setting, or_else(edit->value, "null"));
    return settings;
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
            PUSH_FORMAT(arena, lines, "%*s%s:%s%s", 2 * (int)depth, "", keys.items[depth],
                        depth + 1 == keys.count ? " " : "",
                        depth + 1 == keys.count ? or_else(edit->value, "null") : "");
        open = keys;
    }
    return lines;
}
