#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "document.h"

enum { READ_SIZE = 256 << 10, COUNTING_BLOCK = 64 };

bool stream_open(Stream *stream, const char *path, Error *error)
{
    *stream = stream_of_bytes(path_name(path), "", 0);
    stream->exhausted = false;
    stream->descriptor = equal(path, "-") ? STDIN_FILENO : open(file_to_read(path), O_RDONLY | O_CLOEXEC);
    return stream->descriptor >= 0 || FAIL(error, "cannot read %s: %s", path, strerror(errno));
}

Stream stream_of_bytes(const char *name, const char *bytes, size_t length)
{
    return (Stream){.name = name,
                    .next = bytes,
                    .end = bytes + length,
                    .line = 1,
                    .descriptor = -1,
                    .exhausted = true,
                    .bytes_read = length};
}

static void fail_reading(Stream *stream, int failure)
{
    stream->failure = failure;
    stream->exhausted = true;
}

/* PowerShell saves as UTF-16, with a byte order mark. */
static void switch_to_utf16(Stream *stream, const char *encoding)
{
    iconv_t decoder = iconv_open("UTF-8", encoding);
    if ((intptr_t)decoder == -1)
        die("this system's iconv cannot decode UTF-16");
    stream->utf16 = decoder;
    stream->undecoded = stream->window;
    stream->window = (Buffer){0};
}

static void decode_utf16(Stream *stream)
{
    size_t left = stream->undecoded.length, size = 2 * left, room = size;
    char *from = stream->undecoded.data, *to = buffer_room(&stream->window, size);
    /* EINVAL is half a character, whose rest comes with the next read. */
    if (iconv(stream->utf16, &from, &left, &to, &room) == (size_t)-1 && errno != EINVAL)
        fail_reading(stream, errno);
    buffer_commit(&stream->window, size - room);
    buffer_drop_front(&stream->undecoded, stream->undecoded.length - left);
}

static void read_more(Stream *stream)
{
    Buffer *window = &stream->window, *target = stream->utf16 ? &stream->undecoded : window;
    size_t before = window->length;
    /* Asking for the end of a small file must not make the buffer grow. */
    size_t size = target->length < READ_SIZE / 2 ? READ_SIZE - target->length : READ_SIZE;
    ssize_t got = read(stream->descriptor, buffer_room(target, size), size);
    if (got == 0 || (got < 0 && errno != EINTR))
        fail_reading(stream, got < 0 ? errno : 0);
    buffer_commit(target, (size_t)GREATER(got, 0));
    if (!stream->bytes_read && (after(window->data, "\xff\xfe") || after(window->data, "\xfe\xff")))
        switch_to_utf16(stream, after(window->data, "\xff") ? "UTF-16LE" : "UTF-16BE");
    if (stream->utf16)
        decode_utf16(stream);
    stream->bytes_read += window->length - before;
}

size_t stream_want(Stream *stream, size_t wanted)
{
    size_t at_hand = (size_t)(stream->end - stream->next);
    if (at_hand >= wanted || stream->exhausted)
        return at_hand;
    Buffer *window = &stream->window;
    buffer_drop_front(window, window->length - at_hand);
    while (window->length < wanted && !stream->exhausted)
        read_more(stream);
    stream->next = buffer_text(window);
    stream->end = stream->next + window->length;
    return window->length;
}

void stream_skip(Stream *stream, size_t length)
{
    const char *next = stream->next, *end = next + length;
    /* Blocks of a fixed size let the compiler use vector instructions. */
    for (; end - next >= COUNTING_BLOCK; next += COUNTING_BLOCK) {
        unsigned char breaks = 0;
        for (int i = 0; i < COUNTING_BLOCK; i++)
            breaks = (unsigned char)(breaks + (next[i] == '\n'));
        stream->line += breaks;
    }
    for (; next < end; next++)
        stream->line += *next == '\n';
    stream->next = end;
}

bool stream_next_line(Stream *stream, size_t *length, Error *error)
{
    for (size_t searched = 0;; searched = *length) {
        *length = stream_want(stream, searched + 1);
        const char *line_break = memchr(stream->next + searched, '\n', *length - searched);
        if (line_break)
            *length = (size_t)(line_break - stream->next) + 1;
        if (*length > OBJECT_SIZE_LIMIT)
            return fail_too_large(&(Place){stream->name, stream->line, false}, error);
        if (line_break || *length == searched)
            return true;
    }
}

size_t stream_offset(const Stream *stream)
{
    return stream->bytes_read - (size_t)(stream->end - stream->next);
}

bool stream_close(Stream *stream, Error *error)
{
    if (stream->descriptor > STDIN_FILENO)
        close(stream->descriptor);
    if (stream->utf16)
        iconv_close(stream->utf16);
    buffer_free(&stream->window);
    buffer_free(&stream->undecoded);
    return !stream->failure || FAIL(error, "cannot read %s: %s", stream->name, strerror(stream->failure));
}
