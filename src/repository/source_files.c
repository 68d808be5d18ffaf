/* A repository's files, each read and parsed at most once. */
#include "staging.h"

SourceFile *source_file(Staging *staging, const char *real)
{
    SourceFile *file = map_get(&staging->files, real);
    if (!file) {
        file = ARENA_COPY(
            staging->arena,
            (SourceFile){.path = real, .name = checkout_name(staging->arena, staging->checkout, real)});
        file->in_work_tree = staging->commits ? path_in_work_tree(staging->commits, real) : real;
        map_put(&staging->files, real, file);
    }
    return file;
}

const char *source_file_text(Staging *staging, SourceFile *file)
{
    Error error;
    if (!file->text && !(file->text = text_of_file(staging->arena, file->path, &error))) {
        file->failure = arena_text(staging->arena, error.text);
        file->text = "";
    }
    return file->text;
}

const Manifests *source_file_manifests(Staging *staging, SourceFile *file)
{
    Error error;
    if (!file->is_parsed && !manifests_parse(staging->arena, file->name, source_file_text(staging, file),
                                             &file->manifests, &error)) {
        file->failure = arena_text(staging->arena, error.text);
        file->manifests.count = 0;
    }
    file->is_parsed = true;
    return &file->manifests;
}

const char *kustomization_file_in(Arena *arena, const Artifact *artifact, const char *folder)
{
    Words names = words_split(arena, KUSTOMIZATION_FILES, " ");
    EACH (name, names) {
        const char *path = path_join(arena, folder, *name);
        if (path_is_file(path) && !artifact_lacks(artifact, path))
            return path;
    }
    return NULL;
}

const char *kustomization_file(Arena *arena, const char *folder)
{
    return kustomization_file_in(arena, NULL, folder);
}
