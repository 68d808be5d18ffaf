/* Whether a release is a cluster's pod network. */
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

const char *cni_evidence(Arena *arena, const Release *release, const Chart *chart)
{
    if (chart && chart->cni_daemon_set)
        return arena_format(arena, "%s mounts the CNI folders", chart->cni_daemon_set);
    const char *names[] = {release->spec.chart, chart ? chart->name : "", release->spec.release_name,
                           release->name};
    ArenaMark mark = arena_mark(arena);
    size_t i = 0;
    while (i < COUNT_OF(names) && !names_a_cni(arena, names[i]))
        i++;
    arena_rewind(arena, mark);
    return i < COUNT_OF(names) ? arena_format(arena, "%s is the name of a CNI", names[i]) : NULL;
}
