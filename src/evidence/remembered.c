#include "remguard/evidence/remembered.h"

const char *uninstall_reason_name(UninstallReason reason)
{
    static const char *const names[UNINSTALL_REASON_COUNT] = {"unknown", "deleted", "target-changed",
                                                              "parent-teardown", "remediation"};
    return names[reason];
}

void totals_add(Totals *totals, const Totals *more)
{
    totals->failures += more->failures;
    totals->rollbacks += more->rollbacks;
    totals->late_teardowns += more->late_teardowns;
    for (UninstallReason reason = 0; reason < UNINSTALL_REASON_COUNT; reason++)
        totals->uninstalls[reason] += more->uninstalls[reason];
}

static int64_t other_uninstalls(const Totals *totals)
{
    int64_t sum = 0;
    for (UninstallReason reason = 0; reason < UNINSTALL_REMEDIATION; reason++)
        sum += totals->uninstalls[reason];
    return sum;
}

/* Two monitors may give one uninstall different reasons, so the reasons of only one are taken. */
static void merge_totals(Totals *totals, const Totals *other)
{
    Totals merged = other_uninstalls(other) > other_uninstalls(totals) ? *other : *totals;
    merged.failures = GREATER(totals->failures, other->failures);
    merged.rollbacks = GREATER(totals->rollbacks, other->rollbacks);
    merged.late_teardowns = GREATER(totals->late_teardowns, other->late_teardowns);
    merged.uninstalls[UNINSTALL_REMEDIATION] =
        GREATER(totals->uninstalls[UNINSTALL_REMEDIATION], other->uninstalls[UNINSTALL_REMEDIATION]);
    *totals = merged;
}

static Time earlier_of(Time a, Time b)
{
    return a && b ? LESSER(a, b) : GREATER(a, b);
}

void remembered_instance_merge(RememberedInstance *facts, const RememberedInstance *other)
{
    for (CountKind kind = 0; kind < COUNT_KINDS; kind++) {
        const RememberedCount *own = &facts->counts[kind], *theirs = &other->counts[kind];
        if (theirs->total != own->total ? theirs->total > own->total : theirs->last > own->last)
            facts->counts[kind] = *theirs;
    }
    merge_totals(&facts->reported, &other->reported);
    facts->created = earlier_of(facts->created, other->created);
    facts->deleted = earlier_of(facts->deleted, other->deleted);
    facts->failing_since = earlier_of(facts->failing_since, other->failing_since);
    facts->installed |= other->installed;
    if (other->missed.to)
        facts->missed =
            (Span){facts->missed.to ? LESSER(facts->missed.from, other->missed.from) : other->missed.from,
                   GREATER(facts->missed.to, other->missed.to)};
}

void remembered_name_merge(RememberedName *facts, const RememberedName *other)
{
    merge_totals(&facts->forgotten, &other->forgotten);
    facts->forgotten_until = GREATER(facts->forgotten_until, other->forgotten_until);
    facts->last_teardown = GREATER(facts->last_teardown, other->last_teardown);
    facts->last_reinstall = GREATER(facts->last_reinstall, other->last_reinstall);
    facts->reinstalled_after = GREATER(facts->reinstalled_after, other->reinstalled_after);
}

bool is_forgotten_instance(const RememberedName *name, const RememberedInstance *instance)
{
    return instance->deleted && name->forgotten_until && instance->created <= name->forgotten_until;
}

Totals entry_totals(const MemoryEntry *entry)
{
    Totals totals = entry->facts.forgotten;
    EACH (instance, entry->instances)
        totals_add(&totals, &instance->facts.reported);
    return totals;
}

bool span_is_believable(Span span, Time now)
{
    return span.to < now + 5 * MINUTE;
}
