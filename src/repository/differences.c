/* Runs the builds of two revisions that a change can reach, and no others. */
#include "cluster_search.h"
#include "on_demand.h"

static const char *name_of(const Repositories *repositories, const BuiltCluster *cluster)
{
    return (void)repositories, cluster->name ? cluster->name : "";
}

static bool is_for(const Repositories *repositories, const Wanted *wanted, const BuiltCluster *cluster)
{
    return !wanted->cluster || equal(wanted->cluster, name_of(repositories, cluster));
}

static void want_all(Repositories *repositories, const WantedObjects *objects)
{
    EACH (search, repositories->searches)
        EACH (cluster_build, (*search)->cluster_builds)
            EACH (wanted, *objects)
                if ((*cluster_build)->put_off.count &&
                    is_for(repositories, wanted, (*cluster_build)->cluster))
                    want(&(*search)->builder, *cluster_build, *wanted);
}

bool repositories_have_put_off(Repositories *repositories, const Wanted *wanted)
{
    EACH (search, repositories->searches)
        EACH (cluster_build, (*search)->cluster_builds)
            EACH (build, (*cluster_build)->put_off)
                if (is_for(repositories, wanted, (*cluster_build)->cluster) &&
                    mentions(&(*search)->builder, *build, wanted))
                    return true;
    return false;
}

static bool is_not_put_off_in(Builder *builder, const KustomizationBuild *build, const void *other)
{
    (void)builder;
    return !map_get(&((const Repositories *)other)->put_off, build->digest);
}

static void want_for_releases(Builder *builder, ClusterBuild *cluster_build)
{
    EACH (release, cluster_build->releases) {
        SourceReferences references =
            references_of_release(builder->arena, cluster_build->cluster, *release, (*release)->namespace);
        EACH (reference, references)
            if (!built_find(builder->arena, cluster_build->cluster, reference->kind, reference->object))
                want(builder, cluster_build,
                     (Wanted){.kind = reference->kind, .name = reference->object.name});
    }
}

/* One run of kustomize serves both revisions, so the outputs are only noted here. Two of one name are one. */
static void take_up_more(Repositories *repositories, const Repositories *other, KustomizeOutputs *outputs,
                         Map *names)
{
    EACH (search, repositories->searches) {
        Builder *builder = &(*search)->builder;
        EACH (cluster_build, (*search)->cluster_builds) {
            take_up(builder, *cluster_build, is_not_put_off_in, other);
            if ((*cluster_build)->put_off.count)
                want_for_releases(builder, *cluster_build);
        }
        EACH (build, builder->taken_up) {
            KustomizeOutput *output = ARENA_NEW(builder->arena, KustomizeOutput, 1);
            *output = (KustomizeOutput){&builder->staging, .folder = (*build)->staged};
            if (!map_get(names, output->folder->copy))
                PUSH_IN(builder->arena, *outputs, output);
            map_put(names, output->folder->copy, output);
        }
    }
}

/* Returns false if there was nothing to run. */
static bool follow(Repositories *earlier, Repositories *later)
{
    KustomizeOutputs outputs = {0};
    Map names = {0};
    take_up_more(later, earlier, &outputs, &names);
    take_up_more(earlier, later, &outputs, &names);
    map_free(&names);
    kustomize_run(&later->runner, &outputs);
    EACH (search, later->searches)
        builder_run(&(*search)->builder);
    EACH (search, earlier->searches)
        builder_run(&(*search)->builder);
    return outputs.count > 0;
}

typedef struct {
    Map by_digest;
    WantedObjects objects;
    Words digests;
} Referable;

static Referable referable_in(const Repositories *repositories)
{
    Arena *arena = repositories->runner.arena;
    Referable all = {0};
    EACH (search, repositories->searches) {
        EACH (cluster_build, (*search)->cluster_builds) {
            const char *cluster = name_of(repositories, (*cluster_build)->cluster);
            SourceReferences references = referable_objects(arena, (*cluster_build)->cluster);
            EACH (reference, references) {
                const char *digest = arena_format(
                    arena, "%s %s/%s/%s %llx", cluster, reference->kind, reference->object.namespace,
                    reference->object.name,
                    (unsigned long long)digest_of_reference(arena, (*cluster_build)->cluster, *reference));
                map_put(&all.by_digest, digest, *cluster_build);
                PUSH_IN(arena, all.digests, digest);
                PUSH_IN(arena, all.objects, (Wanted){cluster, reference->kind, reference->object.name, true});
            }
        }
    }
    return all;
}

static WantedObjects changed_objects(const Repositories *earlier, const Repositories *later)
{
    Referable sides[] = {referable_in(earlier), referable_in(later)};
    WantedObjects changed = {0};
    for (size_t side = 0; side < COUNT_OF(sides); side++)
        for (size_t i = 0; i < sides[side].objects.count; i++)
            if (!map_get(&sides[1 - side].by_digest, sides[side].digests.items[i]))
                PUSH_IN(later->runner.arena, changed, sides[side].objects.items[i]);
    map_free(&sides[0].by_digest);
    map_free(&sides[1].by_digest);
    return changed;
}

/* A chart may read any file as its values, and its children may refer to any object. */
static bool may_change_a_chart(const Repositories *earlier, const Repositories *later,
                               const WantedObjects *changed)
{
    Arena *arena = later->runner.arena;
    EACH (path, later->commits->changed_files) {
        if (!path_has_extension(*path, "md") && !map_get(&earlier->applied_files, *path) &&
            !map_get(&later->applied_files, *path))
            return true;
        for (const char *above = path_folder(arena, *path); !equal(above, "/");
             above = path_folder(arena, above))
            if (path_is_file(path_join(arena, above, "Chart.yaml")))
                return true;
    }
    return changed->count > 0;
}

void repositories_build_differences(Repositories *earlier, Repositories *later, const WantedObjects *wanted)
{
    Arena *arena = later->runner.arena;
    WantedObjects more = {0};
    bool has_charts = earlier->has_charts || later->has_charts;
    PUSH_ALL_IN(arena, more, *wanted);
    /* Each commit upgrades such a release. */
    if (has_charts)
        PUSH_IN(arena, more, (Wanted){.kind = "reconcileStrategy", .name = "Revision"});
    /* Such a Kustomization may apply any file. */
    if (earlier->has_kustomization_in_chart)
        PUSH_IN(arena, more, (Wanted){.kind = "HelmRelease", .name = ""});
    for (bool has_compared = false;;) {
        want_all(earlier, &more);
        want_all(later, &more);
        bool has_run = follow(earlier, later);
        if (!has_run && has_compared)
            return;
        has_compared = !has_run;
        more = has_run ? (WantedObjects){0} : changed_objects(earlier, later);
        if (!has_run && has_charts && may_change_a_chart(earlier, later, &more))
            PUSH_IN(arena, more, (Wanted){.kind = "HelmRelease", .name = ""});
    }
}

void repositories_add_apis_of_files(Repositories *repositories, BuiltCluster *cluster)
{
    if (cluster->has_apis_of_files)
        return;
    cluster->has_apis_of_files = true;
    EACH (search, repositories->searches) {
        Staging *staging = &(*search)->builder.staging;
        Words apis = {0};
        EACH (cluster_build, (*search)->cluster_builds) {
            for (size_t i = 0; (*cluster_build)->cluster == cluster && i < (*cluster_build)->put_off.count;
                 i++) {
                SourceFiles files = staged_files(staging, (*cluster_build)->put_off.items[i]->staged);
                EACH (file, files)
                    EACH (manifest, *source_file_manifests(staging, *file))
                        apis_of_object(staging->arena, manifest->object, &apis);
            }
        }
        built_add_apis(staging->arena, cluster, &apis);
    }
}
