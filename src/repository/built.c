#include "remguard/repository/built.h"

bool is_supporting_kind(const char *kind)
{
    return is_one_of(kind, "ConfigMap Secret GitRepository OCIRepository Bucket HelmRepository HelmChart "
                           "ArtifactGenerator FluxInstance ResourceSet Deployment");
}

static const char *lookup_key(Arena *arena, const char *kind, Reference object)
{
    return arena_format(arena, "%s %s/%s", kind, object.namespace, object.name);
}

bool is_resource_set(const cJSON *object)
{
    return object_is(object, OPERATOR_GROUP, "ResourceSet");
}

void built_add(Arena *arena, BuiltCluster *cluster, const cJSON *object, const char *namespace)
{
    const char *kind = tree_text(object, "kind");
    if (!is_supporting_kind(kind))
        return;
    Reference name = {*object_namespace(object) ? object_namespace(object) : namespace, object_name(object)};
    map_put(&cluster->objects, lookup_key(arena, kind, name), (void *)object);
    PUSH_IN(arena, cluster->supporting, object);
    controller_read_object(&cluster->controller, object);
    if (equal(kind, "ArtifactGenerator"))
        PUSH_IN(arena, cluster->artifact_generators, object);
    if (is_resource_set(object))
        built_add_gap(arena, cluster, GAP_RESOURCE_SET, manifest_id(arena, object),
                      "it is expanded only where -f names its folder, and not under --no-build");
}

void apis_add(Arena *arena, Words *apis, const char *version, const char *kind)
{
    const char *both = arena_format(arena, "%s/%s", version, kind);
    /* helm takes them as a list with commas. */
    if (!*version || !*kind || strpbrk(both, ",\"$ \n") || words_contain(apis, both))
        return;
    words_add_once(arena, apis, arena_text(arena, version));
    PUSH_IN(arena, *apis, both);
}

void apis_of_object(Arena *arena, const cJSON *object, Words *apis)
{
    apis_add(arena, apis, tree_text(object, "apiVersion"), tree_text(object, "kind"));
    bool defines_one = equal(tree_text(object, "kind"), "CustomResourceDefinition");
    EACH_CHILD (version, defines_one ? tree_at(object, "spec.versions") : NULL)
        if (!cJSON_IsFalse(tree_member(version, "served")))
            apis_add(arena, apis,
                     path_join(arena, tree_text(object, "spec.group"), tree_text(version, "name")),
                     tree_text(object, "spec.names.kind"));
}

void built_add_apis(Arena *arena, BuiltCluster *cluster, const Words *apis)
{
    EACH (api, *apis) {
        if (!map_get(&cluster->apis, *api))
            PUSH_IN(arena, cluster->api_list, *api);
        map_put(&cluster->apis, *api, cluster);
    }
}

const cJSON *without_guesses(const cJSON *object)
{
    return tree_member(object, TWIN_FIELD) ? tree_member(object, TWIN_FIELD) : object;
}

void keep_twin_without_guesses(cJSON *object, cJSON *twin)
{
    tree_put(object, TWIN_FIELD, twin);
}

static const cJSON *find(Arena *arena, const BuiltCluster *cluster, const char *kind, Reference object)
{
    const cJSON *found = map_get(&cluster->objects, lookup_key(arena, kind, object));
    return found ? found : map_get(&cluster->objects, lookup_key(arena, kind, (Reference){"", object.name}));
}

Reference original_of(Arena *arena, const cJSON *object)
{
    const char *written = object_annotation(object, OPERATOR_GROUP "copyFrom"), *slash = strchr(written, '/');
    return slash ? (Reference){arena_slice(arena, written, (size_t)(slash - written)), slash + 1}
                 : (Reference){0};
}

const cJSON *built_find(Arena *arena, const BuiltCluster *cluster, const char *kind, Reference object)
{
    const cJSON *found = find(arena, cluster, kind, object);
    Reference original = original_of(arena, found);
    return original.name ? find(arena, cluster, kind, original) : found;
}

void built_add_gap(Arena *arena, BuiltCluster *cluster, GapReason reason, ObjectId subject,
                   const char *detail)
{
    PUSH_IN(arena, cluster->gaps, (Gap){reason, detail, subject, .cluster = cluster->name});
}

Owner *built_folder_owner(Arena *arena, BuiltCluster *cluster)
{
    if (!cluster->folder) {
        cluster->folder = inventory_add_owner(arena, &cluster->inventory, OWNER_FOLDER, NULL);
        cluster->folder->is_built = cluster->folder->prunes = true;
    }
    return cluster->folder;
}

bool is_a_cluster(const BuiltCluster *cluster)
{
    return (inventory_has_kustomization(&cluster->inventory) || cluster->is_bootstrapped) &&
           !cluster->is_not_applied;
}

void built_free(BuiltCluster *cluster)
{
    map_free(&cluster->objects);
    map_free(&cluster->apis);
    map_free(&cluster->suppliers);
    inventory_free(&cluster->inventory);
}
