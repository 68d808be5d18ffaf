/* Where a value in a message starts and ends. */
#pragma once

#include <stdbool.h>

#define BLANKS " \t\n\v\f\r"

/* A zeroed TextRange is no value. One whose end can't be found runs to the end of the message. */
typedef struct {
    const char *start, *end;
} TextRange;

/* Not isalnum, which depends on the locale. */
static inline bool is_letter_or_digit(char c)
{
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9');
}

/* A value printed raw, so that nothing shows its end but the last `tail`, if there is one. */
TextRange range_of_raw(const char *start, const char *tail);
/* A value in the syntax of JSON or Go, which escapes what it quotes. Anything else is taken to be raw. */
TextRange range_of_literal(const char *start);
/* A parameter's value, as in a URL's query. */
TextRange range_of_parameter(const char *start);
/* The user and password of a URL, given what follows its "://". */
TextRange range_of_credentials(const char *start);
/* An object, list or map that starts here, whatever words lead to it. `before` is the preceding byte. */
TextRange range_of_object(const char *start, char before);
/* A repeat of an earlier value, with or without its quotes. */
TextRange range_of_repeat(const char *start, TextRange value);
