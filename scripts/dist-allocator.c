/* libyaml allocates four short strings for each scalar, and musl's malloc is slow at that. The static builds
 * compile libyaml with these in place of the C library's functions. Not for threads. */
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

void *recycling_malloc(size_t size);
void *recycling_realloc(void *memory, size_t size);
void recycling_free(void *memory);
char *recycling_strdup(const char *text);

/* All small blocks have this capacity, so any spare will do and a short string grows in place. */
enum { SMALL_CAPACITY = 256 };

typedef struct Block {
    size_t capacity;
    struct Block *next_spare;
    _Alignas(max_align_t) char bytes[];
} Block;

static Block *spares;

static Block *block_of(void *memory)
{
    return (Block *)((char *)memory - offsetof(Block, bytes));
}

static void *resize(Block *block, size_t capacity)
{
    if (capacity > SIZE_MAX - sizeof *block)
        return NULL;
    Block *resized = realloc(block, sizeof *block + capacity);
    if (!resized)
        return NULL;
    resized->capacity = capacity;
    return resized->bytes;
}

void *recycling_malloc(size_t size)
{
    if (size > SMALL_CAPACITY)
        return resize(NULL, size);
    if (!spares)
        return resize(NULL, SMALL_CAPACITY);
    Block *block = spares;
    spares = block->next_spare;
    return block->bytes;
}

void *recycling_realloc(void *memory, size_t size)
{
    if (!memory)
        return recycling_malloc(size);
    Block *block = block_of(memory);
    return size <= block->capacity ? memory : resize(block, size);
}

void recycling_free(void *memory)
{
    if (!memory)
        return;
    Block *block = block_of(memory);
    if (block->capacity == SMALL_CAPACITY) {
        block->next_spare = spares;
        spares = block;
    } else {
        free(block);
    }
}

char *recycling_strdup(const char *text)
{
    size_t size = strlen(text) + 1;
    char *copy = recycling_malloc(size);
    return copy ? memcpy(copy, text, size) : NULL;
}
