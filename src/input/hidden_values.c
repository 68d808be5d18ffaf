/* All values are found before any is replaced, as one may be part of another. */
#include "remguard/input/hidden_values.h"

#include <float.h>
#include <stdlib.h>

#include "remguard/base/encoding.h"

enum { SHORTEST_HIDDEN_VALUE = 4 };

/* Templates print a large number as 1.2345678e+07. */
static const char *with_exponent(Arena *arena, double number)
{
    for (int digits = 0;; digits++) {
        const char *text = arena_format(arena, "%.*e", digits, number);
        if (strtod(text, NULL) == number || digits == DBL_DECIMAL_DIG)
            return text;
    }
}

static void add_spellings(Arena *arena, const cJSON *values, Words *spellings)
{
    Words lines = words_split(arena, tree_text(values, ""), "\n");
    if (cJSON_IsNumber(values)) {
        PUSH_FORMAT(arena, lines, "%.0f", values->valuedouble);
        PUSH_IN(arena, lines, with_exponent(arena, values->valuedouble));
    }
    EACH (line, lines)
        if (strlen(*line) >= SHORTEST_HIDDEN_VALUE)
            PUSH_IN(arena, *spellings, *line);
    EACH_CHILD (child, values)
        add_spellings(arena, child, spellings);
}

static bool encodes_one_of(const char *word, const Words *spellings)
{
    SCOPED_BUFFER bytes = {0};
    return base64_decode(word, &bytes) && ANY(spelling, *spellings, strstr(buffer_text(&bytes), *spelling));
}

static void mark(const char *message, const char *value, bool *hidden)
{
    size_t length = strlen(value);
    for (const char *found = message; (found = strstr(found, value)); found += length) {
        bool is_chart_name = after(found + length, "/templates/");
        if (!is_chart_name)
            memset(hidden + (found - message), true, length);
    }
}

const char *without_values(Arena *arena, const char *message, const cJSON *values)
{
    bool *hidden = ARENA_NEW(arena, bool, strlen(message) + 1);
    Words spellings = {0};
    add_spellings(arena, values, &spellings);
    EACH (spelling, spellings)
        mark(message, *spelling, hidden);
    EACH_OF (word, words_split(arena, message, " \t\n\"'`()[]{}<>,.:;="))
        if (encodes_one_of(*word, &spellings))
            mark(message, *word, hidden);
    Buffer text = {0};
    for (size_t i = 0; message[i]; i++) {
        if (!hidden[i])
            buffer_add(&text, message + i, 1);
        else if (!hidden[i + 1])
            buffer_format(&text, "***");
    }
    return buffer_finish(&text, arena);
}
