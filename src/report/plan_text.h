/* What `impact` and `explain` print alike. */
#ifndef REMGUARD_PLAN_TEXT_H
#define REMGUARD_PLAN_TEXT_H

#include "remguard/report/report.h"

/* "deletes 2 volumes", "deletes no data", or that it is not known. */
const char *phrase_losses(Arena *arena, const Deletions *deletions, bool has_gaps);
bool destroys_data(const Deletions *deletions);
/* The commands stand together, so that they can be pasted at once. What they do follows. */
void print_instructions(const Screen *screen, const Plan *plan, const Instructions *list, const char *lead);
void print_gaps(const Screen *screen, const Gaps *gaps, size_t most);

#endif
