/* What one object holds, by the table and by its own fields. */
#include <fnmatch.h>

#include "remguard/kinds/kinds.h"

const char *group_of_version(Arena *arena, const char *api_version)
{
    const char *slash = strchr(api_version, '/');
    return slash ? arena_slice(arena, api_version, (size_t)(slash - api_version)) : "";
}

const KindInfo *kind_info(const char *group, const char *kind)
{
    EACH (row, known_kinds)
        if (is_one_of(kind, row->kinds) &&
            (*group ? fnmatch(row->group, group, 0) == 0
                    : is_built_in_group(row->group) || row->holds == HOLDS_OBJECTS))
            return row;
    return NULL;
}

static bool is_among(const char *value, const char *choices)
{
    size_t length = strcspn(choices, "|");
    return (length == strlen(value) && after(choices, value)) ||
           (choices[length] && is_among(value, choices + length + 1));
}

static bool has_value(const cJSON *node, const char *choices)
{
    if (equal(choices, "*"))
        return tree_first_child(node) != NULL;
    EACH_CHILD (element, cJSON_IsArray(node) ? node : NULL)
        if (has_value(element, choices))
            return true;
    const char *of_flag = cJSON_IsTrue(node) ? "true" : "false";
    return is_among(cJSON_IsBool(node) ? of_flag : tree_text(node, ""), choices);
}

static bool has_value_anywhere(const cJSON *node, const char *key, const char *choices)
{
    EACH_CHILD (child, node)
        if (has_value_anywhere(child, key, choices))
            return true;
    return has_value(tree_member(node, key), choices);
}

static bool meets(const cJSON *object, const char *conditions)
{
    char path[128], choices[128];
    int length = 0;
    if (sscanf(conditions, " %127[^=]=%127s%n", path, choices, &length) != 2)
        return false;
    bool is_met = *path == '@'         ? is_among(object_annotation(object, path + 1), choices)
                  : after(path, "**.") ? has_value_anywhere(object, after(path, "**."), choices)
                                       : has_value(tree_at(object, path), choices);
    return is_met || meets(object, conditions + length);
}

/* Crossplane's managementPolicies overrule its deletionPolicy, unless they are the default. */
static bool is_safe_to_delete(const KindInfo *kind, const cJSON *object)
{
    const cJSON *policies = tree_at(object, "spec.managementPolicies");
    if (tree_first_child(policies) && !equal(tree_text(policies->child, ""), "*"))
        return !has_value(policies, "Delete");
    return (kind->only_if && !meets(object, kind->only_if)) || (kind->unless && meets(object, kind->unless));
}

static bool any_fits(const Words *patterns, const char *group, const char *kind)
{
    char both[512];
    snprintf(both, sizeof both, "%s/%s", group, kind);
    EACH (pattern, *patterns)
        if (fnmatch(*pattern, strchr(*pattern, '/') ? both : group, 0) == 0)
            return true;
    return false;
}

Holding holding_of(const ResourceTable *added, const char *group, const char *kind, const cJSON *object)
{
    Holding holding = {.kind = kind_info(group, kind)};
    const KindInfo *row = holding.kind;
    bool is_custom = !is_built_in_group(group) && !(row && row->holds == HOLDS_OBJECTS);
    holding.declares_storage = is_custom && declares_storage(tree_member(object, "spec"));
    if (is_custom && any_fits(&added->holding_data, group, kind))
        holding.holds = row && row->holds >= HOLDS_VOLUME ? row->holds : HOLDS_OTHER_DATA;
    else if (is_custom && any_fits(&added->harmless, group, kind))
        holding.holds = HOLDS_NOTHING;
    else if (row)
        holding.holds = object && is_safe_to_delete(row, object) ? HOLDS_NOTHING : row->holds;
    else if ((holding.only_by_storage = holding.declares_storage))
        holding.holds = HOLDS_VOLUME;
    else if (is_custom && !is_harmless_group(group))
        holding.holds = HOLDS_UNKNOWN;
    return holding;
}

LossKinds loss_of_class(DataClass holds)
{
    static const LossKinds kinds[DATA_CLASS_COUNT] = {[HOLDS_OBJECTS] = LOSS_RELEASES,
                                                      [HOLDS_SECRET] = LOSS_SECRETS,
                                                      [HOLDS_VOLUME] = LOSS_VOLUMES,
                                                      [HOLDS_DATABASE] = LOSS_CUSTOM_RESOURCES,
                                                      [HOLDS_BUCKET] = LOSS_CUSTOM_RESOURCES,
                                                      [HOLDS_TOPIC] = LOSS_CUSTOM_RESOURCES,
                                                      [HOLDS_OTHER_DATA] = LOSS_CUSTOM_RESOURCES,
                                                      [HOLDS_NAMESPACE] = LOSS_NAMESPACES,
                                                      [HOLDS_DEFINITION] = LOSS_CRDS};
    return kinds[holds];
}
