/* Changes one setting of a YAML text, and no other byte. */
#pragma once

#include "yaml_nodes.h"

/* What a change puts in place of some bytes. With no text, it can't be made. */
typedef struct {
    size_t start, end;
    const char *text;
} Splice;

/* Sets the value below these keys, making the mappings on the way, in the style of those around them. A NULL
 * value removes the last key. */
Splice splice_setting(Arena *arena, const YamlText *yaml, const YamlNode *mapping, Words keys,
                      const char *value);
/* Appends to the list under a key, which is made if it is missing. `element` is in block style, with its
 * dash. */
Splice splice_element(Arena *arena, const YamlText *yaml, const YamlNode *mapping, const char *key,
                      const char *element);
/* Appends an `add` without its value to a JSON patch. */
Splice splice_operation(Arena *arena, const YamlText *yaml, const YamlNode *operations, const char *path);
/* Gives a scalar that holds a patch its new text. */
Splice splice_patch_text(Arena *arena, const YamlText *yaml, const YamlNode *scalar, const char *text);
/* NULL if it can't be made. */
const char *spliced(Arena *arena, const char *text, Splice splice);
