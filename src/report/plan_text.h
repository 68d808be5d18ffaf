/* What `impact` and `explain` print alike. */
#pragma once

#include "remguard/report/report.h"

/* The commands stand together, so that they can be pasted at once. What they do follows. */
void print_instructions(const Screen *screen, const Plan *plan, const Instructions *list, const char *lead);
void print_gaps(const Screen *screen, const Gaps *gaps, size_t most);
