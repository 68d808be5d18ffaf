/* What the evidence could not have shown. */
#include "stages.h"

/* client-go sends this many Events about an object, and then one in five minutes. */
enum { EVENT_BURST = 25, MOST_CHILDREN_NAMED = 3 };

#define CLEARED_COUNTERS "a remediation before the latest change of spec, chart or values would not show"

static void add(Arena *arena, ReleaseResult *result, const char *id, const char *text)
{
    PUSH_IN(arena, result->blind_spots, (BlindSpot){id, text});
}

/* From when on the evidence must be whole; 0 if that is not known. */
static Time start_of(const ReleaseResult *result, const Criteria *criteria)
{
    return GREATER(result->release ? result->created : 0, criteria->since);
}

/* A v2beta1 controller's log, or one at the level "error", has none of the lines that matter. */
static bool log_tells_of_actions(const ReleaseResult *result, Time start)
{
    EACH (observation, result->observations)
        if ((*observation)->source == SOURCE_LOG && (*observation)->kind == OBSERVED_STARTED)
            return true;
    return result->release && !result->release->status.legacy &&
           (start > result->created || !status_settled(result->release));
}

/* Logs count together only as far as each begins where another has ended. */
static bool logs_cover(const ReleaseResult *result, Time start)
{
    Time reached = 0;
    bool further =
        start && result->history->last_logged >= result->created && log_tells_of_actions(result, start);
    while (further) {
        further = false;
        EACH (log, result->history->logs) {
            if (log->from <= GREATER(start, reached) + CLOCK_SLACK && log->to > reached) {
                reached = log->to;
                further = true;
            }
        }
    }
    return reached && reached + CLOCK_SLACK >= (result->release ? status_settled(result->release) : 0);
}

static bool events_cover(Time start, const Coverage *coverage, Duration ttl)
{
    return start && (coverage->read_at - start < ttl ||
                     (coverage->oldest_event && coverage->oldest_event <= start + CLOCK_SLACK));
}

static int64_t events_sent(const ReleaseResult *result)
{
    int64_t sent = 0;
    EACH (observation, result->instance->observations)
        sent += observation->source == SOURCE_EVENT ? observation->count : 0;
    return sent;
}

static void check_past(Arena *arena, ReleaseResult *result, const Coverage *coverage,
                       const Criteria *criteria)
{
    if (result->instance->creation_watched && result->instance->latest_watched)
        return;
    bool listed =
        coverage->all_events_listed || map_get(&coverage->event_namespaces, result->history->namespace);
    if (!listed && coverage->events_forbidden)
        add(arena, result, "events-forbidden",
            "Events may not be listed, so " CLEARED_COUNTERS "; grant list on events");
    else if (!listed)
        add(arena, result, "no-events",
            "no Events were given, so " CLEARED_COUNTERS "; add those of kubectl get events -o json");
    else if (!events_cover(start_of(result, criteria), coverage, criteria->event_ttl))
        add(arena, result, "events-expired",
            "early Events may have expired, so " CLEARED_COUNTERS "; add the controller's log with --logs");
    else if (events_sent(result) >= EVENT_BURST)
        add(arena, result, "events-throttled",
            "the controller drops a release's Events after a burst of 25; add its log with --logs");
}

static void check_gaps(Arena *arena, ReleaseResult *result, const Coverage *coverage,
                       const Criteria *criteria)
{
    EACH (gap, coverage->gaps) {
        if (gap->to < result->created || gap->to < criteria->since)
            continue;
        const char *when = gap->from ? arena_format(arena, "between %s and %s", time_text(gap->from).text,
                                                    time_text(gap->to).text)
                                     : "after an error";
        add(arena, result, "watch-gap",
            arena_format(arena, "the watch has a gap %s; add the controller's log with --logs", when));
        break;
    }
}

void find_blind_spots(Arena *arena, ReleaseResult *result, const Coverage *coverage, const Criteria *criteria)
{
    if (!logs_cover(result, start_of(result, criteria))) {
        check_past(arena, result, coverage, criteria);
        check_gaps(arena, result, coverage, criteria);
    }
    if (coverage->record_cut)
        add(arena, result, "record-cut",
            "the record is cut short, so what happened after its last line is missing");
    if (criteria->selection.no_children)
        return;
    if (coverage->namespaces_forbidden)
        add(arena, result, "namespaces-forbidden",
            "children in other namespaces may not be listed; grant list on helmreleases in all namespaces");
    if (result->unseen_children.count)
        add(arena, result, "children-missing",
            arena_format(arena, "it installed %s, which could not be seen; %s",
                         words_prose(arena, &result->unseen_children, MOST_CHILDREN_NAMED),
                         result->release->spec.remote
                             ? "check the cluster of its kubeConfig too"
                             : "include all namespaces or, if it is gone, add --deleted"));
}
