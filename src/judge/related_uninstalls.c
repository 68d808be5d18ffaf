/* What other releases show of an uninstall: that its name was installed again, and whose teardown it was. */
#include <stdlib.h>

#include "stages.h"

static Ancestry ancestry_by_parent(const ReleaseResult *result)
{
    const Release *release = release_for_metadata(result);
    const ReleaseResult *parent = result->parent;
    if (release && release->kept)
        return (Ancestry){.is_traced = true};
    if (!parent)
        return (Ancestry){.unread = result->parent_key, .is_traced = true};
    return (Ancestry){parent->namesakes->any_torn_down ? parent : parent->ancestry.torn_down,
                      parent->ancestry.unread, true};
}

/* Each result is visited once, as a chain may be thousands deep. */
static void trace_ancestries(const ReleaseResults *all)
{
    ReleaseResults path = {0};
    EACH (result, *all) {
        for (ReleaseResult *at = *result; at && !at->ancestry.is_traced; at = at->parent) {
            at->ancestry.is_traced = true;
            PUSH(path, at);
        }
        while (path.count) {
            ReleaseResult *at = path.items[--path.count];
            at->ancestry = ancestry_by_parent(at);
        }
    }
    free(path.items);
}

/* Walks up the ancestors that were torn down, and stops where it would go round. */
typedef struct {
    const ReleaseResult *at, *behind; /* `behind` follows at half the pace, and is met only in a cycle */
    size_t steps;
} Ascent;

static bool ascend(Ascent *ascent)
{
    if (ascent->steps++ % 2)
        ascent->behind = ascent->behind->ancestry.torn_down;
    ascent->at = ascent->at->ancestry.torn_down;
    return ascent->at && ascent->at != ascent->behind;
}

/* `life` is that of the deleted HelmRelease, which must have been there when the teardown began. */
static bool has_teardown_that_ended(const ReleaseResult *ancestor, Span life)
{
    EACH (teardown, ancestor->own_uninstalls) {
        Span window = teardown->window;
        Time end = teardown->time ? teardown->time : window.to;
        bool was_there = life.from <= window.from || life.from / SECOND < end / SECOND || life.to <= end;
        if (window.to && was_there && life.to / SECOND >= window.from / SECOND && life.to <= window.to)
            return true;
    }
    return false;
}

static ReleaseResult *ancestor_that_ended(const ReleaseResult *result, Span life)
{
    for (Ascent ascent = {result, result, 0}; ascend(&ascent);) {
        const HistoryResults *name = ascent.at->namesakes;
        ReleaseResult *candidates[] = {result_at(name, life.from), result_at(name, life.to),
                                       name->by_age.items[0]};
        EACH_ROW (candidate, candidates)
            if (*candidate && has_teardown_that_ended(*candidate, life))
                return *candidate;
    }
    return NULL;
}

static void find_ancestor(Arena *arena, Uninstall *deletion, Time created)
{
    const ReleaseResult *result = deletion->of;
    const char *key = result->history->key;
    Time asked = deletion_asked(result);
    /* The API server dates these two, and its clock may be ahead of the controller's. */
    Span life = {LESSER(created, deletion->moment),
                 asked ? LESSER(asked, deletion->moment) : deletion->moment};
    ReleaseResult *ancestor = ancestor_that_ended(result, life);
    if (ancestor) {
        deletion->ancestor = ancestor->history->key;
        Words *deleted = &ancestor->deleted_descendants;
        if (!deleted->count || LAST(*deleted) != key)
            PUSH_IN(arena, *deleted, key);
    }
    EACH (noted, result->history->parent_teardowns)
        if (!ancestor && llabs(noted->time - deletion->moment) <= SAME_MOMENT)
            deletion->ancestor = noted->ancestor;
    if (deletion->ancestor)
        deletion->reason = UNINSTALL_PARENT_TEARDOWN;
}

/* v2beta1 reports no uninstall for a deletion, and a later controller's Event may be lost. Two objects that
 * were only read from files may be of two clusters, and prove nothing. */
static bool was_deleted_unreported(const ReleaseResult *result, const ReleaseResult *successor)
{
    const RememberedInstance *remembered = result->instance->remembered;
    if (remembered && !result->release)
        return remembered->installed && !result->uninstall_totals[UNINSTALL_DELETED] &&
               (remembered->deleted || (successor && successor->created > result->created));
    if (!result->gone || !(result->left_installed || (remembered && remembered->installed &&
                                                      !result->uninstall_totals[UNINSTALL_DELETED])))
        return false;
    if (result->release)
        return result->instance->deletion_watched && !result->release->spec.suspended;
    return *result->uid && successor && successor->last_install;
}

static void add_uninstalls_of(Arena *arena, Uninstalls *all, const ReleaseResult *result,
                              const ReleaseResult *successor)
{
    size_t first = all->count;
    PUSH_ALL_IN(arena, *all, result->own_uninstalls);
    if (was_deleted_unreported(result, successor)) {
        Time asked = deletion_asked(result);
        Time latest = successor ? successor->created : result->last_install;
        PUSH_IN(arena, *all,
                (Uninstall){.of = result,
                            .reason = UNINSTALL_DELETED,
                            .outcome = OUTCOME_SUCCEEDED,
                            .time = asked,
                            .moment = asked ? asked : latest});
    }
    /* What only a log tells of may be the lives of several HelmReleases. */
    Time created = result->created;
    for (size_t i = first; i < all->count; i++) {
        if (all->items[i].reason != UNINSTALL_DELETED)
            continue;
        find_ancestor(arena, &all->items[i], created);
        created = all->items[i].moment + SECOND;
    }
}

static bool was_installed_after(const Uninstall *uninstall, const ReleaseResult *result)
{
    const Condition *released = result->release ? release_condition(result->release, "Released") : NULL;
    if (released && released->is_true && released->changed >= uninstall->time - uninstall->time % SECOND &&
        (result != uninstall->of || uninstall->reason == UNINSTALL_REMEDIATION ||
         uninstall->reason == UNINSTALL_UNKNOWN || released->changed > uninstall->time))
        return true;
    if (result != uninstall->of)
        return result->last_install != 0;
    /* A stray uninstall has no time, and no install has followed it. */
    if (!uninstall->time)
        return uninstall->reason == UNINSTALL_UNKNOWN && result->verdict != VERDICT_UNKNOWN;
    return result->last_install / SECOND > uninstall->time / SECOND;
}

static void mark_reinstalls(Uninstalls *all, const ReleaseResults *by_age)
{
    EACH (uninstall, *all)
        uninstall->reinstalled = true;
    Uninstall *last = &LAST(*all);
    last->reinstalled = false;
    for (size_t i = by_age->count; i-- > 0;) {
        last->reinstalled |= was_installed_after(last, by_age->items[i]);
        if (by_age->items[i] == last->of)
            break;
    }
}

static void relate_one_name(Arena *arena, const ReleaseResults *by_age)
{
    Uninstalls all = {0};
    ReleaseResult *standing = NULL;
    for (size_t i = 0; i < by_age->count; i++) {
        add_uninstalls_of(arena, &all, by_age->items[i], i + 1 < by_age->count ? by_age->items[i + 1] : NULL);
        standing = by_age->items[i]->selected ? by_age->items[i] : standing;
    }
    if (all.count)
        mark_reinstalls(&all, by_age);
    size_t end = 0;
    EACH_POINTER (result, *by_age) {
        result->stands_for_name = result == standing;
        size_t start = result->stands_for_name ? 0 : end;
        while (end < all.count && all.items[end].of == result)
            end++;
        result->uninstalls = (Uninstalls){end > start ? all.items + start : NULL, end - start, 0};
    }
}

void relate_uninstalls(Assessment *assessment)
{
    EACH (results, assessment->histories)
        (*results)->any_torn_down = false;
    EACH_POINTER (result, assessment->all) {
        result->deleted_descendants = (Words){0};
        result->ancestry = (Ancestry){0};
        result->namesakes->any_torn_down |= result->teardowns != 0;
    }
    trace_ancestries(&assessment->all);
    EACH (results, assessment->histories)
        relate_one_name(&assessment->arena, &(*results)->by_age);
}

/* A source that shows the teardown would show the deletion too, if it covers this release at all. */
static bool may_hide_a_deletion(const ReleaseResult *ancestor, const ReleaseResult *result)
{
    bool shows_own_actions[SOURCE_COUNT] = {false}, came_before = false, any_dated = false;
    EACH (observation, result->observations)
        shows_own_actions[observation->source] = true;
    EACH (observation, ancestor->observations) {
        if (observation->message.topic != ABOUT_TEARDOWN || !observation_is_dated(observation))
            continue;
        if ((observation->source == SOURCE_EVENT || observation->source == SOURCE_LOG) &&
            shows_own_actions[observation->source])
            return false;
        any_dated = true;
        came_before |= observation->first <= result->created + CLOCK_SLACK;
    }
    return ancestor->teardowns && (came_before || !any_dated);
}

const ReleaseResult *result_suspected_ancestor(const ReleaseResult *result)
{
    if (ANY(uninstall, result->uninstalls, uninstall->ancestor))
        return NULL;
    for (Ascent ascent = {result, result, 0}; !result->gone && ascend(&ascent);)
        if (may_hide_a_deletion(ascent.at, result))
            return ascent.at;
    return NULL;
}

const char *result_unread_ancestor(const ReleaseResult *result)
{
    bool came_back =
        ANY(uninstall, result->uninstalls, uninstall->reason == UNINSTALL_DELETED && uninstall->reinstalled);
    return came_back ? result->ancestry.unread : NULL;
}
