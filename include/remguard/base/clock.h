/* Times and durations, both in milliseconds, as Kubernetes writes them and as people read them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef int64_t Time; /* since 1970; 0 is "not known" */
typedef int64_t Duration;

#define SECOND INT64_C(1000)
#define MINUTE (60 * SECOND)
#define HOUR (60 * MINUTE)
#define DAY (24 * HOUR)

typedef struct {
    Time from, to;
} Span;

/* Widens the span to hold `time`, if that is known. A zeroed Span is empty. */
void span_widen(Span *span, Time time);

/* Returned by value, so that `time_text(t).text` needs no buffer. */
typedef struct {
    char text[64];
} Phrase;

Time clock_now(void);
/* For time limits: it never steps. */
Duration clock_elapsed(void);

/* RFC 3339, with any zone offset and fraction. */
bool time_parse(const char *text, Time *time);
/* Go's syntax, as in "1h30m" or "1.5s". */
bool duration_parse(const char *text, Duration *duration);
/* Well formed, but past what Go can hold. */
bool duration_is_too_long(const char *text);

Phrase time_text(Time time);              /* 2026-12-25T11:20:07Z */
Phrase time_exact(Time time);             /* 2026-12-25T11:20:07.250Z */
Phrase time_of_day(Time time);            /* 11:20:07 */
Phrase time_date(Time time);              /* 2026-12-25 */
Phrase time_spoken(Time time, Time now);  /* 11:20:07 UTC, and the date unless it is today */
Phrase duration_text(Duration duration);  /* 1h30m */
Phrase duration_rough(Duration duration); /* 90m, as in kubectl's AGE */
