/* What happens next to a release, in words. */
#include "remguard/report/report.h"

static Phrase in_seconds(Duration duration)
{
    return duration_text(GREATER(duration, 0) / SECOND * SECOND);
}

static const char *fate_of(Outlook outlook)
{
    if (outlook.attempt.has_earlier_spec)
        return "may still be uninstalled, as it keeps the spec from before the last edit";
    if (outlook.remedy != REMEDY_NONE)
        return outlook.remedy == REMEDY_UNINSTALL ? "is uninstalled" : "is rolled back";
    return outlook.is_retried_in_place ? "is tried again in place" : "is left in place, stalled";
}

static const char *phrase_attempt(const Report *report, Outlook outlook)
{
    Arena *arena = report->arena;
    RunningAttempt attempt = outlook.attempt;
    const char *doing = attempt.action == ACTION_INSTALL ? "installing" : "upgrading";
    Phrase deadline = time_spoken(attempt.deadline, report->now);
    if (!report->is_live)
        return arena_format(arena, "%s since %s; at %s it times out and %s", doing,
                            time_spoken(attempt.began, report->now).text, deadline.text, fate_of(outlook));
    Phrase age = in_seconds(report->now - attempt.began);
    if (report->now >= attempt.deadline)
        return arena_format(arena, "%s for %s; at any moment it times out and %s", doing, age.text,
                            fate_of(outlook));
    return arena_format(arena, "%s for %s; at %s (in %s) it times out and %s", doing, age.text, deadline.text,
                        in_seconds(attempt.deadline - report->now).text, fate_of(outlook));
}

const char *phrase_next(const Report *report, Outlook outlook)
{
    switch (outlook.next) {
    case NEXT_END_OF_ATTEMPT:
        return phrase_attempt(report, outlook);
    case NEXT_END_OF_TEARDOWN:
        return "its attempt has failed; Flux uninstalls it now";
    case NEXT_INSTALL_AFTER_TEARDOWN:
        return arena_format(
            report->arena,
            "between two attempts; Flux installs it again after a pause, and if that fails it %s",
            fate_of(outlook));
    case NEXT_UPGRADE_AFTER_UNLOCK:
        return arena_format(
            report->arena,
            "was stuck in a teardown; Flux upgrades it next, over what is left, and if that fails it %s",
            fate_of(outlook));
    case NEXT_TEARDOWN_AGAIN:
        return "its teardown failed; Flux tries that again after a pause, and if it succeeds the release is "
               "uninstalled";
    case NEXT_UNINSTALL:
        return "being deleted; Flux uninstalls it now";
    case NEXT_STALLED:
        return "stalled; Flux has given up, and does nothing more by itself";
    case NEXT_REFUSED:
        return "failing, since the policy of remguard protect refuses a deletion; each further attempt fails "
               "too";
    case NEXT_STUCK_UNINSTALLING:
        return outlook.repeats_uninstall
                   ? "stuck in uninstalling; Flux tries that again, and it succeeds as soon as nothing stops "
                     "it"
                   : "stuck in uninstalling; Flux can neither finish that nor install it again";
    case NEXT_STUCK_DELETING:
        return "being deleted, and its uninstall fails; Flux tries again, and if it succeeds the release is "
               "uninstalled";
    case NEXT_STUCK_TEARDOWN:
        if (outlook.has_given_up)
            return "stuck in a teardown that can't finish, and stalled; Flux tries it again only at the next "
                   "reconciliation, as after a restart of helm-controller";
        return "stuck in a teardown that can't finish; Flux tries it again, and it succeeds as soon as "
               "nothing stops it";
    case NEXT_UPGRADE_ONCE_RESUMED:
        return arena_format(
            report->arena,
            "stuck in a teardown, and suspended; once it is resumed, Flux upgrades it over what is left%s",
            outlook.may_be_torn_down_anew ? ", and if that fails it is uninstalled" : "");
    case NEXT_NOTHING:
        break;
    }
    return NULL;
}

const char *next_name(Outlook outlook)
{
    if (uninstall_is_stuck(outlook))
        return "stuck-uninstalling";
    if (!teardown_is_coming(outlook))
        return NULL;
    return outlook.next <= NEXT_END_OF_TEARDOWN ? "teardown" : "teardown-loop";
}
