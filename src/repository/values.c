/* The values that a release gives its chart. */
#include <stdlib.h>

#include "remguard/built.h"
#include "remguard/substitute.h"

enum { LONGEST_LIST = 1000, LONGEST_TARGET_PATH = 1000 };

void values_merge(cJSON *values, const cJSON *later)
{
    Map members = {0};
    EACH_CHILD (member, values)
        map_put(&members, member->string, (void *)member);
    EACH_CHILD (member, cJSON_IsObject(later) ? later : NULL) {
        cJSON *earlier = map_get(&members, member->string);
        if (cJSON_IsObject(member) && cJSON_IsObject(earlier)) {
            values_merge(earlier, member);
            continue;
        }
        cJSON *copy = tree_clone(tree_arena(), member);
        cJSON_DetachItemViaPointer(values, earlier);
        cJSON_AddItemToArray(values, copy);
        map_put(&members, copy->string, copy);
    }
    map_free(&members);
}

/* As helm --set reads it. */
static cJSON *typed_value(Arena *arena, const char *text)
{
    size_t length = strlen(text);
    char *end = NULL;
    long long number = strtoll(text, &end, 10);
    if (length > 1 && strchr("'\"", *text) && text[length - 1] == *text)
        return cJSON_CreateString(arena_slice(arena, text + 1, length - 2));
    if (strcasecmp(text, "true") == 0 || strcasecmp(text, "false") == 0)
        return cJSON_CreateBool(length == strlen("true"));
    if (*text == '{' && text[length - 1] == '}') {
        cJSON *list = cJSON_CreateArray();
        Words elements = words_split(arena, arena_slice(arena, text + 1, length - 2), ",");
        EACH (element, elements)
            cJSON_AddItemToArray(list, **element == '{' ? cJSON_CreateString(*element)
                                                        : typed_value(arena, *element));
        return list;
    }
    if (length && !*end && (*text != '0' || length == 1))
        return cJSON_CreateNumber((double)number);
    return strcasecmp(text, "null") == 0 ? cJSON_CreateNull() : cJSON_CreateString(text);
}

/* Returns `node`, or what takes its place, with the value set at a path such as "a.b\.c[0].d". */
static cJSON *with_value(Arena *arena, cJSON *node, const char *path, cJSON *value)
{
    path += *path == '.';
    if (!*path)
        return value;
    if (*path == '[') {
        char *end = NULL;
        unsigned long wanted = strtoul(path + 1, &end, 10);
        int index = (int)LESSER(wanted, LONGEST_LIST);
        node = cJSON_IsArray(node) ? node : cJSON_CreateArray();
        while (cJSON_GetArraySize(node) <= index)
            cJSON_AddItemToArray(node, cJSON_CreateNull());
        cJSON *old = tree_clone(tree_arena(), cJSON_GetArrayItem(node, index));
        cJSON_ReplaceItemInArray(node, index, with_value(arena, old, end + (*end == ']'), value));
        return node;
    }
    Buffer name = {0};
    for (; *path && !strchr(".[", *path); path++)
        buffer_add(&name, path += *path == '\\' && path[1], 1);
    const char *key = buffer_finish(&name, arena);
    node = cJSON_IsObject(node) ? node : cJSON_CreateObject();
    tree_put(node, key, with_value(arena, cJSON_DetachItemFromObjectCaseSensitive(node, key), path, value));
    return node;
}

static void add_reference(Arena *arena, const BuiltCluster *cluster, cJSON *inline_values,
                          const char *namespace, const cJSON *reference, Values *result)
{
    SourceReference source = source_reference(reference, namespace);
    const char *key = tree_text(reference, "valuesKey"), *target = tree_text(reference, "targetPath");
    const cJSON *object = built_find(arena, cluster, source.kind, source.object);
    const char *text =
        object && !is_encrypted(object) ? object_data(arena, object, *key ? key : "values.yaml") : NULL;
    if (*target && strlen(target) < LONGEST_TARGET_PATH) {
        if (!text)
            words_add_once(arena, &result->unknown_values, source_text(arena, source));
        values_merge(result->values, inline_values);
        bool is_literal = !text || cJSON_IsTrue(tree_member(reference, "literal"));
        cJSON *value = is_literal ? cJSON_CreateString(text ? text : "unknown") : typed_value(arena, text);
        /* The controller shares its maps with the inline values, so only at the top do those win. */
        if (strpbrk(target, ".["))
            with_value(arena, inline_values, target, tree_clone(tree_arena(), value));
        with_value(arena, result->values, target, value);
        return;
    }
    Manifests documents = {0};
    Error ignored;
    if (!text || !manifests_parse(arena, "", text, &documents, &ignored) ||
        (documents.count && is_encrypted(documents.items[0].object)))
        words_add_once(arena, &result->unknown_sources, source_text(arena, source));
    else if (documents.count)
        values_merge(result->values, documents.items[0].object);
}

static bool holds_encrypted_text(const cJSON *node)
{
    EACH_CHILD (child, node)
        if (holds_encrypted_text(child))
            return true;
    return after(tree_text(node, ""), "ENC[");
}

Values release_values(Arena *arena, const BuiltCluster *cluster, const cJSON *spec, const char *namespace)
{
    Values result = {.values = cJSON_CreateObject()};
    cJSON *inline_values = cJSON_CreateObject();
    values_merge(inline_values, tree_member(spec, "values"));
    EACH_CHILD (reference, tree_member(spec, "valuesFrom"))
        add_reference(arena, cluster, inline_values, namespace, reference, &result);
    values_merge(result.values, inline_values);
    if (holds_encrypted_text(result.values))
        PUSH_IN(arena, result.unknown_values, "SOPS");
    Words variables = {0};
    find_variables(arena, result.values, &variables);
    EACH (name, variables)
        PUSH_IN(arena, result.unknown_values, arena_format(arena, "${%s}", *name));
    return result;
}
