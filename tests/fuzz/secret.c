/* Helm's release Secret: the input as data.release, and as the JSON that is packed into it. */
#define ZLIB_CONST
#include <zlib.h>

#include "fuzz.h"

static const char *base64(const unsigned char *bytes, size_t size)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    char *text = ARENA_NEW(tree_arena(), char, 2 * size + 1);
    for (size_t bit = 0; bit < 8 * size; bit += 6) {
        unsigned pair = (unsigned)bytes[bit / 8] << 8 | (bit / 8 + 1 < size ? bytes[bit / 8 + 1] : 0U);
        text[bit / 6] = digits[pair >> (10 - bit % 8) & 63];
    }
    return text;
}

static const char *packed(const uint8_t *data, size_t size)
{
    size_t room = 2 * size + 100;
    unsigned char *gzip = arena_take(tree_arena(), room);
    z_stream stream = {.next_in = data, .avail_in = (uInt)size, .next_out = gzip, .avail_out = (uInt)room};
    deflateInit2(&stream, Z_NO_COMPRESSION, Z_DEFLATED, 16 + MAX_WBITS, 1, Z_DEFAULT_STRATEGY);
    deflate(&stream, Z_FINISH);
    deflateEnd(&stream);
    const char *stored = base64(gzip, stream.total_out);
    return base64((const unsigned char *)stored, strlen(stored));
}

static void lint_secret(const char *release)
{
    cJSON *secret = cJSON_CreateObject();
    tree_add_text(cJSON_AddObjectToObject(secret, "data"), "release", release);
    lint_chart(chart_from_secret(&(ResourceTable){0}, secret, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fuzz_begin();
    lint_secret(arena_slice(tree_arena(), (const char *)data, size));
    lint_secret(packed(data, size));
    return 0;
}
