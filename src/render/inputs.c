/* Digests of what a release is rendered from, by which two revisions are compared without rendering. */
#include "locate.h"
#include "remguard/base/encoding.h"

typedef struct {
    const char *digest;
    bool renders_releases, renders_kustomizations;
} ChartFiles;

static const ChartFiles *files_in(Renderer *renderer, const char *folder)
{
    Arena *arena = renderer->repositories->runner.arena;
    ChartFiles *files = map_get(&renderer->digests, folder);
    if (files)
        return files;
    map_put(&renderer->digests, folder, files = ARENA_NEW(arena, ChartFiles, 1));
    Buffer all = {0};
    FolderEntries entries = folder_entries(arena, folder);
    EACH (entry, entries) {
        Arena read = {0};
        Error ignored;
        const char *text = entry->obstacle ? NULL : text_of_file(&read, entry->path, &ignored);
        buffer_format(&all, "%s %s\n", path_below(entry->path, folder),
                      entry->obstacle ? "" : sha256_of_file(&read, entry->path));
        files->renders_releases |= text && strstr(text, HELM_GROUP "/v");
        files->renders_kustomizations |= text && strstr(text, KUSTOMIZE_GROUP "v");
        arena_free(&read);
    }
    files->digest = sha256_hex(arena, buffer_finish(&all, arena));
    return files;
}

/* Returns what else its rendering may depend on. */
static const char *note_files(Renderer *renderer, LintRelease *release, const ChartLocation *location)
{
    Arena *arena = renderer->repositories->runner.arena;
    Error ignored;
    const ChartFiles *own = files_in(renderer, location->folder);
    const char *packaged = packaged_chart(renderer, location, &ignored);
    const ChartFiles *whole = packaged ? files_in(renderer, packaged) : own;
    release->inputs.files = arena_format(arena, "%s %s", own->digest, whole->digest);
    release->inputs.is_always_rendered =
        !packaged || whole->renders_kustomizations ||
        (location->is_of_branch && equal(tree_text(location->template, "reconcileStrategy"), "Revision"));
    /* Its children may refer to any of them. */
    uint64_t objects = 0;
    SourceReferences references =
        whole->renders_releases ? referable_objects(arena, release->cluster) : (SourceReferences){0};
    EACH (reference, references)
        objects +=
            hash_text(digest_of_reference(arena, release->cluster, *reference), reference->object.name);
    return arena_format(arena, "%llx", (unsigned long long)objects);
}

static void add_fields(Buffer *text, const cJSON *spec, const char *names)
{
    EACH_CHILD (field, cJSON_IsObject(spec) ? spec : NULL)
        if (is_one_of(field->string, names))
            buffer_format(text, "%s %s\n", field->string, tree_printed(field));
}

void note_release_inputs(Renderer *renderer, LintRelease *release)
{
    Arena *arena = renderer->repositories->runner.arena;
    const BuiltCluster *cluster = release->cluster;
    const Release *decoded = release->decoded;
    const cJSON *spec = decoded->whole_spec;
    ReleaseInputs *inputs = &release->inputs;
    ChartLocation location = locate_local_chart(renderer, release);
    Buffer chart = {0}, all = {0};
    add_fields(&chart, location.template, "chart version valuesFiles");
    SourceReferences references = references_of_release(arena, cluster, decoded, release->namespace);
    EACH (reference, references) {
        unsigned long long digest = digest_of_reference(arena, cluster, *reference);
        buffer_format(&all, "%llx\n", digest);
        if (!is_one_of(reference->kind, "ConfigMap Secret"))
            buffer_format(&chart, "%llx\n", digest);
    }
    Values values = release_values(arena, cluster, decoded, release->namespace);
    const Owner *applier = decoded->object ? decoded->object->owner : NULL;
    *inputs = (ReleaseInputs){
        .chart = buffer_finish(&chart, arena),
        .values = sha256_hex(arena, arena_format(tree_arena(), "%s\n%s", tree_printed(values.values),
                                                 tree_printed(tree_member(spec, "postRenderers")))),
        .files = "",
        .hidden_sources = values.hidden_sources,
        .hidden_values = values.hidden_values +
                         digest_of_secret_variables(arena, cluster, applier ? applier->manifest : NULL, spec),
        .is_stand_in = location.is_stand_in};
    const char *rest = location.folder ? note_files(renderer, release, &location) : "";
    const Controller *controller = &cluster->controller;
    buffer_format(&all, "%s %d %s\n%s\n%s %s %llx\n%ld %d %d", cluster->name ? cluster->name : "",
                  cluster->is_not_applied, arena_format(arena, "%s %s", release->key, decoded->ignored_rules),
                  tree_printed(spec), inputs->files, rest, (unsigned long long)inputs->hidden_values,
                  controller->version, controller->default_to_retry, controller->helm3_defaults);
    inputs->all = sha256_hex(arena, buffer_text(&all));
    buffer_free(&all);
}
