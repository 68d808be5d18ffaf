/* A site is a HelmRelease or a patch of one, which may lie inside the text of other patches. */
#pragma once

#include "remguard/flux/fix.h"

/* The line where the innermost site around this line begins, or 0 if there is none. */
size_t site_line(Arena *arena, const char *text, size_t line);
/* The text with the edit made at that site, or NULL if it can't be. `existing_keys` tells a JSON patch how
 * much of the setting's path the release has. */
const char *site_edited(Arena *arena, const char *text, size_t line, const Edit *edit, size_t existing_keys);
