/* What a teardown of each release costs, summed from its children upwards. */
#include <ctype.h>

#include "remguard/lint.h"

static void sample_add(Sample *sample, const char *text, const char *owner)
{
    if (sample->total < SAMPLE_SIZE) {
        sample->items[sample->total].text = text;
        sample->items[sample->total].owner = owner;
    }
    sample->total++;
}

static void sample_merge(Sample *sample, const Sample *other)
{
    size_t shown = LESSER(other->total, SAMPLE_SIZE);
    for (size_t i = 0; i < shown; i++)
        sample_add(sample, other->items[i].text, other->items[i].owner);
    sample->total += other->total - shown;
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

static const char *cni_sign(Arena *arena, const Node *node)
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

static void weigh_losses(Node *node, bool by_hook)
{
    Stakes *stakes = &node->stakes;
    EACH (loss, node->chart->losses) {
        if (loss->by_hook != by_hook)
            continue;
        stakes->kinds |= loss->kinds & LOSS_ANYTHING;
        Sample *sample = loss->kinds == LOSS_SECRETS ? &stakes->secrets : &stakes->grave;
        sample_add(loss->kinds == LOSS_UNCLEAR ? &stakes->unseen : sample, loss->text, node->key);
    }
}

static void weigh_chart(Node *node)
{
    Stakes *stakes = &node->stakes;
    /* Hooks come first, or a chart's many CRDs would crowd them out of the sample. */
    if (!node->spec.hooks_disabled)
        weigh_losses(node, true);
    weigh_losses(node, false);
    EACH (name, node->chart->not_judged)
        sample_add(&stakes->not_judged, *name, node->key);
}

static void weigh(Estate *estate, Node *node)
{
    Stakes *stakes = &node->stakes;
    const char *cni = cni_sign(&estate->memory, node);
    if (cni)
        sample_add(&stakes->cni, cni, node->key);
    if (node->chart)
        weigh_chart(node);
    else
        sample_add(&stakes->unseen, node->why_unseen, node->key);
    EACH (child, node->children) {
        /* The controller doesn't uninstall a suspended release when it is deleted. */
        if ((*child)->spec.suspended)
            continue;
        const Stakes *below = &(*child)->stakes;
        stakes->kinds |= below->kinds;
        sample_merge(&stakes->grave, &below->grave);
        sample_merge(&stakes->secrets, &below->secrets);
        sample_merge(&stakes->not_judged, &below->not_judged);
        sample_merge(&stakes->unseen, &below->unseen);
        sample_merge(&stakes->cni, &below->cni);
    }
}

static const Nodes *children_of(const Node *node)
{
    return &node->children;
}

bool estate_weigh(Estate *estate, Error *error)
{
    EACH (rendering, estate->renderings)
        if (!rendering->used)
            return FAIL(
                error, "--rendered %s: there is no HelmRelease of that name",
                reference_text(&estate->memory, rendering->release.namespace, rendering->release.name));
    Nodes order = nodes_in_post_order(estate, &estate->nodes, children_of);
    EACH (node, order) {
        if ((*node)->reached && (*node)->chart && (*node)->chart->unreadable)
            return FAIL(error, "%s", (*node)->chart->unreadable);
        weigh(estate, *node);
    }
    return true;
}

static const char *sample_text(Arena *arena, const Node *node, const Sample *sample, size_t index)
{
    const char *text = sample->items[index].text, *owner = sample->items[index].owner;
    return owner == node->key ? text : arena_format(arena, "child %s: %s", owner, text);
}

void sample_add_lines(Arena *arena, Words *lines, const Node *node, const Sample *sample, const char *prefix)
{
    for (size_t i = 0; i < LESSER(sample->total, SAMPLE_SIZE); i++)
        PUSH_IN(arena, *lines, arena_format(arena, "%s%s", prefix, sample_text(arena, node, sample, i)));
    if (sample->total > SAMPLE_SIZE)
        PUSH_IN(arena, *lines, arena_format(arena, "%sand %zu more", prefix, sample->total - SAMPLE_SIZE));
}

void stakes_add_losses(Arena *arena, Words *lines, const Node *node)
{
    sample_add_lines(arena, lines, node, &node->stakes.grave, "");
    sample_add_lines(arena, lines, node, &node->stakes.secrets, "");
}

void stakes_add_doubts(Arena *arena, Words *lines, const Node *node)
{
    sample_add_lines(arena, lines, node, &node->stakes.unseen, "not checked: ");
    sample_add_lines(arena, lines, node, &node->stakes.not_judged, "not judged: ");
}

Words stakes_lines(Arena *arena, const Node *node)
{
    Words lines = {0};
    stakes_add_losses(arena, &lines, node);
    sample_add_lines(arena, &lines, node, &node->stakes.cni, "pod networking: ");
    if (!lines.count && !node->stakes.unseen.total)
        PUSH_IN(arena, lines,
                node->stakes.not_judged.total ? "nothing, of what could be judged"
                                              : "nothing that an install doesn't bring back");
    stakes_add_doubts(arena, &lines, node);
    return lines;
}
