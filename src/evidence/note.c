#include "remguard/evidence/note.h"

#include "remguard/base/text.h"

static const char *const note_names[NOTE_TYPE_COUNT] = {
    [NOTE_EVENTS_LISTED] = "events-listed",
    [NOTE_EVENTS_FORBIDDEN] = "events-forbidden",
    [NOTE_NAMESPACES_FORBIDDEN] = "namespaces-forbidden",
    [NOTE_OLDEST_EVENT] = "oldest-event",
    [NOTE_GAP] = "gap",
    [NOTE_LOG_END] = "log-end",
    [NOTE_VANISHED] = "vanished",
    [NOTE_PARENT_TEARDOWN] = "parent-teardown",
    [NOTE_MEMORY_UNREADABLE] = "memory-unreadable",
    [NOTE_END] = "end",
};

static void add_if_given(cJSON *object, const char *key, const char *text)
{
    if (text && *text)
        cJSON_AddStringToObject(object, key, text);
}

cJSON *note_encode(const Note *note)
{
    cJSON *object = cJSON_CreateObject();
    add_if_given(object, "kind", NOTE_KIND);
    add_if_given(object, "note", note_names[note->type]);
    add_if_given(object, "namespace", note->namespace);
    add_if_given(object, "name", note->name);
    add_if_given(object, "uid", note->uid);
    add_if_given(object, "ancestor", note->ancestor);
    add_if_given(object, "from", note->span.from ? time_exact(note->span.from).text : NULL);
    add_if_given(object, "to", note->span.to ? time_exact(note->span.to).text : NULL);
    add_if_given(object, "feed", note->of_events ? "events" : NULL);
    return object;
}

bool note_decode(const cJSON *object, const Place *place, Note *note, Error *error)
{
    Reading reading = {.place = place, .error = error};
    Field root = field_root(&reading, "record", object);
    *note = (Note){
        .namespace = field_text(&root, "namespace"),
        .name = field_text(&root, "name"),
        .uid = field_text(&root, "uid"),
        .ancestor = field_text(&root, "ancestor"),
        .span = {field_time(&root, "from"), field_time(&root, "to")},
        .of_events = equal(field_text(&root, "feed"), "events"),
    };
    while (!equal(note_names[note->type], tree_text(object, "note")))
        if (++note->type == NOTE_TYPE_COUNT)
            return FAIL_AT(error, place, "this record holds a note that this version doesn't know");
    return reading.fault == FAULT_NONE;
}
