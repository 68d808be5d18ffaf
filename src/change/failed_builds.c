/* Builds that fail at the base. Flux then still runs what it built last. */
#include "comparison.h"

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
    return earlier->files_digest == later->files_digest &&
           !ANY(failure, later->failures, !words_contain(&earlier->failures, *failure));
}

void settle_failures(Comparison *comparison)
{
    Arena *arena = comparison->options.runner.arena;
    LIST_OF(const Owner *) failing_as_before = {0};
    EACH (pair, comparison->clusters)
        EACH (change, pair->owners) {
            const Owner *earlier = change->before,
                        *later = earlier->failures.count ? later_of(pair, change) : NULL;
            if (later && fails_as_before(earlier, later))
                PUSH_IN(arena, failing_as_before, later);
            else if (earlier->failures.count && !(later && later->failures.count) &&
                     !(earlier->self && earlier->may_build_for_flux))
                PUSH_FORMAT(arena, comparison->repaired, "%s\n%s",
                            pair->earlier->name ? pair->earlier->name : "",
                            earlier->self ? earlier->self->key : "");
        }
    Owners failed = repositories_failed_owners(&comparison->later->repositories);
    EACH (owner, failed)
        if (!ANY(known, failing_as_before, *known == *owner))
            repositories_add_failures(&comparison->later->repositories, &(*owner)->failures);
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
    const Owner *there = owner ? owner_at_base(base, cluster, owner) : NULL;
    return (there && there->failures.count) ||
           ANY(next, step->leads_to, deletes_failed_owner(base, cluster, *next));
}

/* The build that has the object, or that has its release. */
static const Owner *applier_of(const Object *object)
{
    return object->owner->kind == OWNER_RELEASE && object->owner->self->owner->kind != OWNER_RELEASE
               ? object->owner->self->owner
               : object->owner;
}

void take_from_older(Change *change, const Comparison *written, const Comparison *older,
                     const ClusterChanges *deletions, const Gaps *gaps)
{
    Arena *arena = written->options.runner.arena;
    EACH (cluster, *deletions) {
        Steps firsts = FILTER(arena, step, cluster->firsts,
                              !built_at_base(written->earlier, cluster->cluster, (*step)->by) ||
                                  deletes_failed_owner(written->earlier, cluster->cluster, *step));
        SideEffects effects =
            FILTER(arena, effect, cluster->side_effects,
                   !built_at_base(written->earlier, cluster->cluster,
                                  applier_of((*effect)->used_by ? (*effect)->used_by : (*effect)->object)));
        PUSH_IN(arena, change->deletions, (ClusterChange){cluster->cluster, firsts, effects});
    }
    EACH (gap, *gaps)
        if (gap->owner && !built_at_base(written->earlier, gap->cluster, gap->owner))
            PUSH_IN(arena, change->account.gaps, *gap);
    /* A release is untouched if it equals that of the last commit that built. */
    EACH (release, written->later->set.releases)
        (*release)->is_untouched |= !(*release)->in_other_revision &&
                                    !ANY(other, older->later->set.releases,
                                         !(*other)->is_untouched && equal((*other)->key, (*release)->key));
}
