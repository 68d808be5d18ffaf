/* A release's dated signs as one story. */
#include <inttypes.h>

#include "remguard/report.h"
#include "remguard/text.h"

/* Sources date one happening this far apart at most. */
#define SAME_MOMENT (2 * SECOND)

static const char *describe(Arena *arena, const ReleaseResult *result, const Observation *observation)
{
    bool failed = !strstr(observation->text, "unning '");
    switch (observation->kind) {
    case OBSERVED_STARTED:
        return arena_format(arena, "%s began", action_name(observation->action));
    case OBSERVED_SUCCEEDED:
        return arena_format(arena, "%s succeeded", action_name(observation->action));
    case OBSERVED_FAILED:
        return result_describe_failure(arena, result, observation);
    case OBSERVED_TEARDOWN_BEGUN:
        return failed ? "TEARDOWN: remediation began to uninstall it, and failed" : "TEARDOWN began";
    case OBSERVED_TEARDOWN:
        return "TEARDOWN: remediation uninstalled it";
    case OBSERVED_ROLLBACK_BEGUN:
        return failed ? "ROLLBACK: remediation began to roll it back, and failed" : "ROLLBACK began";
    case OBSERVED_ROLLBACK:
        return "ROLLBACK: remediation rolled it back";
    case OBSERVED_UNINSTALL:
        return strstr(observation->text, " failed") ? "an uninstall for a deletion or a rename failed"
                                                    : "uninstalled for a deletion or a rename";
    case OBSERVED_FOUND_FAILED:
    case OBSERVED_STRAY_UNINSTALL:
    case OBSERVED_OTHER:
        break;
    }
    return observation->text;
}

static int by_time(const void *first, const void *second)
{
    const TimelineEntry *a = first, *b = second;
    /* The log's milliseconds would put it after an Event of the same second that followed it. */
    int order = ORDER(a->time / SECOND, b->time / SECOND);
    order =
        order ? order : ORDER(a->observation->action == ACTION_NONE, b->observation->action == ACTION_NONE);
    order = order ? order : ORDER(a->observation->action, b->observation->action);
    order = order ? order : ORDER(a->observation->kind, b->observation->kind);
    order = order ? order : ORDER(a->observation->source, b->observation->source);
    return order ? order : strcmp(a->text, b->text);
}

static bool retells(const TimelineEntry *a, const TimelineEntry *b)
{
    if (a->observation->kind == OBSERVED_FOUND_FAILED && a->observation->source == SOURCE_LOG &&
        b->observation->kind == OBSERVED_FAILED)
        return true;
    return a->observation->kind == b->observation->kind && a->observation->action == b->observation->action &&
           a->observation->source > b->observation->source;
}

static bool is_told_better(const Timeline *all, const TimelineEntry *entry)
{
    for (const TimelineEntry *other = entry;
         other-- > all->items && other->time >= entry->time - SAME_MOMENT;)
        if (retells(entry, other))
            return true;
    for (const TimelineEntry *other = entry;
         ++other < all->items + all->count && other->time <= entry->time + SAME_MOMENT;)
        if (retells(entry, other))
            return true;
    return false;
}

Timeline timeline_of(Arena *arena, const ReleaseResult *result)
{
    Timeline all = {0}, told = {0};
    EACH (entry, result->observations) {
        const Observation *observation = *entry;
        if (!observation_is_dated(observation) ||
            (observation->kind == OBSERVED_OTHER && strstr(observation->text, "HelmChart")))
            continue;
        const char *text = describe(arena, result, observation);
        if (observation->count == 1) {
            PUSH_IN(arena, all, (TimelineEntry){observation->last, observation, text});
            continue;
        }
        PUSH_IN(arena, all,
                (TimelineEntry){observation->first, observation,
                                arena_format(arena, "%s (first of %" PRId64 ")", text, observation->count)});
        PUSH_IN(arena, all,
                (TimelineEntry){observation->last, observation,
                                arena_format(arena, "%s (last of %" PRId64 ")", text, observation->count)});
    }
    SORT(all, by_time);
    EACH (entry, all)
        if (!is_told_better(&all, entry))
            PUSH_IN(arena, told, *entry);
    return told;
}
