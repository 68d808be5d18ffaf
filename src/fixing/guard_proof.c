/* Holds a new build to the old one: each guard has arrived, and nothing else differs. */
#include "files.h"
#include "guards.h"

/* Staging adds these, and they change with any edit of a file. */
static bool is_of_staging(const char *key)
{
    return after(key, "remguard-") || equal(key, "config.kubernetes.io/origin");
}

static bool differs(const cJSON *before, const cJSON *later, const char *path, const Words *allowed);

static bool member_differs(const cJSON *before, const cJSON *later, const char *path, const char *key,
                           const Words *allowed)
{
    return !is_of_staging(key) && differs(tree_member(before, key), tree_member(later, key),
                                          arena_format(tree_arena(), "%s %s", path, key), allowed);
}

/* A path is its keys, each after a space. */
static bool differs(const cJSON *before, const cJSON *later, const char *path, const Words *allowed)
{
    if (words_contain(allowed, path) || tree_equal(before, later))
        return false;
    if (!cJSON_IsObject(later) || (before && !cJSON_IsObject(before) && !cJSON_IsNull(before)))
        return true;
    return ANY_CHILD(member, later, member_differs(before, later, path, member->string, allowed)) ||
           ANY_CHILD(member, before, !tree_member(later, member->string) && !is_of_staging(member->string));
}

static const char *path_of(const GuardPlan *plan)
{
    Setting setting = setting_of_guard(tree_arena(), plan->weak);
    return plan->carrier == plan->weak.object
               ? arena_format(tree_arena(), " %s", words_join(tree_arena(), &setting.keys, " "))
               : " spec postRenderers";
}

typedef struct {
    Guarding *guarding;
    Arena arena;
    Map by_file; /* the plans that stand */
    bool is_sound;
} Proof;

static void reject(Proof *proof, GuardPlan *plan, const char *why)
{
    plan->why_not = plan->why_not ? plan->why_not : why;
    proof->is_sound = false;
}

/* All objects that are built from one manifest get its guard, also in other clusters. */
static void compare_object(Proof *proof, const Object *before, const Object *later)
{
    REWIND_AT_END(tree_arena());
    const GuardPlans *plans = before->place.file ? map_get(&proof->by_file, before->place.file) : NULL;
    Words allowed = {0};
    EACH_OF (plan, plans ? *plans : (GuardPlans){0})
        if ((*plan)->carrier->place.line == before->place.line)
            PUSH_IN(tree_arena(), allowed, path_of(*plan));
    if (later && !differs(before->tree, later->tree, "", &allowed))
        return;
    proof->is_sound = false;
    EACH_OF (plan, plans ? *plans : (GuardPlans){0})
        if ((*plan)->carrier->place.line == before->place.line || !allowed.count)
            reject(proof, *plan,
                   arena_format(proof->guarding->fixing.arena,
                                "the edit would change more of %s, as through an anchor",
                                object_text(tree_arena(), before->id)));
}

static bool has_guard(const Object *object, WeakPoint weak)
{
    if (weak.retention)
        return !(object->marks & (equal(weak.retention, "whenDeleted") ? MARK_CLAIMS_GO_WITH_IT
                                                                       : MARK_CLAIMS_GO_WHEN_SCALED));
    return object->owner->kind == OWNER_RELEASE ? !(object->deleted_at & (AT_UNINSTALL | AT_DROP))
                                                : object->marks & MARK_NOT_PRUNED;
}

/* An edit adds no owner, so they are in the same order. */
static void compare_cluster(Proof *proof, const BuiltCluster *before, const BuiltCluster *later)
{
    const Owners *owners = &before->inventory.owners, *twins = &later->inventory.owners;
    if (owners->count != twins->count) {
        proof->is_sound = false;
        return;
    }
    EACH_POINTER (owner, *owners) {
        const Owner *twin = twins->items[owner->index];
        proof->is_sound &= twin->objects.count <= owner->objects.count;
        /* A chart's objects follow from its release, and some of their values are drawn anew each time. */
        EACH_OF (object, owner->kind == OWNER_RELEASE ? (Objects){0} : owner->objects)
            compare_object(proof, *object, owner_find(twin, (*object)->key));
    }
    EACH (plan, proof->guarding->plans) {
        const Owner *owner = plan->weak.object->owner;
        if (plan->why_not || owner->index >= owners->count || owners->items[owner->index] != owner)
            continue;
        const Object *guarded = owner_find(twins->items[owner->index], plan->weak.object->key);
        if (!guarded || !has_guard(guarded, plan->weak))
            reject(proof, plan,
                   guarded ? "a patch would undo the edit" : "the edit would break its build or its chart");
    }
}

bool prove_guards(Guarding *guarding, const ReleaseSet *later)
{
    const ReleaseSet *before = guarding->before.set;
    Proof proof = {guarding, .is_sound = later && later->clusters.count == before->clusters.count};
    size_t standing = COUNT_IF(plan, guarding->plans, !plan->why_not);
    EACH (plan, guarding->plans) {
        GuardPlans *plans =
            plan->why_not ? NULL
                          : map_entry(&proof.arena, &proof.by_file, plan->carrier->place.file, sizeof *plans);
        if (plans)
            PUSH_IN(&proof.arena, *plans, plan);
    }
    if (standing && proof.is_sound) {
        compare_cluster(&proof, &before->loose_manifests, &later->loose_manifests);
        for (size_t i = 0; i < before->clusters.count; i++)
            compare_cluster(&proof, before->clusters.items[i], later->clusters.items[i]);
    }
    /* Where no edit can be blamed, none is trusted. */
    if (!proof.is_sound && standing == COUNT_IF(plan, guarding->plans, !plan->why_not))
        EACH (plan, guarding->plans)
            reject(&proof, plan, "one of the edits would break a build, or change another object");
    map_free(&proof.by_file);
    arena_free(&proof.arena);
    return proof.is_sound || !standing;
}
