/* Finds what becomes of each owner of the earlier revision, and asks what that deletes. */
#include "comparison.h"

/* Of two Kustomizations with one name, the one with the same path. */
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

/* Whether a Kustomization may build the later revision otherwise before the rest of the change reaches it. */
static bool has_old_spec(Arena *arena, ClusterPair pair, OwnerChange change)
{
    const Owner *owner = change.before;
    const cJSON *spec = tree_member(owner->manifest, "spec");
    bool is_as_before = change.after && tree_equal(spec, tree_member(change.after->manifest, "spec")) &&
                        refers_to_the_same(arena, pair, owner, tree_member(spec, "sourceRef"), "spec");
    EACH_CHILD (reference, tree_at(spec, "postBuild.substituteFrom"))
        is_as_before = is_as_before && refers_to_the_same(arena, pair, owner, reference, "data");
    return !is_as_before && owner->is_built && owner->kind == OWNER_KUSTOMIZATION &&
           !pair.earlier->is_not_applied;
}

static bool has_new_inputs(Arena *arena, const LintRelease *earlier, const LintRelease *later)
{
    SourceReferences references =
        references_of_release(arena, earlier->cluster, earlier->decoded, earlier->namespace);
    return !equal(or_else(earlier->inputs.files, ""), or_else(later->inputs.files, "")) ||
           ANY(reference, references,
               digest_of_reference(arena, earlier->cluster, *reference) !=
                   digest_of_reference(arena, later->cluster, *reference));
}

static OwnerChange change_of_release(const Comparison *comparison, const Owner *owner)
{
    Arena *arena = comparison->options.runner.arena;
    const LintRelease *later = owner->release->in_other_revision;
    if (!later)
        return (OwnerChange){.before = owner};
    TargetChange target = target_change(arena, owner->release, later);
    const char *key = holdover_key(arena, later);
    const Holdover *held = map_get(&comparison->holdovers.later, key);
    return (OwnerChange){
        owner,
        later->owner,
        .changed_target = target.changed,
        .is_target_in_doubt = target.has_variable || target.is_guess,
        .with_old_values = comparison->with_old_values && map_get(comparison->options.holdovers, key),
        .has_new_inputs = later->owner->self->marks & (MARK_NEVER_APPLIED | MARK_APPLIED_ONCE) &&
                          has_new_inputs(arena, owner->release, later),
        .is_chart_held = held && held->chart_commit};
}

/* Nothing prunes what Flux was bootstrapped with, nor the roots of a cluster that is given up. */
static const Owner *later_folder(const Comparison *comparison, ClusterPair pair, bool others_remain)
{
    static const Owner emptied = {.kind = OWNER_FOLDER, .remote = "", .is_built = true, .prunes = true};
    Arena *arena = comparison->options.runner.arena;
    const BuiltCluster *earlier = pair.earlier;
    if (earlier->is_bootstrapped)
        return NULL;
    if (pair.later)
        return pair.later->folder ? pair.later->folder : &emptied;
    bool is_given_up =
        is_a_cluster(earlier) && others_remain &&
        !path_is_directory(path_in_copy(arena, comparison->options.commits->merged,
                                        checkout_path(arena, earlier->checkout, earlier->name)));
    return is_given_up ? NULL : &emptied;
}

static OwnerChanges pair_owners(const Comparison *comparison, ClusterPair pair, bool others_remain)
{
    Arena *arena = comparison->options.runner.arena;
    OwnerChanges changes = {0};
    Owners old_specs = {0};
    EACH (owner, pair.earlier->inventory.owners) {
        OwnerChange change = {.before = *owner};
        if ((*owner)->kind == OWNER_RELEASE)
            change = change_of_release(comparison, *owner);
        else if (!pair.earlier->is_not_applied && (*owner)->kind == OWNER_FOLDER)
            change.after = later_folder(comparison, pair, others_remain);
        else if (!pair.earlier->is_not_applied && pair.later)
            change.after = later_kustomization(&pair.later->inventory, *owner);
        if ((*owner)->kind == OWNER_KUSTOMIZATION && has_old_spec(arena, pair, change))
            PUSH_IN(arena, old_specs, *owner);
        PUSH_IN(arena, changes, change);
    }
    Checkout *checkout = pair.later ? pair.later->checkout : comparison->later->set.loose_manifests.checkout;
    Owners built = old_specs.count && checkout
                       ? repositories_build_old_specs(&comparison->later->repositories, checkout,
                                                      pair.earlier, &old_specs)
                       : (Owners){0};
    for (size_t i = 0; i < built.count; i++)
        changes.items[old_specs.items[i]->index].under_old_spec = built.items[i];
    return changes;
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
    Arena *arena = comparison->options.runner.arena;
    bool others_remain = ANY(pair, comparison->clusters, pair->later && is_a_cluster(pair->later));
    comparison->deletions = (ClusterChanges){0};
    EACH (pair, comparison->clusters) {
        pair->owners = pair_owners(comparison, *pair, others_remain);
        Map elsewhere =
            is_a_cluster(pair->earlier) ? (Map){0} : keys_elsewhere(&comparison->later->set, *pair);
        Deletions deletions = deletions_of_change(arena, &pair->earlier->inventory,
                                                  pair->later ? &pair->later->inventory : &(Inventory){0},
                                                  &pair->owners, &elsewhere);
        PUSH_IN(arena, comparison->deletions,
                (ClusterChange){(pair->later ? pair->later : pair->earlier)->name, deletions.firsts,
                                deletions.side_effects});
        map_free(&elsewhere);
    }
}
