/* Which Flux object applies another, by the labels that each controller sets. */
#include <strings.h>

#include "reading.h"

enum { MOST_MANAGERS_ABOVE = 20 };

static const struct {
    const char *group, *kind, *name_label, *namespace_label;
} manager_kinds[] = {
    {"kustomize.toolkit.fluxcd.io", "Kustomization", KUSTOMIZE_GROUP "name", KUSTOMIZE_GROUP "namespace"},
    {"fluxcd.controlplane.io", "ResourceSet", "resourceset." OPERATOR_GROUP "name",
     "resourceset." OPERATOR_GROUP "namespace"},
    {HELM_GROUP, "HelmRelease", HELM_GROUP "/name", HELM_GROUP "/namespace"},
    {"fluxcd.controlplane.io", "FluxInstance", OPERATOR_GROUP "name", OPERATOR_GROUP "namespace"},
};

static ObjectIds managers_in(Arena *arena, const Labels *labels)
{
    ObjectIds ids = {0};
    EACH_ROW (row, manager_kinds) {
        ObjectId id = {row->group, row->kind, label_value(labels, row->namespace_label),
                       label_value(labels, row->name_label)};
        if (id.namespace && id.name)
            PUSH_IN(arena, ids, id);
    }
    return ids;
}

bool is_labelled_for(const LiveObject *object, ObjectId owner)
{
    SCOPED_ARENA arena = {0};
    ObjectIds managers = managers_in(&arena, &object->labels);
    return ANY(manager, managers, is_same_id(*manager, owner));
}

/* Labels outlive their owner's interest, and an operator may copy them to what it makes. */
static bool may_apply(Live *live, ObjectId manager, const LiveObject *object)
{
    const LiveObject *found = live_find(live, manager);
    if (is_known_to_be_absent(live, manager) || (found && found->is_terminating))
        return false;
    if (!found || found->release)
        return !object->references.count;
    ObjectIds applied = applied_ids(&live->arena, found);
    /* A controller stores its inventory only once it has applied all. */
    return !applied.count || ANY(id, applied, is_same_id(*id, object->object->id));
}

static bool is_suspended(const LiveObject *object)
{
    if (after(OPERATOR_GROUP, object->object->id.group))
        return strcasecmp(object_annotation(object->manifest, OPERATOR_GROUP "reconcile"), "disabled") == 0;
    return cJSON_IsTrue(tree_at(object->manifest, "spec.suspend"));
}

static const Managed *managed_from(Live *live, ObjectId id, size_t depth)
{
    Managed *managed = ARENA_COPY(&live->arena, (Managed){.id = id});
    const LiveObject *object = live_find(live, id);
    if (!object)
        return managed;
    managed->is_suspended = is_suspended(object);
    managed->is_skipped = object->object->marks & (MARK_NEVER_APPLIED | MARK_APPLIED_ONCE);
    EACH_OF (manager,
             depth < MOST_MANAGERS_ABOVE ? managers_in(&live->arena, &object->labels) : (ObjectIds){0})
        if (!managed->manager && !is_same_id(*manager, id) && may_apply(live, *manager, object))
            managed->manager = managed_from(live, *manager, depth + 1);
    return managed;
}

const Managed *live_managed(Live *live, ObjectId id)
{
    return managed_from(live, id, 0);
}

const Managed *managed_by_labels(Arena *arena, ObjectId id, const Labels *labels)
{
    ObjectIds managers = managers_in(arena, labels);
    const Managed *manager = managers.count ? ARENA_COPY(arena, (Managed){.id = managers.items[0]}) : NULL;
    return ARENA_COPY(arena, (Managed){.id = id, .manager = manager});
}
