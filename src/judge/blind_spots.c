/* What the evidence could not have shown. */
#include "stages.h"

/* client-go sends this many Events about an object, and then one in five minutes. */
enum { EVENT_BURST = 25, MOST_CHILDREN_NAMED = 3 };

#define CLEARED_COUNTERS "a remediation before the latest change of spec, chart or values would not show"

static void add(Arena *arena, Case *c, const char *id, const char *text)
{
    PUSH_IN(arena, c->blind_spots, (BlindSpot){id, text});
}

/* From when on the evidence must be whole; 0 if that is not known. */
static Time start_of(const Case *c, const Terms *terms)
{
    return GREATER(c->release ? c->created : 0, terms->since);
}

/* A v2beta1 controller's log, or one at the level "error", has none of the lines that matter. */
static bool log_tells_of_actions(const Case *c, Time start)
{
    EACH (sign, c->signs)
        if ((*sign)->source == SOURCE_LOG && (*sign)->kind == SIGN_STARTED)
            return true;
    return c->release && !c->release->status.legacy && (start > c->created || !status_settled(c->release));
}

/* Logs count together only as far as each begins where another has ended. */
static bool logs_cover(const Case *c, Time start)
{
    Time reached = 0;
    bool further = start && c->dossier->last_logged >= c->created && log_tells_of_actions(c, start);
    while (further) {
        further = false;
        EACH (log, c->dossier->logs) {
            if (log->from <= GREATER(start, reached) + CLOCK_SLACK && log->to > reached) {
                reached = log->to;
                further = true;
            }
        }
    }
    return reached && reached + CLOCK_SLACK >= (c->release ? status_settled(c->release) : 0);
}

static bool events_cover(Time start, const Reach *reach, Duration ttl)
{
    return start && (reach->read_at - start < ttl ||
                     (reach->oldest_event && reach->oldest_event <= start + CLOCK_SLACK));
}

static int64_t events_sent(const Case *c)
{
    int64_t sent = 0;
    EACH (sign, c->life->signs)
        sent += sign->source == SOURCE_EVENT ? sign->count : 0;
    return sent;
}

static void check_past(Arena *arena, Case *c, const Reach *reach, const Terms *terms)
{
    if (c->life->birth_watched && c->life->picture_watched)
        return;
    bool listed = reach->all_events_listed || map_get(&reach->event_namespaces, c->dossier->namespace);
    if (!listed && reach->events_forbidden)
        add(arena, c, "events-forbidden",
            "Events may not be listed, so " CLEARED_COUNTERS "; grant list on events");
    else if (!listed)
        add(arena, c, "no-events",
            "no Events were given, so " CLEARED_COUNTERS "; add those of kubectl get events -o json");
    else if (!events_cover(start_of(c, terms), reach, terms->event_ttl))
        add(arena, c, "events-expired",
            "early Events may have expired, so " CLEARED_COUNTERS "; add the controller's log with --logs");
    else if (events_sent(c) >= EVENT_BURST)
        add(arena, c, "events-throttled",
            "the controller drops a release's Events after a burst of 25; add its log with --logs");
}

static void check_gaps(Arena *arena, Case *c, const Reach *reach, const Terms *terms)
{
    EACH (gap, reach->gaps) {
        if (gap->to < c->created || gap->to < terms->since)
            continue;
        const char *when = gap->from ? arena_format(arena, "between %s and %s", time_text(gap->from).text,
                                                    time_text(gap->to).text)
                                     : "after an error";
        add(arena, c, "watch-gap",
            arena_format(arena, "the watch has a gap %s; add the controller's log with --logs", when));
        break;
    }
}

void find_blind_spots(Arena *arena, Case *c, const Reach *reach, const Terms *terms)
{
    if (!logs_cover(c, start_of(c, terms))) {
        check_past(arena, c, reach, terms);
        check_gaps(arena, c, reach, terms);
    }
    if (reach->record_cut)
        add(arena, c, "record-cut",
            "the record is cut short, so what happened after its last line is missing");
    if (terms->selection.no_children)
        return;
    if (reach->namespaces_forbidden)
        add(arena, c, "namespaces-forbidden",
            "children in other namespaces may not be listed; grant list on helmreleases in all namespaces");
    if (c->unseen_children.count)
        add(arena, c, "children-missing",
            arena_format(arena, "it installed %s, which could not be seen; %s",
                         words_prose(arena, &c->unseen_children, MOST_CHILDREN_NAMED),
                         c->release->spec.remote
                             ? "check the cluster of its kubeConfig too"
                             : "include all namespaces or, if it is gone, add --deleted"));
}
