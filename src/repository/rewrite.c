#include "rewrite.h"

#include <stdarg.h>

#include "remguard/base/encoding.h"
#include "remguard/programs/scratch.h"

/* Changes a path, or a patch, in place. Returns false to have it dropped from its list. */
typedef bool (*Rewriter)(const Rewrite *rewrite, cJSON *list, cJSON *node);

static bool PRINTF_LIKE(3) refuse_entry(const Rewrite *rewrite, const cJSON *node, const char *format, ...)
{
    char reason[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    Error error;
    error_set(&error, &(Place){rewrite->file, tree_line(node), false}, "%s", reason);
    if (!rewrite->folder->failure)
        rewrite->folder->failure = arena_text(rewrite->staging->arena, error.text);
    return false;
}

static bool is_remote(const char *path)
{
    return strstr(path, "://") || after(path, "git@") || after(path, "git::") || after(path, "github.com/");
}

const char *resolve_entry(const Rewrite *rewrite, const cJSON *node, const char *path)
{
    Arena *arena = rewrite->staging->arena;
    Error error;
    const char *whole = *path == '/' ? path : path_join(arena, rewrite->folder->path, path);
    const char *real = checkout_resolve(arena, rewrite->staging->checkout, whole, &error);
    const char *lack = real ? artifact_lacks(rewrite->artifact, whole) : NULL;
    if (lack)
        return refuse_entry(rewrite, node, "%s %s", path, lack), NULL;
    if (!real)
        refuse_entry(rewrite, node, "%s %s", failure_masked(arena, path),
                     is_remote(path) ? "is remote; add --fetch" : error.text);
    return real;
}

static SourceFile *use_file(const Rewrite *rewrite, const char *real)
{
    Staging *staging = rewrite->staging;
    SourceFile *file = source_file(staging, real);
    if (!file->link)
        file->is_lfs_pointer = lfs_pointer_in(staging->arena, real);
    rewrite->folder->needs_download |= file->is_lfs_pointer;
    if (file->is_lfs_pointer && !rewrite->folder->failure)
        rewrite->folder->failure = arena_format(staging->arena, "%s " LFS_POINTER_TEXT, file->name);
    if (!file->link) {
        file->link =
            path_join(staging->arena, "..",
                      staged_name(staging, "file", real, sha256_of_file(staging->arena, file_to_read(real))));
        map_put(&staging->by_staged_name, path_base(file->link), file);
    }
    PUSH_IN(staging->arena, rewrite->folder->files, file);
    return file;
}

static bool may_fetch(const Rewrite *rewrite, const char *path)
{
    bool fetches = rewrite->staging->may_fetch && is_remote(path) && !strcasestr(path, "file:");
    rewrite->folder->is_opaque |= fetches;
    rewrite->folder->needs_download |= is_remote(path);
    return fetches;
}

static SourceFile *rewrite_to_file(const Rewrite *rewrite, cJSON *node, const char *path)
{
    const char *real = may_fetch(rewrite, path) ? NULL : resolve_entry(rewrite, node, path);
    if (real && !path_is_file(real))
        return refuse_entry(rewrite, node, "%s is no file", path), NULL;
    SourceFile *file = real ? use_file(rewrite, real) : NULL;
    node->valuestring = (char *)(file ? file->link : path);
    return file;
}

static bool rewrite_file(const Rewrite *rewrite, cJSON *list, cJSON *node)
{
    (void)list;
    if (*tree_text(node, ""))
        rewrite_to_file(rewrite, node, tree_text(node, ""));
    return true;
}

/* "[KEY=]PATH", where the key is the file's name unless it is given. */
static bool rewrite_keyed_file(const Rewrite *rewrite, cJSON *list, cJSON *node)
{
    (void)list;
    Arena *arena = rewrite->staging->arena;
    const char *text = tree_text(node, ""), *equals = strchr(text, '=');
    rewrite_to_file(rewrite, node, equals ? equals + 1 : text);
    node->valuestring = arena_format(
        arena, "%s=%s", equals ? arena_slice(arena, text, (size_t)(equals - text)) : path_base(text),
        node->valuestring);
    return true;
}

bool rewrite_resource(const Rewrite *rewrite, cJSON *list, cJSON *node)
{
    (void)list;
    Staging *staging = rewrite->staging;
    const char *path = tree_text(node, "");
    if (may_fetch(rewrite, path))
        return true;
    if (is_remote(path))
        PUSH_IN(staging->arena, rewrite->folder->remote_bases, path);
    const char *real = !*path || is_remote(path) ? NULL : resolve_entry(rewrite, node, path);
    if (!real)
        return false;
    if (path_is_file(real)) {
        SourceFile *file = use_file(rewrite, real);
        PUSH_IN(staging->arena, rewrite->folder->resources, file);
        node->valuestring = (char *)file->link;
        return true;
    }
    if (!kustomization_file_in(staging->arena, rewrite->artifact, real))
        return refuse_entry(rewrite, node, "the folder %s has no kustomization file", path);
    StagedFolder *included = stage_folder(staging, rewrite->artifact, real, NULL);
    if (!included->copy || staging->depth > DEEPEST_INCLUSION)
        return refuse_entry(rewrite, node, "%s %s", path,
                            !included->copy ? "includes this folder in turn" : "is included too deeply");
    source_file(staging, real)->is_included = true;
    PUSH_IN(staging->arena, rewrite->folder->folders, included);
    node->valuestring = (char *)path_join(staging->arena, "..", path_base(included->copy));
    return true;
}

/* Debian's cJSON_InsertItemInArray refuses to insert in the middle of a list. */
static void insert_before(cJSON *list, cJSON *node, cJSON *added)
{
    added->next = node;
    added->prev = node->prev;
    if (node == list->child)
        list->child = added;
    else
        node->prev->next = added;
    node->prev = added;
}

static char *file_holding(Staging *staging, const char *text)
{
    const char *name = staged_name(staging, "inline", "", text);
    scratch_write(path_join(staging->arena, scratch_root(), name), text);
    return (char *)path_join(staging->arena, "..", name);
}

static bool is_inline(const char *text)
{
    return strchr(text, '\n') || *text == '{';
}

static Patch patch_in_file(const Rewrite *rewrite, cJSON *path)
{
    SourceFile *file = rewrite_to_file(rewrite, path, tree_text(path, ""));
    if (!file)
        return (Patch){.text = ""};
    file->is_patch = true;
    return (Patch){source_file_text(rewrite->staging, file), {file->name, 1, false}, 1};
}

static bool rewrite_configuration(const Rewrite *rewrite, cJSON *list, cJSON *node)
{
    (void)list;
    PUSH_IN(rewrite->staging->arena, rewrite->folder->patches, patch_in_file(rewrite, node).text);
    return true;
}

static bool rewrite_merge_patch(const Rewrite *rewrite, cJSON *list, cJSON *node)
{
    bool is_text = is_inline(tree_text(node, ""));
    Patch patch = is_text ? patch_in_field(node, rewrite->file) : patch_in_file(rewrite, node);
    if (is_text)
        node->valuestring = file_holding(rewrite->staging, patch.text);
    PUSH_IN(rewrite->staging->arena, rewrite->folder->patches, patch.text);
    EACH (marker, *markers_for(rewrite->staging, &patch, false))
        if (list)
            insert_before(list, node, cJSON_CreateString(*marker));
    return true;
}

static void rewrite_at(const Rewrite *rewrite, cJSON *list, cJSON *node, const char *path, Rewriter rewriter);

static bool rewrite_patch(const Rewrite *rewrite, cJSON *list, cJSON *node)
{
    const cJSON *target = cJSON_IsObject(tree_member(node, "target")) ? tree_member(node, "target") : NULL;
    Patch patch = patch_in_field(tree_member(node, "patch"), rewrite->file);
    cJSON *path = cJSON_DetachItemFromObjectCaseSensitive(node, "path");
    /* kustomize also takes "Path", and a key that is repeated. */
    rewrite_at(rewrite, NULL, node, "path", rewrite_file);
    if (*tree_text(path, "")) {
        patch = patch_in_file(rewrite, path);
        cJSON_AddItemToObject(node, "path", path);
    }
    PUSH_IN(rewrite->staging->arena, rewrite->folder->patches, patch.text);
    rewrite->folder->is_opaque |= !*patch.text;
    EACH (marker, *markers_for(rewrite->staging, &patch, target != NULL))
        if (list)
            insert_before(list, node, patch_entry(*marker, target));
    return true;
}

/* The configurations of a file or a folder of generators or transformers, one after another. */
static void add_configurations(const Rewrite *rewrite, const cJSON *node, const char *folder, Buffer *text)
{
    Staging *staging = rewrite->staging;
    const char *entry = tree_text(node, "");
    SourceFile written = {.name = rewrite->file, .text = entry}, *file = &written;
    if (!is_inline(entry)) {
        const char *real =
            resolve_entry(rewrite, node, is_remote(entry) ? entry : path_join(staging->arena, folder, entry));
        const char *listing = real ? kustomization_file(staging->arena, real) : NULL;
        real = listing ? resolve_entry(rewrite, node, listing) : real;
        if (!real)
            return;
        file = use_file(rewrite, real);
        if (listing && equal(folder, ".")) {
            EACH (manifest, *source_file_manifests(staging, file))
                EACH_CHILD (resource, tree_member(manifest->object, "resources"))
                    add_configurations(rewrite, resource, path_folder(staging->arena, real), text);
            return;
        }
    }
    EACH (manifest, *source_file_manifests(staging, file)) {
        cJSON *configuration = tree_clone(tree_arena(), manifest->object);
        if (!equal(tree_text(configuration, "apiVersion"), "builtin") ||
            ends_with(tree_text(configuration, "kind"), "List"))
            refuse_entry(rewrite, node, "this needs the kustomize plugin %s, which is never run",
                         tree_text(configuration, "kind"));
        rewrite_fields(rewrite, configuration, true);
        buffer_format(text, "---\n%s\n", cJSON_PrintUnformatted(configuration));
    }
    if (file->failure)
        refuse_entry(rewrite, node, "%s", file->failure);
}

static bool rewrite_plugins(const Rewrite *rewrite, cJSON *list, cJSON *node)
{
    (void)list;
    Buffer text = {0};
    add_configurations(rewrite, node, ".", &text);
    node->valuestring = file_holding(rewrite->staging, buffer_finish(&text, rewrite->staging->arena));
    return true;
}

static bool refuse_charts(const Rewrite *rewrite, cJSON *list, cJSON *node)
{
    (void)list;
    return refuse_entry(rewrite, node, "kustomize may not run helm, here or in Flux");
}

static bool is_ascii(const char *text)
{
    while (*text && (unsigned char)*text < 0x80)
        text++;
    return !*text;
}

/* Goes through lists. kustomize reads keys in any case, and Go folds a few other letters to ASCII too. */
static void rewrite_at(const Rewrite *rewrite, cJSON *list, cJSON *node, const char *path, Rewriter rewriter)
{
    bool is_list = cJSON_IsArray(node);
    if (!*path && !is_list) {
        if (!cJSON_IsNull(node) && !rewriter(rewrite, list, node) && list)
            cJSON_DetachItemViaPointer(list, node);
        else if (node->valuestring)
            node->type = cJSON_String;
        return;
    }
    size_t length = strcspn(path, ".");
    for (cJSON *child = node->child, *next = NULL; child; child = next) {
        next = child->next;
        if (is_list)
            rewrite_at(rewrite, node, child, path, rewriter);
        else if (!is_ascii(child->string) || equal(child->string, "<<"))
            refuse_entry(rewrite, child, "kustomize has no field of this name");
        else if (strlen(child->string) == length && strncasecmp(child->string, path, length) == 0)
            rewrite_at(rewrite, NULL, child, path + length + (path[length] == '.'), rewriter);
    }
}

/* Every field through which kustomize reads something, in a kustomization or in a built-in plugin. */
void rewrite_fields(const Rewrite *rewrite, cJSON *object, bool is_plugin)
{
    static const struct {
        const char *in_kustomization, *in_plugin;
        Rewriter rewriter;
    } fields[] = {
        {"resources bases components", "", rewrite_resource},
        {"configurations", "", rewrite_configuration},
        {"crds openapi.path replacements.path configMapGenerator.envs configMapGenerator.env "
         "secretGenerator.envs secretGenerator.env",
         "path paths envs env targetFilePath replacements.path", rewrite_file},
        {"configMapGenerator.files secretGenerator.files", "files", rewrite_keyed_file},
        {"patchesStrategicMerge", "", rewrite_merge_patch},
        {"patches patchesJson6902", "", rewrite_patch},
        {"generators transformers validators", "", rewrite_plugins},
        {"helmCharts helmChartInflationGenerator", "chartName repo", refuse_charts},
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        Words paths = words_split(rewrite->staging->arena,
                                  is_plugin ? fields[i].in_plugin : fields[i].in_kustomization, " ");
        EACH (path, paths)
            rewrite_at(rewrite, NULL, object, *path, fields[i].rewriter);
    }
}
