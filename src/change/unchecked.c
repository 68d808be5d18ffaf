/* An owner whose inputs differ must be built from those very inputs on both sides. Otherwise it has a gap. */
#include "comparison.h"
#include "remguard/flux/substitute.h"

typedef struct {
    Arena *arena;
    const Comparison *comparison;
    ClusterPair pair;
    Gaps *gaps;
    SourceReferences changed; /* inputs, and the Namespaces that go */
    SourceReferences changed_by_charts;
    Map *touched; /* the keys of the owners whose inputs differ */
} Search;

/* What else a Kustomization or a ResourceSet says can't change which objects it has. */
#define HARMLESS_FIELDS                                                                                      \
    "interval retryInterval timeout wait healthChecks healthCheckExprs dependsOn suspend prune "             \
    "deletionPolicy commonMetadata images serviceAccountName decryption"

static void add(const Search *search, const Object *self, GapReason reason, const char *detail)
{
    PUSH_IN(search->arena, *search->gaps,
            (Gap){reason, detail, self->id, search->pair.later->name, .owner = self->as_owner,
                  .place = self->place, .is_touched = true});
}

const char *why_not_built(const Owner *owner)
{
    EACH (gap, owner->gaps)
        if (gap->reason == GAP_BUILD || gap->reason == GAP_RESOURCE_SET || gap->reason == GAP_CHART)
            return gap->detail;
    return owner->failures.count ? owner->failures.items[0] : NULL;
}

static bool has_new_spec(const cJSON *a, const cJSON *b)
{
    return digest_of_fields(tree_member(a, "spec"), HARMLESS_FIELDS) !=
           digest_of_fields(tree_member(b, "spec"), HARMLESS_FIELDS);
}

/* A changed object or chart that an owner which is not built may refer to, or NULL. */
static const char *changed_mention(const Search *search, const Owner *owner)
{
    Arena *arena = search->arena;
    const Commits *commits = search->comparison->options.commits;
    EACH (input, search->changed)
        if (patterns_match(&owner->mentions, input->kind, input->object.name))
            return source_text(arena, *input);
    for (size_t i = 0; owner->mentions.count && i < commits->changed_files.count; i++)
        for (const char *folder = commits->changed_files.items[i]; !equal(folder, commits->git.root);
             folder = path_folder(arena, folder))
            if (is_chart_folder(arena, path_in_copy(arena, commits->base, folder)) &&
                patterns_match(&owner->mentions, "chart", arena_format(arena, "*%s", path_base(folder))))
                return arena_format(arena, "the chart %s", path_below(folder, commits->git.root));
    return NULL;
}

SourceRevision revision_of(const Owner *owner)
{
    return owner->release ? owner->release->inputs.revision : owner->revision;
}

bool is_new_revision(SourceRevision earlier, SourceRevision later)
{
    return earlier.ref && later.ref &&
           (!equal(earlier.ref, later.ref) || !equal(earlier.address, later.address));
}

static const char *unseen_in_source(Arena *arena, SourceRevision earlier, SourceRevision later)
{
    if (earlier.ref && later.ref && earlier.additions != later.additions)
        return "what its source includes, or its recurseSubmodules, changes; compare those files by hand";
    if (!is_new_revision(earlier, later))
        return NULL;
    if (equal(earlier.folder, later.folder) && !equal(earlier.address, later.address))
        return "its source moves to another address, whose files are not at hand; compare them by hand";
    const char *why = later.unresolved ? later.unresolved : earlier.unresolved;
    return why ? arena_format(arena, "its source changes, and %s", why) : NULL;
}

/* The first of a Kustomization's source, its variables and its target that is in the list, or NULL. */
static const char *changed_input(const Search *search, const SourceReferences *changed, const Object *self)
{
    SourceReferences references = references_of_kustomization(search->arena, self->tree, self->id.namespace);
    PUSH_IN(search->arena, references,
            (SourceReference){"Namespace", {"", tree_text(self->tree, "spec.targetNamespace")}});
    EACH (reference, references)
        if (references_contain(changed, *reference))
            return source_text(search->arena, *reference);
    return NULL;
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
                if (!other || has_new_spec(other->tree, (*object)->tree) ||
                    !tree_equal(tree_at(other->tree, "metadata.labels"),
                                tree_at((*object)->tree, "metadata.labels")))
                    return true;
            }
    return false;
}

static bool has_new_variable(const Search *search, const Owner *earlier, const Owner *later,
                             const cJSON *tree)
{
    return digest_of_secret_variables(search->arena, search->pair.earlier, earlier->manifest, tree) !=
           digest_of_secret_variables(search->arena, search->pair.later, later->manifest, tree);
}

/* The paths at which a new value could destroy data. */
static Words paths_at_risk(Arena *arena, const Object *object)
{
    const KindInfo *kind = object->holding.kind;
    Words paths = words_split(arena,
                              object->holding.holds && object->owner->forces ? "metadata spec"
                              : object->marks & MARK_CLAIMS_GO_WHEN_SCALED
                                  ? "spec.replicas spec.ordinals spec.persistentVolumeClaimRetentionPolicy"
                              : object->holding.is_destroying ? kind->destroys_anew
                                                              : "",
                              " ");
    EACH_OF (group, alternatives_of(arena, object->holding.is_destroying ? kind->destroyed_if : NULL))
        EACH (condition, *group)
            PUSH_IN(arena, paths, condition->path);
    EACH (entry, object->entries)
        if (object->holding.holds)
            words_add_once(arena, &paths, entry->list);
    for (size_t i = 0; kind && i < COUNT_OF(kind->scales); i++)
        if (kind->scales[i].path && meets_any(object->tree, kind->scales[i].only_if, true))
            PUSH_IN(arena, paths, kind->scales[i].path);
    return paths;
}

static bool has_new_secret_name(const Search *search, const Owner *earlier, const Owner *later)
{
    bool has_new_from_chart = changed_input(search, &search->changed_by_charts, earlier->self);
    EACH (object, earlier->objects) {
        Words paths = paths_at_risk(search->arena, *object);
        bool has_variable = (*object)->holding.holds && strstr((*object)->key, "${");
        if (has_variable)
            PUSH_IN(search->arena, paths, "metadata");
        if ((has_variable && has_new_from_chart) ||
            ANY(path, paths, has_new_variable(search, earlier, later, tree_at((*object)->tree, *path))))
            return true;
        const char *mounted = mounts_with_variables(search->arena, *object);
        if (*mounted &&
            (has_new_from_chart || has_new_variable(search, earlier, later, cJSON_CreateString(mounted))))
            return true;
    }
    return false;
}

static const char *unseen_in_remote_bases(const Search *search, const Owner *earlier, const Owner *later,
                                          const char *input)
{
    bool is_edited =
        input || earlier->remote_edits != later->remote_edits ||
        !tree_equal(tree_at(earlier->manifest, "spec.postBuild"), tree_at(later->manifest, "spec.postBuild"));
    EACH (base, earlier->remote_bases)
        if (is_edited || !words_contain(&later->remote_bases, *base))
            return arena_format(search->arena,
                                "its remote base %s is changed, removed or built otherwise; add --fetch",
                                failure_masked(search->arena, *base));
    return NULL;
}

static const char *unseen_in_build(const Search *search, const Owner *earlier, const Owner *later)
{
    Arena *arena = search->arena;
    SourceReference sources[] = {
        source_reference(tree_at(earlier->manifest, "spec.sourceRef"), earlier->self->id.namespace),
        source_reference(tree_at(later->manifest, "spec.sourceRef"), later->self->id.namespace)};
    bool has_new_source = digest_of_reference(arena, search->pair.earlier, sources[0]) !=
                          digest_of_reference(arena, search->pair.later, sources[1]);
    bool is_touched = has_new_source || earlier->files_digest != later->files_digest ||
                      has_new_spec(earlier->manifest, later->manifest) ||
                      (tree_at(later->manifest, "spec.inputsFrom") && has_new_provider(search, later));
    if (is_touched)
        map_put(search->touched, later->self->key, search->touched);
    const char *why = why_not_built(later) ? why_not_built(later) : why_not_built(earlier);
    /* A build that the change breaks fails the run, and one that it repairs is compared with an older commit.
     */
    if (why && (!earlier->failures.count != !later->failures.count) && !earlier->may_build_for_flux)
        return NULL;
    if (why && is_touched)
        return arena_format(arena, "%s changes, and %s", has_new_source ? "its source" : "what it applies",
                            why);
    const char *input = changed_input(search, &search->changed, earlier->self);
    if (why && (input || (input = changed_mention(search, earlier))))
        return arena_format(arena, "it may use %s, which changes or goes, and %s", input, why);
    if (has_new_secret_name(search, earlier, later))
        return "a variable of a Secret or of a chart changes, on which the name or the spec of an object "
               "depends; compare it by hand";
    return unseen_in_remote_bases(search, earlier, later, input);
}

/* A release whose policy could not be read, or an owner that a chart renders. */
static void check_unfollowed_owners(const Search *search, const Owner *earlier, const Owner *later)
{
    EACH (live, earlier->objects) {
        const Object *wanted = owner_find(later, (*live)->key);
        if (!wanted || !wanted->tree || wanted->holding.holds != HOLDS_OBJECTS ||
            (wanted->as_owner && (*live)->as_owner) || wanted->marks & MARK_OUT_OF_SCOPE ||
            later->failures.count)
            continue;
        bool is_changed = has_new_spec((*live)->tree, wanted->tree);
        if (earlier->kind != OWNER_RELEASE && is_changed)
            add(search, wanted, GAP_VARIABLE,
                "it changes, and its policy is encrypted or depends on a variable; add --var NAME=VALUE");
        if (earlier->kind == OWNER_RELEASE && (is_changed || changed_input(search, &search->changed, wanted)))
            add(search, wanted, GAP_BUILD,
                "it or its inputs change, and a chart renders it, so what it applies is not built; compare "
                "that by hand");
    }
}

/* A child has been rendered with what its parent renders. A single value of a Secret is mostly a random
 * password. */
static const char *unseen_around_release(const Search *search, const LintRelease *release)
{
    Arena *arena = search->arena;
    const Release *decoded = release->decoded;
    SourceReference target = {"Namespace", {"", target_namespace_of(release)}};
    if (!release->chart && !equal(target.object.name, release->namespace) &&
        references_contain(&search->changed, target))
        return arena_format(arena, "its target %s goes, and %s", source_text(arena, target),
                            release->why_unchecked);
    if (release->depth || !search->changed_by_charts.count)
        return NULL;
    SourceReferences inputs = references_of_release(arena, release->cluster, decoded, release->namespace);
    REMOVE_IF(reference, inputs, equal(reference->kind, "Secret"));
    EACH_CHILD (reference, tree_member(decoded->whole_spec, "valuesFrom"))
        if (!tree_member(reference, "targetPath"))
            PUSH_IN(arena, inputs, source_reference(reference, release->namespace));
    Words variables = {0};
    find_variables(arena, decoded->spec_without_guesses ? decoded->spec_without_guesses : decoded->whole_spec,
                   &variables);
    const cJSON *applier = variables.count && decoded->object ? decoded->object->owner->manifest : NULL;
    SourceReferences all = references_of_kustomization(arena, applier, object_namespace(applier));
    EACH (reference, all)
        if (equal(reference->kind, "ConfigMap"))
            PUSH_IN(arena, inputs, *reference);
    EACH (input, inputs)
        if (references_contain(&search->changed_by_charts, *input))
            return arena_format(arena,
                                "it uses %s, which a chart renders and which changes; compare that by hand",
                                source_text(arena, *input));
    return NULL;
}

static void check_owner(const Search *search, const OwnerChange *change)
{
    const Owner *earlier = change->before, *later = change->after;
    check_unfollowed_owners(search, earlier, later);
    if (earlier->kind == OWNER_FOLDER)
        return;
    const char *in_source = unseen_in_source(search->arena, revision_of(earlier), revision_of(later));
    const char *unseen = earlier->kind == OWNER_RELEASE
                             ? unseen_in_release(search->arena, earlier->release, later->release)
                             : unseen_in_build(search, earlier, later);
    if (!unseen && earlier->kind == OWNER_RELEASE)
        unseen = unseen_around_release(search, later->release);
    bool is_asked = earlier->kind == OWNER_RELEASE
                        ? later->release->selected
                        : !(later->self->marks & MARK_OUT_OF_SCOPE) || later->is_in_scope;
    if (in_source && is_asked)
        add(search, later->self, GAP_SOURCE, in_source);
    else if (unseen && is_asked && !change->changed_target)
        add(search, later->self, earlier->kind == OWNER_RELEASE ? GAP_CHART : GAP_BUILD, unseen);
}

static bool holds_values(const Search *search, SourceReference input)
{
    const BuiltCluster *cluster = search->pair.earlier;
    const cJSON *object = built_find(search->arena, cluster, input.kind, input.object);
    bool holds = tree_member(tree_member(object, "data"), "values.yaml") ||
                 tree_member(tree_member(object, "stringData"), "values.yaml");
    EACH (owner, cluster->inventory.owners)
        EACH_CHILD (reference, (*owner)->release
                                   ? tree_member((*owner)->release->decoded->whole_spec, "valuesFrom")
                                   : NULL)
            holds |= object && references_contain(&(SourceReferences){&input, 1, 0},
                                                  source_reference(reference, (*owner)->self->id.namespace));
    return holds;
}

/* A chart that is not at hand may make a release that takes its values from its own namespace. */
static void check_unseen_children(const Search *search, SourceReference input)
{
    EACH (change, search->pair.owners) {
        const LintRelease *release = change->after ? change->after->release : NULL;
        if (!release || release->chart || release->is_left_unrendered || !release->selected ||
            !equal(target_namespace_of(release), input.object.namespace))
            continue;
        if (holds_values(search, input))
            add(search, change->after->self, GAP_CHART,
                arena_format(search->arena, "a child of it may use the values in %s, which change, and %s",
                             source_text(search->arena, input), release->why_unchecked));
        return;
    }
}

/* What plain lint says of an owner that the change touches is shown too, but decides nothing. */
static void add_untouched_gaps(const Search *search, Gaps *untouched)
{
    const BuiltCluster *cluster = search->pair.later;
    EACH (gap, cluster->gaps) {
        const Object *self = inventory_find(&cluster->inventory, object_key(search->arena, "", gap->subject));
        const LintRelease *release = self && self->as_owner ? self->as_owner->release : NULL;
        if (equal(gap->subject.kind, "GitRepository") ||
            (release ? !release->is_untouched : self && map_get(search->touched, self->key)))
            PUSH_IN(search->arena, *untouched, *gap);
    }
}

static void add_namespaces(Arena *arena, const Steps *steps, SourceReferences *gone)
{
    EACH (step, *steps) {
        if ((*step)->holds == HOLDS_NAMESPACE)
            PUSH_IN(arena, *gone, (SourceReference){"Namespace", {"", (*step)->object->id.name}});
        add_namespaces(arena, &(*step)->leads_to, gone);
    }
}

void account_for_owners(const Comparison *comparison, Account *account, Gaps *untouched)
{
    Arena *arena = comparison->options.runner.arena;
    EACH (pair, comparison->clusters) {
        if (!pair->later)
            continue;
        Map touched = {0};
        SourceReferences written = changed_references(arena, pair->earlier, pair->later);
        Search search = {
            arena, comparison, *pair, &account->gaps, {0}, inputs_changed_by_charts(arena, pair), &touched};
        PUSH_ALL_IN(arena, search.changed, written);
        PUSH_ALL_IN(arena, search.changed, search.changed_by_charts);
        add_namespaces(arena, &comparison->deletions.items[pair - comparison->clusters.items].firsts,
                       &search.changed);
        size_t known = account->gaps.count;
        EACH (change, pair->owners)
            if (change->after && !pair->earlier->is_not_applied)
                check_owner(&search, change);
        EACH (input, written)
            if (account->gaps.count == known && !pair->earlier->is_not_applied)
                check_unseen_children(&search, *input);
        add_untouched_gaps(&search, untouched);
        map_free(&touched);
    }
}
