/* kustomize and helm quote whole patches, objects and values in their errors. */
#include "remguard/input/mask.h"
#include "remguard/programs/jobs.h"

enum { LONGEST_FAILURE = 400, LONGEST_QUOTED_NAME = 200 };

/* Where a quotation ends, or else the text. Go prints brackets in a value as they are, so the last counts. */
static const char *closing(const char *open)
{
    const char *next = open + 1, *last_bracket = NULL;
    for (; *next && (*next != *open || strchr("[{", *open)); next++) {
        next += *open == '"' && *next == '\\' && next[1];
        last_bracket = strchr("]}", *next) ? next : last_bracket;
    }
    return last_bracket && strchr("[{", *open) ? last_bracket : next;
}

static bool is_a_name(const char *text, size_t length)
{
    return length <= LONGEST_QUOTED_NAME && strcspn(text, " \\\n{") >= length;
}

static bool opens_content(const char *text, const char *at)
{
    if (*at == '"')
        return !is_a_name(at + 1, (size_t)(closing(at) - at) - 1);
    bool is_go_value = *at == '[' && ((at - text >= 3 && after(at - 3, "map")) || after(at, "[patch: "));
    return *at == '{' || *at == '`' || is_go_value;
}

/* Addresses lose their user and password. */
static const char *without_logins(Arena *arena, const char *text)
{
    Buffer rest = {0};
    for (const char *host = NULL; (host = strstr(text, "://"));) {
        host += strlen("://");
        buffer_add(&rest, text, (size_t)(host - text));
        size_t length = strcspn(host, "@/ \"\n");
        text = host[length] == '@' ? host + length + 1 : host;
    }
    buffer_add(&rest, text, strlen(text));
    return buffer_finish(&rest, arena);
}

const char *failure_masked(Arena *arena, const char *failure)
{
    Buffer line = {0};
    failure = without_logins(arena, failure);
    for (const char *next = failure; *next && line.length < LONGEST_FAILURE;) {
        /* Helm goes on with a message on indented lines. What follows otherwise is a manifest. */
        if (*next == '\n' && next[1] != ' ')
            break;
        if (*next == '\n' || *next == ' ') {
            buffer_add(&line, " ", 1);
            next += 1 + strspn(next + 1, " ");
        } else if (opens_content(failure, next)) {
            buffer_add(&line, "***", 3);
            next = closing(next);
            next += *next != '\0';
        } else {
            const char *end = *next == '"' ? closing(next) : next;
            buffer_add(&line, next, (size_t)(end - next) + (*end != '\0'));
            next = end + (*end != '\0');
        }
    }
    if (line.length >= LONGEST_FAILURE)
        buffer_format(&line, "...");
    return mask_values(arena, buffer_finish(&line, arena));
}
