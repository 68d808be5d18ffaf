/* The uninstalls of one instance, each with its time and as much of its reason as its own evidence shows. */
#include <stdlib.h>

#include "stages.h"

static bool is_install(const Observation *observation)
{
    return observation->message.action == ACTION_INSTALL;
}

static bool is_success(const Observation *observation)
{
    return observation->message.topic == ABOUT_ATTEMPT && observation->message.outcome == OUTCOME_SUCCEEDED;
}

/* Only a release that is there is upgraded or tested. A failed install may have stored nothing. */
static bool shows_presence(const Observation *observation)
{
    return is_success(observation) || observation->message.action > ACTION_INSTALL;
}

static bool is_uninstall(const Observation *observation)
{
    return observation->message.topic == ABOUT_UNINSTALL && !observation->inferred;
}

static bool is_logged_uninstall(const Observation *observation)
{
    return is_uninstall(observation) && observation->source == SOURCE_LOG;
}

static bool names_its_target(const Observation *observation)
{
    return observation->source != SOURCE_LOG && observation->message.outcome != OUTCOME_RUNNING;
}

static bool is_named_uninstall(const Observation *observation)
{
    return is_uninstall(observation) && names_its_target(observation);
}

static bool is_named_install(const Observation *observation)
{
    return is_install(observation) && names_its_target(observation);
}

static bool is_failure(const Observation *observation)
{
    return message_is_failed_attempt(&observation->message);
}

typedef struct {
    const Observation *observation; /* NULL if there is none */
    Time time;
} Occurrence;

/* The first, or else the last, dated occurrence within the span. */
static Occurrence find_within(const ReleaseResult *result, bool (*fits)(const Observation *), Span span,
                              bool first)
{
    Occurrence found = {0};
    EACH (observation, result->observations) {
        const Time times[] = {observation->first, observation->last};
        for (size_t i = 0; i < COUNT_OF(times) && observation_is_dated(observation) && fits(observation); i++)
            if (times[i] >= span.from && times[i] <= span.to &&
                (!found.observation || (first ? times[i] < found.time : times[i] > found.time)))
                found = (Occurrence){observation, times[i]};
    }
    return found;
}

static Occurrence first_from(const ReleaseResult *result, bool (*fits)(const Observation *), Time from)
{
    return find_within(result, fits, (Span){from, INT64_MAX}, true);
}

static Occurrence last_until(const ReleaseResult *result, bool (*fits)(const Observation *), Time to)
{
    return find_within(result, fits, (Span){0, to}, false);
}

/* Most sources date to the second, so only this is surely later. */
static Time next_second(Time time)
{
    return time - time % SECOND + SECOND;
}

/* Adds the undated ones first. Returns the index of the first that is dated. */
static size_t add_uninstalls(ReleaseResult *result, UninstallReason reason, int64_t total, Times times)
{
    result->uninstall_totals[reason] = total;
    size_t listed = (size_t)LESSER(total, MOST_UNINSTALLS_LISTED), dated = LESSER(times.count, listed);
    for (size_t i = 0; i < listed; i++) {
        Time time = listed - i <= dated ? times.items[times.count - (listed - i)] : 0;
        Time guess = dated ? times.items[times.count - dated] : result->created;
        PUSH_IN(&result->arena, result->own_uninstalls,
                (Uninstall){.of = result,
                            .reason = reason,
                            .outcome = OUTCOME_SUCCEEDED,
                            .time = time,
                            .moment = time ? time : guess + 1});
    }
    free(times.items);
    return result->own_uninstalls.count - dated;
}

static void set_last_outcome(ReleaseResult *result, Topic topic)
{
    Progress progress = find_progress(result, topic);
    if (progress.failure || progress.running)
        LAST(result->own_uninstalls).outcome = progress.failure ? OUTCOME_FAILED : OUTCOME_RUNNING;
}

/* That the release has failed is said again while a teardown runs and as it ends, so the first word counts.
 */
static Time failure_before(const ReleaseResult *result, Time teardown, Time previous)
{
    Time attempt = last_until(result, is_dated_attempt, teardown).time;
    Occurrence failure = find_within(result, is_failure, (Span){GREATER(attempt, previous), teardown}, true);
    return failure.observation ? failure.time : last_until(result, is_failure, teardown).time;
}

static bool is_logged_teardown(const Observation *observation)
{
    return observation->message.topic == ABOUT_TEARDOWN && observation->source == SOURCE_LOG;
}

static bool is_finished_teardown(const Observation *observation)
{
    return observation->message.topic == ABOUT_TEARDOWN && observation->message.outcome == OUTCOME_SUCCEEDED;
}

/* The log tells of an uninstall even where the teardown at `time` has left nothing to uninstall. */
static void drop_idle_uninstalls(ReleaseResult *result, Time time)
{
    Time begun = last_until(result, is_logged_teardown, next_second(time)).time;
    Time ended = begun ? first_from(result, is_finished_teardown, begun - begun % SECOND).time : 0;
    if (!ended)
        return;
    Time attempt = first_from(result, is_dated_attempt, begun).time;
    REMOVE_IF(observation, result->observations,
              is_logged_uninstall(observation) && observation->last >= GREATER(begun, ended) &&
                  (!attempt || observation->last <= attempt));
}

static void add_teardowns(ReleaseResult *result, Scope scope)
{
    Times times = {0};
    count_observed(result, COUNT_TEARDOWNS, scope, &times);
    size_t first_dated = add_uninstalls(result, UNINSTALL_REMEDIATION, result->teardowns, times);
    Uninstalls *all = &result->own_uninstalls;
    set_last_outcome(result, ABOUT_TEARDOWN);
    for (size_t i = first_dated; i < all->count; i++) {
        Time time = all->items[i].time, success = first_from(result, is_success, next_second(time)).time;
        Time failure =
            failure_before(result, time, i > first_dated ? next_second(all->items[i - 1].time) : 0);
        all->items[i].window = (Span){failure, success ? success + CLOCK_SLACK : INT64_MAX};
        drop_idle_uninstalls(result, time);
    }
    /* What a teardown failed to delete goes later with the HelmRelease. */
    Uninstall *last = &LAST(*all);
    Time asked = deletion_asked(result);
    if (asked && last->outcome == OUTCOME_FAILED)
        last->window.to = LESSER(last->window.to, asked - 1);
    /* Those that a repeating Event doesn't date lie between its first and last time. */
    for (size_t i = 0; i < first_dated && all->count > first_dated + 1; i++)
        all->items[i].window = (Span){all->items[first_dated].time, LAST(*all).time};
}

/* Until an install has ended, the spec shows what it will be. */
static ReleaseTarget next_target(ReleaseResult *result, Time time)
{
    const Observation *install = first_from(result, is_named_install, next_second(time)).observation;
    if (install)
        return message_target(&result->arena, &install->message);
    return result->release ? release_target(&result->arena, result->release, result->history->namespace)
                           : (ReleaseTarget){"", "", "", ""};
}

static Target compare_with_next_install(ReleaseResult *result, Time time)
{
    const Observation *uninstall = last_until(result, is_named_uninstall, time + CLOCK_SLACK).observation;
    if (!uninstall || uninstall->count > 2)
        return TARGET_UNTOLD;
    ReleaseTarget before = message_target(&result->arena, &uninstall->message),
                  later = next_target(result, time);
    Target target = target_difference(&before, &later);
    /* If nothing else differs, it may also have been changed back before anything was installed. */
    bool sets_storage = result->release && *result->release->spec.storage_namespace;
    return !target && sets_storage && *before.chart && *later.chart ? TARGET_STORAGE_NAMESPACE : target;
}

/* An instance outlives a change of target, and not a deletion. */
static bool is_for_deletion(const ReleaseResult *result, const Uninstall *uninstall, bool is_last)
{
    Time asked = deletion_asked(result);
    if (asked && uninstall->time >= asked)
        return is_last;
    return is_last && (asked || result->gone) &&
           !first_from(result, is_install, next_second(uninstall->time)).time;
}

static void find_reason(ReleaseResult *result, Uninstall *uninstall, Time previous, bool is_last)
{
    /* The log tells of a change before the uninstall, and of a deletion after it. */
    Time time = uninstall->time;
    Occurrence line = find_within(result, is_logged_uninstall, (Span){time, time}, true);
    if (!line.observation)
        line = find_within(result, is_logged_uninstall,
                           (Span){previous ? next_second(previous) : 0, next_second(time) + SECOND}, false);
    if (line.observation ? tells_of_deletion(line.observation)
                         : is_for_deletion(result, uninstall, is_last)) {
        uninstall->reason = UNINSTALL_DELETED;
        result->uninstall_totals[UNINSTALL_TARGET_CHANGED]--;
        result->uninstall_totals[UNINSTALL_DELETED]++;
    } else if (time) {
        uninstall->changed =
            line.observation ? line.observation->message.changed : compare_with_next_install(result, time);
    }
}

static void add_deliberate(ReleaseResult *result, Scope scope)
{
    Times times = {0};
    int64_t total = count_observed(result, COUNT_UNINSTALLS, scope, &times);
    Uninstalls *all = &result->own_uninstalls;
    size_t first = all->count;
    add_uninstalls(result, UNINSTALL_TARGET_CHANGED, total, times);
    if (total)
        set_last_outcome(result, ABOUT_UNINSTALL);
    for (size_t i = first; i < all->count; i++)
        find_reason(result, &all->items[i], i > first ? all->items[i - 1].time : 0, i + 1 == all->count);
}

/* How often it was there and was then installed, which needs an uninstall between. */
static int64_t count_fresh_installs(const ReleaseResult *result, Scope scope)
{
    int64_t count = 0;
    for (Time from = scope.since; count < MOST_UNINSTALLS_LISTED; count++) {
        Occurrence present = first_from(result, shows_presence, from);
        from = present.observation ? first_from(result, is_install, present.time + SAME_MOMENT).time : 0;
        if (!from)
            break;
    }
    return count;
}

static bool is_logged_install(const Observation *observation)
{
    return is_install(observation) && observation->source == SOURCE_LOG &&
           observation->message.outcome == OUTCOME_RUNNING;
}

/* As count_fresh_installs, from the log, which tells of no success but says when the release is in sync. */
static int64_t count_installs_after_sync(const ReleaseResult *result, Scope scope)
{
    int64_t count = 0;
    for (Time from = GREATER(scope.since, next_second(result->created)); count < MOST_UNINSTALLS_LISTED;
         count++) {
        Time in_sync = INT64_MAX;
        EACH (time, result->history->logged_in_sync)
            in_sync = *time >= from ? LESSER(in_sync, *time) : in_sync;
        from = in_sync < INT64_MAX ? first_from(result, is_logged_install, in_sync + 1).time : 0;
        if (!from)
            break;
    }
    return count;
}

static void add_unexplained(ReleaseResult *result, Scope scope)
{
    int64_t fresh = count_fresh_installs(result, scope), logged = count_installs_after_sync(result, scope);
    int64_t least = GREATER(fresh, logged), known = 0;
    EACH (observation, result->observations) {
        Topic topic = observation->message.topic;
        /* One uninstall may be unlocked many times. */
        bool counts_each =
            result->created >= scope.since && !message_unlocks_uninstall(&observation->message);
        if (is_in_scope(observation, scope) &&
            (topic == ABOUT_STRAY_UNINSTALL || (topic == ABOUT_UNINSTALL && observation->inferred)))
            least = GREATER(least, counts_each ? observation->count : 1);
    }
    for (UninstallReason reason = 0; reason < UNINSTALL_REASON_COUNT; reason++)
        known += result->uninstall_totals[reason];
    const RememberedInstance *remembered =
        result->created >= scope.since ? result->instance->remembered : NULL;
    if (remembered && remembered->reported.uninstalls[UNINSTALL_UNKNOWN])
        least = GREATER(least, remembered->counts[COUNT_TEARDOWNS].total +
                                   remembered->counts[COUNT_UNINSTALLS].total +
                                   remembered->reported.uninstalls[UNINSTALL_UNKNOWN]);
    if (least > known)
        add_uninstalls(result, UNINSTALL_UNKNOWN, least - known, (Times){0});
}

static int by_moment(const void *first, const void *second)
{
    const Uninstall *a = first, *b = second;
    return a->moment != b->moment ? ORDER(a->moment, b->moment) : ORDER(b->reason, a->reason);
}

static bool finds_name_in_use(const Observation *observation)
{
    return observation->message.cause == CAUSE_NAME_IN_USE;
}

void find_uninstalls(ReleaseResult *result, Scope scope)
{
    result->own_uninstalls = (Uninstalls){0};
    memset(result->uninstall_totals, 0, sizeof result->uninstall_totals);
    if (result->teardowns)
        add_teardowns(result, scope);
    add_deliberate(result, scope);
    add_unexplained(result, scope);
    SORT(result->own_uninstalls, by_moment);

    Time install = last_until(result, is_install, INT64_MAX).time;
    bool refused = first_from(result, finds_name_in_use, install - CLOCK_SLACK).observation != NULL;
    result->last_install = refused ? 0 : install;
    const Uninstalls *all = &result->own_uninstalls;
    Time removed = all->count ? next_second(LAST(*all).moment) : 0;
    result->left_installed =
        first_from(result, shows_presence, GREATER(removed, scope.since)).observation != NULL;
}
