/* Text from a cluster stays text wherever it is written. */
#pragma once

#include <stdarg.h>
#include <stdio.h>

#include "remguard/base/memory.h"

typedef enum {
    FOR_TERMINAL,
    FOR_XML, /* and HTML, in text and in quoted attributes */
    FOR_MARKDOWN,
    FOR_GITHUB_MESSAGE,
    FOR_GITHUB_PROPERTY,
    FOR_PRINTED_JSON, /* cJSON's output, which may still hold broken UTF-8 and C1 controls */
} Destination;

/* Control characters, direction overrides and broken UTF-8 become visible escapes everywhere. */
void escape(FILE *out, Destination destination, const char *text);
/* Only `text` is escaped. */
void escape_between(FILE *out, Destination destination, const char *before, const char *text,
                    const char *end);
/* Writes `line_break` before each line. */
void escape_lines(FILE *out, Destination destination, const char *line_break, const Words *lines);
void escape_format(FILE *out, Destination destination, const char *format, ...) PRINTF_LIKE(3);
void escape_arguments(FILE *out, Destination destination, const char *format, va_list arguments)
    __attribute__((format(printf, 3, 0)));
/* The number of characters that `text` takes in a terminal. */
size_t escaped_width(const char *text);

const char *quote_for_shell(Arena *arena, const char *word);
/* Percent-encodes all but unreserved characters and those in `kept`. */
const char *quote_for_url(Arena *arena, const char *text, const char *kept);
