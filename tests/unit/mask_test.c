/* Run from the repository's root. Each secret in the fixtures starts with one of the canaries. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

#include <cJSON.h>
#include <cmocka.h>

#include "remguard/base/text.h"
#include "remguard/input/mask.h"

/* Short, so that what is left of a secret after a cut is found too. Q0F starts CANARY in base64. */
static const char *const canaries[] = {"CAN", "cana", "771", "Q0F"};

static Arena arena;
static cJSON *fixtures;

static int read_fixtures(void **state)
{
    (void)state;
    FILE *file = fopen("tests/fixtures/messages.json", "r");
    if (!file)
        return -1;
    Buffer json = {0};
    for (size_t length; (length = fread(buffer_room(&json, BUFSIZ), 1, BUFSIZ, file)) > 0;)
        buffer_commit(&json, length);
    fclose(file);
    fixtures = cJSON_Parse(buffer_text(&json));
    buffer_free(&json);
    return cJSON_GetArraySize(fixtures) > 0 ? 0 : -1;
}

static int free_fixtures(void **state)
{
    (void)state;
    cJSON_Delete(fixtures);
    arena_free(&arena);
    return 0;
}

static const char *text_of(const cJSON *fixture, const char *key)
{
    return cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(fixture, key));
}

static const char *collapsed(const char *message)
{
    Words words = words_split(&arena, message, " \t\n\v\f\r");
    return words_join(&arena, &words, " ");
}

static void assert_hidden(const char *message)
{
    const char *masked = mask_values(&arena, message);
    for (size_t i = 0; i < COUNT_OF(canaries); i++)
        if (strstr(masked, canaries[i]))
            fail_msg("%s\nwas masked as\n%s", message, masked);
    assert_string_equal(mask_values(&arena, masked), masked);
}

static void assert_hidden_at_any_cut(const char *message)
{
    for (int length = 0; message[length]; length++) {
        ArenaMark mark = arena_mark(&arena);
        assert_hidden(arena_format(&arena, "%.*s...", length + 1, message));
        arena_rewind(&arena, mark);
    }
}

static void assert_hidden_in_any_form(const char *message)
{
    assert_hidden(message);
    assert_hidden(collapsed(message));
    assert_hidden_at_any_cut(message);
    assert_hidden_at_any_cut(collapsed(message));
}

static void fixtures_are_masked_exactly(void **state)
{
    (void)state;
    for (const cJSON *fixture = fixtures->child; fixture; fixture = fixture->next)
        assert_string_equal(mask_values(&arena, text_of(fixture, "message")), text_of(fixture, "masked"));
}

static void masking_again_changes_nothing(void **state)
{
    (void)state;
    for (const cJSON *fixture = fixtures->child; fixture; fixture = fixture->next)
        assert_string_equal(mask_values(&arena, text_of(fixture, "masked")), text_of(fixture, "masked"));
}

static void no_canary_survives_collapsing_or_cutting(void **state)
{
    (void)state;
    for (const cJSON *fixture = fixtures->child; fixture; fixture = fixture->next)
        assert_hidden_in_any_form(text_of(fixture, "message"));
}

static void a_message_without_values_is_not_copied(void **state)
{
    (void)state;
    const char *const messages[] = {"", "Helm install succeeded for release a/b.v1 with chart b@1.0.0",
                                    "timeout waiting for: [Deployment/a/b status: 'InProgress']"};
    for (size_t i = 0; i < COUNT_OF(messages); i++)
        assert_ptr_equal(mask_values(&arena, messages[i]), messages[i]);
}

static size_t draw(uint64_t *seed, size_t limit)
{
    *seed = hash_text(*seed, "next");
    return (size_t)(*seed >> 32) % limit;
}

static const char *draw_value(uint64_t *seed)
{
    static const char *const pieces[] = {
        "CANARY", "CANARY", "\"", "'",  "`", "\\", "[",  "]",   "{",   "}",    "(",    ")",  ":",
        ": ",     ",",      ", ", "\n", " ", "=",  "\t", "***", "...", "map[", "got ", "@x", "\xc3\xa9",
    };
    Buffer value = {0};
    for (size_t count = draw(seed, 10); count > 0; count--)
        buffer_format(&value, "%s", pieces[draw(seed, COUNT_OF(pieces))]);
    buffer_format(&value, "CANARY%s", pieces[draw(seed, COUNT_OF(pieces))]);
    const char *text = buffer_finish(&value, &arena);
    return text + strspn(text, " \t\n");
}

/* As Go's %q does. With no quote, the value stays raw. */
static const char *quoted(const char *value, char quote)
{
    if (!quote)
        return value;
    Buffer text = {0};
    for (; *value; value++) {
        if (*value == '\n')
            buffer_format(&text, "\\n");
        else
            buffer_format(&text, "%s%c", *value == quote || *value == '\\' ? "\\" : "", *value);
    }
    return arena_format(&arena, "%c%s%c", quote, buffer_finish(&text, &arena), quote);
}

static void random_values_are_masked_whole(void **state)
{
    (void)state;
    /* All from `open` to `close` is masked. */
    static const struct {
        const char *before, *open;
        char quote;
        const char *close, *after;
    } shapes[] = {
        {"spec.a: Invalid value: ", "", '"', "", ": field is immutable"},
        {"[spec.a: Duplicate value: ", "", '"', "", ", spec.b: Required value]"},
        {"spec: Invalid value: ", "{\"a\":[{\"b\":", '"', "}]}", ": field is immutable"},
        {"spec: Invalid value: ", "core.PodSpec{Args:[]string{", '"', "}, B:(*int)(nil)}", ": is immutable"},
        {".a: expected string, got ", "&value.valueUnstructured{Value:", '"', "}", " .b: is not declared"},
        {".a: expected map, got ", "&{", 0, "}", ""},
        {".env: duplicate entries for key [name=", "", '"', "", "]"},
        {"refused: ", "{\"data\":{\"a\":", '"', "}}", " by a webhook"},
        {"refused: ", "map[a:", 0, "]", ""},
        {"map: ", "map[a:", 0, "]", " does not contain declared merge key: name"},
        {"- at '/a': ", "", '\'', "", " does not match pattern '^a$'"},
        {"strconv.Atoi: parsing ", "", '"', "", ": invalid syntax"},
        {"yaml: cannot unmarshal !!str `", "", 0, "", "` into int"},
        {"at <.Values.a>: range can't iterate over ", "", 0, "", ""},
        {"with key 'a': key ", "", '"', "", " has no value"},
    };
    uint64_t seed = 1;
    for (size_t round = 0; round < 1500; round++) {
        __typeof__(*shapes) *shape = &shapes[round % COUNT_OF(shapes)];
        const char *value = quoted(draw_value(&seed), shape->quote);
        const char *message =
            arena_format(&arena, "%s%s%s%s%s", shape->before, shape->open, value, shape->close, shape->after);
        assert_string_equal(mask_values(&arena, message),
                            arena_format(&arena, "%s***%s", shape->before, shape->after));
        assert_hidden_in_any_form(message);
    }
}

/* Were masking quadratic, each of these would take minutes. */
static void long_messages_take_linear_time(void **state)
{
    (void)state;
    static const char *const pieces[] = {"[",     "{ ",       "a.",      "\n",
                                         "a ",    "://a",     "://a@",   "got 1 ",
                                         "[a=1]", "invalid ", "[]a.B[]", "unknown anchor 'a' referenced "};
    for (size_t i = 0; i < COUNT_OF(pieces); i++) {
        Buffer run = {0};
        while (run.length < 250000)
            buffer_add(&run, pieces[i], strlen(pieces[i]));
        const char *text = buffer_finish(&run, &arena);
        clock_t start = clock();
        mask_values(&arena, arena_format(&arena, "Invalid value: \"%sb\": %s", text, text));
        assert_true(clock() - start < 3 * CLOCKS_PER_SEC);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(fixtures_are_masked_exactly),
        cmocka_unit_test(masking_again_changes_nothing),
        cmocka_unit_test(no_canary_survives_collapsing_or_cutting),
        cmocka_unit_test(a_message_without_values_is_not_copied),
        cmocka_unit_test(random_values_are_masked_whole),
        cmocka_unit_test(long_messages_take_linear_time),
    };
    return cmocka_run_group_tests(tests, read_fixtures, free_fixtures);
}
