#include "remguard/base/clock.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include "remguard/base/text.h"

void span_widen(Span *span, Time time)
{
    if (time)
        *span = (Span){span->to ? LESSER(span->from, time) : time, GREATER(span->to, time)};
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec / 1000000;
}

Time clock_now(void)
{
    return read_clock(CLOCK_REALTIME);
}

Duration clock_elapsed(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

/* Takes `width` digits that stay within `most`, and then one of `ends`, if any are given. */
static bool take_number(const char **text, int width, int most, const char *ends, int *number)
{
    for (*number = 0; width > 0; width--, (*text)++) {
        if (!isdigit((unsigned char)**text))
            return false;
        *number = *number * 10 + (**text - '0');
    }
    if (ends && !(**text && strchr(ends, *(*text)++)))
        return false;
    return *number <= most;
}

static bool take_zone(const char *text, Duration *offset)
{
    int hours = 0, minutes = 0;
    char sign = *text++;
    if (sign == '+' || sign == '-') {
        if (!take_number(&text, 2, 23, NULL, &hours))
            return false;
        text += *text == ':'; /* The controller's log leaves the colon out. */
        if (!take_number(&text, 2, 59, NULL, &minutes))
            return false;
    } else if (sign != 'Z' && sign != 'z') {
        return false;
    }
    *offset = (sign == '-' ? -1 : 1) * (hours * HOUR + minutes * MINUTE);
    return *text == '\0';
}

bool time_parse(const char *text, Time *time)
{
    struct tm parts = {0};
    if (!take_number(&text, 4, 9999, "-", &parts.tm_year) || !take_number(&text, 2, 12, "-", &parts.tm_mon) ||
        !take_number(&text, 2, 31, "Tt ", &parts.tm_mday) ||
        !take_number(&text, 2, 23, ":", &parts.tm_hour) || !take_number(&text, 2, 59, ":", &parts.tm_min) ||
        !take_number(&text, 2, 59, NULL, &parts.tm_sec))
        return false;
    Duration fraction = 0, offset = 0;
    if (*text == '.' && isdigit((unsigned char)text[1]))
        for (Duration unit = SECOND / 10; isdigit((unsigned char)*++text); unit /= 10)
            fraction += (*text - '0') * unit;
    if (!take_zone(text, &offset) || parts.tm_mon == 0)
        return false;
    int day = parts.tm_mday;
    parts.tm_year -= 1900;
    parts.tm_mon -= 1;
    Time parsed = timegm(&parts) * SECOND + fraction - offset;
    *time = GREATER(parsed, 0); /* Go's zero time means "not known". */
    return parts.tm_mday == day;
}

/* Go's limit, in milliseconds. */
static const double longest_duration = 9.2e12;

/* Negative if it is no duration. */
static double milliseconds_in(const char *text)
{
    static const struct {
        const char *name;
        double length;
    } units[] = {{"ns", 1e-6}, {"us", 1e-3}, {"µs", 1e-3}, {"ms", 1}, {"s", 1e3}, {"m", 6e4}, {"h", 36e5}};
    double total = 0;
    if (equal(text, "0"))
        return 0;
    do {
        char *end = NULL;
        double number = strtod(text, &end);
        if (end == text || end != text + strspn(text, "0123456789."))
            return -1;
        size_t unit = 0;
        while (!(text = after(end, units[unit].name)))
            if (++unit == COUNT_OF(units))
                return -1;
        total += number * units[unit].length;
    } while (*text);
    return total;
}

bool duration_parse(const char *text, Duration *duration)
{
    double total = milliseconds_in(text);
    if (total < 0 || total > longest_duration)
        return false;
    *duration = (Duration)(total + 0.5);
    return true;
}

bool duration_is_too_long(const char *text)
{
    return milliseconds_in(text) > longest_duration;
}

static __attribute__((format(strftime, 2, 0))) Phrase in_utc(Time time, const char *format)
{
    Phrase phrase;
    struct tm parts = {0};
    time_t seconds = (time_t)(time / SECOND);
    gmtime_r(&seconds, &parts);
    strftime(phrase.text, sizeof phrase.text, format, &parts);
    return phrase;
}

Phrase time_date(Time time)
{
    return in_utc(time, "%Y-%m-%d");
}

Phrase time_of_day(Time time)
{
    return in_utc(time, "%H:%M:%S");
}

Phrase time_text(Time time)
{
    return in_utc(time, "%Y-%m-%dT%H:%M:%SZ");
}

Phrase time_exact(Time time)
{
    Phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%.19s.%03dZ", time_text(time).text, (int)(time % SECOND));
    return phrase;
}

Phrase time_spoken(Time time, Time now)
{
    Phrase phrase;
    bool today = time / DAY == now / DAY;
    snprintf(phrase.text, sizeof phrase.text, "%.8s UTC%s%.10s", time_of_day(time).text, today ? "" : " on ",
             today ? "" : time_date(time).text);
    return phrase;
}

Phrase duration_text(Duration duration)
{
    Phrase phrase = {""};
    char *end = phrase.text;
    const size_t part_size = sizeof phrase.text / 3;
    if (duration >= HOUR)
        end += snprintf(end, part_size, "%" PRId64 "h", duration / HOUR);
    if (duration % HOUR >= MINUTE)
        end += snprintf(end, part_size, "%dm", (int)(duration % HOUR / MINUTE));
    if (duration % MINUTE || duration == 0)
        snprintf(end, part_size, "%gs", (double)(duration % MINUTE) / 1e3);
    return phrase;
}

Phrase duration_rough(Duration duration)
{
    static const Duration lengths[] = {DAY, HOUR, MINUTE, SECOND};
    size_t unit = 0;
    while (unit + 1 < COUNT_OF(lengths) && duration < 2 * lengths[unit])
        unit++;
    Phrase phrase;
    snprintf(phrase.text, sizeof phrase.text, "%" PRId64 "%c", GREATER(duration, 0) / lengths[unit],
             "dhms"[unit]);
    return phrase;
}
