/* A ResourceSet prunes what it made from the inputs of a provider that is gone. Which objects those are is
 * not told. */
#include "reading.h"

bool is_input_provider(ObjectId id)
{
    return equal(id.kind, "ResourceSetInputProvider") && after(OPERATOR_GROUP, id.group);
}

static bool may_take_inputs(const LiveObject *set, ObjectId provider)
{
    EACH_CHILD (source, equal(set->object->id.namespace, provider.namespace)
                            ? tree_at(set->manifest, "spec.inputsFrom")
                            : NULL)
        if (tree_member(source, "selector") || equal(tree_text(source, "name"), provider.name))
            return true;
    return false;
}

void judge_input_providers(Live *live, Deletions *deletions)
{
    const ApiResource *sets = resource_of(live, (ObjectId){"fluxcd.controlplane.io", "ResourceSet", "", ""});
    EACH (entry, deletions->steps) {
        Deletion *step = *entry;
        if (!is_input_provider(step->object->id))
            continue;
        step->holds = HOLDS_NOTHING;
        EACH (set, *(sets ? &sets->objects : &(LiveObjects){0})) {
            if (!may_take_inputs(*set, step->object->id) || deletions_include(deletions, (*set)->object->key))
                continue;
            Gap gap = {GAP_RESOURCE_SET,
                       arena_format(&live->arena, "%s prunes what it made from these inputs",
                                    object_text(&live->arena, (*set)->object->id)),
                       .subject = step->object->id};
            PUSH_IN(&live->arena, step->gaps, gap);
            PUSH_IN(&live->arena, deletions->gaps, gap);
        }
    }
}
