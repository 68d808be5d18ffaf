/* The API server refuses an edit from the base, but the cluster may never have had the base: the change may
 * take back an edit that was refused itself. */
#include "comparison.h"
#include "remguard/programs/scratch.h"

enum { MOST_COMMITS = 3 };

static bool takes_back(Arena *arena, const BuiltCluster *older, const SideEffect *stall)
{
    const Object *then = older ? inventory_find(&older->inventory, stall->object->key) : NULL;
    return then && is_edit_refused(arena, &older->inventory, then, stall->object) &&
           !is_edit_refused(arena, &older->inventory, then, stall->successor);
}

static void mark_taken_back(const Comparison *older, const ClusterChange *cluster)
{
    Arena *arena = older->options.runner.arena;
    EACH_POINTER (stall, cluster->side_effects) {
        if (stall->cause != EDIT_REFUSED ||
            !takes_back(arena, earlier_cluster(older, cluster->cluster), stall))
            continue;
        EACH_POINTER (effect, cluster->side_effects)
            if (effect == stall || effect->used_by == stall->object)
                effect->conditions |= UNLESS_NEVER_APPLIED;
    }
}

static Words files_of_open_stalls(const Change *change, const Comparison *at_base)
{
    Arena *arena = at_base->options.runner.arena;
    Words files = {0};
    EACH (cluster, change->deletions) {
        const BuiltCluster *built = earlier_cluster(at_base, cluster->cluster);
        EACH_POINTER (effect, cluster->side_effects)
            if (built && effect->cause == EDIT_REFUSED && !(effect->conditions & UNLESS_NEVER_APPLIED))
                add_files_of(arena, built, effect->object, &files);
    }
    return files;
}

void find_reverted_edits(Change *change, const Comparison *at_base)
{
    LoadOptions options = at_base->options;
    options.holdovers = NULL;
    for (size_t i = 0; i < MOST_COMMITS; i++) {
        Words files = files_of_open_stalls(change, at_base);
        Words edits = files.count ? commits_up_to_base(options.commits, 1, &files) : (Words){0};
        const char *commit =
            edits.count
                ? git_commit(&options.commits->git, arena_format(options.runner.arena, "%s^", edits.items[0]))
                : NULL;
        options.commits = commit ? commits_at_older(&change->commits, commit) : NULL;
        Comparison *older =
            options.commits ? comparison_load(change, (Comparison){.options = options}, IGNORED_ERROR) : NULL;
        if (!older)
            return;
        EACH (cluster, change->deletions)
            mark_taken_back(older, cluster);
        comparison_unload(older);
        remove_folder(options.commits->base->folder);
    }
}
