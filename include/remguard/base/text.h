/* Strings and a growable buffer. */
#pragma once

#include <stdint.h>
#include <string.h>

#include "remguard/base/memory.h"

#define DIGITS "0123456789"
#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"
#define ALPHANUMERIC LOWER_CASE "ABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS

static inline bool equal(const char *a, const char *b)
{
    return a[0] == b[0] && (!a[0] || (a[1] == b[1] && strcmp(a, b) == 0));
}

/* What follows `prefix`, or NULL if `text` starts otherwise. */
static inline const char *after(const char *text, const char *prefix)
{
    size_t length = strlen(prefix);
    return strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

static inline const char *or_else(const char *text, const char *if_null)
{
    return text ? text : if_null;
}

bool ends_with(const char *text, const char *suffix);
/* Whether `word` is one of the space-separated `words`. */
bool is_one_of(const char *word, const char *words);
enum { LONGEST_LABEL = 63, LONGEST_NAME = 253 };
/* Whether it has only lower-case letters, digits, dashes and the characters of `also`, and no dash or dot at
 * an end. */
bool is_kubernetes_name(const char *word, const char *also, size_t longest);
bool words_contain(const Words *words, const char *word);
void words_add_once(Arena *arena, Words *words, const char *word);
/* Empty pieces are left out. */
Words words_split(Arena *arena, const char *text, const char *separators);
const char *words_join(Arena *arena, const Words *words, const char *separator);
/* The usual `most`, for a list in the middle of a sentence. */
enum { FEW_NAMED = 3 };
/* "a", "a and b", "a, b and 3 more". */
const char *words_prose(Arena *arena, const Words *words, size_t most);
const char *plural(int64_t count);
uint64_t hash_text(uint64_t seed, const char *text);

/* `data` is NUL-terminated once anything was added. A zeroed Buffer is empty. */
typedef struct {
    char *data;
    size_t length, capacity;
} Buffer;

/* Returns where `extra` more bytes can be written; buffer_commit then counts those that were. */
char *buffer_room(Buffer *buffer, size_t extra);
void buffer_commit(Buffer *buffer, size_t written);
void buffer_add(Buffer *buffer, const char *bytes, size_t length);
void buffer_format(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2);
void buffer_drop_front(Buffer *buffer, size_t length);
const char *buffer_text(const Buffer *buffer);
/* Moves the text into the arena and leaves the buffer empty. */
const char *buffer_finish(Buffer *buffer, Arena *arena);
void buffer_free(Buffer *buffer);
#define SCOPED_BUFFER __attribute__((cleanup(buffer_free))) Buffer
