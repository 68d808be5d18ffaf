/* --record: the evidence as JSON lines. An object's line holds the fields that its decoder read and no
 * others, so values and Secrets never get there. */
#include <errno.h>
#include <stdlib.h>

#include "remguard/base/escape.h"
#include "remguard/collecting/collector.h"

/* An Event may come a moment before its release. */
#define WAIT_FOR_RELEASE (10 * SECOND)

typedef struct {
    char *key; /* of the release that it is about, or NULL */
    char *json;
    Duration added;
} Line;

struct Recorder {
    FILE *file;
    const char *path;
    int failure;
    Span events; /* as last noted */
    LIST_OF(Line) waiting;
};

static void write_line(Recorder *recorder, const char *json)
{
    /* After a failed write nothing more is tried, so that the record has no hole in the middle. */
    if (recorder->failure)
        return;
    escape(recorder->file, FOR_PRINTED_JSON, json);
    if (fputc('\n', recorder->file) == EOF || fflush(recorder->file) != 0 || ferror(recorder->file))
        recorder->failure = errno;
}

static void write_note(Recorder *recorder, Note note)
{
    REWIND_AT_END(tree_arena());
    write_line(recorder, cJSON_PrintUnformatted(note_encode(&note)));
}

Recorder *recorder_open(const char *path, Time now, Error *error)
{
    Recorder *recorder = xcalloc(1, sizeof *recorder);
    *recorder = (Recorder){.file = fopen(path, "we"), .path = path};
    recorder->failure = recorder->file ? 0 : errno;
    write_line(recorder, arena_format(tree_arena(), "{\"kind\":\"%s\",\"formatVersion\":%d,\"time\":\"%s\"}",
                                      RECORD_KIND, RECORD_FORMAT_VERSION, time_exact(now).text));
    if (!recorder->failure)
        return recorder;
    recorder_close(recorder, false, error);
    return NULL;
}

void recorder_add(Recorder *recorder, const ReleaseHistory *about, const cJSON *line)
{
    PUSH(recorder->waiting,
         (Line){about ? xstrdup(about->key) : NULL, xstrdup(cJSON_PrintUnformatted(line)), clock_elapsed()});
}

static void line_free(const Line *line)
{
    free(line->key);
    free(line->json);
}

static bool may_yet_be_selected(const Line *line, const Assessment *assessment)
{
    const ReleaseResult *latest = assessment_find(assessment, line->key);
    return !(latest && latest->release) && clock_elapsed() - line->added < WAIT_FOR_RELEASE;
}

void recorder_flush(Recorder *recorder, const Assessment *assessment, const Coverage *coverage)
{
    /* Both may follow from releases that are not recorded. */
    Span events = {assessment->events_gone_until, coverage->oldest_event};
    if (events.from != recorder->events.from || events.to != recorder->events.to)
        write_note(recorder, (Note){.type = NOTE_OLDEST_EVENT, .span = events});
    recorder->events = events;
    size_t kept = 0;
    EACH (line, recorder->waiting) {
        bool selected = !line->key || assessment_selects(assessment, line->key);
        if (selected)
            write_line(recorder, line->json);
        if (!selected && may_yet_be_selected(line, assessment))
            recorder->waiting.items[kept++] = *line;
        else
            line_free(line);
    }
    recorder->waiting.count = kept;
}

void recorder_note_parent_teardowns(Recorder *recorder, const Assessment *assessment)
{
    EACH_POINTER (result, assessment->selected)
        EACH (uninstall, result->uninstalls)
            if (uninstall->ancestor && result->stands_for_name &&
                !assessment_selects(assessment, uninstall->ancestor))
                write_note(recorder, (Note){.type = NOTE_PARENT_TEARDOWN,
                                            .namespace = result->history->namespace,
                                            .name = result->history->name,
                                            .ancestor = uninstall->ancestor,
                                            .span.to = uninstall->moment});
}

bool recorder_close(Recorder *recorder, bool whole, Error *error)
{
    if (whole)
        write_note(recorder, (Note){.type = NOTE_END});
    if (recorder->file && fclose(recorder->file) != 0 && !recorder->failure)
        recorder->failure = errno;
    bool ok =
        !recorder->failure || FAIL(error, "cannot write %s: %s", recorder->path, strerror(recorder->failure));
    EACH (line, recorder->waiting)
        line_free(line);
    free(recorder->waiting.items);
    free(recorder);
    return ok;
}
