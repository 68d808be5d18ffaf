/* cJSON parses whole values only. This walks the outer object or array, so that no List is held whole. */
#include "document.h"

enum { USUAL_VALUE_SIZE = 64 << 10 };

typedef struct {
    Stream *stream;
    const ObjectHandler *handler;
    Error *error;
} JsonReader;

/* How far a value reaches, judged by its brackets and quotes alone. */
typedef struct {
    size_t length, depth, commas;
    bool in_string, escaped, complete;
} Extent;

static Place here(const Stream *stream)
{
    return (Place){stream->name, stream->line, false};
}

int json_peek(Stream *stream)
{
    for (; stream_want(stream, 1); stream->next++) {
        char c = *stream->next;
        if (c != ' ' && c != '\n' && c != '\r' && c != '\t')
            return (unsigned char)c;
        stream->line += c == '\n';
    }
    return EOF;
}

static bool fail_syntax(const JsonReader *reader)
{
    bool cut_short = json_peek(reader->stream) == EOF;
    Place place = here(reader->stream);
    error_set(reader->error, &place, "%s",
              cut_short ? "the input is cut short: it ends in the middle of a JSON value"
                        : "this is not valid JSON");
    reader->error->cut_short = cut_short;
    return false;
}

static bool accept(const JsonReader *reader, char wanted)
{
    if (json_peek(reader->stream) != wanted)
        return false;
    stream_skip(reader->stream, 1);
    return true;
}

static void extend(Extent *extent, char c)
{
    extent->length++;
    if (extent->in_string) {
        extent->in_string = extent->escaped || c != '"';
        extent->escaped = !extent->escaped && c == '\\';
    } else if (c == '"') {
        extent->in_string = true;
    } else if (c == '{' || c == '[') {
        extent->depth++;
    } else if (c == '}' || c == ']') {
        extent->complete = extent->depth-- <= 1;
    } else {
        extent->commas += c == ',';
        extent->complete = extent->depth == 0 && (c == ',' || c == ':' || c == '\n');
    }
}

/* Brings the whole of the next value into the window, or says why not. */
static bool fetch_value(const JsonReader *reader)
{
    Stream *stream = reader->stream;
    Place place = here(stream);
    for (Extent extent = {0}; !extent.complete; extend(&extent, stream->next[extent.length])) {
        if (extent.length > OBJECT_SIZE_LIMIT)
            return fail_too_large(&place, reader->error);
        if (extent.commas > OBJECT_VALUE_LIMIT)
            return fail_too_many_values(&place, reader->error);
        if (extent.depth > CJSON_NESTING_LIMIT && !reader->handler->drops_deep_values)
            return FAIL_AT(reader->error, &place, "JSON is nested deeper than the limit of %d levels",
                           CJSON_NESTING_LIMIT);
        if (stream->next + extent.length == stream->end &&
            stream_want(stream, extent.length + 1) <= extent.length) {
            stream_skip(stream, extent.length);
            return fail_syntax(reader);
        }
    }
    return true;
}

/* The API server accepts values that are nested ten times as deep as cJSON reads. We need none of them. */
static cJSON *parse_without_deep_values(const Stream *stream, const char **end)
{
    SCOPED_BUFFER shallow = {0};
    for (Extent extent = {0}; !extent.complete;) {
        size_t depth = extent.depth;
        extend(&extent, stream->next[extent.length]);
        *end = stream->next + extent.length;
        if (LESSER(depth, extent.depth) < CJSON_NESTING_LIMIT / 2)
            buffer_add(&shallow, *end - 1, 1);
    }
    return cJSON_ParseWithLength(shallow.data, shallow.length);
}

/* Goes past the next of `marks` that is not in a string. */
static void skip_past(Stream *text, const char *marks)
{
    Extent extent = {0};
    for (bool found = false; !found && text->next + extent.length < text->end;) {
        char c = text->next[extent.length];
        found = !extent.in_string && c && strchr(marks, c);
        extend(&extent, c);
    }
    stream_skip(text, extent.length);
}

/* Walks the text beside its tree, whose nodes cJSON keeps in the same order. */
static void number_lines(cJSON *node, Stream *text)
{
    json_peek(text);
    tree_set_line(node, text->line);
    if (!cJSON_IsObject(node) && !cJSON_IsArray(node))
        return;
    skip_past(text, "{[");
    for (cJSON *child = node->child; child; child = child->next) {
        if (child->string)
            skip_past(text, ":");
        number_lines(child, text);
        if (child->next)
            skip_past(text, ",");
    }
    skip_past(text, "}]");
}

static cJSON *read_value(const JsonReader *reader)
{
    Stream *stream = reader->stream;
    json_peek(stream);
    const char *end = NULL;
    size_t at_hand = stream_want(stream, USUAL_VALUE_SIZE);
    at_hand = LESSER(at_hand, USUAL_VALUE_SIZE);
    cJSON *value = cJSON_ParseWithLengthOpts(stream->next, at_hand, &end, false);
    if (!value || end == stream->next + USUAL_VALUE_SIZE) {
        if (!fetch_value(reader))
            return NULL;
        value = cJSON_ParseWithLengthOpts(stream->next, (size_t)(stream->end - stream->next), &end, false);
        if (!value && reader->handler->drops_deep_values)
            value = parse_without_deep_values(stream, &end);
    }
    size_t length = (size_t)(end - stream->next);
    if (value && reader->handler->wants_lines) {
        Stream text = stream_of_bytes(stream->name, stream->next, length);
        text.line = stream->line;
        number_lines(value, &text);
    }
    stream_skip(stream, length);
    if (!value)
        fail_syntax(reader);
    return value;
}

static bool read_items(const JsonReader *reader, Document *document)
{
    document->had_items = true;
    if (accept(reader, ']'))
        return true;
    bool ok;
    do {
        REWIND_AT_END(tree_arena());
        json_peek(reader->stream);
        size_t line = reader->stream->line;
        cJSON *item = read_value(reader);
        ok = item && document_add_item(document, item, line, reader->error);
    } while (ok && accept(reader, ','));
    return ok && (accept(reader, ']') || fail_syntax(reader));
}

static bool read_members(const JsonReader *reader, Document *document)
{
    size_t size = 0;
    if (accept(reader, '}'))
        return true;
    do {
        if (json_peek(reader->stream) != '"')
            return fail_syntax(reader);
        size_t offset = stream_offset(reader->stream);
        const cJSON *key = read_value(reader);
        if (!key || !(accept(reader, ':') || fail_syntax(reader)))
            return false;
        if (document_streams(document, key->valuestring) && accept(reader, '[')) {
            if (!read_items(reader, document))
                return false;
            continue;
        }
        cJSON *value = read_value(reader);
        if (!value)
            return false;
        cJSON_AddItemToObjectCS(document->root, key->valuestring, value);
        size += stream_offset(reader->stream) - offset + sizeof *value;
        if (size > OBJECT_SIZE_LIMIT)
            return fail_too_large(&document->place, reader->error);
    } while (accept(reader, ','));
    return accept(reader, '}') || fail_syntax(reader);
}

static bool read_object(const JsonReader *reader)
{
    if (json_peek(reader->stream) == EOF)
        return fail_syntax(reader);
    Place place = here(reader->stream);
    if (!accept(reader, '{'))
        return fail_not_an_object(reader->handler, &place, reader->error);
    REWIND_AT_END(tree_arena());
    Document document = document_begin(reader->handler, place);
    bool ok = read_members(reader, &document) && document_finish(&document, reader->error);
    document_free(&document);
    return ok;
}

bool json_read_document(Stream *stream, const ObjectHandler *handler, Error *error)
{
    const JsonReader reader = {stream, handler, error};
    if (!accept(&reader, '['))
        return read_object(&reader);
    if (accept(&reader, ']'))
        return true;
    do {
        if (!read_object(&reader))
            return false;
    } while (accept(&reader, ','));
    return accept(&reader, ']') || fail_syntax(&reader);
}
