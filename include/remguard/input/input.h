/* Bytes in, one Kubernetes object at a time out, whether they were JSON or YAML. */
#pragma once

#include <iconv.h>

#include "remguard/base/error.h"
#include "remguard/base/path.h"
#include "remguard/input/tree.h"

enum {
    OBJECT_SIZE_LIMIT = 16 << 20,
    YAML_DEPTH_LIMIT = 256,
    OBJECT_VALUE_LIMIT = 1000000,
};

/* Gets each object, which is gone once it returns. A List's items come first, with their `kind` filled in,
 * and then the List without them. */
typedef struct {
    bool (*take)(void *context, const cJSON *object, const Place *place, Error *error);
    void *context;
    void (*note)(void *context, const cJSON *object); /* in place of `take`, if that can't fail */
    const char *file_name; /* optional: for places, if that is not the file's path */
    bool wants_lines;
    bool keeps_lists_whole;
    bool drops_deep_values; /* in JSON, where they would pass the limit on nesting */
} ObjectHandler;
bool handler_take(const ObjectHandler *handler, const cJSON *object, const Place *place, Error *error);

/* A window on a file, as UTF-8, or on bytes in memory. */
typedef struct {
    const char *name;
    const char *next, *end; /* what is at hand and unread */
    size_t line;            /* that of `next` */
    size_t bytes_read;
    int descriptor, failure;
    bool exhausted;
    Buffer window;
    iconv_t utf16; /* NULL for UTF-8 */
    Buffer undecoded;
} Stream;

/* From now on this file is read from another, or with NULL from itself again. Both names must last. */
void file_read_from(const char *real, const char *replacement);
const char *file_to_read(const char *path);

/* The result turns true once this file is read, here or by kustomize or helm. NULL if it doesn't exist. */
const bool *file_guard(const char *path);
void file_note_read(const char *path);

/* "-" is standard input. The path must outlive what is read from it. */
bool stream_open(Stream *stream, const char *path, Error *error);
Stream stream_of_bytes(const char *name, const char *bytes, size_t length);
/* Returns how many bytes are at hand: fewer than `wanted` only at the end. It may move the window. */
size_t stream_want(Stream *stream, size_t wanted);
void stream_skip(Stream *stream, size_t length);
/* Brings the next line into the window. Its length, with the line break, is 0 at the end. */
bool stream_next_line(Stream *stream, size_t *length, Error *error);
size_t stream_offset(const Stream *stream);
/* Fails if a read did. */
bool stream_close(Stream *stream, Error *error);

/* Single objects, Lists, arrays and streams of documents. */
bool input_read(Stream *stream, const ObjectHandler *handler, Error *error);
bool input_read_bytes(const char *name, const char *bytes, size_t length, const ObjectHandler *handler,
                      Error *error);
/* A log: JSON, indented or after any prefix, the console encoding, or `flux logs`. Other lines are skipped.
 */
bool input_read_log(Stream *stream, const ObjectHandler *handler, Error *error);
bool input_read_log_line(const char *text, const Place *place, const ObjectHandler *handler, Error *error);
/* Reads objects or a log, whichever the stream starts like. */
bool input_read_objects_or_log(Stream *stream, const ObjectHandler *handler, Error *error);

/* Fails for the API server's answer to a failed request, as a saved file or a reply may hold. */
bool refuse_api_error(const cJSON *object, const Place *place, Error *error);
/* Reads one file, and fails if it is standard input and empty. */
bool input_read_file(const char *path, const ObjectHandler *handler,
                     bool (*read)(Stream *, const ObjectHandler *, Error *), Error *error);

typedef struct {
    const char *path;
    const char *obstacle; /* why it can't be read, or NULL */
    bool is_folder;       /* only with an obstacle */
} FolderEntry;
typedef LIST_OF(FolderEntry) FolderEntries;
/* The names directly in the folder, sorted. */
Words folder_names(Arena *arena, const char *folder);
/* Every file below, by name, and last those in folders that links lead to. Sockets, devices and names that
 * start with a dot are passed over. */
FolderEntries folder_entries(Arena *arena, const char *folder);

typedef struct {
    bool (*holds)(const void *context, const char *path);
    const void *context;
} FileFilter;
/* As folder_entries, without the files and folders that `skipped` holds, if it is set. */
FolderEntries folder_entries_but(Arena *arena, const char *folder, FileFilter skipped, bool with_hidden);
