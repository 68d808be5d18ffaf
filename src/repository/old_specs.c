/* A Kustomization and its parent learn of a revision together, so it mostly builds that under its old spec.
 */
#include "builder.h"

static KustomizationBuild *build_under_old_spec(Builder *builder, ClusterBuild *cluster_build,
                                                const Owner *earlier)
{
    Arena *arena = builder->arena;
    KustomizationBuild *build = ARENA_COPY(
        arena, (KustomizationBuild){.cluster_build = cluster_build,
                                    .kustomization = earlier->manifest,
                                    .owner = inventory_add_owner(arena, &cluster_build->cluster->inventory,
                                                                 OWNER_KUSTOMIZATION, NULL),
                                    .spec = tree_member(earlier->manifest, "spec"),
                                    .place = earlier->self->place,
                                    .is_in_scope = true});
    build->owner->remote = earlier->remote;
    EACH_CHILD (patch, tree_member(build->spec, "patches"))
        PUSH_IN(arena, build->patches, (Patch){tree_text(patch, "patch"), build->place, 0});
    return build;
}

Owners repositories_build_old_specs(Repositories *repositories, Checkout *checkout,
                                    const BuiltCluster *earlier, const Owners *owners)
{
    /* Its sources and its variables are still the earlier ones. A build that fails deletes nothing. */
    BuiltCluster between = {.name = earlier->name,
                            .is_not_applied = true,
                            .checkout = checkout,
                            .objects = earlier->objects,
                            .artifact_generators = earlier->artifact_generators,
                            .own_sources = earlier->own_sources};
    ClusterBuild cluster_build = {.cluster = &between};
    Builder builder = builder_for(repositories, checkout);
    builder.only_lists_objects = true;
    builder.staging.digest = NULL;
    EACH (owner, *owners)
        PUSH_IN(builder.arena, builder.builds, build_under_old_spec(&builder, &cluster_build, *owner));
    builder_run(&builder);
    mark_failing_builds(&between, &earlier->controller);
    PUSH_ALL_IN(builder.arena, repositories->under_old_specs, between.inventory.owners);
    map_free(&cluster_build.files);
    builder_free(&builder);
    return between.inventory.owners;
}
