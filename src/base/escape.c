#include "remguard/base/escape.h"

#include <stdarg.h>
#include <stdlib.h>

#include "remguard/base/error.h"
#include "remguard/base/text.h"

enum { REPLACEMENT_CHARACTER = 0xfffd, ESCAPE_WIDTH = 6 };

typedef struct {
    uint32_t code;
    size_t length;
    bool printable;
} Character;

static bool is_printable(uint32_t code)
{
    bool control = code < 0x20 || (code >= 0x7f && code <= 0x9f);
    bool reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
    return !control && !reorders && code != 0xfffe && code != 0xffff;
}

/* mbrtowc would make the result depend on the locales that a machine has. */
static Character next_character(const char *text)
{
    static const uint32_t least_code[] = {0, 0, 0x80, 0x800, 0x10000};
    const Character broken = {REPLACEMENT_CHARACTER, 1, false};
    uint32_t code = (unsigned char)*text;
    if (code < 0x80)
        return (Character){code, 1, is_printable(code)};
    if (code < 0xc2 || code > 0xf4)
        return broken;
    size_t length = 2U + (code >= 0xe0) + (code >= 0xf0);
    code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        uint32_t byte = (unsigned char)text[i];
        if ((byte & 0xc0) != 0x80)
            return broken;
        code = code << 6 | (byte & 0x3f);
    }
    if (code < least_code[length] || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return broken;
    return (Character){code, length, is_printable(code)};
}

static const char *const special_characters[] = {
    [FOR_TERMINAL] = "",        [FOR_XML] = "&<>\"'",          [FOR_MARKDOWN] = "\\`*_[]<>&|~#!$@:",
    [FOR_GITHUB_MESSAGE] = "%", [FOR_GITHUB_PROPERTY] = "%:,", [FOR_PRINTED_JSON] = "",
};

static void write_special(FILE *out, Destination destination, const char *text)
{
    if (destination == FOR_GITHUB_MESSAGE || destination == FOR_GITHUB_PROPERTY)
        fprintf(out, "%%%02X", (unsigned)*text);
    else if (destination == FOR_MARKDOWN && *text == ':' && text[1] != '/')
        fputc(':', out); /* It starts a link only before a slash. */
    else if (destination == FOR_MARKDOWN && !strchr("<>&", *text))
        fprintf(out, "\\%c", *text);
    else if (strchr("<>&", *text))
        fputs(*text == '&' ? "&amp;" : (*text == '<' ? "&lt;" : "&gt;"), out);
    else
        fprintf(out, "&#%d;", *text);
}

void escape(FILE *out, Destination destination, const char *text)
{
    const char *special = special_characters[destination], *unwritten = text;
    while (*text) {
        Character character = next_character(text);
        bool plain = character.printable && !(*special && strchr(special, *text));
        if (!plain) {
            fwrite(unwritten, 1, (size_t)(text - unwritten), out);
            unwritten = text + character.length;
            if (character.printable)
                write_special(out, destination, text);
            else
                fprintf(out, "\\u%04x", (unsigned)character.code);
        }
        text += character.length;
    }
    fputs(unwritten, out);
}

void escape_between(FILE *out, Destination destination, const char *before, const char *text, const char *end)
{
    fputs(before, out);
    escape(out, destination, text);
    fputs(end, out);
}

void escape_lines(FILE *out, Destination destination, const char *line_break, const Words *lines)
{
    EACH (line, *lines)
        escape_between(out, destination, line_break, *line, "");
}

void escape_arguments(FILE *out, Destination destination, const char *format, va_list arguments)
{
    char *text = NULL;
    if (vasprintf(&text, format, arguments) < 0)
        die("out of memory");
    escape(out, destination, text);
    free(text);
}

void escape_format(FILE *out, Destination destination, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    escape_arguments(out, destination, format, arguments);
    va_end(arguments);
}

size_t escaped_width(const char *text)
{
    size_t width = 0;
    while (*text) {
        Character character = next_character(text);
        width += character.printable ? 1 : ESCAPE_WIDTH;
        text += character.length;
    }
    return width;
}

#define UNRESERVED ALPHANUMERIC "-._"

const char *quote_for_shell(Arena *arena, const char *word)
{
    if (*word && !word[strspn(word, UNRESERVED "/:=@,+")])
        return word;
    Buffer quoted = {0};
    for (const char *c = word; *c; c++)
        buffer_format(&quoted, *c == '\'' ? "'\\%c'" : "%c", *c);
    return arena_format(arena, "'%s'", buffer_finish(&quoted, arena));
}

const char *quote_for_url(Arena *arena, const char *text, const char *kept)
{
    Buffer quoted = {0};
    for (; *text; text++)
        buffer_format(&quoted, strchr(UNRESERVED, *text) || strchr(kept, *text) ? "%c" : "%%%02X",
                      (unsigned char)*text);
    return buffer_finish(&quoted, arena);
}
