/* What follows when the cluster refuses a deletion. */
#include "remguard/wording/wording.h"

static const char *stuck_release(const Deletion *uninstall)
{
    if (uninstall->cause == DELETED_AS_ASKED)
        return "is then stuck in uninstalling";
    return uninstall->cause == DELETED_FOR_NEW_TARGET ? "then keeps failing to uninstall"
                                                      : "then stays, and keeps failing to uninstall";
}

/* NULL if nothing is. */
static const char *what_is_stuck(Arena *arena, const Deletion *step)
{
    const Deletion *because = step->because;
    const Object *owner = because ? because->object : step->by ? step->by->self : NULL;
    if (step->cause == DELETED_BY_HAND)
        return NULL;
    if (step->is_collected && step->object->marks & MARK_OF_OPERATOR)
        return "it then stays, unless its operator deletes it";
    if (step->is_collected || step->cause == DELETED_BY_SCALING)
        return "it then stays, with a reference to an owner that is gone";
    if (step->effect || (because && because->effect))
        return "the hook then fails";
    if (!owner)
        return "whatever applies its folder then keeps failing";
    const char *name = object_text(arena, owner->id);
    if (because && is_uninstall(because) && step->cause == DELETED_WITH_OWNER)
        return arena_format(arena, "%s %s", name, stuck_release(because));
    if (equal(owner->id.kind, "HelmRelease"))
        return arena_format(arena, "the install or upgrade of %s then fails", name);
    if (because && equal(owner->id.kind, "ResourceSet"))
        return arena_format(arena, "%s goes all the same", name);
    return arena_format(arena, because ? "%s then stays, and keeps trying" : "%s then keeps failing", name);
}

static bool is_any_lost_all_the_same(const Deletions *deletions)
{
    return ANY(step, deletions->steps,
               step_loses(*step) & ~(LossKinds)LOSS_SECRETS && !(*step)->is_refused && !(*step)->is_spared);
}

bool is_all_refused(const Deletions *deletions)
{
    return deletions_lose(deletions) & ~(LossKinds)LOSS_SECRETS && !is_any_lost_all_the_same(deletions);
}

const char *refusal_text(Arena *arena, const Deletions *deletions)
{
    Words names = {0}, stuck = {0};
    EACH_POINTER (step, deletions->steps) {
        if (!step->is_refused)
            continue;
        PUSH_IN(arena, names,
                step->effect ? "the claims that a hook deletes" : object_text(arena, step->object->id));
        const char *text = stuck.count < FEW_NAMED ? what_is_stuck(arena, step) : NULL;
        if (text)
            words_add_once(arena, &stuck, text);
    }
    return names.count ? arena_format(arena, "the policy of remguard protect refuses to delete %s%s%s%s",
                                      words_prose(arena, &names, FEW_NAMED),
                                      is_any_lost_all_the_same(deletions) ? ", but not the rest" : "",
                                      stuck.count ? "; " : "", words_join(arena, &stuck, "; "))
                       : NULL;
}
