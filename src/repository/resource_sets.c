#include "resource_sets.h"

#include "on_demand.h"
#include "remguard/input/hidden_values.h"

#define RECONCILE OPERATOR_GROUP "reconcile"

/* A fixed path shows which files a Kustomization reads, though the ResourceSet that makes it is not expanded.
 */
static void note_files_at(Builder *builder, Owner *owner, const char *root, const char *path)
{
    Staging *staging = &builder->staging;
    Checkout *checkout = staging->checkout;
    const char *folder = flux_path(builder->arena, checkout, root, path);
    owner->may_hide_owners |= strchr(path, '*') != NULL;
    if (!folder || !staging->commits)
        return;
    StagedFolder *staged =
        stage_folder(staging, artifact_open(builder->arena, checkout, root, "GitRepository", NULL), folder,
                     &(FluxEdits){0});
    const Outline *outline = outline_of_folder(staging, staged);
    owner->may_hide_owners |= outline_may_make_owners(outline);
    PUSH_ALL_IN(builder->arena, owner->mentions, outline->refers_to);
    EACH_OF (file, staged_files(staging, staged))
        PUSH_IN(builder->arena, owner->files, (*file)->in_work_tree);
}

static void add_set_gap(Builder *builder, const KustomizationBuild *build, const char *detail)
{
    Owner *owner = build->owner;
    Outline outline = outline_of_resource_set(builder->arena, owner->manifest);
    owner->may_hide_owners |= outline.is_unknown;
    owner->mentions = outline.refers_to;
    /* Its source may start at any folder that a source of the repository starts at. */
    EACH (path, outline.paths) {
        note_files_at(builder, owner, builder->staging.checkout->root, *path);
        EACH (source, builder->staging.checkout->source_folders)
            note_files_at(builder, owner, source->value, *path);
    }
    PUSH_IN(builder->arena, owner->gaps, (Gap){GAP_RESOURCE_SET, detail, owner->self->id, .owner = owner});
    if (build->is_in_scope)
        built_add_gap(builder->arena, build->cluster_build->cluster, GAP_RESOURCE_SET, owner->self->id,
                      detail);
}

void builder_add_resource_set(Builder *builder, KustomizationBuild *build, const cJSON *set)
{
    Owner *owner = build->owner;
    owner_read_resource_set(owner, set);
    owner->is_in_scope = build->is_in_scope;
    if (is_encrypted(set))
        add_set_gap(builder, build, "it is encrypted with SOPS");
    else
        PUSH_IN(builder->arena,
                *(tree_first_child(tree_at(set, "spec.inputsFrom")) ? &builder->fed_sets
                                                                    : &builder->resource_sets),
                build);
}

static bool is_provider_for(const Object *object, const Object *set, const cJSON *reference)
{
    if (!equal(object->id.kind, "ResourceSetInputProvider") ||
        !equal(object->id.namespace, set->id.namespace))
        return false;
    if (*tree_text(reference, "name"))
        return equal(object->id.name, tree_text(reference, "name"));
    return ALL_CHILDREN(label, tree_at(reference, "selector.matchLabels"),
                        label->string &&
                            equal(object_label(object->tree, label->string), tree_text(label, "")));
}

/* Returns false unless the repository has providers for the reference, and all are Static. */
static bool add_static_providers(Arena *arena, KustomizationBuild *build, const cJSON *reference)
{
    size_t count = 0, static_count = 0;
    EACH_POINTER (owner, build->cluster_build->cluster->inventory.owners)
        EACH_POINTER (object, owner->objects) {
            if (!is_provider_for(object, build->owner->self, reference))
                continue;
            count++;
            static_count +=
                equal(tree_text(object->tree, "spec.type"), "Static") && !is_encrypted(object->tree);
            if (!ANY(known, build->providers, equal((*known)->key, object->key)))
                PUSH_IN(arena, build->providers, object);
        }
    return count && static_count == count && !tree_at(reference, "selector.matchExpressions");
}

bool find_providers(Builder *builder)
{
    KustomizationBuilds builds = builder->fed_sets;
    builder->fed_sets = (KustomizationBuilds){0};
    EACH_POINTER (build, builds) {
        const cJSON *spec = tree_member(build->owner->manifest, "spec");
        bool permutes = equal(tree_text(spec, "inputStrategy.name"), "Permute");
        bool is_known = !permutes && ALL_CHILDREN(reference, tree_member(spec, "inputsFrom"),
                                                  add_static_providers(builder->arena, build, reference));
        if (!is_known) {
            add_set_gap(builder, build, "its inputs come from a provider, which only the cluster can ask");
            build->providers.count = 0;
        }
        if (is_known || (!permutes && tree_first_child(tree_member(spec, "inputs"))))
            PUSH_IN(builder->arena, builder->resource_sets, build);
    }
    return builds.count > 0;
}

/* The first of two objects with one id counts. */
static void apply_texts(Builder *builder, const KustomizationBuild *build, const cJSON *texts)
{
    Arena *arena = builder->arena;
    Manifests objects = {0};
    Error error;
    EACH_CHILD (text, texts) {
        if (!manifests_parse(arena, "its output", tree_text(text, ""), &objects, &error)) {
            add_set_gap(builder, build, "its templates don't render as YAML");
            return;
        }
    }
    Map seen = {0};
    build->owner->is_built = true;
    EACH (manifest, objects) {
        const char *key = object_key(arena, "", manifest_id(arena, manifest->object));
        if (map_get(&seen, key) || equal(object_annotation(manifest->object, RECONCILE), "disabled"))
            continue;
        map_put(&seen, key, &seen);
        apply_made_object(builder, build, manifest->object);
        Reference original = original_of(arena, manifest->object);
        if (original.name)
            want(builder, build->cluster_build,
                 (SourceReference){tree_text(manifest->object, "kind"), original});
    }
    map_free(&seen);
}

typedef struct {
    const char *values;
    const cJSON *texts;
    const char *failure;
} Expansion;
typedef LIST_OF(Expansion *) Expansions;

static bool take_output(Arena *arena, const Job *job, Expansion *const *expansions, size_t count)
{
    Manifests output = {0};
    if (!job->output || !manifests_parse(arena, "", job->output, &output, IGNORED_ERROR) || !output.count) {
        for (size_t i = 0; i < count; i++)
            expansions[i]->failure = job->failure ? job->failure : "helm's output can't be read";
        return false;
    }
    const cJSON *set = tree_first_child(tree_member(output.items[0].object, "sets"));
    for (size_t i = 0; i < count; i++, set = set ? set->next : NULL)
        *expansions[i] = (Expansion){expansions[i]->values, tree_member(set, "texts"), NULL};
    return true;
}

/* helm stops at the first failure, so each is then run alone. */
static void run_helm(const JobRunner *runner, const Expansions *expansions)
{
    Words values = {0};
    Jobs jobs = {0};
    EACH (expansion, *expansions)
        PUSH_IN(runner->arena, values, (*expansion)->values);
    Job *all = resource_sets_job(runner, &values);
    job_run(runner, all, "expanding ResourceSets");
    if (take_output(runner->arena, all, expansions->items, expansions->count) || all->is_missing ||
        values.count == 1)
        return;
    EACH (each, values)
        PUSH_IN(runner->arena, jobs, resource_sets_job(runner, &(Words){each, 1, 0}));
    jobs_run(runner, &jobs, processor_count(), "expanding ResourceSets");
    EACH (job, jobs)
        take_output(runner->arena, *job, expansions->items + (job - jobs.items), 1);
}

/* What helm quotes is a part of a template, which may be a Secret's. */
static const char *cause_of(Arena *arena, const char *failure, const cJSON *set)
{
    if (strstr(failure, "(values (pick $inputs") && strstr(failure, "calling index"))
        return "an input lacks a key that they use";
    const char *cause = strrchr(failure, '>') ? strrchr(failure, '>') : failure;
    cause += strspn(cause, ">: ");
    int length = (int)strcspn(cause, "\"`");
    cause = arena_format(arena, "%.*s%s", length, cause, cause[length] ? "..." : "");
    return failure_masked(arena, without_values(arena, cause, tree_member(set, "spec")));
}

bool expand_resource_sets(Builder *builder)
{
    Arena *arena = builder->arena;
    KustomizationBuilds builds = builder->resource_sets;
    Commits *commits = builder->repositories->commits;
    Map own = {0}, *known = commits ? commits->builds : &own;
    Expansions all = {0}, fresh = {0};
    builder->resource_sets = (KustomizationBuilds){0};
    EACH (build, builds) {
        const char *values = resource_set_values(arena, (*build)->owner->manifest, &(*build)->providers);
        Expansion *expansion = map_get(known, values);
        if (!expansion) {
            map_put(known, values, expansion = ARENA_NEW(arena, Expansion, 1));
            expansion->values = values;
            PUSH_IN(arena, fresh, expansion);
        }
        PUSH_IN(arena, all, expansion);
    }
    map_free(&own);
    if (fresh.count)
        run_helm(&builder->repositories->runner, &fresh);
    EACH (expansion, all) {
        const KustomizationBuild *build = builds.items[expansion - all.items];
        if ((*expansion)->failure)
            add_set_gap(builder, build,
                        arena_format(arena, "its templates fail to render: %s",
                                     cause_of(arena, (*expansion)->failure, build->owner->manifest)));
        else
            apply_texts(builder, build, (*expansion)->texts);
    }
    return builds.count > 0;
}
