/* YAML as it is written: each node with the bytes that it takes. */
#pragma once

#include "remguard/base/text.h"

typedef enum { NODE_SCALAR, NODE_MAPPING, NODE_SEQUENCE, NODE_ALIAS } YamlKind;

typedef struct YamlNode {
    YamlKind kind;
    size_t start, end; /* with its anchor, and without the space and comments after it */
    size_t line, last_line, column;
    char style;        /* a scalar's first sign, of ' " | and >; a flow collection's bracket; or 0 */
    const char *value; /* "" unless it is a scalar */
    bool is_hidden;    /* as values refer to its anchor */
    const struct YamlNode *anchored;     /* of an alias */
    LIST_OF(struct YamlNode *) children; /* a mapping's keys and values take turns */
} YamlNode;

typedef struct {
    size_t start, line; /* of the line where it begins, which may be that of its --- */
    const YamlNode *root;
} YamlDocument;

typedef struct {
    const char *text;
    LIST_OF(size_t) line_starts;
    LIST_OF(YamlDocument) documents;
} YamlText;

bool yaml_text_parse(Arena *arena, const char *text, YamlText *yaml);
/* Through an alias. NULL stays NULL. */
const YamlNode *node_resolved(const YamlNode *node);
/* The place of a key among a mapping's children, or their count. */
size_t node_key_index(const YamlNode *mapping, const char *key);
/* A mapping's own value for the key, resolved, or NULL. */
const YamlNode *node_member(const YamlNode *mapping, const char *key);
const char *node_text(const YamlNode *mapping, const char *key);
/* Where the line break after `offset` is, or the text's end. */
size_t end_of_line(const char *text, size_t offset);
/* "\r\n" or "\n", as the text has it near `offset`. */
const char *line_break_near(const char *text, size_t offset);
