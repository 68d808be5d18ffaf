/* What the monitor keeps of each name. docs/monitor.md describes its stored form. Two accounts of one name
 * can be merged in any order, and merging one twice changes nothing. */
#pragma once

#include "remguard/flux/observation.h"

#define MEMORY_LABEL "app.kubernetes.io/component"
#define MEMORY_LABEL_VALUE "remguard-memory"
#define MEMORY_FORMAT_VERSION "1"
/* The kinds of the lines that the ConfigMaps hold, and that a record holds too. */
#define REMEMBERED_NAME_KIND "RemguardRelease"
#define REMEMBERED_SPAN_KIND "RemguardSpan"

/* The uninstalls are those for a deletion or a change of target. */
typedef enum { COUNT_FAILURES, COUNT_ROLLBACKS, COUNT_TEARDOWNS, COUNT_UNINSTALLS, COUNT_KINDS } CountKind;

typedef enum {
    UNINSTALL_UNKNOWN,
    UNINSTALL_DELETED,
    UNINSTALL_TARGET_CHANGED,
    UNINSTALL_PARENT_TEARDOWN,
    UNINSTALL_REMEDIATION,
    UNINSTALL_REASON_COUNT,
} UninstallReason;
const char *uninstall_reason_name(UninstallReason reason);

/* They only rise. The teardowns are the uninstalls by remediation. */
typedef struct {
    int64_t failures, rollbacks, uninstalls[UNINSTALL_REASON_COUNT];
    int64_t late_teardowns; /* counted when they failed, and seen to succeed later */
} Totals;
void totals_add(Totals *totals, const Totals *more);

/* What any source shows after `last` adds to it. */
typedef struct {
    int64_t total;
    Time last;
    Time ended_by; /* of a last one whose end was not seen; else 0 */
    bool unfinished;
} RememberedCount;

typedef struct {
    RememberedCount counts[COUNT_KINDS];
    Totals reported; /* in the monitor's log and metrics */
    Time created;
    Time deleted, failing_since; /* by the monitor's clock; 0 if it isn't */
    Span missed;                 /* `from` is 0 for the time before the first monitor */
    bool installed;              /* so that its deletion uninstalls it */
} RememberedInstance;

typedef struct {
    Totals forgotten;                   /* of its instances that are no longer kept */
    Time forgotten_until;               /* the creation of the last of those */
    Time last_teardown, last_reinstall; /* when the monitor noticed them */
    Time reinstalled_after;             /* the time of the uninstall before that reinstall */
} RememberedName;

/* It stands in for the evidence about an ancestor that a record or the monitor no longer has. */
typedef struct {
    Time time;
    const char *ancestor; /* NAMESPACE/NAME */
} NotedParentTeardown;
typedef LIST_OF(NotedParentTeardown) NotedParentTeardowns;

typedef struct {
    const char *uid;
    RememberedInstance facts;
    Observations happenings; /* the least important first */
} InstanceEntry;

/* One line of the memory. */
typedef struct {
    Reference name;
    RememberedName facts;
    NotedParentTeardowns parent_teardowns;
    LIST_OF(InstanceEntry) instances;
} MemoryEntry;

void remembered_instance_merge(RememberedInstance *facts, const RememberedInstance *other);
void remembered_name_merge(RememberedName *facts, const RememberedName *other);
/* Whether the name's totals hold this instance already. */
bool is_forgotten_instance(const RememberedName *name, const RememberedInstance *instance);
/* A span that a wrong clock has dated in the future would cover all until then. */
bool span_is_believable(Span span, Time now);
Totals entry_totals(const MemoryEntry *entry);

cJSON *entry_encode(const MemoryEntry *entry);
/* Its texts last as long as the object. */
bool entry_decode(const cJSON *object, const Place *place, MemoryEntry *entry, Error *error);
cJSON *span_encode(Span span);
bool span_decode(const cJSON *object, const Place *place, Span *span, Error *error);
