/* Carries a change of a patch over to the scalar that it is written in. */
#include "remguard/base/line_diff.h"
#include "splice.h"

static size_t line_end(const YamlText *yaml, size_t line)
{
    return end_of_line(yaml->text, yaml->line_starts.items[LESSER(line, yaml->line_starts.count) - 1]);
}

/* Only the lines that differ are written again. */
static Splice splice_literal(Arena *arena, const YamlText *yaml, const YamlNode *scalar, const char *text)
{
    TextLines before = lines_of(arena, scalar->value), later = lines_of(arena, text);
    size_t same = 0, same_at_end = 0, first = 0;
    while (same < LESSER(before.count, later.count) &&
           lines_read_alike(before.items[same], later.items[same]))
        same++;
    while (same + same_at_end < LESSER(before.count, later.count) &&
           lines_read_alike(before.items[before.count - 1 - same_at_end],
                            later.items[later.count - 1 - same_at_end]))
        same_at_end++;
    while (*before.items[first].start == '\n')
        first++;
    size_t indent = line_end(yaml, scalar->line + first + 1) - yaml->line_starts.items[scalar->line + first] -
                    strcspn(before.items[first].start, "\n");
    size_t start = line_end(yaml, scalar->line + same);
    Buffer lines = {0};
    for (size_t i = same; i < later.count - same_at_end; i++) {
        int length = (int)strcspn(later.items[i].start, "\n");
        buffer_format(&lines, "%s%*s%.*s", line_break_near(yaml->text, start), length ? (int)indent : 0, "",
                      length, later.items[i].start);
    }
    return (Splice){start, line_end(yaml, scalar->line + before.count - same_at_end),
                    buffer_finish(&lines, arena)};
}

static size_t character_length(const char *text)
{
    size_t length = 1;
    while ((text[length] & 0xc0) == 0x80)
        length++;
    return length;
}

/* Where a byte of a quoted scalar's value is written. Each escape stands for one character. */
static size_t written_offset(const char *text, const YamlNode *scalar, size_t in_value)
{
    size_t offset = scalar->start + 1;
    for (size_t read = 0; read < in_value; read += character_length(scalar->value + read)) {
        const char *c = text + offset;
        if (scalar->style == '"' && *c == '\\')
            offset += c[1] == 'x' ? 4 : c[1] == 'u' ? 6 : c[1] == 'U' ? 10 : 2;
        else
            offset += *c == scalar->style ? 2 : character_length(c);
    }
    return offset;
}

static Splice splice_quoted(Arena *arena, const YamlText *yaml, const YamlNode *scalar, const char *text)
{
    size_t from = 0, old_end = strlen(scalar->value), new_end = strlen(text);
    while (from < LESSER(old_end, new_end) && scalar->value[from] == text[from])
        from++;
    while (LESSER(old_end, new_end) > from && scalar->value[old_end - 1] == text[new_end - 1])
        old_end--, new_end--;
    Buffer quoted = {0};
    bool is_double = scalar->style == '"';
    for (const char *c = text + from; c < text + new_end; c++) {
        if (*c == '\n' || *c == '\r')
            buffer_format(&quoted, "\\%c", *c == '\n' ? 'n' : 'r');
        else if (*c == scalar->style || (is_double && *c == '\\'))
            buffer_format(&quoted, "%c%c", is_double ? '\\' : '\'', *c);
        else
            buffer_add(&quoted, c, 1);
    }
    return (Splice){written_offset(yaml->text, scalar, from), written_offset(yaml->text, scalar, old_end),
                    buffer_finish(&quoted, arena)};
}

Splice splice_patch_text(Arena *arena, const YamlText *yaml, const YamlNode *scalar, const char *text)
{
    if (scalar->style == '|')
        return splice_literal(arena, yaml, scalar, text);
    /* Any other that takes several lines is folded, and its bytes can't be found again. */
    bool is_quoted = scalar->line == scalar->last_line && yaml->text[scalar->start] == scalar->style &&
                     (scalar->style == '"' || (scalar->style == '\'' && !strchr(text, '\n')));
    return is_quoted ? splice_quoted(arena, yaml, scalar, text) : (Splice){0};
}
