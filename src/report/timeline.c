/* A release's dated observations as one story. */
#include <inttypes.h>

#include "remguard/report.h"
#include "remguard/text.h"

/* Sources date one happening this far apart at most. */
#define SAME_MOMENT (2 * SECOND)

static const char *by_outcome(const Message *message, const char *running, const char *succeeded,
                              const char *failed)
{
    if (message->outcome == OUTCOME_RUNNING)
        return running;
    return message->outcome == OUTCOME_SUCCEEDED ? succeeded : failed;
}

static const char *describe(Arena *arena, const ReleaseResult *result, const Observation *observation)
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
        return by_outcome(message, "an uninstall began", "uninstalled for a deletion or a rename",
                          "an uninstall for a deletion or a rename failed");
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
    EACH (observation, result->observations) {
        if (!observation_is_dated(observation) || observation->message.topic == ABOUT_HELM_CHART ||
            (observation->message.topic == ABOUT_OTHER && !*observation->message.text))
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
