/* The templates of a chart and of its subcharts. */
#include "locate.h"

typedef struct {
    Arena *arena;
    const ResourceTable *resources;
    Templates *templates;
} Collection;

static bool is_template(const char *name, const char *text)
{
    /* `tpl` may render any other file, and any value. */
    return after(name, "templates/") || strstr(name, "/templates/") ||
           (strstr(text, "{{") &&
            (text_asks_for_action(text) || strstr(text, "lookup \"") || strstr(text, ".Capabilities")));
}

static void take_file(void *context, const ChartFile *file)
{
    const Collection *collection = context;
    Arena *arena = collection->arena;
    const char *name = file->name, *text = file->text;
    if (equal(path_base(name), "NOTES.txt") || path_has_extension(name, "md"))
        return;
    collection->templates->may_draw |= text_may_draw(text);
    collection->templates->may_look_up |= strstr(text, "lookup") != NULL;
    if (is_template(name, text))
        templates_add(arena, collection->templates, collection->resources, name, text);
    if (!is_one_of(path_base(name), "Chart.yaml requirements.yaml values.yaml"))
        return;
    Manifests documents = {0};
    manifests_parse(arena, name, text, &documents, IGNORED_ERROR);
    if (equal(path_base(name), "values.yaml") && documents.count) {
        const cJSON *values = documents.items[0].object;
        const char *subchart = strstr(file->unpacked, "charts/") ? path_base(path_folder(arena, name)) : "";
        collection->templates->has_data_in_values |= values_hold_data(values);
        PUSH_IN(arena, collection->templates->defaults, (Defaults){arena_text(arena, subchart), values});
    }
    EACH_CHILD (dependency, documents.count ? tree_member(documents.items[0].object, "dependencies") : NULL) {
        Words paths = words_split(arena, tree_text(dependency, "condition"), ", ");
        PUSH_ALL_IN(arena, collection->templates->subchart_conditions, paths);
    }
}

const Templates *templates_of(Renderer *renderer, const char *chart)
{
    Arena *arena = renderer->repositories->runner.arena;
    Templates *templates = map_get(&renderer->templates, chart);
    if (templates)
        return templates;
    map_put(&renderer->templates, chart, templates = ARENA_NEW(arena, Templates, 1));
    visit_chart_files(arena, chart,
                      &(ChartVisitor){take_file, &(Collection){arena, &renderer->set->resources, templates}});
    return templates;
}
