#include "splice.h"

#include "remguard/input/manifest.h"

/* How the neighbours are written. */
typedef struct {
    Arena *arena;
    const char *text;
    size_t indent_step;
    bool is_json, pads_brackets;
} Style;

static size_t indent_step(const YamlNode *node)
{
    for (size_t i = 0; i < node->children.count; i++) {
        const YamlNode *child = node->children.items[i];
        bool is_nested = node->kind == NODE_MAPPING && i % 2 && child->kind == NODE_MAPPING && !child->style;
        size_t step = is_nested ? child->children.items[0]->column - node->children.items[i - 1]->column
                                : indent_step(child);
        if (step)
            return step;
    }
    return 0;
}

static void take_style_of(Style *style, const YamlNode *mapping)
{
    if (!mapping->style || !mapping->children.count)
        return;
    const YamlNode *first = mapping->children.items[0];
    style->is_json = first->style == '"';
    style->pads_brackets = first->line == mapping->line && style->text[first->start - 1] == ' ';
}

static bool is_text(const char *value)
{
    return !is_one_of(value, "true false") && value[strspn(value, "-0123456789")];
}

static const char *flow_word(const Style *style, const char *word)
{
    return style->is_json && is_text(word) ? arena_format(style->arena, "\"%s\"", word) : word;
}

static Words later_keys(Words keys)
{
    return (Words){keys.items + 1, keys.count - 1, 0};
}

static const char *flow_member(const Style *style, Words keys, const char *value);

static const char *flow_value(const Style *style, Words keys, const char *value)
{
    const char *pad = style->pads_brackets ? " " : "";
    return keys.count ? arena_format(style->arena, "{%s%s%s}", pad, flow_member(style, keys, value), pad)
                      : flow_word(style, value);
}

static const char *flow_member(const Style *style, Words keys, const char *value)
{
    return arena_format(style->arena, "%s: %s", flow_word(style, keys.items[0]),
                        flow_value(style, later_keys(keys), value));
}

/* New lines go below the comments that are indented as a part of what came before. */
static size_t end_of_block(const char *text, size_t offset, size_t column)
{
    size_t end = end_of_line(text, offset);
    while (text[end]) {
        size_t next = end + (after(text + end, "\r\n") ? 2 : 1), indent = strspn(text + next, " ");
        if (text[next + indent] != '#' || indent <= column)
            break;
        end = end_of_line(text, next);
    }
    return end;
}

static Splice insert_block(const Style *style, size_t at, size_t column, Words keys, const char *value)
{
    Buffer lines = {0};
    for (size_t i = 0; i < keys.count; i++)
        buffer_format(&lines, "%s%*s%s:", line_break_near(style->text, at),
                      (int)(column + i * style->indent_step), "", keys.items[i]);
    buffer_format(&lines, " %s", value);
    return (Splice){at, at, buffer_finish(&lines, style->arena)};
}

/* Behind the member or the element at `index`, on a line of its own if that one has its own. */
static Splice insert_in_flow(const Style *style, const YamlNode *collection, size_t index, const char *added)
{
    if (!collection->children.count)
        return (Splice){collection->end - 1, collection->end - 1, added};
    const YamlNode *last = collection->children.items[index + (collection->kind == NODE_MAPPING)];
    size_t start = collection->children.items[index]->start, lead = start;
    while (lead && strchr(" \t", style->text[lead - 1]))
        lead--;
    const char *gap = lead && style->text[lead - 1] == '\n'
                          ? arena_format(style->arena, "%s%.*s", line_break_near(style->text, start),
                                         (int)(start - lead), style->text + lead)
                          : " ";
    return (Splice){last->end, last->end, arena_format(style->arena, ",%s%s", gap, added)};
}

/* A block of the spec goes beside its like, and not below a screenful of values. */
static size_t neighbour_index(const YamlNode *mapping, const char *key)
{
    static const char *const neighbours[] = {"install", "timeout", "interval"};
    size_t count = mapping->children.count;
    for (size_t i = 0; i < COUNT_OF(neighbours) && is_one_of(key, "install upgrade postRenderers"); i++)
        if (node_key_index(mapping, neighbours[i]) < count)
            return node_key_index(mapping, neighbours[i]);
    return count - 2;
}

static Splice add_member(const Style *style, const YamlNode *mapping, Words keys, const char *value)
{
    size_t index = neighbour_index(mapping, keys.items[0]);
    if (mapping->style)
        return insert_in_flow(style, mapping, index, flow_member(style, keys, value));
    YamlNode *const *neighbour = mapping->children.items + index;
    size_t column = neighbour[0]->column;
    return insert_block(style, end_of_block(style->text, neighbour[1]->end, column), column, keys, value);
}

/* Its anchor, its tag and its quotes stay. */
static Splice replace_scalar(const Style *style, const YamlNode *node, Words keys, const char *value)
{
    const char *text = style->text, *written = flow_value(style, keys, value);
    size_t start = node->start;
    while (start < node->end && (text[start] == '&' || text[start] == '!')) {
        start += strcspn(text + start, " \t\r\n");
        start += strspn(text + start, " \t\r\n");
    }
    if (start >= node->end)
        return (Splice){node->end, node->end, arena_format(style->arena, " %s", written)};
    if (!keys.count && is_text(value) && (node->style == '"' || node->style == '\''))
        written = arena_format(style->arena, "%c%s%c", node->style, value, node->style);
    return (Splice){start, node->end, written};
}

static Splice remove_member(const Style *style, const YamlNode *mapping, size_t index)
{
    YamlNode *const *children = mapping->children.items;
    size_t start = children[index]->start, end = children[index + 1]->end;
    if (mapping->children.count == 2)
        return (Splice){0};
    if (mapping->style)
        return index ? (Splice){children[index - 1]->end, end, ""} : (Splice){start, children[2]->start, ""};
    start -= children[index]->column;
    if (strspn(style->text + start, " ") != children[index]->column || start < 2)
        return (Splice){0};
    return (Splice){start - (style->text[start - 2] == '\r' ? 2 : 1), end_of_line(style->text, end), ""};
}

/* The mapping that a merge key takes this key from, or NULL. */
static const YamlNode *merged_owner(const YamlNode *mapping, const char *key, size_t depth)
{
    enum { DEEPEST_MERGE = 8 };
    if (node_key_index(mapping, key) < mapping->children.count)
        return mapping;
    const YamlNode *merged = depth < DEEPEST_MERGE ? node_member(mapping, "<<") : NULL, *owner = NULL;
    if (merged && merged->kind == NODE_MAPPING)
        return merged_owner(merged, key, depth + 1);
    for (size_t i = 0; merged && !owner && i < merged->children.count; i++)
        owner = merged_owner(node_resolved(merged->children.items[i]), key, depth + 1);
    return owner;
}

static Splice set_in(Style style, const YamlNode *mapping, Words keys, const char *value)
{
    static const Splice unchanged = {0, 0, ""};
    const YamlNode *owner = merged_owner(mapping, keys.items[0], 0);
    if (owner && keys.count == 1 && value && equal(node_text(owner, keys.items[0]), value))
        return unchanged;
    /* A key of its own would hide all else that a merged block holds. */
    if (owner && (keys.count > 1 || !value))
        mapping = owner;
    take_style_of(&style, mapping);
    size_t index = node_key_index(mapping, keys.items[0]);
    if (index == mapping->children.count)
        return value ? add_member(&style, mapping, keys, value) : unchanged;
    const YamlNode *key = mapping->children.items[index], *node = mapping->children.items[index + 1];
    keys = later_keys(keys);
    if (keys.count && node_resolved(node)->kind == NODE_MAPPING)
        return set_in(style, node_resolved(node), keys, value);
    if (!value)
        return keys.count ? unchanged : remove_member(&style, mapping, index);
    if (node->children.count)
        return (Splice){0};
    if (keys.count && !mapping->style && node->start == node->end)
        return insert_block(&style, end_of_block(style.text, node->end, key->column),
                            key->column + style.indent_step, keys, value);
    return replace_scalar(&style, node, keys, value);
}

static Style style_of(Arena *arena, const YamlText *yaml)
{
    size_t step = 0;
    EACH (document, yaml->documents)
        step = step ? step : indent_step(document->root);
    return (Style){.arena = arena, .text = yaml->text, .indent_step = step ? step : 2};
}

Splice splice_setting(Arena *arena, const YamlText *yaml, const YamlNode *mapping, Words keys,
                      const char *value)
{
    return set_in(style_of(arena, yaml), mapping, keys, value);
}

Splice splice_operation(Arena *arena, const YamlText *yaml, const YamlNode *operations, const char *path)
{
    Style style = style_of(arena, yaml);
    const YamlNode *last = LAST(operations->children);
    take_style_of(&style, last);
    const char *flow =
        arena_format(arena, "{%s: %s, %s: %s}", flow_word(&style, "op"), flow_word(&style, "add"),
                     flow_word(&style, "path"), flow_word(&style, path));
    if (operations->style)
        return insert_in_flow(&style, operations, operations->children.count - 1, flow);
    size_t at = end_of_block(style.text, last->end, operations->column);
    const char *line_break = line_break_near(style.text, at);
    int dash = (int)operations->column, gap = (int)GREATER(last->column, operations->column + 2) - dash;
    const char *block = arena_format(arena, "op: add%s%*spath: %s", line_break, dash + gap, "", path);
    return (Splice){
        at, at,
        arena_format(arena, "%s%*s%-*s%s", line_break, dash, "", gap, "-", last->style ? flow : block)};
}

static Splice insert_lines(const Style *style, size_t at, size_t column, const char *lines)
{
    Buffer text = {0};
    EACH_OF (line, words_split(style->arena, lines, "\n"))
        buffer_format(&text, "%s%*s%s", line_break_near(style->text, at), (int)column, "", *line);
    return (Splice){at, at, buffer_finish(&text, style->arena)};
}

static const char *as_json(Arena *arena, const char *element)
{
    Manifests parsed = {0};
    return manifests_parse(arena, "", element, &parsed, IGNORED_ERROR) && parsed.count
               ? tree_printed(parsed.items[0].object)
               : "null";
}

Splice splice_element(Arena *arena, const YamlText *yaml, const YamlNode *mapping, const char *key,
                      const char *element)
{
    Style style = style_of(arena, yaml);
    if (!mapping || mapping->kind != NODE_MAPPING || !mapping->children.count)
        return (Splice){0};
    size_t index = node_key_index(mapping, key);
    const YamlNode *list = index < mapping->children.count ? mapping->children.items[index + 1] : NULL;
    if (list && list->kind == NODE_SEQUENCE)
        return list->style ? insert_in_flow(&style, list, list->children.count - 1, as_json(arena, element))
                           : insert_lines(&style, end_of_block(style.text, list->end, list->column),
                                          list->column, element);
    if (list || merged_owner(mapping, key, 0))
        return (Splice){0};
    take_style_of(&style, mapping);
    index = neighbour_index(mapping, key);
    if (mapping->style)
        return insert_in_flow(
            &style, mapping, index,
            arena_format(arena, "%s: [%s]", flow_word(&style, key), as_json(arena, element)));
    YamlNode *const *neighbour = mapping->children.items + index;
    size_t column = neighbour[0]->column, at = end_of_block(style.text, neighbour[1]->end, column);
    return (Splice){at, at,
                    arena_format(arena, "%s%s",
                                 insert_lines(&style, at, column, arena_format(arena, "%s:", key)).text,
                                 insert_lines(&style, at, column + style.indent_step, element).text)};
}

const char *spliced(Arena *arena, const char *text, Splice splice)
{
    return splice.text
               ? arena_format(arena, "%.*s%s%s", (int)splice.start, text, splice.text, text + splice.end)
               : NULL;
}
