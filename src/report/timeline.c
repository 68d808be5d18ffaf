/* A release's dated observations as one story. */
#include <inttypes.h>
#include <stdlib.h>

#include "remguard/report/report.h"

static const char *by_outcome(const Message *message, const char *running, const char *succeeded,
                              const char *failed)
{
    if (message->outcome == OUTCOME_RUNNING)
        return running;
    return message->outcome == OUTCOME_SUCCEEDED ? succeeded : failed;
}

/* By the uninstall that is nearest in time, which knows its reason. */
static const char *describe_uninstall(Arena *arena, const ReleaseResult *result, const Message *message,
                                      Time time)
{
    const Uninstall *nearest = NULL;
    EACH (uninstall, result->uninstalls)
        if (uninstall->of == result && uninstall->reason != UNINSTALL_REMEDIATION &&
            uninstall->reason != UNINSTALL_UNKNOWN &&
            (!nearest || llabs(uninstall->moment - time) < llabs(nearest->moment - time)))
            nearest = uninstall;
    const char *reason = message->changed ? target_change_text(message->changed) : NULL;
    reason = !reason && nearest ? phrase_uninstall_reason(arena, nearest) : reason;
    return arena_format(arena, "UNINSTALL%s%s%s", by_outcome(message, " began", "", " failed"),
                        reason ? ": " : "", or_else(reason, ""));
}

static const char *describe(Arena *arena, const ReleaseResult *result, const Observation *observation,
                            Time time)
{
    const Message *message = &observation->message;
    switch (message->topic) {
    case ABOUT_ATTEMPT:
        if (message->outcome == OUTCOME_FOUND_FAILED)
            break;
        if (message->outcome == OUTCOME_FAILED)
            return result_describe_failure(arena, result, observation);
        return arena_format(arena, "%s %s", action_name(message->action),
                            message->outcome == OUTCOME_RUNNING ? "began" : "succeeded");
    case ABOUT_TEARDOWN:
        return by_outcome(message, "TEARDOWN began", "TEARDOWN: remediation uninstalled it",
                          "TEARDOWN: remediation began to uninstall it, and failed");
    case ABOUT_ROLLBACK:
        return by_outcome(message, "ROLLBACK began", "ROLLBACK: remediation rolled it back",
                          "ROLLBACK: remediation began to roll it back, and failed");
    case ABOUT_UNINSTALL:
        return describe_uninstall(arena, result, message, time);
    case ABOUT_OTHER:
    case ABOUT_HELM_CHART:
    case ABOUT_STRAY_UNINSTALL:
    case ABOUT_UNREADABLE:
        break;
    }
    return message->text;
}

static int by_time(const void *first, const void *second)
{
    const TimelineEntry *a = first, *b = second;
    const Message *here = &a->observation->message, *there = &b->observation->message;
    /* The log's milliseconds would put it after an Event of the same second that followed it. */
    int order = ORDER(a->time / SECOND, b->time / SECOND);
    order = order ? order : ORDER(here->action == ACTION_NONE, there->action == ACTION_NONE);
    order = order ? order : ORDER(here->action, there->action);
    order = order ? order : ORDER(here->topic, there->topic);
    order = order ? order : ORDER(here->outcome, there->outcome);
    order = order ? order : ORDER(a->observation->source, b->observation->source);
    return order ? order : strcmp(a->text, b->text);
}

static bool retells(const TimelineEntry *a, const TimelineEntry *b)
{
    const Message *copy = &a->observation->message, *original = &b->observation->message;
    if (copy->topic != original->topic)
        return false;
    if (copy->outcome == OUTCOME_FOUND_FAILED && a->observation->source == SOURCE_LOG &&
        original->outcome == OUTCOME_FAILED)
        return true;
    return copy->outcome == original->outcome && copy->action == original->action &&
           a->observation->source > b->observation->source;
}

static TimelineEntry *better_telling(const Timeline *all, TimelineEntry *entry)
{
    for (TimelineEntry *other = entry; other-- > all->items && other->time >= entry->time - SAME_MOMENT;)
        if (retells(entry, other))
            return other;
    for (TimelineEntry *other = entry;
         ++other < all->items + all->count && other->time <= entry->time + SAME_MOMENT;)
        if (retells(entry, other))
            return other;
    return NULL;
}

static void add_entry(Arena *arena, Timeline *all, const ReleaseResult *result,
                      const Observation *observation, bool is_first)
{
    Time time = is_first ? observation->first : observation->last;
    const char *text = describe(arena, result, observation, time);
    if (observation->count > 1)
        text = arena_format(arena, "%s (%s of %" PRId64 ")", text, is_first ? "first" : "last",
                            observation->count);
    PUSH_IN(arena, *all,
            (TimelineEntry){time, observation, text,
                            1U << (observation->remembered ? SOURCE_COUNT : observation->source)});
}

Timeline timeline_of(Arena *arena, const ReleaseResult *result)
{
    Timeline all = {0};
    EACH (observation, result->observations) {
        if (!observation_is_dated(observation) || observation->message.topic == ABOUT_HELM_CHART ||
            (observation->message.topic == ABOUT_OTHER && !*observation->message.text))
            continue;
        if (observation->count > 1)
            add_entry(arena, &all, result, observation, true);
        add_entry(arena, &all, result, observation, false);
    }
    SORT(all, by_time);
    EACH (entry, all)
        for (TimelineEntry *better = entry; (better = better_telling(&all, better));)
            better->sources |= entry->sources;
    return FILTER(arena, entry, all, !better_telling(&all, entry));
}
