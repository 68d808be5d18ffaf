/* Label and field selectors for the server. */
#include <ctype.h>

#include "remguard/cluster/feeds.h"

static bool is_label_value(const char *value)
{
    enum { LONGEST = 63 };
    size_t length = strspn(value, ALPHANUMERIC "-_.");
    return isalnum((unsigned char)*value) && length <= LONGEST && !value[length] &&
           isalnum((unsigned char)value[length - 1]);
}

const char *selector_for_any_of(Arena *arena, const char *key, const Words *values)
{
    /* Proxies often refuse a request line of over 8 KiB. */
    enum { LONGEST = 2000 };
    size_t length = 0;
    EACH (value, *values)
        if (!is_label_value(*value) || (length += strlen(*value) + 1) > LONGEST)
            return NULL;
    return arena_format(arena, "%s in (%s)", key, words_join(arena, values, ","));
}

const char *selectors_joined(Arena *arena, const char *first, const char *second)
{
    return first && second ? arena_format(arena, "%s,%s", first, second) : or_else(first, second);
}
