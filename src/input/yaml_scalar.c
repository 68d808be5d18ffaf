#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include "document.h"

static bool parse_number(const char *text, double *number)
{
    const char *digits = text + (*text == '-' || *text == '+');
    if (!isdigit((unsigned char)digits[*digits == '.']))
        return false;
    char *end = NULL;
    *number = (double)strtoll(text, &end, 0);
    if (*end)
        *number = strtod(text, &end);
    /* A checksum such as 12e4567 is text. */
    return !*end && isfinite(*number);
}

void yaml_resolve_plain(cJSON *scalar)
{
    enum { LONGEST_WORD = 5 };
    const char *text = scalar->valuestring;
    if (parse_number(text, &scalar->valuedouble)) {
        scalar->type = cJSON_Number;
    } else if (!strchr("~nNtTyYoOfF", *text) || strlen(text) > LONGEST_WORD) {
        return;
    } else if (!*text || is_one_of(text, "~ null Null NULL")) {
        scalar->type = cJSON_NULL;
        scalar->valuestring = NULL;
    } else if (is_one_of(text, "true True TRUE yes Yes YES on On ON y Y")) {
        scalar->type = cJSON_True;
    } else if (is_one_of(text, "false False FALSE no No NO off Off OFF n N")) {
        scalar->type = cJSON_False;
    }
}
