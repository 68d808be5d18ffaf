/* What a change does to an app's data without deleting it, and how to avoid that. */
#include "remguard/base/escape.h"
#include "remguard/wording/wording.h"

#define GIVE_IT_TO_THE_CHART "give the chart that one, which most charts take as existingSecret"

static const char *named(Arena *arena, const Object *object)
{
    return object_text(arena, object->id);
}

static const char *app_name(Arena *arena, const SideEffect *effect)
{
    const Object *app = effect->used_by ? effect->used_by : effect->object;
    return reference_text(arena, app->id.namespace, app->id.name);
}

static bool is_of_database(const SideEffect *effect)
{
    return effect->instead && effect->instead == effect->successor;
}

static bool gives_up_storage(const SideEffect *effect)
{
    return effect->cause == GETS_NOTHING && !effect->used_by;
}

const char *described_data(Arena *arena, const Object *data)
{
    bool has_size = data->size && data->holding.holds != HOLDS_CLAIMS;
    return has_size ? arena_format(arena, "%s (%s)", named(arena, data), data->size) : named(arena, data);
}

static const char *data_prose(Arena *arena, const Objects *data)
{
    Words names = {0};
    EACH (object, *data)
        words_add_once(arena, &names, described_data(arena, *object));
    return words_prose(arena, &names, MOST_LISTED);
}

static const char *owner_name(Arena *arena, const Object *object)
{
    return object->owner->self ? named(arena, object->owner->self) : "its Kustomization";
}

const char *side_effect_text(Arena *arena, const SideEffect *effect)
{
    static const char *const outcomes[] = {
        [MOUNTED_ELSEWHERE] = "finds its files at another path",
        [LEFT_TO_OTHERS] = "gives up storage that another workload still uses",
        [LEFT_FOR_UNKNOWN_CLAIM] = "loses its storage",
        [APP_GONE] = "is gone, and its data stays",
        [APP_UNSEEN] = "is gone from what could be checked, and its data stays",
        [REPLICA_GONE] = "runs fewer replicas or containers, and their data stays",
        [GETS_A_COPY] = "goes on with a copy of its data",
        [GETS_OTHER_FOLDER] = "no longer finds its files",
        [GETS_OTHER_VOLUME] = "goes on without its data",
        [GETS_OLD_CLAIM] = "goes on with other storage",
        [GETS_UNKNOWN_CLAIM] = "loses its storage",
        [GETS_TAKEN_VOLUME] = "can't start, as its old claim still has the volume",
        [GETS_NOTHING] = "goes on without its data",
        [GETS_NEW_STORAGE] = "starts with empty storage",
        [SECRET_REPLACED] = "is locked out of its data",
        [SECRET_DELETED] = "loses the Secret that its data was written with",
        [SECRET_DRAWN_AGAIN] = "is locked out of its data"};
    const char *condition = condition_text(arena, effect->conditions);
    if (effect->cause == EDIT_REFUSED)
        return arena_format(
            arena, "the API server refuses this edit of %s%s, and Flux then applies nothing more of %s",
            named(arena, effect->object), condition, owner_name(arena, effect->successor));
    if (effect->cause == GUARD_REMOVED)
        return arena_format(arena, "after this merge data is less guarded%s", condition);
    bool is_filled = effect->cause == GETS_NEW_STORAGE &&
                     (effect->instead->volume || tree_at(effect->instead->tree, "spec.dataSource") ||
                      tree_at(effect->instead->tree, "spec.dataSourceRef"));
    return arena_format(arena, "after this merge %s %s%s", app_name(arena, effect),
                        outcomes[is_filled ? GETS_OLD_CLAIM : effect->cause], condition);
}

/* "Deployment/shop/web", or "Deployment/shop/web becomes StatefulSet/shop/site, which". */
static const char *subject_of(Arena *arena, const SideEffect *effect)
{
    const Object *before = effect->used_by, *later = effect->successor;
    return equal(before->key, later->key)
               ? named(arena, before)
               : arena_format(arena, "%s becomes %s, which", named(arena, before), named(arena, later));
}

static const char *replacement_text(Arena *arena, const SideEffect *effect)
{
    static const char *const claims[] = {[MOUNTED_ELSEWHERE] = "gets the claim",
                                         [LEFT_TO_OTHERS] = "gets the claim",
                                         [LEFT_FOR_UNKNOWN_CLAIM] = "names a claim that nothing here makes:",
                                         [GETS_A_COPY] = "gets the clone",
                                         [GETS_TAKEN_VOLUME] = "gets the new claim",
                                         [GETS_OLD_CLAIM] = "gets the existing claim",
                                         [GETS_UNKNOWN_CLAIM] = "names a claim that nothing here makes:",
                                         [GETS_NEW_STORAGE] = "gets the new claim"};
    if (effect->cause == GETS_OTHER_FOLDER)
        return "mounts another subPath of the claim";
    if (effect->other_storage)
        return arena_format(arena, "gets a volume of the kind %s in place of the claim",
                            effect->other_storage);
    if (!effect->instead)
        return "no longer mounts the claim there";
    return arena_format(arena, "%s %s", claims[effect->cause], effect->instead->id.name);
}

static const char *guards_text(Arena *arena, const SideEffect *effect)
{
    static const struct {
        Guards guard;
        const char *text;
    } names[] = {{GUARD_PRUNE_DISABLED, "the annotation prune: disabled"},
                 {GUARD_NO_PRUNING, "the prune: false of its Kustomization"},
                 {GUARD_HELM_KEEPS, "helm.sh/resource-policy: keep"},
                 {GUARD_WHEN_DELETED, "whenDeleted: Retain"},
                 {GUARD_WHEN_SCALED, "whenScaled: Retain"},
                 {GUARD_OWN_SETTING, "the setting by which its data outlives it"},
                 {GUARD_RETAINED, "Retain, for the volumes that it makes from now on"},
                 {GUARD_POLICY, "the protection of the admission policies"}};
    Words lost = {0};
    EACH_ROW (name, names)
        if (effect->guards & name->guard)
            PUSH_IN(arena, lost, name->text);
    return words_prose(arena, &lost, lost.count);
}

static const char *remaining_use_text(const SideEffect *effect, bool is_one)
{
    if (!unmounts(effect))
        return " in use";
    if (effect->conditions & UNLESS_SERVED_BY_OTHERS)
        return effect->old_app_stays ? ", with the old workload, which nothing deletes"
                                     : ", mounted only by a CronJob, a reader or another container";
    if (effect->cause == GETS_OTHER_FOLDER)
        return ", and nothing mounts the old folder";
    return is_one ? ", and nothing mounts it" : ", and nothing mounts them";
}

Words side_effect_lines(Arena *arena, const SideEffects *effects)
{
    static const char *const fates[] = {[SECRET_REPLACED] =
                                            "was drawn by its chart, and a given value takes its place",
                                        [SECRET_DELETED] = "was drawn by its chart, and is deleted",
                                        [SECRET_DRAWN_AGAIN] = "is drawn anew by its chart"};
    const SideEffect *first = effects->items[0];
    Objects objects = {0};
    Words lines = {0};
    EACH (effect, *effects)
        PUSH_IN(arena, objects, (Object *)(*effect)->object);
    const char *data = data_prose(arena, &objects);
    bool is_one = objects.count == 1;
    if (loses_secret(first)) {
        PUSH_FORMAT(arena, lines, "%s %s%s%s", data, fates[first->cause],
                    first->own_secret ? ", and takes the place of " : "", or_else(first->own_secret, ""));
        PUSH_FORMAT(arena, lines, "%s %s, and %s written with the old value", data_prose(arena, &first->data),
                    first->data.count == 1 ? "stays" : "stay", first->data.count == 1 ? "was" : "were");
    } else if (first->cause == EDIT_REFUSED) {
        PUSH_FORMAT(arena, lines, "%s can't take its new value%s", first->refused_field,
                    first->object->holding.holds >= HOLDS_VOLUME
                        ? "; force, or deleting it by hand, would destroy its data"
                        : "");
    } else if (first->cause == GUARD_REMOVED) {
        PUSH_FORMAT(arena, lines, "%s %s %s", data, is_one ? "loses" : "lose", guards_text(arena, first));
    } else if (gives_up_storage(first)) {
        PUSH_FORMAT(arena, lines, "%s %s; its claims stay, and nothing mounts them", data,
                    first->other_storage ? "renames its claim template" : "no longer asks for storage");
    } else if (is_of_database(first)) {
        PUSH_FORMAT(arena, lines, "%s%s stays, and the new %s takes its place",
                    first->object->holding.holds ? "" : "the data of ", data, named(arena, first->instead));
    } else {
        if (first->successor && first->cause != REPLICA_GONE)
            PUSH_FORMAT(arena, lines, "%s %s", subject_of(arena, first), replacement_text(arena, first));
        PUSH_FORMAT(arena, lines, "%s %s%s", data, is_one ? "stays" : "stay",
                    remaining_use_text(first, is_one));
    }
    return lines;
}

const char *instead_text(Arena *arena, const SideEffect *effect)
{
    if (effect->instead)
        return arena_format(arena, "%s%s", effect->cause == GETS_OTHER_FOLDER ? "another subPath of " : "",
                            named(arena, effect->instead));
    return effect->cause == GETS_NOTHING && !effect->other_storage ? "no volume" : effect->other_storage;
}

static bool is_from_template(const Object *workload, const Object *claim)
{
    return ANY(own, workload->claims, equal((*own)->key, claim->key));
}

const char *unmount_undoing_text(Arena *arena, const SideEffect *effect)
{
    if (gives_up_storage(effect))
        return "leave its storage as it was";
    const Object *data = effect->object, *before = is_of_database(effect) ? data : effect->used_by,
                 *later = effect->successor;
    bool is_of_chart = later->owner->kind == OWNER_RELEASE;
    bool needs_name = is_of_database(effect) || (is_from_template(before, data) && later->claims.count);
    if (effect->cause == GETS_OTHER_FOLDER)
        return "leave the subPath as it was";
    if (!equal(before->id.namespace, later->id.namespace))
        return arena_format(arena, "keep it in the namespace %s", before->id.namespace);
    if (needs_name && !equal(before->id.name, later->id.name))
        return arena_format(arena, "keep the name %s%s%s", before->id.name,
                            is_of_chart ? ", which most charts take as fullnameOverride" : "",
                            effect->secret ? ", and merge that value first" : "");
    if (is_from_template(before, data) && before->claims.count > before->claim_templates.count)
        return "keep the StatefulSet, with the names of its claim templates and its ordinals";
    if (needs_name)
        return "leave the names of its claim templates and its ordinals as they were";
    return arena_format(arena, "mount the claim %s where it was%s", data->id.name,
                        is_of_chart ? ", which most charts take as existingClaim" : "");
}

static const char *deleting_command(Arena *arena, const Object *workload)
{
    return arena_format(
        arena, "kubectl delete %s -n %s",
        quote_for_shell(arena, arena_format(arena, "%s/%s", workload->id.kind, workload->id.name)),
        quote_for_shell(arena, namespace_or_default(workload->id.namespace)));
}

const char *moving_text(Arena *arena, const SideEffect *effect, const char *merging, bool is_one_of_several)
{
    if (effect->cause != GETS_NEW_STORAGE || is_of_database(effect) ||
        (effect->old_app_stays && effect->used_by->marks & MARK_CLAIMS_GO_WITH_IT))
        return "";
    ObjectId from = effect->object->id, to = effect->instead->id;
    Words steps = {0};
    if (effect->secret)
        PUSH_FORMAT(arena, steps, "copy the values of %s into a Secret of your own, " GIVE_IT_TO_THE_CHART,
                    named(arena, effect->secret));
    PUSH_IN(arena, steps, merging);
    if (effect->old_app_stays)
        PUSH_FORMAT(arena, steps, "run %s", deleting_command(arena, effect->used_by));
    return arena_format(
        arena, "; or to move the volume, %s, and run kubectl remguard rebind %s -n %s --to %s%s",
        words_join(arena, &steps, ", "), quote_for_shell(arena, arena_format(arena, "pvc/%s", from.name)),
        quote_for_shell(arena, namespace_or_default(from.namespace)),
        quote_for_shell(arena, reference_text(arena, namespace_or_default(to.namespace), to.name)),
        is_one_of_several ? ", and the same for each other claim" : "");
}

/* A workload can be made anew with no harm, if it then has the same claims, and no release that goes takes
 * them. */
static const char *stall_keeping_text(Arena *arena, const SideEffect *effect)
{
    const Object *live = effect->object, *owner = effect->successor->owner->self;
    const char *undoing = arena_format(arena, "leave %s as it was", effect->refused_field);
    if (equal(live->id.kind, "PersistentVolumeClaim"))
        return arena_format(arena, "%s; to change it, add a second claim and copy the files", undoing);
    if (!is_workload_kind(live->id.group, live->id.kind) || !owner || equal(owner->id.kind, "ResourceSet") ||
        live->owner->kind != effect->successor->owner->kind ||
        !ALL(claim, live->claims, is_from_template(effect->successor, *claim)))
        return undoing;
    bool is_release = equal(owner->id.kind, "HelmRelease");
    return arena_format(arena,
                        "%s; or accept this, merge, and run %s%s, which leaves the claims, and then flux "
                        "reconcile %s %s -n %s%s",
                        undoing, deleting_command(arena, live),
                        live->marks & MARK_CLAIMS_GO_WITH_IT ? " --cascade=orphan" : "",
                        is_release ? "hr" : "ks", quote_for_shell(arena, owner->id.name),
                        quote_for_shell(arena, namespace_or_default(owner->id.namespace)),
                        is_release ? " --force" : "");
}

const char *side_effect_keeping_text(Arena *arena, const SideEffects *effects)
{
    const SideEffect *first = effects->items[0];
    if (first->cause == EDIT_REFUSED)
        return stall_keeping_text(arena, first);
    if (loses_secret(first) && first->conditions & UNDER_OLD_SPEC)
        return "first merge values that suit both the old chart and the new, wait until Flux has applied "
               "that, and then merge this";
    if (loses_secret(first) && first->own_secret)
        return arena_format(arena, "keep the Secret %s, and " GIVE_IT_TO_THE_CHART, first->own_secret);
    if (first->cause == SECRET_REPLACED)
        return "make sure that the given value is the one in the cluster, and then accept this";
    if (loses_secret(first))
        return first->successor ? "copy the Secret's values into a Secret of your own, " GIVE_IT_TO_THE_CHART
                                  ", and then accept this"
                                : "save the Secret's values first, and then accept this";
    return strands_app(first) || first->cause == LEFT_FOR_UNKNOWN_CLAIM
               ? arena_format(arena, "%s%s", unmount_undoing_text(arena, first),
                              moving_text(arena, first, "accept this, merge", effects->count > 1))
               : NULL;
}
