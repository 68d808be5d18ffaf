/* What the evidence could not have shown. */
#include "stages.h"

enum { MOST_CHILDREN_NAMED = 3 };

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
        if (observation->source == SOURCE_LOG && observation->message.topic == ABOUT_ATTEMPT &&
            observation->message.outcome == OUTCOME_RUNNING)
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

static bool may_have_expired(const Assessment *assessment, Time start, const Coverage *coverage)
{
    if (start && coverage->oldest_event && coverage->oldest_event <= start + CLOCK_SLACK)
        return false;
    return !start || coverage->read_at - start >= assessment->criteria->event_ttl ||
           start <= assessment->events_gone_until;
}

static void check_past(Assessment *assessment, ReleaseResult *result, const Coverage *coverage)
{
    Arena *arena = &assessment->memory;
    const Criteria *criteria = assessment->criteria;
    if (result->instance->creation_watched && result->instance->latest_watched)
        return;
    bool listed = events_were_listed(result, coverage);
    if (!listed && coverage->events_forbidden)
        add(arena, result, "events-forbidden",
            "Events may not be listed, so " CLEARED_COUNTERS "; grant list on events");
    else if (!listed)
        add(arena, result, "no-events",
            "no Events were given, so " CLEARED_COUNTERS "; add those of kubectl get events -o json");
    else if (may_have_expired(assessment, start_of(result, criteria), coverage))
        add(arena, result, "events-expired",
            "early Events may have expired, so " CLEARED_COUNTERS "; add the controller's log with --logs");
    else if (lacks_an_event(result, coverage) && result->action_without_event.from >= criteria->since)
        add(arena, result, "events-expired",
            "its status tells of an action whose Event is gone, so " CLEARED_COUNTERS
            "; add the controller's log with --logs");
    else if (result->events_sent >= EVENT_BURST)
        add(arena, result, "events-throttled",
            "the controller drops a release's Events after a burst of 25; add its log with --logs");
}

/* A gap is dated by our clock, so the cluster's date of a creation is trusted only if that was watched. */
static bool is_outside(const Gap *gap, const ReleaseResult *result, const Criteria *criteria)
{
    return gap->span.to && (gap->span.to < criteria->since ||
                            (gap->span.to < result->created && result->instance->creation_watched));
}

static void check_gaps(Arena *arena, ReleaseResult *result, const Coverage *coverage,
                       const Criteria *criteria)
{
    EACH (gap, coverage->gaps) {
        if (is_outside(gap, result, criteria))
            continue;
        const char *when = gap->span.from
                               ? arena_format(arena, "between %s and %s", time_text(gap->span.from).text,
                                              time_text(gap->span.to).text)
                               : "after an error";
        add(arena, result, "watch-gap",
            arena_format(arena, "the watch has a gap %s%s; add the controller's log with --logs",
                         gap->of_events ? "in its Events " : "", when));
        break;
    }
}

void find_blind_spots(Assessment *assessment, ReleaseResult *result, const Coverage *coverage)
{
    Arena *arena = &assessment->memory;
    const Criteria *criteria = assessment->criteria;
    if (result->verdict == VERDICT_ROLLBACK && result->doubt.id)
        PUSH_IN(arena, result->blind_spots, result->doubt);
    if (!logs_cover(result, start_of(result, criteria))) {
        check_past(assessment, result, coverage);
        check_gaps(arena, result, coverage, criteria);
    }
    if (coverage->record_cut)
        add(arena, result, "record-cut",
            "the record is cut short, so what happened after its last line is missing");
    /* A selected ancestor's teardown is a finding already. */
    const ReleaseResult *ancestor =
        result->parent && !result->parent->selected ? result_suspected_ancestor(result) : NULL;
    if (ancestor)
        add(arena, result, "ancestor-teardown",
            arena_format(arena,
                         "%s was torn down, which probably deleted an earlier release of this name; add "
                         "the controller's log with --logs",
                         ancestor->history->key));
    const char *unread = result_unread_ancestor(result);
    if (unread)
        add(arena, result, "ancestor-missing",
            arena_format(arena,
                         "%s could not be seen, so its teardown may be what deleted this release; "
                         "include its namespace",
                         unread));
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
