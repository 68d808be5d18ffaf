/* Makes a release and its chart an owner, for a repository and for a cluster alike. */
#include <ctype.h>

#include "remguard/charts/chart.h"

/* The CNI's name must end the name, but for words that say nothing: "cilium-policies" is no CNI. */
static bool names_a_cni(Arena *arena, const char *name)
{
    static const char cnis[] = "cni cilium calico tigera flannel canal antrea kubeovn multus kindnet "
                               "weavenet kube-ovn kube-router weave-net ovn-kubernetes aws-node";
    Words words = words_split(arena, name, "-_./");
    for (size_t i = words.count; i-- > 0;) {
        const char *word = words.items[i];
        if (is_one_of(word, cnis) ||
            (i && is_one_of(arena_format(arena, "%s-%s", words.items[i - 1], word), cnis)))
            return true;
        if (!isdigit((unsigned char)word[*word == 'v']) &&
            !is_one_of(word, "chart oci helm release plugin plugins operator system agent node prod main"))
            break;
    }
    return false;
}

/* Why the release is taken for a cluster's pod network, or NULL. */
static const char *cni_evidence(Arena *arena, const Release *release, const Chart *chart)
{
    if (chart && chart->cni_daemon_set)
        return arena_format(arena, "%s mounts the CNI folders", chart->cni_daemon_set);
    const char *names[] = {release->spec.chart, chart ? chart->name : "", release->spec.release_name,
                           release->name};
    SCOPED_ARENA scratch = {0};
    const char **cni = FIND_ROW(name, names, names_a_cni(&scratch, *name));
    return cni ? arena_format(arena, "%s is the name of a CNI", *cni) : NULL;
}

void owner_add_gap(Arena *arena, Owner *owner, Gap gap)
{
    gap.subject = owner->self->id;
    gap.owner = owner;
    if (gap.detail)
        PUSH_IN(arena, owner->gaps, gap);
}

HookEffect *owner_add_hook(Arena *arena, Owner *owner, const HookEffect *in_chart, ObjectId id)
{
    HookEffect effect = *in_chart;
    effect.hook = ARENA_COPY(arena, (Object){.id = id,
                                             .key = object_key(arena, owner->remote, id),
                                             .remote = owner->remote,
                                             .place = owner->self->place,
                                             .marks = owner->self->marks & MARK_OUT_OF_SCOPE,
                                             .hook_event = in_chart->hook->hook_event,
                                             .owner = owner});
    PUSH_IN(arena, owner->hooks, effect);
    return &LAST(owner->hooks);
}

void owner_set_release(Arena *arena, Owner *owner, const Release *release, const Spec *spec,
                       const Chart *chart)
{
    owner->decoded = release;
    owner->chart = chart;
    owner->is_built = chart != NULL;
    owner->cni = cni_evidence(arena, release, chart);
    owner->is_suspended = spec->suspended;
    owner->uninstalls_failed_upgrade = policy_uninstalls(&spec->upgrade);
    owner->orphans = spec->orphans;
    owner->may_be_torn_down = can_be_torn_down(spec);
    owner->spares_adopted = spec->spares_adopted;
    owner->disabled_hooks = (spec->delete_hooks_disabled ? AT_DELETE_HOOKS : 0U) |
                            (spec->install.hooks_disabled ? AT_INSTALL_HOOKS : 0U) |
                            (spec->upgrade.hooks_disabled ? AT_UPGRADE_HOOKS : 0U) |
                            (spec->rollback_hooks_disabled ? AT_ROLLBACK_HOOKS : 0U);
    EACH_OF (gap, chart ? chart->gaps : (Gaps){0})
        owner_add_gap(arena, owner, *gap);
}
