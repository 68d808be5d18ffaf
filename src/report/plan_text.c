#include "plan_text.h"

#include "remguard/wording/wording.h"

bool destroys_data(const Deletions *deletions)
{
    EACH (step, deletions->steps)
        if ((step_loses(*step) && !(*step)->is_retained) || removes_cni(*step))
            return true;
    return false;
}

const char *phrase_losses(Arena *arena, const Deletions *deletions, bool has_gaps)
{
    has_gaps |= deletions_may_hide_data(deletions);
    if (!deletions_lose(deletions) && !deletions_remove_cni(deletions))
        return has_gaps ? "may delete data: not all could be checked" : "deletes no data";
    if (is_all_refused(deletions) && !has_gaps && !deletions_remove_cni(deletions))
        return arena_format(arena, "would delete %s, but the cluster refuses that",
                            counted_losses(arena, deletions));
    bool is_sure = false;
    EACH (step, deletions->steps)
        is_sure |= (step_loses(*step) || removes_cni(*step)) && is_certain(*step);
    return arena_format(arena, "%s %s%s", is_sure ? "deletes" : "may delete",
                        counted_losses(arena, deletions), has_gaps ? ", and perhaps more" : "");
}

void print_instructions(const Screen *screen, const Plan *plan, const Instructions *list, const char *lead)
{
    if (!list->count)
        return;
    say_line(screen, PLAIN, "  %s", lead);
    EACH (instruction, *list)
        say_line(screen, GREEN, "    %s", instruction_command(plan, instruction));
    for (size_t i = 0; i < list->count; i++)
        if (*list->items[i].effect)
            say_line(screen, DIM, "  (%zu) %s", i + 1, list->items[i].effect);
}

void print_gaps(const Screen *screen, const Gaps *gaps, size_t most)
{
    for (size_t i = 0; i < LESSER(gaps->count, most); i++)
        say_line(screen, YELLOW, "  not checked: %s", gaps->items[i].detail);
    if (gaps->count > most)
        say_line(screen, YELLOW, "  not checked: and %zu more", gaps->count - most);
}
