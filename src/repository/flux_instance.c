/* The source and the Kustomization that the Flux Operator makes of a FluxInstance's `sync`. */
#include "remguard/programs/scratch.h"
#include "survey.h"

#define NAMESPACE "flux-system"

static cJSON *new_object(const char *version, const char *kind, const char *name)
{
    cJSON *object = cJSON_CreateObject();
    tree_add_text(object, "apiVersion", version);
    tree_add_text(object, "kind", kind);
    tree_add_text(tree_object_at(object, "metadata"), "name", name);
    tree_add_text(tree_object_at(object, "metadata"), "namespace", NAMESPACE);
    tree_add_text(tree_object_at(object, "spec"), "interval", "10m");
    return object;
}

/* In the layout of kustomize's output. */
static const char *document_of(Arena *arena, const cJSON *object)
{
    return arena_format(arena, "apiVersion: %s\nkind: %s\nmetadata: %s\nspec: %s\n",
                        tree_text(object, "apiVersion"), tree_text(object, "kind"),
                        cJSON_PrintUnformatted(tree_member(object, "metadata")),
                        cJSON_PrintUnformatted(tree_member(object, "spec")));
}

static Words objects_of(Arena *arena, const WrittenKustomization *sync)
{
    cJSON *source = new_object("source.toolkit.fluxcd.io/v1", sync->source_kind, sync->source_name),
          *kustomization = new_object(KUSTOMIZE_GROUP "v1", "Kustomization", sync->source_name),
          *of_source = tree_object_at(source, "spec"), *spec = tree_object_at(kustomization, "spec");
    tree_add_text(of_source, "url", tree_text(sync->instance, "sync.url"));
    tree_add_text(tree_object_at(of_source, "ref"),
                  equal(sync->source_kind, "GitRepository") ? "name" : "tag",
                  tree_text(sync->instance, "sync.ref"));
    if (*tree_text(sync->instance, "sync.pullSecret"))
        tree_add_text(tree_object_at(of_source, "secretRef"), "name",
                      tree_text(sync->instance, "sync.pullSecret"));
    tree_add_text(spec, "path", sync->path);
    cJSON_AddTrueToObject(spec, "prune");
    tree_add_text(tree_object_at(spec, "sourceRef"), "kind", sync->source_kind);
    tree_add_text(tree_object_at(spec, "sourceRef"), "name", sync->source_name);
    Words documents = {0};
    PUSH_IN(arena, documents, document_of(arena, kustomization));
    PUSH_IN(arena, documents, document_of(arena, source));
    return documents;
}

/* One with no target fails the build unless its object is there, and the controllers' are not. */
static bool may_fit(Arena *arena, const WrittenKustomization *sync, const cJSON *patch)
{
    Manifests documents = {0};
    if (tree_member(patch, "target"))
        return !is_one_of(tree_text(patch, "target.kind"),
                          "Deployment Service ServiceAccount NetworkPolicy CustomResourceDefinition");
    manifests_parse(arena, "", tree_text(patch, "patch"), &documents, IGNORED_ERROR);
    const char *kind = documents.count ? tree_text(documents.items[0].object, "kind") : "";
    return equal(kind, "Kustomization") || equal(kind, sync->source_kind);
}

void builder_add_sync(Builder *builder, ClusterBuild *cluster_build, const WrittenKustomization *sync)
{
    Arena *arena = builder->arena;
    KustomizationBuild *build = ARENA_NEW(arena, KustomizationBuild, 1);
    cJSON *spec = cJSON_CreateObject(), *patches = cJSON_AddArrayToObject(spec, "patches");
    *build = (KustomizationBuild){
        .cluster_build = cluster_build,
        .owner = built_folder_owner(arena, cluster_build->cluster),
        .instance = sync->instance,
        .spec = spec,
        .folder = scratch_folder(arena, "sync"),
        .place = {sync->file->name, tree_line(tree_member(sync->instance, "sync")), false}};
    EACH_CHILD (patch, tree_at(sync->instance, "kustomize.patches")) {
        if (!may_fit(arena, sync, patch))
            continue;
        cJSON_AddItemToArray(patches, tree_clone(tree_arena(), patch));
        PUSH_IN(arena, build->patches, patch_in_field(tree_member(patch, "patch"), sync->file->name));
    }
    Words documents = objects_of(arena, sync);
    scratch_write(path_join(arena, build->folder, "sync.yaml"), words_join(arena, &documents, "---\n"));
    if (!patches->child) {
        build->output = ARENA_NEW(arena, KustomizeOutput, 1);
        build->output->documents = documents;
        apis_add(arena, &build->output->apis, KUSTOMIZE_GROUP "v1", "Kustomization");
        apis_add(arena, &build->output->apis, "source.toolkit.fluxcd.io/v1", sync->source_kind);
    }
    PUSH_IN(arena, builder->staging.checkout->readable, build->folder);
    cluster_build->cluster->is_bootstrapped = true;
    PUSH_IN(arena, builder->builds, build);
}

bool is_paused_instance(const cJSON *object)
{
    return equal(object_annotation(object, OPERATOR_GROUP "reconcile"), "disabled");
}

void keep_objects_of_operator(BuiltCluster *cluster)
{
    const cJSON **instance =
        FIND(object, cluster->supporting, equal(tree_text(*object, "kind"), "FluxInstance"));
    const cJSON *components = instance ? tree_at(*instance, "spec.components") : NULL;
    const char *sync = instance ? tree_text(*instance, "spec.sync.name") : "";
    if (cluster->has_paused_instance ||
        (instance ? is_paused_instance(*instance) : !cluster->instance_files.count))
        return;
    EACH_POINTER (owner, cluster->inventory.owners)
        EACH_POINTER (object, owner->objects) {
            const char *group = or_else(object->defines.group, "");
            size_t length = strcspn(group, ".");
            bool is_of_component =
                equal(group + length, ".toolkit.fluxcd.io") &&
                (!components ||
                 ANY_CHILD(name, components, strncmp(tree_text(name, ""), group, length) == 0));
            bool is_home = object->holding.holds == HOLDS_NAMESPACE && equal(object->id.name, NAMESPACE);
            bool is_sync = cluster->instance_files.count && object->as_owner &&
                           object->as_owner->kind == OWNER_KUSTOMIZATION &&
                           equal(object->id.namespace, NAMESPACE) &&
                           equal(object->id.name, *sync ? sync : NAMESPACE);
            if (owner->kind == OWNER_KUSTOMIZATION && (is_of_component || is_home || is_sync))
                object->marks |= MARK_NOT_PRUNED;
        }
}
