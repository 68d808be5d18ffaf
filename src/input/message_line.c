/* A message from a cluster, as one masked line. */
#include <stdio.h>

#include "remguard/base/text.h"
#include "remguard/input/mask.h"

enum { LONGEST_MESSAGE = 1000 };

/* Masking comes before the cut, so that a long value leaves room for the reason behind it. */
const char *message_clean(Arena *arena, const char *text)
{
    const char *debug_log = strstr(text, "Last Helm logs:");
    text = mask_values(arena, debug_log ? arena_slice(arena, text, (size_t)(debug_log - text)) : text);
    size_t length = strlen(text);
    bool cut = length > LONGEST_MESSAGE;
    if (cut)
        for (length = LONGEST_MESSAGE; length > 0 && (text[length] & 0xc0) == 0x80;)
            length--;
    char *cleaned = arena_take(arena, length + sizeof "..."), *next = cleaned;
    bool spaced = false;
    for (size_t i = 0; i < length; i++) {
        char c = text[i];
        if (c == ' ' || (c >= '\t' && c <= '\r')) {
            spaced = next > cleaned;
            continue;
        }
        if (spaced)
            *next++ = ' ';
        *next++ = c;
        spaced = false;
    }
    snprintf(next, sizeof "...", "%s", cut ? "..." : "");
    return cleaned;
}
