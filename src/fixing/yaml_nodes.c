#include "yaml_nodes.h"

#include <yaml.h>

#include "remguard/base/map.h"
#include "remguard/input/input.h"

typedef struct {
    Arena *arena;
    YamlText *yaml;
    yaml_parser_t parser;
    yaml_event_t event;
    Map anchors;
    yaml_mark_t last_mark; /* with its `index` in bytes */
} MarkReader;

/* libyaml also ends a line at NEL, LS and PS. */
static size_t break_length(const char *text)
{
    static const char *const breaks[] = {"\r\n", "\n", "\r", "\xc2\x85", "\xe2\x80\xa8", "\xe2\x80\xa9"};
    const char *const *found = FIND_ROW(sign, breaks, *text == **sign && after(text, *sign));
    return found ? strlen(*found) : 0;
}

/* A mark's column counts characters. */
static size_t offset_of(MarkReader *reader, yaml_mark_t mark)
{
    const YamlText *yaml = reader->yaml;
    yaml_mark_t *last = &reader->last_mark;
    if (mark.line >= yaml->line_starts.count)
        return strlen(yaml->text);
    if (last->line != mark.line || last->column > mark.column || !last->column)
        *last = (yaml_mark_t){yaml->line_starts.items[mark.line], mark.line, 0};
    for (; last->column < mark.column && yaml->text[last->index]; last->column++)
        while ((yaml->text[++last->index] & 0xc0) == 0x80)
            continue;
    return last->index;
}

static bool advance(MarkReader *reader)
{
    yaml_event_delete(&reader->event);
    return yaml_parser_parse(&reader->parser, &reader->event);
}

static void read_scalar(MarkReader *reader, YamlNode *node)
{
    static const char styles[] = {[YAML_SINGLE_QUOTED_SCALAR_STYLE] = '\'',
                                  [YAML_DOUBLE_QUOTED_SCALAR_STYLE] = '"',
                                  [YAML_LITERAL_SCALAR_STYLE] = '|',
                                  [YAML_FOLDED_SCALAR_STYLE] = '>'};
    const char *text = reader->yaml->text;
    node->style = styles[reader->event.data.scalar.style];
    node->value = arena_text(reader->arena, (const char *)reader->event.data.scalar.value);
    /* A block scalar's mark lies behind the blank lines that follow it. */
    while (node->end > node->start && strchr(" \r\n", text[node->end - 1]))
        node->end--;
    while (node->last_line > node->line &&
           (node->last_line > reader->yaml->line_starts.count ||
            reader->yaml->line_starts.items[node->last_line - 1] >= node->end))
        node->last_line--;
}

static YamlNode *read_node(MarkReader *reader, size_t depth);

static bool read_children(MarkReader *reader, YamlNode *node, size_t depth)
{
    while (advance(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT || reader->event.type == YAML_SEQUENCE_END_EVENT) {
            if (node->style) {
                node->end = offset_of(reader, reader->event.end_mark);
                node->last_line = reader->event.end_mark.line + 1;
            }
            return true;
        }
        YamlNode *child = read_node(reader, depth + 1);
        if (!child)
            break;
        PUSH_IN(reader->arena, node->children, child);
        node->end = child->end;
        node->last_line = child->last_line;
    }
    return false;
}

static YamlNode *read_node(MarkReader *reader, size_t depth)
{
    const yaml_event_t *event = &reader->event;
    YamlNode *node = ARENA_COPY(reader->arena, (YamlNode){.start = offset_of(reader, event->start_mark),
                                                          .line = event->start_mark.line + 1,
                                                          .last_line = event->end_mark.line + 1,
                                                          .column = event->start_mark.column,
                                                          .value = ""});
    node->end = offset_of(reader, event->end_mark);
    if (event->type == YAML_ALIAS_EVENT) {
        node->kind = NODE_ALIAS;
        node->anchored = map_get(&reader->anchors, (const char *)event->data.alias.anchor);
        return node->anchored ? node : NULL;
    }
    const yaml_char_t *anchor = event->data.scalar.anchor;
    if (event->type == YAML_MAPPING_START_EVENT) {
        node->kind = NODE_MAPPING;
        node->style = event->data.mapping_start.style == YAML_FLOW_MAPPING_STYLE ? '{' : 0;
        anchor = event->data.mapping_start.anchor;
    } else if (event->type == YAML_SEQUENCE_START_EVENT) {
        node->kind = NODE_SEQUENCE;
        node->style = event->data.sequence_start.style == YAML_FLOW_SEQUENCE_STYLE ? '[' : 0;
        anchor = event->data.sequence_start.anchor;
    }
    const char *name = anchor ? arena_text(reader->arena, (const char *)anchor) : NULL;
    if (node->kind == NODE_SCALAR)
        read_scalar(reader, node);
    else if (depth > YAML_DEPTH_LIMIT || !read_children(reader, node, depth))
        return NULL;
    if (name)
        map_put(&reader->anchors, name, node);
    return node;
}

bool yaml_text_parse(Arena *arena, const char *text, YamlText *yaml)
{
    *yaml = (YamlText){.text = text};
    const char *first = after(text, "\xef\xbb\xbf");
    PUSH_IN(arena, yaml->line_starts, first ? (size_t)(first - text) : 0);
    size_t length = 0;
    while (text[length]) {
        size_t line_break = break_length(text + length);
        length += line_break ? line_break : 1;
        if (line_break)
            PUSH_IN(arena, yaml->line_starts, length);
    }
    MarkReader reader = {.arena = arena, .yaml = yaml};
    if (!yaml_parser_initialize(&reader.parser))
        die("out of memory");
    yaml_parser_set_input_string(&reader.parser, (const unsigned char *)text, length);
    bool ok = advance(&reader);
    while (ok && (ok = advance(&reader)) && reader.event.type == YAML_DOCUMENT_START_EVENT) {
        size_t line = yaml->documents.count ? reader.event.start_mark.line : 0;
        YamlDocument document = {line ? yaml->line_starts.items[line] : 0, line + 1, NULL};
        ok = advance(&reader) && (document.root = read_node(&reader, 0)) && advance(&reader);
        PUSH_IN(arena, yaml->documents, document);
    }
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    map_free(&reader.anchors);
    return ok;
}

const YamlNode *node_resolved(const YamlNode *node)
{
    return node && node->anchored ? node->anchored : node;
}

size_t node_key_index(const YamlNode *mapping, const char *key)
{
    size_t i = mapping->kind == NODE_MAPPING ? 0 : mapping->children.count;
    while (i < mapping->children.count && !equal(mapping->children.items[i]->value, key))
        i += 2;
    return i;
}

const YamlNode *node_member(const YamlNode *mapping, const char *key)
{
    size_t i = node_key_index(mapping, key);
    return i < mapping->children.count ? node_resolved(mapping->children.items[i + 1]) : NULL;
}

const char *node_text(const YamlNode *mapping, const char *key)
{
    const YamlNode *value = node_member(mapping, key);
    return value ? value->value : "";
}

size_t end_of_line(const char *text, size_t offset)
{
    return offset + strcspn(text + offset, "\r\n");
}

const char *line_break_near(const char *text, size_t offset)
{
    size_t end = end_of_line(text, offset);
    return text[text[end] ? end : end_of_line(text, 0)] == '\r' ? "\r\n" : "\n";
}
