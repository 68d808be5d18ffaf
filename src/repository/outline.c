#include "outline.h"

#define REFERRING_KINDS "HelmRelease Kustomization ResourceSet HelmChart ArtifactGenerator"

/* Each ${VARIABLE}, and each << action >> of a ResourceSet, becomes `stand_in`. */
static const char *without_unknowns(Arena *arena, const char *text, const char *stand_in)
{
    Buffer known = {0};
    for (const char *next = text; *next;) {
        const char *end = after(next, "${")   ? strchr(next, '}')
                          : after(next, "<<") ? strstr(next, ">>")
                                              : NULL;
        buffer_add(&known, end ? stand_in : next, end ? strlen(stand_in) : 1);
        next = end ? end + 1 + (*end == '>') : next + 1;
    }
    return buffer_finish(&known, arena);
}

static void add_pattern(Arena *arena, ObjectIds *ids, const char *kind, const char *name)
{
    PUSH_IN(arena, *ids,
            (ObjectId){"", without_unknowns(arena, kind, "*"), "", without_unknowns(arena, name, "*")});
}

static void add_unknown(Arena *arena, Outline *outline)
{
    outline->is_unknown = true;
    add_pattern(arena, &outline->refers_to, "*", "*");
}

static void add_patch(Arena *arena, Outline *outline, const char *text);

/* `key` is that of the node, and `parent` the map that has it. A patch may set a kind or a name alone. */
static void add_references(Arena *arena, Outline *outline, const char *key, const cJSON *node,
                           const cJSON *parent)
{
    const char *text = tree_text(node, ""), *kind = tree_text(parent, "kind");
    if (*text && equal(key, "name"))
        add_pattern(arena, &outline->refers_to, *kind ? kind : "*", text);
    else if (*text && equal(key, "kind") && !tree_member(parent, "name"))
        add_pattern(arena, &outline->refers_to, text, "*");
    else if (*text && is_one_of(key, "namespace targetNamespace"))
        add_pattern(arena, &outline->refers_to, "Namespace", text);
    else if (*text && is_one_of(key, "chart reconcileStrategy"))
        add_pattern(arena, &outline->refers_to, key, path_clean(arena, text));
    else if (*text && equal(key, "patch"))
        add_patch(arena, outline, text);
    else if (strstr(text, "${") && is_one_of(key, "spec chartRef sourceRef valuesFrom"))
        add_unknown(arena, outline);
    EACH_CHILD (child, equal(key, "values") ? NULL : node)
        add_references(arena, outline, child->string ? child->string : key, child, node);
}

/* A JSON patch and a file of `configurations` both name the fields that they set by `path`. */
static bool has_path_to_kind(const cJSON *node)
{
    const char *path = tree_text(node, "path");
    bool has = cJSON_IsString(tree_member(node, "path")) &&
               (!path[*path == '/'] || is_one_of(path + (*path == '/'), "kind apiVersion"));
    EACH_CHILD (child, tree_member(node, "apiVersion") || tree_member(node, "op") ? NULL : node)
        has = has || has_path_to_kind(child);
    return has;
}

static void add_patch(Arena *arena, Outline *outline, const char *text)
{
    Manifests documents = {0};
    if (!manifests_parse(arena, "", text, &documents, IGNORED_ERROR))
        add_unknown(arena, outline);
    EACH (document, documents) {
        const cJSON *patch = document->object;
        const char *path = tree_text(patch, "path");
        if (has_path_to_kind(patch) || tree_member(patch, "from") ||
            object_has_annotation(patch, "internal.config.kubernetes.io/allowKindChange"))
            add_unknown(arena, outline);
        outline->renames |= (*path && is_one_of(path, "/metadata /metadata/name")) ||
                            object_has_annotation(patch, "internal.config.kubernetes.io/allowNameChange");
        if (!tree_member(patch, "op"))
            add_references(arena, outline, "spec", tree_member(patch, "spec"), NULL);
        else if (!after(path, "/spec/values/"))
            add_references(arena, outline, path_base(path), tree_member(patch, "value"), NULL);
    }
}

static void add_object(Arena *arena, Outline *outline, const cJSON *object)
{
    const char *kind = tree_text(object, "kind"), *chart = tree_text(object, "spec.chart.spec.chart");
    chart = *chart ? chart : tree_text(object, "spec.chart.spec.url");
    add_pattern(arena, &outline->makes, kind, object_name(object));
    apis_of_object(arena, object, &outline->apis);
    if (*object_namespace(object))
        add_pattern(arena, &outline->refers_to, "Namespace", object_namespace(object));
    /* Flux's own release is known by its name or by its chart's. */
    if (*chart || tree_at(object, "spec.chartRef"))
        add_pattern(arena, &outline->makes, kind, *chart ? chart : tree_text(object, "spec.chartRef.name"));
    if (is_one_of(tree_text(object, "spec.chartRef.kind"), "HelmChart ExternalArtifact"))
        add_pattern(arena, &outline->refers_to, "chart", "*");
    if (is_one_of(kind, "Kustomization ResourceSet"))
        PUSH_IN(arena, outline->paths,
                tree_at(object, "spec.components") || !tree_at(object, "spec.sourceRef")
                    ? "*"
                    : without_unknowns(arena, tree_text(object, "spec.path"), "*"));
    if (is_one_of(kind, REFERRING_KINDS))
        add_references(arena, outline, "spec", tree_member(object, "spec"), NULL);
    if (strpbrk(kind, "$<*"))
        add_unknown(arena, outline);
    EACH_CHILD (item, ends_with(kind, "List") ? tree_member(object, "items") : NULL)
        add_object(arena, outline, item);
}

static void add_outline(Arena *arena, Outline *outline, const Outline *part)
{
    PUSH_ALL_IN(arena, outline->makes, part->makes);
    PUSH_ALL_IN(arena, outline->refers_to, part->refers_to);
    PUSH_ALL_IN(arena, outline->apis, part->apis);
    outline->renames |= part->renames;
    outline->is_unknown |= part->is_unknown;
}

/* A file's link and a folder's copy are named for their content, so all revisions share their outlines. */
static Outline *shared_outline(Staging *staging, const char *name, bool *is_new)
{
    const char *key = arena_format(staging->arena, "outline %s", name);
    Outline *outline = map_get(staging->commits->builds, key);
    if ((*is_new = !outline))
        map_put(staging->commits->builds, key, outline = ARENA_NEW(staging->arena, Outline, 1));
    return outline;
}

static const Outline *outline_of_file(Staging *staging, SourceFile *file)
{
    bool is_new = false;
    Outline *outline = shared_outline(staging, file->link, &is_new);
    if (!is_new)
        return outline;
    EACH (manifest, *source_file_manifests(staging, file))
        add_object(staging->arena, outline, manifest->object);
    if (file->failure)
        add_unknown(staging->arena, outline);
    return outline;
}

static void add_fields(Arena *arena, Outline *outline, const cJSON *kustomization)
{
    EACH_CHILD (field, kustomization) {
        const char *key = field->string ? field->string : "";
        if (!is_one_of(key, UNDERSTOOD_FIELDS))
            add_unknown(arena, outline);
        outline->renames |= is_one_of(key, "namePrefix nameSuffix");
        if (equal(key, "namespace"))
            add_pattern(arena, &outline->refers_to, "Namespace", tree_text(field, ""));
        EACH_CHILD (entry, cJSON_IsArray(field) ? field : NULL) {
            if (ends_with(key, "Generator"))
                add_pattern(arena, &outline->makes, equal(key, "secretGenerator") ? "Secret" : "ConfigMap",
                            arena_format(arena, "%s*", tree_text(entry, "name")));
            else if (tree_member(entry, "options"))
                add_unknown(arena, outline);
        }
    }
}

static const Outline *outline_of_own_files(Staging *staging, const StagedFolder *folder)
{
    Arena *arena = staging->arena;
    bool is_new = false;
    Outline *outline = shared_outline(staging, folder->copy, &is_new);
    if (!is_new)
        return outline;
    add_fields(arena, outline, folder->kustomization);
    EACH (file, folder->resources)
        add_outline(arena, outline, outline_of_file(staging, *file));
    EACH (patch, folder->patches)
        add_patch(arena, outline, *patch);
    if (folder->is_opaque)
        add_unknown(arena, outline);
    return outline;
}

const Outline *outline_of_folder(Staging *staging, StagedFolder *folder)
{
    if (!folder->outline) {
        folder->outline = ARENA_NEW(staging->arena, Outline, 1);
        StagedFolders folders = staged_closure(staging, folder);
        EACH (included, folders)
            add_outline(staging->arena, folder->outline, outline_of_own_files(staging, *included));
    }
    return folder->outline;
}

Outline outline_of_resource_set(Arena *arena, const cJSON *set)
{
    Outline outline = {0};
    Manifests documents = {0};
    Words lines =
        words_split(arena, without_unknowns(arena, tree_text(set, "spec.resourcesTemplate"), "${}"), "\n");
    /* A line with only an action, such as that of a loop, is no YAML. */
    EACH (line, lines)
        *line = equal(*line + strspn(*line, " "), "${}") ? "" : *line;
    if (!manifests_parse(arena, "", words_join(arena, &lines, "\n"), &documents, IGNORED_ERROR))
        add_unknown(arena, &outline);
    EACH (document, documents)
        add_object(arena, &outline, document->object);
    EACH_CHILD (resource, tree_at(set, "spec.resources"))
        add_object(arena, &outline, resource);
    return outline;
}

bool outline_may_make(const Outline *outline, const char *kind, const char *name)
{
    return outline->is_unknown || patterns_match(&outline->makes, kind, outline->renames ? "*" : name);
}

bool outline_may_make_owners(const Outline *outline)
{
    return outline_may_make(outline, "Kustomization", "*") || outline_may_make(outline, "ResourceSet", "*");
}
