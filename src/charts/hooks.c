/* Hooks that run a pod: what they run, and what their roles allow. */
#include "chart_reader.h"

static LossKinds role_deletes(const ChartReader *reader, const cJSON *role)
{
    LossKinds kinds = tree_member(role, "aggregationRule") ? LOSS_UNCLEAR : 0;
    EACH_CHILD (rule, tree_member(role, "rules")) {
        if (!ANY_CHILD(verb, tree_member(rule, "verbs"),
                       is_one_of(tree_text(verb, ""), "delete deletecollection *")))
            continue;
        EACH_CHILD (group, tree_member(rule, "apiGroups"))
            EACH_CHILD (resource, tree_member(rule, "resources"))
                kinds |= loss_of_permission(reader->resources, tree_text(group, ""), tree_text(resource, ""));
    }
    return kinds;
}

static Deleted scripts_delete(const ChartReader *reader, const cJSON *config_map)
{
    Deleted deleted = {0};
    EACH_CHILD (file, tree_member(config_map, "data"))
        if (file->string &&
            (ends_with(file->string, "sh") || after(tree_text(file, ""), "#!") || !strchr(file->string, '.')))
            script_deletes(&reader->chart->arena, reader->resources, tree_text(file, ""), &deleted);
    deleted.kinds &= ~(LossKinds)LOSS_UNREAD;
    return deleted;
}

static void add_deleted(Arena *arena, Deleted *all, const Deleted *more)
{
    all->kinds |= more->kinds;
    PUSH_ALL_IN(arena, all->targets, more->targets);
}

static void note_deleter(ChartReader *reader, const char *label, Deleted deleted)
{
    Deleted *known = map_entry(&reader->scratch, &reader->deleters, label, sizeof *known);
    add_deleted(&reader->scratch, known, &deleted);
}

static void note_binding(ChartReader *reader, const cJSON *binding, bool cluster_wide)
{
    Arena *arena = &reader->scratch;
    const char *role =
        arena_format(arena, "%s/%s", tree_text(binding, "roleRef.kind"), tree_text(binding, "roleRef.name"));
    EACH_CHILD (subject, tree_member(binding, "subjects")) {
        const char *name = tree_text(subject, "name");
        Words parts = words_split(arena, name, ":");
        Binding bound = {
            .role = role, .cluster_wide = cluster_wide, .namespace = parts.count > 2 ? parts.items[2] : ""};
        if (equal(tree_text(subject, "kind"), "ServiceAccount")) {
            bound.account = arena_text(arena, name);
            bound.namespace = arena_text(arena, tree_text(subject, "namespace"));
        } else if (after(name, "system:serviceaccount:") && parts.count == 4) {
            bound.account = parts.items[3];
        } else if (!after(name, "system:serviceaccounts")) {
            continue;
        }
        PUSH_IN(arena, reader->bindings, bound);
    }
}

static void note_hook(ChartReader *reader, const cJSON *object, const char *label, HookEvents events)
{
    Arena *arena = &reader->scratch;
    const cJSON *pod =
        tree_at(object, equal(tree_text(object, "kind"), "Pod") ? "spec" : "spec.template.spec");
    if (!pod || !events.actions)
        return;
    const char *account =
        tree_text(pod, tree_member(pod, "serviceAccountName") ? "serviceAccountName" : "serviceAccount");
    Object *self =
        ARENA_COPY(&reader->chart->arena,
                   (Object){.id = manifest_id(&reader->chart->arena, object), .hook_event = events.event});
    Hook hook = {.object = self,
                 .label = arena_format(arena, "%s hook %s", events.event, label),
                 .actions = events.actions,
                 .account = *account ? arena_text(arena, account) : "default",
                 .namespace = arena_text(arena, object_namespace(object))};
    EACH_CHILD (container, tree_member(pod, "initContainers"))
        container_deletes(&reader->chart->arena, reader->resources, container, &hook.runs);
    EACH_CHILD (container, tree_member(pod, "containers"))
        container_deletes(&reader->chart->arena, reader->resources, container, &hook.runs);
    EACH_CHILD (volume, tree_member(pod, "volumes")) {
        PUSH_FORMAT(arena, hook.config_maps, "ConfigMap/%s", tree_text(volume, "configMap.name"));
        const cJSON *claim = tree_member(volume, "persistentVolumeClaim");
        if (claim && !cJSON_IsTrue(tree_member(claim, "readOnly")))
            hook.claim = arena_text(arena, tree_text(claim, "claimName"));
    }
    PUSH_IN(arena, reader->hooks, hook);
}

static void note_account(ChartReader *reader, const cJSON *account, const char *label, HookEvents events)
{
    note_deleter(reader, label, (Deleted){0});
    if (events.is_hook)
        PUSH_IN(&reader->scratch, reader->hook_accounts, arena_text(&reader->scratch, object_name(account)));
}

void hooks_note(ChartReader *reader, const cJSON *object, const char *label, HookEvents events)
{
    const char *kind = tree_text(object, "kind");
    if (is_one_of(kind, "Role ClusterRole"))
        note_deleter(reader, label, (Deleted){.kinds = role_deletes(reader, object)});
    else if (equal(kind, "ServiceAccount"))
        note_account(reader, object, label, events);
    else if (equal(kind, "ConfigMap"))
        note_deleter(reader, label, scripts_delete(reader, object));
    else if (is_one_of(kind, "RoleBinding ClusterRoleBinding"))
        note_binding(reader, object, equal(kind, "ClusterRoleBinding"));
    else
        note_hook(reader, object, label, events);
}

/* LOSS_UNCLEAR for a role that is neither in the chart nor one of Kubernetes' own. */
static LossKinds allowed_by(const ChartReader *reader, const Binding *binding)
{
    const Deleted *known = map_get(&reader->deleters, binding->role);
    LossKinds kinds = LOSS_UNCLEAR;
    if (known)
        kinds = known->kinds;
    else if (equal(binding->role, "ClusterRole/cluster-admin"))
        kinds = LOSS_ANYTHING;
    else if (is_one_of(binding->role, "ClusterRole/admin ClusterRole/edit"))
        kinds = LOSS_VOLUMES | LOSS_SECRETS;
    else if (equal(binding->role, "ClusterRole/view") ||
             after(binding->role, "ClusterRole/system:auth-delegator"))
        kinds = 0;
    return binding->cluster_wide ? kinds : kinds & ~(LossKinds)LOSS_CRDS;
}

static bool binds(const Binding *binding, const Hook *hook)
{
    return (!binding->account || equal(binding->account, hook->account)) &&
           (!*binding->namespace || !*hook->namespace || equal(binding->namespace, hook->namespace));
}

static void add_effect(const ChartReader *reader, const Hook *hook, HookEffect effect)
{
    Chart *chart = reader->chart;
    effect.has_own_account = words_contain(&reader->hook_accounts, hook->account);
    if ((effect.kinds || effect.targets.count) && effect.actions)
        PUSH_IN(&chart->arena, chart->effects, effect);
}

/* Install and upgrade hooks have broad rights to set things up, so their roles prove nothing. */
static HelmActions judged_by_role(const Hook *hook)
{
    return hook->actions &
           (hook->actions & (AT_INSTALL_HOOKS | AT_UPGRADE_HOOKS) ? AT_DELETE_HOOKS
                                                                  : AT_DELETE_HOOKS | AT_ROLLBACK_HOOKS);
}

/* Adds what the hook's roles allow beyond `told`. Returns whether the chart shows all the hook's rights. */
static bool judge_roles(ChartReader *reader, const Hook *hook, LossKinds told)
{
    Chart *chart = reader->chart;
    Arena *arena = &chart->arena;
    bool bound = false, all_known = true;
    EACH (binding, reader->bindings) {
        if (!binds(binding, hook))
            continue;
        LossKinds allowed = allowed_by(reader, binding);
        add_effect(reader, hook,
                   (HookEffect){hook->object, allowed & LOSS_ANYTHING & ~told, judged_by_role(hook),
                                .role = arena_text(arena, binding->role)});
        if (allowed & LOSS_UNCLEAR)
            chart_add_gap(chart, GAP_RIGHTS, hook->actions & AT_DELETE_HOOKS,
                          arena_format(arena, "%s of %s", binding->role, hook->label));
        told |= allowed;
        bound = true;
        all_known &= !(allowed & LOSS_UNCLEAR);
    }
    const char *account = arena_format(&reader->scratch, "ServiceAccount/%s", hook->account);
    if (!bound && !equal(hook->account, "default") && !map_get(&reader->deleters, account))
        chart_add_gap(chart, GAP_RIGHTS, hook->actions & AT_DELETE_HOOKS,
                      arena_format(arena, "the rights of %s, which runs %s", account, hook->label));
    return bound && all_known;
}

/* Says what keeps a hook from being called harmless. */
static void add_doubt(Chart *chart, const Hook *hook, HelmActions actions, const char *doubt)
{
    chart_add_gap(chart, GAP_HOOK, actions, arena_format(&chart->arena, "%s %s", hook->label, doubt));
}

/* Broad rights are no evidence against an upgrade hook, but narrow rights prove it harmless. */
static HelmActions unnamed_deletions_count_at(const ChartReader *reader, const Hook *hook)
{
    bool is_cleared = ANY(binding, reader->bindings, binds(binding, hook)) &&
                      !ANY(binding, reader->bindings,
                           binds(binding, hook) && allowed_by(reader, binding) & ~(LossKinds)LOSS_SECRETS);
    return judged_by_role(hook) | (is_cleared ? 0U : AT_UPGRADE_HOOKS | AT_ROLLBACK_HOOKS);
}

void hook_judge(ChartReader *reader, const Hook *hook)
{
    Chart *chart = reader->chart;
    Deleted by_commands = hook->runs;
    EACH (name, hook->config_maps) {
        const Deleted *scripted = map_get(&reader->deleters, *name);
        if (scripted)
            add_deleted(&chart->arena, &by_commands, scripted);
    }
    LossKinds runs = by_commands.kinds;
    /* An install or upgrade hook that deletes a Secret does so to make a new one. */
    LossKinds deleted = runs & LOSS_ANYTHING;
    add_effect(reader, hook,
               (HookEffect){hook->object, deleted,
                            deleted == LOSS_SECRETS ? judged_by_role(hook) : hook->actions,
                            .targets = by_commands.targets});
    bool is_understood = !(runs & (LOSS_UNCLEAR | LOSS_UNREAD));
    HelmActions settled = 0;
    if (!is_understood && judged_by_role(hook) && judge_roles(reader, hook, runs))
        settled = judged_by_role(hook);
    if (runs & LOSS_UNCLEAR)
        add_doubt(chart, hook, hook->actions & ~settled & unnamed_deletions_count_at(reader, hook),
                  "deletes something that its command doesn't name");
    if (runs & LOSS_UNREAD && hook->claim)
        add_doubt(chart, hook, hook->actions & AT_DELETE_HOOKS,
                  arena_format(&reader->scratch, "runs a program that can empty PersistentVolumeClaim/%s",
                               hook->claim));
    Object **set = FIND(object, chart->objects, (*object)->marks & MARK_CLAIMS_GO_WITH_IT);
    if (set && runs & LOSS_STATEFUL_SETS)
        add_doubt(chart, hook, hook->actions,
                  arena_format(&reader->scratch,
                               "deletes a StatefulSet, and StatefulSet/%s takes its claims with it",
                               (*set)->id.name));
}
