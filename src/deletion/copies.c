/* The copy that an operator keeps of a Secret, and deletes once it no longer finds that. */
#include "cascade.h"

static bool is_in_each_namespace(const Object *copier)
{
    return copier->holding.kind->is_cluster_scoped;
}

static bool copies_from(const Object *copier, const Object *maker)
{
    return copier->copied_secret && equal(copier->copied_secret, maker->made_secret) &&
           equal(copier->remote, maker->remote) &&
           (is_in_each_namespace(copier) || equal(copier->id.namespace, maker->id.namespace));
}

bool is_copied(const Cascade *cascade, const Object *maker)
{
    return maker->made_secret && ANY(copier, cascade->before->copiers, copies_from(*copier, maker));
}

static bool is_made_later(const Cascade *cascade, const Object *neighbour, const char *name)
{
    return inventory_secret_maker(cascade->after, secret_key_beside(cascade->arena, neighbour, name));
}

/* One that the later revision lacks may be guarded. If it is deleted, its copy goes anyway. */
static const Object *form_that_stays(const Cascade *cascade, const Object *copier)
{
    const Object *later = cascade->after ? inventory_find(cascade->after, copier->key) : NULL;
    return later && certainty_of(conditions_of_applying(cascade, later)) != WAITS ? later : copier;
}

/* `step` has all but its object. A copy is made again once its Secret is back. */
static void add_copies(Cascade *cascade, const Object *maker, Deletion step)
{
    if (maker->marks & MARK_LEAVES_ITS_SECRET ||
        (cascade->after && is_made_later(cascade, maker, maker->made_secret)))
        return;
    Conditions conditions =
        step.conditions | (cascade->after && unseen_owner(cascade) ? UNLESS_MADE_ELSEWHERE : 0U);
    EACH_POINTER (copier, cascade->before->copiers) {
        const Object *later = form_that_stays(cascade, copier);
        /* A cluster shows the resources that such a one makes in each namespace. */
        if (!later->holding.holds || !copies_from(copier, maker) || !copies_from(later, maker) ||
            (is_in_each_namespace(copier) && !cascade->after))
            continue;
        step.object = copier;
        step.cause = DELETED_WITH_SECRET;
        step.conditions = conditions | (is_in_each_namespace(copier) ? IF_SELECTORS_SAY_SO : 0U) |
                          (later->holding.is_deletion_in_doubt ? UNLESS_VALUES : 0U);
        cascade_add(cascade, step);
    }
}

void add_copies_of_deleted_secret(Cascade *cascade, Deletion *step)
{
    bool is_for_good = cascade->after || first_step_of(step)->cause == DELETED_BY_HAND;
    bool is_orphaned = step->keeps_dependents && *step->object->id.group;
    if (step->object->made_secret && is_for_good && !is_orphaned)
        add_copies(cascade, step->object, (Deletion){.because = step});
}

void add_copies_of_renamed_secret(Cascade *cascade, const Object *live, const Object *wanted)
{
    Arena *arena = cascade->arena;
    if (live->made_secret && wanted->made_secret && !equal(live->made_secret, wanted->made_secret))
        add_copies(cascade, live,
                   (Deletion){.by = live->owner,
                              .field = object_text(arena, live->id),
                              .conditions = conditions_of_applying(cascade, wanted)});
    if (live->copied_secret && wanted->copied_secret && wanted->holding.holds &&
        !equal(live->copied_secret, wanted->copied_secret) &&
        inventory_secret_maker(cascade->before, secret_key_beside(arena, live, live->copied_secret)) &&
        !is_made_later(cascade, wanted, wanted->copied_secret))
        cascade_add(cascade, (Deletion){.object = live,
                                        .cause = DELETED_WITH_SECRET,
                                        .by = live->owner,
                                        .field = live->holding.kind->copies_secret,
                                        .conditions =
                                            UNLESS_MADE_ELSEWHERE | conditions_of_applying(cascade, wanted)});
}
