/* The sources, ConfigMaps and Secrets that Flux's objects refer to. */
#include "remguard/base/encoding.h"
#include "remguard/repository/built.h"

SourceReference source_reference(const cJSON *reference, const char *namespace)
{
    const char *own = tree_text(reference, "namespace");
    return (SourceReference){tree_text(reference, "kind"),
                             {*own ? own : namespace, tree_text(reference, "name")}};
}

SourceReferences references_of_release(Arena *arena, const BuiltCluster *cluster, const Release *release,
                                       const char *namespace)
{
    SourceReferences all = {0};
    const cJSON *spec = release->whole_spec, *chart = tree_member(spec, "chartRef");
    SourceReference source =
        source_reference(chart ? chart : tree_at(spec, "chart.spec.sourceRef"), namespace);
    if (*source.kind)
        PUSH_IN(arena, all, source);
    const cJSON *of_chart = tree_at(built_find(arena, cluster, source.kind, source.object), "spec.sourceRef");
    if (of_chart)
        PUSH_IN(arena, all, source_reference(of_chart, source.object.namespace));
    EACH_CHILD (reference, tree_member(spec, "valuesFrom"))
        PUSH_IN(arena, all, source_reference(reference, namespace));
    return all;
}

const char *digest_of_content(Arena *arena, const cJSON *object)
{
    ArenaMark mark = arena_mark(tree_arena());
    Buffer text = {0};
    buffer_format(&text, "%s/%s/%s", tree_text(object, "kind"), object_namespace(object),
                  object_name(object));
    EACH_CHILD (field, object)
        if (is_one_of(field->string, "spec data stringData binaryData"))
            buffer_format(&text, "\n%s", cJSON_PrintUnformatted(field));
    arena_rewind(tree_arena(), mark);
    const char *digest = object ? sha256_hex(arena, buffer_text(&text)) : "";
    buffer_free(&text);
    return digest;
}

const char *source_text(Arena *arena, SourceReference source)
{
    return arena_format(arena, "%s/%s", source.kind, source.object.name);
}
