/* What a Kustomization or a ResourceSet says of deleting. */
#include <strings.h>

#include "remguard/inventory/inventory.h"

const char *remote_of(Arena *arena, const Object *self, const cJSON *spec)
{
    const cJSON *config = tree_member(spec, "kubeConfig");
    return config ? arena_format(arena, "%s/%s%s", self->id.namespace, tree_text(config, "secretRef.name"),
                                 tree_text(config, "configMapRef.name"))
                  : self->remote;
}

static const char *namespace_in(const cJSON *reference, const Object *self)
{
    return *tree_text(reference, "namespace") ? tree_text(reference, "namespace") : self->id.namespace;
}

void owner_read_kustomization(Arena *arena, Owner *owner, const cJSON *manifest)
{
    const Object *self = owner->self;
    const cJSON *spec = tree_member(manifest, "spec"), *source = tree_member(spec, "sourceRef");
    const char *policy = tree_text(spec, "deletionPolicy");
    owner->manifest = manifest;
    owner->remote = remote_of(arena, self, spec);
    owner->is_suspended = cJSON_IsTrue(tree_member(spec, "suspend"));
    owner->prunes = cJSON_IsTrue(tree_member(spec, "prune"));
    owner->forces = cJSON_IsTrue(tree_member(spec, "force"));
    owner->deletes_with_itself = !*policy || equal(policy, "MirrorPrune")
                                     ? owner->prunes
                                     : is_one_of(policy, "Delete WaitForTermination");
    owner->source = object_text(arena, (ObjectId){"", tree_text(source, "kind"), namespace_in(source, self),
                                                  tree_text(source, "name")});
    /* A readyExpr takes the place of the check that the other has applied the same revision. */
    EACH_CHILD (other, tree_member(spec, "dependsOn"))
        if (!tree_member(other, "readyExpr"))
            PUSH_IN(arena, owner->depends_on,
                    object_key(arena, self->remote,
                               (ObjectId){self->id.group, self->id.kind, namespace_in(other, self),
                                          tree_text(other, "name")}));
}

void owner_read_resource_set(Owner *owner, const cJSON *manifest)
{
    owner->manifest = manifest;
    owner->source = "";
    owner->prunes = owner->deletes_with_itself = true;
    owner->is_suspended =
        strcasecmp(object_annotation(manifest, OPERATOR_GROUP "reconcile"), "disabled") == 0;
    owner->forces = strcasecmp(object_annotation(manifest, OPERATOR_GROUP "force"), "enabled") == 0;
}
