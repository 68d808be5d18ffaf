/* What one object holds, by the table and by its own fields. */
#include <fnmatch.h>

#include "remguard/inventory/kinds.h"

const char *group_of_version(Arena *arena, const char *api_version)
{
    const char *slash = strchr(api_version, '/');
    return slash ? arena_slice(arena, api_version, (size_t)(slash - api_version)) : "";
}

const KindInfo *kind_info(const char *group, const char *kind)
{
    return FIND(row, known_kinds,
                is_one_of(kind, row->kinds) &&
                    (*group ? fnmatch(row->group, group, 0) == 0
                            : is_built_in_group(row->group) || row->holds == HOLDS_OBJECTS));
}

KindConditions conditions_of(Arena *arena, const KindInfo *kind)
{
    KindConditions conditions = {0};
    Words written = words_split(arena, kind->only_if ? kind->only_if : or_else(kind->unless, ""), " ");
    EACH (text, written) {
        char *path = arena_text(arena, *text), *values = strchr(path, '='), *brackets = strstr(path, "[]");
        *values++ = '\0';
        if (brackets)
            *brackets = '\0';
        PUSH_IN(arena, conditions,
                (KindCondition){after(path, "@"), path,
                                brackets ? brackets + strspn(brackets + 1, "].") + 1 : NULL,
                                words_split(arena, values, "|*")});
    }
    return conditions;
}

bool has_management_policies(const KindInfo *kind)
{
    return kind->product && equal(kind->product, "Crossplane");
}

static bool has_value(const cJSON *node, const Words *values)
{
    const char *of_flag = cJSON_IsTrue(node) ? "true" : "false";
    return values->count ? words_contain(values, cJSON_IsBool(node) ? of_flag : tree_text(node, ""))
                         : tree_first_child(node) != NULL;
}

static bool meets(const cJSON *object, const KindCondition *condition)
{
    if (condition->annotation)
        return words_contain(&condition->values, object_annotation(object, condition->annotation));
    const cJSON *node = tree_at(object, condition->path);
    if (!condition->path_in_element)
        return has_value(node, &condition->values);
    return ANY_CHILD(element, node,
                     has_value(tree_at(element, condition->path_in_element), &condition->values));
}

static bool is_safe_to_delete(const KindInfo *kind, const cJSON *object)
{
    const cJSON *policies = has_management_policies(kind) ? tree_at(object, "spec.managementPolicies") : NULL;
    if (tree_first_child(policies) && !equal(tree_text(policies->child, ""), "*"))
        return !ANY_CHILD(policy, policies, equal(tree_text(policy, ""), "Delete"));
    SCOPED_ARENA arena = {0};
    KindConditions conditions = conditions_of(&arena, kind);
    bool is_met = ANY(condition, conditions, meets(object, condition));
    return kind->only_if ? !is_met : is_met;
}

static bool any_fits(const Words *patterns, const char *group, const char *kind)
{
    char both[512];
    snprintf(both, sizeof both, "%s/%s", group, kind);
    return ANY(pattern, *patterns, fnmatch(*pattern, strchr(*pattern, '/') ? both : group, 0) == 0);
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

const char *data_class_noun(DataClass holds, bool is_plural)
{
    static const char *const names[DATA_CLASS_COUNT][2] = {
        [HOLDS_VOLUME] = {"a volume", "volumes"},
        [HOLDS_DATABASE] = {"a database", "databases"},
        [HOLDS_BUCKET] = {"a bucket", "buckets"},
        [HOLDS_TOPIC] = {"a topic", "topics"},
        [HOLDS_OTHER_DATA] = {"a resource that holds data", "resources that hold data"},
        [HOLDS_NAMESPACE] = {"a Namespace", "Namespaces"},
        [HOLDS_DEFINITION] = {"a CRD", "CRDs"}};
    return names[holds][is_plural];
}

bool table_names(const ResourceTable *added, const char *group, const char *kind)
{
    return any_fits(&added->holding_data, group, kind) || any_fits(&added->harmless, group, kind);
}

bool lets_dependents_go(const KindInfo *kind)
{
    return kind->holds == HOLDS_CLAIMS || (!is_built_in_group(kind->group) &&
                                           (kind->holds >= HOLDS_VOLUME || (!kind->holds && kind->product)));
}
