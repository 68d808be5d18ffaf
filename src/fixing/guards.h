#pragma once

#include "remguard/fixing/guarding.h"

typedef struct {
    Words keys;
    const char *value;
} Setting;
typedef LIST_OF(GuardPlan *) GuardPlans;

/* guard_edits.c */
Setting setting_of_guard(Arena *arena, WeakPoint weak);
/* Makes the edits of the plans that stand, in memory. A plan whose edit can't be made gets its `why_not`. */
void make_guard_edits(Guarding *guarding);

/* guard_proof.c: gives each plan that fails its `why_not`. Returns whether all stand. */
bool prove_guards(Guarding *guarding, const ReleaseSet *later);
