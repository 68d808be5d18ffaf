/* The sources, ConfigMaps and Secrets that Flux's objects refer to. */
#include "remguard/repository/built.h"

#include <fnmatch.h>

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

bool is_referable_kind(const char *kind)
{
    return is_one_of(kind, "ConfigMap Secret GitRepository OCIRepository Bucket HelmRepository HelmChart");
}

uint64_t digest_of_fields(const cJSON *fields, const char *left_out)
{
    ArenaMark mark = arena_mark(tree_arena());
    uint64_t digest = 0;
    EACH_CHILD (field, fields)
        if (!field->string || !is_one_of(field->string, left_out))
            digest +=
                hash_text(hash_text(0, field->string ? field->string : ""), cJSON_PrintUnformatted(field));
    arena_rewind(tree_arena(), mark);
    return digest;
}

uint64_t digest_of_content(const cJSON *object)
{
    static const char of_access[] =
        "interval timeout suspend verify provider insecure secretRef certSecretRef proxySecretRef "
        "serviceAccountName passCredentials accessFrom sts sourceRef sources artifacts";
    return digest_of_fields(tree_member(object, "spec"), of_access) +
           digest_of_fields(object, "apiVersion metadata spec status sops " TWIN_FIELD);
}

static uint64_t digest_through(Arena *arena, const BuiltCluster *cluster, SourceReference reference,
                               size_t depth)
{
    enum { DEEPEST = 3 };
    const cJSON *object = built_find(arena, cluster, reference.kind, reference.object);
    uint64_t digest = object ? digest_of_content(object) : hash_text(0, reference.object.name);
    for (size_t i = 0; equal(reference.kind, "ExternalArtifact") && i < cluster->artifact_generators.count;
         i++)
        EACH_CHILD (artifact, tree_at(cluster->artifact_generators.items[i], "spec.artifacts"))
            if (equal(tree_text(artifact, "name"), reference.object.name)) {
                object = cluster->artifact_generators.items[i];
                digest += digest_of_fields(artifact, "");
            }
    if (depth == DEEPEST)
        return digest;
    const char *namespace = reference.object.namespace;
    if (tree_at(object, "spec.sourceRef"))
        digest += digest_through(arena, cluster,
                                 source_reference(tree_at(object, "spec.sourceRef"), namespace), depth + 1);
    EACH_CHILD (source, tree_at(object, "spec.sources"))
        digest += digest_through(arena, cluster, source_reference(source, namespace), depth + 1);
    EACH_CHILD (included, tree_at(object, "spec.include"))
        digest += digest_through(
            arena, cluster,
            (SourceReference){"GitRepository", {namespace, tree_text(included, "repository.name")}},
            depth + 1);
    return hash_text(digest, "");
}

uint64_t digest_of_reference(Arena *arena, const BuiltCluster *cluster, SourceReference reference)
{
    return digest_through(arena, cluster, reference, 0);
}

static SourceReferences referable_objects(Arena *arena, const BuiltCluster *cluster)
{
    SourceReferences all = {0};
    EACH (object, cluster->supporting)
        if (is_referable_kind(tree_text(*object, "kind")))
            PUSH_IN(arena, all,
                    (SourceReference){tree_text(*object, "kind"),
                                      {object_namespace(*object), object_name(*object)}});
    EACH (generator, cluster->artifact_generators)
        EACH_CHILD (artifact, tree_at(*generator, "spec.artifacts"))
            PUSH_IN(arena, all,
                    (SourceReference){"ExternalArtifact",
                                      {object_namespace(*generator), tree_text(artifact, "name")}});
    return all;
}

SourceReferences references_of_kustomization(Arena *arena, const cJSON *manifest, const char *namespace)
{
    SourceReferences all = {0};
    if (tree_at(manifest, "spec.sourceRef"))
        PUSH_IN(arena, all, source_reference(tree_at(manifest, "spec.sourceRef"), namespace));
    EACH_CHILD (reference, tree_at(manifest, "spec.postBuild.substituteFrom"))
        PUSH_IN(arena, all, source_reference(reference, namespace));
    return all;
}

static bool may_be_alike(const char *a, const char *b)
{
    return fnmatch(a, b, 0) == 0 || fnmatch(b, a, 0) == 0;
}

bool patterns_match(const ObjectIds *patterns, const char *kind, const char *name)
{
    return ANY(pattern, *patterns, may_be_alike(pattern->kind, kind) && may_be_alike(pattern->name, name));
}

SourceReferences changed_references(Arena *arena, const BuiltCluster *earlier, const BuiltCluster *later)
{
    SourceReferences changed = {0}, all = referable_objects(arena, earlier),
                     added = referable_objects(arena, later);
    EACH (reference, added)
        if (!built_find(arena, earlier, reference->kind, reference->object))
            PUSH_IN(arena, all, *reference);
    EACH (reference, all)
        if (digest_of_reference(arena, earlier, *reference) != digest_of_reference(arena, later, *reference))
            PUSH_IN(arena, changed, *reference);
    return changed;
}

const char *source_text(Arena *arena, SourceReference source)
{
    return arena_format(arena, "%s/%s", source.kind, source.object.name);
}
