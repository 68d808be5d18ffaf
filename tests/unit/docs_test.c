/* The docs list all that the program's tables hold. */
#include "remguard/input/manifest.h"
#include "remguard/judge/judge.h"
#include "unit.h"

static Arena arena;

static const char *page(const char *path)
{
    Error error;
    const char *text = text_of_file(&arena, path, &error);
    assert_non_null(text);
    return text;
}

TEST(each_blind_spot_is_explained)
{
    const char *text = page("docs/limits.md");
    for (BlindSpotId id = SPOT_NONE + 1; id < SPOT_COUNT; id++)
        if (!strstr(text, arena_format(&arena, "`%s`", blind_spot_name(id))))
            fail_msg("docs/limits.md lacks %s", blind_spot_name(id));
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_blind_spot_is_explained)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
