/* Which changes the API server calls invalid. Under `force`, Flux then deletes the object and tries again. */
#include <regex.h>

#include "cascade.h"

static bool has_variable(const cJSON *node)
{
    return strstr(tree_text(node, ""), "${");
}

/* The server may have filled in the very value that is now written out, or keep one that is left out. */
static bool may_be_a_default(const char *path, const cJSON *before, const cJSON *later)
{
    return (!before || !later) &&
           is_one_of(path, "spec.storageClassName spec.volumeName spec.volumeMode "
                           "spec.podManagementPolicy spec.dataSource spec.dataSourceRef");
}

/* What the API server fills in, or passes over. */
static bool is_as_if_absent(const cJSON *node)
{
    const char *key = or_else(node->string, "");
    return cJSON_IsNull(node) || is_one_of(key, "status apiVersion") ||
           is_one_of(tree_text(node, ""), "Filesystem OrderedReady PersistentVolumeClaim") ||
           ((cJSON_IsObject(node) || cJSON_IsArray(node)) &&
            ALL_CHILDREN(child, node, is_as_if_absent(child)));
}

/* Whether the server stores the same for both. Either may be NULL. */
static bool is_stored_alike(const cJSON *a, const cJSON *b)
{
    if (!a || !b || is_as_if_absent(a) || is_as_if_absent(b))
        return (!a || is_as_if_absent(a)) && (!b || is_as_if_absent(b));
    if (cJSON_IsObject(a) && cJSON_IsObject(b))
        return ALL_CHILDREN(member, a, is_stored_alike(member, tree_member(b, member->string))) &&
               ALL_CHILDREN(member, b, tree_member(a, member->string) || is_as_if_absent(member));
    if (!cJSON_IsArray(a) || !cJSON_IsArray(b))
        return tree_equal(a, b) ||
               (equal(or_else(a->string, ""), "storage") && quantity_of(a) == quantity_of(b));
    for (a = a->child, b = b->child; a && b && is_stored_alike(a, b); a = a->next)
        b = b->next;
    return !a && !b;
}

static InvalidEdit invalid_by_table(Arena *arena, const Object *live, const Object *wanted)
{
    const KindInfo *kind = live->holding.kind;
    bool has_selector =
        is_built_in_group(live->id.group) && is_one_of(live->id.kind, "Deployment DaemonSet ReplicaSet");
    InvalidEdit found = {0};
    EACH_OF (path, words_split(arena,
                               kind && kind->immutable ? kind->immutable
                               : has_selector          ? "spec.selector"
                                                       : "",
                               " ")) {
        const cJSON *before = tree_at(live->tree, *path), *later = tree_at(wanted->tree, *path);
        if (!is_stored_alike(before, later) && !found.is_sure)
            found = (InvalidEdit){*path, .is_sure = !may_be_a_default(*path, before, later) &&
                                                    !has_variable(before) && !has_variable(later)};
    }
    const char *size = kind ? kind->never_shrinks : NULL;
    if (size && !found.is_sure &&
        quantity_of(tree_at(wanted->tree, size)) < quantity_of(tree_at(live->tree, size)))
        found = (InvalidEdit){size, .is_sure = true};
    return found;
}

/* Flux's own CRDs are often not in the repository. Go's durations have no days. */
static InvalidEdit invalid_by_flux(const Object *wanted)
{
    static const char *const paths[] = {"spec.interval", "spec.retryInterval", "spec.timeout"};
    for (size_t i = 0; i < COUNT_OF(paths) && wanted->holding.holds == HOLDS_OBJECTS; i++) {
        const cJSON *value = tree_at(wanted->tree, paths[i]);
        Duration duration = 0;
        if (cJSON_IsString(value) && !has_variable(value) && !duration_parse(value->valuestring, &duration))
            return (InvalidEdit){paths[i], .is_sure = true};
    }
    return (InvalidEdit){0};
}

/* Objects are still stored in the version that was the stored one. */
static InvalidEdit invalid_edit_of_definition(const Object *live, const Object *wanted)
{
    EACH_CHILD (old, live->holding.holds == HOLDS_DEFINITION ? tree_at(live->tree, "spec.versions") : NULL) {
        bool is_kept = ANY_CHILD(version, tree_at(wanted->tree, "spec.versions"),
                                 equal(tree_text(version, "name"), tree_text(old, "name")));
        if (cJSON_IsTrue(tree_member(old, "storage")) && !is_kept)
            return (InvalidEdit){"spec.versions", .is_sure = true};
    }
    return (InvalidEdit){0};
}

/* Go's syntax has more than POSIX's, and such a pattern is passed over. */
static bool misses_pattern(const char *pattern, const char *text)
{
    regex_t compiled;
    for (const char *escape = pattern; (escape = strchr(escape, '\\')); escape += 2)
        if (!escape[1] || !strchr(".+*?()[]{}|^$\\", escape[1]))
            return false;
    if (!*pattern || strstr(pattern, "(?") || regcomp(&compiled, pattern, REG_EXTENDED | REG_NOSUB) != 0)
        return false;
    bool misses = regexec(&compiled, text, 0, NULL, 0) != 0;
    regfree(&compiled);
    return misses;
}

static InvalidEdit invalid_edit_of_labels(const Object *live, const Object *wanted)
{
    const cJSON *labels = tree_at(wanted->tree, "metadata.labels");
    EACH_CHILD (label, tree_equal(labels, tree_at(live->tree, "metadata.labels")) ? NULL : labels)
        if (!has_variable(label) &&
            misses_pattern("^([A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?)?$", tree_text(label, "")))
            return (InvalidEdit){"metadata.labels", .is_sure = true};
    return (InvalidEdit){0};
}

/* Helm's fields stay on an object that a Kustomization takes over, and a volume can't be of two kinds. */
static InvalidEdit invalid_beside_fields_of_helm(const Object *live, const Object *wanted)
{
    EACH (old, live->mounts)
        if (live->owner->kind == OWNER_RELEASE && wanted->owner->kind == OWNER_KUSTOMIZATION &&
            !old->is_per_replica &&
            ANY(mount, wanted->mounts,
                !mount->is_per_replica && equal(mount->volume, old->volume) &&
                    !equal(mount->source, old->source)))
            return (InvalidEdit){"the kind of a volume that Helm has set", .is_sure = true};
    return (InvalidEdit){0};
}

static bool is_outside(const cJSON *schema, const char *least, const char *most, double number)
{
    return number < cJSON_GetNumberValue(tree_member(schema, least)) ||
           number > cJSON_GetNumberValue(tree_member(schema, most));
}

static bool breaks_schema(const cJSON *schema, const cJSON *value)
{
    const cJSON *choices = tree_member(schema, "enum");
    bool is_listed = !choices || ANY_CHILD(choice, choices, tree_equal(choice, value));
    EACH_CHILD (name, cJSON_IsObject(value) ? tree_member(schema, "required") : NULL)
        if (!tree_member(value, tree_text(name, "")) &&
            !tree_member(tree_member(tree_member(schema, "properties"), tree_text(name, "")), "default"))
            return true;
    if (cJSON_IsString(value))
        return !is_listed || misses_pattern(tree_text(schema, "pattern"), value->valuestring) ||
               is_outside(schema, "minLength", "maxLength", (double)strlen(value->valuestring));
    if (cJSON_IsArray(value))
        return is_outside(schema, "minItems", "maxItems", cJSON_GetArraySize(value));
    return !is_listed ||
           (cJSON_IsNumber(value) && is_outside(schema, "minimum", "maximum", value->valuedouble));
}

typedef enum { RULE_HOLDS, RULE_MAY_BREAK, RULE_BREAKS } RuleResult;

/* A rule that compares a value with its old one, for a value that has changed. Only the usual forms are read.
 */
static RuleResult result_of_rule(Arena *arena, const char *written, const cJSON *before, const cJSON *later)
{
    Words parts = words_split(arena, written, " \n");
    const char *rule = words_join(arena, &parts, "");
    if (!before || !strstr(rule, "oldSelf"))
        return RULE_HOLDS;
    if (is_one_of(rule, "self==oldSelf oldSelf==self"))
        return RULE_BREAKS;
    if (is_one_of(rule, "self>=oldSelf oldSelf<=self quantity(self).compareTo(quantity(oldSelf))>=0 "
                        "!quantity(self).isLessThan(quantity(oldSelf))"))
        return quantity_of(later) < quantity_of(before) ? RULE_BREAKS : RULE_HOLDS;
    EACH_CHILD (member, cJSON_IsObject(later) ? before : NULL)
        if (strstr(rule, arena_format(arena, "oldSelf.%s", member->string)) &&
            !tree_equal(member, tree_member(later, member->string)))
            return RULE_MAY_BREAK;
    return cJSON_IsObject(later) ? RULE_HOLDS : RULE_MAY_BREAK;
}

/* What has not changed was valid before. */
static InvalidEdit invalid_by_schema(Arena *arena, const cJSON *schema, const cJSON *before,
                                     const cJSON *later, const char *path)
{
    if (!schema || !later || tree_equal(before, later) || has_variable(later))
        return (InvalidEdit){0};
    RuleResult worst = breaks_schema(schema, later) ? RULE_BREAKS : RULE_HOLDS;
    EACH_CHILD (rule, tree_member(schema, "x-kubernetes-validations")) {
        RuleResult result = result_of_rule(arena, tree_text(rule, "rule"), before, later);
        worst = GREATER(worst, result);
    }
    InvalidEdit found = {worst ? path : NULL, .is_sure = worst == RULE_BREAKS};
    const cJSON *old_element = tree_first_child(cJSON_IsArray(before) ? before : NULL);
    EACH_CHILD (child, found.is_sure ? NULL : later) {
        bool is_member = cJSON_IsObject(later);
        InvalidEdit inner =
            invalid_by_schema(arena,
                              is_member ? tree_member(tree_member(schema, "properties"), child->string)
                                        : tree_member(schema, "items"),
                              is_member                        ? tree_member(before, child->string)
                              : tree_equal(old_element, child) ? child
                                                               : NULL,
                              child, is_member ? arena_format(arena, "%s.%s", path, child->string) : path);
        found = inner.field && !found.is_sure ? inner : found;
        old_element = old_element ? old_element->next : NULL;
    }
    return found;
}

static const cJSON *schema_of(const Cascade *cascade, const Object *wanted)
{
    const char *version = path_base(tree_text(wanted->tree, "apiVersion"));
    const Object *definition = inventory_definition(cascade->arena, cascade->after, wanted);
    const cJSON *served = FIND_CHILD(each, definition ? tree_at(definition->tree, "spec.versions") : NULL,
                                     equal(tree_text(each, "name"), version));
    return tree_at(served, "schema.openAPIV3Schema.properties.spec");
}

InvalidEdit invalid_edit(const Cascade *cascade, const Object *live, const Object *wanted)
{
    const cJSON *before = tree_member(live->tree, "spec"), *later = tree_member(wanted->tree, "spec");
    if (!live->tree || !wanted->tree)
        return (InvalidEdit){0};
    if (tree_equal(before, later))
        return invalid_edit_of_labels(live, wanted);
    InvalidEdit all[] = {
        invalid_by_table(cascade->arena, live, wanted),
        invalid_by_flux(wanted),
        invalid_beside_fields_of_helm(live, wanted),
        invalid_edit_of_definition(live, wanted),
        invalid_edit_of_labels(live, wanted),
        invalid_by_schema(cascade->arena, schema_of(cascade, wanted), before, later, "spec")};
    InvalidEdit found = invalid_by_webhook(cascade, live, wanted);
    EACH_ROW (edit, all)
        if (edit->field && !found.is_sure && (edit->is_sure || !found.is_by_webhook))
            found = *edit;
    return found;
}
