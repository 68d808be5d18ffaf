/* The table of kinds, in CEL. */
#include <ctype.h>

#include "cel.h"

#define ITEM "variables.item"
#define EDITED "dyn(object)"
#define KIND "request.kind.kind"

static const char *regex_of_glob(Arena *arena, const char *glob)
{
    Buffer text = {0};
    for (const char *c = glob; *c; c++)
        if (strchr(".*?", *c))
            buffer_format(&text, "%s", *c == '.' ? "[.]" : *c == '*' ? ".*" : ".");
        else
            buffer_add(&text, c, 1);
    return buffer_finish(&text, arena);
}

static const char *pattern_of_row(Arena *arena, const KindInfo *row)
{
    Words kinds = words_split(arena, row->kinds, " ");
    return arena_format(arena, "'^%s/(%s)$'", regex_of_glob(arena, row->group),
                        words_join(arena, &kinds, "|"));
}

static void add_patterns(Arena *arena, Words *patterns, const Words *globs)
{
    EACH (glob, *globs)
        PUSH_FORMAT(arena, *patterns, "'^%s%s$'", regex_of_glob(arena, *glob),
                    strchr(*glob, '/') ? "" : "/.*");
}

static const char *list_of(Arena *arena, const Words *lines)
{
    return arena_format(arena, "[\n  %s\n]", words_join(arena, lines, ",\n  "));
}

/* There is at least one. */
static const char *any_glob_fits(Arena *arena, const Words *globs, const char *subject)
{
    Words tests = {0};
    add_patterns(arena, &tests, globs);
    EACH (test, tests)
        *test = arena_format(arena, "%s.matches(%s)", subject, *test);
    return words_join(arena, &tests, " ||\n");
}

static const char *optional_field(Arena *arena, const char *object, const char *path)
{
    Words keys = words_split(arena, path, ".");
    return arena_format(arena, "%s.?%s", object, words_join(arena, &keys, ".?"));
}

static const char *test_of(Arena *arena, const char *object, const KindCondition *condition)
{
    const char *in_element = condition->path_in_element, *negation = condition->is_negated ? "!" : "";
    const char *field = condition->map ? arena_format(arena, "%s.metadata.?%s[?'%s']", object, condition->map,
                                                      condition->path)
                                       : optional_field(arena, object, condition->path);
    if (!condition->values.count)
        return condition->map
                   ? arena_format(arena, "%s%s.hasValue()", negation, field)
                   : arena_format(arena, "size(%s.orValue([])) %s 0", field, *negation ? "==" : ">");
    const char *value = in_element && !*in_element
                            ? "e"
                            : arena_format(arena, "%s.orValue('')",
                                           in_element ? optional_field(arena, "e", in_element) : field);
    const char *test =
        arena_format(arena, "string(%s) in ['%s']", value, words_join(arena, &condition->values, "', '"));
    test = *negation ? arena_format(arena, "!(%s)", test) : test;
    return in_element ? arena_format(arena, "%s.orValue([]).exists(e, %s)", field, test) : test;
}

static const char *any_is_met(Arena *arena, const char *object, const char *written)
{
    Words groups = {0};
    EACH_OF (group, alternatives_of(arena, written)) {
        Words tests = {0};
        EACH (condition, *group)
            PUSH_IN(arena, tests, test_of(arena, object, condition));
        PUSH_IN(arena, groups, words_join(arena, &tests, " &&\n      "));
    }
    return arena_format(arena, "(%s)", words_join(arena, &groups, " ||\n    "));
}

/* " && (...)", or "" for a kind that no field makes safe. */
static const char *unsafe_test(Arena *arena, const KindInfo *row)
{
    const char *test = row->only_if  ? any_is_met(arena, ITEM, row->only_if)
                       : row->unless ? arena_format(arena, "!%s", any_is_met(arena, ITEM, row->unless))
                                     : NULL;
    if (has_management_policies(row))
        test = arena_format(arena,
                            "(size(%s.orValue([])) > 0 && " ITEM
                            ".spec.managementPolicies[0] != '*' ?\n    'Delete' in " ITEM
                            ".spec.managementPolicies : %s)",
                            optional_field(arena, ITEM, "spec.managementPolicies"), or_else(test, "true"));
    return test ? arena_format(arena, " &&\n    %s", test) : "";
}

static const char *values_in(Arena *arena, const char *object, const EntryList *list)
{
    Words values = {0};
    EACH (field, list->fields)
        PUSH_FORMAT(arena, values, "dyn(%s.orValue('%s'))", optional_field(arena, "e", field->key),
                    field->value);
    return arena_format(arena, "%s.orValue([]).map(e,\n      [%s])",
                        optional_field(arena, object, list->path), words_join(arena, &values, ", "));
}

static const char *destroys_anew(Arena *arena, const KindInfo *row)
{
    Words tests = {0};
    PUSH_FORMAT(arena, tests, "request.operation == 'CREATE' || !%s",
                any_is_met(arena, ITEM, row->destroyed_if));
    EACH_OF (path, words_split(arena, row->destroys_anew, " "))
        PUSH_FORMAT(arena, tests, "%s.orValue('') != %s.orValue('')", optional_field(arena, ITEM, *path),
                    optional_field(arena, EDITED, *path));
    return words_join(arena, &tests, " ||\n    ");
}

static const char *edit_test(Arena *arena, const KindInfo *row, const ResourceTable *added)
{
    Words tests = {0};
    const char *is_unsafe = row->only_if ? any_is_met(arena, EDITED, row->only_if) : "true";
    if (added->holding_data.count)
        is_unsafe = arena_format(arena, "(%s || %s)",
                                 any_glob_fits(arena, &added->holding_data, "variables.type"), is_unsafe);
    if (row->destroyed_if)
        PUSH_FORMAT(arena, tests, "%s &&\n    (%s)", any_is_met(arena, EDITED, row->destroyed_if),
                    destroys_anew(arena, row));
    /* The later list is bound to a name, or each entry would compute it again, past the limit of cost. */
    EACH_OF (list, entry_lists_of(arena, row))
        PUSH_FORMAT(arena, tests, "%s &&\n    [%s].exists(later,\n    %s.exists(v, !(v in later)))",
                    is_unsafe, values_in(arena, EDITED, list), values_in(arena, ITEM, list));
    return arena_format(arena, "variables.type.matches(%s) && (\n    %s)", pattern_of_row(arena, row),
                        words_join(arena, &tests, " ||\n    "));
}

static const char *is_destroying_edit(Arena *arena, const ResourceTable *added)
{
    Words tests = {0};
    EACH (row, known_kinds)
        if (has_destroying_edit(row))
            PUSH_IN(arena, tests, edit_test(arena, row, added));
    const char *test = arena_format(arena, "(\n  %s\n)", words_join(arena, &tests, " ||\n  "));
    if (!added->harmless.count)
        return test;
    return arena_format(
        arena, "(%s ||\n!(%s)) && %s",
        added->holding_data.count ? any_glob_fits(arena, &added->holding_data, "variables.type") : "false",
        any_glob_fits(arena, &added->harmless, "variables.type"), test);
}

/* Such a row has one kind, whose plural ends in s, and a group that is no glob. */
const char *rules_for_edits(Arena *arena)
{
    Buffer text = {0};
    EACH (row, known_kinds) {
        if (!has_destroying_edit(row))
            continue;
        char *resource = arena_text(arena, row->kinds);
        for (char *c = resource; *c; c++)
            *c = (char)tolower((unsigned char)*c);
        buffer_format(&text,
                      "      - {operations: [CREATE, UPDATE], apiGroups: [%s], apiVersions: [\"*\"], "
                      "resources: [%ss]}\n",
                      row->group, resource);
    }
    return buffer_finish(&text, arena);
}

const char *loss_of_custom_kinds(Arena *arena, const ResourceTable *added)
{
    Buffer text = {0};
    buffer_format(&text, "request.operation != 'DELETE' ? (%s ? 'its data' : '') :\n",
                  is_destroying_edit(arena, added));
    if (added->holding_data.count)
        buffer_format(&text, "%s ? 'its data' :\n",
                      any_glob_fits(arena, &added->holding_data, "variables.type"));
    if (added->harmless.count)
        buffer_format(&text, "%s ? '' :\n", any_glob_fits(arena, &added->harmless, "variables.type"));
    for (DataClass holds = HOLDS_VOLUME; holds <= HOLDS_OTHER_DATA; holds++) {
        Words tests = {0};
        EACH (row, known_kinds)
            if (row->holds == holds && is_custom_data(row))
                PUSH_FORMAT(arena, tests, "variables.type.matches(%s)%s", pattern_of_row(arena, row),
                            unsafe_test(arena, row));
        buffer_format(&text, "(\n  %s\n) ? '%s' :\n", words_join(arena, &tests, " ||\n  "),
                      holds == HOLDS_OTHER_DATA ? "its data" : data_class_noun(holds, false));
    }
    buffer_format(&text, "''");
    return buffer_finish(&text, arena);
}

static const char *defines_data(Arena *arena, const ResourceTable *added)
{
    static const char defined[] = "(" ITEM ".spec.group + '/' + " ITEM ".spec.names.kind)";
    Words patterns = {0};
    EACH (row, known_kinds)
        if (is_custom_data(row))
            PUSH_IN(arena, patterns, pattern_of_row(arena, row));
    const char *test = arena_format(arena, "%s.exists(p, %s.matches(p))", list_of(arena, &patterns), defined);
    if (added->harmless.count)
        test = arena_format(arena, "!(%s) &&\n%s", any_glob_fits(arena, &added->harmless, defined), test);
    return added->holding_data.count
               ? arena_format(arena, "(%s ||\n%s)", any_glob_fits(arena, &added->holding_data, defined), test)
               : test;
}

/* A pod owns its ephemeral volumes. It also owns the claim that goes when its StatefulSet is scaled down, and
 * the name of that one ends in its own. A released volume has lost its claim already. */
const char *loss_of_built_in_kinds(Arena *arena, const ResourceTable *added)
{
    return arena_format(
        arena,
        KIND " == 'PersistentVolumeClaim' &&\n"
             "    !(size(variables.owners) == 1 && variables.owners[0].kind == 'Pod' &&\n"
             "      (" ITEM ".metadata.name.startsWith(variables.owners[0].name + '-') ||\n"
             "        !" ITEM ".metadata.name.endsWith(variables.owners[0].name)))\n"
             "  ? 'a volume of ' + string(" ITEM ".spec.resources.requests.storage) :\n" KIND
             " == 'PersistentVolume'%s &&\n"
             "    !(" ITEM ".?status.?phase.orValue('') in ['Released', 'Failed'])\n"
             "  ? 'a volume of ' + string(" ITEM ".spec.capacity.storage) :\n" KIND " == 'StatefulSet'%s &&\n"
             "    " ITEM
             ".spec.?persistentVolumeClaimRetentionPolicy.?whenDeleted.orValue('') == 'Delete' &&\n"
             "    dyn(request).?options.?propagationPolicy.orValue('') != 'Orphan'\n"
             "  ? 'the volumes of its claims' :\n" KIND " == 'Namespace' ? 'all that is in it' :\n" KIND
             " == 'CustomResourceDefinition' && %s\n"
             "  ? 'each ' + " ITEM ".spec.names.kind + ' with its data' :\n"
             "''",
        unsafe_test(arena, kind_info("", "PersistentVolume")),
        unsafe_test(arena, kind_info("apps", "StatefulSet")), defines_data(arena, added));
}

const char *known_owner_patterns(Arena *arena, const ResourceTable *added)
{
    Words patterns = {0};
    EACH (row, known_kinds)
        if (lets_dependents_go(row))
            PUSH_IN(arena, patterns, pattern_of_row(arena, row));
    add_patterns(arena, &patterns, &added->holding_data);
    add_patterns(arena, &patterns, &added->harmless);
    return list_of(arena, &patterns);
}
