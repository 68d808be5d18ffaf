/* Loads what differs between two revisions, and then more of both for as long as a cascade needs it. */
#include "remguard/change/change.h"

static void mark_untouched_in(ReleaseSet *set, const ReleaseSet *other)
{
    Map digests = {0};
    EACH (release, other->releases)
        if ((*release)->inputs.all)
            map_put(&digests, (*release)->inputs.all, *release);
    EACH (release, set->releases)
        (*release)->is_untouched = (*release)->inputs.all && map_get(&digests, (*release)->inputs.all);
    map_free(&digests);
}

void mark_untouched_releases(ReleaseSet *earlier, ReleaseSet *later)
{
    mark_untouched_in(earlier, later);
    mark_untouched_in(later, earlier);
}

static void leave_unrendered(Loaded *loaded, const WantedObjects *wanted)
{
    EACH (entry, loaded->set.releases) {
        LintRelease *release = *entry;
        const char *cluster = release->cluster->name;
        release->is_left_unrendered = release->is_untouched && !release->inputs.is_always_rendered;
        EACH (object, *wanted)
            if (!*object->kind && (!object->cluster || (cluster && equal(object->cluster, cluster))))
                release->is_left_unrendered = false;
    }
}

static bool fail_at(const Revision *revision, Arena *arena, Error *error)
{
    return FAIL(error, "at %s: %s", revision->name, arena_text(arena, error->text));
}

static bool load_both(const Comparison *comparison, const WantedObjects *wanted, Error *error)
{
    Loaded *earlier = comparison->earlier, *later = comparison->later;
    const LoadOptions *options = &comparison->options;
    Arena *arena = options->runner.arena;
    const Revision *base = options->commits->base;
    LoadOptions then = options_at(options, base);
    then.holdovers = comparison->earlier_holdovers;
    LoadOptions now = options->commits->merged ? options_at(options, options->commits->merged) : *options;
    load_builds(later, &now);
    load_builds(earlier, &then);
    if (options->builds_on_demand)
        repositories_build_differences(&earlier->repositories, &later->repositories, wanted);
    bool is_read = load_releases(later, error);
    /* The later one's error is told first, but both must be whole to be freed. */
    Error of_earlier;
    if (!load_releases(earlier, &of_earlier) && is_read)
        return *error = of_earlier, fail_at(base, arena, error);
    if (!is_read)
        return false;
    mark_untouched_releases(&earlier->set, &later->set);
    if (options->builds_on_demand) {
        leave_unrendered(earlier, wanted);
        leave_unrendered(later, wanted);
    }
    if (!load_charts(later, error))
        return false;
    if (!load_charts(earlier, error))
        return fail_at(base, arena, error);
    /* Charts have told of more children. */
    mark_untouched_releases(&earlier->set, &later->set);
    return true;
}

typedef struct {
    const Comparison *comparison;
    WantedObjects *wanted;
    Map asked;
    bool needs_more;
} Needs;

static void need(Needs *needs, const char *cluster, const char *kind, const char *name)
{
    const Comparison *comparison = needs->comparison;
    Arena *arena = comparison->options.runner.arena;
    const char *key = arena_format(arena, "%s\n%s/%s", cluster ? cluster : "", kind, name);
    if (map_get(&needs->asked, key))
        return;
    map_put(&needs->asked, key, needs);
    Wanted wanted = {cluster ? arena_text(arena, cluster) : NULL, arena_text(arena, kind),
                     arena_text(arena, name), true};
    PUSH_IN(arena, *needs->wanted, wanted);
    needs->needs_more =
        needs->needs_more || !*kind || repositories_have_put_off(&comparison->earlier->repositories, &wanted);
}

/* Another owner may apply it too, a class may retain it, and it may take others along. */
static void need_for_steps(Needs *needs, const char *cluster, const Steps *steps)
{
    EACH (step, *steps) {
        const Object *object = (*step)->object;
        const Owner *owner = object->as_owner;
        if ((*step)->holds == HOLDS_NAMESPACE || (*step)->holds == HOLDS_DEFINITION ||
            (owner && (owner->is_put_off || (owner->release && owner->release->is_left_unrendered))))
            need(needs, cluster, "", "");
        need(needs, cluster, object->id.kind, object->id.name);
        if (object->volume)
            need(needs, cluster, "PersistentVolume", object->volume);
        if (object->storage_class)
            need(needs, cluster,
                 equal(object->id.kind, "VolumeSnapshot") ? "VolumeSnapshotClass" : "storage.k8s.io/",
                 object->storage_class);
        else if ((*step)->holds >= HOLDS_VOLUME)
            need(needs, cluster, "is-default-class", "");
        need_for_steps(needs, cluster, &(*step)->leads_to);
    }
}

static bool is_same_controller(const Controller *a, const Controller *b)
{
    return a->version == b->version && a->default_to_retry == b->default_to_retry &&
           a->helm3_defaults == b->helm3_defaults && a->kustomize_version == b->kustomize_version &&
           a->strict_variables == b->strict_variables;
}

/* A schema tells what the API server refuses. */
static void need_definitions(Needs *needs, const BuiltCluster *cluster)
{
    EACH (owner, cluster->inventory.owners) {
        const Owner *later = (*owner)->later;
        for (size_t i = 0; later && i < later->objects.count; i++) {
            const Object *wanted = later->objects.items[i],
                         *live = inventory_find(&cluster->inventory, wanted->key);
            if (live && wanted->tree && !is_built_in_group(live->id.group) &&
                ((*owner)->forces || later->forces || (live->marks | wanted->marks) & MARK_FORCED) &&
                !tree_equal(tree_member(live->tree, "spec"), tree_member(wanted->tree, "spec")))
                need(needs, cluster->name, "CustomResourceDefinition", live->id.kind);
        }
    }
}

static void need_for_children(Needs *needs, ReleaseSet *set)
{
    EACH (entry, set->releases) {
        const LintRelease *release = *entry;
        SourceReferences references =
            release->depth
                ? references_of_release(&set->arena, release->cluster, release->decoded, release->namespace)
                : (SourceReferences){0};
        EACH (reference, references)
            if (!built_find(&set->arena, release->cluster, reference->kind, reference->object))
                need(needs, release->cluster->name, reference->kind, reference->object.name);
    }
}

static bool is_used(Arena *arena, const BuiltCluster *cluster, SourceReference reference)
{
    EACH (owner, cluster->inventory.owners) {
        const LintRelease *release = (*owner)->release;
        SourceReferences references =
            release ? references_of_release(arena, cluster, release->decoded, release->namespace)
                    : references_of_kustomization(arena, (*owner)->manifest,
                                                  object_namespace((*owner)->manifest));
        if (references_contain(&references, reference))
            return true;
    }
    return false;
}

static bool may_be_for_a_release(Arena *arena, ClusterPair pair, SourceReference reference)
{
    const cJSON *object = built_find(arena, pair.earlier, reference.kind, reference.object);
    bool is_for_one = tree_member(object, "spec");
    EACH_CHILD (entry, tree_member(object, tree_member(object, "data") ? "data" : "stringData"))
        is_for_one |= entry->string && strstr(entry->string, "values");
    return is_for_one;
}

static void need_users_of_inputs(Needs *needs, ClusterPair pair)
{
    const JobRunner *runner = &needs->comparison->options.runner;
    const char *cluster = pair.earlier->name;
    SourceReferences changed = inputs_changed_by_charts(runner->arena, pair);
    EACH (input, changed) {
        bool is_source = !is_one_of(input->kind, "ConfigMap Secret");
        need(needs, cluster, is_source ? input->kind : "valuesFrom", input->object.name);
        need(needs, cluster, is_source ? input->kind : "substituteFrom", input->object.name);
    }
    /* What no known release uses may be for the child of a remote chart. */
    changed = runner->may_fetch ? changed_inputs(runner->arena, pair) : (SourceReferences){0};
    EACH (input, changed)
        if (may_be_for_a_release(runner->arena, pair, *input) &&
            !is_used(runner->arena, pair.earlier, *input))
            need(needs, cluster, "", "");
}

static void find_needs(Needs *needs)
{
    const Comparison *comparison = needs->comparison;
    EACH (pair, comparison->clusters) {
        const ClusterChange *change = &comparison->changes.items[pair - comparison->clusters.items];
        bool is_one_cluster =
            is_a_cluster(pair->earlier) && pair->later && equal(pair->earlier->name, pair->later->name);
        need_for_steps(needs, is_one_cluster ? pair->earlier->name : NULL, &change->firsts);
        need_definitions(needs, pair->earlier);
        if (is_one_cluster)
            need_users_of_inputs(needs, *pair);
        if (is_one_cluster && !is_same_controller(&pair->earlier->controller, &pair->later->controller))
            need(needs, pair->earlier->name, "", "");
    }
    need_for_children(needs, &comparison->earlier->set);
    need_for_children(needs, &comparison->later->set);
}

bool comparison_load(Comparison *comparison, Error *error)
{
    WantedObjects wanted = {0};
    Needs needs = {.comparison = comparison, .wanted = &wanted};
    bool ok = true;
    while ((ok = load_both(comparison, &wanted, error))) {
        compare_revisions(comparison);
        needs.needs_more = false;
        if (comparison->options.builds_on_demand)
            find_needs(&needs);
        if (!needs.needs_more)
            break;
        loaded_free(comparison->earlier);
        loaded_free(comparison->later);
        *comparison->earlier = *comparison->later = (Loaded){0};
    }
    map_free(&needs.asked);
    return ok;
}
