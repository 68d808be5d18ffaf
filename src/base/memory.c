#include "remguard/base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "remguard/base/error.h"

/* AddressSanitizer sees into an arena only if it is told which bytes are handed out. */
#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#include <sanitizer/asan_interface.h>
#define RED_ZONE 8
#endif
#endif
#ifndef RED_ZONE
#define RED_ZONE 0
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)0)
#endif

enum { FIRST_BLOCK_SIZE = 1000, LARGEST_BLOCK_SIZE = 1 << 20, ALIGNMENT = 8 };

struct ArenaBlock {
    ArenaBlock *previous;
    size_t size;
    char bytes[];
};

static void *checked(void *memory)
{
    if (!memory)
        die("out of memory");
    return memory;
}

void *xcalloc(size_t count, size_t size)
{
    return checked(calloc(count ? count : 1, size));
}

void *xrealloc(void *memory, size_t size)
{
    return checked(realloc(memory, size));
}

char *xstrdup(const char *text)
{
    return checked(strdup(text));
}

static __attribute__((noinline)) void add_block(Arena *arena, size_t needed)
{
    ArenaBlock *block = arena->spare;
    if (block && block->size >= needed) {
        arena->spare = block->previous;
    } else {
        size_t size = arena->block ? LESSER(2 * arena->block->size, LARGEST_BLOCK_SIZE) : FIRST_BLOCK_SIZE;
        size = GREATER(size, needed);
        /* A spare that is too small makes way, so that spares can't pile up. */
        if (block)
            arena->spare = block->previous;
        free(block);
        block = xrealloc(NULL, sizeof *block + size);
        block->size = size;
        ASAN_POISON_MEMORY_REGION(block->bytes, size);
    }
    block->previous = arena->block;
    arena->block = block;
    arena->used = 0;
}

void *arena_take(Arena *arena, size_t size)
{
    size_t padded = (size + RED_ZONE + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->block || arena->block->size - arena->used < padded)
        add_block(arena, padded);
    void *memory = arena->block->bytes + arena->used;
    arena->used += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_zeroed(Arena *arena, size_t count, size_t size)
{
    return memset(arena_take(arena, count * size), 0, count * size);
}

char *arena_slice(Arena *arena, const char *text, size_t length)
{
    char *copy = memcpy(arena_take(arena, length + 1), text, length);
    copy[length] = '\0';
    return copy;
}

char *arena_text(Arena *arena, const char *text)
{
    return arena_slice(arena, text, strlen(text));
}

char *arena_format(Arena *arena, const char *format, ...)
{
    char *text = NULL;
    va_list arguments;
    va_start(arguments, format);
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    char *copy = arena_slice(arena, checked(length < 0 ? NULL : text), (size_t)length);
    free(text);
    return copy;
}

ArenaMark arena_mark(const Arena *arena)
{
    return (ArenaMark){arena->block, arena->used};
}

void arena_rewind(Arena *arena, ArenaMark mark)
{
    while (arena->block != mark.block) {
        ArenaBlock *block = arena->block;
        arena->block = block->previous;
        block->previous = arena->spare;
        arena->spare = block;
        ASAN_POISON_MEMORY_REGION(block->bytes, block->size);
    }
    ASAN_POISON_MEMORY_REGION(mark.block ? mark.block->bytes + mark.used : NULL,
                              mark.block ? mark.block->size - mark.used : 0);
    arena->used = mark.used;
}

void arena_end_scope(const ArenaScope *scope)
{
    arena_rewind(scope->arena, scope->mark);
}

void arena_free(Arena *arena)
{
    arena_rewind(arena, (ArenaMark){0});
    while (arena->spare) {
        ArenaBlock *block = arena->spare;
        arena->spare = block->previous;
        free(block);
    }
}

void *list_make_room(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
{
    if (items && count < *capacity)
        return items;
    *capacity = GREATER(2 * count, 2);
    if (!arena)
        return xrealloc(items, *capacity * item_size);
    void *moved = arena_take(arena, *capacity * item_size);
    return items ? memcpy(moved, items, count * item_size) : moved;
}

void list_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *))
{
    if (count > 1)
        qsort(items, count, item_size, compare);
}
