/* Allocation that cannot fail, arenas and growable lists. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, format_index + 1)))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

/* These exit with status 2 when memory runs out. */
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xrealloc(void *memory, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));

/* Many allocations that are released together. A zeroed Arena is empty. */
typedef struct ArenaBlock ArenaBlock;
typedef struct {
    ArenaBlock *block, *spare;
    size_t used;
} Arena;
typedef struct {
    ArenaBlock *block;
    size_t used;
} ArenaMark;

void *arena_take(Arena *arena, size_t size) __attribute__((returns_nonnull));
void *arena_zeroed(Arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
char *arena_slice(Arena *arena, const char *text, size_t length) __attribute__((returns_nonnull));
char *arena_text(Arena *arena, const char *text) __attribute__((returns_nonnull));
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2) __attribute__((returns_nonnull));
ArenaMark arena_mark(const Arena *arena);
void arena_rewind(Arena *arena, ArenaMark mark);
void arena_free(Arena *arena);

/* A local variable that is freed when its block ends. */
#define SCOPED_ARENA __attribute__((cleanup(arena_free))) Arena
/* When the block ends, gives back all that was taken from the arena after this statement. */
#define REWIND_AT_END(arena)                                                                                 \
    __attribute__((cleanup(arena_end_scope), unused)) ArenaScope arena_scope = {arena, arena_mark(arena)}
typedef struct {
    Arena *arena;
    ArenaMark mark;
} ArenaScope;
void arena_end_scope(const ArenaScope *scope);

#define ARENA_NEW(arena, type, count) ((type *)arena_zeroed(arena, count, sizeof(type)))
#define ARENA_COPY(arena, ...)                                                                               \
    ({                                                                                                       \
        __typeof__((void)0, __VA_ARGS__) *copied = arena_zeroed(arena, 1, sizeof *copied);                   \
        *copied = (__VA_ARGS__);                                                                             \
        copied;                                                                                              \
    })

/* A zeroed list is empty. It grows on the heap (PUSH, then free its items) or in an arena (PUSH_IN). */
#define LIST_OF(type)                                                                                        \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }
/* A list that is fixed when the program is built. */
#define TABLE_OF(type)                                                                                       \
    struct {                                                                                                 \
        const type *items;                                                                                   \
        size_t count;                                                                                        \
    }
#define PUSH_IN(arena, list, ...)                                                                            \
    do {                                                                                                     \
        __typeof__(*(list).items) pushed = (__VA_ARGS__);                                                    \
        (list).items = list_make_room(arena, (void *)(list).items, (list).count, &(list).capacity,           \
                                      sizeof(__typeof__(pushed)));                                           \
        (list).items[(list).count++] = pushed;                                                               \
    } while (false)
#define PUSH(list, ...) PUSH_IN(NULL, list, __VA_ARGS__)
#define PUSH_ALL_IN(arena, list, more)                                                                       \
    do {                                                                                                     \
        EACH_OF (each_of_more, more)                                                                         \
            PUSH_IN(arena, list, *each_of_more);                                                             \
    } while (false)
#define PUSH_FORMAT(arena, list, ...) PUSH_IN(arena, list, arena_format(arena, __VA_ARGS__))
#define LAST(list) ((list).items[(list).count - 1])
#define PUSH_ALL(list, more) PUSH_ALL_IN(NULL, list, more)
#define EACH(item, list)                                                                                     \
    for (__typeof__(*(list).items) *item = (list).items; item && item < (list).items + (list).count; item++)
/* For a list of pointers: `item` is the pointer itself, and not its place in the list. */
#define EACH_POINTER(item, list)                                                                             \
    for (__typeof__(*(list).items) *item##_place = (list).items, item = NULL;                                \
         item##_place && item##_place < (list).items + (list).count && (item = *item##_place, true);         \
         item##_place++)
/* EACH for the list that a call returns. The call is made once. */
#define EACH_OF(item, ...)                                                                                   \
    for (__typeof__(*(__VA_ARGS__).items) *item##_end, *item = ({                                            \
             __auto_type returned = (__VA_ARGS__);                                                           \
             item##_end = returned.items ? returned.items + returned.count : NULL;                           \
             returned.items;                                                                                 \
         });                                                                                                 \
         item != item##_end; item++)
/* A pointer to the first item that meets the condition, or NULL. */
#define FIND(item, list, ...)                                                                                \
    ({                                                                                                       \
        __typeof__(*(list).items) *item = (list).items;                                                      \
        while (item && item < (list).items + (list).count && !(__VA_ARGS__))                                 \
            item++;                                                                                          \
        item &&item < (list).items + (list).count ? item : NULL;                                             \
    })
#define ANY(item, list, ...) (FIND(item, list, __VA_ARGS__) != NULL)
/* Stops at the first item that fails. */
#define ALL(item, list, ...) (!ANY(item, list, !(__VA_ARGS__)))
/* A new list of the items that meet the condition. */
#define FILTER(arena, item, list, ...)                                                                       \
    ({                                                                                                       \
        __typeof__((void)0, list) filtered = {0};                                                            \
        EACH (item, list)                                                                                    \
            if (__VA_ARGS__)                                                                                 \
                PUSH_IN(arena, filtered, *item);                                                             \
        filtered;                                                                                            \
    })
#define COUNT_IF(item, list, ...)                                                                            \
    ({                                                                                                       \
        size_t counted = 0;                                                                                  \
        EACH (item, list)                                                                                    \
            counted += (bool)(__VA_ARGS__);                                                                  \
        counted;                                                                                             \
    })
/* Keeps the order of the rest. The optional last argument is a statement to run for each removed item. */
#define REMOVE_IF(item, list, condition, ...)                                                                \
    do {                                                                                                     \
        size_t remaining = 0;                                                                                \
        EACH (item, list) {                                                                                  \
            if (condition) {                                                                                 \
                __VA_ARGS__;                                                                                 \
            } else {                                                                                         \
                (list).items[remaining++] = *item;                                                           \
            }                                                                                                \
        }                                                                                                    \
        (list).count = remaining;                                                                            \
    } while (false)
/* The greatest value that the expression has for any item, and at least 0. */
#define GREATEST(type, item, list, ...)                                                                      \
    ({                                                                                                       \
        type greatest = 0;                                                                                   \
        EACH (item, list) {                                                                                  \
            type candidate = (__VA_ARGS__);                                                                  \
            greatest = GREATER(greatest, candidate);                                                         \
        }                                                                                                    \
        greatest;                                                                                            \
    })
#define SORT(list, compare)                                                                                  \
    list_sort((void *)(list).items, (list).count, sizeof(__typeof__(*(list).items)), compare)

/* EACH, FIND and ANY for an array. */
#define EACH_ROW(row, table) for (__typeof__(*(table)) *row = (table); row < (table) + COUNT_OF(table); row++)
#define FIND_ROW(row, table, ...)                                                                            \
    ({                                                                                                       \
        __typeof__(*(table)) *row = (table);                                                                 \
        while (row < (table) + COUNT_OF(table) && !(__VA_ARGS__))                                            \
            row++;                                                                                           \
        row < (table) + COUNT_OF(table) ? row : NULL;                                                        \
    })

#define ANY_ROW(row, table, ...) (FIND_ROW(row, table, __VA_ARGS__) != NULL)

void *list_make_room(Arena *arena, void *items, size_t count, size_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));
void list_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *));

typedef LIST_OF(const char *) Words;
