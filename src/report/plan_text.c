#include "plan_text.h"

#include "remguard/wording/wording.h"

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

void print_recovery(const Screen *screen, const Deletions *deletions, Words lines)
{
    EACH (line, lines)
        say_line(screen, line == lines.items && removes_a_backup(deletions) ? RED : PLAIN, "  %s", *line);
}
