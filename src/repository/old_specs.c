/* A Kustomization and its parent learn of a revision together, so it mostly builds that under its old spec.
 */
#include "applying.h"

static Step *step_under_old_spec(Applier *applier, Entry *entry, Owner *earlier)
{
    Arena *arena = applier->memory;
    Step *step = ARENA_NEW(arena, Step, 1);
    *step = (Step){.entry = entry,
                   .kustomization = earlier->manifest,
                   .owner = inventory_add_owner(arena, &entry->cluster->inventory, OWNER_KUSTOMIZATION, NULL),
                   .spec = tree_member(earlier->manifest, "spec"),
                   .place = earlier->self->place,
                   .is_in_scope = true};
    step->owner->remote = earlier->remote;
    earlier->interim = step->owner;
    EACH_CHILD (patch, tree_member(step->spec, "patches"))
        PUSH_IN(arena, step->patches, (Patch){tree_text(patch, "patch"), step->place, 0});
    return step;
}

void repositories_build_old_specs(Repositories *repositories, Checkout *checkout, const BuiltCluster *earlier,
                                  const Owners *owners)
{
    /* Its sources and its variables are still the earlier ones. A build that fails deletes nothing. */
    BuiltCluster between = {.name = earlier->name,
                            .is_unreached = true,
                            .checkout = checkout,
                            .objects = earlier->objects,
                            .artifact_generators = earlier->artifact_generators,
                            .own_sources = earlier->own_sources};
    Entry entry = {.cluster = &between};
    Applier applier = applier_for(repositories, checkout);
    applier.only_lists_objects = true;
    applier.staging.digest = NULL;
    EACH (owner, *owners)
        PUSH_IN(applier.memory, applier.steps, step_under_old_spec(&applier, &entry, *owner));
    applier_run(&applier);
    mark_failing_builds(&between, &earlier->controller);
    PUSH_ALL_IN(applier.memory, repositories->interims, between.inventory.owners);
    map_free(&entry.files);
    applier_free(&applier);
}
