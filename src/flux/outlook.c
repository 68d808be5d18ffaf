#include "remguard/flux/outlook.h"

#include "remguard/base/text.h"

/* A new spec clears the counters, unless a running attempt has yet to see it. */
static int64_t counted_failures(const Release *release, Action action)
{
    const Status *status = &release->status;
    if (status->attempted_generation && status->attempted_generation < release->generation)
        return 0;
    return action == ACTION_UPGRADE ? status->upgrade_failures : status->install_failures;
}

static Remedy remedy_of_next_failure(const Release *release, const Spec *spec, Action action)
{
    const Policy *policy = policy_for(spec, action);
    int64_t failures = counted_failures(release, action);
    bool is_last = policy->retries >= 0 && failures >= policy->retries;
    return is_last && !policy->remediate_last_failure ? REMEDY_NONE : policy_remedy(policy);
}

static bool tells_of(const Condition *condition, Topic topic)
{
    return condition && condition->message.topic == topic;
}

static bool is_stalled(const Release *release)
{
    const Condition *stalled = release_current_condition(release, "Stalled");
    return stalled && stalled->is_true;
}

bool was_uninstall_unlocked(const Release *release)
{
    const Condition *released = release_condition(release, "Released");
    return released && message_unlocks_uninstall(&released->message);
}

static bool has_failed(const Condition *condition, Topic topic)
{
    return tells_of(condition, topic) && condition->message.outcome == OUTCOME_FAILED;
}

/* An unlock sets the snapshot back to "failed", until the next try. */
static bool is_teardown_halfway(const Release *release, const Snapshot *latest)
{
    return has_failed(release_condition(release, "Remediated"), ABOUT_TEARDOWN) && latest &&
           (equal(latest->status, "uninstalling") ||
            (equal(latest->status, "failed") && was_uninstall_unlocked(release)));
}

static bool is_unlocked_in_turns(const Release *release, const Spec *spec, const Snapshot *latest)
{
    return is_teardown_halfway(release, latest) &&
           (spec->unlocks_uninstalls || was_uninstall_unlocked(release));
}

static bool is_teardown_running(const Release *release)
{
    const Condition *reconciling = release_condition(release, "Reconciling");
    return tells_of(reconciling, ABOUT_TEARDOWN) && reconciling->message.outcome == OUTCOME_RUNNING;
}

/* An unlocked release has failed like any other, and is remediated only if its counter and policy say so. */
static Next next_after_unlock(const Release *release, const Spec *spec)
{
    Action action = release->status.last_action;
    if (release_has_new_target(release))
        return NEXT_STUCK_UNINSTALLING;
    return is_teardown_running(release) || !action ||
                   (counted_failures(release, action) && policy_uninstalls(policy_for(spec, action)))
               ? NEXT_STUCK_TEARDOWN
               : NEXT_UPGRADE_AFTER_UNLOCK;
}

/* NEXT_NOTHING unless an uninstall has stopped halfway. */
static Next next_if_stuck(const Release *release, const Spec *spec, const Snapshot *latest)
{
    const Condition *ready = release_condition(release, "Ready");
    /* An uninstall that has failed here is the one for a new target. */
    if (has_failed(ready, ABOUT_UNINSTALL))
        return NEXT_STUCK_UNINSTALLING;
    if (is_unlocked_in_turns(release, spec, latest))
        return next_after_unlock(release, spec);
    if (tells_of(ready, ABOUT_STRAY_UNINSTALL) && !message_unlocks_uninstall(&ready->message))
        return NEXT_STUCK_UNINSTALLING;
    if (is_teardown_halfway(release, latest))
        return spec->stays_uninstalling ? NEXT_STUCK_UNINSTALLING : NEXT_STUCK_TEARDOWN;
    return NEXT_NOTHING;
}

static Next next_at_rest(const Release *release, const Spec *spec)
{
    const Condition *ready = release_condition(release, "Ready"),
                    *remediated = release_condition(release, "Remediated");
    const Snapshot *latest = release->status.history.count ? &release->status.history.items[0] : NULL;
    if (release->spec.suspended)
        return !release->deletion_asked && !release_has_new_target(release) &&
                       is_unlocked_in_turns(release, spec, latest)
                   ? NEXT_UPGRADE_ONCE_RESUMED
                   : NEXT_NOTHING;
    if (release->deletion_asked)
        return ready && equal(ready->reason, "UninstallFailed") ? NEXT_STUCK_DELETING : NEXT_UNINSTALL;
    if (ready && ready->is_true)
        return NEXT_NOTHING;
    Next stuck = next_if_stuck(release, spec, latest);
    if (stuck)
        return stuck;
    const Condition *released = release_condition(release, "Released");
    if (released && released->is_false && strstr(released->message.text, KUBECTL_LEAD))
        return NEXT_REFUSED;
    if (is_stalled(release))
        return tells_of(release_condition(release, "Stalled"), ABOUT_ATTEMPT) ? NEXT_STALLED : NEXT_NOTHING;
    if (has_failed(remediated, ABOUT_TEARDOWN) && latest && !after(latest->status, "uninstall"))
        return NEXT_TEARDOWN_AGAIN;
    if (is_teardown_running(release))
        return NEXT_END_OF_TEARDOWN;
    return tells_of(remediated, ABOUT_TEARDOWN) ||
                   tells_of(release_condition(release, "Reconciling"), ABOUT_TEARDOWN)
               ? NEXT_INSTALL_AFTER_TEARDOWN
               : NEXT_NOTHING;
}

Outlook release_outlook(const Release *release, const Spec *spec)
{
    Outlook outlook = {.attempt = running_attempt(release)};
    /* v2beta1 tells neither of a running attempt nor of a stall. */
    if (release->status.legacy)
        return (Outlook){0};
    outlook.next = outlook.attempt.action ? NEXT_END_OF_ATTEMPT : next_at_rest(release, spec);
    outlook.repeats_uninstall =
        outlook.next == NEXT_STUCK_TEARDOWN ||
        (uninstall_is_stuck(outlook) && (has_failed(release_condition(release, "Ready"), ABOUT_UNINSTALL) ||
                                         release_has_new_target(release)));
    outlook.has_given_up = is_stalled(release);
    if (outlook.next == NEXT_TEARDOWN_AGAIN || outlook.next == NEXT_END_OF_TEARDOWN)
        outlook.remedy = REMEDY_UNINSTALL;
    if (outlook.next == NEXT_UPGRADE_ONCE_RESUMED)
        outlook.may_be_torn_down_anew = policy_uninstalls(&spec->upgrade);
    if (!attempt_is_next(outlook))
        return outlook;
    Action action = outlook.attempt.action                      ? outlook.attempt.action
                    : outlook.next == NEXT_UPGRADE_AFTER_UNLOCK ? ACTION_UPGRADE
                                                                : ACTION_INSTALL;
    outlook.remedy = remedy_of_next_failure(release, spec, action);
    outlook.is_retried_in_place = policy_for(spec, action)->retry_on_failure;
    return outlook;
}

Outlook controller_outlook(const Controller *controller, const Release *release)
{
    Spec spec = controller_spec(controller, &release->spec);
    return release_outlook(release, &spec);
}

bool attempt_is_next(Outlook outlook)
{
    return outlook.next == NEXT_END_OF_ATTEMPT || outlook.next == NEXT_INSTALL_AFTER_TEARDOWN ||
           outlook.next == NEXT_UPGRADE_AFTER_UNLOCK;
}

bool teardown_is_coming(Outlook outlook)
{
    return outlook.remedy == REMEDY_UNINSTALL;
}

bool uninstall_is_running(Outlook outlook)
{
    return outlook.next == NEXT_UNINSTALL || outlook.next == NEXT_END_OF_TEARDOWN;
}

bool uninstall_is_stuck(Outlook outlook)
{
    return outlook.next >= NEXT_STUCK_UNINSTALLING;
}

bool uninstall_is_left_halfway(Outlook outlook)
{
    return uninstall_is_stuck(outlook) && outlook.next != NEXT_STUCK_DELETING;
}

Time teardown_due(Outlook outlook)
{
    return teardown_is_coming(outlook) ? outlook.attempt.deadline : 0;
}

bool release_is_at_work(const Release *release)
{
    Next next = release_outlook(release, &release->spec).next;
    return next == NEXT_END_OF_ATTEMPT || next == NEXT_END_OF_TEARDOWN || next == NEXT_INSTALL_AFTER_TEARDOWN;
}
