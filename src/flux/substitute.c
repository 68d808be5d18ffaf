#include "remguard/flux/substitute.h"

#include <ctype.h>
#include <fnmatch.h>
#include <stdlib.h>

#include "remguard/input/input.h"

enum { DEEPEST_DEFAULT = 16, LONGEST_EXPRESSION = 4096 };

static size_t name_length(const char *text)
{
    return strspn(text, ALPHANUMERIC "_");
}

/* The "}" of an expression that starts at "${", or NULL. */
static const char *expression_end(const char *start)
{
    size_t depth = 0;
    for (const char *next = start; *next && next - start < LONGEST_EXPRESSION; next++) {
        depth += after(next, "${") != NULL;
        if (*next == '}' && !--depth)
            return next;
    }
    return NULL;
}

static const char *with_case(Arena *arena, const char *value, const char *operation)
{
    char *changed = arena_text(arena, value);
    for (char *c = changed; *c && (c == changed || operation[1]); c++)
        *c = (char)(*operation == '^' ? toupper((unsigned char)*c) : tolower((unsigned char)*c));
    return changed;
}

/* #, ##, % and %% */
static const char *trimmed(Arena *arena, const char *value, const char *operation)
{
    bool longest = operation[1] == *operation;
    const char *pattern = operation + 1 + longest;
    size_t length = strnlen(value, LONGEST_EXPRESSION);
    char *copy = arena_text(arena, value);
    for (size_t step = 0; step <= length; step++) {
        size_t cut = longest == (*operation == '#') ? length - step : step;
        copy[cut] = '\0';
        if (fnmatch(pattern, *operation == '#' ? copy : value + cut, 0) == 0)
            return *operation == '#' ? value + cut : copy;
        copy[cut] = value[cut];
    }
    return value;
}

/* /OLD/NEW, and //, /# and /% for all, the start and the end */
static const char *replaced(Arena *arena, const char *value, const char *operation)
{
    char mode = (char)(operation[1] && strchr("/#%", operation[1]) ? operation[1] : '\0');
    Buffer parts[2] = {0}, result = {0};
    size_t part = 0;
    for (const char *next = operation + 1 + (mode != '\0'); *next; next++) {
        bool escaped = *next == '\\' && next[1] && strchr("/\\", next[1]);
        if (*next == '/' && !part)
            part++;
        else
            buffer_add(&parts[part], next += escaped, 1);
    }
    const char *old = buffer_finish(&parts[0], arena), *new = buffer_finish(&parts[1], arena);
    bool done = !*old;
    for (const char *next = value; *next && result.length <= OBJECT_SIZE_LIMIT;) {
        const char *rest = done ? NULL : after(next, old);
        if (rest && (mode != '#' || next == value) && (mode != '%' || !*rest)) {
            buffer_add(&result, new, strlen(new));
            next = rest;
            done = mode != '/';
        } else {
            buffer_add(&result, next++, 1);
        }
    }
    return buffer_finish(&result, arena);
}

/* :OFFSET and :OFFSET:LENGTH, where a negative length counts from the end. What is no number changes nothing.
 */
static const char *sliced(Arena *arena, const char *value, const char *operation)
{
    char *end = NULL;
    const char *rest = value + strnlen(value, strtoul(operation + 1, &end, 10));
    long most = (long)strlen(rest), length = *end == ':' && end[1] ? strtol(end + 1, &end, 10) : most;
    if (!isdigit((unsigned char)operation[1]) || *end)
        return value;
    return arena_slice(arena, rest, (size_t)(length < 0 ? GREATER(most + length, 0) : LESSER(length, most)));
}

static const char *expand(Arena *arena, const char *text, const Variables *variables, int depth);

/* What stands between the braces. NULL leaves it as written. */
static const char *evaluate(Arena *arena, const char *expression, const Variables *variables, int depth)
{
    bool wants_length = *expression == '#';
    size_t length = name_length(expression += wants_length);
    const char *name = arena_slice(arena, expression, length), *value = map_get(&variables->values, name);
    const char *operation = length ? expand(arena, expression + length, variables, depth + 1) : NULL;
    if (!operation)
        return NULL;
    /* Flux reads :+ and :? as defaults too. */
    if (*operation == '=' || (*operation == ':' && operation[1] && strchr("=-+?", operation[1]))) {
        const char *by_default =
            value || !variables->keeps_defaults ? operation + 1 + (*operation == ':') : NULL;
        return value && *value ? value : by_default;
    }
    if (!value && variables->unset && (!*operation || strchr("^,#%/:", *operation)))
        words_add_once(arena, variables->unset, name);
    if (!value && !variables->is_complete)
        return NULL;
    value = or_else(value, "");
    switch (*operation) {
    case '\0':
        return wants_length ? arena_format(arena, "%zu", strlen(value)) : value;
    case '^':
    case ',':
        return with_case(arena, value, operation);
    case '#':
    case '%':
        return trimmed(arena, value, operation);
    case '/':
        return replaced(arena, value, operation);
    case ':':
        return sliced(arena, value, operation);
    default:
        return NULL;
    }
}

static const char *expand(Arena *arena, const char *text, const Variables *variables, int depth)
{
    if (!strchr(text, '$') || depth > DEEPEST_DEFAULT)
        return text;
    SCOPED_BUFFER result = {0};
    for (const char *next = text; *next && result.length <= OBJECT_SIZE_LIMIT;) {
        const char *end = after(next, "${") ? expression_end(next) : NULL;
        if (!end) {
            next += after(next, "$$") != NULL;
            size_t plain = 1 + strcspn(next + 1, "$");
            buffer_add(&result, next, plain);
            next += plain;
            continue;
        }
        const char *value =
            evaluate(arena, arena_slice(arena, next + 2, (size_t)(end - next) - 2), variables, depth);
        buffer_add(&result, value ? value : next, value ? strlen(value) : (size_t)(end - next) + 1);
        next = end + 1;
    }
    if (result.length <= OBJECT_SIZE_LIMIT)
        return buffer_finish(&result, arena);
    return NULL;
}

const char *substitute(Arena *arena, const char *text, const Variables *variables)
{
    return expand(arena, text, variables, 0);
}

void find_variables(Arena *arena, const cJSON *node, Words *names)
{
    enum { MOST_NAMES = 100 };
    for (const char *next = tree_text(node, ""); names->count < MOST_NAMES && (next = strstr(next, "${"));
         next++)
        if (name_length(next + 2))
            words_add_once(arena, names, arena_slice(arena, next + 2, name_length(next + 2)));
    EACH_CHILD (child, node)
        find_variables(arena, child, names);
}

const char *without_variables(Arena *arena, const char *text)
{
    Buffer result = {0};
    for (const char *next = text; *next; next++) {
        const char *end = after(next, "${") ? expression_end(next) : NULL;
        buffer_add(&result, end ? "unknown" : next, end ? strlen("unknown") : 1);
        next = end ? end : next;
    }
    return buffer_finish(&result, arena);
}
