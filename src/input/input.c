/* Chooses the reader for what comes next. */
#include "document.h"
#include "remguard/input/mask.h"

enum { PREVIEW_SIZE = 4096 };

bool handler_take(const ObjectHandler *handler, const cJSON *object, const Place *place, Error *error)
{
    if (handler->note)
        handler->note(handler->context, object);
    return handler->note || handler->take(handler->context, object, place, error);
}

static bool starts_with(const Stream *stream, const char *prefix)
{
    size_t length = strlen(prefix);
    return (size_t)(stream->end - stream->next) >= length && memcmp(stream->next, prefix, length) == 0;
}

/* Flow YAML opens with the same brackets, but leaves its keys unquoted. */
static bool json_is_next(const Stream *stream)
{
    Stream preview = stream_of_bytes("", stream->next, (size_t)(stream->end - stream->next));
    int c = json_peek(&preview);
    if (c == '[') {
        stream_skip(&preview, 1);
        c = json_peek(&preview);
    }
    if (c != '{')
        return false;
    stream_skip(&preview, 1);
    c = json_peek(&preview);
    return c == '"' || c == EOF;
}

void stream_skip_byte_order_mark(Stream *stream)
{
    const char *mark = "\xef\xbb\xbf";
    stream_want(stream, PREVIEW_SIZE);
    if (starts_with(stream, mark))
        stream_skip(stream, strlen(mark));
}

static void skip_blank_lines(Stream *stream)
{
    for (size_t length = 0; length < PREVIEW_SIZE && stream_want(stream, length + 1) > length;) {
        char c = stream->next[length++];
        if (c == '\n') {
            stream_skip(stream, length);
            length = 0;
        } else if (c != ' ' && c != '\t' && c != '\r') {
            return;
        }
    }
}

static bool read_json_documents(Stream *stream, const ObjectHandler *handler, Error *error)
{
    for (;;) {
        skip_blank_lines(stream);
        stream_skip_byte_order_mark(stream);
        if (!json_is_next(stream))
            return true;
        if (!json_read_document(stream, handler, error))
            return false;
    }
}

/* kubectl's output for people is often valid YAML, and would be taken for some other kind of object. */
static bool refuse_prose(const Stream *stream, Error *error)
{
    static const struct {
        const char *start, *what;
    } proses[] = {
        {"Name:  ", "the output of kubectl describe"},
        {"NAME ", "a table"},
        {"NAME\t", "a table"},
        {"NAMESPACE ", "a table"},
        {"NAMESPACE\t", "a table"},
        {"LAST SEEN ", "a table"},
        {"Error from server", "an error message of kubectl's"},
        {"error: ", "an error message of kubectl's"},
    };
    Place place = {stream->name, stream->line, false};
    EACH_ROW (prose, proses)
        if (starts_with(stream, prose->start))
            return FAIL_AT(error, &place,
                           "this is %s; save kubectl get helmreleases,events -o yaml in its place",
                           prose->what);
    return true;
}

bool input_read(Stream *stream, const ObjectHandler *handler, Error *error)
{
    return read_json_documents(stream, handler, error) &&
           (stream_want(stream, 1) == 0 ||
            (refuse_prose(stream, error) && yaml_read_documents(stream, handler, error)));
}

bool refuse_api_error(const cJSON *object, const Place *place, Error *error)
{
    if (!equal(tree_text(object, "kind"), "Status") || equal(tree_text(object, "status"), "Success"))
        return true;
    return FAIL_AT(error, place, "this is an error from the API server, not the objects: %s: %s",
                   tree_text(object, "reason"), message_clean(tree_arena(), tree_text(object, "message")));
}

bool input_read_file(const char *path, const ObjectHandler *handler,
                     bool (*read)(Stream *, const ObjectHandler *, Error *), Error *error)
{
    Stream stream;
    if (!stream_open(&stream, path, error))
        return false;
    stream.name = handler->file_name ? handler->file_name : stream.name;
    bool ok = read(&stream, handler, error);
    if (!stream_close(&stream, error))
        return false;
    return ok && (stream.bytes_read || !equal(path, "-") ||
                  FAIL(error, "standard input is empty; did the command before the pipe fail?"));
}

bool input_read_bytes(const char *name, const char *bytes, size_t length, const ObjectHandler *handler,
                      Error *error)
{
    Stream stream = stream_of_bytes(name, bytes, length);
    return input_read(&stream, handler, error);
}
