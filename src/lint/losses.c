/* What a teardown of each release costs, summed from its children upwards. */
#include <ctype.h>

#include "remguard/lint.h"

static void short_list_add(ShortList *short_list, const char *text, const char *owner)
{
    if (short_list->total < SHORT_LIST_SIZE) {
        short_list->items[short_list->total].text = text;
        short_list->items[short_list->total].owner = owner;
    }
    short_list->total++;
}

static void short_list_merge(ShortList *short_list, const ShortList *other)
{
    size_t shown = LESSER(other->total, SHORT_LIST_SIZE);
    for (size_t i = 0; i < shown; i++)
        short_list_add(short_list, other->items[i].text, other->items[i].owner);
    short_list->total += other->total - shown;
}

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

static const char *cni_evidence(Arena *arena, const LintRelease *node)
{
    if (node->chart && node->chart->cni_daemon_set)
        return arena_format(arena, "%s mounts the CNI folders", node->chart->cni_daemon_set);
    const char *names[] = {node->spec.chart, node->chart ? node->chart->name : "", node->spec.release_name,
                           node->release->name};
    ArenaMark mark = arena_mark(arena);
    size_t i = 0;
    while (i < COUNT_OF(names) && !names_a_cni(arena, names[i]))
        i++;
    arena_rewind(arena, mark);
    return i < COUNT_OF(names) ? arena_format(arena, "%s is the name of a CNI", names[i]) : NULL;
}

static void add_losses(LintRelease *node, bool by_hook)
{
    TeardownLosses *losses = &node->losses;
    EACH (loss, node->chart->losses) {
        if (loss->by_hook != by_hook)
            continue;
        losses->kinds |= loss->kinds & LOSS_ANYTHING;
        ShortList *short_list = loss->kinds == LOSS_SECRETS ? &losses->secrets : &losses->data;
        short_list_add(loss->kinds == LOSS_UNCLEAR ? &losses->unseen : short_list, loss->text, node->key);
    }
}

static void add_chart_losses(Arena *arena, LintRelease *node)
{
    TeardownLosses *losses = &node->losses;
    /* Hooks come first, or a chart's many CRDs would crowd them out of the sample. */
    if (!node->spec.hooks_disabled)
        add_losses(node, true);
    add_losses(node, false);
    EACH (name, node->chart->not_judged)
        short_list_add(&losses->not_judged, *name, node->key);
    /* Such values may turn on a volume. */
    EACH (source, node->unknown_sources)
        short_list_add(&losses->unseen, arena_format(arena, "what the values in %s change", *source),
                       node->key);
}

static void sum_losses(ReleaseSet *set, LintRelease *node)
{
    TeardownLosses *losses = &node->losses;
    const char *cni = cni_evidence(&set->memory, node);
    if (cni)
        short_list_add(&losses->cni, cni, node->key);
    if (node->chart)
        add_chart_losses(&set->memory, node);
    else
        short_list_add(&losses->unseen, node->why_unchecked, node->key);
    EACH (child, node->children) {
        /* The controller doesn't uninstall a suspended release when it is deleted. */
        if ((*child)->spec.suspended)
            continue;
        const TeardownLosses *below = &(*child)->losses;
        losses->kinds |= below->kinds;
        short_list_merge(&losses->data, &below->data);
        short_list_merge(&losses->secrets, &below->secrets);
        short_list_merge(&losses->not_judged, &below->not_judged);
        short_list_merge(&losses->unseen, &below->unseen);
        short_list_merge(&losses->cni, &below->cni);
    }
}

static const LintReleases *children_of(const LintRelease *node)
{
    return &node->children;
}

bool release_set_sum_losses(ReleaseSet *set, Error *error)
{
    EACH (rendering, set->renderings)
        if (!rendering->used)
            return FAIL(error, "--rendered %s: there is no HelmRelease of that name",
                        reference_text(&set->memory, rendering->release.namespace, rendering->release.name));
    LintReleases order = releases_in_post_order(set, &set->nodes, children_of);
    EACH (node, order) {
        if ((*node)->reached && (*node)->chart && (*node)->chart->unreadable)
            return FAIL(error, "%s", (*node)->chart->unreadable);
        sum_losses(set, *node);
    }
    return true;
}

static const char *short_list_text(Arena *arena, const LintRelease *node, const ShortList *short_list,
                                   size_t index)
{
    const char *text = short_list->items[index].text, *owner = short_list->items[index].owner;
    return owner == node->key ? text : arena_format(arena, "child %s: %s", owner, text);
}

void short_list_add_lines(Arena *arena, Words *lines, const LintRelease *node, const ShortList *short_list,
                          const char *prefix)
{
    for (size_t i = 0; i < LESSER(short_list->total, SHORT_LIST_SIZE); i++)
        PUSH_IN(arena, *lines,
                arena_format(arena, "%s%s", prefix, short_list_text(arena, node, short_list, i)));
    if (short_list->total > SHORT_LIST_SIZE)
        PUSH_IN(arena, *lines,
                arena_format(arena, "%sand %zu more", prefix, short_list->total - SHORT_LIST_SIZE));
}

void losses_add_lines(Arena *arena, Words *lines, const LintRelease *node)
{
    short_list_add_lines(arena, lines, node, &node->losses.data, "");
    short_list_add_lines(arena, lines, node, &node->losses.secrets, "");
}

void losses_add_unchecked(Arena *arena, Words *lines, const LintRelease *node)
{
    short_list_add_lines(arena, lines, node, &node->losses.unseen, "not checked: ");
    short_list_add_lines(arena, lines, node, &node->losses.not_judged, "not judged: ");
}

Words losses_lines(Arena *arena, const LintRelease *node)
{
    Words lines = {0};
    losses_add_lines(arena, &lines, node);
    short_list_add_lines(arena, &lines, node, &node->losses.cni, "pod networking: ");
    if (!lines.count && !node->losses.unseen.total)
        PUSH_IN(arena, lines,
                node->losses.not_judged.total ? "nothing, of what could be judged"
                                              : "nothing that an install doesn't bring back");
    losses_add_unchecked(arena, &lines, node);
    return lines;
}
