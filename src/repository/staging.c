#include "remguard/base/encoding.h"
#include "remguard/programs/scratch.h"
#include "rewrite.h"

const char *staged_name(const Staging *staging, const char *prefix, const char *place, const char *text)
{
    Arena *arena = staging->arena;
    if (staging->commits && *place == '/')
        place = path_in_work_tree(staging->commits, place);
    /* What was generated has no place of its own. */
    place = path_below(place, scratch_root()) ? path_base(place) : place;
    return arena_format(arena, "%s-%.24s", prefix,
                        sha256_hex(arena, arena_format(arena, "%s\n%s", place, sha256_hex(arena, text))));
}

static void append(cJSON *kustomization, const char *key, cJSON *element)
{
    if (!cJSON_IsArray(tree_member(kustomization, key)))
        tree_put(kustomization, key, cJSON_CreateArray());
    cJSON_AddItemToArray((cJSON *)tree_member(kustomization, key), element);
}

static bool may_have_target(const FluxEdits *edits, const cJSON *target)
{
    const char *kind = tree_text(target, "kind");
    return !edits->kinds || !*kind || strpbrk(kind, ".*|[(?+\\^$") ||
           tree_member(edits->spec, "components") || words_contain(edits->kinds, kind);
}

static void add_flux_patches(const Rewrite *rewrite, cJSON *kustomization, const FluxEdits *edits)
{
    Staging *staging = rewrite->staging;
    const Patch *patch = edits->patches.items;
    EACH_CHILD (entry, tree_at(edits->spec, "patches")) {
        const cJSON *target =
            cJSON_IsObject(tree_member(entry, "target")) ? tree_member(entry, "target") : NULL;
        if (!may_have_target(edits, target)) {
            patch++;
            continue;
        }
        EACH (marker, *markers_for(staging, patch, target != NULL))
            append(kustomization, "patches", patch_entry(*marker, target));
        PUSH_IN(staging->arena, rewrite->folder->patches, patch->text);
        append(kustomization, "patches", patch_entry((patch++)->text, target));
    }
    /* These two are of the v1beta APIs. */
    rewrite->folder->is_opaque |=
        tree_member(edits->spec, "patchesStrategicMerge") || tree_member(edits->spec, "patchesJson6902");
    EACH_CHILD (entry, tree_at(edits->spec, "patchesStrategicMerge"))
        append(kustomization, "patches", patch_entry(cJSON_PrintUnformatted(entry), NULL));
    EACH_CHILD (entry, tree_at(edits->spec, "patchesJson6902"))
        append(
            kustomization, "patches",
            patch_entry(cJSON_PrintUnformatted(tree_member(entry, "patch")), tree_member(entry, "target")));
}

static void add_flux_edits(const Rewrite *rewrite, cJSON *kustomization, const FluxEdits *edits)
{
    static const char *const names[][2] = {
        {"targetNamespace", "namespace"}, {"namePrefix", "namePrefix"}, {"nameSuffix", "nameSuffix"}};
    Arena *arena = rewrite->staging->arena;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (*tree_text(edits->spec, names[i][0]))
            tree_put(kustomization, names[i][1], cJSON_CreateString(tree_text(edits->spec, names[i][0])));
    add_flux_patches(rewrite, kustomization, edits);
    EACH_CHILD (entry, tree_at(edits->spec, "images"))
        append(kustomization, "images", tree_clone(tree_arena(), entry));
    EACH_CHILD (entry, tree_at(edits->spec, "components")) {
        cJSON *component = cJSON_CreateString(tree_text(entry, ""));
        const char *path = path_join(arena, rewrite->folder->path, component->valuestring);
        bool is_skipped = cJSON_IsTrue(tree_at(edits->spec, "ignoreMissingComponents")) &&
                          (!path_is_directory(path) || artifact_lacks(rewrite->artifact, path));
        Rewrite of_flux = {rewrite->staging, rewrite->artifact, rewrite->folder, "spec.components"};
        if (!is_skipped && rewrite_resource(&of_flux, NULL, component))
            append(kustomization, "components", component);
    }
}

static cJSON *read_kustomization(Rewrite *rewrite, const FluxEdits *edits)
{
    Staging *staging = rewrite->staging;
    const char *path = kustomization_file_in(staging->arena, rewrite->artifact, rewrite->folder->path);
    const char *real = path ? resolve_entry(rewrite, NULL, path) : NULL;
    cJSON *kustomization = cJSON_CreateObject();
    if (!path && edits)
        tree_put(kustomization, "resources", generated_resources(rewrite));
    if (!real)
        return kustomization;
    SourceFile *file = source_file(staging, real);
    const Manifests *documents = source_file_manifests(staging, file);
    PUSH_IN(staging->arena, rewrite->folder->files, file);
    rewrite->file = file->name;
    rewrite->folder->failure = file->failure;
    rewrite->folder->is_opaque = file->failure != NULL;
    return documents->count ? tree_clone(tree_arena(), documents->items[0].object) : kustomization;
}

/* Kustomizations of several clusters often ask for the very same build. */
static const char *folder_key(Arena *arena, const Artifact *artifact, const char *real,
                              const FluxEdits *edits)
{
    Buffer key = {0};
    buffer_format(&key, "%s\n%s\n%s", real, edits ? "applied" : "included", artifact ? artifact->key : "");
    EACH_CHILD (field, edits ? edits->spec : NULL)
        if (field->string &&
            is_one_of(field->string, "targetNamespace namePrefix nameSuffix patches patchesStrategicMerge "
                                     "patchesJson6902 images components ignoreMissingComponents"))
            buffer_format(&key, "\n%s %s", field->string, cJSON_PrintUnformatted(field));
    for (size_t i = 0; edits && i < edits->patches.count; i++)
        buffer_format(&key, "\n%s:%zu", edits->patches.items[i].place.file,
                      edits->patches.items[i].place.line);
    return buffer_finish(&key, arena);
}

static uint64_t remote_edits_of(const StagedFolder *folder, const cJSON *kustomization)
{
    uint64_t digest = folder->remote_bases.count;
    EACH (included, folder->folders)
        digest += (*included)->remote_edits;
    if (!digest)
        return 0;
    digest += digest_of_fields(
        kustomization,
        "apiVersion kind metadata resources bases images labels commonLabels commonAnnotations "
        "configMapGenerator secretGenerator generatorOptions buildMetadata patches patchesStrategicMerge "
        "replicas");
    /* A patch with no target fails the build if its object is in a remote base. */
    EACH_CHILD (patch, tree_member(kustomization, "patches"))
        if (tree_member(patch, "target") &&
            !is_one_of(tree_text(patch, "target.kind"), "Job Service Ingress"))
            digest += digest_of_fields(patch, "");
    return digest;
}

static bool may_patch_built_in_kinds(const cJSON *field)
{
    if (field->string && equal(field->string, "patches"))
        return ANY_CHILD(patch, field,
                         !is_one_of(tree_text(patch, "target.kind"), "HelmRelease Kustomization"));
    return !field->string || !is_one_of(field->string, UNDERSTOOD_FIELDS) || after(field->string, "patches");
}

StagedFolder *stage_folder(Staging *staging, const Artifact *artifact, const char *real,
                           const FluxEdits *edits)
{
    Arena *arena = staging->arena;
    const char *key = folder_key(arena, artifact, real, edits);
    StagedFolder *folder = map_get(&staging->folders, key);
    if (folder)
        return folder;
    folder = ARENA_COPY(arena, (StagedFolder){.path = real});
    map_put(&staging->folders, key, folder);
    Rewrite rewrite = {staging, artifact, folder, source_file(staging, real)->name};
    cJSON *kustomization = read_kustomization(&rewrite, edits);
    folder->is_component = equal(tree_text(kustomization, "kind"), "Component");
    if (++staging->depth <= DEEPEST_INCLUSION + 1)
        rewrite_fields(&rewrite, kustomization, false);
    if (edits)
        add_flux_edits(&rewrite, kustomization, edits);
    staging->depth--;
    append(kustomization, "buildMetadata", cJSON_CreateString("originAnnotations"));
    folder->text = cJSON_PrintUnformatted(kustomization);
    folder->remote_edits = remote_edits_of(folder, kustomization);
    folder->kustomization = kustomization;
    folder->may_patch_built_in_kinds =
        folder->is_opaque || ANY_CHILD(field, kustomization, may_patch_built_in_kinds(field));
    /* What was refused or left out is not in its text. */
    const char *written = folder->failure && folder->files.count ? folder->files.items[0]->text : NULL;
    const char *all = arena_format(arena, "%s\n%d%s\n%s", folder->text, folder->failure != NULL,
                                   written ? written : "", words_join(arena, &folder->remote_bases, "\n"));
    folder->copy = path_join(arena, scratch_root(), staged_name(staging, "folder", real, all));
    map_put(&staging->by_staged_name, path_base(folder->copy), source_file(staging, real));
    return folder;
}

void staged_write(Staging *staging, StagedFolder *folder)
{
    Arena *arena = staging->arena;
    if (folder->is_written)
        return;
    make_folders(arena, folder->copy);
    scratch_write(path_join(arena, folder->copy, "kustomization.yaml"), folder->text);
    folder->is_written = true;
    EACH (file, folder->files) {
        if ((*file)->link && !(*file)->is_linked)
            scratch_link(arena, path_join(arena, scratch_root(), path_base((*file)->link)),
                         file_to_read((*file)->path));
        (*file)->is_linked = (*file)->link != NULL;
    }
}

StagedFolders staged_closure(Staging *staging, StagedFolder *folder)
{
    StagedFolders all = {0};
    unsigned visit = folder->visit = ++staging->visits;
    PUSH_IN(staging->arena, all, folder);
    for (size_t i = 0; i < all.count; i++) {
        EACH (included, all.items[i]->folders) {
            if ((*included)->visit != visit)
                PUSH_IN(staging->arena, all, *included);
            (*included)->visit = visit;
        }
    }
    return all;
}

SourceFiles staged_files(Staging *staging, StagedFolder *folder)
{
    SourceFiles files = {0};
    StagedFolders folders = folder ? staged_closure(staging, folder) : (StagedFolders){0};
    EACH (included, folders)
        PUSH_ALL_IN(staging->arena, files, (*included)->files);
    return files;
}

const char *staged_names_restored(Staging *staging, const char *message)
{
    Buffer text = {0};
    for (const char *next = message; *next;) {
        const char *name = after(next, "../") ? after(next, "../") : path_below(next, scratch_root());
        size_t length = name ? strspn(name, "abcdefghijklmnopqrstuvwxyz-0123456789") : 0;
        const SourceFile *file =
            length ? map_get(&staging->by_staged_name, arena_slice(staging->arena, name, length)) : NULL;
        buffer_add(&text, file ? file->name : next, file ? strlen(file->name) : 1);
        next = file ? name + length : next + 1;
    }
    return buffer_finish(&text, staging->arena);
}

void staging_free(Staging *staging)
{
    map_free(&staging->files);
    map_free(&staging->folders);
    map_free(&staging->markers);
    map_free(&staging->markers_of_patches);
    map_free(&staging->by_staged_name);
}
