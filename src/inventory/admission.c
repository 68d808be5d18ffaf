/* What the policies of `protect` cover, going by their manifests. */
#include "remguard/inventory/inventory.h"

/* "" for all. NULL for a binding that was edited to select in another way, which then counts for nothing. */
static const char *bound_namespace(const cJSON *binding)
{
    const cJSON *match = tree_at(binding, "spec.matchResources"),
                *selector = tree_member(match, "namespaceSelector");
    const cJSON *label = tree_first_child(tree_member(selector, "matchLabels"));
    if (tree_first_child(tree_member(match, "objectSelector")) ||
        tree_first_child(tree_member(selector, "matchExpressions")))
        return NULL;
    if (!label)
        return "";
    return !label->next && label->string && equal(label->string, NAMESPACE_NAME_LABEL) &&
                   *tree_text(label, "")
               ? tree_text(label, "")
               : NULL;
}

const AdmissionPart *admission_part_decode(Arena *arena, const cJSON *manifest)
{
    bool is_binding = equal(tree_text(manifest, "kind"), "ValidatingAdmissionPolicyBinding");
    const char *policy = is_binding ? tree_text(manifest, "spec.policyName") : object_name(manifest);
    const char *namespace = is_binding ? bound_namespace(manifest) : NULL;
    bool denies =
        ANY_CHILD(action, tree_at(manifest, "spec.validationActions"), equal(tree_text(action, ""), "Deny"));
    /* kustomize may have added to the names. */
    if ((!strstr(policy, BUILT_IN_POLICY) && !strstr(policy, CUSTOM_POLICY)) ||
        (is_binding && (!namespace || !denies)))
        return NULL;
    AdmissionPart *part = ARENA_COPY(
        arena, (AdmissionPart){arena_text(arena, policy),
                               namespace ? arena_text(arena, namespace) : NULL,
                               {words_split(arena, object_annotation(manifest, HOLDS_DATA_ANNOTATION), " "),
                                words_split(arena, object_annotation(manifest, HARMLESS_ANNOTATION), " ")}});
    return part;
}

static const AdmissionPart *policy_named(const Inventory *inventory, const char *name, const char *remote)
{
    EACH_POINTER (object, inventory->admission)
        if (!object->admission->namespace && equal(object->admission->policy, name) &&
            equal(object->remote, remote))
            return object->admission;
    return NULL;
}

AdmissionParts policies_covering(Arena *arena, const Inventory *inventory, const Object *object)
{
    AdmissionParts policies = {0};
    const char *name = is_built_in_group(object->id.group) ? BUILT_IN_POLICY : CUSTOM_POLICY;
    const char *namespace = object->holding.holds == HOLDS_NAMESPACE ? object->id.name : object->id.namespace;
    EACH_POINTER (entry, inventory->admission) {
        const AdmissionPart *binding = entry->admission;
        if (!binding->namespace || !strstr(binding->policy, name) || !equal(entry->remote, object->remote) ||
            (*binding->namespace && !equal(binding->namespace, namespace) &&
             object->holding.holds != HOLDS_DEFINITION))
            continue;
        const AdmissionPart *policy = policy_named(inventory, binding->policy, object->remote);
        if (policy)
            PUSH_IN(arena, policies, policy);
    }
    return policies;
}

void add_refused_objects(Arena *arena, const char *message, ObjectIds *ids)
{
    while ((message = strstr(message, KUBECTL_LEAD))) {
        char resource[256], name[256], flag[16], namespace[64] = "";
        message += strlen(KUBECTL_LEAD);
        const char *rest =
            arena_slice(arena, message, strnlen(message, sizeof resource + sizeof name + sizeof namespace));
        if (sscanf(rest, "%255[a-z0-9.-] %255[a-z0-9.-] %15s %63[a-z0-9-]", resource, name, flag,
                   namespace) >= 3 &&
            *resource != '-' && *name != '-')
            PUSH_IN(arena, *ids,
                    (ObjectId){"", arena_text(arena, resource),
                               arena_text(arena, equal(flag, "-n") ? namespace : ""),
                               arena_text(arena, name)});
    }
}
