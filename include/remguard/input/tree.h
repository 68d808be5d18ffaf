/* The one form that JSON and YAML are read into: cJSON nodes, allocated from a shared arena.
 * Nothing is deleted node by node: take a mark, and rewind to it. */
#pragma once

#include <cJSON.h>
#include <stdio.h>

#include "remguard/base/memory.h"

Arena *tree_arena(void);
/* Must come before the first use of cJSON. */
void tree_setup(void);

/* Case-sensitive, and NULL for anything that isn't there. */
const cJSON *tree_member(const cJSON *object, const char *key);
/* A member of a member, by a path such as "spec.template.spec". */
const cJSON *tree_at(const cJSON *object, const char *path);
/* The text there, or "" for anything else. For what the verdict needs, see field.h. */
const char *tree_text(const cJSON *object, const char *path);

/* A node's line is kept in cJSON's otherwise unused `valueint`. JSON has lines only where a handler asks. */
static inline size_t tree_line(const cJSON *node)
{
    return node && node->valueint > 0 ? (size_t)node->valueint : 0;
}
void tree_set_line(cJSON *node, size_t line);
/* Where the lines of a literal block (|) start, kept in `valuedouble`. 0 for any other text. */
static inline size_t tree_block_line(const cJSON *node)
{
    return cJSON_IsString(node) ? (size_t)node->valuedouble : 0;
}

/* cJSON_Compare takes twice as long for each level of depth. Two NULLs are equal. */
bool tree_equal(const cJSON *a, const cJSON *b);
/* As compact JSON. "" for NULL. */
const char *tree_printed(const cJSON *node);
/* A deep copy in another arena, with its lines. NULL stays NULL. */
cJSON *tree_clone(Arena *arena, const cJSON *node);
/* Adds the member, or replaces the one of that name. */
void tree_put(cJSON *object, const char *key, cJSON *value);
/* The member that is an object, which is made if it is missing or something else. */
cJSON *tree_object_at(cJSON *object, const char *key);

/* NULL becomes null. */
void tree_add_text(cJSON *object, const char *key, const char *text);
cJSON *tree_append_object(cJSON *array);

#define EACH_CHILD(item, node) for (const cJSON *item = tree_first_child(node); item; item = item->next)
/* The first child that meets the condition, or NULL. */
#define FIND_CHILD(item, node, ...)                                                                          \
    ({                                                                                                       \
        const cJSON *item = tree_first_child(node);                                                          \
        while (item && !(__VA_ARGS__))                                                                       \
            item = item->next;                                                                               \
        item;                                                                                                \
    })
#define ANY_CHILD(item, node, ...) (FIND_CHILD(item, node, __VA_ARGS__) != NULL)
#define ALL_CHILDREN(item, node, ...) (!ANY_CHILD(item, node, !(__VA_ARGS__)))
static inline const cJSON *tree_first_child(const cJSON *node)
{
    return node ? node->child : NULL;
}
