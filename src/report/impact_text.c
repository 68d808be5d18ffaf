/* The text of `impact`: the tree, and then the commands. */
#include "plan_text.h"
#include "remguard/report/impact_report.h"
#include "remguard/wording/wording.h"

enum { MOST_TREE_LINES = 40 };

static void print_plan(const Screen *screen, const ImpactReport *report)
{
    const Plan *plan = report->plan;
    const char *it = report->deletions->firsts.count > 1 ? "them" : "it";
    bool is_safe = report->conclusion == CONCLUSION_PASSED;
    end_line(screen);
    if (plan->unblocking.count) {
        say_line(screen, BOLD, "Flux or Kubernetes keeps trying to delete data");
        print_instructions(screen, plan, &plan->unblocking, "To end that and keep the data, run:");
        end_line(screen);
    }
    if (plan->not_kept.count) {
        say_line(screen, RED, "No command is known that keeps %s.",
                 words_prose(report->arena, &plan->not_kept, MOST_LISTED));
        say_line(screen, PLAIN, "  Make sure that it can go, or back it up, before you delete %s.", it);
        print_instructions(screen, plan, &plan->first, "For the rest, first run:");
    } else if (plan->first.count || plan->deletion.count) {
        say_line(screen, BOLD, "To remove %s%s", it, is_safe ? "" : " and keep the data");
        print_instructions(screen, plan, &plan->first, "First run:");
        print_instructions(screen, plan, &plan->deletion,
                           plan->first.count ? "Once all of that has succeeded, run:" : "Run:");
    }
    print_instructions(
        screen, plan, &plan->afterwards,
        arena_format(report->arena,
                     "Then remove %s from git, wait until Flux has fetched that, and run:", it));
}

void impact_report_text(const Screen *screen, const ImpactReport *report)
{
    static const Colour colours[] = {
        [CONCLUSION_PASSED] = GREEN, [CONCLUSION_UNDECIDED] = YELLOW, [CONCLUSION_FOUND] = RED};
    Arena *arena = report->arena;
    const Deletions *deletions = report->deletions;
    Words names = {0};
    EACH (first, deletions->firsts)
        PUSH_IN(arena, names, object_text(arena, (*first)->object->id));
    say(screen, BOLD, "Deleting %s in %s", words_prose(arena, &names, FEW_NAMED), report->origin);
    say_line(screen, colours[report->conclusion], " %s", phrase_losses(arena, deletions, report->gaps.count));
    EACH (first, deletions->firsts)
        if (leads_to_what_matters(*first, true))
            EACH_OF (line, step_tree(arena, *first, report->verbose ? SIZE_MAX : MOST_TREE_LINES))
                say_line(screen, PLAIN, "  %s", *line);
    print_recovery(screen, deletions, recovery_lines(arena, deletions, report->plan->flags));
    print_gaps(screen, &report->failures, report->verbose ? SIZE_MAX : MOST_LISTED);
    for (size_t i = 0; i < report->remarks.count && (report->verbose || i < MOST_LISTED); i++)
        say_line(screen, YELLOW, "  %s", report->remarks.items[i]);
    print_plan(screen, report);
}
