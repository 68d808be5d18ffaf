/* Counting. Sources tell of the same happenings, so each is counted alone and the greatest count stands. A
 * source's count is the least that its observations allow, so more of them never lower it. */
#include <stdlib.h>

#include "stages.h"

typedef enum {
    MARK_ENDED,   /* one happening */
    MARK_BEGUN,   /* one that is under way or failed, which may be said many times */
    MARK_ATTEMPT, /* an install or upgrade, which parts one happening from the next */
    MARK_NONE,
} MarkKind;

typedef struct {
    Time time;
    MarkKind kind;
} Mark;

/* A repeating Event dates only its first and last time. The ones between had ended `by` the last. */
typedef struct {
    Time by;
    int64_t count;
} Repeats;

typedef struct {
    Span window; /* only what lies from `from` on and before `to` is taken */
    LIST_OF(Mark) marks;
    LIST_OF(Repeats) repeats;
    bool follows_memory; /* all before the window is in the monitor's total */
    bool sums_up; /* what is said after an end, with no attempt between, tells of that same happening */
    Times *times; /* optional: gets the time of each happening that has one */
} Marks;

static bool is_of_kind(const Observation *observation, CountKind kind)
{
    static const Verdict verdicts[] = {[COUNT_FAILURES] = VERDICT_RETRY,
                                       [COUNT_ROLLBACKS] = VERDICT_ROLLBACK,
                                       [COUNT_TEARDOWNS] = VERDICT_TEARDOWN};
    if (kind == COUNT_UNINSTALLS)
        return observation->message.topic == ABOUT_UNINSTALL && !observation->inferred;
    return observation_verdict(observation) == verdicts[kind];
}

static MarkKind mark_kind(const Observation *observation, CountKind kind)
{
    const Message *message = &observation->message;
    if (is_of_kind(observation, kind))
        return message->outcome == (kind == COUNT_FAILURES ? OUTCOME_FAILED : OUTCOME_SUCCEEDED) ? MARK_ENDED
                                                                                                 : MARK_BEGUN;
    return message->action == ACTION_INSTALL || message->action == ACTION_UPGRADE ? MARK_ATTEMPT : MARK_NONE;
}

static bool is_in_window(const Marks *marks, Time time)
{
    return time >= marks->window.from && time < marks->window.to;
}

/* `previous` is the version of the same Event before this one, or NULL. */
static void add_marks(Marks *marks, const Observation *observation, const Observation *previous,
                      MarkKind kind, Scope scope)
{
    if (!is_in_scope(observation, scope))
        return;
    if (is_in_window(marks, observation->last))
        PUSH(marks->marks, (Mark){observation->last, kind});
    Observation first = {.last = observation->first, .count = 1, .source = observation->source};
    const Observation *before = previous ? previous : &first;
    /* If the monitor's last was a version of this Event, all repeats since then are new. */
    bool was_its_last = marks->follows_memory && previous && is_in_window(marks, observation->last) &&
                        is_in_window(marks, previous->last + 2 * SAME_MOMENT);
    if (observation->count == 1 || !is_in_scope(before, scope) ||
        !(is_in_window(marks, before->last) || was_its_last))
        return;
    if (!previous)
        PUSH(marks->marks, (Mark){before->last, kind});
    if (kind == MARK_ENDED && observation->count > before->count + 1)
        PUSH(marks->repeats, (Repeats){observation->last, observation->count - before->count - 1});
}

static int by_time(const void *a, const void *b)
{
    return ORDER(((const Mark *)a)->time, ((const Mark *)b)->time);
}

static int by_deadline(const void *a, const void *b)
{
    return ORDER(((const Repeats *)a)->by, ((const Repeats *)b)->by);
}

/* Whether one of the undated repeats may be the end of what had begun at `begun`. It is then used up. */
static bool take_repeat(Marks *marks, size_t *next, Time begun)
{
    for (; *next < marks->repeats.count; ++*next) {
        Repeats *repeats = &marks->repeats.items[*next];
        if (repeats->count && repeats->by >= begun)
            return repeats->count--;
    }
    return false;
}

static void note_times(const Marks *marks, Time tick, int64_t ended, bool ends_the_last)
{
    if (!marks->times)
        return;
    marks->times->count -= ends_the_last && marks->times->count;
    for (int64_t i = 0; i < ended; i++)
        PUSH(*marks->times, tick);
}

/* Within one tick of the clock the order is unknown, and is taken to be the one that counts least. */
static RunningCount count_marks(Marks *marks, RunningCount count)
{
    SORT(marks->marks, by_time);
    SORT(marks->repeats, by_deadline);
    EACH (repeats, marks->repeats)
        count.total += repeats->count;
    size_t next_repeat = 0;
    /* What an earlier window left unfinished has been counted for good, but the monitor's may have ended
     * unseen. */
    Time begun = marks->follows_memory ? 0 : INT64_MAX;
    bool has_just_ended = false;
    for (size_t i = 0; i < marks->marks.count;) {
        int64_t seen[MARK_NONE] = {0};
        Time tick = marks->marks.items[i].time;
        for (; i < marks->marks.count && marks->marks.items[i].time == tick; i++)
            seen[marks->marks.items[i].kind]++;
        has_just_ended = seen[MARK_ENDED] || (has_just_ended && !seen[MARK_ATTEMPT]);
        if (marks->sums_up && has_just_ended)
            seen[MARK_BEGUN] = 0;
        begun = seen[MARK_BEGUN] ? tick : begun;
        note_times(marks, tick, seen[MARK_ENDED] ? seen[MARK_ENDED] : seen[MARK_BEGUN] && !count.unfinished,
                   seen[MARK_ENDED] && count.unfinished);
        if (seen[MARK_ENDED])
            count = (RunningCount){count.total + seen[MARK_ENDED] - count.unfinished, false};
        else if (seen[MARK_BEGUN] && !count.unfinished)
            count = (RunningCount){count.total + 1, true};
        else if (seen[MARK_ATTEMPT] && count.unfinished)
            count = (RunningCount){count.total - (begun <= tick && take_repeat(marks, &next_repeat, begun)),
                                   false};
    }
    if (count.unfinished && take_repeat(marks, &next_repeat, begun))
        count = (RunningCount){count.total - 1, false};
    return count;
}

static RunningCount count_dated(const Observations *observations, EvidenceSource source, CountKind kind,
                                Scope scope, Marks marks, RunningCount start)
{
    EACH (observation, *observations) {
        MarkKind mark = observation->source == source ? mark_kind(observation, kind) : MARK_NONE;
        bool repeats = observation > observations->items && are_versions_of_one(observation - 1, observation);
        /* That an attempt has failed is said again and again, also after the monitor has counted it. */
        bool is_reminder = marks.follows_memory && kind == COUNT_FAILURES && mark == MARK_BEGUN;
        if (mark != MARK_NONE && !is_reminder)
            add_marks(&marks, observation, repeats ? observation - 1 : NULL, mark, scope);
    }
    /* A release may stall a while after its last failure, as when a teardown lies between. */
    marks.sums_up = kind == COUNT_FAILURES && source == SOURCE_CONDITION;
    RunningCount count = count_marks(&marks, start);
    free(marks.marks.items);
    free(marks.repeats.items);
    return count;
}

static int64_t count_by_counters(const Observations *observations, CountKind kind, Scope scope, Time created,
                                 int64_t most)
{
    /* Of a total that began before --since, no more than the last need fall inside. */
    EACH (observation, *observations)
        if (observation->source == SOURCE_COUNTERS && is_of_kind(observation, kind) &&
            is_in_scope(observation, scope))
            most = GREATER(most, created >= scope.since ? observation->count : 1);
    return most;
}

static int64_t count_with_dates(const ReleaseResult *result, CountKind kind, Scope scope, Times *times)
{
    const Observations *observations = &result->observations;
    static const EarlierCounts none[SOURCE_COUNT];
    const EarlierCounts *earlier = result->instance->earlier ? result->instance->earlier : none;
    RememberedCount known =
        result->instance->remembered ? result->instance->remembered->counts[kind] : (RememberedCount){0};
    if (result->created < scope.since)
        known.total = known.total && known.last >= scope.since;
    bool tells[SOURCE_COUNT] = {false};
    EACH (observation, *observations)
        tells[observation->source] |= is_of_kind(observation, kind);
    int64_t most = known.total;
    for (EvidenceSource source = 0; source < SOURCE_COUNTERS; source++) {
        most = GREATER(most, earlier[source].counts[kind].total);
        if (!tells[source])
            continue;
        Times dated = {0};
        RunningCount alone =
            count_dated(observations, source, kind, scope,
                        (Marks){.window = {earlier[source].until, INT64_MAX}, .times = times ? &dated : NULL},
                        earlier[source].counts[kind]);
        RunningCount after_memory = {known.total, known.unfinished};
        if (known.total)
            after_memory = count_dated(
                observations, source, kind, scope,
                (Marks){.window = {GREATER(known.last + SAME_MOMENT, known.ended_by + SECOND), INT64_MAX},
                        .follows_memory = true},
                after_memory);
        most = GREATER(most, GREATER(alone.total, after_memory.total));
        if (times && dated.count > times->count) {
            free(times->items);
            *times = dated;
        } else {
            free(dated.items);
        }
    }
    return most;
}

int64_t count_observed(const ReleaseResult *result, CountKind kind, Scope scope, Times *times)
{
    const EarlierCounts *earlier = result->instance->earlier;
    int64_t most = count_with_dates(result, kind, scope, times);
    return count_by_counters(&result->observations, kind, scope, result->created,
                             GREATER(most, earlier ? earlier[SOURCE_COUNTERS].counts[kind].total : 0));
}

static Time next_attempt(const Observations *observations, CountKind kind, Time after)
{
    Time next = INT64_MAX;
    EACH (observation, *observations)
        if (mark_kind(observation, kind) == MARK_ATTEMPT && observation_is_dated(observation) &&
            observation->last > after)
            next = LESSER(next, observation->last);
    return next;
}

RememberedCount count_to_remember(const ReleaseResult *result, CountKind kind, Time now)
{
    RememberedCount count =
        result->instance->remembered ? result->instance->remembered->counts[kind] : (RememberedCount){0};
    Time latest[MARK_NONE + 1] = {0}, counted = 0;
    latest[count.unfinished ? MARK_BEGUN : MARK_ENDED] = count.last;
    EACH (observation, result->observations) {
        MarkKind mark = mark_kind(observation, kind);
        if (observation_is_dated(observation))
            latest[mark] = GREATER(latest[mark], observation->last);
        else if (is_of_kind(observation, kind))
            counted = GREATER(counted, observation->last ? observation->last : now);
    }
    /* A reminder of a failure must not move the last one on, past the next. */
    if (kind == COUNT_FAILURES && latest[MARK_ENDED])
        latest[MARK_BEGUN] = 0;
    count.total = count_observed(result, kind, (Scope){0}, NULL);
    count.last = GREATER(latest[MARK_BEGUN], latest[MARK_ENDED]);
    count.ended_by = count.ended_by > count.last ? count.ended_by : 0;
    bool has_no_end = kind != COUNT_FAILURES && latest[MARK_BEGUN] > latest[MARK_ENDED];
    count.unfinished = has_no_end && latest[MARK_BEGUN] >= latest[MARK_ATTEMPT];
    /* Its end may yet be told, as the first time of an Event that comes back. That is before the next
     * attempt. */
    if (has_no_end && !count.unfinished)
        count.ended_by = next_attempt(&result->observations, kind, count.last);
    if (count.total > count_with_dates(result, kind, (Scope){0}, NULL))
        count.last = GREATER(count.last, counted);
    return count;
}

void count_earlier(const Observations *observations, EvidenceSource source, Scope scope, Time created,
                   Time until, EarlierCounts *earlier)
{
    for (CountKind kind = 0; kind < COUNT_KINDS; kind++) {
        RunningCount *count = &earlier->counts[kind];
        if (source == SOURCE_COUNTERS)
            count->total = count_by_counters(observations, kind, scope, created, count->total);
        else
            *count = count_dated(observations, source, kind, scope,
                                 (Marks){.window = {earlier->until, until}}, *count);
    }
    earlier->until = until;
}
