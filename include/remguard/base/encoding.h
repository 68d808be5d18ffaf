#pragma once

#include "remguard/base/text.h"

bool base64_decode(const char *text, Buffer *bytes);
const char *sha256_hex(Arena *arena, const char *text);
/* "" if it can't be read. */
const char *sha256_of_file(Arena *arena, const char *path);
