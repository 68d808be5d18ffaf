/* What the monitor notes of each instance: its counts, and which of them it has reported. */
#include "tracking.h"

/* An uninstall's reason may come a moment later, with the next install or an ancestor's teardown. */
#define TIME_FOR_A_REASON (2 * SECOND)
enum { MOST_LINES_AT_ONCE = 200 };

static int64_t unreported(const ReleaseResult *result, const Totals *reported, int64_t *found)
{
    int64_t excess = 0;
    EACH (uninstall, result->uninstalls)
        if (uninstall->of == result && (uninstall->reason == UNINSTALL_DELETED || uninstall->ancestor))
            found[uninstall->reason]++;
    found[UNINSTALL_UNKNOWN] = result->uninstall_totals[UNINSTALL_UNKNOWN];
    found[UNINSTALL_TARGET_CHANGED] = result->uninstall_totals[UNINSTALL_TARGET_CHANGED];
    for (UninstallReason reason = 0; reason < UNINSTALL_REMEDIATION; reason++)
        excess += found[reason] - reported->uninstalls[reason];
    return excess;
}

static void report(Tracker *tracker, Tracked *tracked, const ReleaseResult *result,
                   const UninstallReason *reason, int64_t more)
{
    Totals *own = &result->instance->remembered->reported;
    int64_t *total = reason ? &tracked->totals.uninstalls[*reason] : &tracked->totals.rollbacks;
    if (more <= 0)
        return;
    *(reason ? &own->uninstalls[*reason] : &own->rollbacks) += more;
    *total += more;
    for (int64_t from_last = LESSER(more, MOST_LINES_AT_ONCE); from_last-- > 0;)
        log_happening(tracker, tracked, result, reason, from_last, *total - from_last);
}

/* Each uninstall is reported once, under the reason that it has by then. Returns whether one must still wait.
 */
static bool report_uninstalls(Tracker *tracker, Tracked *tracked, const ReleaseResult *result, Time now)
{
    const Totals *reported = &result->instance->remembered->reported;
    int64_t found[UNINSTALL_REASON_COUNT] = {0}, excess = unreported(result, reported, found);
    if (excess <= 0)
        return false;
    tracked->held_since = tracked->held_since ? tracked->held_since : now;
    if (now < tracked->held_since + TIME_FOR_A_REASON && !tracker->holds_nothing_back) {
        review_by(tracked, tracked->held_since + TIME_FOR_A_REASON);
        return true;
    }
    for (UninstallReason reason = UNINSTALL_REMEDIATION; reason-- > 0;) {
        int64_t more = LESSER(excess, found[reason] - reported->uninstalls[reason]);
        report(tracker, tracked, result, &reason, more);
        excess -= GREATER(more, 0);
    }
    return false;
}

static bool is_installed(const Release *release)
{
    const Condition *released = release_condition(release, "Released");
    const Status *status = &release->status;
    bool is_stored = status->history.count
                         ? !is_one_of(status->history.items[0].status, "uninstalling uninstalled")
                         : status->legacy && released && released->is_true;
    return is_stored && !release->spec.suspended;
}

static void note_state(const ReleaseResult *result, RememberedInstance *facts, Time now)
{
    facts->created = result->created;
    facts->deleted = !result->gone ? 0 : facts->deleted ? facts->deleted : now;
    if (result->release && (!result->release->deletion_asked || result->release->spec.suspended))
        facts->installed = is_installed(result->release);
    /* It goes on failing while it is tried again. */
    if (result->state == STATE_FAILING || result->state == STATE_STALLED)
        facts->failing_since = facts->failing_since ? facts->failing_since : now;
    else if (result->state != STATE_PROGRESSING)
        facts->failing_since = 0;
    else if (!facts->failing_since && result->failures > facts->reported.failures)
        facts->failing_since = now;
}

/* An alert goes by when the monitor noticed it, but a first monitor must not raise one for all that is old.
 */
static Time noticed(const Tracked *tracked, Time happened, Time now)
{
    return tracked->is_no_news ? LESSER(happened, now) : now;
}

static void note_reinstall(const Tracked *tracked, RememberedName *name, const ReleaseResult *latest,
                           Time now)
{
    EACH (uninstall, latest->uninstalls) {
        if (uninstall->reason == UNINSTALL_REMEDIATION || !uninstall->reinstalled ||
            uninstall->moment <= name->reinstalled_after + SAME_MOMENT)
            continue;
        name->reinstalled_after = uninstall->moment;
        name->last_reinstall = noticed(tracked, uninstall->moment, now);
    }
}

/* A teardown counts once it begins, but one that was refused deletes the data only when it succeeds. */
static void report_late_teardown(Tracker *tracker, Tracked *tracked, RememberedName *name,
                                 const ReleaseResult *result, Time now)
{
    RememberedInstance *facts = result->instance->remembered;
    const RememberedCount *known = &facts->counts[COUNT_TEARDOWNS];
    Time finished = known->unfinished ? result_late_teardown(result) : 0;
    if (!finished || finished / SECOND < known->last / SECOND)
        return;
    facts->reported.late_teardowns++;
    tracked->totals.late_teardowns++;
    name->last_teardown = noticed(tracked, finished, now);
    log_late_teardown(tracker, tracked, result, finished);
}

static bool remember(Tracker *tracker, Tracked *tracked, const ReleaseResult *result, Time now)
{
    static const UninstallReason teardown = UNINSTALL_REMEDIATION;
    ReleaseHistory *history = map_get(&tracker->store->by_key, tracked->history->key);
    RememberedInstance *facts = result->instance->remembered;
    /* Its deletion counts as an uninstall only once that is noted. */
    if (result->gone && !facts->deleted)
        review_by(tracked, now);
    note_state(result, facts, now);
    report_late_teardown(tracker, tracked, &history->remembered, result, now);
    memcpy(facts->counts, result->to_remember, sizeof facts->counts);
    facts->reported.failures = GREATER(facts->reported.failures, result->failures);
    if (result->teardowns > facts->reported.uninstalls[teardown])
        history->remembered.last_teardown = noticed(tracked, facts->counts[COUNT_TEARDOWNS].last, now);
    report(tracker, tracked, result, &teardown, result->teardowns - facts->reported.uninstalls[teardown]);
    report(tracker, tracked, result, NULL, result->rollbacks - facts->reported.rollbacks);
    if (result->stands_for_name)
        note_reinstall(tracked, &history->remembered, result, now);
    return report_uninstalls(tracker, tracked, result, now);
}

void remember_instances(Tracker *tracker, Tracked *tracked, const ReleaseResults *instances, Time now)
{
    bool holds_back = false;
    tracked->totals = tracked->history->remembered.forgotten;
    EACH_POINTER (result, *instances)
        if (result->instance->remembered)
            totals_add(&tracked->totals, &result->instance->remembered->reported);
    EACH (result, *instances)
        if ((*result)->instance->remembered)
            holds_back |= remember(tracker, tracked, *result, now);
    tracked->held_since = holds_back ? tracked->held_since : 0;
}
