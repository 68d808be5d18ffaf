/* Digests of what a release is rendered from, by which two revisions are compared without rendering. */
#include "locate.h"
#include "remguard/base/encoding.h"

static bool is_git_folder(const void *context, const char *path)
{
    (void)context;
    return equal(path_base(path), ".git");
}

const char *digest_of_chart(Renderer *renderer, const char *chart)
{
    Arena *arena = renderer->repositories->runner.arena;
    const char *digest = map_get(&renderer->digests, chart);
    if (digest)
        return digest;
    Buffer all = {0};
    FolderEntries entries = path_is_file(chart)
                                ? (FolderEntries){0}
                                : folder_entries_but(arena, chart, (FileFilter){is_git_folder, NULL}, true);
    EACH (entry, entries)
        buffer_format(&all, "%s %s\n", path_below(entry->path, chart),
                      entry->obstacle ? "" : sha256_of_file(arena, entry->path));
    digest = path_is_file(chart) ? sha256_of_file(arena, chart) : sha256_hex(arena, buffer_text(&all));
    buffer_free(&all);
    map_put(&renderer->digests, chart, (void *)digest);
    return digest;
}

static void note_files(Renderer *renderer, LintRelease *release, const ChartLocation *location)
{
    const char *packaged = packaged_chart(renderer, location, IGNORED_ERROR),
               *own = digest_of_chart(renderer, location->folder);
    release->inputs.files = arena_format(renderer->repositories->runner.arena, "%s %s", own,
                                         packaged ? digest_of_chart(renderer, packaged) : own);
    release->inputs.is_always_rendered =
        !packaged ||
        (location->is_of_branch && equal(tree_text(location->template, "reconcileStrategy"), "Revision"));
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
    add_fields(&chart, tree_at(spec, "chart.spec"), "url ref layerSelector");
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
        .is_stand_in = location.is_stand_in,
        .revision = location.revision};
    if (location.folder)
        note_files(renderer, release, &location);
    const Controller *controller = &cluster->controller;
    buffer_format(&all, "%s %d %s\n%s\n%s %llx\n%ld %d %d", cluster->name ? cluster->name : "",
                  cluster->is_not_applied, arena_format(arena, "%s %s", release->key, decoded->ignored_rules),
                  tree_printed(spec), inputs->files, (unsigned long long)inputs->hidden_values,
                  controller->version, controller->default_to_retry, controller->helm3_defaults);
    inputs->all = sha256_hex(arena, buffer_text(&all));
    buffer_free(&all);
}
