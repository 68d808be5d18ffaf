/* Reads only the namespaces that a selection's family lives in. All evidence comes from consistent lists; the
 * server's cache only tells which further namespaces hold children. */
#include <inttypes.h>

#include "from_cluster.h"
#include "remguard/flux/family.h"
#include "remguard/input/manifest.h"

/* Each costs two runs of kubectl, so past this many it is cheaper to list all. */
enum { MOST_NAMESPACES = 6 };

typedef struct {
    Arena *arena;
    Words namespaces; /* those that have been read come first */
    size_t read;
    Map parents; /* the selected releases and all below them, by NAMESPACE/NAME */
    Words parent_names, parent_namespaces;
    bool has_grown, all_at_rest;
    uint64_t latest_version;
} Family;

/* Labels and inventories may name a namespace that can't exist. */
static void need_namespace(Family *family, const char *key)
{
    size_t length = strspn(key, "abcdefghijklmnopqrstuvwxyz0123456789-");
    if (length && length == strcspn(key, "/") && family->namespaces.count <= MOST_NAMESPACES)
        words_add_once(family->arena, &family->namespaces, arena_slice(family->arena, key, length));
}

/* Without the object, as where only Events or the monitor tell of a name, its latest write is not known. */
static bool is_at_rest(const ReleaseResult *result)
{
    ReleaseResults namesakes = result_namesakes(result);
    State state = LAST(namesakes)->state;
    return state == STATE_READY || state == STATE_STALLED;
}

static void add_parent(Family *family, const ReleaseResult *result)
{
    const ReleaseHistory *history = result->history;
    family->all_at_rest &= is_at_rest(result);
    EACH (child, result->unseen_children)
        if (!result->release->spec.remote)
            need_namespace(family, *child);
    if (!map_add(&family->parents, history->key))
        return;
    family->has_grown = true;
    need_namespace(family, history->key);
    PUSH_IN(family->arena, family->parent_names, history->name);
    if (family->parent_namespaces.count <= MOST_NAMESPACES)
        words_add_once(family->arena, &family->parent_namespaces, history->namespace);
}

static void add_relatives(Family *family, const Assessment *assessment)
{
    bool *is_below = ARENA_NEW(family->arena, bool, assessment->all.count),
         *is_above = ARENA_NEW(family->arena, bool, assessment->all.count);
    ReleaseResults below = {0};
    EACH (result, assessment->selected) {
        is_below[(*result)->index] = true;
        PUSH_IN(family->arena, below, *result);
    }
    /* A deleted release is not selected, but its children may be. */
    for (size_t i = 0; i < below.count; i++) {
        const ReleaseResult *result = below.items[i];
        add_parent(family, result);
        EACH_POINTER (child, result->children)
            if (!is_below[child->index]) {
                is_below[child->index] = true;
                PUSH_IN(family->arena, below, child);
            }
        for (const ReleaseResult *at = result; at && at->parent_key && !is_above[at->index];
             at = at->parent) {
            is_above[at->index] = true;
            need_namespace(family, at->parent_key);
        }
    }
    EACH_POINTER (result, assessment->all)
        if (result->release)
            family->latest_version = GREATER(family->latest_version, result->release->resource_version);
}

static void take_child(void *context, const cJSON *child)
{
    Family *family = context;
    const char *parent = family_key(tree_arena(), object_label(child, HELM_GROUP "/namespace"),
                                    object_label(child, HELM_GROUP "/name"));
    if (map_get(&family->parents, parent))
        need_namespace(family, object_namespace(child));
}

/* A release writes its status after it has created its children. So a cache that has the latest write of a
 * release at rest has all of them, while one that is in the middle of an action may have newer ones. */
static FeedState search_for_children(Family *family, Cluster *cluster)
{
    Arena *arena = family->arena;
    SCOPED_FEEDS feeds = {.cluster = cluster, .objects = {.note = take_child, .context = family}};
    Feed *feed = feeds_add(&feeds, RESOURCE_RELEASES, "");
    feed->is_optional = true;
    feed->not_older_than =
        family->all_at_rest ? arena_format(arena, "%" PRIu64, family->latest_version) : NULL;
    feed->selectors.labels = selectors_joined(
        arena, selector_for_any_of(arena, HELM_GROUP "/namespace", &family->parent_namespaces),
        selector_for_any_of(arena, HELM_GROUP "/name", &family->parent_names));
    for (size_t i = 0; i < family->read; i++)
        feed->selectors.fields =
            selectors_joined(arena, feed->selectors.fields,
                             arena_format(arena, "metadata.namespace!=%s", family->namespaces.items[i]));
    return feeds_list(&feeds, &(Words){0}, IGNORED_ERROR) ? feed->state : FEED_UNAVAILABLE;
}

static FamilyReading read_family(Collector *collector, Feeds *feeds, Family *family, Assessment *assessment,
                                 Error *error)
{
    while (family->read < family->namespaces.count) {
        if (family->namespaces.count > MOST_NAMESPACES)
            return FAMILY_NEEDS_ALL_NAMESPACES;
        for (; family->read < family->namespaces.count; family->read++)
            add_release_feeds(feeds, family->namespaces.items[family->read]);
        if (!feeds_list(feeds, &(Words){0}, error))
            return FAMILY_FAILED;
        assessment_update(assessment, &collector->store);
        family->has_grown = false;
        add_relatives(family, assessment);
        FeedState search = family->has_grown ? search_for_children(family, feeds->cluster) : FEED_CURRENT;
        if (search == FEED_FORBIDDEN) {
            collector_note(collector, (Note){.type = NOTE_NAMESPACES_FORBIDDEN});
            return FAMILY_IS_READ;
        }
        if (search != FEED_CURRENT)
            return FAMILY_NEEDS_ALL_NAMESPACES;
    }
    return assessment->criteria->strict &&
                   assessment_lacks_an_older_event(assessment, &collector->store.coverage)
               ? FAMILY_NEEDS_ALL_NAMESPACES
               : FAMILY_IS_READ;
}

FamilyReading read_namespaces_of_family(Collector *collector, Feeds *feeds, const Criteria *criteria,
                                        Error *error)
{
    Arena *arena = collector->reader.arena;
    Family family = {
        .arena = arena, .namespaces = selection_namespaces(arena, &criteria->selection), .all_at_rest = true};
    if (!family.namespaces.count)
        return FAMILY_NEEDS_ALL_NAMESPACES;
    Assessment assessment = {.criteria = criteria};
    FamilyReading reading = read_family(collector, feeds, &family, &assessment, error);
    assessment_free(&assessment);
    map_free(&family.parents);
    return reading;
}
