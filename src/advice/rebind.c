/* How to give a volume to a claim: reserve it for the claim's name, and have the claim made again. A claim
 * that names its volume would stall Flux, so the volume names its claim. */
#include "plan.h"
#include "remguard/base/escape.h"
#include "remguard/wording/wording.h"

typedef struct {
    Plan *plan;
    Arena *arena;
    Live *live;
    Rebinding *rebinding;
    Error *error;
} Planning;

static const char *name_of(const Planning *planning, const LiveObject *read)
{
    return object_text(planning->arena, read->object->id);
}

/* Whatever applies a volume would set its policy and its claimRef back, or under force make it anew. */
static bool retain(const Planning *planning, const LiveObject *volume, bool is_edited)
{
    const Managed *managed = live_managed(planning->live, volume->object->id);
    bool retains = volume->object->marks & MARK_RETAINS;
    if (retains && !is_edited)
        return true;
    if (managed->manager && !equal(managed->manager->id.kind, "Kustomization"))
        return FAIL(planning->error, "%s applies %s, and would undo an edit of it; make the change in git",
                    object_text(planning->arena, managed->manager->id), name_of(planning, volume));
    if (managed->manager)
        plan_skip(planning->plan, managed, false);
    if (!retains)
        plan_retain(planning->plan, volume->object->id.name,
                    "A retained volume outlives its claim, so no later step destroys it.");
    return true;
}

static LiveObjects pods_that_mount(const Planning *planning, ObjectId claim)
{
    LiveObjects pods = live_all(planning->live, "", "Pod");
    return FILTER(planning->arena, pod, pods,
                  equal((*pod)->object->id.namespace, claim.namespace) &&
                      words_contain(&(*pod)->mounted, claim.name));
}

/* Kubernetes keeps a claim until no pod on a node names it, even one that has finished. */
static bool delete_claim(const Planning *planning, const LiveObject *claim, const char *effect)
{
    Plan *plan = planning->plan;
    ObjectId id = claim->object->id;
    Deletion *const *found =
        FIND(first, planning->live->deletions.firsts, is_same_id((*first)->object->id, id));
    if (!found)
        return FAIL(planning->error, "cannot tell what would go with %s", name_of(planning, claim));
    const Deletion *step = *found;
    Deletion *const *dependent = FIND(next, step->leads_to, leads_to_what_matters(*next, true));
    if (dependent)
        return FAIL(planning->error, "%s would go with %s, which owns it",
                    object_text(planning->arena, (*dependent)->object->id), name_of(planning, claim));
    if (step->is_refused && !claim->is_terminating)
        plan_add(plan, &plan->deletion, "annotate", id,
                 "--overwrite " ALLOW_ANNOTATION "='its volume is retained'",
                 arena_format(planning->arena, "The policy of remguard protect then lets %s go.", id.name));
    LiveObjects pods = pods_that_mount(planning, id);
    /* By the time that a second deletion ran, it could hit a new claim whose volume is not retained. */
    if (!claim->is_terminating)
        plan_add(plan, &plan->deletion, "delete", id, pods.count ? "--wait=false" : "", effect);
    EACH_POINTER (pod, pods) {
        if (!pod->references.count && !pod->has_finished)
            return FAIL(planning->error, "%s mounts %s, and nothing would make that pod again",
                        name_of(planning, pod), name_of(planning, claim));
        plan_add(plan, &plan->deletion, "delete", pod->object->id, "--ignore-not-found",
                 arena_format(planning->arena,
                              "%s goes only once no pod mounts it. What mounts it is down "
                              "until the claim is back.",
                              id.name));
    }
    return true;
}

static void wait_for_phase(Plan *plan, const char *volume, const char *phase, const char *effect)
{
    plan_add(plan, &plan->deletion, "wait", volume_named(volume),
             arena_format(plan->arena, "--for=jsonpath='{.status.phase}'=%s --timeout=5m", phase), effect);
}

/* NULL if Flux has let go of the claim, or never had it. */
static const LiveObject *applier_of(Live *live, ObjectId claim)
{
    const Managed *manager = live_managed(live, claim)->manager;
    const LiveObject *read = manager ? live_find(live, manager->id) : NULL;
    return read && live_still_applies(live, read, claim) ? read : NULL;
}

static bool free_from_holder(const Planning *planning, const LiveObject *holder)
{
    Live *live = planning->live;
    const char *name = name_of(planning, holder);
    LiveObjects pods = pods_that_mount(planning, holder->object->id);
    const LiveObject *const *user = FIND(pod, pods, !(*pod)->has_finished);
    if (user && !holder->is_terminating)
        return FAIL(planning->error, "%s still mounts %s; stop it first", name_of(planning, *user), name);
    if (holder->object->marks & MARK_OF_OPERATOR)
        return FAIL(planning->error, "%s belongs to %s, whose operator would miss it", name,
                    object_text(planning->arena, holder->references.items[0].id));
    const LiveObject *applier = applier_of(live, holder->object->id),
                     *class = live_find(live, (ObjectId){"storage.k8s.io", "StorageClass", "",
                                                         holder->binding->storage_class});
    if (applier && (holder->binding->names_its_volume || (class && class->waits_for_pod)))
        return FAIL(
            planning->error,
            "%s would make %s again, and that would stay Pending; first merge its guard, and then its "
            "removal from git",
            name_of(planning, applier), name);
    if (applier)
        PUSH_FORMAT(planning->arena, planning->rebinding->remarks,
                    "%s makes %s again, on a new and empty volume, until you remove it from git.",
                    name_of(planning, applier), name);
    if (!delete_claim(planning, holder, "This frees the volume of its old claim, which nothing mounts."))
        return false;
    /* The binder must have seen the claim go, or it could write its own claimRef over the new one. */
    wait_for_phase(planning->plan, holder->object->volume, "Released",
                   "This waits until the volume is free.");
    return true;
}

static void reserve(const Planning *planning, Instructions *list)
{
    ObjectId to = planning->rebinding->to;
    cJSON *patch = cJSON_CreateObject(),
          *reference = tree_object_at(tree_object_at(patch, "spec"), "claimRef");
    tree_add_text(reference, "namespace", to.namespace);
    tree_add_text(reference, "name", to.name);
    tree_add_text(reference, "uid", NULL);
    tree_add_text(reference, "resourceVersion", NULL);
    plan_add(planning->plan, list, "patch", planning->rebinding->volume->object->id,
             patch_arguments(planning->arena, tree_printed(patch)),
             "This reserves the volume for the next claim of that name.");
}

/* NULL if the owner can be told to make a claim again. */
static const char *obstacle_in(const Planning *planning, const LiveObject *applier)
{
    Live *live = planning->live;
    Arena *arena = planning->arena;
    const Release *release = applier->release;
    if (live_managed(live, applier->object->id)->is_suspended)
        return "is suspended";
    if (!release)
        return is_one_of(applier->ready_reason,
                         "ArtifactFailed BuildFailed DependencyNotReady ReconciliationFailed AccessDenied")
                   ? arena_format(arena, "applies nothing now (%s)", applier->ready_reason)
                   : NULL;
    if (release_is_at_work(release))
        return arena_format(arena, "is not at rest; see kubectl remguard explain %s%s",
                            quote_for_shell(arena, reference_text(arena, release->namespace, release->name)),
                            planning->plan->flags);
    const Owner *owner = inventory_find(&live->inventory, applier->object->key)->as_owner;
    Deletions upgrade =
        deletions_of_remedy(arena, &live->inventory, owner, AT_UPGRADE_HOOKS | AT_FIRST_UPGRADE);
    if (deletions_may_lose(&upgrade))
        return arena_format(arena, "needs an upgrade for that, which %s",
                            phrase_losses(arena, &upgrade, false));
    Deletions teardown = owner->uninstalls_failed_upgrade
                             ? deletions_of_remedy(arena, &live->inventory, owner, AT_TEARDOWN)
                             : (Deletions){0};
    return deletions_may_lose(&teardown)
               ? arena_format(arena,
                              "needs an upgrade for that, and is uninstalled if that fails, which %s; first "
                              "set upgrade.remediation.strategy to rollback",
                              phrase_losses(arena, &teardown, false))
               : NULL;
}

static void reconcile(Plan *plan, const LiveObject *applier)
{
    Phrase now = time_text(clock_now());
    const char *asked = arena_format(plan->arena, "--overwrite reconcile.fluxcd.io/requestedAt=%s", now.text);
    plan_add(plan, &plan->deletion, "annotate", applier->object->id,
             applier->release
                 ? arena_format(plan->arena, "%s reconcile.fluxcd.io/forceAt=%s", asked, now.text)
                 : asked,
             applier->release ? "This forces an upgrade, which makes the claim again. The upgrade runs the "
                                "chart's hooks, and draws its random values anew."
                              : "Flux then makes the claim again.");
}

static bool is_of_a_stateful_set(const Planning *planning, ObjectId claim)
{
    EACH_OF (set, live_all(planning->live, "apps", "StatefulSet")) {
        Words names = claim_names(planning->arena, (*set)->object);
        if ((*set)->object->replicas && equal((*set)->object->id.namespace, claim.namespace) &&
            words_contain(&names, claim.name))
            return true;
    }
    return false;
}

static bool replace_claim(const Planning *planning, const LiveObject *claim)
{
    Live *live = planning->live;
    const char *name = name_of(planning, claim);
    const LiveObject *in_the_way = live_find(live, volume_named(claim->object->volume)),
                     *applier = applier_of(live, claim->object->id);
    bool is_other = in_the_way != planning->rebinding->volume;
    if (is_other && claim->binding->names_its_volume)
        return FAIL(planning->error,
                    "the manifest of %s has volumeName: %s, so it would get that volume again", name,
                    claim->object->volume);
    if (!in_the_way)
        return FAIL(planning->error, "%s is bound to %s, which is gone; delete that claim first", name,
                    claim->object->volume);
    if (in_the_way->is_terminating)
        return FAIL(planning->error, "%s is being deleted, and would go with %s; first copy what it holds",
                    name_of(planning, in_the_way), name);
    if (claim->object->marks & MARK_OF_OPERATOR)
        return FAIL(planning->error, "%s belongs to %s; restore it as its operator says", name,
                    object_text(planning->arena, claim->references.items[0].id));
    if (applier ? claim->object->marks & MARK_NEVER_APPLIED
                : !is_of_a_stateful_set(planning, claim->object->id))
        return FAIL(planning->error, "neither Flux nor a StatefulSet would make %s again", name);
    const char *obstacle = applier ? obstacle_in(planning, applier) : NULL;
    if (obstacle)
        return FAIL(planning->error, "%s must make %s again, but it %s", name_of(planning, applier), name,
                    obstacle);
    if (!retain(planning, in_the_way, false) ||
        !delete_claim(planning, claim,
                      applier ? "This removes the claim that is in the way."
                              : "Its StatefulSet makes this claim again, with its next pod."))
        return false;
    const char *waiting = "This waits until that claim is gone.";
    if (applier && is_other)
        wait_for_phase(planning->plan, claim->object->volume, "Released", waiting);
    else if (applier)
        plan_add(planning->plan, &planning->plan->deletion, "wait", claim->object->id,
                 "--for=delete --timeout=5m", waiting);
    if (applier)
        reconcile(planning->plan, applier);
    if (is_other)
        PUSH_FORMAT(planning->arena, planning->rebinding->remarks,
                    "%s stays as Released, with all that was written to it meanwhile.",
                    name_of(planning, in_the_way));
    return true;
}

/* The claim that has the volume, or NULL. One of that name may be a later one, with another volume. */
static const LiveObject *holder_of(Live *live, const LiveObject *volume)
{
    const LiveObject *holder = equal(volume->binding->phase, "Bound") && volume->object->reserved_for.name
                                   ? live_find(live, volume->object->reserved_for)
                                   : NULL;
    return holder && equal(or_else(holder->object->volume, ""), volume->object->id.name) ? holder : NULL;
}

void rebinding_warn_of_loss(Plan *plan, Live *live, const Rebinding *rebinding, Error *error)
{
    const LiveObject *volume = rebinding->volume, *holder = volume ? holder_of(live, volume) : NULL;
    if (!holder || !holder->is_terminating || volume->object->marks & MARK_RETAINS)
        return;
    Plan rescue = {plan->arena, .flags = plan->flags};
    plan_retain(&rescue, volume->object->id.name, "");
    const char *cause = arena_text(plan->arena, error->text);
    error_set(error, NULL, "%s. %s is being deleted and will take its volume along, so first run: %s", cause,
              object_text(plan->arena, holder->object->id), instruction_command(&rescue, rescue.first.items));
}

bool plan_rebinding(Plan *plan, Live *live, Rebinding *rebinding, Error *error)
{
    const Planning planning = {plan, plan->arena, live, rebinding, error};
    const LiveObject *volume = rebinding->volume, *claim = live_find(live, rebinding->to),
                     *holder = holder_of(live, volume);
    const Binding *binding = volume->binding;
    /* A claim that is being deleted can lose its volume at once. Its successor then finds that reserved,
     * however soon it comes. */
    holder = holder == claim ? NULL : holder;
    if (!retain(&planning, volume, true) || (holder && !free_from_holder(&planning, holder)))
        return false;
    reserve(&planning, holder ? &plan->deletion : &plan->first);
    const char *present = claim ? claim->object->volume : NULL;
    if (present && (claim->is_terminating || !equal(present, volume->object->id.name)) &&
        !replace_claim(&planning, claim))
        return false;
    if (claim)
        wait_for_phase(plan, volume->object->id.name, "Bound", "This waits until the claim has the volume.");
    else
        PUSH_FORMAT(
            plan->arena, rebinding->remarks,
            "%s doesn't exist yet. It gets the volume once it is made, if it asks for at most %s and for %s.",
            object_text(plan->arena, rebinding->to), binding->size,
            words_join(plan->arena, &volume->object->access_modes, " or "));
    return true;
}
