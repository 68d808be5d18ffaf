/* Masking: the input as a message. Masking it again must change nothing. */
#include <stdlib.h>

#include "remguard/base/text.h"
#include "remguard/input/mask.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* Not in the arena, where a read past the end would go unseen. */
    char *message = xcalloc(size + 1, 1);
    memcpy(message, data, size);
    Arena arena = {0};
    const char *masked = mask_values(&arena, message);
    if (!equal(mask_values(&arena, masked), masked))
        abort();
    arena_free(&arena);
    free(message);
    return 0;
}
