/* The checks of what a release's policy does after a failure. */
#include <inttypes.h>

#include "checks.h"
#include "remguard/flux/attempt.h"

static bool retries_install_only(const Spec *spec)
{
    return spec->install.retry_on_failure && !spec->upgrade.retry_on_failure;
}

Place remediation_origin(Arena *arena, const LintRelease *release, Action action)
{
    const Policy *policy = policy_for(&release->spec, action);
    const char *field = policy->retries ? "retries" : "remediateLastFailure", *block = action_name(action);
    if (action == ACTION_UPGRADE && policy->remedy == REMEDY_UNINSTALL)
        field = "strategy";
    return release_origin(release->decoded,
                          arena_format(arena, "%s.remediation.%s %s install", block, field, block));
}

Place teardown_origin(Arena *arena, const LintRelease *release)
{
    return remediation_origin(arena, release,
                              policy_uninstalls(&release->spec.install) ? ACTION_INSTALL : ACTION_UPGRADE);
}

bool advise(ReleaseSet *set, Finding *finding, Place place, const char *message)
{
    finding->place = place;
    finding->message = message;
    finding->advice = advice_for(set, finding->release);
    return true;
}

/* endless-remediation has the same fix as the rules before it, which speak for it. */
static const char *endless_rollback_clause(const Spec *spec)
{
    return policy_is_endless(&spec->upgrade) && !policy_uninstalls(&spec->upgrade)
               ? ", and a failed upgrade is rolled back without end"
               : "";
}

static bool check_uninstall(ReleaseSet *set, LintRelease *release, Finding *finding, Action action)
{
    Arena *arena = &set->arena;
    const Policy *policy = policy_for(&release->spec, action);
    if (!policy_uninstalls(policy))
        return false;
    const Deletions *teardown = teardown_of(set, release);
    const char *outcome = "";
    finding->deletions = *teardown;
    finding->shows_gaps = true;
    if (uninstall_is_harmless(teardown)) {
        finding->severity = SEVERITY_NOTE;
        outcome = teardown->gaps.count
                      ? "; of what could be checked in its chart, nothing is lost"
                      : arena_format(&set->arena, "; %s", harmless_text(&set->arena, teardown));
    } else if (deletions_have_gap(teardown) ||
               (!deletions_lose(teardown) && deletions_may_hide_data(teardown))) {
        outcome = "; what that deletes was not checked";
    }
    RunningAttempt attempt = running_attempt(release->decoded);
    if (attempt.action == action)
        PUSH_FORMAT(arena, finding->details, "no edit reaches the %s that is running, so %s",
                    action_name(action), stopping_text(arena, release->decoded, attempt));
    finding->of_many = arena_format(arena, "are uninstalled if an %s fails or takes over %s",
                                    action_name(action), duration_text(policy->timeout).text);
    return advise(set, finding, remediation_origin(arena, release, action),
                  arena_format(arena, "an %s that fails or takes over %s is uninstalled%s%s%s",
                               action_name(action), duration_text(policy->timeout).text,
                               policy_is_endless(policy) ? " and tried again without end" : "",
                               endless_rollback_clause(&release->spec), outcome));
}

bool check_install_uninstalls(ReleaseSet *set, LintRelease *release, Finding *finding)
{
    return check_uninstall(set, release, finding, ACTION_INSTALL);
}

bool check_upgrade_uninstalls(ReleaseSet *set, LintRelease *release, Finding *finding)
{
    return check_uninstall(set, release, finding, ACTION_UPGRADE);
}

bool check_attempt_keeps_old_spec(ReleaseSet *set, LintRelease *release, Finding *finding)
{
    Arena *arena = &set->arena;
    RunningAttempt attempt = running_attempt(release->decoded);
    /* If the edit did not end remediation, the rules about the policy speak of this attempt too. */
    if (!attempt.has_earlier_spec || !attempt.action ||
        (!release->spec.suspended &&
         policy_remedy(policy_for(&release->spec, attempt.action)) != REMEDY_NONE))
        return false;
    const Deletions *teardown = teardown_of(set, release);
    if (attempt.action == ACTION_INSTALL && severity_of_deletions(teardown) == SEVERITY_ERROR)
        finding->severity = SEVERITY_ERROR;
    finding->place = release_origin(release->decoded, "");
    finding->message = earlier_spec_text(arena, attempt);
    PUSH_FORMAT(arena, finding->details, "to stop that, %s", stopping_text(arena, release->decoded, attempt));
    if (deletions_lose(teardown))
        PUSH_FORMAT(arena, finding->details, "an uninstall deletes %s", deleted_objects(arena, teardown));
    return true;
}

static const char *stall_only_clause(ReleaseSet *set, const LintRelease *release)
{
    Deletions retry = deletions_at(set, release,
                                   AT_UPGRADE_HOOKS | AT_FIRST_UPGRADE |
                                       (release->spec.cleans_up_on_failure ? AT_CLEANUP : 0U));
    if (policy_uninstalls(&release->spec.upgrade) || deletions_lose(&retry) ||
        deletions_may_hide_data(&retry))
        return "";
    return !release->why_unchecked
               ? "; nothing is removed, so only a stall is at stake"
               : "; nothing is removed, so only a stall is at stake, unless its chart has hooks that delete";
}

bool check_retry_install_only(ReleaseSet *set, LintRelease *release, Finding *finding)
{
    static const char *const endings[] = {
        [REMEDY_NONE] = "leaves the release stalled",
        [REMEDY_ROLLBACK] = "has nothing to roll back to, and stalls the release",
        [REMEDY_UNINSTALL] = "tears the release down",
    };
    const Spec *spec = &release->spec;
    if (!retries_install_only(spec))
        return false;
    return advise(set, finding, remediation_origin(&set->arena, release, ACTION_UPGRADE),
                  arena_format(&set->arena, "a failed install is retried as an upgrade, whose failure %s%s%s",
                               endings[policy_remedy(&spec->upgrade)], endless_rollback_clause(spec),
                               stall_only_clause(set, release)));
}

bool check_endless_remediation(ReleaseSet *set, LintRelease *release, Finding *finding)
{
    const Spec *spec = &release->spec;
    if (!policy_is_endless(&spec->upgrade) || can_be_torn_down(spec) || retries_install_only(spec))
        return false;
    if (uninstall_is_harmless(teardown_of(set, release)))
        finding->severity = SEVERITY_NOTE;
    return advise(set, finding, remediation_origin(&set->arena, release, ACTION_UPGRADE),
                  "an upgrade that keeps failing is rolled back and tried again without end");
}

bool check_child_outlasts_parent(ReleaseSet *set, LintRelease *release, Finding *finding)
{
    Arena *arena = &set->arena;
    bool remediates = false;
    for (Action action = ACTION_INSTALL; action <= ACTION_UPGRADE; action++) {
        const Policy *policy = policy_for(&release->spec, action);
        Chain chain = policy->waits ? longest_chain(set, release, action) : (Chain){0};
        if (chain.time <= policy->timeout)
            continue;
        const char *timeout = arena_format(arena, "%s.timeout", action_name(action));
        /* The parent has its own objects to apply first. */
        Duration enough = (chain.time + chain.time / 10) / MINUTE * MINUTE + MINUTE;
        fix_add(arena, &finding->advice.fix, timeout, arena_text(arena, duration_text(enough).text));
        Remedy remedy = policy_remedy(policy);
        if (finding->message && (remediates || remedy == REMEDY_NONE))
            continue;
        static const char *const endings[] = {[REMEDY_NONE] = "fails its",
                                              [REMEDY_ROLLBACK] = "gets it rolled back in an",
                                              [REMEDY_UNINSTALL] = "gets it torn down in an"};
        remediates = remedy != REMEDY_NONE;
        finding->place = release_origin(release->decoded,
                                        arena_format(arena, "%s timeout %s", timeout, action_name(action)));
        finding->message =
            arena_format(arena, "it waits %s for %s, which may take %s, so a child that is only slow %s %s",
                         duration_text(policy->timeout).text, chain.text, duration_text(chain.time).text,
                         endings[remedy], action_name(action));
    }
    finding->severity = remediates ? SEVERITY_WARNING : SEVERITY_NOTE;
    finding->advice.fix.cost = "a release that is really broken is reported later";
    return finding->message != NULL;
}

bool check_never_reinstalled(ReleaseSet *set, LintRelease *release, Finding *finding)
{
    Arena *arena = &set->arena;
    const Spec *spec = &release->spec;
    const Policy *install = &spec->install;
    bool name_in_use = can_be_torn_down(spec) && spec->keep_history && !spec->replace;
    bool last_failure =
        policy_uninstalls(install) && install->retries >= 0 && install->remediate_last_failure;
    bool no_retries = install->retry_on_failure && policy_uninstalls(&spec->upgrade) && install->retries == 0;
    bool last_upgrade = policy_uninstalls(&spec->upgrade) && spec->upgrade.retries == 0 &&
                        controller_lacks(&release->cluster->controller, INSTALLS_AFTER_LAST_UPGRADE);
    Words reasons = {0};
    if (last_upgrade)
        PUSH_IN(arena, reasons,
                "before helm-controller 1.5 an upgrade with no retries stalls once it is uninstalled");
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
    advise(set, finding,
           name_in_use ? release_origin(release->decoded, "uninstall.keepHistory")
                       : teardown_origin(arena, release),
           arena_format(arena, "after a teardown the release stays away, since %s",
                        words_prose(arena, &reasons, reasons.count)));
    if (name_in_use && reasons.count == 1) {
        finding->advice = (Advice){.fix.cost = "the teardown itself still happens"};
        fix_add(arena, &finding->advice.fix, "install.replace", "true");
    } else if (last_failure && reasons.count == 1) {
        finding->place = release_origin(release->decoded, "install.remediation.remediateLastFailure");
        finding->advice = (Advice){.fix.cost = "the last failed install is left in place"};
        PUSH_IN(
            arena, finding->advice.fix.edits,
            (Edit){"install.remediation.retries", arena_format(arena, "%" PRId64, install->retries), true});
        fix_add(arena, &finding->advice.fix, "install.remediation.remediateLastFailure", "false");
    }
    return true;
}
