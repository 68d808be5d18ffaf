/* A change may take back an earlier one. The cluster then never had the base, if that was refused, or the app
 * returns to storage that the base doesn't show. */
#include "comparison.h"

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

/* No manifest shows a StatefulSet's claim, or one that was only named by mistake. */
static bool may_return_to_claim(const SideEffect *effect)
{
    return effect->used_by && effect->instead && !(effect->conditions & IF_CLAIM_WAS_MADE) &&
           (effect->cause == GETS_NEW_STORAGE
                ? !effect->instead->tree
                : effect->cause == GETS_OLD_CLAIM && !effect->object->tree && !effect->used_by->claims.count);
}

static void mark_returns(const Comparison *older, const ClusterChange *cluster)
{
    const BuiltCluster *then = earlier_cluster(older, cluster->cluster);
    EACH_POINTER (effect, cluster->side_effects) {
        if (!then || !may_return_to_claim(effect) ||
            inventory_users_of(&then->inventory, effect->object->key).count ||
            inventory_find(&then->inventory, effect->object->key))
            continue;
        Objects users = inventory_users_of(&then->inventory, effect->instead->key);
        if (!ANY(user, users,
                 equal((*user)->key, effect->successor->key) && !((*user)->marks & MARK_CLAIMS_GO_WITH_IT)))
            continue;
        effect->conditions |= effect->cause == GETS_OLD_CLAIM ? IF_CLAIM_WAS_MADE : 0U;
        effect->cause = GETS_OLD_CLAIM;
    }
}

static Words files_of_open_effects(const Change *change, const Comparison *at_base, bool with_mounts)
{
    Arena *arena = at_base->options.runner.arena;
    Words files = {0};
    EACH (cluster, change->deletions) {
        const BuiltCluster *built = earlier_cluster(at_base, cluster->cluster);
        EACH_POINTER (effect, cluster->side_effects)
            if (built && effect->cause == EDIT_REFUSED && !(effect->conditions & UNLESS_NEVER_APPLIED))
                add_files_of(arena, built, effect->object, &files);
            else if (built && with_mounts && may_return_to_claim(effect))
                add_files_of(arena, built, effect->used_by, &files);
    }
    return files;
}

void find_reverted_edits(Change *change, const Comparison *at_base)
{
    Commits *commits = at_base->options.commits;
    for (size_t i = 0; i < MOST_COMMITS; i++) {
        Words files = files_of_open_effects(change, at_base, i == 0);
        Words edits = files.count ? commits_up_to_base(commits, 1, &files) : (Words){0};
        const char *commit = git_parent(&commits->git, edits.count ? edits.items[0] : NULL);
        Comparison *older = comparison_with_older(change, at_base, commit);
        if (!older)
            return;
        commits = older->options.commits;
        EACH (cluster, change->deletions) {
            mark_taken_back(older, cluster);
            mark_returns(older, cluster);
        }
        comparison_drop_older(older);
    }
}
