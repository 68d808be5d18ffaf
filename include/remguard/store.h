/* All that was learned about each release, and how far the sources reach. The order in which it is added,
 * and adding it twice, make no difference. */
#ifndef REMGUARD_STORE_H
#define REMGUARD_STORE_H

#include "remguard/map.h"
#include "remguard/observation.h"

typedef enum { SEEN_ONCE, SEEN_BY_WATCH, SEEN_DELETED } Seen;

/* One HelmRelease, from its creation to its deletion. The Life with no uid gathers what came without one. */
typedef struct ReleaseInstance {
    struct ReleaseInstance *next;
    const char *uid;
    Release *latest; /* the latest, or NULL if only Events tell of it */
    Observations observations;
    size_t tidy_observations; /* how many there were when they were last sorted */
    int64_t announced[3];     /* failures, rollbacks and teardowns that a watch has told of */
    bool stays_selected;      /* a watch selected it once, whatever its labels are now */
    bool creation_watched, latest_watched, deletion_watched;
} ReleaseInstance;

/* The lives that had one name. */
typedef struct {
    const char *key, *namespace, *name;
    ReleaseInstance *instances;
    LIST_OF(Span) logs; /* the reach of each log that has lines about it */
    Time last_logged;   /* the last such line */
    bool in_open_log;
} ReleaseHistory;

typedef struct {
    Time read_at;      /* when the evidence was taken */
    Time oldest_event; /* the earliest time at which an Event, of any object, was last seen */
    Map event_namespaces;
    bool all_events_listed, events_forbidden, namespaces_forbidden, record_cut;
    LIST_OF(Span) gaps;
} Coverage;

typedef struct {
    Arena memory;
    Map by_key;
    LIST_OF(ReleaseHistory *) histories;
    LIST_OF(ReleaseHistory *) in_open_log;
    Coverage coverage;
    size_t releases_read, changes;
} EvidenceStore;

/* Takes ownership of the release. */
ReleaseHistory *store_add_release(EvidenceStore *store, Release *release, Seen seen);
/* For a release that a watch found gone without seeing it go. */
ReleaseHistory *store_note_deletion(EvidenceStore *store, Reference name, const char *uid);
/* These return NULL for what is about no HelmRelease. */
ReleaseHistory *store_add_event(EvidenceStore *store, const NamedObservation *event);
ReleaseHistory *store_add_log_line(EvidenceStore *store, const NamedObservation *line);
/* Ends the log whose lines were added since the last call. */
void store_close_log(EvidenceStore *store, Span coverage);
void store_note_event_time(EvidenceStore *store, Time last_seen);
/* The namespace "" stands for all. */
void store_note_events_listed(EvidenceStore *store, const char *namespace);
void store_free(EvidenceStore *store);

/* Sorts a life's signs and merges repeats. */
void instance_tidy(ReleaseInstance *instance);

#endif
