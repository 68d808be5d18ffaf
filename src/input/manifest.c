#include "remguard/input/manifest.h"

#include "remguard/base/encoding.h"
#include "remguard/base/path.h"

typedef struct {
    Arena *arena;
    Manifests *manifests;
} Keeper;

static bool keep(void *context, const cJSON *object, const Place *place, Error *error)
{
    (void)error;
    const Keeper *keeper = context;
    PUSH_IN(keeper->arena, *keeper->manifests, (Manifest){tree_clone(keeper->arena, object), *place});
    return true;
}

bool manifests_parse(Arena *arena, const char *name, const char *text, Manifests *manifests, Error *error)
{
    Keeper keeper = {arena, manifests};
    ObjectHandler handler = {
        .take = keep, .context = &keeper, .wants_lines = true, .keeps_lists_whole = true};
    return input_read_bytes(name, text, strlen(text), &handler, error);
}

const char *text_of_file(Arena *arena, const char *path, Error *error)
{
    Stream stream;
    file_note_read(path);
    if (!stream_open(&stream, path, error))
        return NULL;
    const char *text = NULL;
    size_t length = stream_want(&stream, TEXT_SIZE_LIMIT + 1);
    if (length > TEXT_SIZE_LIMIT)
        error_set(error, NULL, "%s is larger than the limit of %d MiB", stream.name, TEXT_SIZE_LIMIT >> 20);
    else if (memchr(stream.next, '\0', length))
        error_set(error, NULL, "%s: this is not text: it holds a NUL byte", stream.name);
    else
        text = arena_slice(arena, stream.next, length);
    return stream_close(&stream, error) ? text : NULL;
}

bool manifests_read(Arena *arena, const char *path, Manifests *manifests, Error *error)
{
    const char *text = text_of_file(arena, path, error);
    return text && manifests_parse(arena, path, text, manifests, error);
}

const cJSON *first_document(Arena *arena, const char *path)
{
    Manifests documents = {0};
    bool has_one =
        path_is_file(path) && manifests_read(arena, path, &documents, IGNORED_ERROR) && documents.count;
    return has_one ? documents.items[0].object : NULL;
}

bool object_is(const cJSON *object, const char *group, const char *kind)
{
    return equal(tree_text(object, "kind"), kind) && after(tree_text(object, "apiVersion"), group);
}

const char *object_label(const cJSON *object, const char *key)
{
    return tree_text(tree_member(tree_at(object, "metadata.labels"), key), "");
}

const char *object_annotation(const cJSON *object, const char *key)
{
    return tree_text(tree_member(tree_at(object, "metadata.annotations"), key), "");
}

bool object_has_annotation(const cJSON *object, const char *key)
{
    return tree_member(tree_at(object, "metadata.annotations"), key) != NULL;
}

void object_add_metadata(cJSON *object, const cJSON *common_metadata)
{
    EACH_CHILD (group, common_metadata)
        EACH_CHILD (entry, group)
            if (group->string && entry->string && is_one_of(group->string, "labels annotations"))
                tree_put(tree_object_at(tree_object_at(object, "metadata"), group->string), entry->string,
                         cJSON_CreateString(tree_text(entry, "")));
}

const char *object_data(Arena *arena, const cJSON *object, const char *key)
{
    bool is_secret = equal(tree_text(object, "kind"), "Secret");
    const cJSON *plain = tree_member(tree_member(object, is_secret ? "stringData" : "data"), key);
    const cJSON *encoded = is_secret ? tree_member(tree_member(object, "data"), key) : NULL;
    if (plain || !encoded)
        return plain ? tree_text(plain, "") : NULL;
    SCOPED_BUFFER bytes = {0};
    return base64_decode(tree_text(encoded, ""), &bytes) ? buffer_finish(&bytes, arena) : NULL;
}

bool is_encrypted(const cJSON *object)
{
    return tree_at(object, "sops.mac") || tree_at(object, "sops.version");
}

cJSON *patch_entry(const char *text, const cJSON *target)
{
    cJSON *entry = cJSON_CreateObject();
    tree_add_text(entry, "patch", text);
    if (target)
        tree_put(entry, "target", tree_clone(tree_arena(), target));
    return entry;
}
