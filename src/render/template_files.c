/* The templates of a chart and of its subcharts, from folders and from archives. */
#include <stdlib.h>
#include <zlib.h>

#include "locate.h"
#include "remguard/programs/scratch.h"

/* The layout of a tar header. */
enum { TAR_BLOCK = 512, NAME_SIZE = 100, SIZE_OFFSET = 124, PREFIX_OFFSET = 345, PREFIX_SIZE = 155 };
/* helm's own limit on what an archive holds. */
enum { UNPACKED_LIMIT = 100 << 20, DEEPEST_ARCHIVE = 10 };

typedef struct {
    Arena *arena;
    const ResourceTable *resources;
    Templates *templates;
} Collection;

static bool matters(const char *name)
{
    return !equal(path_base(name), "NOTES.txt") && !path_has_extension(name, "md tgz");
}

static bool is_template(const char *name, const char *text)
{
    /* `tpl` may render any other file, and any value. */
    return after(name, "templates/") || strstr(name, "/templates/") ||
           (strstr(text, "{{") &&
            (text_asks_for_action(text) || strstr(text, "lookup \"") || strstr(text, ".Capabilities")));
}

static void take_file(const Collection *collection, const char *name, const char *text, bool is_subchart)
{
    Arena *arena = collection->arena;
    if (is_template(name, text))
        templates_add(arena, collection->templates, collection->resources, name, text);
    if (!is_one_of(path_base(name), "Chart.yaml requirements.yaml values.yaml"))
        return;
    Manifests documents = {0};
    manifests_parse(arena, name, text, &documents, IGNORED_ERROR);
    if (equal(path_base(name), "values.yaml") && documents.count) {
        const cJSON *values = documents.items[0].object;
        const char *subchart =
            is_subchart || strstr(name, "charts/") ? path_base(path_folder(arena, name)) : "";
        collection->templates->has_data_in_values |= values_hold_data(values);
        PUSH_IN(arena, collection->templates->defaults, (Defaults){arena_text(arena, subchart), values});
    }
    EACH_CHILD (dependency, documents.count ? tree_member(documents.items[0].object, "dependencies") : NULL) {
        Words paths = words_split(arena, tree_text(dependency, "condition"), ", ");
        PUSH_ALL_IN(arena, collection->templates->subchart_conditions, paths);
    }
}

/* A broken one is left for helm to refuse. */
static void take_archive(const Collection *collection, const char *path, int depth)
{
    Arena *arena = collection->arena;
    gzFile archive = gzopen(path, "rbe");
    char header[TAR_BLOCK + 1] = "";
    while (archive && gzread(archive, header, TAR_BLOCK) == TAR_BLOCK && *header) {
        unsigned long size = strtoul(header + SIZE_OFFSET, NULL, 8);
        if (size > UNPACKED_LIMIT || gztell(archive) > UNPACKED_LIMIT)
            break;
        const char *name = arena_format(arena, "%.*s%s%.*s", PREFIX_SIZE, header + PREFIX_OFFSET,
                                        header[PREFIX_OFFSET] ? "/" : "", NAME_SIZE, header);
        char *text = xcalloc(size + TAR_BLOCK, 1);
        bool is_read = gzread(archive, text, (unsigned)((size + TAR_BLOCK - 1) / TAR_BLOCK * TAR_BLOCK)) >= 0;
        if (is_read && matters(name)) {
            take_file(collection, name, text, depth > 0);
        } else if (is_read && path_has_extension(name, "tgz") && depth < DEEPEST_ARCHIVE) {
            const char *copy = scratch_path(arena, "subchart");
            scratch_write_bytes(copy, text, size);
            take_archive(collection, copy, depth + 1);
        }
        free(text);
    }
    if (archive)
        gzclose_r(archive);
}

const Templates *templates_of(Renderer *renderer, const char *chart)
{
    Arena *arena = renderer->repositories->runner.arena;
    Templates *templates = map_get(&renderer->templates, chart);
    if (templates)
        return templates;
    map_put(&renderer->templates, chart, templates = ARENA_NEW(arena, Templates, 1));
    Collection collection = {arena, &renderer->set->resources, templates};
    FolderEntries entries = folder_entries(arena, chart);
    EACH (entry, entries) {
        Arena read = {0};
        const char *name = path_below(entry->path, chart);
        const char *text = !entry->obstacle && *name && matters(name)
                               ? text_of_file(&read, entry->path, IGNORED_ERROR)
                               : NULL;
        if (text)
            take_file(&collection, name, text, false);
        else if (!entry->obstacle && (!*name || path_has_extension(name, "tgz")))
            take_archive(&collection, entry->path, *name ? 1 : 0);
        arena_free(&read);
    }
    return templates;
}
