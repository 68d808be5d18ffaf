/* Names of files and folders. */
#pragma once

#include "remguard/base/text.h"

#define STANDARD_INPUT_NAME "standard input"

/* For messages. */
const char *path_name(const char *path);
bool path_is_directory(const char *path);
bool path_is_file(const char *path);
/* "" if it has none. */
const char *path_extension(const char *path);
bool path_has_extension(const char *path, const char *extensions);
const char *path_base(const char *path);
const char *path_folder(Arena *arena, const char *path);
/* `name` goes below `folder` even if it starts with a slash. */
const char *path_join(Arena *arena, const char *folder, const char *name);
/* Without "." and ".." and doubled slashes, by its text alone. "" for the folder where a relative one starts.
 */
const char *path_clean(Arena *arena, const char *path);
/* Absolute and free of links, or NULL if it leads nowhere. */
const char *path_real(Arena *arena, const char *path);
/* The rest of a path that lies in the folder `ancestor`, "" for that itself, and otherwise NULL. */
const char *path_below(const char *path, const char *ancestor);
/* The way from one real path to another. */
const char *path_between(Arena *arena, const char *folder, const char *path);
/* As fnmatch, and a "**" between slashes stands for any number of folders. */
bool path_matches(const char *pattern, const char *path);
