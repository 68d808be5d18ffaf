/* The hook scanner: the input as a script, and as a rendered chart. */
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_begin();
    const char *text = arena_slice(tree_arena(), (const char *)data, size);
    Arena arena = {0};
    script_deletes(&arena, &(ResourceTable){0}, text, &(Deleted){0});
    arena_free(&arena);
    Error error;
    Chart *chart = chart_from_rendered(&(ResourceTable){0}, "chart", text, &error);
    if (chart)
        lint_chart(chart);
    return 0;
}
