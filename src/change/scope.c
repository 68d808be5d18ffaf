/* When what was loaded is not enough. A part of a cluster can only prove that its inventory stays the same,
 * so any other verdict comes from the whole cluster. */
#include "comparison.h"
#include "remguard/programs/cache.h"

/* All that a deletion or a finding can depend on. */
static Words facts_of(Arena *arena, const BuiltCluster *cluster)
{
    const Controller *controller = &cluster->controller;
    Words facts = {0};
    PUSH_FORMAT(arena, facts, "%ld %ld %d %d %d", controller->version, controller->kustomize_version,
                controller->default_to_retry, controller->helm3_defaults, controller->strict_variables);
    PUSH_ALL_IN(arena, facts, cluster->api_list);
    EACH (entry, cluster->inventory.owners) {
        const Owner *owner = *entry;
        const char *key = owner->self ? owner->self->key : "";
        const Release *release = owner->release ? owner->release->decoded : NULL;
        if (owner->self && !owner->prunes && !release)
            PUSH_FORMAT(arena, facts, "%s doesn't prune %d", key, owner->deletes_with_itself);
        if (release)
            PUSH_FORMAT(arena, facts, "%s %llx %s %d", key,
                        (unsigned long long)digest_of_fields(
                            release->whole_spec, "values valuesFrom chart chartRef postRenderers interval"),
                        release->ignored_rules, owner->cni != NULL);
        EACH (each, owner->objects) {
            const Object *object = *each;
            if (is_drawn(object))
                PUSH_FORMAT(arena, facts, "%s is drawn under %llx", object->key,
                            ALL(value, object->secret_keys, !value->origin || value->is_found_by_upgrade)
                                ? 0
                                : (unsigned long long)owner->upgrade_digest);
            if (!object->holding.holds && !object->holding.kind)
                continue;
            if (object->destruction)
                PUSH_FORMAT(arena, facts, "%s destroys %s", object->key, object->destruction);
            if (object->copied_secret && object->holding.holds)
                PUSH_FORMAT(arena, facts, "%s copies %s", object->key, object->copied_secret);
            if (object->holding.declares_storage)
                PUSH_FORMAT(arena, facts, "%s declares storage", object->key);
            EACH (listed, object->entries)
                PUSH_FORMAT(arena, facts, "%s has %s %llx", object->key, listed->name,
                            (unsigned long long)digest_of_fields(listed->selectors, ""));
            bool is_forced =
                (owner->forces || object->marks & MARK_FORCED) && object->holding.holds != HOLDS_OBJECTS;
            PUSH_FORMAT(
                arena, facts, "%s %s %d %x %x %s %s %zu %lld %llx", key, object->key, object->holding.holds,
                object->marks, object->deleted_at, object->storage_class ? object->storage_class : "",
                object->volume ? object->volume : "", object->claims.count, (long long)object->first_ordinal,
                is_forced ? (unsigned long long)digest_of_fields(object->tree, "") : 0);
        }
        EACH (effect, owner->hooks)
            PUSH_FORMAT(arena, facts, "%s %s %x %x", key, effect->hook->key, effect->kinds, effect->actions);
    }
    return facts;
}

static bool lacks_any(const Words *facts, const Words *others)
{
    Map known = {0};
    bool lacks = false;
    EACH (fact, *facts)
        map_put(&known, *fact, &known);
    EACH (fact, *others)
        lacks |= !map_get(&known, *fact);
    map_free(&known);
    return lacks;
}

/* Any chart may render what copies it. */
static bool drops_a_secret(Arena *arena, const ClusterPair *pair)
{
    return pair->later &&
           ANY(owner, pair->earlier->inventory.owners,
               ANY(maker, (*owner)->objects,
                   (*maker)->made_secret &&
                       !inventory_secret_maker(&pair->later->inventory,
                                               secret_key_beside(arena, *maker, (*maker)->made_secret))));
}

static bool may_have_charts(const Comparison *comparison)
{
    const LoadOptions *options = &comparison->options;
    Arena *arena = options->runner.arena;
    return options->runner.may_fetch || options->charts.count || options->chart_roots.count ||
           options->sources.count || comparison->earlier->repositories.has_charts ||
           comparison->later->repositories.has_charts || path_is_directory(cache_folder(arena, "charts"));
}

/* Children and what charts render may refer to, or be referred to by, any object of the cluster. */
static bool charts_reach_further(const Comparison *comparison, const ClusterPair *pair)
{
    SourceReferences changed = inputs_changed_by_charts(comparison->options.runner.arena, pair);
    EACH (input, changed)
        if (repositories_put_off_user(&comparison->earlier->repositories, input->kind, input->object.name))
            return true;
    return ANY(change, pair->owners,
               change->before->release && (change->before->release->children.count ||
                                           (change->after && change->after->release->children.count)));
}

bool is_named_by_f(const LoadOptions *options, const char *real)
{
    EACH (given, options->files) {
        const char *folder = path_real(options->runner.arena, *given);
        if (folder && path_below(real, folder))
            return true;
    }
    return false;
}

static bool has_left_anything_out(const Loaded *loaded)
{
    return ANY(release, loaded->set.releases, (*release)->is_left_unrendered) ||
           loaded->repositories.put_off.count;
}

bool widen_reach(Comparison *comparison)
{
    const LoadOptions *options = &comparison->options;
    Arena *arena = options->runner.arena;
    Reach *reach = options->reach;
    bool is_narrowed = !is_named_by_f(options, options->commits->git.root), has_change_in_scope = false;
    bool loads_more = false, reports_more = false;
    /* A chart may make a Kustomization or a release that reads any file. */
    bool needs_all_charts = false;
    EACH (path, options->commits->changed_files) {
        bool is_unbuilt = may_be_read_unbuilt(comparison, *path),
             is_in_scope = is_narrowed && is_named_by_f(options, *path);
        needs_all_charts |= is_unbuilt;
        has_change_in_scope |= is_in_scope;
        reports_more |= is_unbuilt && is_in_scope && reach_widen(arena, reach, NULL, REPORTS_ALL);
    }
    EACH (pair, comparison->clusters) {
        bool is_one_cluster =
            is_a_cluster(pair->earlier) && pair->later && equal(pair->earlier->name, pair->later->name);
        const BuiltCluster *cluster = is_one_cluster ? pair->earlier : NULL;
        Words before = facts_of(arena, pair->earlier),
              now = pair->later ? facts_of(arena, pair->later) : (Words){0};
        const ClusterChange *found = &comparison->deletions.items[pair - comparison->clusters.items];
        bool loses = found->firsts.count || found->side_effects.count || lacks_any(&now, &before);
        comparison->alters_inventory |= loses;
        if (loses || lacks_any(&before, &now) || drops_a_secret(arena, pair))
            loads_more |= reach_widen(arena, reach, cluster, RENDERS_ALL);
        if (!pair->later)
            continue;
        bool has_new_input = changed_references(arena, pair->earlier, pair->later).count;
        if (has_new_input || charts_reach_further(comparison, pair))
            loads_more |= reach_widen(arena, reach, cluster, BUILDS_ALL);
        if (has_change_in_scope && (has_new_input || inputs_changed_by_charts(arena, pair).count))
            reports_more |= reach_widen(arena, reach, cluster, REPORTS_ALL);
    }
    EACH (cluster, comparison->later->set.clusters)
        if (!ANY(pair, comparison->clusters, pair->later == *cluster))
            loads_more |= reach_widen(arena, reach, *cluster, RENDERS_ALL);
    EACH (name, options->chart_names)
        needs_all_charts |= !chart_name_matches(&comparison->earlier->set, *name) &&
                            !chart_name_matches(&comparison->later->set, *name);
    if ((needs_all_charts || comparison->alters_inventory) && may_have_charts(comparison))
        loads_more |= reach_widen(arena, reach, NULL, BUILDS_ALL);
    return reports_more || (loads_more && (has_left_anything_out(comparison->earlier) ||
                                           has_left_anything_out(comparison->later)));
}
