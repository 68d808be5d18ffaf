/* Builds that fail at the base. Flux then still runs what it built last. */
#include "comparison.h"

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

static const Owner *later_of(const ClusterPair *pair, const OwnerChange *change)
{
    const Object *self = pair->later && change->before->self
                             ? inventory_find(&pair->later->inventory, change->before->self->key)
                             : NULL;
    if (change->before->kind == OWNER_FOLDER)
        return pair->later ? pair->later->folder : NULL;
    return change->after ? change->after : self ? self->as_owner : NULL;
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

void settle_failures(Comparison *comparison)
{
    Arena *arena = comparison->options.runner.arena;
    Words of_earlier = {0}, known = {0}, fresh = {0};
    Map fail_twice = {0};
    EACH (pair, comparison->clusters) {
        EACH (change, pair->owners) {
            const Owner *earlier = change->before,
                        *later = earlier->failures.count ? later_of(pair, change) : NULL;
            PUSH_ALL_IN(arena, of_earlier, earlier->failures);
            if (later && fails_as_before(earlier, later)) {
                PUSH_ALL_IN(arena, known, later->failures);
                map_put(&fail_twice, owner_name(arena, pair->later, later), &fail_twice);
            } else if (earlier->failures.count && !(later && later->failures.count) &&
                       !(earlier->self && earlier->may_build_for_flux)) {
                PUSH_IN(arena, comparison->repaired, owner_name(arena, pair->earlier, earlier));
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

/* What an owner that builds at the base deletes is past, or is told by the comparison with the base. A broken
 * file may be a folder's. */
static bool built_at_base(const Loaded *base, const char *cluster, const Owner *owner)
{
    const Owner *there = owner_at_base(base, cluster, owner), *loose = base->set.loose_manifests.folder;
    return there && !there->failures.count && (there->self || !loose || !loose->failures.count);
}

/* The base doesn't show what an owner holds whose build fails there. */
static bool deletes_failed_owner(const Loaded *base, const char *cluster, const Deletion *step)
{
    const Owner *owner = step->object->as_owner;
    EACH (next, step->leads_to)
        if (deletes_failed_owner(base, cluster, *next))
            return true;
    const Owner *there = owner ? owner_at_base(base, cluster, owner) : NULL;
    return there && there->failures.count;
}

void take_from_older(Change *change, const Comparison *written, const Comparison *older,
                     const ClusterChanges *deletions, const Gaps *gaps)
{
    Arena *arena = written->options.runner.arena;
    EACH (cluster, *deletions) {
        ClusterChange added = {cluster->cluster, {0}};
        EACH (step, cluster->firsts)
            if (!built_at_base(written->earlier, cluster->cluster, (*step)->by) ||
                deletes_failed_owner(written->earlier, cluster->cluster, *step))
                PUSH_IN(arena, added.firsts, *step);
        PUSH_IN(arena, change->deletions, added);
    }
    EACH (gap, *gaps)
        if (gap->owner && !built_at_base(written->earlier, gap->cluster, gap->owner))
            PUSH_IN(arena, change->account.gaps, *gap);
    /* A release is untouched if it equals that of the last commit that built. */
    Map touched = {0};
    EACH (release, older->later->set.releases)
        if (!(*release)->is_untouched)
            map_put(&touched, (*release)->key, *release);
    EACH (release, written->later->set.releases)
        (*release)->is_untouched |= !(*release)->in_other_revision && !map_get(&touched, (*release)->key);
    map_free(&touched);
}
