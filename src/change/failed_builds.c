/* Builds that fail at the base. Flux then still runs what it built last. */
#include "remguard/change/change.h"

static void drop_failures(Repositories *repositories, const Words *dropped, const Words *kept)
{
    size_t count = 0;
    EACH (failure, repositories->failures)
        if (!words_contain(dropped, *failure) || words_contain(kept, *failure))
            repositories->failures.items[count++] = *failure;
    repositories->failures.count = count;
}

static const char *owner_name(Arena *arena, const BuiltCluster *cluster, const Owner *owner)
{
    return arena_format(arena, "%s\n%s", cluster->name ? cluster->name : "",
                        owner->self ? owner->self->key : "");
}

static const Owner *later_of(ClusterPair pair, const Owner *owner)
{
    const Object *self =
        pair.later && owner->self ? inventory_find(&pair.later->inventory, owner->self->key) : NULL;
    if (owner->kind == OWNER_FOLDER)
        return pair.later ? pair.later->folder : NULL;
    return owner->later ? owner->later : self ? self->as_owner : NULL;
}

static bool fails_as_before(const Owner *earlier, const Owner *later)
{
    if (!later->failures.count || earlier->kind != OWNER_FOLDER)
        return later->failures.count;
    EACH (failure, later->failures)
        if (!words_contain(&earlier->failures, *failure))
            return false;
    return earlier->files_digest == later->files_digest;
}

Words settle_failures(const Comparison *comparison)
{
    Arena *arena = comparison->options.runner.arena;
    Words repaired = {0}, of_earlier = {0}, known = {0}, fresh = {0};
    Map fail_twice = {0};
    EACH (pair, comparison->clusters) {
        EACH (owner, pair->earlier->inventory.owners) {
            const Owner *later = (*owner)->failures.count ? later_of(*pair, *owner) : NULL;
            PUSH_ALL_IN(arena, of_earlier, (*owner)->failures);
            if (later && fails_as_before(*owner, later)) {
                PUSH_ALL_IN(arena, known, later->failures);
                map_put(&fail_twice, owner_name(arena, pair->later, later), *owner);
            } else if ((*owner)->failures.count && !(later && later->failures.count) &&
                       !((*owner)->self && (*owner)->remote_bases.count)) {
                PUSH_IN(arena, repaired, owner_name(arena, pair->earlier, *owner));
            }
        }
    }
    EACH (cluster, comparison->later->set.clusters)
        EACH (owner, (*cluster)->inventory.owners)
            if ((*owner)->failures.count && !map_get(&fail_twice, owner_name(arena, *cluster, *owner)))
                PUSH_ALL_IN(arena, fresh, (*owner)->failures);
    map_free(&fail_twice);
    drop_failures(&comparison->earlier->repositories, &of_earlier, &(Words){0});
    drop_failures(&comparison->later->repositories, &known, &fresh);
    return repaired;
}

bool has_failed_again(const Words *repaired, const Words *repaired_since_older)
{
    EACH (name, *repaired_since_older)
        if (words_contain(repaired, *name))
            return true;
    return false;
}

static const Owner *owner_at_base(const Loaded *base, const char *cluster_name, const Owner *owner)
{
    EACH (cluster, base->set.clusters) {
        if (!cluster_name || !equal((*cluster)->name, cluster_name) || (*cluster)->is_not_applied)
            continue;
        const Object *self = owner->self ? inventory_find(&(*cluster)->inventory, owner->self->key) : NULL;
        return self ? self->as_owner : owner->self ? NULL : (*cluster)->folder;
    }
    return NULL;
}

/* What such an owner deletes is past, or is told by the comparison with the base. A broken file may be a
 * folder's. */
static bool built_at_base(const Loaded *base, const char *cluster, const Owner *owner)
{
    const Owner *there = owner_at_base(base, cluster, owner), *loose = base->set.loose_manifests.folder;
    return there && !there->failures.count && (there->self || !loose || !loose->failures.count);
}

/* The base doesn't show what such an owner holds. */
static bool deletes_failed_owner(const Loaded *base, const char *cluster, const Deletion *step)
{
    const Owner *owner = step->object->as_owner;
    EACH (next, step->leads_to)
        if (deletes_failed_owner(base, cluster, *next))
            return true;
    const Owner *there = owner ? owner_at_base(base, cluster, owner) : NULL;
    return there && there->failures.count;
}

void take_from_older(Change *merge, Loaded *later, const Change *older, Loaded *beside_older)
{
    Arena *arena = later->options.runner.arena;
    EACH (change, older->changes) {
        ClusterChange added = {change->cluster, {0}};
        EACH (step, change->firsts)
            if (!built_at_base(&merge->earlier, change->cluster, (*step)->by) ||
                deletes_failed_owner(&merge->earlier, change->cluster, *step))
                PUSH_IN(arena, added.firsts, *step);
        PUSH_IN(arena, merge->changes, added);
    }
    EACH (gap, older->unchecked)
        if (gap->owner && !built_at_base(&merge->earlier, gap->cluster, gap->owner))
            PUSH_IN(arena, merge->unchecked, *gap);
    /* One that is as it was then is nothing new. */
    Map touched = {0};
    EACH (release, beside_older->set.releases)
        if (!(*release)->is_untouched)
            map_put(&touched, (*release)->key, *release);
    pair_revisions(&merge->earlier.set, &later->set);
    EACH (release, later->set.releases)
        (*release)->is_untouched |= !(*release)->in_other_revision && !map_get(&touched, (*release)->key);
    map_free(&touched);
}
