/* The one table of rules, and their checks. */
#include <inttypes.h>

#include "remguard/lint.h"

static bool uninstalls(const Policy *policy)
{
    return policy_remedy(policy) == REMEDY_UNINSTALL;
}

static bool is_endless(const Policy *policy)
{
    return policy_remedy(policy) != REMEDY_NONE && policy->retries < 0;
}

static bool can_be_torn_down(const Spec *spec)
{
    return uninstalls(&spec->install) || uninstalls(&spec->upgrade);
}

static bool retries_install_only(const Spec *spec)
{
    return spec->install.retry_on_failure && !spec->upgrade.retry_on_failure;
}

static bool loses_nothing(const TeardownLosses *losses)
{
    return !losses->kinds && !losses->cni.total && !losses->unseen.total;
}

/* The setting that makes an action remediate, or else its block. */
static Place remediation_origin(Arena *arena, const LintRelease *node, Action action)
{
    const Policy *policy = policy_for(&node->spec, action);
    const char *field = policy->retries ? "retries" : "remediateLastFailure", *block = action_name(action);
    if (action == ACTION_UPGRADE && policy->remedy == REMEDY_UNINSTALL)
        field = "strategy";
    return release_origin(node->release,
                          arena_format(arena, "%s.remediation.%s %s install", block, field, block));
}

static Place teardown_origin(Arena *arena, const LintRelease *node)
{
    return remediation_origin(arena, node, uninstalls(&node->spec.install) ? ACTION_INSTALL : ACTION_UPGRADE);
}

static bool advise_retrying(ReleaseSet *set, Finding *finding, Place place, const char *message)
{
    finding->place = place;
    finding->message = message;
    finding->fix = fix_by_retrying(&set->memory, &finding->node->spec);
    return true;
}

/* endless-remediation has the same fix as the rules before it, which speak for it. */
static const char *endless_rollback_clause(const Spec *spec)
{
    return is_endless(&spec->upgrade) && !uninstalls(&spec->upgrade)
               ? ", and a failed upgrade is rolled back without end"
               : "";
}

static bool check_uninstall(ReleaseSet *set, const LintRelease *node, Finding *finding, Action action)
{
    Arena *arena = &set->memory;
    const Policy *policy = policy_for(&node->spec, action);
    const TeardownLosses *losses = &node->losses;
    if (!uninstalls(policy))
        return false;
    const char *outcome = "";
    if (loses_nothing(losses)) {
        finding->severity = SEVERITY_NOTE;
        outcome = losses->not_judged.total ? "; of what could be judged in its chart, nothing is lost"
                                           : "; by its chart, only time is lost";
    } else if (losses->unseen.total) {
        outcome = "; what that deletes was not checked";
    }
    losses_add_unchecked(arena, &finding->details, node);
    finding->of_many = arena_format(arena, "are uninstalled if an %s fails or takes over %s",
                                    action_name(action), duration_text(policy->timeout).text);
    return advise_retrying(set, finding, remediation_origin(arena, node, action),
                           arena_format(arena, "an %s that fails or takes over %s is uninstalled%s%s%s",
                                        action_name(action), duration_text(policy->timeout).text,
                                        is_endless(policy) ? " and tried again without end" : "",
                                        endless_rollback_clause(&node->spec), outcome));
}

static bool check_install_uninstalls(ReleaseSet *set, LintRelease *node, Finding *finding)
{
    return check_uninstall(set, node, finding, ACTION_INSTALL);
}

static bool check_upgrade_uninstalls(ReleaseSet *set, LintRelease *node, Finding *finding)
{
    return check_uninstall(set, node, finding, ACTION_UPGRADE);
}

static bool check_retry_install_only(ReleaseSet *set, LintRelease *node, Finding *finding)
{
    static const char *const endings[] = {
        [REMEDY_NONE] = "leaves the release stalled",
        [REMEDY_ROLLBACK] = "has nothing to roll back to, and stalls the release",
        [REMEDY_UNINSTALL] = "tears the release down",
    };
    const Spec *spec = &node->spec;
    return retries_install_only(spec) &&
           advise_retrying(
               set, finding, remediation_origin(&set->memory, node, ACTION_UPGRADE),
               arena_format(&set->memory, "a failed install is retried as an upgrade, whose failure %s%s",
                            endings[policy_remedy(&spec->upgrade)], endless_rollback_clause(spec)));
}

static bool check_endless_remediation(ReleaseSet *set, LintRelease *node, Finding *finding)
{
    const Spec *spec = &node->spec;
    if (!is_endless(&spec->upgrade) || can_be_torn_down(spec) || retries_install_only(spec))
        return false;
    if (loses_nothing(&node->losses))
        finding->severity = SEVERITY_NOTE;
    return advise_retrying(set, finding, remediation_origin(&set->memory, node, ACTION_UPGRADE),
                           "an upgrade that keeps failing is rolled back and tried again without end");
}

static bool check_child_outlasts_parent(ReleaseSet *set, LintRelease *node, Finding *finding)
{
    Arena *arena = &set->memory;
    bool remediates = false;
    for (Action action = ACTION_INSTALL; action <= ACTION_UPGRADE; action++) {
        const Policy *policy = policy_for(&node->spec, action);
        Chain chain = policy->waits ? longest_chain(set, node, action) : (Chain){0};
        if (chain.time <= policy->timeout)
            continue;
        const char *timeout = arena_format(arena, "%s.timeout", action_name(action));
        /* The parent has its own objects to apply first. */
        Duration enough = (chain.time + chain.time / 10) / MINUTE * MINUTE + MINUTE;
        fix_add(arena, &finding->fix, timeout, arena_text(arena, duration_text(enough).text));
        Remedy remedy = policy_remedy(policy);
        if (finding->message && (remediates || remedy == REMEDY_NONE))
            continue;
        static const char *const endings[] = {[REMEDY_NONE] = "fails its",
                                              [REMEDY_ROLLBACK] = "gets it rolled back in an",
                                              [REMEDY_UNINSTALL] = "gets it torn down in an"};
        remediates = remedy != REMEDY_NONE;
        finding->place =
            release_origin(node->release, arena_format(arena, "%s timeout %s", timeout, action_name(action)));
        finding->message =
            arena_format(arena, "it waits %s for %s, which may take %s, so a child that is only slow %s %s",
                         duration_text(policy->timeout).text, chain.text, duration_text(chain.time).text,
                         endings[remedy], action_name(action));
    }
    finding->severity = remediates ? SEVERITY_WARNING : SEVERITY_NOTE;
    finding->fix.cost = "a release that is really broken is reported later";
    return finding->message != NULL;
}

static bool check_never_reinstalled(ReleaseSet *set, LintRelease *node, Finding *finding)
{
    Arena *arena = &set->memory;
    const Spec *spec = &node->spec;
    const Policy *install = &spec->install;
    bool name_in_use = can_be_torn_down(spec) && spec->keep_history && !spec->replace;
    bool last_failure = uninstalls(install) && install->retries >= 0 && install->remediate_last_failure;
    bool no_retries = install->retry_on_failure && uninstalls(&spec->upgrade) && install->retries == 0;
    Words reasons = {0};
    if (name_in_use)
        PUSH_IN(arena, reasons, "Helm refuses a name that keepHistory keeps in use without install.replace");
    if (last_failure)
        PUSH_IN(arena, reasons, "remediateLastFailure uninstalls it when no install retry is left");
    if (no_retries)
        PUSH_IN(
            arena, reasons,
            "its failed install is retried as an upgrade, which uninstalls it with no install retry left");
    if (!reasons.count)
        return false;
    advise_retrying(set, finding,
                    name_in_use ? release_origin(node->release, "uninstall.keepHistory")
                                : teardown_origin(arena, node),
                    arena_format(arena, "after a teardown the release stays away, since %s",
                                 words_prose(arena, &reasons, reasons.count)));
    if (name_in_use && reasons.count == 1) {
        finding->fix = (Fix){.cost = "the teardown itself still happens"};
        fix_add(arena, &finding->fix, "install.replace", "true");
    } else if (last_failure && reasons.count == 1) {
        finding->place = release_origin(node->release, "install.remediation.remediateLastFailure");
        finding->fix = (Fix){.cost = "the last failed install is left in place"};
        PUSH_IN(
            arena, finding->fix.edits,
            (Edit){"install.remediation.retries", arena_format(arena, "%" PRId64, install->retries), true});
        fix_add(arena, &finding->fix, "install.remediation.remediateLastFailure", "false");
    }
    return true;
}

static const char *trigger(const Spec *spec)
{
    if (uninstalls(&spec->install) && uninstalls(&spec->upgrade))
        return "a failed or slow install or upgrade";
    return uninstalls(&spec->install) ? "a failed or slow install" : "a failed or slow upgrade";
}

static bool check_removes_cni(ReleaseSet *set, LintRelease *node, Finding *finding)
{
    if (!can_be_torn_down(&node->spec) || !node->losses.cni.total)
        return false;
    short_list_add_lines(&set->memory, &finding->details, node, &node->losses.cni, "");
    return advise_retrying(
        set, finding, teardown_origin(&set->memory, node),
        arena_format(&set->memory,
                     "%s removes the CNI, and with it the pods' network, even if it only waited for a node",
                     trigger(&node->spec)));
}

static bool check_destroys_data(ReleaseSet *set, LintRelease *node, Finding *finding)
{
    Arena *arena = &set->memory;
    if (!can_be_torn_down(&node->spec) || !node->losses.kinds)
        return false;
    if (node->losses.kinds == LOSS_SECRETS)
        finding->severity = SEVERITY_WARNING;
    Words losses = {0};
    losses_add_lines(arena, &losses, node);
    /* The first belongs to the sentence, as the ground that it stands on. */
    finding->details = (Words){losses.items + 1, losses.count - 1, 0};
    return advise_retrying(set, finding, teardown_origin(&set->memory, node),
                           arena_format(arena, "%s destroys %s: %s", trigger(&node->spec),
                                        loss_names(arena, node->losses.kinds), losses.items[0]));
}

#define RETRY_HELP                                                                                           \
    "Set strategy.name: RetryOnFailure on install and on upgrade, and keep the remediation blocks."

static const Rule rules[] = {
    {"install-uninstalls", SEVERITY_WARNING, "A failed install would be uninstalled",
     "Install remediation uninstalls the release, which runs its delete hooks. A note where the chart and "
     "its children's were seen and nothing would be lost.",
     RETRY_HELP, "are uninstalled if an install fails or is too slow", check_install_uninstalls},
    {"upgrade-uninstalls", SEVERITY_WARNING, "A failed upgrade would be uninstalled",
     "The upgrade's remediation strategy is uninstall, which removes a release that worked. A note where the "
     "chart and its children's were seen and nothing would be lost.",
     RETRY_HELP, "are uninstalled if an upgrade fails or is too slow", check_upgrade_uninstalls},
    {"retry-install-only", SEVERITY_WARNING, "RetryOnFailure is on install but not on upgrade",
     "A failed install is retried as an upgrade, under the upgrade's policy.", RETRY_HELP,
     "retry a failed install as an upgrade, which is not retried", check_retry_install_only},
    {"endless-remediation", SEVERITY_WARNING, "Unlimited retries each uninstall or roll back",
     "Negative retries never run out. A note where nothing would be lost. Where a rule above has the same "
     "fix, that one is reported and says \"without end\".",
     RETRY_HELP, "roll back and try again without end", check_endless_remediation},
    {"child-outlasts-parent", SEVERITY_WARNING, "A parent allows less time than its children may take",
     "From helm-controller 1.5 a parent waits for its child releases, and those chained by dependsOn add up. "
     "A note where the parent doesn't remediate.",
     "Raise the parent's timeout above its children's.", "allow less time than their children may take",
     check_child_outlasts_parent},
    {"never-reinstalled", SEVERITY_ERROR, "After a teardown the release can't come back",
     "It has keepHistory without install.replace, or finite install retries with remediateLastFailure, or a "
     "retried install whose upgrade uninstalls with no install retries.",
     "Set install.replace, drop remediateLastFailure, or retry both actions in place.",
     "stay away after a teardown", check_never_reinstalled},
    {"teardown-removes-cni", SEVERITY_ERROR, "A teardown would remove a CNI",
     "The release can be torn down, and it or a child is a CNI, by its chart or release name or by a "
     "DaemonSet that mounts the CNI folders.",
     RETRY_HELP, "remove a CNI in a teardown", check_removes_cni},
    {"teardown-destroys-data", SEVERITY_ERROR, "A teardown would delete something that doesn't come back",
     "The release can be torn down, and its hooks, its own objects or its children's lose volumes, CRDs, "
     "namespaces, other HelmReleases or custom resources. A warning where only Secrets are lost.",
     RETRY_HELP, "lose data in a teardown", check_destroys_data},
};

const Rules lint_rules = {rules, COUNT_OF(rules)};

const Rule *rule_named(const char *id)
{
    EACH (rule, lint_rules)
        if (equal(rule->id, id))
            return rule;
    return NULL;
}

const char *severity_name(Severity severity)
{
    static const char *const names[] = {"note", "warning", "error"};
    return names[severity];
}
