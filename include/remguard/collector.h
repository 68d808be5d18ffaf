/* Fills the store, and the record if there is one. Nothing else adds to either. */
#ifndef REMGUARD_COLLECTOR_H
#define REMGUARD_COLLECTOR_H

#include "remguard/judge.h"
#include "remguard/reader.h"

typedef struct Recorder Recorder;

Recorder *recorder_open(const char *path, Time now, Error *error);
/* Lines wait for recorder_flush, since only an assessment tells which releases are selected. `about` is NULL
 * for a line that is always written. */
void recorder_add(Recorder *recorder, const ReleaseHistory *about, const cJSON *line);
void recorder_flush(Recorder *recorder, const Assessment *assessment, const Coverage *coverage);
/* A record that is not `whole` gets no end note. Fails if any write did. */
bool recorder_close(Recorder *recorder, bool whole, Error *error);

typedef struct {
    EvidenceStore store;
    Reader reader;
    Recorder *recorder; /* optional */
} Collector;

/* It must not move afterwards. */
void collector_begin(Collector *collector, Arena *memory, Time now);
bool collector_record(Collector *collector, const char *path, Error *error);
void collector_note(Collector *collector, Note note);
/* The files and folders of -f. */
bool collector_read_paths(Collector *collector, const Words *paths, Error *error);
/* Marks as deleted the releases of `namespace` ("" for all) whose uids a new list no longer has. */
void collector_note_vanished(Collector *collector, const char *namespace, const Map *listed_uids);

#endif
