/* What a live run learns besides objects. A record holds these too, so that a replay ends with the same
 * store. docs/watch.md describes the format. */
#pragma once

#include "remguard/flux/field.h"

#define RECORD_KIND "RemguardRecord"
#define NOTE_KIND "RemguardNote"
enum { RECORD_FORMAT_VERSION = 1 };

typedef enum {
    NOTE_EVENTS_LISTED, /* namespace, or none for all */
    NOTE_EVENTS_FORBIDDEN,
    NOTE_NAMESPACES_FORBIDDEN,
    NOTE_OLDEST_EVENT,    /* span.to; span.from is the time up to which Events are known to be gone */
    NOTE_GAP,             /* span, of_events */
    NOTE_LOG_END,         /* span */
    NOTE_VANISHED,        /* namespace, name, uid */
    NOTE_PARENT_TEARDOWN, /* namespace, name, ancestor, span.to */
    NOTE_MEMORY_UNREADABLE,
    NOTE_END,
    NOTE_TYPE_COUNT,
} NoteType;

typedef struct {
    NoteType type;
    const char *namespace, *name, *uid, *ancestor; /* NULL where they don't apply */
    Span span;
    bool of_events;
} Note;

cJSON *note_encode(const Note *note);
bool note_decode(const cJSON *object, const Place *place, Note *note, Error *error);
