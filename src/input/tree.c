#include "remguard/input/tree.h"

#include <limits.h>

#include "remguard/base/text.h"

static Arena nodes;

Arena *tree_arena(void)
{
    return &nodes;
}

static void *allocate(size_t size)
{
    return arena_take(&nodes, size);
}

static void keep_until_rewind(void *memory)
{
    (void)memory;
}

void tree_setup(void)
{
    cJSON_InitHooks(&(cJSON_Hooks){allocate, keep_until_rewind});
}

static const cJSON *find(const cJSON *object, const char *key, size_t length)
{
    return FIND_CHILD(member, object,
                      member->string && member->string[0] == key[0] &&
                          strncmp(member->string, key, length) == 0 && member->string[length] == '\0');
}

const cJSON *tree_member(const cJSON *object, const char *key)
{
    return find(object, key, strlen(key));
}

const cJSON *tree_at(const cJSON *object, const char *path)
{
    while (object && *path) {
        size_t length = strcspn(path, ".");
        object = find(object, path, length);
        path += length + (path[length] == '.');
    }
    return object;
}

const char *tree_text(const cJSON *object, const char *path)
{
    const cJSON *node = tree_at(object, path);
    return node && node->valuestring ? node->valuestring : "";
}

void tree_set_line(cJSON *node, size_t line)
{
    node->valueint = (int)LESSER(line, INT_MAX);
}

cJSON *tree_clone(Arena *arena, const cJSON *node)
{
    if (!node)
        return NULL;
    cJSON *copy = ARENA_COPY(
        arena, (cJSON){.type = node->type,
                       .valuestring = node->valuestring ? arena_text(arena, node->valuestring) : NULL,
                       .valueint = node->valueint,
                       .valuedouble = node->valuedouble,
                       .string = node->string ? arena_text(arena, node->string) : NULL});
    EACH_CHILD (child, node)
        cJSON_AddItemToArray(copy, tree_clone(arena, child));
    return copy;
}

void tree_put(cJSON *object, const char *key, cJSON *value)
{
    while (tree_member(object, key))
        cJSON_DetachItemViaPointer(object, (cJSON *)tree_member(object, key));
    cJSON_AddItemToObject(object, key, value);
}

cJSON *tree_object_at(cJSON *object, const char *key)
{
    if (!cJSON_IsObject(tree_member(object, key)))
        tree_put(object, key, cJSON_CreateObject());
    return (cJSON *)tree_member(object, key);
}

void tree_add_text(cJSON *object, const char *key, const char *text)
{
    cJSON_AddItemToObject(object, key, text ? cJSON_CreateString(text) : cJSON_CreateNull());
}

cJSON *tree_append_object(cJSON *array)
{
    cJSON *object = cJSON_CreateObject();
    cJSON_AddItemToArray(array, object);
    return object;
}

bool tree_equal(const cJSON *a, const cJSON *b)
{
    if (!a || !b)
        return a == b;
    if (!a->child || !b->child || cJSON_IsObject(a) != cJSON_IsObject(b))
        return !a->child && !b->child && cJSON_Compare(a, b, true);
    const cJSON *other = b->child;
    EACH_CHILD (child, a) {
        bool is_in_order = other && (!cJSON_IsObject(a) || equal(child->string, other->string));
        if (!other || !tree_equal(child, is_in_order ? other : tree_member(b, child->string)))
            return false;
        other = other->next;
    }
    return !other;
}

const char *tree_printed(const cJSON *node)
{
    return node ? cJSON_PrintUnformatted(node) : "";
}
