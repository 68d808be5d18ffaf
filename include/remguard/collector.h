/* Fills the store, and the record if there is one. Nothing else adds to either. */
#ifndef REMGUARD_COLLECTOR_H
#define REMGUARD_COLLECTOR_H

#include "remguard/feeds.h"
#include "remguard/judge.h"
#include "remguard/reader.h"

typedef struct Recorder Recorder;

Recorder *recorder_open(const char *path, Time now, Error *error);
/* Lines wait for recorder_flush, since only an assessment tells which releases are selected. `about` is NULL
 * for a line that is always written. */
void recorder_add(Recorder *recorder, const ReleaseHistory *about, const cJSON *line);
void recorder_flush(Recorder *recorder, const Assessment *assessment, const Coverage *coverage);
/* Keeps what the releases that are not recorded did to those that are. It is called once, at the end. */
void recorder_note_parent_teardowns(Recorder *recorder, const Assessment *assessment);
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
/* Lists the selection's HelmReleases, their children and their Events. With `to_watch`, what the feeds bring
 * later is collected too. */
bool collector_read_cluster(Collector *collector, Feeds *feeds, const Selection *selection, bool to_watch,
                            Error *error);

#endif
