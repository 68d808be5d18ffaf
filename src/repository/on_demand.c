#include "on_demand.h"

#include "cluster_search.h"

bool reach_has(const Reach *reach, const BuiltCluster *cluster, Widening widening)
{
    const Words *names = &reach->clusters[widening];
    return words_contain(names, "") || (cluster && cluster->name && words_contain(names, cluster->name));
}

bool reach_widen(Arena *arena, Reach *reach, const BuiltCluster *cluster, Widening widening)
{
    if (reach_has(reach, cluster, widening))
        return false;
    PUSH_IN(arena, reach->clusters[widening], cluster && cluster->name ? cluster->name : "");
    if (widening == RENDERS_ALL)
        reach_widen(arena, reach, cluster, BUILDS_ALL);
    return true;
}

/* Each commit upgrades a release of the strategy Revision, and a controller's settings count for all. */
static bool steers_others(const Repositories *repositories, const Outline *outline)
{
    static const char *const steering[][2] = {
        {"ResourceSetInputProvider", "*"},   {"FluxInstance", "*"},
        {"ArtifactGenerator", "*"},          {"HelmRelease", "*flux*"},
        {"Deployment", "*helm-controller*"}, {"Deployment", "*kustomize-controller*"}};
    return outline_may_make_owners(outline) ||
           FIND_ROW(row, steering, outline_may_make(outline, (*row)[0], (*row)[1])) ||
           (repositories->has_charts && patterns_match(&outline->refers_to, "reconcileStrategy", "Revision"));
}

static bool is_wanted(Builder *builder, const KustomizationBuild *build)
{
    const Outline *outline = outline_of_folder(&builder->staging, build->staged);
    return ANY(wanted, build->cluster_build->wanted,
               outline_may_make(outline, wanted->kind, wanted->object.name)) ||
           reach_has(builder->repositories->reach, build->cluster_build->cluster, BUILDS_ALL);
}

bool put_off(Builder *builder, KustomizationBuild *build)
{
    Repositories *repositories = builder->repositories;
    if (!repositories->commits || builder->only_lists_objects)
        return false;
    const Outline *outline = outline_of_folder(&builder->staging, build->staged);
    /* A chart must see the same APIs whichever builds are run. */
    built_add_apis(builder->arena, build->cluster_build->cluster, &outline->apis);
    if (is_wanted(builder, build) || steers_others(repositories, outline))
        return false;
    PUSH_IN(builder->arena, build->cluster_build->put_off, build);
    map_put(&repositories->put_off, build->digest, build);
    return true;
}

/* With `other`, also the builds that the other revision has not put off alike. */
static void take_up(Builder *builder, ClusterBuild *cluster_build, const Repositories *other)
{
    REMOVE_IF(build, cluster_build->put_off,
              is_wanted(builder, *build) || (other && !map_get(&other->put_off, (*build)->digest)),
              map_remove(&builder->repositories->put_off, (*build)->digest);
              PUSH_IN(builder->arena, builder->taken_up, *build));
}

void want(Builder *builder, ClusterBuild *cluster_build, SourceReference object)
{
    if (!builder->repositories->commits || builder->only_lists_objects || !*object.kind ||
        built_find(builder->arena, cluster_build->cluster, object.kind, object.object))
        return;
    EACH (known, cluster_build->wanted)
        if (equal(known->kind, object.kind) && equal(known->object.name, object.object.name))
            return;
    PUSH_IN(builder->arena, cluster_build->wanted, object);
    take_up(builder, cluster_build, NULL);
}

/* Builds with the same content run once, and one run of kustomize serves both revisions. */
static void take_up_differences(Repositories *repositories, const Repositories *other,
                                KustomizeOutputs *outputs)
{
    EACH (search, repositories->searches) {
        Builder *builder = &(*search)->builder;
        EACH (cluster_build, (*search)->cluster_builds) {
            take_up(builder, *cluster_build, other);
            EACH (release, (*cluster_build)->releases) {
                SourceReferences references = references_of_release(builder->arena, (*cluster_build)->cluster,
                                                                    *release, (*release)->namespace);
                EACH (reference, references)
                    want(builder, *cluster_build, *reference);
            }
        }
        EACH (build, builder->taken_up)
            plan_run(builder, *build, outputs);
    }
}

/* Any release may refer to a ConfigMap, a Secret or a source, and so may the children of any chart. */
static bool widen_for_references(const Repositories *earlier, Repositories *later)
{
    bool is_wider = false;
    for (size_t i = 0; i < LESSER(earlier->searches.count, later->searches.count); i++)
        EACH (before, earlier->searches.items[i]->cluster_builds)
            EACH (now, later->searches.items[i]->cluster_builds)
                if (equal((*before)->cluster->name, (*now)->cluster->name) && !(*before)->is_dropped &&
                    !(*now)->is_dropped &&
                    changed_references(later->runner.arena, (*before)->cluster, (*now)->cluster).count)
                    is_wider |= reach_widen(later->runner.arena, later->reach, (*now)->cluster, BUILDS_ALL);
    return is_wider;
}

void repositories_build_differences(Repositories *earlier, Repositories *later)
{
    for (bool has_run = true; has_run || widen_for_references(earlier, later);) {
        KustomizeOutputs outputs = {0};
        take_up_differences(later, earlier, &outputs);
        take_up_differences(earlier, later, &outputs);
        kustomize_run(&later->runner, &outputs);
        has_run = false;
        for (int side = 0; side < 2; side++)
            EACH (search, (side ? earlier : later)->searches) {
                has_run |= (*search)->builder.taken_up.count > 0;
                builder_run(&(*search)->builder);
            }
    }
}

bool repositories_put_off_user(const Repositories *repositories, const char *kind, const char *name)
{
    EACH (search, repositories->searches)
        EACH (cluster_build, (*search)->cluster_builds)
            EACH (build, (*cluster_build)->put_off)
                if (patterns_match(&(*build)->staged->outline->refers_to, kind, name) ||
                    ANY_CHILD(reference, tree_at((*build)->spec, "postBuild.substituteFrom"),
                              equal(tree_text(reference, "name"), name)))
                    return true;
    return false;
}
