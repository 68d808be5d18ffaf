/* Which HelmRelease installed which, by the child's labels or the parent's inventory. Names prove nothing. */
#pragma once

#include "remguard/base/map.h"
#include "remguard/flux/release.h"

typedef struct FamilyMember {
    const char *key;        /* NAMESPACE/NAME */
    const Release *release; /* whose labels count; may be NULL */
    bool exists;            /* so that its inventory counts */

    const char *parent_key; /* NULL if it has none; the parent itself may not have been read */
    struct FamilyMember *parent;
    Words unseen_children;
} FamilyMember;
typedef LIST_OF(FamilyMember) FamilyMembers;

const char *family_key(Arena *arena, const char *namespace, const char *name);
/* Fills in the second half of each member. Of several with one key, the last stands for that name. */
void family_link(Arena *arena, const FamilyMembers *members);
