/* A log as people have it. Each line is handed on in the shape of the controller's JSON encoding. */
#include <strings.h>

#include "document.h"
#include "remguard/base/clock.h"

enum { PREVIEW_SIZE = 16 << 10, MOST_WORDS_BEFORE_TIME = 24, LONGEST_TIME = 40 };

#define SPACES " \t"

typedef struct {
    char time[LONGEST_TIME + 1];
    const char *rest; /* NULL if the line has no such start */
} LineStart;

static bool is_level(const char *word, size_t length)
{
    static const char *const levels[] = {"info", "error", "debug", "warn", "trace"};
    return ANY_ROW(level, levels, length == strlen(*level) && strncasecmp(word, *level, length) == 0);
}

/* "TIME LEVEL ", after any prefix. The console encoding and `flux logs` both start so. */
static LineStart find_time_and_level(const char *line)
{
    LineStart start = {0};
    Time time = 0;
    for (int words = 0; words <= MOST_WORDS_BEFORE_TIME && *(line += strspn(line, SPACES)); words++) {
        size_t length = strcspn(line, SPACES);
        if (time && is_level(line, length)) {
            start.rest = line + length + strspn(line + length, SPACES);
            break;
        }
        snprintf(start.time, sizeof start.time, "%.*s", (int)LESSER(length, LONGEST_TIME), line);
        if (!time_parse(start.time, &time))
            time = 0;
        line += length;
    }
    return start;
}

/* KIND/NAME.NAMESPACE - MESSAGE */
static cJSON *parse_flux_logs(const char *rest)
{
    size_t length = strcspn(rest, SPACES);
    char *kind = arena_slice(tree_arena(), rest, length), *name = strchr(kind, '/'),
         *namespace = strrchr(kind, '.');
    const char *message = after(rest + length, " - ");
    if (!message || !name || !namespace || namespace < name)
        return NULL;
    *name++ = *namespace ++ = '\0';
    cJSON *line = cJSON_CreateObject();
    tree_add_text(line, "controllerKind", kind);
    tree_add_text(line, "name", name);
    tree_add_text(line, "namespace", namespace);
    tree_add_text(line, "msg", message);
    return line;
}

/* MESSAGE {"controller": ...} */
static cJSON *parse_console(const char *rest)
{
    const char *fields = strstr(rest, "{\"controller");
    cJSON *line = fields ? cJSON_Parse(fields) : NULL;
    if (line)
        tree_add_text(line, "msg", arena_slice(tree_arena(), rest, (size_t)(fields - rest)));
    return line;
}

/* A cell of a CSV export doubles each quote. */
static const char *undoubled(const char *text)
{
    char *copy = arena_text(tree_arena(), text), *next = copy;
    for (; *text; text += text[0] == '"' && text[1] == '"' ? 2 : 1)
        *next++ = *text;
    *next = '\0';
    return copy;
}

static bool take_json_in_line(const char *text, const Place *place, const ObjectHandler *handler,
                              Error *error)
{
    const char *next = strchr(strstr(text, "\"{\"\"") ? undoubled(text) : text, '{');
    for (const char *end = next ? next + strlen(next) : NULL; next; next = strchr(next, '{')) {
        REWIND_AT_END(tree_arena());
        const char *start = next;
        const cJSON *object = cJSON_ParseWithLengthOpts(start, (size_t)(end - start), &next, false);
        bool ok = !object || handler_take(handler, object, place, error);
        /* Labels such as {pod="a"} may come before the line. */
        if (!ok || (!object && start[1] == '"'))
            return ok;
        next = GREATER(next, start + 1);
    }
    return true;
}

static const char *without_colours(const char *text)
{
    Buffer plain = {0};
    for (const char *code = NULL; (code = strstr(text, "\033[")); text += *text == 'm') {
        buffer_add(&plain, text, (size_t)(code - text));
        text = code + 2 + strspn(code + 2, "0123456789;");
    }
    buffer_add(&plain, text, strlen(text));
    return buffer_finish(&plain, tree_arena());
}

static bool take_line(const char *text, const Place *place, const ObjectHandler *handler, Error *error)
{
    text = *text != '{' && strchr(text, '\033') ? without_colours(text) : text;
    LineStart start = *text == '{' ? (LineStart){0} : find_time_and_level(text);
    cJSON *line = start.rest ? parse_flux_logs(start.rest) : NULL;
    if (start.rest && !line)
        line = parse_console(start.rest);
    if (!line)
        return take_json_in_line(text, place, handler, error);
    tree_add_text(line, "ts", start.time);
    return handler_take(handler, line, place, error);
}

bool input_read_log_line(const char *text, const Place *place, const ObjectHandler *handler, Error *error)
{
    bool ok = true;
    while (ok && *(text += strspn(text, "\r\n"))) {
        size_t length = strcspn(text, "\r\n");
        REWIND_AT_END(tree_arena());
        ok = take_line(arena_slice(tree_arena(), text, length), place, handler, error);
        text += length;
    }
    return ok;
}

static bool opens_indented_json(const char *line)
{
    line += strspn(line, SPACES "[");
    return *line == '{' && !line[1 + strspn(line + 1, SPACES "\r\n")];
}

/* With `among_objects`, Kubernetes objects that were saved into the same file are read as strictly as ever.
 */
static bool read_lines(Stream *stream, const ObjectHandler *handler, bool among_objects, Error *error)
{
    stream_skip_byte_order_mark(stream);
    for (size_t length = 0; stream_next_line(stream, &length, error);) {
        if (!length)
            return true;
        REWIND_AT_END(tree_arena());
        const char *line = arena_slice(tree_arena(), stream->next, length);
        bool ok = true;
        if (among_objects && after(line, "apiVersion:")) {
            ok = input_read(stream, handler, error);
        } else if (opens_indented_json(line) ||
                   (among_objects && *line == '{' && strstr(line, "\"apiVersion\""))) {
            ok = json_read_document(stream, handler, error);
        } else {
            ok = input_read_log_line(line, &(Place){stream->name, stream->line, false}, handler, error);
            stream_skip(stream, length);
        }
        if (!ok)
            break;
    }
    return false;
}

bool input_read_log(Stream *stream, const ObjectHandler *handler, Error *error)
{
    return read_lines(stream, handler, false, error);
}

static bool starts_like_a_log(Stream *stream)
{
    size_t at_hand = stream_want(stream, PREVIEW_SIZE);
    SCOPED_ARENA arena = {0};
    Words lines =
        words_split(&arena, arena_slice(&arena, stream->next, LESSER(at_hand, PREVIEW_SIZE)), "\r\n");
    bool logged = false, has_objects = false;
    /* Whichever comes first decides: a manifest may quote a log, and a log may be followed by objects. */
    for (size_t i = 0; i < lines.count && !logged && !has_objects; i++) {
        const char *line = lines.items[i], *key = line + strspn(line, SPACES "-{");
        has_objects = after(key, "apiVersion:") || after(key, "kind:") || strstr(line, "\"apiVersion\":") ||
                      strstr(line, "\"kind\":");
        logged = !has_objects && *key != '#' && (strstr(line, "\"ts\"") || find_time_and_level(line).rest);
    }
    return logged;
}

bool input_read_objects_or_log(Stream *stream, const ObjectHandler *handler, Error *error)
{
    return starts_like_a_log(stream) ? read_lines(stream, handler, true, error)
                                     : input_read(stream, handler, error);
}
