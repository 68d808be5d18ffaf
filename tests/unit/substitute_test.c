#include "remguard/flux/substitute.h"

#include "remguard/programs/jobs.h"
#include "unit.h"

TEST(each_operation_gives_what_flux_envsubst_gives)
{
    static const char *const cases[][2] = {
        {"${A} $A $${A} $$", "aB.c.d $A ${A} $"},
        {"${A^} ${A^^} ${A,,} ${#A}", "AB.c.d AB.C.D ab.c.d 6"},
        {"${A#*.} ${A##*.} ${A%.*} ${A%%.*}", "c.d d aB.c aB"},
        {"${A/./-} ${A//./-} ${A/#aB/x} ${A/%.d/x}", "aB-c.d aB-c-d x.c.d aB.cx"},
        {"${A:3} ${A:1:2} ${A:9} ${A:1:0}|", "c.d B.  |"},
        {"${A:0:-2} ${A:1:-2} ${A:4:-4}|${A: -2} ${A:1:x}", "aB.c B.c |aB.c.d aB.c.d"},
        {"${A:=x} ${B:=x} ${B:-${A}} ${B=x} ${B:+x}|${B}|", "aB.c.d x aB.c.d x x||"},
    };
    Arena arena = {0};
    Variables variables = {.is_complete = true};
    map_put(&variables.values, "A", "aB.c.d");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(substitute(&arena, cases[i][0], &variables), cases[i][1]);
    map_free(&variables.values);
    arena_free(&arena);
}

TEST(a_variable_that_may_be_set_elsewhere_stays_unless_it_has_a_default)
{
    Arena arena = {0};
    const char *text = substitute(&arena, "${B}-${B:=x}-${B/a/b}", &(Variables){0});
    assert_string_equal(text, "${B}-x-${B/a/b}");
    assert_string_equal(without_variables(&arena, text), "unknown-x-unknown");
    arena_free(&arena);
}

TEST(a_programs_failure_keeps_names_and_loses_content)
{
    static const char *const cases[][2] = {
        {"no match for patch [patch: \"a: [hunter2\"] in \"apps/a.yaml\"",
         "no match for patch *** in \"apps/a.yaml\""},
        {"missing name in object {{v1 Secret} map[key:hunter2]} here", "missing name in object *** here"},
        {"cannot unmarshal !!str `hunter2` into a list", "cannot unmarshal !!str *** into a list"},
        {"bad patch \"key: hunter2\\n", "bad patch ***"},
        {"chart/a.yaml:3\n  nil pointer\n\nkey: hunter2", "chart/a.yaml:3 nil pointer"},
        {"Get \"https://me:hunter2@charts.example.com/a\": EOF", "Get \"https://charts.example.com/a\": EOF"},
    };
    Arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(failure_masked(&arena, cases[i][0]), cases[i][1]);
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_operation_gives_what_flux_envsubst_gives),
        cmocka_unit_test(a_variable_that_may_be_set_elsewhere_stays_unless_it_has_a_default),
        cmocka_unit_test(a_programs_failure_keeps_names_and_loses_content),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
