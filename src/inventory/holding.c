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

static KindCondition condition_of(Arena *arena, const char *written)
{
    char *path = arena_text(arena, written), *values = strchr(path, '='), *brackets = strstr(path, "[]");
    KindCondition condition = {.map = *path == '@'   ? "annotations"
                                      : *path == '#' ? "labels"
                                                     : NULL,
                               .values = words_split(arena, values + 1, "|*"),
                               .is_negated = values[-1] == '!'};
    values[condition.is_negated ? -1 : 0] = '\0';
    condition.path = condition.map ? path + 1 : path;
    if (brackets) {
        condition.path_in_element = brackets + strspn(brackets, "[].");
        *brackets = '\0';
    }
    return condition;
}

KindAlternatives alternatives_of(Arena *arena, const char *written)
{
    KindAlternatives alternatives = {0};
    EACH_OF (group, words_split(arena, or_else(written, ""), " ")) {
        KindConditions conditions = {0};
        EACH_OF (text, words_split(arena, *group, "&"))
            PUSH_IN(arena, conditions, condition_of(arena, *text));
        PUSH_IN(arena, alternatives, conditions);
    }
    return alternatives;
}

EntryLists entry_lists_of(Arena *arena, const KindInfo *kind)
{
    EntryLists lists = {0};
    EACH_OF (written, words_split(arena, kind && kind->entries ? kind->entries : "", " ")) {
        Words parts = words_split(arena, *written, "[],");
        EntryList list = {.path = parts.items[0]};
        for (size_t i = 1; i < parts.count; i++) {
            Words sides = words_split(arena, parts.items[i], "=");
            PUSH_IN(arena, list.fields, (Label){sides.items[0], sides.count > 1 ? LAST(sides) : ""});
        }
        PUSH_IN(arena, lists, list);
    }
    return lists;
}

const char *destroying_field(Arena *arena, const KindInfo *kind)
{
    return arena_slice(arena, kind->destroyed_if, strcspn(kind->destroyed_if, "!="));
}

bool has_management_policies(const KindInfo *kind)
{
    return kind->product && equal(kind->product, "Crossplane");
}

/* `if_unknown` is the answer for a variable of Flux. */
static bool fits(const cJSON *node, const KindCondition *condition, bool if_unknown)
{
    const char *text = cJSON_IsBool(node) ? (cJSON_IsTrue(node) ? "true" : "false") : tree_text(node, "");
    if (condition->values.count)
        return strstr(text, "${") ? if_unknown
                                  : words_contain(&condition->values, text) != condition->is_negated;
    bool is_set = condition->map ? node != NULL : tree_first_child(node) || *tree_text(node, "");
    return is_set != condition->is_negated;
}

static bool meets(const cJSON *object, const KindCondition *condition, bool if_unknown)
{
    const cJSON *node =
        condition->map
            ? tree_member(tree_member(tree_member(object, "metadata"), condition->map), condition->path)
            : tree_at(object, condition->path);
    return condition->path_in_element
               ? ANY_CHILD(element, node,
                           fits(tree_at(element, condition->path_in_element), condition, if_unknown))
               : fits(node, condition, if_unknown);
}

bool meets_any(const cJSON *object, const char *written, bool if_unknown)
{
    SCOPED_ARENA arena = {0};
    KindAlternatives alternatives = alternatives_of(&arena, written);
    return ANY(group, alternatives, ALL(condition, *group, meets(object, condition, if_unknown)));
}

static bool is_safe_to_delete(const KindInfo *kind, const cJSON *object, bool if_unknown)
{
    const cJSON *policies = has_management_policies(kind) ? tree_at(object, "spec.managementPolicies") : NULL;
    if (tree_first_child(policies) && !equal(tree_text(policies->child, ""), "*"))
        return !ANY_CHILD(policy, policies,
                          equal(tree_text(policy, ""), "Delete") ||
                              (!if_unknown && strstr(tree_text(policy, ""), "${")));
    return kind->only_if ? !meets_any(object, kind->only_if, !if_unknown)
                         : meets_any(object, kind->unless, if_unknown);
}

static void read_by_row(Holding *holding, const cJSON *object)
{
    const KindInfo *row = holding->kind;
    holding->holds = object && is_safe_to_delete(row, object, false) ? HOLDS_NOTHING : row->holds;
    /* What is safe to delete only if it has destroyed its data already is lost either way. */
    holding->is_deletion_in_doubt =
        holding->holds && !holding->is_edit_in_doubt && object && is_safe_to_delete(row, object, true);
}

static bool leaves_its_cloud_resource(const char *group, const cJSON *object)
{
    const KindInfo *row = FIND(each, cloud_groups, fnmatch(each->group, group, 0) == 0);
    return row && object && is_safe_to_delete(row, object, false);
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
    holding.declares_storage = is_custom && !(row && row->holds >= HOLDS_NAMESPACE) &&
                               declares_storage(kind, tree_member(object, "spec"));
    bool is_named_data = is_custom && any_fits(&added->holding_data, group, kind),
         is_harmless =
             is_custom && !is_named_data &&
             (any_fits(&added->harmless, group, kind) || (!row && leaves_its_cloud_resource(group, object)));
    holding.is_destroying =
        row && row->destroyed_if && !is_harmless && meets_any(object, row->destroyed_if, true);
    holding.is_edit_in_doubt = holding.is_destroying && !meets_any(object, row->destroyed_if, false);
    if (is_named_data)
        holding.holds = row && row->holds >= HOLDS_VOLUME ? row->holds : HOLDS_OTHER_DATA;
    else if (is_harmless)
        holding.holds = HOLDS_NOTHING;
    else if (row)
        read_by_row(&holding, object);
    else if ((holding.only_by_storage = holding.declares_storage))
        holding.holds = HOLDS_VOLUME;
    else if (is_custom && !is_harmless_group(group))
        holding.holds = HOLDS_UNKNOWN;
    if (!holding.holds && (is_harmless || (row && row->has_scratch_claims)))
        holding.declares_storage = false;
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
        [HOLDS_SECRET] = {"a generated Secret", "generated Secrets"},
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

bool has_destroying_edit(const KindInfo *kind)
{
    return kind && (kind->destroyed_if || kind->entries);
}

bool is_custom_data(const KindInfo *kind)
{
    return kind->holds >= HOLDS_VOLUME && kind->holds <= HOLDS_OTHER_DATA && !is_built_in_group(kind->group);
}

bool lets_dependents_go(const KindInfo *kind)
{
    return kind->holds == HOLDS_CLAIMS || is_custom_data(kind) ||
           (kind->holds <= HOLDS_UNKNOWN && kind->product);
}
