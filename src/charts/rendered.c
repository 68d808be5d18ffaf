/* The output of helm template, which tells only in a comment where each document comes from. */
#include "remguard/charts/chart.h"

#define SOURCE_COMMENT "# Source: "

typedef struct {
    const char *next, *template;
    size_t line;
} SourceComments;

static const char *template_at(Arena *arena, SourceComments *comments, size_t line)
{
    for (; *comments->next && comments->line <= line; comments->line++) {
        const char *path = after(comments->next, SOURCE_COMMENT);
        if (path)
            comments->template = arena_slice(arena, path, strcspn(path, "\r\n"));
        comments->next += strcspn(comments->next, "\n");
        comments->next += *comments->next == '\n';
    }
    return comments->template;
}

bool rendered_parse(Arena *arena, const char *name, const char *text, RenderedObjects *objects, Error *error)
{
    Manifests manifests = {0};
    if (!manifests_parse(arena, name, text, &manifests, error))
        return false;
    SourceComments comments = {text, "", 1};
    bool has_object = !manifests.count;
    EACH (manifest, manifests) {
        const char *template = template_at(arena, &comments, manifest->place.line);
        has_object |= *tree_text(manifest->object, "kind") != '\0';
        if (!strstr(template, "/crds/") || strstr(template, "/templates/"))
            PUSH_IN(arena, *objects, (RenderedObject){manifest->object, manifest->place, template});
    }
    return has_object ||
           FAIL(error, "%s holds no Kubernetes object; --rendered takes what helm template prints", name);
}

Chart *chart_from_rendered(const ResourceTable *added, const char *name, const char *text, Error *error)
{
    SCOPED_ARENA arena = {0};
    RenderedObjects objects = {0};
    return rendered_parse(&arena, name, text, &objects, error) ? chart_from_objects(added, &objects, error)
                                                               : NULL;
}
