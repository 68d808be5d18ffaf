/* The text of `explain`: what happened, how we know, and what to change. */
#include <inttypes.h>

#include "explanation.h"
#include "remguard/base/text.h"
#include "remguard/report/lint_report.h"

/* The uninstalls that are not in the first line already. */
static void print_uninstalls(const Screen *screen, const Report *report, const ReleaseResult *result)
{
    LIST_OF(const Uninstall *) others = {0};
    EACH (uninstall, result->uninstalls)
        if (uninstall->of != result || uninstall->reason != UNINSTALL_REMEDIATION)
            PUSH_IN(report->arena, others, uninstall);
    others.count = others.count == 1 && phrase_headline(report, result) ? 0 : others.count;
    for (size_t i = 0; i < others.count; i++)
        if (!is_elided(screen, i, others.count))
            say_line(screen, others.items[i]->ancestor ? RED : YELLOW, "  %s%s",
                     phrase_uninstall(report->arena, others.items[i], report->now),
                     phrase_reinstall(result, others.items[i]));
    const ReleaseResult *ancestor = result_suspected_ancestor(result);
    if (ancestor)
        say_line(screen, RED, "  probably deleted by the teardown of %s, and then made anew",
                 phrase_relative(result, ancestor->history->key));
    if (result->deleted_descendants.count)
        say_line(screen, PLAIN, "  %s", phrase_deleted_descendants(report->arena, result));
}

static RunningAttempt attempt_of(const ReleaseResult *result)
{
    return result_outlook(result).attempt;
}

static void print_conclusion(const Screen *screen, const Report *report, const ReleaseResult *result)
{
    say(screen, BOLD, "%s:", phrase_title(report->arena, result));
    if (report->incident.outlook.next) {
        print_incident(screen, report);
        say(screen, PLAIN, "  so far:");
    }
    const char *headline = phrase_headline(report, result);
    say_line(screen, headline ? RED : verdict_colour(result->verdict), " %s",
             headline ? headline : phrase_outcome(report->arena, result, report->now));
    print_threat_from_above(screen, report, result);
    say_line(screen, PLAIN, "  verdict: %s (%s), from %s", verdict_name(result->verdict),
             result->confirmed ? "confirmed" : "inferred", report->origin);
    const char *cause = phrase_cause(result);
    if (result->verdict == VERDICT_UNKNOWN)
        say_line(screen, PLAIN, "  why: %s", cause);
    if (result->first_cause || (cause && result->verdict != VERDICT_UNKNOWN))
        say_line(screen, PLAIN, "  first cause: %s", result->first_cause ? result->first_cause : cause);
    if (result->first_cause && result->verdict >= VERDICT_ROLLBACK && !equal(cause, result->first_cause))
        say_line(screen, PLAIN, "  cause of the %s: %s", verdict_name(result->verdict), cause);
    if (phrase_remediation_error(result))
        say_line(screen, PLAIN, "  error of the %s: %s", verdict_name(result->verdict),
                 phrase_remediation_error(result));
    print_uninstalls(screen, report, result);
}

static const char *consequence(const Policy *policy, Action action)
{
    if (policy->retry_on_failure)
        return action == ACTION_INSTALL ? "is retried in place, as an upgrade, under the upgrade's policy"
                                        : "is retried in place";
    if (policy_remedy(policy) == REMEDY_NONE)
        return "is left in place, and not tried again";
    return policy->remedy == REMEDY_UNINSTALL ? "is UNINSTALLED" : "is rolled back";
}

static const char *by_default(bool given)
{
    return given ? "" : " (default)";
}

static void print_policy(const Screen *screen, const ReleaseResult *result)
{
    const Spec in_force = result_spec(result), *spec = &in_force;
    heading(screen,
            attempt_of(result).has_earlier_spec ? "Policy from the next attempt on" : "Policy in force");
    for (Action action = ACTION_INSTALL; action <= ACTION_UPGRADE; action++) {
        const Policy *policy = policy_for(spec, action);
        say_line(screen, PLAIN, "  a failed %s %s%s", action_name(action), consequence(policy, action),
                 policy_is_endless(policy) ? " and tried again, without end" : "");
        say(screen, DIM, "    strategy %s%s, timeout %s%s, retries %" PRId64 "%s, remediateLastFailure %s%s",
            policy_strategy_name(policy), by_default(policy->strategy_given),
            duration_text(policy->timeout).text, by_default(policy->timeout_given), policy->retries,
            by_default(policy->retries_given), policy->remediate_last_failure ? "true" : "false",
            by_default(policy->last_failure_given));
        if (action == ACTION_UPGRADE)
            say(screen, DIM, ", remediation %s%s", remedy_name(policy->remedy),
                by_default(policy->remedy_given));
        end_line(screen);
    }
    say_line(screen, PLAIN, "  an uninstall %s the chart's delete hooks",
             spec->delete_hooks_disabled ? "skips" : "runs");
    Gate gate = result_controller(result)->default_to_retry;
    if (spec->can_retry && gate != GATE_OFF &&
        (!spec->install.strategy_given || !spec->upgrade.strategy_given))
        say_line(screen, DIM, "  the controller's feature gate DefaultToRetryOnFailure %s a default strategy",
                 gate == GATE_ON ? "has changed" : "would change");
}

static const char *outlook(Arena *arena, const ReleaseResult *result)
{
    if (result->gone || !result->release)
        return "No: the release was deleted.";
    const Condition *ready = release_condition(result->release, "Ready");
    const Condition *stalled = release_condition(result->release, "Stalled");
    const char *news = ready ? arena_format(arena, " (%s)", ready->message.text) : "";
    if (attempt_of(result).has_earlier_spec)
        return "Yes: the running attempt goes on, whatever the spec says now.";
    if (result_outlook(result).next == NEXT_STUCK_TEARDOWN && result->state != STATE_STALLED)
        return "Yes, but only to uninstall it.";
    switch (result->state) {
    case STATE_READY:
        return "No need: the release is Ready.";
    case STATE_PROGRESSING:
        return ready ? arena_format(arena, "Yes, it is at work%s.", news) : "It has not begun.";
    case STATE_FAILING:
        if (ready && ready->message.cause == CAUSE_NAME_IN_USE)
            return "Yes, but in vain: Helm refuses the name until install.replace is true.";
        if (ready && equal(ready->reason, "StateError"))
            return arena_format(arena, "Yes, but it can't go on until Helm's storage is repaired%s.", news);
        return result->release->status.legacy
                   ? "Not known: v2beta1 does not say when its retries have run out."
                   : "Yes: the last attempt failed, and another will follow.";
    case STATE_STALLED:
        return arena_format(arena, "No, it has given up (%s).", stalled ? stalled->message.text : "");
    case STATE_SUSPENDED:
        return "No: the release is suspended.";
    case STATE_DELETING:
    case STATE_DELETED:
        break;
    }
    return arena_format(arena, "It is deleting the release%s.", news);
}

static void print_descendants(const Screen *screen, const Report *report, const ReleaseResult *result)
{
    enum { DEEPEST_INDENT = 16 };
    if (!result->children.count)
        return;
    FamilyTree tree = family_tree(report->arena, report->assessment), below = {0};
    const TreeEntry *top = NULL;
    EACH (entry, tree) {
        if (top && entry->depth <= top->depth)
            break;
        if (top && entry->result->stands_for_name)
            PUSH_IN(report->arena, below, (TreeEntry){entry->result, entry->depth - top->depth, false});
        top = entry->result == result ? entry : top;
    }
    if (below.count)
        heading(screen, result->teardowns ? "Releases that it installed, which a teardown deletes"
                                          : "Releases that it installed");
    for (size_t i = 0; i < below.count; i++) {
        const TreeEntry *entry = &below.items[i];
        if (entry->result->verdict == VERDICT_CLEAN && i >= 2 * (size_t)LINES_AT_EACH_END)
            continue;
        say(screen, PLAIN, "%*s%s:", 2 * (int)LESSER(entry->depth, DEEPEST_INDENT), "",
            entry->result->history->key);
        const char *headline = phrase_headline(report, entry->result);
        say_line(screen, headline ? RED : verdict_colour(entry->result->verdict), " %s",
                 headline ? headline : phrase_outcome(report->arena, entry->result, report->now));
    }
    if (below.count > 2 * (size_t)LINES_AT_EACH_END)
        say_line(screen, DIM, "  ... %zu in all; list --tree shows the clean ones too", below.count);
}

static void print_prevention(const Screen *screen, Arena *arena, const ReleaseResult *result,
                             const ProbableLosses *losses)
{
    const Spec in_force = result_spec(result), *spec = &in_force;
    const Advice *advice = &losses->advice;
    bool has_lost = result->verdict >= VERDICT_ROLLBACK || losses->in_retry.count;
    if (!has_lost && !can_be_torn_down(spec))
        return;
    heading(screen, has_lost ? "To prevent it" : "To prevent a teardown");
    Words lines = fix_yaml(arena, &advice->fix, true),
          other = fix_settings(arena, &advice->keeping_rollbacks);
    if (!lines.count ||
        (spec->install.retry_on_failure && spec->upgrade.retry_on_failure && !losses->in_retry.count)) {
        say_line(screen, PLAIN, "  %s: its present policy uninstalls nothing.",
                 attempt_of(result).has_earlier_spec ? "Only the commands at the top" : "Nothing more");
        return;
    }
    EACH (line, lines)
        say_line(screen, GREEN, "  %s", *line);
    say_line(screen, PLAIN, "  Cost: %s.", advice->fix.cost);
    if (other.count)
        say_line(screen, PLAIN, "  Or, %s.", other_fix_text(arena, &other, advice->keeping_rollbacks.cost));
    if (result->timed_out)
        say_line(screen, PLAIN, "  If it was only slow, raise spec.timeout too.");
    if (teardown_is_coming(result_outlook(result)))
        say_line(screen, PLAIN,
                 "  No edit reaches an attempt that is running, so run the commands at the top first.");
}

static void print_losses(const Screen *screen, const char *cause, const Words *lines)
{
    if (!lines->count)
        return;
    end_line(screen);
    say_line(screen, BOLD, LOSSES_HEADING, cause);
    EACH (line, *lines)
        say_line(screen, PLAIN, "  %s", *line);
}

void report_explanation(const Screen *screen, const Report *report)
{
    const ReleaseResult *result = report->explained;
    const ProbableLosses *losses = &report->losses;
    print_conclusion(screen, report, result);
    print_story(screen, report, result);
    print_losses(screen, "uninstall", &losses->in_uninstall);
    print_losses(screen, "rollback", &losses->in_rollback);
    print_losses(screen, "retry", &losses->in_retry);
    if (losses->cleanup) {
        heading(screen, "What cleanupOnFail deleted at each failed upgrade");
        say_line(screen, PLAIN, "  whatever that upgrade had added, which could be %s", losses->cleanup);
    }
    print_descendants(screen, report, result);
    if (result->release)
        print_policy(screen, result);
    heading(screen, "Is Flux still trying?");
    say_line(screen, PLAIN, "  %s", outlook(report->arena, result));
    heading(screen, "What can no longer be known");
    EACH (spot, result->blind_spots)
        say_line(screen, YELLOW, "  %s", spot->text);
    if (result_late_deployment(result))
        say_line(screen, PLAIN,
                 "  A hint, and no more: it was first deployed %s after its creation. It may have been "
                 "uninstalled in between, or only have waited for its chart or its dependencies.",
                 duration_rough(result_late_deployment(result)).text);
    if (!result->blind_spots.count)
        say_line(screen, PLAIN, "  Nothing: the evidence covers %s.",
                 report->assessment->criteria->since > result->created ? "the time since --since"
                                                                       : "its whole life");
    if (result->release)
        print_prevention(screen, report->arena, result, losses);
}
