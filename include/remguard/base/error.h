/* Inner code fills an Error and returns false; only command code prints it. */
#pragma once

#include "remguard/base/memory.h"

typedef enum { EXIT_NOTHING_FOUND = 0, EXIT_FOUND = 1, EXIT_CANNOT_JUDGE = 2 } ExitStatus;

/* What a check or a lint comes to. Of several, the greatest stands. Commands turn it into an exit status. */
typedef enum { CONCLUSION_PASSED, CONCLUSION_UNDECIDED, CONCLUSION_FOUND } Conclusion;

/* Where something was read. */
typedef struct {
    const char *file;
    size_t line;     /* from 1; 0 where the input has no lines to speak of */
    bool open_ended; /* block YAML, which still parses when its end is missing */
} Place;

typedef struct {
    char text[2048];
    size_t line;
    bool cut_short; /* the input ended in the middle of a value */
} Error;

void error_set(Error *error, const Place *place, const char *format, ...) PRINTF_LIKE(3);
/* For a call whose failure needs no words. */
#define IGNORED_ERROR (&(Error){0})
#define FAIL_AT(error, place, ...) (error_set(error, place, __VA_ARGS__), false)
#define FAIL(error, ...) FAIL_AT(error, NULL, __VA_ARGS__)

/* One line on standard error, safe for a terminal. */
void diagnose(const char *format, ...) PRINTF_LIKE(1);
_Noreturn void die(const char *reason);
