/* What a release loses, in sentences. */
#include "remguard/wording/wording.h"

/* The first few of a list that may be as long as a family is large. */
typedef struct {
    Words first;
    size_t total;
} Sample;

/* Counts one more, and returns whether its text is wanted. */
static bool sample_takes(Sample *sample)
{
    return sample->total++ < MOST_LISTED;
}

static void add_sample_lines(Arena *arena, Words *lines, const Sample *sample, const char *prefix)
{
    EACH (text, sample->first)
        PUSH_FORMAT(arena, *lines, "%s%s", prefix, *text);
    if (sample->total > MOST_LISTED)
        PUSH_FORMAT(arena, *lines, "%sand %zu more", prefix, sample->total - MOST_LISTED);
}

static const char *sample_prose(Arena *arena, Sample *sample)
{
    if (sample->total > MOST_LISTED)
        PUSH_FORMAT(arena, sample->first, "%zu more", sample->total - MOST_LISTED);
    return words_prose(arena, &sample->first, sample->first.count);
}

const char *loss_names(Arena *arena, LossKinds kinds)
{
    static const char *const names[] = {"volumes",          "CRDs",   "namespaces", "other HelmReleases",
                                        "custom resources", "Secrets"};
    Words named = {0};
    for (size_t bit = 0; bit < COUNT_OF(names); bit++)
        if (kinds & 1U << bit)
            PUSH_IN(arena, named, names[bit]);
    return words_prose(arena, &named, named.count);
}

/* NULL unless the owner is another release than the one that these deletions are about. */
static const char *child_name(Arena *arena, const Deletions *deletions, const Owner *owner)
{
    const Deletion *first = deletions->firsts.items[0];
    const Owner *subject = is_uninstall(first) ? first->object->as_owner : first->object->owner;
    bool is_child = owner && owner->kind == OWNER_RELEASE && subject->self &&
                    !equal(owner->self->key, subject->self->key);
    return is_child ? reference_text(arena, owner->self->id.namespace, owner->self->id.name) : NULL;
}

static const char *line_of(Arena *arena, const Deletions *deletions, const Owner *owner, const char *text)
{
    const char *child = child_name(arena, deletions, owner);
    return child ? arena_format(arena, "child %s: %s", child, text) : text;
}

static const char *name_of(Arena *arena, const Deletions *deletions, const Owner *owner, const char *text)
{
    const char *child = child_name(arena, deletions, owner);
    return child ? arena_format(arena, "%s of its child %s", text, child) : text;
}

static const char *label_of(Arena *arena, const Object *object)
{
    return arena_format(arena, "%s/%s", object->id.kind, object->id.name);
}

const char *effect_text(Arena *arena, const HookEffect *effect)
{
    if (!effect->kinds)
        return arena_format(arena, "%s hook %s deletes what its command selects", effect->hook->hook_event,
                            label_of(arena, effect->hook));
    return arena_format(arena, "%s hook %s %s %s (by %s%s)", effect->hook->hook_event,
                        label_of(arena, effect->hook), effect->role ? "may delete" : "deletes",
                        loss_names(arena, effect->kinds), effect->role ? "its role, " : "the command it runs",
                        or_else(effect->role, ""));
}

static const char *ground_of(Arena *arena, const Deletion *step)
{
    const Object *object = step->object;
    bool is_of_both = object->deleted_at & AT_INSTALL_HOOKS && object->deleted_at & AT_UPGRADE_HOOKS;
    if (step->locked_data.count)
        return arena_format(arena, "has a value that its chart %s, and %s stays, written with the old one",
                            step->conditions & IF_DRAWN ? "may draw" : "draws",
                            label_of(arena, step->locked_data.items[0]));
    if (step->cause == DELETED_WITH_NAMESPACE || step->cause == DELETED_WITH_CRD)
        return arena_format(arena, "goes with %s", label_of(arena, step->because->object));
    if (step->cause == DELETED_WITH_STORAGE)
        return arena_format(arena, "has its volume on %s", label_of(arena, step->because->object));
    if (object->hook_event)
        return arena_format(
            arena, "is %s %s hook, which Helm deletes and makes anew each time, whatever its resource-policy",
            is_of_both ? "an" : "a", is_of_both ? "install and upgrade" : object->hook_event);
    if (step->cause == DELETED_BY_UPGRADE && object->deleted_at & AT_FIRST_UPGRADE)
        return "is rendered only for an install, so an upgrade deletes it";
    if (object->holding.declares_storage && !step->keeps_dependents)
        return "declares storage, and such a custom resource's volumes usually go with it";
    static const char *const grounds[DATA_CLASS_COUNT] = {
        [HOLDS_CLAIMS] = "has its claims deleted with it (whenDeleted: Delete)",
        [HOLDS_NAMESPACE] = "goes with all that is in it",
        [HOLDS_DEFINITION] = "goes with all its objects"};
    if (grounds[step->holds])
        return grounds[step->holds];
    return is_built_in_group(object->id.group) ? "has no helm.sh/resource-policy: keep" : "holds data";
}

/* A StatefulSet stands for its claims, which are in no chart. */
static LossKinds listed_loss(const Deletion *step)
{
    if (step->holds == HOLDS_CLAIMS)
        return step->leads_to.count ? LOSS_VOLUMES : 0;
    return step->because && step->because->holds == HOLDS_CLAIMS ? 0 : step_loses(step);
}

/* NULL for what a release's storage only serves, which is no part of its family. */
static const Owner *listed_owner(const Deletion *step)
{
    return step->cause == DELETED_WITH_STORAGE ? NULL : step->object->owner;
}

static const char *sentence_of(Arena *arena, const Deletions *deletions, const Deletion *step)
{
    return line_of(
        arena, deletions, listed_owner(step),
        step->effect ? effect_text(arena, step->effect)
                     : arena_format(arena, "%s %s%s", label_of(arena, step->object), ground_of(arena, step),
                                    step->is_retained ? "; its volume is retained, but the release starts "
                                                        "empty until kubectl remguard rebind gives that back"
                                                      : ""));
}

static const char *object_of(Arena *arena, const Deletions *deletions, const Deletion *step)
{
    const char *label = label_of(arena, step->object);
    if (is_loss_in_place(step))
        label = arena_format(arena, "the data of %s", label);
    if (step->effect)
        label = arena_format(arena, "%s, by its %s hook %s", loss_names(arena, step->effect->kinds),
                             step->object->hook_event, label);
    return name_of(arena, deletions, listed_owner(step), label);
}

static Sample sample_of_losses(Arena *arena, const Deletions *deletions, bool of_secrets,
                               const char *(*text_of)(Arena *, const Deletions *, const Deletion *))
{
    Sample sample = {0};
    EACH (step, deletions->steps)
        if (listed_loss(*step) && (listed_loss(*step) == LOSS_SECRETS) == of_secrets && sample_takes(&sample))
            PUSH_IN(arena, sample.first, text_of(arena, deletions, *step));
    return sample;
}

Words deleted_lines(Arena *arena, const Deletions *deletions)
{
    Words lines = {0};
    Sample data = sample_of_losses(arena, deletions, false, sentence_of),
           secrets = sample_of_losses(arena, deletions, true, sentence_of);
    add_sample_lines(arena, &lines, &data, "");
    add_sample_lines(arena, &lines, &secrets, "");
    return lines;
}

const char *deleted_objects(Arena *arena, const Deletions *deletions)
{
    Sample sample = sample_of_losses(arena, deletions, deletions_lose(deletions) == LOSS_SECRETS, object_of);
    return sample_prose(arena, &sample);
}

static Sample sample_left_behind(Arena *arena, const Deletions *deletions)
{
    Sample sample = {0};
    EACH (object, deletions->left_behind)
        if (sample_takes(&sample))
            PUSH_IN(arena, sample.first, label_of(arena, *object));
    return sample;
}

const char *left_behind_objects(Arena *arena, const Deletions *deletions)
{
    Sample sample = sample_left_behind(arena, deletions);
    return sample_prose(arena, &sample);
}

void add_cni_lines(Arena *arena, Words *lines, const Deletions *deletions, const char *prefix)
{
    Sample sample = {0};
    EACH (step, deletions->steps) {
        const Owner *release = (*step)->object->as_owner;
        if (removes_cni(*step) && sample_takes(&sample))
            PUSH_IN(arena, sample.first, line_of(arena, deletions, release, release->cni));
    }
    add_sample_lines(arena, lines, &sample, prefix);
}

bool add_unchecked_lines(Arena *arena, Words *lines, const Deletions *deletions, bool with_missing_charts)
{
    Sample sample = {0};
    EACH (gap, deletions->gaps)
        if ((with_missing_charts || gap->reason != GAP_CHART) && sample_takes(&sample))
            PUSH_IN(arena, sample.first, line_of(arena, deletions, gap->owner, gap->detail));
    EACH_POINTER (step, deletions->steps)
        if (step->holds == HOLDS_UNKNOWN && sample_takes(&sample))
            PUSH_IN(arena, sample.first,
                    line_of(arena, deletions, step->object->owner, label_of(arena, step->object)));
    add_sample_lines(arena, lines, &sample, "not checked: ");
    return sample.total > 0;
}

static const Object *drawn_secret_in(const Deletions *deletions)
{
    Deletion **found = FIND(step, deletions->steps,
                            !(*step)->effect && is_drawn((*step)->object) &&
                                (!(*step)->object->hook_event || is_drawn_anew((*step)->object)));
    return found ? (*found)->object : NULL;
}

const char *harmless_text(Arena *arena, const Deletions *deletions)
{
    const Object *secret = drawn_secret_in(deletions);
    return secret
               ? arena_format(arena, "by its chart, no data is deleted, but %s may lose its generated value",
                              label_of(arena, secret))
               : "by its chart, only time is lost";
}

Words uninstall_lines(Arena *arena, const Deletions *deletions)
{
    Words lines = deleted_lines(arena, deletions), unchecked = {0};
    Sample left_behind = sample_left_behind(arena, deletions);
    add_cni_lines(arena, &lines, deletions, "pod networking: ");
    add_sample_lines(arena, &lines, &left_behind, "not deleted, but left in the old namespace: ");
    add_unchecked_lines(arena, &unchecked, deletions, true);
    if (!lines.count && !deletions_have_gap(deletions))
        PUSH_IN(arena, lines,
                unchecked.count              ? "nothing, of what could be checked"
                : drawn_secret_in(deletions) ? harmless_text(arena, deletions)
                                             : "nothing that an install doesn't bring back");
    PUSH_ALL_IN(arena, lines, unchecked);
    return lines;
}
