#pragma once

#include "locate.h"

/* Points a release that a chart renders at its template, where that is a file of the user's. It is otherwise
 * put at `elsewhere`. */
void locate_in_template(Arena *arena, const ChartLocation *location, const char *template, Place elsewhere,
                        Release *release);
