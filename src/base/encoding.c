#include "remguard/base/encoding.h"

#include <limits.h>
#include <sha2.h>

bool base64_decode(const char *text, Buffer *bytes)
{
    static const char alphabet[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    unsigned char values[UCHAR_MAX + 1] = {0}; /* one more than the digit's, so that 0 is no digit */
    for (unsigned char i = 0; alphabet[i]; i++)
        values[(unsigned char)alphabet[i]] = (unsigned char)(i + 1);
    char *start = buffer_room(bytes, strlen(text)), *next = start;
    unsigned bits = 0, held = 0;
    for (; *text; text++) {
        unsigned value = values[(unsigned char)*text];
        if (!value && !strchr("=\r\n ", *text))
            return false;
        if (!value)
            continue;
        bits = (bits << 6 | (value - 1)) & 0xffff;
        if ((held += 6) >= 8)
            *next++ = (char)(bits >> (held -= 8));
    }
    buffer_commit(bytes, (size_t)(next - start));
    return true;
}

const char *sha256_hex(Arena *arena, const char *text)
{
    return SHA256Data((const uint8_t *)text, strlen(text), arena_take(arena, SHA256_DIGEST_STRING_LENGTH));
}

const char *sha256_of_file(Arena *arena, const char *path)
{
    return or_else(SHA256File(path, arena_take(arena, SHA256_DIGEST_STRING_LENGTH)), "");
}
