/* The editor of --fix: the input as a file, of which several lines get each kind of edit. */
#include <stdlib.h>

#include "../../src/fixing/sites.h"
#include "fuzz.h"
#include "remguard/base/line_diff.h"

static void edit_at(Arena *arena, const char *original, size_t line, size_t existing_keys)
{
    static const Edit edits[] = {{.setting = "install.strategy.name", .value = "RetryOnFailure"},
                                 {.setting = "install.remediation.retries", .value = "0"},
                                 {.setting = "install.remediation.remediateLastFailure"},
                                 {.setting = "timeout", .value = "10m"}};
    const char *text = original;
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        const char *edited = site_edited(arena, text, line, &edits[i], existing_keys);
        text = edited ? edited : text;
    }
    line_diff(arena, original, text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    enum { PLACES = 3 };
    Arena arena = {0};
    /* On the heap and of its own size, so that a read past either end is seen. */
    char *text = strndup((const char *)data, size);
    size_t lines = lines_of(&arena, text).count, last = 0;
    for (size_t i = 0; i < PLACES; i++) {
        size_t line = site_line(&arena, text, 1 + lines * i / PLACES);
        if (line && line != last)
            edit_at(&arena, text, line, size % 3);
        last = line;
    }
    free(text);
    arena_free(&arena);
    return 0;
}
