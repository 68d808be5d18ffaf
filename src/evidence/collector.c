/* Sorts objects by what they are, and enters them in the ledger. */
#include "remguard/collector.h"
#include "remguard/field.h"

static void record(const Intake *intake, const Dossier *about, const cJSON *object, Seen seen)
{
    if (intake->recorder && about)
        recorder_add(intake->recorder, about, object, seen);
}

void intake_note(Intake *intake, Note note)
{
    Ledger *ledger = &intake->ledger;
    const Dossier *about = NULL;
    ledger->changes++;
    switch (note.type) {
    case NOTE_EVENTS_LISTED:
        ledger_note_events_listed(ledger, note.namespace);
        break;
    case NOTE_EVENTS_FORBIDDEN:
        ledger->reach.events_forbidden = true;
        break;
    case NOTE_NAMESPACES_FORBIDDEN:
        ledger->reach.namespaces_forbidden = true;
        break;
    case NOTE_OLDEST_EVENT:
        ledger_note_event_time(ledger, note.span.to);
        break;
    case NOTE_GAP:
        PUSH(ledger->reach.gaps, note.span);
        break;
    case NOTE_LOG_END:
        ledger_close_log(ledger, note.span);
        intake->open_log = (Span){0};
        break;
    case NOTE_VANISHED:
        about = ledger_note_deletion(ledger, (Reference){note.namespace, note.name}, note.uid);
        break;
    case NOTE_END:
    case NOTE_TYPE_COUNT:
        intake->in_record = false;
        break;
    }
    if (intake->recorder) {
        ArenaMark mark = arena_mark(tree_arena());
        recorder_add(intake->recorder, about, note_encode(&note), SEEN_ONCE);
        arena_rewind(tree_arena(), mark);
    }
}

static bool take_record_header(Intake *intake, const cJSON *object, const Place *place, Error *error)
{
    Reading reading = {.place = place, .error = error, .what = "record"};
    Field root = field_root(&reading, object);
    if (field_integer(&root, "formatVersion", 1, 0) != RECORD_FORMAT_VERSION)
        return FAIL_AT(error, place,
                       "this record is not of format version %d; a later kubectl-remguard may read it",
                       RECORD_FORMAT_VERSION);
    Time taken = field_time(&root, "time");
    intake->recorded_at = GREATER(intake->recorded_at, taken);
    intake->ledger.reach.record_cut |= intake->in_record;
    intake->in_record = true;
    return !reading.failed;
}

bool intake_log_line(Intake *intake, const cJSON *object, const Place *place, Error *error)
{
    Sighting line;
    if (!log_line_decode(object, place, &line, error))
        return false;
    span_widen(&intake->open_log, line.sign.last);
    intake->log_lines++;
    record(intake, ledger_add_log_line(&intake->ledger, &line), object, SEEN_ONCE);
    return true;
}

static void note_page(Intake *intake, const cJSON *list)
{
    const char *kind = tree_text(list, "kind");
    if (!is_one_of(kind, "HelmReleaseList EventList"))
        return;
    Arena *arena = &intake->ledger.memory;
    Words *lists = *tree_text(list, "metadata.continue") ? &intake->paged_lists : &intake->ended_lists;
    PUSH_IN(arena, *lists,
            arena_format(arena, "%s of resourceVersion \"%s\"", kind,
                         tree_text(list, "metadata.resourceVersion")));
}

static bool take_object(Intake *intake, const cJSON *object, Seen seen, const Place *place, Error *error)
{
    if (is_release(object)) {
        Release *release = release_decode(object, place, error);
        if (release)
            record(intake, ledger_add_picture(&intake->ledger, release, seen), object, seen);
        intake->read_outside_record |= !intake->in_record;
        return release != NULL;
    }
    if (is_event(object)) {
        Sighting event;
        if (!event_decode(object, place, &event, error))
            return false;
        record(intake, ledger_add_event(&intake->ledger, &event), object, SEEN_ONCE);
        return true;
    }
    note_page(intake, object);
    return refuse_api_error(object, place, error) &&
           (!intake->others || intake->others->take(intake->others->context, object, place, error));
}

static bool take_frame(Intake *intake, const cJSON *frame, const Place *place, Error *error)
{
    const char *type = tree_text(frame, "type");
    const cJSON *object = tree_member(frame, "object");
    if (equal(type, "ERROR"))
        intake_note(intake, (Note){.type = NOTE_GAP, .span.to = intake->ledger.reach.read_at});
    if (equal(type, "ERROR") || equal(type, "BOOKMARK"))
        return true;
    if (!cJSON_IsObject(object))
        return FAIL_AT(error, place, "this watch frame holds no object");
    return take_object(intake, object, equal(type, "DELETED") ? SEEN_DELETED : SEEN_BY_WATCH, place, error);
}

static bool take(void *context, const cJSON *object, const Place *place, Error *error)
{
    Intake *intake = context;
    const char *kind = tree_text(object, "kind");
    if (!*kind && is_one_of(tree_text(object, "type"), "ADDED MODIFIED DELETED BOOKMARK ERROR"))
        return take_frame(intake, object, place, error);
    if (is_log_line(object))
        return intake_log_line(intake, object, place, error);
    if (equal(kind, RECORD_KIND))
        return take_record_header(intake, object, place, error);
    if (!equal(kind, NOTE_KIND))
        return take_object(intake, object, intake->listed_as, place, error);
    Note note;
    if (!note_decode(object, place, &note, error))
        return false;
    intake_note(intake, note);
    return true;
}

Sink intake_sink(Intake *intake)
{
    return (Sink){take, intake, false};
}
