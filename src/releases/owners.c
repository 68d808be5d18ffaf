/* Each release as an owner in its cluster's inventory. */
#include "remguard/releases/release_set.h"

static Object *object_of_release(Arena *arena, const LintRelease *node)
{
    Object *self = ARENA_NEW(arena, Object, 1);
    *self = (Object){.id = {HELM_GROUP, "HelmRelease", node->namespace, node->release->name},
                     .place = node->release->place,
                     .holding = {.holds = HOLDS_OBJECTS, .kind = kind_info(HELM_GROUP, "HelmRelease")},
                     .marks = node->release->is_out_of_scope ? MARK_OUT_OF_SCOPE : 0U};
    return self;
}

static HelmActions disabled_hooks(const Spec *spec)
{
    return (spec->delete_hooks_disabled ? AT_DELETE_HOOKS : 0U) |
           (spec->install.hooks_disabled ? AT_INSTALL_HOOKS : 0U) |
           (spec->upgrade.hooks_disabled ? AT_UPGRADE_HOOKS : 0U) |
           (spec->rollback_hooks_disabled ? AT_ROLLBACK_HOOKS : 0U);
}

static void add_owner(Arena *arena, LintRelease *node)
{
    Object *self = node->release->object ? node->release->object : object_of_release(arena, node);
    Owner *owner = node->owner = inventory_add_owner(arena, &node->cluster->inventory, OWNER_RELEASE, self);
    /* A patch in the folders of -f gives them a part in it too. */
    if (!node->release->is_out_of_scope)
        self->marks &= ~(unsigned)MARK_OUT_OF_SCOPE;
    owner->release = node;
    owner->is_built = node->chart != NULL;
    owner->is_suspended = node->spec.suspended;
    owner->orphans = node->spec.orphans;
    owner->disabled_hooks = disabled_hooks(&node->spec);
    owner->upgrade_digest = node->upgrade_digest;
    owner->cni = cni_evidence(arena, node);
}

static void add_gap(Arena *arena, Owner *owner, Gap gap)
{
    gap.subject = owner->self->id;
    gap.owner = owner;
    if (gap.detail)
        PUSH_IN(arena, owner->gaps, gap);
}

static void add_gaps(Arena *arena, const LintRelease *node)
{
    Owner *owner = node->owner;
    Gaps of_chart = node->chart ? node->chart->gaps : (Gaps){0};
    EACH (gap, of_chart)
        add_gap(arena, owner, *gap);
    add_gap(arena, owner, (Gap){GAP_CHART, node->why_unchecked, .actions = AT_UNINSTALL});
    if (!node->chart)
        return;
    add_gap(arena, owner, (Gap){GAP_TEMPLATE, node->unknown_post_rendering, .actions = AT_UNINSTALL});
    /* Such values may turn on a volume. */
    EACH (source, node->unknown_sources)
        add_gap(arena, owner,
                (Gap){GAP_VALUES, arena_format(arena, "what the values in %s change", *source),
                      .actions = AT_UNINSTALL});
}

static Object *installed(Arena *arena, const LintRelease *node, const Object *in_chart)
{
    Object *object = ARENA_NEW(arena, Object, 1);
    *object = *in_chart;
    object->owner = node->owner;
    object->place = node->owner->self->place;
    object->marks |= node->owner->self->marks & MARK_OUT_OF_SCOPE;
    if (object->marks & MARK_NO_NAMESPACE || (!object->holding.kind && !*object->id.namespace))
        object->id.namespace = target_namespace_of(node);
    return object;
}

static void add_chart(Arena *arena, const LintRelease *node)
{
    Owner *owner = node->owner;
    EACH (object, node->chart->objects)
        inventory_add(arena, &node->cluster->inventory, owner, installed(arena, node, *object));
    EACH (effect, node->chart->effects) {
        Object *hook = installed(arena, node, effect->hook);
        hook->key = object_key(arena, hook->remote = owner->remote, hook->id);
        PUSH_IN(arena, owner->hooks, (HookEffect){hook, effect->kinds, effect->actions, effect->role});
    }
}

static void add_children(Arena *arena, const LintRelease *node)
{
    EACH (entry, node->children) {
        const LintRelease *child = *entry;
        /* Helm goes by the manifest that it stored, and not by the live object. */
        const Release *manifest = child->as_rendered ? child->as_rendered : child->release;
        Object *object = child->owner->self->owner ? object_of_release(arena, child) : child->owner->self;
        object->as_owner = child->owner;
        object->deleted_at =
            (manifest->kept ? 0U : AT_UNINSTALL) | (manifest->kept_when_dropped ? 0U : AT_DROP);
        inventory_add(arena, &node->cluster->inventory, node->owner, object);
    }
}

/* Its parents have had their turn. */
static void fill_owner(Arena *arena, LintRelease *node)
{
    Owner *owner = node->owner;
    Object *self = owner->self;
    if (!self->owner) {
        self->marks |= !node->owned && node->release->kept_when_dropped ? MARK_NOT_PRUNED : 0U;
        inventory_add(arena, &node->cluster->inventory, built_folder_owner(arena, node->cluster), self);
    }
    const cJSON *spec = node->release->whole_spec;
    owner->remote = node->spec.remote && !spec ? node->key : remote_of(arena, self, spec);
    add_gaps(arena, node);
    if (node->chart)
        add_chart(arena, node);
    add_children(arena, node);
}

bool release_set_fill_inventories(ReleaseSet *set, Error *error)
{
    LintReleases order = releases_in_post_order(set, &set->nodes, children_of);
    EACH (node, order) {
        if ((*node)->reached && (*node)->chart && (*node)->chart->unreadable)
            return FAIL(error, "%s", (*node)->chart->unreadable);
        add_owner(&set->arena, *node);
    }
    for (size_t i = order.count; i-- > 0;)
        fill_owner(&set->arena, order.items[i]);
    return true;
}
