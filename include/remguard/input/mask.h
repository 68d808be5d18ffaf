/* Keeps the values that a failure's message quotes out of reports and records. */
#pragma once

#include "remguard/base/memory.h"

/* The message with *** for each value: `message` itself if it holds none, or else a text in the arena.
 * The message may have had its white space collapsed, or have been cut short with "...". */
const char *mask_values(Arena *arena, const char *message);
/* One masked line of bounded length, without the Helm debug log that the controller appends. */
const char *message_clean(Arena *arena, const char *text);
