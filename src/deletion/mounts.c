/* Whether an app still sees, after a change, the files of each claim that it mounted. */
#include "cascade.h"

/* One mount of a claim before the change. */
typedef struct {
    const Cascade *cascade;
    const Object *workload, *successor;
    const Mount *mount;
    const char *container; /* the one of the successor that takes the place of the mount's, or NULL */
    const Mount *instead;  /* what the successor has at that path, or NULL */
} Question;

/* The rest of `path` below `folder`, or NULL if it lies elsewhere. */
static const char *below(const char *path, const char *folder)
{
    const char *rest = after(path, folder);
    return !rest || !*folder || !*rest ? rest : after(rest, "/");
}

static bool is_same_claim(const Mount *a, const Mount *b)
{
    return a->claim && b->claim && equal(a->claim->key, b->claim->key);
}

static bool shares_files(const Mount *a, const Mount *b)
{
    return is_same_claim(a, b) && (below(a->sub_path, b->sub_path) || below(b->sub_path, a->sub_path));
}

/* Whether the outer mount shows, at the inner one's path, the inner one's folder of the same claim. */
static bool agrees_with(const Mount *inner, const Mount *outer)
{
    const char *in_container = below(inner->path, outer->path),
               *in_volume = below(inner->sub_path, outer->sub_path);
    return is_same_claim(inner, outer) && in_container && in_volume && equal(in_container, in_volume);
}

static const Container *container_named(const Object *workload, const char *name)
{
    return FIND(container, workload->containers, equal(container->name, name));
}

/* Charts sort their containers by name, so the first is the app only if no name says otherwise. */
static bool is_main_container(const Object *workload, const char *name)
{
    const Container *main =
        FIND(each, workload->containers,
             !each->is_init && (is_one_of(each->name, "main app") || equal(each->name, workload->id.name)));
    return equal(main ? main->name : workload->containers.items[0].name, name);
}

static bool is_init_container(const Object *workload, const char *name)
{
    const Container *container = container_named(workload, name);
    return container && container->is_init;
}

/* Of a container with no namesake, by its image, its mount, or its being the app. */
static int signs_of_renaming(const Question *question, const Container *later)
{
    const Object *workload = question->workload;
    const Container *old = container_named(workload, question->mount->container),
                    *namesake = container_named(workload, later->name);
    bool has_image = old && !old->is_init && equal(old->image, later->image);
    if ((old && old->is_init != later->is_init) ||
        (namesake && (!has_image || equal(namesake->image, later->image))))
        return 0;
    return has_image + is_main_container(workload, question->mount->container) +
           ANY(mount, question->successor->mounts,
               equal(mount->container, later->name) &&
                   (equal(mount->path, question->mount->path) || is_same_claim(mount, question->mount)));
}

static const char *container_after_change(const Question *question)
{
    const char *best = NULL;
    int most = 0;
    if (container_named(question->successor, question->mount->container))
        return question->mount->container;
    EACH (later, question->successor->containers) {
        int signs = signs_of_renaming(question, later);
        best = signs > most ? later->name : best;
        most = GREATER(most, signs);
    }
    return best;
}

static bool is_of_same_container(const Question *question, const Mount *later)
{
    return question->container && equal(later->container, question->container);
}

static bool was_mounted(const Object *workload, const Mount *later)
{
    return ANY(mount, workload->mounts,
               is_same_claim(mount, later) && equal(mount->path, later->path) &&
                   equal(mount->sub_path, later->sub_path));
}

/* Of a StatefulSet's claims at one path, the new one with this replica's rank, or else the last new one. */
static const Mount *mount_at_same_path(const Question *question)
{
    const Mount *old = question->mount, *found = NULL;
    size_t rank =
        COUNT_IF(other, question->workload->mounts,
                 other < old && equal(other->path, old->path) && equal(other->container, old->container));
    EACH (mount, question->successor->mounts) {
        if (!is_of_same_container(question, mount) || !below(old->path, mount->path))
            continue;
        bool is_sibling = found && equal(found->path, mount->path);
        bool is_better_sibling = is_sibling && !was_mounted(question->workload, mount) &&
                                 (was_mounted(question->workload, found) || (rank && rank--));
        if (is_better_sibling || !found || strlen(mount->path) > strlen(found->path))
            found = mount;
    }
    return found;
}

static bool is_still_in_place(const Question *question)
{
    const Mount *old = question->mount, *instead = question->instead;
    return ANY(
        mount, question->successor->mounts,
        is_of_same_container(question, mount) &&
            (agrees_with(mount, old) || (agrees_with(old, mount) && equal(mount->path, instead->path))));
}

/* Higher for a workload that makes more use of the files. */
typedef enum { UNSEEN, ONLY_LOOKED_AT, IN_USE, IN_USE_BY_SUCCESSOR } Use;

static Use use_by(const Question *question, const Object *user, const Mount *mount)
{
    const Mount *old = question->mount, *instead = question->instead;
    if (!shares_files(mount, old) || user->marks & MARK_STOPPED)
        return UNSEEN;
    if (user == question->successor) {
        if (instead && is_same_claim(instead, mount) && equal(instead->path, mount->path))
            return UNSEEN;
        if (!was_mounted(question->workload, mount) || (!instead && is_of_same_container(question, mount)))
            return IN_USE_BY_SUCCESSOR;
        if (is_init_container(question->workload, old->container))
            return IN_USE;
        bool only_helps = is_main_container(question->workload, old->container) ||
                          is_init_container(user, mount->container);
        return instead || only_helps ? ONLY_LOOKED_AT : IN_USE;
    }
    /* Such as a backup, or the old form of the app, which nothing prunes. */
    bool only_looks = user == question->workload || (mount->is_read_only && !old->is_read_only) ||
                      (equal(user->id.kind, "CronJob") && !equal(question->workload->id.kind, "CronJob"));
    return only_looks ? ONLY_LOOKED_AT : IN_USE;
}

static Use use_after_change(const Question *question)
{
    const Cascade *cascade = question->cascade;
    const char *key = question->mount->claim->key;
    Objects before = inventory_users_of(cascade->before, key);
    Objects users = FILTER(cascade->arena, user, before,
                           !inventory_find(cascade->after, (*user)->key) && !is_deleted(cascade, *user));
    PUSH_ALL_IN(cascade->arena, users, inventory_users_of(cascade->after, key));
    Use most = UNSEEN;
    EACH_POINTER (user, users) {
        Use use = GREATEST(Use, mount, user->mounts, use_by(question, user, mount));
        most = GREATER(most, use);
    }
    return most;
}

/* Its manifest, where there is one. */
static const Object *claim_in(const Inventory *inventory, const Mount *mount)
{
    const Object *written = inventory_find(inventory, mount->claim->key);
    return written ? written : mount->claim;
}

static bool is_clone_of(const Object *claim, const Object *old)
{
    const cJSON *source = tree_at(
        claim->tree, tree_at(claim->tree, "spec.dataSource") ? "spec.dataSource" : "spec.dataSourceRef");
    return equal(tree_text(source, "kind"), old->id.kind) && equal(tree_text(source, "name"), old->id.name) &&
           equal(claim->id.namespace, old->id.namespace);
}

static SideEffectCause cause_of_other_claim(const Question *question, const Object *old, const Object *claim)
{
    const Cascade *cascade = question->cascade;
    if (question->mount->is_per_replica && equal(question->instead->path, question->mount->path) &&
        was_mounted(question->workload, question->instead))
        return REPLICA_GONE;
    if (is_clone_of(claim, old))
        return GETS_A_COPY;
    if (claim->volume && equal(claim->volume, or_else(old->volume, "")))
        return GETS_TAKEN_VOLUME;
    if (inventory_find(cascade->before, claim->key) || inventory_users_of(cascade->before, claim->key).count)
        return GETS_OLD_CLAIM;
    return question->instead->is_per_replica || inventory_find(cascade->after, claim->key)
               ? GETS_NEW_STORAGE
               : GETS_UNKNOWN_CLAIM;
}

static void describe_replacement(const Question *question, SideEffect *effect)
{
    const Mount *instead = question->instead;
    if (!question->container) {
        effect->cause = REPLICA_GONE;
    } else if (!instead) {
        effect->cause = GETS_NOTHING;
    } else if (!instead->claim) {
        effect->cause = GETS_OTHER_VOLUME;
        effect->other_storage = instead->source;
    } else {
        effect->instead = claim_in(question->cascade->after, instead);
        effect->cause = is_same_claim(instead, question->mount)
                            ? GETS_OTHER_FOLDER
                            : cause_of_other_claim(question, effect->object, effect->instead);
    }
    if (effect->cause == REPLICA_GONE) {
        effect->instead = NULL;
        effect->conditions |=
            (question->workload->marks | question->successor->marks) & MARK_NO_REPLICAS ? UNLESS_SCALED : 0U;
    } else if (effect->instead && (strstr(effect->instead->key, "${") || strstr(effect->object->key, "${"))) {
        effect->conditions |= UNLESS_VALUES;
    }
}

/* Nothing is lost with such a mount, as long as the files stay in use. */
static bool only_served_others(const Question *question)
{
    const Object *workload = question->workload;
    return question->mount->is_read_only || equal(workload->id.kind, "CronJob") ||
           is_init_container(workload, question->mount->container);
}

/* Returns false if the app has all that it had, or has given up only what another still uses. */
static bool describe_for_successor(Question *question, SideEffect *effect)
{
    const Object *successor = question->successor;
    question->container = container_after_change(question);
    question->instead = mount_at_same_path(question);
    if (is_still_in_place(question)) {
        effect->cause = REPLICA_GONE;
        effect->conditions |= UNLESS_SCALED;
        return successor->marks & ~question->workload->marks & MARK_STOPPED && !use_after_change(question);
    }
    describe_replacement(question, effect);
    if (effect->cause == GETS_TAKEN_VOLUME && is_deleted(question->cascade, effect->object))
        return false;
    Use use = use_after_change(question);
    if (use && (effect->cause == REPLICA_GONE ||
                (use == IN_USE && effect->cause == GETS_NOTHING && only_served_others(question))))
        return false;
    if (use >= IN_USE)
        effect->cause = use == IN_USE_BY_SUCCESSOR            ? MOUNTED_ELSEWHERE
                        : effect->cause == GETS_UNKNOWN_CLAIM ? LEFT_FOR_UNKNOWN_CLAIM
                                                              : LEFT_TO_OTHERS;
    effect->conditions |= use == ONLY_LOOKED_AT ? UNLESS_SERVED_BY_OTHERS : 0U;
    return true;
}

static bool describe_for_gone_app(const Question *question, SideEffect *effect)
{
    const Cascade *cascade = question->cascade;
    if (!is_deleted(cascade, question->workload) || use_after_change(question))
        return false;
    const Deletion *step = map_get(&cascade->visited, question->workload->key);
    effect->unseen = unseen_owner(cascade);
    effect->cause = effect->unseen ? APP_UNSEEN : APP_GONE;
    effect->conditions |= step->conditions;
    return true;
}

static const Object *secret_left_behind(const Cascade *cascade, const Object *workload,
                                        const Object *successor)
{
    EACH (name, workload->secret_names) {
        const Object *secret =
            inventory_find(cascade->before, secret_key_beside(cascade->arena, workload, *name));
        if (secret && is_drawn(secret) &&
            !(equal(workload->id.namespace, successor->id.namespace) &&
              words_contain(&successor->secret_names, *name)))
            return secret;
    }
    return NULL;
}

void add_unmounted_claims(Cascade *cascade, const Object *workload)
{
    Conditions conditions = 0;
    const Object *successor = mounts_a_claim(workload) ? successor_of(cascade, workload, &conditions) : NULL;
    conditions |= successor ? conditions_of_arriving(cascade, successor) : 0U;
    EACH (mount, workload->mounts) {
        /* A database's own claim goes or stays with the database. */
        if (!mount->claim || (is_database(workload) && !inventory_find(cascade->before, mount->claim->key)))
            continue;
        Question question = {cascade, workload, successor, mount, NULL, NULL};
        SideEffect effect = {.object = claim_in(cascade->before, mount),
                             .used_by = workload,
                             .successor = successor,
                             .secret = successor ? secret_left_behind(cascade, workload, successor) : NULL,
                             .old_app_stays = successor && !equal(successor->key, workload->key) &&
                                              !is_deleted(cascade, workload),
                             .conditions = conditions};
        if (successor ? describe_for_successor(&question, &effect)
                      : describe_for_gone_app(&question, &effect))
            add_side_effect(cascade, effect);
    }
}
