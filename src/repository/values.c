/* The values that a release gives its chart. */
#include <stdlib.h>

#include "remguard/flux/substitute.h"
#include "remguard/repository/built.h"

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

typedef struct {
    Arena *arena;
    const BuiltCluster *cluster;
    const char *namespace, *name;
    bool may_guess;
} Lookup;

/* A user's name, for one, is often that of the release, and no secret. */
static void add_secret(const Lookup *lookup, const cJSON *value, Values *result)
{
    EACH_CHILD (child, value)
        add_secret(lookup, child, result);
    if (!value || !cJSON_IsString(value) || strstr(lookup->name, value->valuestring))
        return;
    result->of_secrets = result->of_secrets ? result->of_secrets : cJSON_CreateArray();
    cJSON_AddItemToArray(result->of_secrets, cJSON_CreateString(value->valuestring));
}

static uint64_t digest_of_key(const cJSON *object, const char *key)
{
    return hash_text(hash_text(0, tree_text(tree_member(tree_member(object, "data"), key), "")),
                     tree_text(tree_member(tree_member(object, "stringData"), key), ""));
}

uint64_t digest_of_secret_variables(Arena *arena, const BuiltCluster *cluster, const cJSON *kustomization,
                                    const cJSON *tree)
{
    Words names = {0};
    uint64_t digest = 0;
    find_variables(arena, tree, &names);
    EACH_CHILD (reference, names.count ? tree_at(kustomization, "spec.postBuild.substituteFrom") : NULL) {
        SourceReference source = source_reference(reference, object_namespace(kustomization));
        const cJSON *object = built_find(arena, cluster, source.kind, source.object);
        if (!object)
            digest += hash_text(0, source.object.name);
        EACH (name, names)
            if (tree_member(tree_member(object, "data"), *name) ||
                tree_member(tree_member(object, "stringData"), *name))
                digest += hash_text(digest_of_key(object, *name), *name);
    }
    return digest;
}

/* `text` is NULL if it is not known. */
static void set_at_target(const Lookup *lookup, cJSON *inline_values, const cJSON *reference,
                          const char *text, Values *result)
{
    Arena *arena = lookup->arena;
    const char *target = tree_text(reference, "targetPath");
    values_merge(result->values, inline_values);
    bool is_literal = !text || cJSON_IsTrue(tree_member(reference, "literal"));
    cJSON *value = is_literal ? cJSON_CreateString(text ? text : "unknown") : typed_value(arena, text);
    add_secret(lookup, text && equal(tree_text(reference, "kind"), "Secret") ? value : NULL, result);
    /* The controller shares its maps with the inline values, so only at the top do those win. */
    if (strpbrk(target, ".["))
        with_value(arena, inline_values, target, tree_clone(tree_arena(), value));
    with_value(arena, result->values, target, value);
}

static void add_reference(const Lookup *lookup, cJSON *inline_values, const cJSON *reference, Values *result)
{
    Arena *arena = lookup->arena;
    SourceReference source = source_reference(reference, lookup->namespace);
    const char *key = tree_text(reference, "valuesKey"), *target = tree_text(reference, "targetPath");
    const cJSON *object = built_find(arena, lookup->cluster, source.kind, source.object);
    object = lookup->may_guess ? object : without_guesses(object);
    const char *text =
        object && !is_encrypted(object) ? object_data(arena, object, *key ? key : "values.yaml") : NULL;
    uint64_t hidden = hash_text(
        object ? digest_of_key(object, *key ? key : "values.yaml") : hash_text(0, source.object.name), key);
    if (*target && strlen(target) < LONGEST_TARGET_PATH) {
        if (!text) {
            result->hidden_values += hidden;
            words_add_once(arena, &result->unknown_values, source_text(arena, source));
            PUSH_IN(arena, result->unknown_paths, target);
        }
        set_at_target(lookup, inline_values, reference, text, result);
        return;
    }
    Manifests documents = {0};
    if (!text || !manifests_parse(arena, "", text, &documents, IGNORED_ERROR) ||
        (documents.count && is_encrypted(documents.items[0].object))) {
        words_add_once(arena, &result->unknown_sources, source_text(arena, source));
        result->hidden_sources += hidden;
    } else if (documents.count) {
        values_merge(result->values, documents.items[0].object);
    }
    add_secret(lookup, documents.count && equal(source.kind, "Secret") ? documents.items[0].object : NULL,
               result);
}

static void find_unknown_values(Arena *arena, const cJSON *node, const char *path, Values *result)
{
    Words variables = {0};
    bool is_encrypted_text = after(tree_text(node, ""), "ENC[");
    if (cJSON_IsString(node))
        find_variables(arena, node, &variables);
    result->hidden_values += is_encrypted_text ? hash_text(0, node->valuestring) : 0;
    if (is_encrypted_text)
        words_add_once(arena, &result->unknown_values, "SOPS");
    EACH (name, variables)
        words_add_once(arena, &result->unknown_values, arena_format(arena, "${%s}", *name));
    if (variables.count || is_encrypted_text)
        PUSH_IN(arena, result->unknown_paths, path);
    EACH_CHILD (child, node)
        if (child->child || strstr(tree_text(child, ""), "${") || after(tree_text(child, ""), "ENC["))
            find_unknown_values(arena, child,
                                cJSON_IsObject(node)
                                    ? arena_format(arena, "%s%s%s", path, *path ? "." : "", child->string)
                                    : path,
                                result);
}

static Values merged_values(const Lookup *lookup, const cJSON *spec)
{
    Values result = {.values = cJSON_CreateObject()};
    cJSON *inline_values = cJSON_CreateObject();
    values_merge(inline_values, tree_member(spec, "values"));
    EACH_CHILD (reference, tree_member(spec, "valuesFrom"))
        add_reference(lookup, inline_values, reference, &result);
    values_merge(result.values, inline_values);
    return result;
}

Values release_values(Arena *arena, const BuiltCluster *cluster, const Release *release,
                      const char *namespace)
{
    const cJSON *spec = release->spec_without_guesses ? release->spec_without_guesses : release->whole_spec;
    Values result = merged_values(&(Lookup){arena, cluster, namespace, release->name, false}, spec);
    find_unknown_values(arena, result.values, "", &result);
    /* These may choose another chart, or other values altogether. */
    Words variables = {0};
    EACH_CHILD (field, release->spec_without_guesses)
        if (is_one_of(field->string, "chart chartRef") || (equal(field->string, "values") && !field->child))
            find_variables(arena, field, &variables);
    EACH (name, variables)
        words_add_once(arena, &result.unknown_sources, arena_format(arena, "${%s}", *name));
    result.values =
        merged_values(&(Lookup){arena, cluster, namespace, release->name, true}, release->whole_spec).values;
    return result;
}
