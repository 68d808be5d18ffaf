/* The API server refuses some edits, an annotation holds back all, and the object then stays as it was. So
 * where a change turns `force` on or takes that annotation off, each earlier form of the object may be the
 * live one, back to the commit that added it. The same holds for an annotated object that goes, and that a
 * setting of its own makes safe to delete. */
#include "comparison.h"

enum { MOST_COMMITS = 40, DEEPEST_OWNER = 20 };

typedef struct {
    const char *cluster;
    const Object *object; /* in the later revision, or in the base if it goes */
    bool goes;
} Watched;
typedef LIST_OF(Watched) WatchedObjects;

static bool is_forced(const Object *object)
{
    return object->owner->kind != OWNER_RELEASE && (object->owner->forces || object->marks & MARK_FORCED);
}

static bool is_skipped(const Object *object)
{
    return object->owner->kind != OWNER_RELEASE && object->marks & (MARK_NEVER_APPLIED | MARK_APPLIED_ONCE);
}

/* Whether an edit may have been left out then that is made now. */
static bool was_held_back(const Object *then, const Watched *now)
{
    return is_skipped(then) || (!now->goes && is_forced(now->object) && !is_forced(then));
}

void add_file_of(Arena *arena, const BuiltCluster *cluster, const Object *object, Words *files)
{
    if (cluster->checkout && object->place.file)
        words_add_once(arena, files, checkout_path(arena, cluster->checkout, object->place.file));
}

void add_files_of(Arena *arena, const BuiltCluster *cluster, const Object *object, Words *files)
{
    Words all = {0};
    const LintRelease *release = object->owner->release;
    if (release && release->packaged_folder)
        PUSH_IN(arena, all, release->packaged_folder);
    PUSH_ALL_IN(arena, all, object->owner->files);
    for (size_t depth = 0; cluster->checkout && object && object->owner && depth < DEEPEST_OWNER;
         object = object->owner->self, depth++) {
        add_file_of(arena, cluster, object, files);
        EACH_CHILD (reference, tree_at(object->owner->manifest, "spec.postBuild.substituteFrom")) {
            const Owner *supplier = map_get(&cluster->suppliers, tree_text(reference, "name"));
            PUSH_IN(arena, all, checkout_path(arena, cluster->checkout, cluster->name));
            if (supplier)
                PUSH_ALL_IN(arena, all, supplier->files);
        }
    }
    EACH (file, all)
        words_add_once(arena, files, *file);
}

static bool has_failed_build(const BuiltCluster *cluster)
{
    return ANY(owner, cluster->inventory.owners, (*owner)->failures.count);
}

/* Those that the earlier revision holds back, or that a failed build may hide there. */
static WatchedObjects still_held_back(const Comparison *comparison, const WatchedObjects *watched,
                                      Words *files)
{
    Arena *arena = comparison->options.runner.arena;
    WatchedObjects left = {0};
    EACH (pair, comparison->clusters)
        EACH (each, *watched) {
            if (!pair->later || !pair->later->name || !equal(pair->later->name, each->cluster))
                continue;
            const Object *then = inventory_find(&pair->earlier->inventory, each->object->key);
            bool is_held_back = then && was_held_back(then, each);
            if (then ? is_held_back
                     : comparison->options.commits->is_older && has_failed_build(pair->earlier))
                PUSH_IN(arena, left, *each);
            if (is_held_back)
                (each->goes ? add_file_of : add_files_of)(arena, pair->earlier, then, files);
        }
    return left;
}

static bool is_step_of(const Watched *watched, const char *cluster, const Deletion *step)
{
    if (!watched->goes && step->cause != DELETED_BY_FORCE && step->cause != DELETED_BY_EDIT)
        return false;
    return cluster && watched->cluster && equal(watched->cluster, cluster) &&
           equal(watched->object->key, step->object->key) &&
           (!watched->goes || leads_to_what_matters(step, true));
}

/* The base has the steps before it. */
static Deletion *as_first_step(Arena *arena, Deletion step)
{
    step.because = NULL;
    step.by = step.object->owner;
    step.cause = DELETED_BY_PRUNE;
    return ARENA_COPY(arena, step);
}

/* Takes the watched objects that lose data in this comparison off the list. Returns whether there was any. */
static bool take_lost(Arena *arena, const Comparison *comparison, WatchedObjects *watched,
                      ClusterChanges *taken)
{
    size_t count = watched->count;
    EACH (cluster, comparison->deletions) {
        ClusterChange added = {cluster->cluster, {0}, {0}};
        EACH_OF (step, deletions_from(arena, &cluster->firsts, true).steps) {
            size_t before = watched->count;
            REMOVE_IF(each, *watched, is_step_of(each, cluster->cluster, *step));
            if (watched->count < before)
                PUSH_IN(arena, added.firsts, (*step)->because ? as_first_step(arena, **step) : *step);
        }
        PUSH_IN(arena, *taken, added);
    }
    return watched->count < count;
}

/* The last commit that touched the files, or the one before that if it is the base itself. NULL at the start.
 */
static const char *previous_commit(Commits *commits, const Words *files)
{
    Words touching = commits_up_to_base(commits, 1, files);
    if (touching.count && !equal(touching.items[0], commits->base->commit))
        return touching.items[0];
    return git_parent(&commits->git, commits->base->commit);
}

static WatchedObjects objects_to_watch(Arena *arena, const Comparison *at_base)
{
    WatchedObjects watched = {0};
    EACH_POINTER (cluster, at_base->later->set.clusters)
        EACH_POINTER (owner, cluster->inventory.owners)
            EACH_POINTER (object, owner->objects)
                if (!is_skipped(object) && (object->holding.holds || object->holding.kind) &&
                    !object->as_owner && !cluster->is_not_applied)
                    PUSH_IN(arena, watched, (Watched){cluster->name, object, false});
    EACH (cluster, at_base->deletions)
        EACH_OF (step, deletions_from(arena, &cluster->firsts, true).steps)
            if (cluster->cluster && may_lack_its_safe_setting((*step)->object))
                PUSH_IN(arena, watched, (Watched){cluster->cluster, (*step)->object, true});
    return watched;
}

/* What is safe by default is no gap where the history is missing. */
static bool was_made_safe(const Object *object)
{
    return object->holding.kind->unless || tree_at(object->tree, "spec.persistentVolumeClaimRetentionPolicy");
}

static const char *risk_of(const Watched *watched)
{
    return watched->goes                ? "its annotation may have held back the setting that keeps its data"
           : is_forced(watched->object) ? "force deletes it if an earlier edit was refused or held back"
                                        : "an earlier edit that its annotation held back is now applied";
}

void add_earlier_refused_edits(Change *change, const Comparison *at_base)
{
    Commits *commits = at_base->options.commits;
    Arena *arena = at_base->options.runner.arena;
    WatchedObjects watched = objects_to_watch(arena, at_base);
    Words files = {0};
    take_lost(arena, at_base, &watched, &(ClusterChanges){0});
    watched = still_held_back(at_base, &watched, &files);
    const char *why = "more than 40 commits have touched it";
    for (size_t i = 0; watched.count && i < MOST_COMMITS; i++) {
        const char *commit = previous_commit(commits, &files);
        if (!commit && !is_history_cut_at(commits, commits->base->commit))
            return;
        Comparison *older = comparison_with_older(change, at_base, commit);
        if (!older) {
            why = commit ? "an earlier commit can't be read"
                         : "this clone is shallow; run git fetch --unshallow";
            break;
        }
        commits = older->options.commits;
        bool has_any = take_lost(arena, older, &watched, &change->deletions);
        watched = still_held_back(older, &watched, &files);
        if (has_any) {
            PUSH_FORMAT(arena, change->remarks,
                        "an edit that was merged after %.12s was refused or held back, so the change is "
                        "judged by the object of that commit",
                        commit);
        } else {
            comparison_drop_older(older);
        }
    }
    EACH (each, watched)
        if (!(each->object->marks & MARK_OUT_OF_SCOPE) && (!each->goes || was_made_safe(each->object)))
            PUSH_IN(arena, change->account.gaps,
                    (Gap){GAP_FILES, arena_format(arena, "%s, and %s", risk_of(each), why), each->object->id,
                          each->cluster, .place = each->object->place, .is_touched = true});
}
