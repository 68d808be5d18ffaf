/* The first lines of `explain` during an incident: what happens next, and what to run. */
#include "explanation.h"
#include "plan_text.h"
#include "remguard/base/escape.h"
#include "remguard/wording/wording.h"

enum { MOST_TREE_LINES = 8, MOST_ANCESTORS = 100 };

static bool is_at_rest(Outlook outlook)
{
    return outlook.next == NEXT_STALLED || outlook.next == NEXT_REFUSED || uninstall_is_left_halfway(outlook);
}

/* ", which deletes 2 volumes" */
static const char *consequence(const Report *report)
{
    const IncidentReport *incident = &report->incident;
    Outlook outlook = incident->outlook;
    bool is_known = incident->deletions.steps.count;
    const char *losses = is_known ? phrase_losses(report->arena, &incident->deletions, incident->gaps.count)
                                  : "may delete data: its chart could not be read";
    bool loses = deletions_lose(&incident->deletions) || deletions_remove_cni(&incident->deletions);
    if (is_at_rest(outlook))
        return loses ? arena_format(report->arena, ". %s: that %s",
                                    is_all_refused(&incident->deletions) ? "Deleting it is no way out"
                                                                         : "Don't delete it",
                                    losses)
                     : "";
    bool uninstalls = teardown_is_coming(outlook) || outlook.attempt.has_earlier_spec ||
                      outlook.next == NEXT_STUCK_DELETING || outlook.next == NEXT_UNINSTALL;
    const char *lead = outlook.attempt.has_earlier_spec ? "; an uninstall" : ", which";
    return uninstalls || loses ? arena_format(report->arena, "%s %s", lead, losses) : "";
}

static const char *purpose(Outlook outlook)
{
    if (uninstall_is_running(outlook))
        return "that can't be stopped for sure; to keep the data of its volumes, run now:";
    if (outlook.next == NEXT_STALLED || outlook.next == NEXT_REFUSED)
        return "to try again and keep its data, run:";
    return uninstall_is_left_halfway(outlook) ? "to bring it back with the data that is left, run:"
                                              : "to stop that, run now:";
}

static void warn_of_lifting(const Screen *screen, const Report *report)
{
    const Deletions *deletions = &report->incident.deletions;
    if (!report->incident.outlook.repeats_uninstall ||
        (deletions->steps.count && !deletions_may_lose(deletions)))
        return;
    say_line(screen, RED,
             "  don't lift what stops the uninstall, such as the policy of remguard protect: Flux's next try "
             "then %s %s",
             deletions_lose(deletions) ? "deletes" : "may delete",
             deletions_lose(deletions) ? counted_losses(report->arena, deletions) : "its data");
}

void print_incident(const Screen *screen, const Report *report)
{
    const IncidentReport *incident = &report->incident;
    const Deletions *deletions = &incident->deletions;
    say_line(screen, incident->plan.first.count ? RED : YELLOW, " %s%s",
             phrase_next(report, incident->outlook), consequence(report));
    warn_of_lifting(screen, report);
    print_instructions(screen, &incident->plan, &incident->plan.first, purpose(incident->outlook));
    print_instructions(screen, &incident->plan, &incident->plan.afterwards,
                       "once git has the same settings, and Flux has fetched them, run:");
    if (incident->plan.not_kept.count)
        say_line(screen, RED, "  no command is known that keeps %s",
                 words_prose(report->arena, &incident->plan.not_kept, MOST_LISTED));
    if (!deletions->firsts.count || !leads_to_what_matters(deletions->firsts.items[0], true))
        return;
    Words lines = deletion_tree(report->arena, deletions, MOST_TREE_LINES);
    if (lines.count)
        say_line(screen, PLAIN, "  at stake:");
    EACH (line, lines)
        say_line(screen, PLAIN, "    %s", *line);
    const char *refusal = refusal_text(report->arena, deletions);
    if (refusal)
        say_line(screen, PLAIN, "  %s", refusal);
    print_gaps(screen, &deletions->firsts.items[0]->gaps, MOST_LISTED);
    print_gaps(screen, &incident->gaps, MOST_LISTED);
}

void print_threat_from_above(const Screen *screen, const Report *report, const ReleaseResult *result)
{
    for (size_t depth = 0; depth < MOST_ANCESTORS && result->parent && result->release &&
                           !result->release->kept && !result->gone;
         depth++) {
        result = result->parent;
        if (teardown_is_coming(result_outlook(result)))
            say_line(screen, RED,
                     "  it goes with %s, which is %s. To stop that: kubectl remguard explain %s%s",
                     result->history->key, phrase_next(report, result_outlook(result)),
                     quote_for_shell(report->arena, result->history->key), report->input_flags);
    }
}
