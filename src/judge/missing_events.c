/* Every action ends with an Event. One that the status tells of and no Event does shows that Events are gone,
 * whatever --event-ttl says. */
#include "stages.h"

/* An Event that only the monitor still has is gone too. */
static bool is_live_event(const Observation *observation)
{
    return observation->source == SOURCE_EVENT && !observation->remembered;
}

static bool ends_an_action(const Observation *observation)
{
    return is_live_event(observation) && observation->message.topic >= ABOUT_ATTEMPT &&
           observation->message.topic <= ABOUT_ROLLBACK;
}

/* The controller's one clock dates both a snapshot and its Event. */
static bool has_event_within(const ReleaseResult *result, Span span)
{
    return ANY(event, result->observations,
               ends_an_action(event) &&
                   (!event->last || (event->last >= span.from && event->first <= span.to)));
}

static void note_missing(ReleaseResult *result, Span action)
{
    if (action.from > result->action_without_event.from)
        result->action_without_event = action;
}

static void compare_history(ReleaseResult *result)
{
    const Status *status = &result->release->status;
    Time settled = status_settled(result->release);
    EACH (snapshot, status->history) {
        bool newest = snapshot == status->history.items;
        Time next = newest ? INT64_MAX : snapshot[-1].started;
        /* The newest has ended only once a condition says so. */
        bool ended = newest ? settled && is_one_of(snapshot->status, "deployed failed") : next != 0;
        if (ended && snapshot->started && !has_event_within(result, (Span){snapshot->started, next}))
            note_missing(result, (Span){snapshot->started, newest ? settled : next});
    }
}

/* A condition may be dated anew without an Event, so only its kind is compared. */
static void compare_conditions(ReleaseResult *result)
{
    EACH (condition, result->release->status.conditions) {
        bool told = !is_one_of(condition->type, "Released Remediated") ||
                    condition->message.topic < ABOUT_ATTEMPT || condition->message.topic > ABOUT_ROLLBACK ||
                    ANY(event, result->observations,
                        is_live_event(event) && event->message.topic == condition->message.topic);
        if (!told && !result->release->deletion_asked)
            note_missing(result, (Span){condition->changed, condition->changed});
    }
}

static void compare_counters(ReleaseResult *result, int64_t failure_events)
{
    const Status *status = &result->release->status;
    if (!status->legacy && status->install_failures + status->upgrade_failures > failure_events)
        note_missing(result, (Span){result->created, status_settled(result->release)});
}

void find_missing_events(ReleaseResult *result)
{
    int64_t failure_events = 0;
    result->events_sent = 0;
    result->action_without_event = (Span){0};
    EACH (event, result->observations) {
        if (!is_live_event(event) || event->message.topic == ABOUT_UNREADABLE)
            continue;
        bool repeats = event > result->observations.items && are_versions_of_one(event - 1, event) &&
                       !event[-1].remembered;
        int64_t added = event->count - (repeats ? event[-1].count : 0);
        result->events_sent += added;
        failure_events += message_is_failed_attempt(&event->message) ? added : 0;
    }
    /* Past the burst, the controller's own client drops Events. */
    if (!result->release || result->events_sent >= EVENT_BURST)
        return;
    compare_history(result);
    compare_conditions(result);
    compare_counters(result, failure_events);
}

bool events_were_listed(const ReleaseResult *result, const Coverage *coverage)
{
    return coverage->all_events_listed || map_get(&coverage->event_namespaces, result->history->namespace);
}

bool lacks_an_event(const ReleaseResult *result, const Coverage *coverage)
{
    /* The Event of an action that has only just ended may have been on its way. */
    Span action = result->action_without_event;
    bool just_ended =
        action.to > coverage->read_at - CLOCK_SLACK && action.to < coverage->read_at + CLOCK_SLACK;
    return action.from && !just_ended && events_were_listed(result, coverage);
}

/* Where no Event at all is as old as a missing one, Events expire early, and for every release alike. */
Time find_events_gone_until(const Assessment *assessment, const Coverage *coverage)
{
    Time until = coverage->events_gone_until;
    EACH_POINTER (result, assessment->all) {
        Span action = result->action_without_event;
        if (lacks_an_event(result, coverage) && !result->instance->creation_watched &&
            action.from < coverage->oldest_event)
            until = GREATER(until, action.from);
    }
    return until;
}

bool has_event_as_old_as(const Coverage *coverage, Time time)
{
    return coverage->oldest_event && coverage->oldest_event <= time + CLOCK_SLACK;
}

bool assessment_lacks_an_older_event(const Assessment *assessment, const Coverage *coverage)
{
    EACH (result, assessment->selected) {
        Time start = evidence_start(*result, assessment->criteria->since);
        if (start && !has_event_as_old_as(coverage, start))
            return true;
    }
    return false;
}
