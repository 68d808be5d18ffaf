#include "remguard/base/clock.h"
#include "remguard/base/map.h"
#include "remguard/base/path.h"
#include "unit.h"

TEST(a_map_agrees_with_an_array_through_puts_and_removals)
{
    enum { KEYS = 200 };
    Arena arena = {0};
    Map map = {0};
    char *keys[KEYS], *present[KEYS] = {0};
    for (int i = 0; i < KEYS; i++)
        keys[i] = arena_format(&arena, "key-%d", i);
    uint64_t seed = 1;
    for (int step = 0; step < 5000; step++) {
        uint32_t chosen = draw(&seed, KEYS);
        present[chosen] = draw(&seed, 2) ? keys[chosen] : NULL;
        if (present[chosen])
            map_put(&map, keys[chosen], keys[chosen]);
        else
            map_remove(&map, keys[chosen]);
        size_t count = 0;
        for (int i = 0; i < KEYS; i++) {
            assert_ptr_equal(map_get(&map, keys[i]), present[i]);
            count += present[i] != NULL;
        }
        assert_int_equal(map.count, count);
    }
    map_free(&map);
    arena_free(&arena);
}

TEST(durations_are_read_as_go_reads_them)
{
    Duration duration = 0;
    assert_true(duration_parse("1h30m0.5s", &duration));
    assert_int_equal(duration, 90 * MINUTE + 500);
    assert_string_equal(duration_text(duration).text, "1h30m0.5s");
    assert_false(duration_parse("5", &duration));
    assert_false(duration_is_too_long("5"));
    assert_false(duration_parse("99999999h", &duration));
    assert_true(duration_is_too_long("99999999h"));
}

TEST(times_take_any_zone_and_no_day_that_does_not_exist)
{
    Time time = 0;
    assert_true(time_parse("2026-03-01T01:00:00.25+0200", &time));
    assert_string_equal(time_exact(time).text, "2026-02-28T23:00:00.250Z");
    assert_false(time_parse("2026-02-29T00:00:00Z", &time));
}

TEST(a_path_is_below_a_folder_only_at_a_slash)
{
    Arena arena = {0};
    assert_string_equal(path_below("/a/b/c", "/a"), "b/c");
    assert_string_equal(path_below("/a", "/"), "a");
    assert_null(path_below("/ab", "/a"));
    assert_string_equal(path_between(&arena, "/a/b/c", "/a/d"), "../../d");
    assert_string_equal(path_between(&arena, "/a", "/a"), ".");
    arena_free(&arena);
}

TEST(two_stars_stand_for_any_number_of_folders)
{
    assert_true(path_matches("apps/**", "apps/a/b.yaml"));
    assert_true(path_matches("**/a/**/*.md", "a/x.md"));
    assert_true(path_matches("**/a/*.md", "a/a/x.md"));
    assert_false(path_matches("apps/**", "apps"));
    assert_false(path_matches("apps/*", "apps/a/b.yaml"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_agrees_with_an_array_through_puts_and_removals),
        cmocka_unit_test(durations_are_read_as_go_reads_them),
        cmocka_unit_test(times_take_any_zone_and_no_day_that_does_not_exist),
        cmocka_unit_test(a_path_is_below_a_folder_only_at_a_slash),
        cmocka_unit_test(two_stars_stand_for_any_number_of_folders),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
