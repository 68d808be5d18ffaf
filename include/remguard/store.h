/* All that was learned about each release, and how far the sources reach. The order in which it is added,
 * and adding it twice, make no difference. */
#ifndef REMGUARD_STORE_H
#define REMGUARD_STORE_H

#include "remguard/map.h"
#include "remguard/observation.h"

typedef enum { SEEN_ONCE, SEEN_BY_WATCH, SEEN_DELETED } Seen;

/* One HelmRelease, from its creation to its deletion. The Life with no uid gathers what came without one. */
typedef struct Life {
    struct Life *next;
    const char *uid;
    Release *picture; /* the latest, or NULL if only Events tell of it */
    Signs signs;
    size_t tidy_signs;    /* how many there were when they were last sorted */
    int64_t announced[3]; /* failures, rollbacks and teardowns that a watch has told of */
    bool stays_selected;  /* a watch selected it once, whatever its labels are now */
    bool birth_watched, picture_watched, deletion_watched;
} Life;

/* The lives that had one name. */
typedef struct {
    const char *key, *namespace, *name;
    Life *lives;
    LIST_OF(Span) logs; /* the reach of each log that has lines about it */
    Time last_logged;   /* the last such line */
    bool in_open_log;
} Dossier;

typedef struct {
    Time read_at;      /* when the evidence was taken */
    Time oldest_event; /* the earliest time at which an Event, of any object, was last seen */
    Map event_namespaces;
    bool all_events_listed, events_forbidden, namespaces_forbidden, record_cut;
    LIST_OF(Span) gaps;
} Reach;

typedef struct {
    Arena memory;
    Map by_key;
    LIST_OF(Dossier *) dossiers;
    LIST_OF(Dossier *) in_open_log;
    Reach reach;
    size_t pictures, changes;
} Ledger;

/* Takes ownership of the release. */
Dossier *ledger_add_picture(Ledger *ledger, Release *release, Seen seen);
/* For a release that a watch found gone without seeing it go. */
Dossier *ledger_note_deletion(Ledger *ledger, Reference name, const char *uid);
/* These return NULL for what is about no HelmRelease. */
Dossier *ledger_add_event(Ledger *ledger, const Sighting *event);
Dossier *ledger_add_log_line(Ledger *ledger, const Sighting *line);
/* Ends the log whose lines were added since the last call. */
void ledger_close_log(Ledger *ledger, Span reach);
void ledger_note_event_time(Ledger *ledger, Time last_seen);
/* The namespace "" stands for all. */
void ledger_note_events_listed(Ledger *ledger, const char *namespace);
void ledger_free(Ledger *ledger);

/* Sorts a life's signs and merges repeats. */
void life_tidy(Life *life);

#endif
