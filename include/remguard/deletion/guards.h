/* What spares an object when it is removed, or when its owner is. */
#pragma once

#include "remguard/inventory/inventory.h"

enum {
    GUARD_PRUNE_DISABLED = 1 << 0, /* its own annotation */
    GUARD_NO_PRUNING = 1 << 1,     /* its Kustomization neither prunes it nor takes it along */
    GUARD_HELM_KEEPS = 1 << 2,
    GUARD_WHEN_DELETED = 1 << 3, /* a StatefulSet leaves its claims */
    GUARD_WHEN_SCALED = 1 << 4,
    GUARD_OWN_SETTING = 1 << 5, /* of a volume or a custom resource, by which its data outlives it */
    GUARD_RETAINED = 1 << 6,    /* by its volume or its class; a class itself has this too */
    GUARD_POLICY = 1 << 7,      /* of `protect` */
    GUARDS_AGAINST_REMOVAL = GUARD_PRUNE_DISABLED | GUARD_NO_PRUNING | GUARD_HELM_KEEPS,
};
typedef unsigned Guards;

/* Whether a guard holds against a Namespace's deletion, a hook or `force` is for the cascade to say. */
Guards guards_of(Arena *arena, const Inventory *inventory, const Object *object);
/* Whether it is safe to delete by a setting of its own, while an annotation keeps Flux from updating it. */
bool may_lack_its_safe_setting(const Object *object);
