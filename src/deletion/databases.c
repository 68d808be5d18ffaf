/* A database whose data stays behind, while it goes on without storage or a new one takes its place. */
#include "cascade.h"

/* Operators agree on no schema, only on words. */
static bool starts_from_a_copy(const cJSON *node)
{
    return ANY_CHILD(member, cJSON_IsObject(node) ? node : NULL,
                     (member->child && is_one_of(member->string, "recovery pg_basebackup import dataSource "
                                                                 "bootstrapFrom restore clone")) ||
                         starts_from_a_copy(member));
}

bool reads_secret_of(const Object *workload, const Object *database)
{
    const char *rest = NULL;
    return equal(workload->id.namespace, database->id.namespace) && workload != database &&
           ANY(name, workload->secret_names, (rest = after(*name, database->id.name)) && *rest == '-');
}

static const Object *client_of(const Inventory *inventory, const Object *database)
{
    EACH (owner, inventory->owners)
        EACH_POINTER (object, (*owner)->objects)
            if (object->image && !object->hook_event && reads_secret_of(object, database))
                return object;
    return NULL;
}

/* Where the operator deletes the claims, that is a deletion by an edit. */
static bool gives_up_its_claims(const Holding *before, const Holding *later)
{
    return before->kind && before->kind->holds == HOLDS_VOLUME && !before->holds &&
           before->declares_storage && !later->declares_storage;
}

/* Its operator names the claims after that. */
static bool renames_claim_template(const Object *before, const Object *later)
{
    const char *path = "spec.storage.volumeClaimTemplate.metadata.name";
    return equal(before->id.group, "monitoring.coreos.com") && later->holding.declares_storage &&
           !equal(tree_text(before->tree, path), tree_text(later->tree, path));
}

void add_replaced_database(Cascade *cascade, const Object *database)
{
    Conditions conditions = 0;
    const Object *successor = is_database(database) ? successor_of(cascade, database, &conditions) : NULL;
    if (!successor)
        return;
    conditions |= conditions_of_arriving(cascade, successor);
    if (!equal(successor->key, database->key))
        add_side_effect(cascade, (SideEffect){starts_from_a_copy(tree_member(successor->tree, "spec"))
                                                  ? GETS_A_COPY
                                                  : GETS_NEW_STORAGE,
                                              database, client_of(cascade->before, database), successor,
                                              successor, .conditions = conditions});
    else if (gives_up_its_claims(&database->holding, &successor->holding))
        add_side_effect(
            cascade, (SideEffect){GETS_NOTHING, database, .successor = successor, .conditions = conditions});
    else if (renames_claim_template(database, successor))
        add_side_effect(cascade, (SideEffect){GETS_NOTHING, database, .successor = successor,
                                              .other_storage = "a new claim", .conditions = conditions});
}
