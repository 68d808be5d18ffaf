#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "document.h"

enum { READ_SIZE = 256 << 10, COUNTING_BLOCK = 64 };

bool stream_open(Stream *stream, const char *path, Error *error)
{
    *stream = stream_of_bytes(path_name(path), "", 0);
    stream->exhausted = false;
    stream->descriptor = equal(path, "-") ? STDIN_FILENO : open(path, O_RDONLY | O_CLOEXEC);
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

size_t stream_want(Stream *stream, size_t wanted)
{
    size_t at_hand = (size_t)(stream->end - stream->next);
    if (at_hand >= wanted || stream->exhausted)
        return at_hand;
    Buffer *window = &stream->window;
    buffer_drop_front(window, window->length - at_hand);
    while (window->length < wanted && !stream->exhausted) {
        ssize_t got = read(stream->descriptor, buffer_room(window, READ_SIZE), READ_SIZE);
        if (got > 0) {
            buffer_commit(window, (size_t)got);
            stream->bytes_read += (size_t)got;
        } else if (got == 0 || errno != EINTR) {
            stream->failure = got < 0 ? errno : 0;
            stream->exhausted = true;
        }
    }
    stream->next = window->data;
    stream->end = window->data + window->length;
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
    buffer_free(&stream->window);
    return !stream->failure || FAIL(error, "cannot read %s: %s", stream->name, strerror(stream->failure));
}
