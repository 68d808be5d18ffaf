#pragma once

#include "remguard/input/tree.h"

/* A chart's own error may quote any of its values. Each becomes ***. */
const char *without_values(Arena *arena, const char *message, const cJSON *values);
