/* Tells each owner of an earlier revision what became of it, and asks what that deletes. */
#include "remguard/change/change.h"

/* Of two with one name, the one with the same path. */
static Owner *later_kustomization(const Inventory *after, const Owner *earlier)
{
    Owner *found = NULL;
    for (const Object *self = inventory_find(after, earlier->self->key); self; self = self->same_id)
        if (self->as_owner && (!found || equal(tree_text(self->as_owner->manifest, "spec.path"),
                                               tree_text(earlier->manifest, "spec.path"))))
            found = self->as_owner;
    return found;
}

static bool refers_to_the_same(Arena *arena, ClusterPair pair, const Owner *owner, const cJSON *reference,
                               const char *field)
{
    SourceReference source = source_reference(reference, owner->self->id.namespace);
    return tree_equal(tree_member(built_find(arena, pair.earlier, source.kind, source.object), field),
                      tree_member(built_find(arena, pair.later, source.kind, source.object), field));
}

/* Whether it may build the later revision otherwise before the rest of the change has reached it. */
static bool has_old_spec(Arena *arena, ClusterPair pair, const Owner *owner)
{
    const cJSON *spec = tree_member(owner->manifest, "spec");
    bool is_as_before = owner->later && tree_equal(spec, tree_member(owner->later->manifest, "spec")) &&
                        refers_to_the_same(arena, pair, owner, tree_member(spec, "sourceRef"), "spec");
    EACH_CHILD (reference, tree_at(spec, "postBuild.substituteFrom"))
        is_as_before = is_as_before && refers_to_the_same(arena, pair, owner, reference, "data");
    return !is_as_before && owner->is_built;
}

static void pair_release(Arena *arena, Owner *owner)
{
    const LintRelease *later = owner->release->in_other_revision;
    if (!later)
        return;
    TargetChange change = target_change(arena, owner->release, later);
    owner->later = later->owner;
    later->owner->changed_target = change.changed;
    later->owner->is_target_in_doubt = change.has_variable || change.is_guess;
}

/* Nothing prunes what Flux was bootstrapped with, nor the roots of a cluster that is given up. */
static Owner *later_folder(Arena *arena, ClusterPair pair, bool others_remain)
{
    static Owner emptied = {.kind = OWNER_FOLDER, .remote = "", .is_built = true, .prunes = true};
    const BuiltCluster *earlier = pair.earlier;
    if (earlier->is_bootstrapped)
        return NULL;
    if (pair.later)
        return built_folder_owner(arena, pair.later);
    return is_a_cluster(earlier) && others_remain &&
                   !path_is_directory(path_in_copy(arena, earlier->checkout->commits->merged,
                                                   checkout_path(arena, earlier->checkout, earlier->name)))
               ? NULL
               : &emptied;
}

static void pair_owners(Loaded *later, ClusterPair pair, bool others_remain)
{
    Arena *arena = later->options.runner.arena;
    Owners old_specs = {0};
    EACH (entry, pair.earlier->inventory.owners) {
        Owner *owner = *entry;
        owner->later = NULL;
        owner->interim = NULL;
        if (owner->kind == OWNER_RELEASE)
            pair_release(arena, owner);
        if (pair.earlier->is_not_applied)
            continue;
        if (owner->kind == OWNER_FOLDER)
            owner->later = later_folder(arena, pair, others_remain);
        if (owner->kind != OWNER_KUSTOMIZATION && owner->kind != OWNER_RESOURCE_SET)
            continue;
        owner->later = pair.later ? later_kustomization(&pair.later->inventory, owner) : NULL;
        if (owner->kind == OWNER_KUSTOMIZATION && has_old_spec(arena, pair, owner))
            PUSH_IN(arena, old_specs, owner);
    }
    Checkout *checkout = pair.later ? pair.later->checkout : later->set.loose_manifests.checkout;
    if (old_specs.count && checkout)
        repositories_build_old_specs(&later->repositories, checkout, pair.earlier, &old_specs);
}

static void add_keys(Map *keys, const BuiltCluster *cluster)
{
    EACH (owner, cluster->inventory.owners)
        EACH (object, (*owner)->objects)
            map_put(keys, (*object)->key, *object);
}

/* A folder that is no cluster may have been renamed, or taken into one. Where its build is still there, a
 * file that no build reaches is left out. */
static Map keys_elsewhere(const ReleaseSet *later, ClusterPair pair)
{
    Map keys = {0};
    bool has_build = pair.later && pair.later->name;
    EACH (cluster, later->clusters)
        if (*cluster != pair.later && !(has_build && (*cluster)->is_not_applied))
            add_keys(&keys, *cluster);
    if (pair.later != &later->loose_manifests && !(has_build && later->loose_manifests.is_not_applied))
        add_keys(&keys, &later->loose_manifests);
    return keys;
}

void compare_revisions(Comparison *comparison)
{
    Loaded *earlier = comparison->earlier, *later = comparison->later;
    Arena *arena = later->options.runner.arena;
    ClusterPairs pairs = pair_revisions(&earlier->set, &later->set);
    ClusterChanges changes = {0};
    bool others_remain = false;
    EACH (pair, pairs)
        others_remain |= pair->later && is_a_cluster(pair->later);
    EACH (pair, pairs) {
        pair_owners(later, *pair, others_remain);
        Map elsewhere = is_a_cluster(pair->earlier) ? (Map){0} : keys_elsewhere(&later->set, *pair);
        Deletions deletions =
            deletions_of_change(arena, &pair->earlier->inventory,
                                pair->later ? &pair->later->inventory : &(Inventory){0}, &elsewhere);
        PUSH_IN(arena, changes,
                (ClusterChange){(pair->later ? pair->later : pair->earlier)->name, deletions.firsts});
        map_free(&elsewhere);
    }
    comparison->clusters = pairs;
    comparison->changes = changes;
}
