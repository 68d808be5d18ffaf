/* The one way into the ledger, for files and for a cluster. What a live run learns besides objects comes in
 * as a note, which a record can hold too, so that a replay ends with the same ledger. */
#ifndef REMGUARD_COLLECTOR_H
#define REMGUARD_COLLECTOR_H

#include "remguard/input.h"
#include "remguard/judge.h"

/* docs/record.md describes the format. */
#define RECORD_KIND "RemguardRecord"
#define NOTE_KIND "RemguardNote"
enum { RECORD_FORMAT_VERSION = 1 };

typedef enum {
    NOTE_EVENTS_LISTED, /* namespace, or none for all */
    NOTE_EVENTS_FORBIDDEN,
    NOTE_NAMESPACES_FORBIDDEN,
    NOTE_OLDEST_EVENT, /* span.to */
    NOTE_GAP,          /* span */
    NOTE_LOG_END,      /* span */
    NOTE_VANISHED,     /* namespace, name, uid */
    NOTE_END,
    NOTE_TYPE_COUNT,
} NoteType;

typedef struct {
    NoteType type;
    const char *namespace, *name, *uid; /* NULL where they don't apply */
    Span span;
} Note;

cJSON *note_encode(const Note *note);
bool note_decode(const cJSON *object, const Place *place, Note *note, Error *error);

typedef struct Recorder Recorder;

Recorder *recorder_open(const char *path, Time now, Error *error);
/* Lines wait for recorder_flush, since only an assessment tells which releases are selected. */
void recorder_add(Recorder *recorder, const ReleaseHistory *about, const cJSON *object, Seen seen);
void recorder_flush(Recorder *recorder, const Assessment *assessment, const Coverage *coverage);
/* A record that is not `whole` gets no end note. Fails if any write did. */
bool recorder_close(Recorder *recorder, bool whole, Error *error);

typedef struct {
    EvidenceStore store;
    Recorder *recorder;          /* optional */
    const ObjectHandler *others; /* optional: gets the objects of other kinds */
    Seen listed_as;              /* for objects that come in no watch frame */
    Span open_log;
    size_t log_lines;
    bool in_record, read_outside_record;
    Time recorded_at;
    Words paged_lists, ended_lists; /* by kind and resourceVersion, which the pages of one list share */
} Collector;

ObjectHandler collector_handler(Collector *collector);
void collector_note(Collector *collector, Note note);
bool collector_log_line(Collector *collector, const cJSON *object, const Place *place, Error *error);
/* Files and directories of -f. */
bool collector_files(Collector *collector, const Words *paths, Error *error);
/* Files of --logs. */
bool collector_logs(Collector *collector, const Words *paths, Error *error);

#endif
