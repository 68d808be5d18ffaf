/* Which patch set a setting. A marker is a patch with the same target, which adds a top-level field that
 * holds its name. kustomize thus does the matching, and the last patch wins as it does for the setting
 * itself. */
#include <stdlib.h>

#include "staging.h"

#define MARKER_PREFIX "remguard-marker:"

Patch patch_in_field(const cJSON *text, const char *file)
{
    return (Patch){tree_text(text, ""), {file, tree_line(text), false}, tree_block_line(text)};
}

static Place place_in_patch(const Patch *patch, size_t line)
{
    return patch->first_line && line ? (Place){patch->place.file, patch->first_line + line - 1, false}
                                     : patch->place;
}

/* What a document of a patch, or an operation of a JSON patch, has for a setting. */
static const cJSON *patched_value(Arena *arena, const cJSON *document, const char *setting)
{
    const char *wanted = arena_format(arena, "spec.%s", setting);
    if (!tree_member(document, "op"))
        return tree_at(document, wanted);
    Words steps = words_split(arena, tree_text(document, "path"), "/");
    const char *rest = after(wanted, words_join(arena, &steps, "."));
    if (!rest || (*rest && *rest != '.') || !is_one_of(tree_text(document, "op"), "add replace"))
        return NULL;
    return tree_at(tree_member(document, "value"), rest + (*rest == '.'));
}

static void find_nested(Arena *arena, const Patch *outer, const cJSON *node, Patches *nested)
{
    if (cJSON_IsString(node) && node->string && equal(node->string, "patch"))
        PUSH_IN(arena, *nested,
                (Patch){node->valuestring, place_in_patch(outer, tree_line(node)),
                        outer->first_line && tree_block_line(node)
                            ? place_in_patch(outer, tree_block_line(node)).line
                            : 0});
    EACH_CHILD (child, node)
        find_nested(arena, outer, child, nested);
}

/* An object keeps the last marker of each setting, and all those of patches inside a patch. */
static void add_marker(Staging *staging, cJSON *fields, const Patch *patch, size_t index, Marker marker)
{
    Arena *arena = staging->arena;
    const char *setting = marker.origin.setting, *file = patch->place.file ? patch->place.file : "";
    const char *name = staged_name(staging, "marker", "",
                                   arena_format(arena, "%s:%zu %zu %s\n%s", file, patch->place.line, index,
                                                setting ? setting : "", patch->text));
    Marker *kept = ARENA_NEW(arena, Marker, 1);
    *kept = marker;
    map_put(&staging->markers, name, kept);
    tree_put(fields, arena_format(arena, MARKER_PREFIX "%s", setting ? setting : name),
             cJSON_CreateString(name));
}

static cJSON *marker_fields(Staging *staging, const Patch *patch, const cJSON *document, size_t index)
{
    Arena *arena = staging->arena;
    cJSON *fields = cJSON_CreateObject();
    for (const char *const *setting = located_settings; *setting; setting++) {
        const cJSON *value = patched_value(arena, document, *setting);
        if (value)
            add_marker(staging, fields, patch, index,
                       (Marker){.origin = {*setting, place_in_patch(patch, tree_line(value))}});
    }
    Patches nested = {0};
    find_nested(arena, patch, document, &nested);
    if (nested.count)
        add_marker(staging, fields, patch, index, (Marker){.nested = nested});
    return fields;
}

static void add_operations(cJSON *operations, const cJSON *fields)
{
    EACH_CHILD (field, fields) {
        cJSON *operation = tree_append_object(operations);
        tree_add_text(operation, "op", "add");
        tree_add_text(operation, "path", arena_format(tree_arena(), "/%s", field->string));
        tree_add_text(operation, "value", field->valuestring);
    }
}

static const char *merge_patch(cJSON *fields, const cJSON *document)
{
    tree_add_text(fields, "apiVersion", tree_text(document, "apiVersion"));
    tree_add_text(fields, "kind", tree_text(document, "kind"));
    cJSON *metadata = tree_object_at(fields, "metadata");
    tree_add_text(metadata, "name", object_name(document));
    if (*object_namespace(document))
        tree_add_text(metadata, "namespace", object_namespace(document));
    return cJSON_PrintUnformatted(fields);
}

const Words *markers_for(Staging *staging, const Patch *patch, bool has_target)
{
    Arena *arena = staging->arena;
    const char *key =
        arena_format(arena, "%d %s:%zu %s", has_target, patch->place.file, patch->place.line, patch->text);
    Words *texts = map_get(&staging->markers_of_patches, key);
    if (texts)
        return texts;
    texts = ARENA_NEW(arena, Words, 1);
    map_put(&staging->markers_of_patches, key, texts);
    Manifests documents = {0};
    manifests_parse(arena, "", patch->text, &documents, IGNORED_ERROR);
    cJSON *operations = cJSON_CreateArray();
    EACH (document, documents) {
        cJSON *fields = marker_fields(staging, patch, document->object, (size_t)(document - documents.items));
        if (has_target)
            add_operations(operations, fields);
        else if (fields->child && *object_name(document->object))
            PUSH_IN(arena, *texts, merge_patch(fields, document->object));
    }
    if (operations->child)
        PUSH_IN(arena, *texts, cJSON_PrintUnformatted(operations));
    return texts;
}

static const Marker *marker_in(const Staging *staging, const cJSON *field)
{
    return after(field->string, MARKER_PREFIX) ? map_get(&staging->markers, tree_text(field, "")) : NULL;
}

Origins origins_by_markers(Staging *staging, const cJSON *object)
{
    Origins origins = {0};
    EACH_CHILD (field, object) {
        const Marker *marker = marker_in(staging, field);
        if (marker && marker->origin.setting && tree_at(tree_member(object, "spec"), marker->origin.setting))
            PUSH_IN(staging->arena, origins, marker->origin);
    }
    return origins;
}

Patches patches_by_markers(Staging *staging, const cJSON *object)
{
    Patches patches = {0};
    EACH_CHILD (field, object)
        if (marker_in(staging, field))
            PUSH_ALL_IN(staging->arena, patches, marker_in(staging, field)->nested);
    return patches;
}

/* A prefix, a suffix or a patch may have changed the name. */
static size_t likeness(const cJSON *written, const cJSON *built)
{
    if (!equal(tree_text(written, "kind"), tree_text(built, "kind")))
        return 0;
    size_t shared = strstr(object_name(built), object_name(written)) ? strlen(object_name(written)) : 0;
    return 1 + 2 * shared + equal(object_namespace(written), object_namespace(built));
}

Manifest written_manifest(Staging *staging, const cJSON *object)
{
    const char *origin = path_base(object_annotation(object, "config.kubernetes.io/origin"));
    SourceFile *file =
        map_get(&staging->by_staged_name, arena_slice(staging->arena, origin, strcspn(origin, "\n")));
    if (!file)
        return (Manifest){0};
    Manifest best = {NULL, {file->name, 1, false}};
    EACH (manifest, *source_file_manifests(staging, file))
        if (likeness(manifest->object, object) > (best.object ? likeness(best.object, object) : 0))
            best = *manifest;
    return best;
}
