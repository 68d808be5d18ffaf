/* Which objects could change the answer. Only those are fetched. */
#include "reading.h"
#include "remguard/flux/outlook.h"

/* An operator's objects may be of any kind. Below other owners, only data and Flux's objects are looked for.
 */
typedef enum { KINDS_OF_DATA, ALL_CUSTOM_KINDS } Breadth;

static bool is_wanted(const ApiResource *resource, const char *namespace, Breadth breadth)
{
    if (!resource->is_namespaced && (*namespace || resource->holds == HOLDS_DEFINITION))
        return false;
    return resource->holds == HOLDS_UNKNOWN ? breadth == ALL_CUSTOM_KINDS
                                            : resource->holds && resource->holds != HOLDS_SECRET;
}

static void request_contents(Live *live, Map *done, const char *namespace, Breadth breadth)
{
    map_add(done, namespace);
    if (!map_add(done, arena_format(&live->arena, "%d %s", breadth, namespace)))
        return;
    EACH (resource, live->resources)
        if (is_wanted(*resource, namespace, breadth))
            request_list(live, *resource, namespace);
    EACH_OF (group, breadth == ALL_CUSTOM_KINDS ? live->failed_groups : (Words){0})
        if (!ends_with(*group, "metrics.k8s.io") && !is_harmless_group(*group))
            live_add_gap(live, arena_format(&live->arena, "the API group %s doesn't answer", *group));
}

/* Nothing lists an object's dependents, so they are looked for in its namespace, or in all if it has none. */
static void request_dependents(Live *live, Map *done, const Deletion *step)
{
    ObjectId id = step->object->id;
    const ApiResource *resource = resource_of(live, id);
    DataClass holds = resource ? resource->holds : HOLDS_NOTHING;
    bool has_operator = !is_built_in_group(id.group) && (holds == HOLDS_UNKNOWN || holds >= HOLDS_VOLUME);
    request_contents(live, done, id.namespace, has_operator ? ALL_CUSTOM_KINDS : KINDS_OF_DATA);
}

static void request_applied(Live *live, Map *done, ObjectId id)
{
    const ApiResource *resource = resource_of(live, id);
    if (!resource || (resource->holds && resource->holds != HOLDS_SECRET))
        request_object(live, id);
    if (resource)
        request_contents(live, done, id.namespace, KINDS_OF_DATA);
}

static void request_for_release(Live *live, Map *done, const Owner *owner)
{
    const Release *release = owner->decoded;
    const Chart *chart = owner->chart;
    const char *namespace = installed_namespace(release);
    if (release->spec.remote)
        return;
    request_chart(live, release);
    request_contents(live, done, namespace, KINDS_OF_DATA);
    if (!chart)
        return;
    EACH (id, chart->uninstalled)
        request_applied(live, done, id_in_cluster(live, *id, namespace));
    EACH_OF (id, dropped_by_next_upgrade(live, release))
        request_applied(live, done, *id);
    EACH_POINTER (object, chart->objects)
        if (object->hook_event && !is_workload_kind(object->id.group, object->id.kind))
            request_applied(live, done, id_in_cluster(live, object->id, namespace));
    EACH (effect, chart->effects) {
        EACH (target, effect->targets) {
            const ApiResource *resource = target->resource ? resource_named(live, target->resource) : NULL;
            const char *where = target_namespace(effect->hook, target, release);
            if (!(effect->actions & (AT_DELETE_HOOKS | AT_INSTALL_HOOKS)))
                continue;
            if (is_only_an_owner(target))
                request_contents(live, done, resource && !resource->is_namespaced ? "" : where,
                                 KINDS_OF_DATA);
            else if (resource)
                request_list(live, resource, where);
        }
    }
}

static void request_for_owner(Live *live, Map *done, const Deletion *step)
{
    const Owner *owner = step->object->as_owner;
    const LiveObject *read = live_find(live, step->object->id);
    if (owner->impersonates)
        request_object(live, impersonated_account(read));
    live->controllers = GREATER(live->controllers, LIST_DUE);
    if (read->release && release_outlook(read->release, &read->release->spec).next)
        live->attempts = GREATER(live->attempts, LIST_DUE);
    if (read->release && (is_uninstall(step) || read->is_terminating))
        request_for_release(live, done, owner);
    if (owner->is_suspended || !owner->deletes_with_itself || *owner->remote)
        return;
    EACH_OF (id, applied_ids(&live->arena, read))
        request_applied(live, done, *id);
}

/* Only the first Kustomization above is read, as an annotation on it stops its own manager. */
static void request_managers(Live *live, ObjectId id)
{
    for (const Managed *manager = live_managed(live, id)->manager; manager; manager = manager->manager) {
        request_object(live, manager->id);
        if (equal(manager->id.kind, "Kustomization"))
            return;
    }
}

/* A driver's volumes serve any namespace. */
static void request_all_volumes(Live *live)
{
    EACH (resource, live->resources)
        if (is_built_in_group((*resource)->group) &&
            is_one_of((*resource)->kind, "PersistentVolumeClaim PersistentVolume StorageClass"))
            request_list(live, *resource, "");
}

static void request_for_step(Live *live, Map *done, const Deletion *step)
{
    const Object *object = step->object;
    const ApiResource *defined = step->holds == HOLDS_DEFINITION ? resource_of(live, object->defines) : NULL;
    request_dependents(live, done, step);
    if (step->holds >= HOLDS_VOLUME && backing_of(object).name && *backing_of(object).name)
        request_object(live, backing_of(object));
    if (step->holds == HOLDS_NAMESPACE)
        request_contents(live, done, object->id.name, ALL_CUSTOM_KINDS);
    if (step->is_refused && *object->id.namespace)
        request_object(live, (ObjectId){"", "Namespace", "", object->id.namespace});
    if (defined)
        request_list(live, defined, "");
    if (storage_kind_of(object))
        request_all_volumes(live);
    if (object->as_owner)
        request_for_owner(live, done, step);
}

/* An input holds nothing, so it is found only through its readers. */
static void request_inputs(Live *live, const LiveObject *reader)
{
    const Object *object = reader->object;
    if (object->copied_secret && object->holding.holds && *object->id.namespace)
        request_object(live, (ObjectId){"", "Secret", object->id.namespace, object->copied_secret});
    EACH (input, reader->inputs) {
        if (*input->name)
            request_object(live, *input);
        else if (resource_of(live, *input))
            request_list(live, resource_of(live, *input), input->namespace);
    }
}

static bool may_be_edited(const Deletion *step)
{
    return !step->because || (!step->effect && step->object->as_owner &&
                              (step->cause != DELETED_WITH_OWNER || step->is_collected));
}

void request_what_is_needed(Live *live)
{
    SCOPED_MAP done = {0};
    EACH (step, live->deletions.steps)
        if (!(*step)->effect)
            request_for_step(live, &done, *step);
    EACH (read, live->objects)
        if (map_get(&done, (*read)->object->id.namespace))
            request_inputs(live, *read);
    /* Managers can wait for the round of the volumes, and then need no run of their own. */
    EACH_OF (step, are_lists_due(live) ? (Steps){0} : live->deletions.steps)
        if (may_be_edited(*step))
            request_managers(live, (*step)->object->id);
    EACH (resource, live->resources)
        if (after((*resource)->kind, "ValidatingAdmissionPolicy"))
            request_list(live, *resource, "");
    /* An owner that holds nothing itself is found only from below. */
    EACH (read, live->objects)
        EACH (reference, (*read)->references)
            if (!is_one_of(reference->id.kind, "Pod Node") || ANY(asked, live->asked, *asked == *read))
                request_object(live, id_in_cluster(live, reference->id, ""));
}
