/* What Helm would delete of a release: its stored manifest and hooks, held against the objects that exist. */
#include "reading.h"
#include "remguard/flux/outlook.h"

typedef struct {
    Live *live;
    Inventory *inventory;
    Owner *owner;
    const char *namespace; /* in which the release is installed */
    bool is_at_work;       /* so that an object that is missing now will exist by the uninstall */
} Filling;

static const char *why_no_chart(Live *live, const Release *release)
{
    const char *obstacle = why_no_stored_chart(&live->charts, release, release->namespace);
    if (obstacle)
        return obstacle;
    bool was_installed =
        release->status.history.count && !after(release->status.history.items[0].status, "uninstall");
    return was_installed || release->status.legacy ? "it was installed, and Helm has stored no release for it"
                                                   : NULL;
}

static Object *placed(const Filling *filling, const LiveObject *read)
{
    return inventory_find(filling->inventory, read->object->key);
}

/* An attempt takes its objects back, so nothing is spared for a release that is at work. */
static bool is_spared_as_foreign(const Filling *filling, const LiveObject *read)
{
    Live *live = filling->live;
    const Release *release = filling->owner->decoded;
    return read && !filling->is_at_work && controller_has(&live->controller, UNINSTALLS_ONLY_ITS_OWN) &&
           !(equal(read->helm_release.namespace, filling->namespace) &&
             equal(read->helm_release.name, release_storage(&live->arena, release, release->namespace).name));
}

static void add_from_chart(const Filling *filling, const Object *in_chart)
{
    Live *live = filling->live;
    ObjectId id = id_in_cluster(live, in_chart->id, filling->namespace);
    const LiveObject *read = live_find(live, id);
    Object *object = NULL;
    if (read) {
        object = add_copy(&live->arena, filling->owner, placed(filling, read));
    } else if (filling->is_at_work || !is_known_to_be_absent(live, id)) {
        object = ARENA_COPY(&live->arena, *in_chart);
        object->id = id;
        inventory_add(&live->arena, filling->inventory, filling->owner, object);
    } else {
        return;
    }
    object->deleted_at = in_chart->deleted_at;
    object->hook_event = in_chart->hook_event;
    object->secret_keys = in_chart->secret_keys;
    if (!object->hook_event && is_spared_as_foreign(filling, read))
        object->deleted_at &= ~(HelmActions)AT_UNINSTALL;
}

/* Children, and what holds nothing but may own something that does. */
static void add_other(const Filling *filling, ObjectId in_chart)
{
    Live *live = filling->live;
    const LiveObject *read = live_find(live, id_in_cluster(live, in_chart, filling->namespace));
    if (read && !owner_find(filling->owner, read->object->key) && !is_spared_as_foreign(filling, read))
        add_copy(&live->arena, filling->owner, placed(filling, read))->deleted_at = AT_UNINSTALL;
}

static void add_dropped(const Filling *filling)
{
    EACH_OF (id, dropped_by_next_upgrade(filling->live, filling->owner->decoded)) {
        const LiveObject *read = live_find(filling->live, *id);
        if (!read || read->object->marks & MARK_KEPT_IN_UPGRADES)
            continue;
        Object *object = owner_find(filling->owner, read->object->key);
        if (!object)
            object = add_copy(&filling->live->arena, filling->owner, placed(filling, read));
        object->deleted_at |= AT_FIRST_UPGRADE;
    }
}

const char *target_namespace(const Object *hook, const HookTarget *target, const Release *release)
{
    return target->namespace     ? target->namespace
           : *hook->id.namespace ? hook->id.namespace
                                 : installed_namespace(release);
}

static bool is_in(const char *namespace, const LiveObject *read)
{
    return !*namespace || !*read->object->id.namespace || equal(namespace, read->object->id.namespace);
}

static bool is_named_by(const HookTarget *target, const LiveObject *read)
{
    return (!target->names.count || words_contain(&target->names, read->object->id.name)) &&
           labels_meet(&read->labels, &target->selector);
}

/* Kinds without data are not listed. Each such object that matters was read as an owner or as an input. */
static void add_selected_owners(const Filling *filling, HookEffect *effect, const HookTarget *target)
{
    Live *live = filling->live;
    const ApiResource *resource = target->resource ? resource_named(live, target->resource) : NULL;
    const char *namespace = target_namespace(effect->hook, target, filling->owner->decoded);
    bool takes_workloads = target->resource && equal(target->resource, "all");
    Objects *selected =
        target->is_filtered || target->may_be_more ? &effect->perhaps_selected : &effect->selected;
    EACH_POINTER (read, *(resource ? &resource->objects : &live->objects)) {
        ObjectId id = read->object->id;
        bool is_workload =
            is_one_of(id.group, "apps batch") || is_one_of(id.kind, "Pod Service ReplicationController");
        if ((resource || (takes_workloads && is_workload)) && is_in(namespace, read) &&
            (target->may_be_more || is_named_by(target, read)))
            PUSH_IN(&live->arena, *selected, placed(filling, read));
    }
}

/* Adds the objects that the target matches now. Returns false if the hook may delete others too. */
static bool add_selected(const Filling *filling, HookEffect *effect, const HookTarget *target)
{
    Live *live = filling->live;
    const ApiResource *resource = target->resource ? resource_named(live, target->resource) : NULL;
    const char *namespace = target_namespace(effect->hook, target, filling->owner->decoded);
    if (!resource || !is_listed(live, resource, namespace))
        return false;
    Objects *selected = target->is_filtered ? &effect->perhaps_selected : &effect->selected;
    size_t before = selected->count;
    EACH (read, resource->objects)
        if (is_in(namespace, *read) && is_named_by(target, *read))
            PUSH_IN(&live->arena, *selected, placed(filling, *read));
    return !target->may_be_more && (selected->count > before || !filling->is_at_work);
}

static void add_hook(const Filling *filling, const HookEffect *in_chart)
{
    ObjectId id = id_in_cluster(filling->live, in_chart->hook->id, filling->namespace);
    HookEffect *effect = owner_add_hook(&filling->live->arena, filling->owner, in_chart, id);
    LossKinds unknown = effect->role ? LOSS_ANYTHING : 0;
    EACH (target, effect->targets)
        if (is_only_an_owner(target))
            add_selected_owners(filling, effect, target);
        else if (!add_selected(filling, effect, target))
            unknown |= target->kinds & LOSS_UNCLEAR ? LOSS_ANYTHING : target->kinds;
    effect->kinds &= unknown & ~(LossKinds)LOSS_SECRETS;
}

static void add_chart(const Filling *filling, const Chart *chart)
{
    /* Secrets and workloads are not fetched. They matter only for what a drawn value locks. */
    bool draws = ANY(object, chart->objects, is_drawn(*object));
    EACH_POINTER (object, chart->objects)
        if (object->holding.kind || !is_built_in_group(object->id.group) || draws)
            add_from_chart(filling, object);
    EACH (id, chart->uninstalled)
        add_other(filling, *id);
    add_dropped(filling);
    EACH (effect, chart->effects)
        add_hook(filling, effect);
    /* A hook whose rights are not known may delete anything. */
    EACH (gap, filling->owner->gaps)
        gap->reason = gap->reason == GAP_RIGHTS ? GAP_HOOK : gap->reason;
}

void fill_release(Live *live, Inventory *inventory, Owner *owner, const Release *release)
{
    const Chart *chart = live_chart(live, release);
    const char *obstacle = chart ? chart->unreadable : why_no_chart(live, release);
    bool is_installed = chart && !obstacle && !equal(chart->status, "uninstalled");
    owner_set_release(&live->arena, owner, release, &release->spec, is_installed ? chart : NULL);
    if (obstacle)
        owner_add_gap(&live->arena, owner,
                      (Gap){GAP_CHART, obstacle, .actions = AT_UNINSTALL,
                            .is_passing = equal(obstacle, BETWEEN_ATTEMPTS_TEXT)});
    else if (is_installed)
        add_chart(
            &(Filling){live, inventory, owner, installed_namespace(release), release_is_at_work(release)},
            chart);
    else
        owner->cni = NULL;
}
