/* What a teardown of each release costs, summed from its children upwards. */
#include "checks.h"

static void short_list_add(ShortList *short_list, const char *text, const char *object, const char *owner)
{
    if (short_list->total < SHORT_LIST_SIZE) {
        short_list->items[short_list->total].text = text;
        short_list->items[short_list->total].object = object;
        short_list->items[short_list->total].owner = owner;
    }
    short_list->total++;
}

static void short_list_merge(ShortList *short_list, const ShortList *other)
{
    size_t shown = LESSER(other->total, SHORT_LIST_SIZE);
    for (size_t i = 0; i < shown; i++)
        short_list_add(short_list, other->items[i].text, other->items[i].object, other->items[i].owner);
    short_list->total += other->total - shown;
}

static void add_loss(const ReleaseSet *set, const LintRelease *node, const Loss *loss, Occasions at,
                     Losses *losses)
{
    bool is_orphaned = loss->of_dependents && node->spec.orphans && at == AT_UNINSTALL;
    LossKinds kinds = is_orphaned ? 0 : loss->kinds;
    ResourceClass class = loss->group
                              ? classify_resource(&set->resources, loss->group, loss->kind, kinds != 0)
                              : RESOURCE_HOLDS_DATA;
    if (class == RESOURCE_NOT_JUDGED) {
        short_list_add(&losses->not_judged, loss->object, loss->object, node->key);
        losses->has_unjudged_resources = true;
    }
    kinds = !kinds && loss->group ? LOSS_CUSTOM_RESOURCES : kinds;
    if (class != RESOURCE_HOLDS_DATA || !kinds)
        return;
    losses->kinds |= kinds & LOSS_ANYTHING;
    ShortList *short_list = kinds == LOSS_SECRETS ? &losses->secrets : &losses->data;
    short_list_add(kinds == LOSS_UNCLEAR ? &losses->unseen : short_list, loss->text, loss->object, node->key);
}

static Occasions disabled_hooks(const Spec *spec)
{
    return (spec->delete_hooks_disabled ? AT_DELETE_HOOKS : 0U) |
           (spec->install.hooks_disabled ? AT_INSTALL_HOOKS : 0U) |
           (spec->upgrade.hooks_disabled ? AT_UPGRADE_HOOKS : 0U) |
           (spec->rollback_hooks_disabled ? AT_ROLLBACK_HOOKS : 0U);
}

static Losses own_losses(ReleaseSet *set, const LintRelease *node, Occasions occasions,
                         bool changes_namespace)
{
    Losses losses = {0};
    occasions &= ~disabled_hooks(&node->spec);
    /* Hooks come first, or a chart's many CRDs would crowd them out of the sample. */
    for (int by_command = 1; by_command >= 0 && node->chart; by_command--)
        EACH (loss, node->chart->losses) {
            if (loss->by_command != by_command || !(loss->occasions & occasions))
                continue;
            if (changes_namespace && loss->is_unplaced && loss->kinds)
                short_list_add(&losses.left_behind, loss->object, loss->object, node->key);
            else
                add_loss(set, node, loss, loss->occasions & occasions, &losses);
        }
    return losses;
}

Losses losses_at(ReleaseSet *set, const LintRelease *node, Occasions occasions)
{
    return own_losses(set, node, occasions, false);
}

Losses retry_losses(ReleaseSet *set, const LintRelease *node)
{
    return losses_at(set, node,
                     AT_UPGRADE_HOOKS | (node->spec.install.retry_on_failure ? AT_FIRST_UPGRADE : 0U));
}

Losses rollback_losses(ReleaseSet *set, const LintRelease *node)
{
    return losses_at(set, node, AT_ROLLBACK_HOOKS);
}

bool loses_nothing(const Losses *losses)
{
    return !losses->kinds && !losses->cni.total && !losses->unseen.total && !losses->has_unjudged_resources;
}

Advice advice_for(ReleaseSet *set, const LintRelease *node)
{
    Losses by_retry = losses_at(set, node, AT_UPGRADE_HOOKS | AT_FIRST_UPGRADE),
           by_rollback = rollback_losses(set, node);
    return advise_against_remediation(
        &set->memory, &node->spec,
        (Hazards){by_retry.kinds || by_retry.unseen.total, by_rollback.kinds || by_rollback.unseen.total});
}

Losses upgrade_losses(ReleaseSet *set, const LintRelease *earlier, const LintRelease *later)
{
    Losses losses = {0};
    Map remaining = {0};
    EACH (loss, later->chart->losses)
        if (loss->occasions & AT_CLEANUP)
            map_put(&remaining, loss->object, set);
    EACH (loss, earlier->chart->losses)
        if (loss->occasions & AT_DROP && !map_get(&remaining, loss->object))
            add_loss(set, later, loss, AT_CLEANUP, &losses);
    map_free(&remaining);
    return losses;
}

static void add_what_is_not_known(Arena *arena, const LintRelease *node, Losses *losses)
{
    if (node->why_unchecked)
        short_list_add(&losses->unseen, node->why_unchecked, NULL, node->key);
    if (!node->chart)
        return;
    EACH (name, node->chart->rights_not_judged)
        if (!node->spec.delete_hooks_disabled)
            short_list_add(&losses->not_judged, *name, NULL, node->key);
    if (node->unknown_post_rendering)
        short_list_add(&losses->unseen, node->unknown_post_rendering, NULL, node->key);
    /* Such values may turn on a volume. */
    EACH (source, node->unknown_sources)
        short_list_add(&losses->unseen, arena_format(arena, "what the values in %s change", *source), NULL,
                       node->key);
}

static Losses sum_losses(ReleaseSet *set, const LintRelease *node, bool comes_back, bool changes_namespace)
{
    Losses losses = own_losses(
        set, node, AT_UNINSTALL | AT_DELETE_HOOKS | (comes_back ? AT_INSTALL_HOOKS : 0), changes_namespace);
    const char *cni = cni_evidence(&set->memory, node);
    if (cni)
        short_list_add(&losses.cni, cni, NULL, node->key);
    add_what_is_not_known(&set->memory, node, &losses);
    EACH (child, node->children) {
        const Losses *below = comes_back ? &(*child)->losses : (*child)->removal_losses;
        /* The controller doesn't uninstall a suspended release when it is deleted. */
        if (!below || (*child)->kept || (*child)->spec.suspended)
            continue;
        losses.kinds |= below->kinds;
        losses.has_unjudged_resources |= below->has_unjudged_resources;
        short_list_merge(&losses.data, &below->data);
        short_list_merge(&losses.secrets, &below->secrets);
        short_list_merge(&losses.not_judged, &below->not_judged);
        short_list_merge(&losses.unseen, &below->unseen);
        short_list_merge(&losses.cni, &below->cni);
    }
    return losses;
}

Losses namespace_change_losses(ReleaseSet *set, const LintRelease *node)
{
    return sum_losses(set, node, true, true);
}

bool release_set_sum_losses(ReleaseSet *set, Error *error)
{
    EACH (rendering, set->renderings)
        if (!rendering->used && !set->is_earlier)
            return FAIL(error, "--rendered %s: there is no HelmRelease of that name",
                        reference_text(&set->memory, rendering->release.namespace, rendering->release.name));
    LintReleases order = releases_in_post_order(set, &set->nodes, children_of);
    EACH (node, order) {
        if ((*node)->reached && (*node)->chart && (*node)->chart->unreadable)
            return FAIL(error, "%s", (*node)->chart->unreadable);
        (*node)->losses = sum_losses(set, *node, true, false);
        if (set->is_earlier) {
            (*node)->removal_losses = ARENA_NEW(&set->memory, Losses, 1);
            *(*node)->removal_losses = sum_losses(set, *node, false, false);
        }
    }
    return true;
}
