/* For masking to be linear, a function here that reads far must also return a range that reaches as far. */
#include "mask_shapes.h"

#include "remguard/base/text.h"

enum { SHORTEST_REPEAT = 4, SURE_REPEAT = 32 };

static bool is_in(char c, const char *set)
{
    return c && strchr(set, c);
}

static bool is_name_part(char c)
{
    return is_letter_or_digit(c) || c == '_';
}

static bool is_type_part(char c)
{
    return is_name_part(c) || is_in(c, ".&*[]");
}

static bool is_cut(const char *text)
{
    return equal(text, "...");
}

TextRange range_of_raw(const char *start, const char *tail)
{
    const char *last = NULL;
    for (const char *next = start; tail && *next; next++)
        if (*next == *tail && after(next, tail))
            last = next;
    return (TextRange){start, last ? last : start + strlen(start)};
}

static const char *skip_quoted(const char *text)
{
    char quote = *text++;
    while (*text && *text != quote)
        text += text[0] == '\\' && text[1] ? 2 : 1;
    return *text ? text + 1 : text;
}

/* 1,000 and 12:30 go on, and so does a type with "interface {}" in it. */
static bool ends_literal(const char *text)
{
    if (is_in(*text, ",:"))
        return !text[1] || is_in(text[1], BLANKS);
    return !*text || (is_in(*text, BLANKS ";')]}") && !after(text, " {}"));
}

static TextRange range_of_balanced(const char *start)
{
    const char *next = *start == '\'' ? skip_quoted(start) : start;
    for (size_t depth = 0; *next && (depth > 0 || !ends_literal(next));) {
        if (is_in(*next, "([{"))
            depth++;
        else if (is_in(*next, ")]}"))
            depth--;
        next = *next == '"' ? skip_quoted(next) : next + 1;
    }
    return (TextRange){start, next};
}

/* What follows a Go type such as []string or &core.Pod, or NULL. A regular expression's x{3} is none. */
static const char *skip_type(const char *text)
{
    bool is_type = after(text, "[]") || after(text, "map[");
    for (; is_type_part(*text); text++)
        is_type |= text[0] == '.' && is_letter_or_digit(text[1]);
    if (after(text, " {}"))
        text += strlen(" {}");
    return is_type ? text : NULL;
}

static const char *skip_openers(const char *text)
{
    /* The limit keeps a long run of brackets from being read again at each of them. */
    for (int count = 0; count < 64 && is_in(*text, "[{" BLANKS); count++)
        text++;
    return text;
}

static bool starts_json(const char *text)
{
    return is_in(*text, "[{") && *skip_openers(text) == '"';
}

/* With %v a map has no type, and its strings have no quotes. */
static bool starts_raw_map(const char *text)
{
    return after(text, "map[") && !after(text, "map[string]") && !after(text, "map[interface {}]") &&
           !after(text, "map[]");
}

TextRange range_of_literal(const char *start)
{
    const char *type_end = starts_raw_map(start) ? NULL : skip_type(start);
    bool is_literal = is_in(*start, "\"'-" DIGITS) || after(start, "***") || after(start, "true") ||
                      after(start, "false") || after(start, "(*") || after(start, "[]") ||
                      after(start, "{}") || after(start, "map[interface {}]") || starts_json(start) ||
                      (type_end && is_in(*type_end, "{("));
    return is_literal ? range_of_balanced(start) : range_of_raw(start, NULL);
}

TextRange range_of_parameter(const char *start)
{
    const char *end = is_in(*start, "\"'") ? skip_quoted(start) : start;
    end += strcspn(end, BLANKS "&\"");
    return (TextRange){start, end > start && end[-1] == ':' ? end - 1 : end};
}

TextRange range_of_credentials(const char *start)
{
    const char *host_end = start + strcspn(start, BLANKS "/\":@[");
    const char *port_end = *host_end == ':' ? host_end + 1 + strspn(host_end + 1, DIGITS) : host_end;
    /* Where the message was cut, there is no telling a host from a user or a token. */
    if (!*port_end)
        return port_end - start >= 3 && is_cut(port_end - 3) ? (TextRange){start, port_end} : (TextRange){0};
    bool lacks_port = *host_end == ':' && port_end == host_end + 1;
    if (is_in(*port_end, lacks_port ? BLANKS : BLANKS "/\"'[),:?"))
        return (TextRange){0};
    const char *last_at = NULL;
    for (const char *next = start; *next && !is_in(*next, BLANKS) && !after(next, "://"); next++) {
        if (*next == '@')
            last_at = next;
        if (is_cut(next)) /* The last @ may have been cut off. */
            last_at = NULL;
    }
    return last_at ? (TextRange){start, last_at} : range_of_raw(start, NULL);
}

/* Server-side apply names an item of a list by its values: [name="a"], [port=80,protocol="TCP"], [="a"]. */
static TextRange range_of_item_key(const char *start)
{
    const char *next = start + 1;
    while (is_name_part(*next))
        next++;
    return *next == '=' ? range_of_balanced(next + 1) : (TextRange){0};
}

static bool starts_raw_struct(const char *text, char before)
{
    return after(text, "&{") || (*text == '{' && is_letter_or_digit(text[1]) && is_in(before, BLANKS "["));
}

TextRange range_of_object(const char *start, char before)
{
    /* In brackets after a name, as in data["key"], is part of a field's path. */
    if ((starts_json(start) && (*start == '{' || !is_name_part(before))) || after(start, "\"{\\\""))
        return range_of_balanced(start);
    if (starts_raw_map(start) || starts_raw_struct(start, before) ||
        (is_in(*start, "[{") && *skip_openers(start) == '\\'))
        return range_of_raw(start, NULL);
    const char *type_end = is_type_part(before) ? NULL : skip_type(start);
    /* With a blank after the brace it is a diff, whose brackets need not pair up. */
    if (type_end && *type_end == '{' && type_end[1] != '}')
        return is_in(type_end[1], BLANKS) ? range_of_raw(start, NULL) : range_of_balanced(start);
    return *start == '[' ? range_of_item_key(start) : (TextRange){0};
}

TextRange range_of_repeat(const char *start, TextRange value)
{
    if (value.end - value.start >= 2 && is_in(*value.start, "\"'"))
        value = (TextRange){value.start + 1, value.end - 1};
    size_t length = (size_t)(value.end - value.start), same = 0;
    while (same < length && start[same] == value.start[same])
        same++;
    if (length < SHORTEST_REPEAT || same == 0)
        return (TextRange){0};
    if (same == length && !is_letter_or_digit(start[same]))
        return (TextRange){start, start + same};
    /* The repeat may be cut short, or lack the value's escapes. */
    bool goes_on = same >= SURE_REPEAT || is_cut(start + same) ||
                   (same >= SHORTEST_REPEAT && same < length && value.start[same] == '\\');
    return goes_on ? range_of_raw(start, NULL) : (TextRange){0};
}
