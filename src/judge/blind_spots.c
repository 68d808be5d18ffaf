/* What the evidence could not have shown. */
#include "stages.h"

#define CLEARED_COUNTERS "a remediation before the latest change of spec, chart or values would not show"

const char *blind_spot_name(BlindSpotId id)
{
    static const char *const names[SPOT_COUNT] = {
        [SPOT_NO_EVENTS] = "no-events",
        [SPOT_EVENTS_FORBIDDEN] = "events-forbidden",
        [SPOT_EVENTS_EXPIRED] = "events-expired",
        [SPOT_EVENTS_THROTTLED] = "events-throttled",
        [SPOT_MONITOR_GAP] = "monitor-gap",
        [SPOT_WATCH_GAP] = "watch-gap",
        [SPOT_RECORD_CUT] = "record-cut",
        [SPOT_ANCESTOR_TEARDOWN] = "ancestor-teardown",
        [SPOT_ANCESTOR_MISSING] = "ancestor-missing",
        [SPOT_NAMESPACES_FORBIDDEN] = "namespaces-forbidden",
        [SPOT_CHILDREN_MISSING] = "children-missing",
        [SPOT_UNREADABLE] = "unreadable",
        [SPOT_STRAY_UNINSTALL] = "stray-uninstall",
    };
    return names[id];
}

static void add(Arena *arena, ReleaseResult *result, BlindSpotId id, const char *text)
{
    PUSH_IN(arena, result->blind_spots, (BlindSpot){id, text});
}

/* A v2beta1 controller's log, or one at the level "error", has none of the lines that matter. */
static bool log_tells_of_actions(const ReleaseResult *result, Time start)
{
    return ANY(observation, result->observations,
               observation->source == SOURCE_LOG && observation->message.topic == ABOUT_ATTEMPT &&
                   observation->message.outcome == OUTCOME_RUNNING) ||
           (result->release && !result->release->status.legacy &&
            (start > result->created || !status_settled(result->release)));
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
    if (start && has_event_as_old_as(coverage, start))
        return false;
    return !start || coverage->read_at - start >= assessment->criteria->event_ttl ||
           start <= assessment->events_gone_until;
}

#define REMEDY "read the controller's log with --controller-logs or --logs, or run kubectl remguard monitor"

/* Why Events may not tell all from `start` on, or nothing. A missing one matters if its action is `since`. */
static BlindSpot why_events_miss(const Assessment *assessment, const ReleaseResult *result,
                                 const Coverage *coverage, Time start, Time since)
{
    bool listed = events_were_listed(result, coverage);
    if (!listed && coverage->events_forbidden)
        return (BlindSpot){SPOT_EVENTS_FORBIDDEN,
                           "Events may not be listed, so " CLEARED_COUNTERS "; grant list on events"};
    if (!listed)
        return (BlindSpot){SPOT_NO_EVENTS, "no Events were given, so " CLEARED_COUNTERS
                                           "; add those of kubectl get events -o json"};
    if (may_have_expired(assessment, start, coverage))
        return (BlindSpot){SPOT_EVENTS_EXPIRED,
                           "early Events may have expired, so " CLEARED_COUNTERS "; " REMEDY};
    if (lacks_an_event(result, coverage) && result->action_without_event.from >= since)
        return (BlindSpot){SPOT_EVENTS_EXPIRED,
                           "its status tells of an action whose Event is gone, so " CLEARED_COUNTERS
                           "; " REMEDY};
    if (result->events_sent >= EVENT_BURST)
        return (BlindSpot){SPOT_EVENTS_THROTTLED,
                           "the controller drops a release's Events after a burst of 25; " REMEDY};
    return (BlindSpot){0};
}

/* Whatever happens to a release moves the end of its latest action on, or leaves it unsettled. */
static bool has_rested_since(const ReleaseResult *result, Time since)
{
    Time settled = result->release ? status_settled(result->release) : 0;
    bool is_idle =
        result->state == STATE_READY || result->state == STATE_STALLED || result->state == STATE_SUSPENDED;
    bool never_acted = result->release && !result->release->status.history.count &&
                       !release_condition(result->release, "Released");
    return result->created < since && (never_acted || (is_idle && settled && settled < since));
}

bool result_may_have_missed(const Assessment *assessment, const ReleaseResult *result,
                            const Coverage *coverage, Time since)
{
    const RememberedInstance *remembered = result->instance->remembered;
    if (result->instance->creation_watched && result->created >= since)
        return false;
    if (remembered && remembered->deleted && remembered->deleted <= since)
        return false;
    return !has_rested_since(result, since - SAME_MOMENT) &&
           why_events_miss(assessment, result, coverage, evidence_start(result, since), since).id;
}

/* What the monitor didn't cover, or an empty span. Without a monitor, that is all. */
static Span time_unmonitored(const Assessment *assessment, const ReleaseResult *result,
                             const Coverage *coverage)
{
    const RememberedInstance *remembered = result->instance->remembered;
    if (!remembered || !coverage->monitored.count || coverage->memory_unreadable)
        return (Span){0, INT64_MAX};
    if (remembered->missed.to > assessment->criteria->since)
        return remembered->missed;
    Time until = GREATER(LAST(coverage->monitored).to, assessment->criteria->since);
    return result_may_have_missed(assessment, result, coverage, until) ? (Span){until, INT64_MAX} : (Span){0};
}

static void check_past(Assessment *assessment, ReleaseResult *result, const Coverage *coverage)
{
    Arena *arena = &assessment->arena;
    const Criteria *criteria = assessment->criteria;
    if (result->instance->creation_watched && result->instance->latest_watched)
        return;
    BlindSpot spot = why_events_miss(assessment, result, coverage, evidence_start(result, criteria->since),
                                     criteria->since);
    Span missed = spot.id ? time_unmonitored(assessment, result, coverage) : (Span){0};
    const char *what = "";
    if (missed.to == INT64_MAX && missed.from)
        what = arena_format(arena, "has stored nothing since %s", time_text(missed.from).text);
    else if (missed.from)
        what = arena_format(arena, "missed the time from %s to %s", time_text(missed.from).text,
                            time_text(missed.to).text);
    if (missed.from)
        add(arena, result, SPOT_MONITOR_GAP,
            arena_format(
                arena,
                "the monitor %s, and Events don't cover it; read the controller's log with --controller-logs",
                what));
    else if (missed.to == INT64_MAX)
        PUSH_IN(arena, result->blind_spots, spot);
    else if (missed.to)
        add(arena, result, spot.id,
            arena_format(arena,
                         "the monitor covers it only since %s, and Events not all before that; add --since",
                         time_text(missed.to).text));
}

Duration result_late_deployment(const ReleaseResult *result)
{
    const Release *release = result->release;
    bool events_are_gone = ANY(spot, result->blind_spots,
                               spot->id == SPOT_EVENTS_EXPIRED || spot->id == SPOT_NO_EVENTS ||
                                   spot->id == SPOT_EVENTS_FORBIDDEN || spot->id == SPOT_MONITOR_GAP);
    if (!release || !events_are_gone || !result->created || result->uninstalls.count ||
        !release->status.history.count)
        return 0;
    Duration wait = release->status.history.items[0].first_deployed - result->created;
    return wait > release->spec.install.timeout ? wait : 0;
}

/* A gap is dated by our clock, so the cluster's date of a creation is trusted only if that was watched. */
static bool is_outside(const WatchBreak *gap, const ReleaseResult *result, const Criteria *criteria)
{
    return gap->span.to && (gap->span.to < criteria->since ||
                            (gap->span.to < result->created && result->instance->creation_watched));
}

static void check_gaps(Arena *arena, ReleaseResult *result, const Coverage *coverage,
                       const Criteria *criteria)
{
    const WatchBreak *gap = FIND(each, coverage->gaps, !is_outside(each, result, criteria));
    if (!gap)
        return;
    const char *when = gap->span.from
                           ? arena_format(arena, "between %s and %s", time_text(gap->span.from).text,
                                          time_text(gap->span.to).text)
                           : "after an error";
    add(arena, result, SPOT_WATCH_GAP,
        arena_format(arena, "the watch has a gap %s%s; add the controller's log with --logs",
                     gap->of_events ? "in its Events " : "", when));
}

void find_blind_spots(Assessment *assessment, ReleaseResult *result, const Coverage *coverage)
{
    Arena *arena = &assessment->arena;
    const Criteria *criteria = assessment->criteria;
    if (result->verdict == VERDICT_ROLLBACK && result->doubt.id)
        PUSH_IN(arena, result->blind_spots, result->doubt);
    if (!logs_cover(result, evidence_start(result, criteria->since))) {
        check_past(assessment, result, coverage);
        check_gaps(arena, result, coverage, criteria);
    }
    if (coverage->record_cut)
        add(arena, result, SPOT_RECORD_CUT,
            "the record is cut short, so what happened after its last line is missing");
    /* A selected ancestor's teardown is a finding already. */
    const ReleaseResult *ancestor =
        result->parent && !result->parent->selected ? result_suspected_ancestor(result) : NULL;
    if (ancestor)
        add(arena, result, SPOT_ANCESTOR_TEARDOWN,
            arena_format(arena,
                         "%s was torn down, which probably deleted an earlier release of this name; add "
                         "the controller's log with --logs",
                         ancestor->history->key));
    const char *unread = result_unread_ancestor(result);
    if (unread)
        add(arena, result, SPOT_ANCESTOR_MISSING,
            arena_format(arena,
                         "%s could not be seen, so its teardown may be what deleted this release; "
                         "include its namespace",
                         unread));
    if (criteria->selection.no_children)
        return;
    if (coverage->namespaces_forbidden)
        add(arena, result, SPOT_NAMESPACES_FORBIDDEN,
            "children in other namespaces may not be listed; grant list on helmreleases in all namespaces");
    if (result->unseen_children.count)
        add(arena, result, SPOT_CHILDREN_MISSING,
            arena_format(arena, "it installed %s, which could not be seen; %s",
                         words_prose(arena, &result->unseen_children, FEW_NAMED),
                         result->release->spec.remote
                             ? "check the cluster of its kubeConfig too"
                             : "include all namespaces or, if it is gone, add --deleted"));
}
