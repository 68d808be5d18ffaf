/* libyaml's events, made into the nodes that cJSON would have made. */
#include <yaml.h>

#include "document.h"
#include "remguard/base/map.h"

/* Aliases share their nodes, but whoever walks the tree meets them each time. */
enum { ALIAS_ALLOWANCE = 1000000, ALIAS_ALLOWANCE_PER_VALUE = 10 };

enum { LEVELS_THAT_COST_A_VALUE = 32 };

typedef struct {
    cJSON node;
    size_t values, height;
} Anchored;

typedef struct {
    Stream *stream;
    const ObjectHandler *handler;
    Error *error;
    yaml_parser_t parser;
    yaml_event_t event;
    size_t lines_before;
    size_t object_start, object_values; /* of the object being read */
    size_t written_values, aliased_values, deepest;
    Map anchors;
    size_t anchors_made;
} YamlReader;

static cJSON *read_node(YamlReader *reader, size_t depth);

static Place place_of(const YamlReader *reader, yaml_mark_t mark)
{
    return (Place){reader->stream->name, reader->lines_before + mark.line + 1, false};
}

static Place here(const YamlReader *reader)
{
    return place_of(reader, reader->event.start_mark);
}

static bool is_too_large(const YamlReader *reader)
{
    return stream_offset(reader->stream) - reader->object_start > OBJECT_SIZE_LIMIT;
}

static void begin_object(YamlReader *reader)
{
    reader->object_start = stream_offset(reader->stream);
    reader->object_values = 0;
}

static int feed(void *context, unsigned char *bytes, size_t size, size_t *length)
{
    YamlReader *reader = context;
    size_t at_hand = stream_want(reader->stream, 1);
    *length = LESSER(at_hand, size);
    memcpy(bytes, reader->stream->next, *length);
    stream_skip(reader->stream, *length);
    return !is_too_large(reader);
}

static bool advance(YamlReader *reader)
{
    const yaml_parser_t *parser = &reader->parser;
    Place place = here(reader);
    yaml_event_delete(&reader->event);
    if (yaml_parser_parse(&reader->parser, &reader->event))
        return true;
    if (is_too_large(reader))
        return fail_too_large(&place, reader->error);
    if (parser->error == YAML_MEMORY_ERROR)
        die("out of memory");
    if (parser->error == YAML_READER_ERROR)
        return FAIL(reader->error, "%s: this is not text: %s at byte %zu", place.file, parser->problem,
                    parser->problem_offset);
    place = place_of(reader, parser->problem_mark);
    bool at_end = !stream_want(reader->stream, 1) && place.line >= reader->stream->line;
    return FAIL_AT(reader->error, &place, "this is not valid YAML%s: %s",
                   at_end ? ", or it is cut short" : "", parser->problem);
}

static bool within_limits(YamlReader *reader, size_t values, size_t depth)
{
    Place place = here(reader);
    reader->deepest = GREATER(reader->deepest, depth);
    reader->object_values += values;
    if (depth > YAML_DEPTH_LIMIT)
        return FAIL_AT(reader->error, &place, "YAML is nested deeper than the limit of %d levels",
                       YAML_DEPTH_LIMIT);
    if (reader->aliased_values > ALIAS_ALLOWANCE + ALIAS_ALLOWANCE_PER_VALUE * reader->written_values)
        return FAIL_AT(reader->error, &place, "YAML aliases expand past the limit of %d values",
                       ALIAS_ALLOWANCE);
    return reader->object_values <= OBJECT_VALUE_LIMIT || fail_too_many_values(&place, reader->error);
}

static cJSON *shallow_copy(const cJSON *node)
{
    cJSON *copy = ARENA_COPY(tree_arena(), *node);
    copy->next = copy->prev = NULL;
    return copy;
}

static cJSON *read_alias(YamlReader *reader, size_t depth)
{
    const Anchored *anchored = map_get(&reader->anchors, (const char *)reader->event.data.alias.anchor);
    if (!anchored) {
        Place place = here(reader);
        error_set(reader->error, &place, "this YAML alias has no finished anchor before it");
        return NULL;
    }
    reader->aliased_values += anchored->values;
    if (!within_limits(reader, anchored->values, depth + anchored->height))
        return NULL;
    /* Its own members are copied, since a List's item may get a kind added. */
    cJSON *copy = shallow_copy(&anchored->node);
    copy->child = NULL;
    EACH_CHILD (member, &anchored->node)
        cJSON_AddItemToArray(copy, shallow_copy(member));
    return copy;
}

static void merge_into(cJSON *mapping, const cJSON *other, Map *keys)
{
    EACH_CHILD (member, other)
        if (!member->string)
            merge_into(mapping, member, keys);
        else if (map_add(keys, member->string))
            cJSON_AddItemToArray(mapping, shallow_copy(member));
}

/* A mapping's own keys win over merged ones, wherever they stand. */
static void apply_merges(cJSON *mapping, const cJSON *merges)
{
    SCOPED_MAP keys = {0};
    EACH_CHILD (member, mapping)
        map_add(&keys, member->string);
    merge_into(mapping, merges, &keys);
}

/* Frees what was read since the mark, unless a later alias may need it. */
static void release(const YamlReader *reader, ArenaMark mark, size_t anchors_before)
{
    if (reader->anchors_made == anchors_before)
        arena_rewind(tree_arena(), mark);
}

static bool read_items(YamlReader *reader, Document *document)
{
    document->had_items = true;
    while (begin_object(reader), advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        ArenaMark mark = arena_mark(tree_arena());
        size_t anchors_before = reader->anchors_made, line = here(reader).line;
        cJSON *item = read_node(reader, 1);
        if (!item || !document_add_item(document, item, line, reader->error))
            return false;
        release(reader, mark, anchors_before);
    }
    return false;
}

/* `document` is given for a top-level mapping only. The values of "<<" go to `merges`. */
static bool read_member(YamlReader *reader, cJSON *mapping, cJSON *merges, size_t depth, Document *document)
{
    Place place = here(reader);
    bool plain = reader->event.type == YAML_SCALAR_EVENT && reader->event.data.scalar.plain_implicit;
    const cJSON *key = read_node(reader, depth + 1);
    if (!key)
        return false;
    if (key->type & (cJSON_Object | cJSON_Array))
        return FAIL_AT(reader->error, &place,
                       "a YAML key is not text; if this is a template, render it first");
    char *name = key->valuestring ? key->valuestring : "null";
    if (!advance(reader))
        return false;
    if (document && reader->event.type == YAML_SEQUENCE_START_EVENT && document_streams(document, name))
        return read_items(reader, document);
    cJSON *value = read_node(reader, depth + 1);
    if (!value)
        return false;
    bool merged = plain && equal(name, "<<");
    value->string = merged ? NULL : name;
    tree_set_line(value, place.line);
    cJSON_AddItemToArray(merged ? merges : mapping, value);
    return true;
}

static bool read_members(YamlReader *reader, cJSON *mapping, size_t depth, Document *document)
{
    cJSON merges = {.type = cJSON_Array};
    while (advance(reader)) {
        if (reader->event.type == YAML_MAPPING_END_EVENT) {
            if (merges.child)
                apply_merges(mapping, &merges);
            return true;
        }
        if (!read_member(reader, mapping, &merges, depth, document))
            break;
    }
    return false;
}

static bool read_elements(YamlReader *reader, cJSON *sequence, size_t depth)
{
    while (advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        cJSON *element = read_node(reader, depth + 1);
        if (!element)
            return false;
        cJSON_AddItemToArray(sequence, element);
    }
    return false;
}

static void read_scalar(const yaml_event_t *event, cJSON *node)
{
    const char *tag = (const char *)event->data.scalar.tag;
    node->type = cJSON_String;
    node->valuestring =
        arena_slice(tree_arena(), (const char *)event->data.scalar.value, event->data.scalar.length);
    if (tag ? is_one_of(tag, YAML_INT_TAG " " YAML_FLOAT_TAG " " YAML_BOOL_TAG " " YAML_NULL_TAG)
            : event->data.scalar.plain_implicit)
        yaml_resolve_plain(node);
}

static const char *anchor_of(const yaml_event_t *event)
{
    const yaml_char_t *anchor = event->data.mapping_start.anchor;
    if (event->type == YAML_SCALAR_EVENT)
        anchor = event->data.scalar.anchor;
    else if (event->type == YAML_SEQUENCE_START_EVENT)
        anchor = event->data.sequence_start.anchor;
    return anchor ? arena_text(tree_arena(), (const char *)anchor) : NULL;
}

static void remember(YamlReader *reader, const char *anchor, Anchored anchored)
{
    anchored.node.string = NULL;
    map_put(&reader->anchors, anchor, ARENA_COPY(tree_arena(), anchored));
    reader->anchors_made++;
}

/* Starts at the node's first event and stops at its last. */
static cJSON *read_node(YamlReader *reader, size_t depth)
{
    if (reader->event.type == YAML_ALIAS_EVENT)
        return read_alias(reader, depth);
    size_t values_before = reader->object_values, deepest_before = reader->deepest;
    reader->deepest = depth;
    reader->written_values++;
    /* libyaml spends time on each open bracket for each value, so deep values count for more. */
    if (!within_limits(reader, 1 + depth / LEVELS_THAT_COST_A_VALUE, depth))
        return NULL;
    const char *anchor = anchor_of(&reader->event);
    cJSON *node = ARENA_NEW(tree_arena(), cJSON, 1);
    tree_set_line(node, here(reader).line);
    if (reader->event.type == YAML_SCALAR_EVENT) {
        if (reader->event.data.scalar.style == YAML_LITERAL_SCALAR_STYLE)
            node->valuedouble = (double)here(reader).line + 1;
        read_scalar(&reader->event, node);
    } else {
        bool mapping = reader->event.type == YAML_MAPPING_START_EVENT;
        node->type = mapping ? cJSON_Object : cJSON_Array;
        if (!(mapping ? read_members(reader, node, depth, NULL) : read_elements(reader, node, depth)))
            return NULL;
    }
    if (anchor)
        remember(reader, anchor,
                 (Anchored){*node, reader->object_values - values_before, reader->deepest - depth});
    reader->deepest = GREATER(reader->deepest, deepest_before);
    return node;
}

static bool read_object(YamlReader *reader)
{
    Place place = here(reader);
    if (reader->event.type != YAML_MAPPING_START_EVENT) {
        const cJSON *node = read_node(reader, 1);
        if (cJSON_IsObject(node))
            return handler_take(reader->handler, node, &place, reader->error);
        return node && (cJSON_IsNull(node) || fail_not_an_object(reader->handler, &place, reader->error));
    }
    place.open_ended = reader->event.data.mapping_start.style == YAML_BLOCK_MAPPING_STYLE;
    ArenaMark mark = arena_mark(tree_arena());
    size_t anchors_before = reader->anchors_made;
    const char *anchor = anchor_of(&reader->event);
    Document document = document_begin(reader->handler, place);
    bool ok = read_members(reader, document.root, 1, &document) && document_finish(&document, reader->error);
    if (ok && anchor)
        remember(reader, anchor, (Anchored){*document.root, reader->object_values, reader->deepest});
    document_free(&document);
    release(reader, mark, anchors_before);
    return ok;
}

static bool read_document(YamlReader *reader)
{
    begin_object(reader);
    if (!advance(reader))
        return false;
    if (reader->event.type != YAML_SEQUENCE_START_EVENT)
        return read_object(reader);
    while (begin_object(reader), advance(reader)) {
        if (reader->event.type == YAML_SEQUENCE_END_EVENT)
            return true;
        if (!read_object(reader))
            return false;
    }
    return false;
}

bool yaml_read_documents(Stream *stream, const ObjectHandler *handler, Error *error)
{
    YamlReader reader = {
        .stream = stream, .handler = handler, .error = error, .lines_before = stream->line - 1};
    if (!yaml_parser_initialize(&reader.parser))
        die("out of memory");
    yaml_parser_set_input(&reader.parser, feed, &reader);
    begin_object(&reader);
    bool ok = advance(&reader);
    while (ok && (ok = advance(&reader)) && reader.event.type == YAML_DOCUMENT_START_EVENT) {
        REWIND_AT_END(tree_arena());
        ok = read_document(&reader) && advance(&reader);
        map_free(&reader.anchors);
    }
    yaml_event_delete(&reader.event);
    yaml_parser_delete(&reader.parser);
    return ok;
}
