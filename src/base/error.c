#include "remguard/base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#include "remguard/base/escape.h"
#include "remguard/base/terminal.h"

void error_set(Error *error, const Place *place, const char *format, ...)
{
    /* Built aside, as the arguments may hold the error's present text. */
    Error made = {.line = place ? place->line : 0};
    int used = 0;
    if (place && place->line)
        used = snprintf(made.text, sizeof made.text, "%.900s:%zu: ", place->file, place->line);
    else if (place)
        used = snprintf(made.text, sizeof made.text, "%.900s: ", place->file);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.text + used, sizeof made.text - (size_t)used, format, arguments);
    va_end(arguments);
    *error = made;
}

void diagnose(const char *format, ...)
{
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    progress_clear();
    escape_between(stderr, FOR_TERMINAL, "remguard: ", text, "\n");
}

void die(const char *reason)
{
    diagnose("%s", reason);
    _Exit(EXIT_CANNOT_JUDGE);
}
