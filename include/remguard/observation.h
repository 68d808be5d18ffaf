/* A sign is one thing that a source tells of a release: an Event, a log line, a condition, a counter. */
#ifndef REMGUARD_OBSERVATION_H
#define REMGUARD_OBSERVATION_H

#include "remguard/release.h"

/* In the order in which their wording is preferred. */
typedef enum {
    SOURCE_EVENT,
    SOURCE_CONDITION,
    SOURCE_LOG,
    SOURCE_COUNTERS, /* and history: totals with no dates, which overlap, so that they never add up */
    SOURCE_COUNT,
} EvidenceSource;

typedef enum {
    OBSERVED_OTHER,
    OBSERVED_STARTED,
    OBSERVED_SUCCEEDED,
    OBSERVED_FAILED,
    OBSERVED_FOUND_FAILED,   /* may repeat for one failure */
    OBSERVED_TEARDOWN_BEGUN, /* running, or failed: may repeat for one teardown */
    OBSERVED_TEARDOWN,
    OBSERVED_ROLLBACK_BEGUN,
    OBSERVED_ROLLBACK,
    OBSERVED_UNINSTALL,       /* a deletion or a rename */
    OBSERVED_STRAY_UNINSTALL, /* no telling whose */
} ObservationKind;

typedef struct {
    uint64_t id;      /* the same for each picture of one Event, line or condition */
    Time first, last; /* for SOURCE_COUNTERS, both are the latest time that it can have happened */
    int64_t count;
    const char *text;
    EvidenceSource source;
    ObservationKind kind;
    Action action;
    bool inferred;
} Observation;
typedef LIST_OF(Observation) Observations;

/* A sign and the release that it is about. Its text is gone with the object that it came from. */
typedef struct {
    const char *namespace, *name, *uid; /* `name` is "" if it is about no HelmRelease */
    Observation observation;
} NamedObservation;

bool is_event(const cJSON *object);
bool event_decode(const cJSON *object, const Place *place, NamedObservation *named, Error *error);
bool is_log_line(const cJSON *object);
bool log_line_decode(const cJSON *object, const Place *place, NamedObservation *named, Error *error);

/* One line of bounded length, without the Helm debug log that the controller appends. */
const char *message_clean(Arena *arena, const char *message);
/* What the reason and message of an Event or a condition tell. */
Observation observation_from_reason(const char *reason, const char *message);
/* The same for "running 'install' action ...", as the log and the Reconciling condition have it. */
Observation observation_from_progress(const char *message);

#endif
