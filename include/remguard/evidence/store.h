/* All that was learned about each release, and what the sources cover. The order in which it is added, and
 * adding it twice, make no difference. */
#pragma once

#include "remguard/base/map.h"
#include "remguard/evidence/remembered.h"
#include "remguard/flux/controller.h"

/* How an object came to us. */
typedef struct {
    bool watched;      /* by a watch, its first list included */
    bool during_watch; /* after that first list */
    bool deleted;
} Arrival;

typedef struct {
    int64_t total;
    bool unfinished; /* the last of them began, and was not seen to end */
} RunningCount;

/* What one source showed before `until`, in place of the observations that a long watch has dropped. */
typedef struct {
    Time until;
    RunningCount counts[COUNT_KINDS];
} EarlierCounts;

/* One HelmRelease object, from its creation to its deletion. The instance with no uid gathers what came
 * without one. */
typedef struct {
    char *uid;
    Release *latest; /* NULL if only Events tell of it */
    Observations observations;
    size_t merged;                  /* how many there were when their repeats were last merged */
    size_t compacted;               /* and when old ones were last dropped */
    EarlierCounts *earlier;         /* NULL, or one for each source */
    RememberedInstance *remembered; /* NULL unless a monitor has seen it */
    uint64_t revision;
    bool creation_watched, latest_watched, deletion_watched, appeared_during_watch;
} ReleaseInstance;

/* All the instances that had one namespace and name. It owns them. */
typedef struct {
    const char *key, *namespace, *name;
    LIST_OF(ReleaseInstance *) instances; /* in the order of their arrival */
    Map by_uid;                           /* filled once there are several */
    LIST_OF(Span) logs;                   /* of each log that has lines about it */
    NotedParentTeardowns parent_teardowns;
    RememberedName remembered;
    Time last_logged;             /* the last such line */
    LIST_OF(Time) logged_in_sync; /* said at each interval, so only the times are kept */
    uint64_t revision;
    bool in_open_log;
} ReleaseHistory;

typedef struct {
    Span span; /* empty if its time is not known */
    bool of_events;
} WatchBreak;

/* Which times and namespaces the evidence can speak for. */
typedef struct {
    Time read_at;           /* when the evidence was taken, or the watch began */
    Time oldest_event;      /* the earliest time at which an Event, of any object, was last seen */
    Time events_gone_until; /* as a record tells; otherwise it follows from the releases */
    Map event_namespaces;
    bool all_events_listed, events_forbidden, namespaces_forbidden, record_cut;
    LIST_OF(WatchBreak) gaps;
    LIST_OF(Span) monitored; /* in order, and apart */
    bool memory_unreadable;
} Coverage;

typedef struct {
    Arena arena;
    Map by_key;
    LIST_OF(ReleaseHistory *) histories;
    LIST_OF(ReleaseHistory *) in_open_log;
    Coverage coverage;
    Controller controller; /* as its Deployments show it */
    size_t releases_read;
    uint64_t revision; /* rises with each change, and is copied to what changed */
} EvidenceStore;

/* Takes ownership of the release. */
const ReleaseHistory *store_add_release(EvidenceStore *store, Release *release, Arrival arrival);
/* For a release that a watch found gone without seeing it go. */
const ReleaseHistory *store_note_deletion(EvidenceStore *store, Reference name, const char *uid);
const ReleaseHistory *store_note_parent_teardown(EvidenceStore *store, Reference name, Time time,
                                                 const char *ancestor);
const ReleaseHistory *store_remember(EvidenceStore *store, const MemoryEntry *entry);
void store_note_monitored(EvidenceStore *store, Span span);
/* NULL for what is about no HelmRelease. */
const ReleaseHistory *store_add_observation(EvidenceStore *store, const NamedObservation *named,
                                            Arrival arrival);
/* Ends the log whose lines were added since the last call. */
void store_close_log(EvidenceStore *store, Span span);
void store_note_event_time(EvidenceStore *store, Time last_seen);
/* The namespace "" stands for all. */
void store_note_events_listed(EvidenceStore *store, const char *namespace);
/* Frees each history whose key is not in `kept`, unless the open log has lines about it. */
void store_forget_others(EvidenceStore *store, const Map *kept);
void store_free(EvidenceStore *store);

/* NULL if there is none. */
ReleaseInstance *history_instance(const ReleaseHistory *history, const char *uid);
/* It leaves the results of that history dangling, until assessment_reset_name. */
void store_drop_instance(EvidenceStore *store, const ReleaseHistory *history,
                         const ReleaseInstance *instance);
/* Keeps copies of these in place of all its observations. */
void store_keep_only(EvidenceStore *store, const ReleaseHistory *history, const ReleaseInstance *instance,
                     const Observations *kept);
/* Drops what is older than the source's `until`, but for the first few of each kind. */
void store_drop_counted(EvidenceStore *store, ReleaseHistory *history, ReleaseInstance *instance);

/* Sorts by version, and keeps one of each. `discard` is optional, and gets the others. */
void observations_merge(Observations *observations, void (*discard)(const Observation *));
