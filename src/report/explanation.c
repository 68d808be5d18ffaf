/* The text of `explain`: what happened, how we know, and what to change. */
#include <inttypes.h>

#include "remguard/report.h"
#include "remguard/text.h"

enum { LINES_AT_EACH_END = 15 };

static void heading(const Screen *screen, const char *text)
{
    end_line(screen);
    say_line(screen, BOLD, "%s", text);
}

/* Keeps both ends of a long list, and says how much lies between. */
static bool is_elided(const Screen *screen, size_t index, size_t count)
{
    const size_t kept = 2 * (size_t)LINES_AT_EACH_END;
    if (count <= kept + 1 || index < LINES_AT_EACH_END || count - index <= LINES_AT_EACH_END)
        return false;
    if (index == LINES_AT_EACH_END)
        say_line(screen, DIM, "  ... %zu more; -o json has all the evidence", count - kept);
    return true;
}

static void print_sweep(const Screen *screen, const Report *report, const Case *c)
{
    Sweep sweep = family_sweep(c);
    if (!sweep.ancestor)
        return;
    const char *when =
        sign_is_dated(sweep.teardown)
            ? arena_format(report->memory, " at %s", time_spoken(sweep.teardown->last, report->now).text)
            : "";
    say_line(screen, RED, "  %s by the teardown of its %s %s%s; its own delete hooks ran then%s",
             sweep.certain ? "deleted" : "probably deleted",
             sweep.ancestor == c->parent ? "parent" : "ancestor", sweep.ancestor->dossier->key, when,
             c->gone ? "" : ", and this is a new HelmRelease of the same name");
}

static void print_conclusion(const Screen *screen, const Report *report, const Case *c)
{
    say(screen, BOLD, "%s:", phrase_title(report->memory, c));
    say_line(screen, verdict_colour(c->verdict), " %s", phrase_outcome(report->memory, c, report->now));
    say_line(screen, PLAIN, "  verdict: %s (%s), from %s", verdict_name(c->verdict),
             c->confirmed ? "confirmed" : "inferred", report->origin);
    const char *cause = phrase_cause(c);
    if (c->verdict == VERDICT_UNKNOWN)
        say_line(screen, PLAIN, "  why: %s", cause);
    if (c->first_cause || (cause && c->verdict != VERDICT_UNKNOWN))
        say_line(screen, PLAIN, "  first cause: %s", c->first_cause ? c->first_cause : cause);
    if (c->first_cause && c->verdict >= VERDICT_ROLLBACK && !equal(cause, c->first_cause))
        say_line(screen, PLAIN, "  cause of the %s: %s", verdict_name(c->verdict), cause);
    print_sweep(screen, report, c);
}

static void print_moment(const Screen *screen, Time time, Time *previous)
{
    bool new_day = !*previous || time / DAY != *previous / DAY;
    say(screen, DIM, "  %10s %s  ", new_day ? time_date(time).text : "", time_of_day(time).text);
    *previous = time;
}

static void print_timeline(const Screen *screen, const Report *report, const Case *c)
{
    Timeline timeline = timeline_of(report->memory, c);
    Time previous = 0;
    bool born = c->release && c->created;
    if (!timeline.count && !born)
        return;
    heading(screen, "Timeline (UTC)");
    if (born && (!timeline.count || c->created <= timeline.items[0].time)) {
        print_moment(screen, c->created, &previous);
        say_line(screen, PLAIN, "created");
    }
    for (size_t i = 0; i < timeline.count; i++) {
        const Happening *happening = &timeline.items[i];
        if (is_elided(screen, i, timeline.count))
            continue;
        print_moment(screen, happening->time, &previous);
        say_line(screen, is_evidence(happening->sign) ? verdict_colour(sign_verdict(happening->sign)) : PLAIN,
                 "%s", happening->text);
    }
}

static void print_evidence(const Screen *screen, const Report *report, const Case *c)
{
    LIST_OF(const Sign *) signs = {0};
    EACH (sign, c->signs)
        if (is_evidence(*sign) && (sign_verdict(*sign) == c->verdict || c->verdict == VERDICT_UNKNOWN))
            PUSH_IN(report->memory, signs, *sign);
    if (signs.count)
        heading(screen, "Evidence");
    for (size_t i = 0; i < signs.count; i++) {
        const Sign *sign = signs.items[i];
        if (is_elided(screen, i, signs.count))
            continue;
        say(screen, DIM, "  %-6s  %8s  ", phrase_source(sign),
            sign_is_dated(sign) ? time_of_day(sign->last).text : "");
        say_line(screen, PLAIN, "%s", phrase_evidence(report->memory, sign));
    }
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

static void print_policy(const Screen *screen, const Spec *spec)
{
    heading(screen, "Policy in force");
    for (Action action = ACTION_INSTALL; action <= ACTION_UPGRADE; action++) {
        const Policy *policy = policy_for(spec, action);
        bool endless = policy_remedy(policy) != REMEDY_NONE && policy->retries < 0;
        say_line(screen, PLAIN, "  a failed %s %s%s", action_name(action), consequence(policy, action),
                 endless ? " and tried again, without end" : "");
        say(screen, DIM, "    strategy %s%s, timeout %s%s, retries %" PRId64 "%s, remediateLastFailure %s%s",
            policy->retry_on_failure ? "RetryOnFailure" : "RemediateOnFailure",
            by_default(policy->strategy_given), duration_text(policy->timeout).text,
            by_default(policy->timeout_given), policy->retries, by_default(policy->retries_given),
            policy->remediate_last_failure ? "true" : "false", by_default(policy->last_failure_given));
        if (action == ACTION_UPGRADE)
            say(screen, DIM, ", remediation %s%s", remedy_name(policy->remedy),
                by_default(policy->remedy_given));
        end_line(screen);
    }
    say_line(screen, PLAIN, "  an uninstall %s the chart's delete hooks",
             spec->hooks_disabled ? "skips" : "runs");
    if (!spec->install.strategy_given || !spec->upgrade.strategy_given)
        say_line(screen, DIM,
                 "  the controller's feature gate DefaultToRetryOnFailure would change a default strategy");
}

static const char *outlook(Arena *arena, const Case *c)
{
    const Condition *ready = c->gone ? NULL : release_condition(c->release, "Ready");
    const Condition *stalled = c->gone ? NULL : release_condition(c->release, "Stalled");
    const char *news = ready ? arena_format(arena, " (%s)", ready->message) : "";
    switch (c->state) {
    case STATE_READY:
        return "No need: the release is Ready.";
    case STATE_PROGRESSING:
        return ready ? arena_format(arena, "Yes, it is at work%s.", news) : "It has not begun.";
    case STATE_FAILING:
        if (ready && strstr(ready->message, "a name that is still in use"))
            return "Yes, but in vain: Helm refuses the name until install.replace is true.";
        if (ready && equal(ready->reason, "StateError"))
            return arena_format(arena, "Yes, but it can't go on until Helm's storage is repaired%s.", news);
        return c->release->status.legacy ? "Not known: v2beta1 does not say when its retries have run out."
                                         : "Yes: the last attempt failed, and another will follow.";
    case STATE_STALLED:
        return arena_format(
            arena, "No, it has given up (%s). A change of spec, or flux reconcile --reset, starts it again.",
            stalled ? stalled->message : "");
    case STATE_SUSPENDED:
        return "No: the release is suspended.";
    case STATE_DELETING:
        return arena_format(arena, "It is deleting the release%s.", news);
    case STATE_DELETED:
        break;
    }
    return "No: the release was deleted.";
}

static void print_descendants(const Screen *screen, const Report *report, const Case *c)
{
    enum { DEEPEST_INDENT = 16 };
    Branches tree = family_tree(report->memory, report->assessment), below = {0};
    const Branch *top = NULL;
    EACH (branch, tree) {
        if (top && branch->depth <= top->depth)
            break;
        if (top)
            PUSH_IN(report->memory, below, (Branch){branch->c, branch->depth - top->depth, false});
        top = branch->c == c ? branch : top;
    }
    if (below.count)
        heading(screen, c->teardowns ? "Releases that it installed, which a teardown deletes"
                                     : "Releases that it installed");
    for (size_t i = 0; i < below.count; i++) {
        const Branch *branch = &below.items[i];
        if (branch->c->verdict == VERDICT_CLEAN && i >= 2 * (size_t)LINES_AT_EACH_END)
            continue;
        say(screen, PLAIN, "%*s%s:", 2 * (int)LESSER(branch->depth, DEEPEST_INDENT), "",
            branch->c->dossier->key);
        say_line(screen, verdict_colour(branch->c->verdict), " %s",
                 phrase_outcome(report->memory, branch->c, report->now));
    }
    if (below.count > 2 * (size_t)LINES_AT_EACH_END)
        say_line(screen, DIM, "  ... %zu in all; list --tree shows the clean ones too", below.count);
}

static void print_prevention(const Screen *screen, const Report *report, const Case *c)
{
    const Spec *spec = &c->release->spec;
    bool can_uninstall = policy_remedy(&spec->install) == REMEDY_UNINSTALL ||
                         policy_remedy(&spec->upgrade) == REMEDY_UNINSTALL;
    bool retries_already = spec->install.retry_on_failure && spec->upgrade.retry_on_failure;
    if (c->verdict < VERDICT_ROLLBACK && !can_uninstall)
        return;
    heading(screen, c->verdict >= VERDICT_ROLLBACK ? "To prevent it" : "To prevent a teardown");
    if (retries_already) {
        say_line(screen, PLAIN, "  Nothing more: both actions now have the strategy RetryOnFailure.");
        return;
    }
    Words fix = policy_retry_fix(report->memory, spec);
    EACH (line, fix)
        say_line(screen, GREEN, "  %s", *line);
    say_line(screen, PLAIN, "  Cost: " RETRY_FIX_COST ".");
    if (c->cause && strstr(c->cause, " timed out"))
        say_line(screen, PLAIN, "  If it was only slow, raise spec.timeout too.");
}

void report_explanation(const Screen *screen, const Report *report, const Case *c, const Words *losses)
{
    print_conclusion(screen, report, c);
    print_timeline(screen, report, c);
    print_evidence(screen, report, c);
    if (losses->count)
        heading(screen, "What the teardown probably deleted, going by its present chart");
    EACH (loss, *losses)
        say_line(screen, PLAIN, "  %s", *loss);
    print_descendants(screen, report, c);
    if (c->release)
        print_policy(screen, &c->release->spec);
    heading(screen, "Is Flux still trying?");
    say_line(screen, PLAIN, "  %s", outlook(report->memory, c));
    heading(screen, "What can no longer be known");
    EACH (spot, c->blind_spots)
        say_line(screen, YELLOW, "  %s", spot->text);
    if (!c->blind_spots.count)
        say_line(screen, PLAIN, "  Nothing: the evidence covers %s.",
                 report->assessment->terms->since > c->created ? "the time since --since" : "its whole life");
    if (c->release)
        print_prevention(screen, report, c);
}
