/* Each release as an owner in its cluster's inventory. */
#include "remguard/input/hidden_values.h"
#include "remguard/releases/release_set.h"

static Object *object_of_release(Arena *arena, const LintRelease *release)
{
    Object *self = ARENA_COPY(
        arena, (Object){.id = {HELM_GROUP, "HelmRelease", release->namespace, release->decoded->name},
                        .place = release->decoded->place,
                        .holding = {.holds = HOLDS_OBJECTS, .kind = kind_info(HELM_GROUP, "HelmRelease")},
                        .marks = release->decoded->is_out_of_scope ? MARK_OUT_OF_SCOPE : 0U});
    return self;
}

static void add_owner(Arena *arena, LintRelease *release)
{
    Object *self = release->decoded->object ? release->decoded->object : object_of_release(arena, release);
    Owner *owner = release->owner =
        inventory_add_owner(arena, &release->cluster->inventory, OWNER_RELEASE, self);
    /* A patch in the folders of -f puts the release in scope too. */
    if (!release->decoded->is_out_of_scope)
        self->marks &= ~(unsigned)MARK_OUT_OF_SCOPE;
    owner->release = release;
    owner->upgrade_digest = release->upgrade_digest;
}

static void read_release(Arena *arena, const LintRelease *release)
{
    Owner *owner = release->owner;
    owner_set_release(arena, owner, release->decoded, &release->spec, release->chart);
    owner_add_gap(arena, owner, (Gap){GAP_CHART, release->why_unchecked, .actions = AT_UNINSTALL});
    if (!release->chart)
        return;
    owner_add_gap(arena, owner,
                  (Gap){GAP_TEMPLATE, release->unknown_post_rendering, .actions = AT_UNINSTALL});
    /* Such values may turn on a volume. */
    EACH (source, release->unknown_sources)
        owner_add_gap(arena, owner,
                      (Gap){GAP_VALUES, arena_format(arena, "what the values in %s change", *source),
                            .actions = AT_UNINSTALL});
}

static Object *installed(Arena *arena, const LintRelease *release, const Object *in_chart)
{
    Object *object = ARENA_COPY(arena, *in_chart);
    object->owner = release->owner;
    object->place = release->owner->self->place;
    object->marks |= release->owner->self->marks & MARK_OUT_OF_SCOPE;
    if (object->marks & MARK_NO_NAMESPACE || (!object->holding.kind && !*object->id.namespace))
        object->id.namespace = target_namespace_of(release);
    return object;
}

/* The object's key, which is never printed, keeps the real name. A Namespace is looked up by its name. */
static void hide_secret_values(Arena *arena, const LintRelease *release, Object *object)
{
    if (release->secret_values && object->holding.holds != HOLDS_NAMESPACE)
        object->id.name = without_values(arena, object->id.name, release->secret_values);
}

static void add_chart(Arena *arena, const LintRelease *release)
{
    Owner *owner = release->owner;
    EACH (entry, release->chart->objects) {
        Object *object = installed(arena, release, *entry);
        inventory_add(arena, &release->cluster->inventory, owner, object);
        hide_secret_values(arena, release, object);
        EACH (claim, object->claims)
            hide_secret_values(arena, release, *claim);
        EACH (mount, object->mounts)
            if (mount->claim && !mount->is_per_replica)
                hide_secret_values(arena, release, mount->claim);
        bool is_unbuilt_owner = object->holding.holds == HOLDS_OBJECTS && !object->hook_event;
        owner->may_hide_owners |= is_unbuilt_owner;
        if (is_unbuilt_owner && release->selected)
            built_add_gap(arena, release->cluster, GAP_BUILD, object->id,
                          "a chart renders it, and what it applies is not built");
    }
    EACH (effect, release->chart->effects) {
        ObjectId id = effect->hook->id;
        id.namespace = *id.namespace ? id.namespace : target_namespace_of(release);
        hide_secret_values(arena, release, owner_add_hook(arena, owner, effect, id)->hook);
    }
}

static void add_children(Arena *arena, const LintRelease *release)
{
    EACH_POINTER (child, release->children) {
        /* Helm goes by the manifest that it stored, and not by the live object. */
        const Release *manifest = child->as_rendered ? child->as_rendered : child->decoded;
        Object *object = child->owner->self->owner ? object_of_release(arena, child) : child->owner->self;
        object->as_owner = child->owner;
        object->deleted_at =
            (manifest->kept ? 0U : AT_UNINSTALL) | (manifest->kept_when_dropped ? 0U : AT_DROP);
        inventory_add(arena, &release->cluster->inventory, release->owner, object);
    }
}

/* The release's parents must be filled first, as they add it to the inventory. */
static void fill_owner(Arena *arena, LintRelease *release)
{
    Owner *owner = release->owner;
    Object *self = owner->self;
    if (!self->owner) {
        self->marks |= !release->owned && release->decoded->kept_when_dropped ? MARK_NOT_PRUNED : 0U;
        inventory_add(arena, &release->cluster->inventory, built_folder_owner(arena, release->cluster), self);
    }
    const cJSON *spec = release->decoded->whole_spec;
    owner->remote = release->spec.remote && !spec ? release->key : remote_of(arena, self, spec);
    read_release(arena, release);
    if (release->chart)
        add_chart(arena, release);
    add_children(arena, release);
}

bool release_set_fill_inventories(ReleaseSet *set, Error *error)
{
    LintReleases order = releases_in_post_order(set, &set->releases, children_of);
    EACH_POINTER (release, order) {
        if (release->reached && release->chart && release->chart->unreadable)
            return FAIL(error, "%s", release->chart->unreadable);
        add_owner(&set->arena, release);
    }
    for (size_t i = order.count; i-- > 0;)
        fill_owner(&set->arena, order.items[i]);
    return true;
}
