/* Passwords and keys that a chart draws, and without which the data that stays is locked. */
#include "cascade.h"

static void add_data(const Cascade *cascade, const Object *data, Objects *all)
{
    const Deletion *step = map_get(&cascade->visited, data->key);
    bool stays = !is_deleted(cascade, data) || step->is_retained;
    if (stays && !ANY(known, *all, equal((*known)->key, data->key)))
        PUSH_IN(cascade->arena, *all, (Object *)data);
}

static bool has_data(const Object *user)
{
    return is_database(user) || ANY(mount, user->mounts, mount->claim && !mount->is_read_only);
}

static void add_data_of(const Cascade *cascade, const Object *user, Objects *all)
{
    if (is_database(user))
        add_data(cascade, user, all);
    EACH (mount, user->mounts) {
        const Object *written = mount->claim ? inventory_find(cascade->before, mount->claim->key) : NULL;
        if (mount->claim && !mount->is_read_only)
            add_data(cascade, written ? written : mount->claim, all);
    }
}

/* An app's login shows which database it writes to: one of its own release, or that of an operator. */
static void add_data_of_client(const Cascade *cascade, const Object *client, Objects *all)
{
    EACH (name, client->secret_names)
        EACH_OF (other, inventory_users_of(cascade->before, secret_key_beside(cascade->arena, client, *name)))
            if (is_database(*other) || ((*other)->owner->self && (*other)->owner == client->owner))
                add_data_of(cascade, *other, all);
    EACH_POINTER (stored, cascade->before->stored)
        if (is_database(stored) && reads_secret_of(client, stored))
            add_data(cascade, stored, all);
}

/* With no `data` unless some was written with the Secret, and stays. */
static SideEffect loss_of(const Cascade *cascade, const Object *secret)
{
    SideEffect loss = {SECRET_DELETED, .object = secret};
    Objects users = inventory_users_of(cascade->before, secret->key);
    bool is_direct = ANY(user, users, has_data(*user));
    EACH_POINTER (user, users) {
        (is_direct ? add_data_of : add_data_of_client)(cascade, user, &loss.data);
        loss.used_by = loss.used_by || !loss.data.count ? loss.used_by : user;
    }
    loss.conditions = is_direct ? 0 : IF_WRITTEN_WITH_IT;
    return loss;
}

static bool has_unknown_values(const Object *secret)
{
    return ANY(gap, secret->owner->gaps, gap->reason == GAP_VALUES);
}

static Conditions conditions_of_drawing(const Object *secret)
{
    return ANY(key, secret->secret_keys, key->origin == DRAWN) && !has_unknown_values(secret) ? 0 : IF_DRAWN;
}

void note_locked_data(Cascade *cascade, const Steps *steps)
{
    EACH_POINTER (step, *steps) {
        SideEffect loss =
            is_drawn(step->object) && !step->effect ? loss_of(cascade, step->object) : (SideEffect){0};
        if (loss.data.count) {
            step->holds = HOLDS_SECRET;
            step->locked_data = loss.data;
            step->conditions |= loss.conditions | conditions_of_drawing(step->object);
        }
        note_locked_data(cascade, &step->leads_to);
    }
}

static const SecretKey *key_named(const Object *secret, const char *name)
{
    return FIND(key, secret->secret_keys, equal(key->name, name));
}

static bool is_installed_anew(const Cascade *cascade, const Object *live, const Object *later)
{
    const OwnerChange *change = &cascade->changes->items[live->owner->index];
    return change->after != later->owner || is_deleted(cascade, live->owner->self);
}

/* Whether Helm writes the later Secret at all. */
static bool is_written(const Object *live, const Object *later, bool is_install)
{
    HelmActions hooks = (is_install ? AT_INSTALL_HOOKS : AT_UPGRADE_HOOKS) & ~later->owner->disabled_hooks;
    return (is_install || live->owner->upgrade_digest != later->owner->upgrade_digest) &&
           (!later->hook_event || later->deleted_at & hooks);
}

/* Helm renders a chart before it replaces the chart's hooks, so `lookup` still finds one of those. */
static bool describe_new_values(const Cascade *cascade, const Object *later, SideEffect *loss)
{
    const Object *live = loss->object;
    bool is_there = live->hook_event || !is_deleted(cascade, live);
    bool drops_a_key = ANY(key, live->secret_keys, key->origin && !key_named(later, key->name));
    bool is_install = is_installed_anew(cascade, live, later);
    if (!is_written(live, later, is_install))
        return false;
    loss->conditions |= conditions_of_arriving(cascade, later);
    EACH (key, later->secret_keys) {
        const SecretKey *old = key_named(live, key->name);
        bool is_found = is_there && (is_install ? key->is_found_by_install : key->is_found_by_upgrade);
        if (key->origin && (old ? !is_found : drops_a_key)) {
            loss->cause = SECRET_DRAWN_AGAIN;
            if (!is_install && old && old->origin && !old->is_found_by_upgrade && has_unknown_values(live) &&
                has_unknown_values(later))
                loss->conditions |= UNLESS_ALWAYS_GIVEN;
            else
                loss->conditions |= conditions_of_drawing(later) | (old ? 0U : UNLESS_SAME_VALUE);
            return true;
        }
    }
    loss->cause = SECRET_REPLACED;
    loss->conditions |= conditions_of_drawing(live) | UNLESS_SAME_VALUE;
    return ANY(key, live->secret_keys,
               key->origin && key_named(later, key->name) && !key_named(later, key->name)->origin);
}

/* Whether the app reads a Secret that is new to it, and that a chart draws or that is given. */
static bool reads_new_secret(const Cascade *cascade, const SideEffect *loss, bool drawn)
{
    const Object *app = loss->successor;
    EACH_OF (name, app ? app->secret_names : (Words){0}) {
        const Object *secret = inventory_find(cascade->after, secret_key_beside(cascade->arena, app, *name));
        if ((!words_contain(&loss->used_by->secret_names, *name) || equal(*name, loss->object->id.name)) &&
            drawn == (secret && is_drawn(secret)))
            return true;
    }
    return false;
}

static bool describe_dropped(const Cascade *cascade, SideEffect *loss)
{
    const Deletion *step = map_get(&cascade->visited, loss->object->key);
    bool gets_new_one = reads_new_secret(cascade, loss, true);
    loss->conditions |= conditions_of_drawing(loss->object);
    if (!is_deleted(cascade, loss->object)) {
        /* Helm keeps the Secret, but the app takes another to the same data. Under the old values it does so
         * only until the new ones arrive. */
        if (cascade->changes->items[loss->object->owner->index].with_old_values)
            return false;
        loss->cause = SECRET_DRAWN_AGAIN;
        loss->conditions |= gets_new_one ? conditions_of_arriving(cascade, loss->successor) : 0U;
        return gets_new_one && ANY(data, loss->data, inventory_users_of(cascade->after, (*data)->key).count);
    }
    loss->conditions |= step->conditions;
    if (!gets_new_one && reads_new_secret(cascade, loss, false)) {
        loss->cause = SECRET_REPLACED;
        loss->conditions |= UNLESS_SAME_VALUE;
    }
    return true;
}

void add_lost_secret(Cascade *cascade, const Object *live)
{
    const Object *later = live->secret_keys.count ? inventory_find(cascade->after, live->key) : NULL;
    later = later && later->secret_keys.count ? later : NULL;
    SideEffect loss = is_drawn(live) || (later && is_drawn(later)) ? loss_of(cascade, live) : (SideEffect){0};
    if (!loss.data.count)
        return;
    loss.successor = successor_of(cascade, loss.used_by, &(Conditions){0});
    if (later ? describe_new_values(cascade, later, &loss) : describe_dropped(cascade, &loss))
        add_side_effect(cascade, loss);
}

static bool is_of_a_chart(const Cascade *cascade, const Object *app, const char *name)
{
    const Object *secret = inventory_find(cascade->before, secret_key_beside(cascade->arena, app, name));
    return secret && secret->owner->kind == OWNER_RELEASE;
}

/* The Secret that was the user's own is in no chart, so this starts from the app that read it. */
void add_drawn_in_place_of_own(Cascade *cascade, const Object *app)
{
    Arena *arena = cascade->arena;
    SideEffect loss = {SECRET_DRAWN_AGAIN, .used_by = app, .conditions = IF_WRITTEN_WITH_IT};
    loss.successor =
        app->secret_names.count && has_data(app) ? successor_of(cascade, app, &loss.conditions) : NULL;
    if (!loss.successor)
        return;
    const char *const *own =
        FIND(name, app->secret_names,
             !words_contain(&loss.successor->secret_names, *name) && !is_of_a_chart(cascade, app, *name));
    if (!own)
        return;
    EACH (name, loss.successor->secret_names) {
        const char *key = secret_key_beside(arena, loss.successor, *name);
        const Object *secret = inventory_find(cascade->after, key);
        if (secret && is_drawn(secret) && !inventory_users_of(cascade->before, key).count)
            loss.object = secret;
    }
    if (!loss.object)
        return;
    add_data_of(cascade, app, &loss.data);
    REMOVE_IF(data, loss.data, !inventory_users_of(cascade->after, (*data)->key).count);
    if (!loss.data.count)
        return;
    loss.own_secret = *own;
    loss.conditions |= conditions_of_arriving(cascade, loss.successor);
    add_side_effect(cascade, loss);
}

const Object *secret_lost_by_upgrade(Arena *arena, const Inventory *inventory, const Owner *release)
{
    Cascade cascade = {.arena = arena, .before = inventory};
    EACH_POINTER (secret, release->objects)
        if (ANY(key, secret->secret_keys, key->origin && !key->is_found_by_upgrade) &&
            !has_unknown_values(secret) &&
            (!secret->hook_event || secret->deleted_at & AT_UPGRADE_HOOKS & ~release->disabled_hooks) &&
            loss_of(&cascade, secret).data.count)
            return secret;
    return NULL;
}
