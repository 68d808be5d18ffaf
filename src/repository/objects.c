/* What becomes of each object that a build applies. */
#include "resource_sets.h"

enum { DEEPEST_KUSTOMIZATION = 20, MOST_KUSTOMIZATIONS = 10000 };

/* One object, before and after its variables were substituted. */
typedef struct {
    Manifest written;
    const cJSON *built;
    cJSON *object;
} Applied;

bool is_flux_kustomization(const cJSON *object)
{
    return object_is(object, KUSTOMIZE_GROUP, "Kustomization");
}

static Patch locate_patch(Builder *builder, const Applied *applied, const char *built_text)
{
    Patches candidates = patches_by_markers(&builder->staging, applied->built);
    EACH_CHILD (patch, tree_at(applied->written.object, "spec.patches"))
        PUSH_IN(builder->arena, candidates,
                patch_in_field(tree_member(patch, "patch"), applied->written.place.file));
    /* kustomize trims a patch, and with it the last patch inside. */
    EACH (candidate, candidates) {
        const char *rest = after(candidate->text, built_text);
        if (rest && !rest[strspn(rest, " \n")])
            return *candidate;
    }
    return (Patch){.place = applied->written.place};
}

static void take_kustomization(Builder *builder, const KustomizationBuild *parent, const Applied *applied,
                               Object *self)
{
    Arena *arena = builder->arena;
    ClusterBuild *cluster_build = parent->cluster_build;
    /* Two of one name take turns in the cluster, or are for different clusters. Either may be applied. */
    const char *key = arena_format(arena, "%s/%s\n%s", object_namespace(applied->object),
                                   object_name(applied->object), tree_text(applied->object, "spec.path"));
    const KustomizationBuild *known = map_get(&cluster_build->kustomizations, key);
    if (known) {
        self->as_owner = known->owner;
        return;
    }
    KustomizationBuild *build =
        ARENA_COPY(arena, (KustomizationBuild){.cluster_build = cluster_build,
                                               .kustomization = applied->object,
                                               .spec = tree_member(applied->object, "spec"),
                                               .place = applied->written.place,
                                               .is_in_scope = is_object_in_scope(
                                                   builder, parent, applied->written.place, &(Origins){0}),
                                               .depth = parent->depth + 1});
    map_put(&cluster_build->kustomizations, key, build);
    build->owner = inventory_add_owner(arena, &cluster_build->cluster->inventory, OWNER_KUSTOMIZATION, self);
    owner_read_kustomization(arena, build->owner, applied->object);
    if (build->depth > DEEPEST_KUSTOMIZATION || cluster_build->kustomizations.count > MOST_KUSTOMIZATIONS) {
        fail_build(builder, build, "Kustomizations go past the limit of 20 levels, or of 10000 in a cluster");
        return;
    }
    const cJSON *built = tree_first_child(tree_at(applied->built, "spec.patches"));
    EACH_CHILD (final, tree_at(applied->object, "spec.patches")) {
        Patch patch = locate_patch(builder, applied, tree_text(built, "patch"));
        patch.text = tree_text(final, "patch");
        PUSH_IN(arena, build->patches, patch);
        built = built ? built->next : NULL;
    }
    PUSH_IN(arena, builder->builds, build);
}

/* Why a release that can't be decoded may be fine in its cluster, or NULL. */
static const char *why_unknown(Arena *arena, const cJSON *release)
{
    Words names = {0};
    EACH_CHILD (field, tree_member(release, "spec"))
        if (field->string && is_one_of(field->string, "install upgrade uninstall timeout suspend"))
            find_variables(arena, field, &names);
    if (names.count)
        return depends_on_variable(arena, "its policy", names.items[0]);
    return is_encrypted(release) ? "its policy is encrypted with SOPS" : NULL;
}

/* It is judged by the defaults of its variables. Another time-out would not change what is removed. */
static void note_guessed_policy(Arena *arena, BuiltCluster *cluster, const cJSON *release)
{
    Words names = {0};
    EACH_CHILD (block, tree_member(without_guesses(release), "spec")) {
        if (!block->string || !is_one_of(block->string, "install upgrade uninstall rollback"))
            continue;
        if (!block->child)
            find_variables(arena, block, &names);
        EACH_CHILD (field, block)
            if (field->string && !is_one_of(field->string, "timeout crds createNamespace"))
                find_variables(arena, field, &names);
    }
    if (names.count)
        built_add_gap(arena, cluster, GAP_VARIABLE, manifest_id(arena, release),
                      depends_on_variable(arena, "its policy", names.items[0]));
}

static void take_release(Builder *builder, const KustomizationBuild *build, const Applied *applied,
                         Object *self)
{
    Arena *arena = builder->arena;
    Error error;
    Place place = applied->written.place;
    /* The lines of kustomize's output mean nothing to the user. */
    Release *release =
        release_decode(applied->object, &(Reading){.place = &(Place){place.file, 0, false}, .error = &error});
    Origins patched = origins_by_markers(&builder->staging, applied->built);
    bool is_in_scope = is_object_in_scope(builder, build, place, &patched);
    if (!is_in_scope && (!release || release->unreadable)) {
        release_free(release);
    } else if (!release && why_unknown(arena, applied->object)) {
        built_add_gap(arena, build->cluster_build->cluster, GAP_VARIABLE, manifest_id(arena, applied->object),
                      why_unknown(arena, applied->object));
    } else if (!release || release->unreadable) {
        words_add_once(arena, &build->owner->failures, arena_text(arena, error.text));
        release_free(release);
    } else {
        release->place = place;
        release->object = self;
        release->whole_spec = tree_member(applied->object, "spec");
        if (without_guesses(applied->object) != applied->object)
            release->spec_without_guesses = tree_member(without_guesses(applied->object), "spec");
        if (is_in_scope)
            note_guessed_policy(arena, build->cluster_build->cluster, applied->object);
        release_locate_settings(release, applied->written.object, place.file);
        release->is_out_of_scope = !is_in_scope;
        PUSH_ALL_IN(&release->arena, release->origins, patched);
        PUSH_IN(arena, build->cluster_build->releases, release);
    }
}

static Object *add_to_inventory(Builder *builder, const KustomizationBuild *build, const Applied *applied)
{
    Arena *arena = builder->arena;
    Inventory *inventory = builder->only_lists_objects ? NULL : &build->cluster_build->cluster->inventory;
    /* A change may delete a Secret that something copies. */
    bool is_secret = builder->repositories->commits && object_is(applied->object, "v1", "Secret");
    Object *object = (is_secret ? object_decode_any : object_decode)(arena, builder->repositories->resources,
                                                                     applied->object);
    if (!object)
        return NULL;
    object->place = applied->written.place;
    object->tree = is_secret ? NULL : applied->object;
    if (!is_object_in_scope(builder, build, object->place, &(Origins){0}))
        object->marks |= MARK_OUT_OF_SCOPE;
    if (build->owner->kind == OWNER_RESOURCE_SET)
        object_read_operator_marks(object, applied->object);
    inventory_add(arena, inventory, build->owner, object);
    return object;
}

static void take_resource_set(Builder *builder, const KustomizationBuild *parent, const Applied *applied,
                              Object *self)
{
    BuiltCluster *cluster = parent->cluster_build->cluster;
    KustomizationBuild *build = ARENA_COPY(
        builder->arena, (KustomizationBuild){.cluster_build = parent->cluster_build,
                                             .owner = inventory_add_owner(builder->arena, &cluster->inventory,
                                                                          OWNER_RESOURCE_SET, self),
                                             .place = applied->written.place,
                                             .is_in_scope = !(self->marks & MARK_OUT_OF_SCOPE),
                                             .depth = parent->depth + 1});
    if (build->depth > DEEPEST_KUSTOMIZATION || cluster->inventory.owners.count > MOST_KUSTOMIZATIONS)
        fail_build(builder, parent, "ResourceSets go past the limit of 20 levels, or of 10000 in a cluster");
    else
        builder_add_resource_set(builder, build, applied->object);
}

/* The revision that a source moves to may define that source otherwise, but Flux has applied the revision by
 * then.
 */
static bool undoes_move_of_source(const Builder *builder, const KustomizationBuild *build,
                                  const cJSON *object)
{
    SourceReference own = source_reference(tree_at(build->kustomization, "spec.sourceRef"),
                                           object_namespace(build->kustomization));
    return builder->repositories->resolves_sources && equal(own.kind, tree_text(object, "kind")) &&
           equal(own.object.name, object_name(object)) &&
           built_find(builder->arena, build->cluster_build->cluster, own.kind, own.object);
}

static void take(Builder *builder, const KustomizationBuild *build, const Applied *applied)
{
    object_add_metadata(
        applied->object,
        tree_at(build->kustomization ? build->kustomization : build->owner->manifest, "spec.commonMetadata"));
    Object *object = add_to_inventory(builder, build, applied);
    if (builder->only_lists_objects)
        return;
    if (object_is(applied->object, "", "ConfigMap"))
        map_put(&build->cluster_build->cluster->suppliers, object_name(applied->object), build->owner);
    if (is_release(applied->object))
        take_release(builder, build, applied, object);
    else if (object && is_flux_kustomization(applied->object) && !build->cluster_build->cluster->name)
        built_add_gap(builder->arena, build->cluster_build->cluster, GAP_BUILD, object->id,
                      "its ResourceSet is in no cluster, so its source is not known");
    else if (object && is_flux_kustomization(applied->object))
        take_kustomization(builder, build, applied, object);
    else if (object && is_resource_set(applied->object))
        take_resource_set(builder, build, applied, object);
    else if (!undoes_move_of_source(builder, build, applied->object))
        built_add(builder->arena, build->cluster_build->cluster, applied->object, "");
}

void apply_made_object(Builder *builder, const KustomizationBuild *build, cJSON *object)
{
    Words apis = {0};
    apis_of_object(builder->arena, object, &apis);
    built_add_apis(builder->arena, build->cluster_build->cluster, &apis);
    take(builder, build, &(Applied){{NULL, build->place}, object, object});
}

/* Gives the objects that were parsed from `likely` their twins, where those differ. */
static void add_twins(Arena *arena, const char *written, const char *likely, const Variables *certain,
                      const Manifest *objects, size_t count)
{
    const char *text = substitute(arena, written, certain);
    Manifests twins = {0};
    if (!text || equal(text, likely))
        return;
    if (manifests_parse(arena, "", text, &twins, IGNORED_ERROR) && twins.count == count)
        for (size_t i = 0; i < count; i++)
            keep_twin_without_guesses(objects[i].object, twins.items[i].object);
}

/* CRDs are large, and most clusters and revisions have the same ones. commonMetadata would edit a shared
 * tree. */
static bool parse_built(const Builder *builder, const KustomizationBuild *build, const char *name,
                        const char *text, Manifests *parsed, Error *error)
{
    Commits *commits = builder->repositories->commits;
    if (!commits || !after(name, "CustomResourceDefinition") || tree_member(build->spec, "commonMetadata"))
        return manifests_parse(builder->arena, name, text, parsed, error);
    Manifests *shared = map_get(commits->builds, text);
    if (!shared) {
        shared = ARENA_NEW(builder->arena, Manifests, 1);
        if (!manifests_parse(builder->arena, name, text, shared, error))
            return false;
        map_put(commits->builds, text, shared);
    }
    PUSH_ALL_IN(builder->arena, *parsed, *shared);
    return true;
}

static bool read_document(Builder *builder, const KustomizationBuild *build, const char *document,
                          const BuildVariables *variables, Applied *applied)
{
    Arena *arena = builder->arena;
    Manifests parsed = {0};
    Error error;
    const char *kind = document_kind(arena, document);
    bool ok = parse_built(builder, build, kind, document, &parsed, &error) && parsed.count;
    if (ok && variables->substitutes && strchr(document, '$') && is_substituted(parsed.items[0].object)) {
        const char *text = substitute(arena, document, &variables->likely);
        const char *name =
            arena_format(arena, "%s/%s with its variables", kind, object_name(parsed.items[0].object));
        ok = text ? parse_built(builder, build, name, text, &parsed, &error)
                  : FAIL(&error, "%s is too large", name);
        if (ok && parsed.count == 2)
            add_twins(arena, document, text, &variables->certain, parsed.items + 1, 1);
    }
    bool is_owner =
        is_one_of(kind, "HelmRelease Kustomization") || after(document, "apiVersion: " HELM_GROUP);
    if (!ok && is_owner)
        fail_build(builder, build, error.text);
    /* A cloud's Bucket shares its name with Flux's source. */
    bool only_supports = is_supporting_kind(kind) && !is_workload_kind("", kind) &&
                         (!equal(kind, "Bucket") || after(document, "apiVersion: source.toolkit.fluxcd.io"));
    /* Any other object must not seem to be gone because a variable's value is not known. */
    if (!ok && (is_owner || only_supports || !parsed.count))
        return false;
    *applied =
        (Applied){.built = parsed.items[0].object, .object = parsed.items[ok ? parsed.count - 1 : 0].object};
    if (!build->instance &&
        (is_owner || is_resource_set(applied->object) ||
         (builder->repositories->commits && equal(kind, "Secret")) ||
         ((builder->repositories->commits || builder->staging.keeps_all_data) && !only_supports)))
        applied->written = written_manifest(&builder->staging, applied->built);
    if (!applied->written.place.file)
        applied->written.place = build->place;
    return true;
}

/* Where a Kustomization's path leads, if its source is this repository. */
static const char *folder_here(const Builder *builder, const cJSON *object)
{
    const Checkout *checkout = builder->staging.checkout;
    const char *root = checkout_root_of(checkout, tree_text(object, "spec.sourceRef.kind"),
                                        tree_text(object, "spec.sourceRef.name"));
    return is_flux_kustomization(object)
               ? flux_path(builder->arena, checkout, root, tree_text(object, "spec.path"))
               : NULL;
}

static bool applies_its_own_folder(const Builder *builder, const KustomizationBuild *build,
                                   const cJSON *object)
{
    const char *folder = folder_here(builder, object);
    return folder && equal(folder, build->folder);
}

/* A root's source is this repository, if its path is here. */
static void note_root(const Builder *builder, const KustomizationBuild *build, const cJSON *object)
{
    BuiltCluster *cluster = build->cluster_build->cluster;
    const cJSON *reference = tree_at(object, "spec.sourceRef");
    const char *folder = folder_here(builder, object);
    bool is_here = folder && (!equal(folder, cluster->checkout->root) || !cluster->own_sources.count);
    if (equal(tree_text(object, "kind"), "ArtifactGenerator") && !cluster->own_sources.count) {
        reference = tree_first_child(tree_at(object, "spec.sources"));
        is_here = true;
    }
    if (is_here && !equal(tree_text(reference, "kind"), "ExternalArtifact"))
        PUSH_IN(builder->arena, cluster->own_sources, source_reference(reference, object_namespace(object)));
}

void apply_documents(Builder *builder, const KustomizationBuild *build)
{
    BuildVariables variables = build_variables(builder, build);
    bool has_bootstrap = false;
    if (variables.substitutes && !variables.certain.keeps_defaults)
        note_unset_variables(builder, build, &variables.likely);
    if (!builder->only_lists_objects)
        built_add_apis(builder->arena, build->cluster_build->cluster, &build->output->apis);
    LIST_OF(Applied) all = {0};
    EACH (document, build->output->documents) {
        Applied applied;
        if (!read_document(builder, build, *document, &variables, &applied))
            continue;
        PUSH_IN(builder->arena, all, applied);
        has_bootstrap |= build->artifact && applies_its_own_folder(builder, build, applied.object);
    }
    /* The folder is then applied as that Kustomization says, with its patches and variables. */
    EACH (applied, all) {
        if (has_bootstrap && !applies_its_own_folder(builder, build, applied->object) &&
            !after(tree_text(applied->object, "apiVersion"), "source.toolkit.fluxcd.io/"))
            continue;
        if (!build->kustomization)
            note_root(builder, build, applied->object);
        take(builder, build, applied);
    }
    build_variables_free(&variables);
}

void builder_add_file(Builder *builder, ClusterBuild *cluster_build, SourceFile *file)
{
    const Manifests *written = source_file_manifests(&builder->staging, file);
    KustomizationBuild build = {.cluster_build = cluster_build,
                                .owner = built_folder_owner(builder->arena, cluster_build->cluster)};
    BuildVariables variables = build_variables(builder, &build);
    const char *text = substitute(builder->arena, file->text, &variables.likely);
    Manifests final = {0};
    if (text && manifests_parse(builder->arena, file->name, text, &final, IGNORED_ERROR) &&
        final.count == written->count)
        add_twins(builder->arena, file->text, text, &variables.certain, final.items, final.count);
    else
        final = *written;
    build_variables_free(&variables);
    map_put(&cluster_build->files, file->path, file);
    for (size_t i = 0; i < final.count; i++) {
        const cJSON *spec = tree_member(final.items[i].object, "spec");
        Words apis = {0};
        apis_of_object(builder->arena, final.items[i].object, &apis);
        built_add_apis(builder->arena, cluster_build->cluster, &apis);
        bool is_fragment =
            is_release(final.items[i].object)
                ? !tree_member(spec, "chart") && !tree_member(spec, "chartRef")
                : is_flux_kustomization(final.items[i].object) && !tree_member(spec, "sourceRef");
        if (is_fragment || (!cluster_build->cluster->name && is_flux_kustomization(final.items[i].object)))
            continue;
        if (cluster_build->cluster->name)
            note_root(builder, &build, final.items[i].object);
        take(builder, &build, &(Applied){written->items[i], written->items[i].object, final.items[i].object});
    }
}
