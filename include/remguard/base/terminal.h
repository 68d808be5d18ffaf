/* Colour, and a line of progress on standard error. */
#pragma once

#include <stdio.h>

#include "remguard/base/memory.h"

typedef enum { PLAIN, BOLD, DIM, RED, YELLOW, GREEN, MAGENTA } Colour;

/* Where a report goes. */
typedef struct {
    FILE *file;
    bool coloured;
} Screen;

bool terminal_wants_colour(int descriptor);
/* Escaped, so a line break in the text or the format shows as such. say_line adds a real one. */
void say(const Screen *screen, Colour colour, const char *format, ...) PRINTF_LIKE(3);
void say_line(const Screen *screen, Colour colour, const char *format, ...) PRINTF_LIKE(3);
/* Breaks the text into lines that start at `indent`. The first goes on from `column`. */
void say_wrapped(const Screen *screen, size_t indent, size_t column, const char *text);
void end_line(const Screen *screen);

/* Does nothing unless standard error is a terminal. */
void progress_show(const char *format, ...) PRINTF_LIKE(1);
void progress_clear(void);
