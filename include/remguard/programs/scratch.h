/* A temporary folder that only this user can enter. It is made on first use, and is removed however the run
 * ends. A failure to write there ends the run with status 2. */
#pragma once

#include "remguard/base/path.h"

const char *scratch_root(void);
/* A path that is not yet in use: ROOT/PREFIX-NUMBER. */
const char *scratch_path(Arena *arena, const char *prefix);
const char *scratch_folder(Arena *arena, const char *prefix);
void scratch_write(const char *path, const char *text);
void scratch_write_bytes(const char *path, const void *bytes, size_t size);
/* Does nothing if the original can't be read. */
void scratch_copy(const char *path, const char *original);
/* Makes the folders on the way, and replaces a link that is there. */
void scratch_link(Arena *arena, const char *path, const char *target);
void scratch_remove(void);

/* These two work anywhere. The first fails with errno set. */
bool make_folders(Arena *arena, const char *path);
void remove_folder(const char *path);
