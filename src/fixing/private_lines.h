#pragma once

#include "remguard/base/line_diff.h"

/* For each of lines_of(text), whether it may show a release's values or a Secret's data. */
const bool *private_lines(Arena *arena, const char *text);
