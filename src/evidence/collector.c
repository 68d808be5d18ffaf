/* Sorts objects by what they are, and enters them in the ledger. */
#include "remguard/collector.h"
#include "remguard/field.h"

static void record(const Collector *collector, const ReleaseHistory *about, const cJSON *object, Seen seen)
{
    if (collector->recorder && about)
        recorder_add(collector->recorder, about, object, seen);
}

void collector_note(Collector *collector, Note note)
{
    EvidenceStore *store = &collector->store;
    const ReleaseHistory *about = NULL;
    store->changes++;
    switch (note.type) {
    case NOTE_EVENTS_LISTED:
        store_note_events_listed(store, note.namespace);
        break;
    case NOTE_EVENTS_FORBIDDEN:
        store->coverage.events_forbidden = true;
        break;
    case NOTE_NAMESPACES_FORBIDDEN:
        store->coverage.namespaces_forbidden = true;
        break;
    case NOTE_OLDEST_EVENT:
        store_note_event_time(store, note.span.to);
        break;
    case NOTE_GAP:
        PUSH(store->coverage.gaps, note.span);
        break;
    case NOTE_LOG_END:
        store_close_log(store, note.span);
        collector->open_log = (Span){0};
        break;
    case NOTE_VANISHED:
        about = store_note_deletion(store, (Reference){note.namespace, note.name}, note.uid);
        break;
    case NOTE_END:
    case NOTE_TYPE_COUNT:
        collector->in_record = false;
        break;
    }
    if (collector->recorder) {
        ArenaMark mark = arena_mark(tree_arena());
        recorder_add(collector->recorder, about, note_encode(&note), SEEN_ONCE);
        arena_rewind(tree_arena(), mark);
    }
}

static bool take_record_header(Collector *collector, const cJSON *object, const Place *place, Error *error)
{
    Reading reading = {.place = place, .error = error, .what = "record"};
    Field root = field_root(&reading, object);
    if (field_integer(&root, "formatVersion", 1, 0) != RECORD_FORMAT_VERSION)
        return FAIL_AT(error, place,
                       "this record is not of format version %d; a later kubectl-remguard may read it",
                       RECORD_FORMAT_VERSION);
    Time taken = field_time(&root, "time");
    collector->recorded_at = GREATER(collector->recorded_at, taken);
    collector->store.coverage.record_cut |= collector->in_record;
    collector->in_record = true;
    return !reading.failed;
}

bool collector_log_line(Collector *collector, const cJSON *object, const Place *place, Error *error)
{
    NamedObservation line;
    if (!log_line_decode(object, place, &line, error))
        return false;
    span_widen(&collector->open_log, line.observation.last);
    collector->log_lines++;
    record(collector, store_add_log_line(&collector->store, &line), object, SEEN_ONCE);
    return true;
}

static void note_page(Collector *collector, const cJSON *list)
{
    const char *kind = tree_text(list, "kind");
    if (!is_one_of(kind, "HelmReleaseList EventList"))
        return;
    Arena *arena = &collector->store.memory;
    Words *lists = *tree_text(list, "metadata.continue") ? &collector->paged_lists : &collector->ended_lists;
    PUSH_IN(arena, *lists,
            arena_format(arena, "%s of resourceVersion \"%s\"", kind,
                         tree_text(list, "metadata.resourceVersion")));
}

static bool take_object(Collector *collector, const cJSON *object, Seen seen, const Place *place,
                        Error *error)
{
    if (is_release(object)) {
        Release *release = release_decode(object, place, error);
        if (release)
            record(collector, store_add_release(&collector->store, release, seen), object, seen);
        collector->read_outside_record |= !collector->in_record;
        return release != NULL;
    }
    if (is_event(object)) {
        NamedObservation event;
        if (!event_decode(object, place, &event, error))
            return false;
        record(collector, store_add_event(&collector->store, &event), object, SEEN_ONCE);
        return true;
    }
    note_page(collector, object);
    return refuse_api_error(object, place, error) &&
           (!collector->others || collector->others->take(collector->others->context, object, place, error));
}

static bool take_frame(Collector *collector, const cJSON *frame, const Place *place, Error *error)
{
    const char *type = tree_text(frame, "type");
    const cJSON *object = tree_member(frame, "object");
    if (equal(type, "ERROR"))
        collector_note(collector, (Note){.type = NOTE_GAP, .span.to = collector->store.coverage.read_at});
    if (equal(type, "ERROR") || equal(type, "BOOKMARK"))
        return true;
    if (!cJSON_IsObject(object))
        return FAIL_AT(error, place, "this watch frame holds no object");
    return take_object(collector, object, equal(type, "DELETED") ? SEEN_DELETED : SEEN_BY_WATCH, place,
                       error);
}

static bool take(void *context, const cJSON *object, const Place *place, Error *error)
{
    Collector *collector = context;
    const char *kind = tree_text(object, "kind");
    if (!*kind && is_one_of(tree_text(object, "type"), "ADDED MODIFIED DELETED BOOKMARK ERROR"))
        return take_frame(collector, object, place, error);
    if (is_log_line(object))
        return collector_log_line(collector, object, place, error);
    if (equal(kind, RECORD_KIND))
        return take_record_header(collector, object, place, error);
    if (!equal(kind, NOTE_KIND))
        return take_object(collector, object, collector->listed_as, place, error);
    Note note;
    if (!note_decode(object, place, &note, error))
        return false;
    collector_note(collector, note);
    return true;
}

ObjectHandler collector_handler(Collector *collector)
{
    return (ObjectHandler){take, collector, false};
}
