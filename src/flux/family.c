#include "remguard/flux/family.h"

#include "remguard/base/text.h"

const char *family_key(Arena *arena, const char *namespace, const char *name)
{
    return reference_text(arena, namespace_or_default(namespace), name);
}

static void link_by_labels(Arena *arena, const Map *by_key, FamilyMember *child)
{
    if (!child->release || !*child->release->parent.name)
        return;
    const char *key = family_key(arena, child->release->parent.namespace, child->release->parent.name);
    if (equal(key, child->key))
        return;
    child->parent_key = key;
    child->parent = map_get(by_key, key);
}

static void link_by_inventory(Arena *arena, const Map *by_key, FamilyMember *parent)
{
    /* Under a kubeConfig the children are in another cluster, where names may be the same as here. */
    bool remote = parent->release->spec.remote;
    EACH (reference, parent->release->status.children) {
        const char *key = family_key(arena, reference->namespace, reference->name);
        FamilyMember *child = map_get(by_key, key);
        if (child && !child->parent_key && child != parent && !remote) {
            child->parent_key = parent->key;
            child->parent = parent;
        }
        if (!child || !child->release || (remote && child->parent != parent))
            PUSH_IN(arena, parent->unseen_children, key);
    }
}

void family_link(Arena *arena, const FamilyMembers *members)
{
    SCOPED_MAP by_key = {0};
    EACH (member, *members)
        map_put(&by_key, member->key, member);
    EACH (member, *members)
        link_by_labels(arena, &by_key, member);
    EACH (member, *members)
        if (member->exists)
            link_by_inventory(arena, &by_key, member);
}
