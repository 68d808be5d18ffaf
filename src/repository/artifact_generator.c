#include "artifact_generator.h"

#include "remguard/programs/scratch.h"

typedef struct {
    Arena *arena;
    const Checkout *checkout;
    const cJSON *operation;
    const Artifact *of_source;
    const char *artifact, *source; /* folders */
    const char *from, *to;         /* below those */
} Copy;

static bool is_excluded(const Copy *copy, const char *file, const char *below_selection)
{
    EACH_CHILD (element, tree_member(copy->operation, "exclude")) {
        const char *pattern = tree_text(element, "");
        if (path_matches(pattern, file) || path_matches(pattern, below_selection) ||
            (!strchr(pattern, '/') && path_matches(pattern, path_base(file))))
            return true;
    }
    return false;
}

static void merge_files(Arena *arena, const char *target, const char *later)
{
    cJSON *merged = cJSON_CreateObject();
    values_merge(merged, first_document(arena, target));
    values_merge(merged, first_document(arena, later));
    scratch_write(target, cJSON_PrintUnformatted(merged));
}

static bool copy_file(const Copy *copy, const char *file, const char *destination)
{
    const char *real = checkout_resolve(copy->arena, copy->checkout,
                                        path_join(copy->arena, copy->source, file), IGNORED_ERROR);
    const char *copied = path_join(copy->arena, copy->artifact, destination);
    for (const char *above = path_folder(copy->arena, copied); path_below(above, copy->artifact);
         above = path_folder(copy->arena, above))
        real = path_is_file(above) ? NULL : real;
    if (!real || path_is_directory(copied) ||
        artifact_lacks(copy->of_source, path_join(copy->arena, copy->source, file)))
        return false;
    if (equal(tree_text(copy->operation, "strategy"), "Merge") && path_is_file(copied))
        merge_files(copy->arena, copied, real);
    else
        scratch_link(copy->arena, copied, real);
    return true;
}

/* The folders before the first that has a wildcard. */
static const char *fixed_part(Arena *arena, const char *pattern)
{
    size_t length = strcspn(pattern, "*?[");
    return pattern[length] ? path_folder(arena, arena_slice(arena, pattern, length)) : pattern;
}

/* As cp does it, but that of a pattern only "FOLDER/" before two stars is cut off. NULL if it isn't meant. */
static const char *destination_of(const Copy *copy, const char *file, const char *below_selection)
{
    Arena *arena = copy->arena;
    const char *fixed = fixed_part(arena, copy->from);
    if (fixed == copy->from)
        return path_join(arena, path_join(arena, copy->to, path_base(fixed)), below_selection);
    if (equal(copy->from, path_join(arena, fixed, "**")))
        return path_join(arena, copy->to, below_selection);
    bool matches = path_matches(copy->from, file) || path_matches(path_join(arena, copy->from, "**"), file);
    return matches ? path_join(arena, copy->to, file) : NULL;
}

static bool copy_files(const Copy *copy)
{
    Arena *arena = copy->arena;
    const char *fixed = fixed_part(arena, copy->from), *start = path_join(arena, copy->source, fixed);
    if (path_is_file(start)) {
        bool into_folder =
            ends_with(copy->to, "/") || path_is_directory(path_join(arena, copy->artifact, copy->to));
        return is_excluded(copy, fixed, fixed) ||
               copy_file(copy, fixed, into_folder ? path_join(arena, copy->to, path_base(fixed)) : copy->to);
    }
    if (!checkout_resolve(arena, copy->checkout, start, IGNORED_ERROR))
        return false;
    size_t copied = 0;
    FolderEntries entries = folder_entries(arena, start);
    EACH (entry, entries) {
        const char *rest = path_below(entry->path, start), *file = path_join(arena, fixed, rest);
        const char *destination = destination_of(copy, file, rest);
        copied += destination && !is_excluded(copy, file, rest) && copy_file(copy, file, destination);
    }
    return copied > 0;
}

static SourceFolder aliased_source(Repositories *repositories, const BuiltCluster *cluster,
                                   const cJSON *generator, const char *alias)
{
    EACH_CHILD (source, tree_at(generator, "spec.sources"))
        if (equal(tree_text(source, "alias"), alias))
            return source_folder(repositories, cluster,
                                 source_reference(source, object_namespace(generator)));
    return (SourceFolder){.why_not = "its ArtifactGenerator copies from a source that it doesn't list"};
}

static SourceFolder generate(Repositories *repositories, const BuiltCluster *cluster, const cJSON *generator,
                             const cJSON *artifact)
{
    Arena *arena = repositories->runner.arena;
    const char *folder = scratch_folder(arena, "artifact");
    SourceRevision all = {"", "", "", NULL, 0};
    PUSH_IN(arena, cluster->checkout->readable, folder);
    EACH_CHILD (operation, tree_member(artifact, "copy")) {
        const char *written = tree_text(operation, "from"),
                   *to = after(tree_text(operation, "to"), "@artifact/");
        Words from = words_split(arena, written + (*written == '@'), "/");
        SourceFolder source =
            aliased_source(repositories, cluster, generator, from.count ? from.items[0] : "");
        if (!source.path || !from.count)
            return (SourceFolder){.why_not = source.why_not};
        if (source.revision.ref)
            all = (SourceRevision){source.revision.folder, source.revision.address,
                                   strstr(all.ref, source.revision.ref)
                                       ? all.ref
                                       : arena_format(arena, "%s%s", all.ref, source.revision.ref),
                                   all.unresolved ? all.unresolved : source.revision.unresolved,
                                   all.additions | source.revision.additions};
        Copy copy = {arena,
                     cluster->checkout,
                     operation,
                     source.artifact,
                     folder,
                     source.path,
                     words_join(arena, &(Words){from.items + 1, from.count - 1, 0}, "/"),
                     to};
        if (!to || strstr(to, "..") || strstr(written, "..") ||
            equal(tree_text(operation, "strategy"), "Extract") || !copy_files(&copy))
            return (SourceFolder){
                .why_not = arena_format(arena, "ArtifactGenerator/%s cannot copy %s; add --source %s=DIR",
                                        object_name(generator), written, tree_text(artifact, "name"))};
    }
    return (SourceFolder){.path = folder, .revision = *all.ref ? all : (SourceRevision){0}};
}

static SourceFolder generate_once(Repositories *repositories, const BuiltCluster *cluster,
                                  const cJSON *generator, const cJSON *artifact)
{
    Arena *arena = repositories->runner.arena;
    const char *key = arena_format(arena, "%p", (const void *)artifact);
    SourceFolder *known = map_get(&repositories->artifacts, key);
    if (known)
        return *known;
    known = ARENA_NEW(arena, SourceFolder, 1);
    known->why_not = "its ArtifactGenerator copies from its own artifact";
    map_put(&repositories->artifacts, key, known);
    *known = generate(repositories, cluster, generator, artifact);
    return *known;
}

SourceFolder artifact_folder(Repositories *repositories, const BuiltCluster *cluster, SourceReference source)
{
    EACH (generator, cluster->artifact_generators) {
        const char *namespace = object_namespace(*generator);
        if (!cluster->checkout || (*namespace && !equal(namespace, source.object.namespace)))
            continue;
        EACH_CHILD (artifact, tree_at(*generator, "spec.artifacts"))
            if (equal(tree_text(artifact, "name"), source.object.name))
                return generate_once(repositories, cluster, *generator, artifact);
    }
    return (SourceFolder){0};
}
