#include "remguard/base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), wanted = strlen(suffix);
    return length >= wanted && equal(text + length - wanted, suffix);
}

bool is_one_of(const char *word, const char *words)
{
    size_t length = strlen(word);
    while (*words) {
        size_t span = strcspn(words, " ");
        if (span == length && memcmp(words, word, length) == 0)
            return true;
        words += span + (words[span] == ' ');
    }
    return false;
}

bool is_kubernetes_name(const char *word, const char *also, size_t longest)
{
    size_t length = 0;
    while (word[length] && (strchr(LOWER_CASE DIGITS "-", word[length]) || strchr(also, word[length])))
        length++;
    return length && !word[length] && length <= longest && !strchr("-.", word[0]) &&
           !strchr("-.", word[length - 1]);
}

bool words_contain(const Words *words, const char *word)
{
    return ANY(known, *words, equal(*known, word));
}

void words_add_once(Arena *arena, Words *words, const char *word)
{
    if (!words_contain(words, word))
        PUSH_IN(arena, *words, word);
}

Words words_split(Arena *arena, const char *text, const char *separators)
{
    Words words = {0};
    while (*(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        PUSH_IN(arena, words, arena_slice(arena, text, length));
        text += length;
    }
    return words;
}

const char *words_join(Arena *arena, const Words *words, const char *separator)
{
    Buffer joined = {0};
    EACH (word, *words)
        buffer_format(&joined, "%s%s", word == words->items ? "" : separator, *word);
    return buffer_finish(&joined, arena);
}

const char *words_prose(Arena *arena, const Words *words, size_t most)
{
    Buffer prose = {0};
    size_t shown = LESSER(words->count, most);
    for (size_t i = 0; i < shown; i++) {
        const char *joint = i + 1 == words->count ? " and " : ", ";
        buffer_format(&prose, "%s%s", i ? joint : "", words->items[i]);
    }
    if (shown < words->count)
        buffer_format(&prose, " and %zu more", words->count - shown);
    return buffer_finish(&prose, arena);
}

const char *plural(int64_t count)
{
    return count == 1 ? "" : "s";
}

/* FNV-1a. */
uint64_t hash_text(uint64_t seed, const char *text)
{
    const uint64_t prime = 0x100000001b3U;
    uint64_t hash = (seed ^ 0xcbf29ce484222325U) * prime;
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * prime;
    return hash;
}

char *buffer_room(Buffer *buffer, size_t extra)
{
    if (!buffer->data || buffer->capacity - buffer->length <= extra) {
        buffer->capacity = GREATER(2 * buffer->capacity, buffer->length + extra + 1);
        buffer->data = xrealloc(buffer->data, buffer->capacity);
        buffer->data[buffer->length] = '\0';
    }
    return buffer->data + buffer->length;
}

void buffer_commit(Buffer *buffer, size_t written)
{
    buffer->length += written;
    buffer->data[buffer->length] = '\0';
}

void buffer_add(Buffer *buffer, const char *bytes, size_t length)
{
    memcpy(buffer_room(buffer, length), bytes, length);
    buffer_commit(buffer, length);
}

void buffer_format(Buffer *buffer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t length = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    va_start(arguments, format);
    vsnprintf(buffer_room(buffer, length), length + 1, format, arguments);
    va_end(arguments);
    buffer_commit(buffer, length);
}

void buffer_drop_front(Buffer *buffer, size_t length)
{
    if (length == 0)
        return;
    buffer->length -= length;
    memmove(buffer->data, buffer->data + length, buffer->length + 1);
}

const char *buffer_text(const Buffer *buffer)
{
    return or_else(buffer->data, "");
}

const char *buffer_finish(Buffer *buffer, Arena *arena)
{
    const char *text = arena_text(arena, buffer_text(buffer));
    buffer_free(buffer);
    return text;
}

void buffer_free(Buffer *buffer)
{
    free(buffer->data);
    *buffer = (Buffer){0};
}
