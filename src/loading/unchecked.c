/* What a change touches and can't be seen. Any of it could delete data. */
#include "remguard/loading/loading.h"

typedef struct {
    Arena *arena;
    const Comparison *comparison;
    ClusterPair pair;
    Gaps *gaps;
} Search;

static void add(const Search *search, const Object *self, GapReason reason, const char *detail)
{
    const BuiltCluster *cluster = search->pair.later ? search->pair.later : search->pair.earlier;
    PUSH_IN(search->arena, *search->gaps,
            (Gap){reason, detail, self->id, cluster->name, .owner = self->as_owner, .place = self->place,
                  .is_touched = true});
}

static const char *changed_doubt(const LintRelease *release, const LintRelease *other, bool is_later)
{
    EACH (file, release->chart->doubted_files) {
        uint64_t own = template_digest(release->templates, *file),
                 of_other = template_digest(other->templates, *file);
        bool is_new = own && !of_other;
        if (!(is_later && is_new) &&
            (own != of_other || (is_later && !words_contain(&other->chart->doubted_files, *file))))
            return *file;
    }
    return NULL;
}

static const char *unseen_in_release(Arena *arena, const LintRelease *earlier, const LintRelease *later)
{
    const ReleaseInputs *before = &earlier->inputs, *now = &later->inputs;
    if (!before->all || !now->all || later->is_left_unrendered)
        return NULL;
    bool has_new_chart = !equal(before->chart, now->chart),
         has_new_secret = before->hidden_values != now->hidden_values;
    const char *what = has_new_chart || !equal(before->files, now->files) ? "its chart changes"
                       : has_new_secret || before->hidden_sources != now->hidden_sources ||
                               !equal(before->values, now->values)
                           ? "its values change"
                       : earlier->chart && !later->chart ? "it no longer renders"
                                                         : NULL;
    const char *why = later->why_unchecked ? later->why_unchecked : earlier->why_unchecked;
    if (!what || why)
        return what ? arena_format(arena, "%s, and %s%s", what,
                                   later->why_unchecked ? "" : "before the change ", why)
                    : NULL;
    if (has_new_chart && now->is_stand_in && equal(before->files, now->files))
        return "its chart changes, and one folder stands for both versions; add --fetch in its place";
    if (before->hidden_sources != now->hidden_sources) {
        const Words *names = later->unknown_sources.count >= earlier->unknown_sources.count
                                 ? &later->unknown_sources
                                 : &earlier->unknown_sources;
        return arena_format(
            arena,
            "its values in %s change, and are encrypted or not in the repository; compare them by hand",
            words_prose(arena, names, names->count));
    }
    const char *file = changed_doubt(earlier, later, false);
    file = file ? file : changed_doubt(later, earlier, true);
    if (!file && has_new_secret && later->chart->doubted_files.count)
        file = later->chart->doubted_files.items[0];
    return file ? arena_format(arena,
                               "%s, and %s may hold data under values or a cluster that are not known; give "
                               "them with --var, or compare by hand",
                               what, file)
                : NULL;
}

static const cJSON *source_spec(Arena *arena, const BuiltCluster *cluster, const Owner *owner)
{
    SourceReference source =
        source_reference(tree_at(owner->manifest, "spec.sourceRef"), owner->self->id.namespace);
    return tree_member(built_find(arena, cluster, source.kind, source.object), "spec");
}

static bool differ_in(Arena *arena, const cJSON *a, const cJSON *b, const char *fields)
{
    Words names = words_split(arena, fields, " ");
    EACH (name, names)
        if (!tree_equal(tree_member(a, *name), tree_member(b, *name)))
            return true;
    return false;
}

static const char *why_not_built(const Owner *owner)
{
    EACH (gap, owner->gaps)
        if (gap->reason == GAP_BUILD || gap->reason == GAP_RESOURCE_SET)
            return gap->detail;
    return owner->failures.count ? owner->failures.items[0] : NULL;
}

static bool has_new_provider(const Search *search, const Owner *set)
{
    const Inventory *sides[] = {&search->pair.earlier->inventory, &search->pair.later->inventory};
    for (size_t side = 0; side < COUNT_OF(sides); side++)
        EACH (owner, sides[side]->owners)
            EACH (object, (*owner)->objects) {
                if (!equal((*object)->id.kind, "ResourceSetInputProvider") ||
                    !equal((*object)->id.namespace, set->self->id.namespace))
                    continue;
                const Object *other = inventory_find(sides[1 - side], (*object)->key);
                if (!other ||
                    !tree_equal(tree_member(other->tree, "spec"), tree_member((*object)->tree, "spec")))
                    return true;
            }
    return false;
}

static bool has_new_secret_name(const Search *search, const Owner *earlier)
{
    EACH (object, earlier->objects) {
        const cJSON *tree = earlier->forces ? (*object)->tree : tree_member((*object)->tree, "metadata");
        if ((strstr((*object)->key, "${") || earlier->forces) && (*object)->holding.holds &&
            digest_of_secret_variables(search->arena, search->pair.earlier, earlier->manifest, tree) !=
                digest_of_secret_variables(search->arena, search->pair.later, earlier->later->manifest, tree))
            return true;
    }
    return false;
}

static const char *unseen_in_build(const Search *search, const Owner *earlier, Owner *later)
{
    Arena *arena = search->arena;
    const cJSON *before = tree_member(earlier->manifest, "spec"), *now = tree_member(later->manifest, "spec");
    bool has_new_source =
        differ_in(arena, source_spec(arena, search->pair.earlier, earlier),
                  source_spec(arena, search->pair.later, later), "url ref bucketName prefix");
    bool builds_otherwise =
        has_new_source || earlier->files_digest != later->files_digest ||
        differ_in(arena, before, now,
                  "path sourceRef patches components targetNamespace namePrefix nameSuffix postBuild "
                  "inputs inputsFrom inputStrategy resources resourcesTemplate steps") ||
        (tree_member(now, "inputsFrom") && has_new_provider(search, later));
    later->is_touched = builds_otherwise;
    const char *why = why_not_built(later) ? why_not_built(later) : why_not_built(earlier);
    /* A build that the change breaks fails the run, and one that it repairs is compared with an older commit.
     */
    if (why && (!earlier->failures.count != !later->failures.count) && !earlier->remote_bases.count)
        return NULL;
    if (why && builds_otherwise)
        return arena_format(arena, "%s changes, and %s", has_new_source ? "its source" : "what it applies",
                            why);
    if (has_new_source && later->source_stands_in)
        return "its source changes, and one folder stands for both revisions; run git fetch --tags in that "
               "folder";
    EACH (base, earlier->remote_bases)
        if (!words_contain(&later->remote_bases, *base))
            return arena_format(arena, "its remote base %s is changed or removed; add --fetch",
                                failure_masked(arena, *base));
    return has_new_secret_name(search, earlier) ? "a Secret's variable changes, on which the name or the "
                                                  "spec of an object depends; compare it by hand"
                                                : NULL;
}

/* Its policy could not be read, so it is no release of the set. */
static void check_unread_releases(const Search *search, const Owner *earlier)
{
    EACH (live, earlier->objects) {
        const Object *wanted = owner_find(earlier->later, (*live)->key);
        if (wanted && wanted->tree && wanted->holding.holds == HOLDS_OBJECTS &&
            (!wanted->as_owner || !(*live)->as_owner) && !(wanted->marks & MARK_OUT_OF_SCOPE) &&
            !earlier->later->failures.count &&
            !tree_equal(tree_member((*live)->tree, "spec"), tree_member(wanted->tree, "spec")))
            add(search, wanted, GAP_VARIABLE,
                "it changes, and its policy is encrypted or depends on a variable; add --var NAME=VALUE");
    }
}

static void check_owner(const Search *search, const Owner *earlier)
{
    Owner *later = earlier->later;
    if (earlier->kind != OWNER_RELEASE)
        check_unread_releases(search, earlier);
    if (earlier->kind == OWNER_FOLDER)
        return;
    const char *unseen = earlier->kind == OWNER_RELEASE
                             ? unseen_in_release(search->arena, earlier->release, later->release)
                             : unseen_in_build(search, earlier, later);
    bool is_asked = earlier->kind == OWNER_RELEASE
                        ? later->release->selected
                        : !(later->self->marks & MARK_OUT_OF_SCOPE) || later->is_in_scope;
    if (unseen && is_asked && !later->changed_target)
        add(search, later->self, earlier->kind == OWNER_RELEASE ? GAP_CHART : GAP_BUILD, unseen);
}

Gaps unchecked_by_comparison(const Comparison *comparison)
{
    Gaps gaps = {0};
    EACH (pair, comparison->clusters) {
        Search search = {comparison->options.runner.arena, comparison, *pair, &gaps};
        EACH (owner, pair->earlier->inventory.owners)
            if ((*owner)->later && pair->later && !pair->earlier->is_not_applied)
                check_owner(&search, *owner);
    }
    add_unchecked_files(comparison, &gaps);
    return gaps;
}
