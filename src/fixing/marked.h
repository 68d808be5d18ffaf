/* YAML as it is written: each node with the bytes that it takes. */
#ifndef REMGUARD_MARKED_H
#define REMGUARD_MARKED_H

#include "remguard/base/text.h"

typedef enum { MARKED_SCALAR, MARKED_MAPPING, MARKED_SEQUENCE, MARKED_ALIAS } MarkedKind;

typedef struct Marked {
    MarkedKind kind;
    size_t start, end; /* with its anchor, and without the space and comments after it */
    size_t line, last_line, column;
    char style;        /* a scalar's first sign, of ' " | and >; a flow collection's bracket; or 0 */
    const char *value; /* "" unless it is a scalar */
    bool is_hidden;    /* as values refer to its anchor */
    const struct Marked *anchored;     /* of an alias */
    LIST_OF(struct Marked *) children; /* a mapping's keys and values take turns */
} Marked;

typedef struct {
    size_t start, line; /* of the line where it begins, which may be that of its --- */
    const Marked *root;
} MarkedDocument;

typedef struct {
    const char *text;
    LIST_OF(size_t) line_starts;
    LIST_OF(MarkedDocument) documents;
} MarkedText;

bool marked_parse(Arena *arena, const char *text, MarkedText *marked);
/* Through an alias. NULL stays NULL. */
const Marked *marked_resolved(const Marked *node);
/* The place of a key among a mapping's children, or their count. */
size_t marked_key_index(const Marked *mapping, const char *key);
/* A mapping's own value for the key, resolved, or NULL. */
const Marked *marked_member(const Marked *mapping, const char *key);
const char *marked_text(const Marked *mapping, const char *key);
/* Where the line break after `offset` is, or the text's end. */
size_t end_of_line(const char *text, size_t offset);
/* "\r\n" or "\n", as the text has it near `offset`. */
const char *line_break_near(const char *text, size_t offset);

#endif
