/* Data that an operator destroys while its custom resource stays. */
#include "cascade.h"

static bool has_entry_named(const Object *object, const DataEntry *entry)
{
    return ANY(other, object->entries, equal(other->name, entry->name));
}

/* The list of which the later object lacks an entry, or NULL. A variable may stand for any entry. */
static const char *shortened_list(const Object *live, const Object *wanted, Conditions *conditions)
{
    const DataEntry *dropped = FIND(entry, live->entries, !has_entry_named(wanted, entry)),
                    *changed = FIND(entry, live->entries,
                                    !ANY(other, wanted->entries,
                                         equal(other->name, entry->name) &&
                                             tree_equal(other->selectors, entry->selectors)));
    if (!changed || !wanted->holding.holds)
        return NULL;
    *conditions |= wanted->holding.is_deletion_in_doubt ? UNLESS_VALUES : 0U;
    if (!dropped)
        *conditions |= IF_SELECTORS_SAY_SO;
    else if (strstr(dropped->name, "${") ||
             ANY(entry, wanted->entries, strstr(entry->name, "${") && !has_entry_named(live, entry)))
        *conditions |= UNLESS_VALUES;
    return (dropped ? dropped : changed)->list;
}

static double number_at(const Object *object, const char *path)
{
    const cJSON *node = tree_at(object->tree, path);
    return node && !cJSON_IsNull(node) ? quantity_of(node) : 1;
}

/* The path of a number that may go down and take data along, or NULL. */
static const char *lowered_number(const Object *live, const Object *wanted, Conditions *conditions)
{
    const KindInfo *kind = live->tree ? wanted->holding.kind : NULL;
    for (size_t i = 0; kind && i < COUNT_OF(kind->scales) && kind->scales[i].path; i++) {
        const char *path = kind->scales[i].path, *only_if = kind->scales[i].only_if;
        double from = number_at(live, path), to = number_at(wanted, path);
        if (to >= from || tree_equal(tree_at(live->tree, path), tree_at(wanted->tree, path)) ||
            !meets_any(wanted->tree, only_if, true))
            continue;
        *conditions |= to < from && meets_any(wanted->tree, only_if, false) ? 0U : UNLESS_VALUES;
        return path;
    }
    return NULL;
}

/* `live` is NULL for a new object, which may name a database that exists. */
static void add_edit(Cascade *cascade, const Object *live, const Object *wanted)
{
    Deletion step = {.object = live ? live : wanted, .cause = DELETED_BY_EDIT};
    if (live)
        add_copies_of_renamed_secret(cascade, live, wanted);
    if (wanted->destruction &&
        !(live && live->destruction && equal(live->destruction, wanted->destruction))) {
        step.field = destroying_field(cascade->arena, wanted->holding.kind);
    } else if (live && live->holding.holds == HOLDS_VOLUME && live->holding.declares_storage &&
               !wanted->holding.declares_storage) {
        step.field = "its storage";
        step.conditions = IF_OPERATOR_DELETES;
    } else if (live) {
        step.field = or_else(shortened_list(live, wanted, &step.conditions),
                             lowered_number(live, wanted, &step.conditions));
    }
    if (!step.field)
        return;
    step.by = step.object->owner;
    step.conditions |=
        conditions_of_applying(cascade, wanted) | (wanted->holding.is_edit_in_doubt ? UNLESS_VALUES : 0U);
    cascade_add(cascade, step);
}

void add_deletions_by_edits(Cascade *cascade)
{
    /* Files that no cluster applies have no later owner, unless that is a release. */
    bool is_applied = ANY(change, *cascade->changes, change->after && change->after->kind != OWNER_RELEASE);
    EACH (change, *cascade->changes)
        EACH_POINTER (live, change->before->objects) {
            const Object *wanted =
                is_built_in_group(live->id.group) ? NULL : inventory_find(cascade->after, live->key);
            if (wanted && (is_applied || change->after))
                add_edit(cascade, live, wanted);
        }
    if (!is_applied)
        return;
    EACH_POINTER (owner, cascade->after->owners) {
        const Owner *earlier = earlier_of(cascade, owner);
        EACH_POINTER (wanted, owner->objects)
            if (wanted->holding.is_destroying && !inventory_find(cascade->before, wanted->key) &&
                (!earlier || earlier->is_built))
                add_edit(cascade, NULL, wanted);
    }
}
