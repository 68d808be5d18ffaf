/* --record: the evidence as JSON lines. Fields are let in by name, so values and Secrets never get there. */
#include <errno.h>
#include <stdlib.h>

#include "remguard/collector.h"
#include "remguard/escape.h"

/* Lists are passed through: "status.history.status" keeps that field of each snapshot. */
static const char release_fields[] =
    "apiVersion kind metadata.name metadata.namespace metadata.uid metadata.resourceVersion "
    "metadata.generation metadata.creationTimestamp metadata.deletionTimestamp metadata.finalizers "
    "metadata.labels spec.chart.spec.chart spec.chartRef.name spec.releaseName spec.targetNamespace "
    "spec.storageNamespace spec.suspend spec.timeout spec.kubeConfig.secretRef.name spec.dependsOn.name "
    "spec.dependsOn.namespace spec.install spec.upgrade spec.uninstall spec.waitStrategy status.conditions "
    "status.history.status status.history.action status.history.version status.history.lastDeployed "
    "status.history.deleted status.history.testHooks status.inventory.entries.id status.installFailures "
    "status.upgradeFailures status.observedGeneration status.lastHandledForceAt "
    "status.lastAttemptedReleaseAction status.lastReleaseRevision";
static const char event_fields[] =
    "apiVersion kind metadata.name metadata.namespace metadata.uid metadata.creationTimestamp "
    "involvedObject.apiVersion involvedObject.kind involvedObject.name involvedObject.namespace "
    "involvedObject.uid reason message count firstTimestamp lastTimestamp eventTime series";
static const char log_fields[] = "ts msg controllerKind controller namespace name";

/* An Event may come a moment before its release. */
#define TIME_TO_BE_PICTURED (10 * SECOND)

typedef struct {
    const ReleaseHistory *about;
    char *json;
    Duration added;
} Line;

struct Recorder {
    FILE *file;
    const char *path;
    int failure;
    Time oldest_event;
    LIST_OF(Line) waiting;
    cJSON *release_shape, *event_shape, *log_shape;
};

/* The paths as a tree, whose leaves are kept whole. */
static cJSON *shape_of(const char *fields)
{
    cJSON *shape = cJSON_CreateObject();
    Words paths = words_split(tree_arena(), fields, " ");
    EACH (path, paths) {
        cJSON *node = shape;
        Words keys = words_split(tree_arena(), *path, ".");
        EACH (key, keys) {
            cJSON *known = cJSON_GetObjectItemCaseSensitive(node, *key);
            node = known ? known : cJSON_AddObjectToObject(node, *key);
        }
    }
    return shape;
}

static bool is_other_inventory_entry(const cJSON *node)
{
    return tree_member(node, "id") && !ends_with(tree_text(node, "id"), "_HelmRelease");
}

/* A NULL or empty shape keeps all. */
static cJSON *pruned(const cJSON *node, const cJSON *shape)
{
    if (cJSON_IsString(node) && node->string && equal(node->string, "message"))
        return cJSON_CreateString(message_clean(tree_arena(), node->valuestring));
    if (!node->child)
        return cJSON_Duplicate(node, false);
    bool whole = !shape || !shape->child;
    cJSON *copy = cJSON_Duplicate(node, false);
    EACH_CHILD (child, node) {
        const cJSON *inner = whole || !child->string ? shape : tree_member(shape, child->string);
        if (!(whole || inner) || is_other_inventory_entry(child))
            continue;
        cJSON *kept = pruned(child, inner);
        kept->string = child->string;
        cJSON_AddItemToArray(copy, kept);
    }
    return copy;
}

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
    ArenaMark mark = arena_mark(tree_arena());
    write_line(recorder, cJSON_PrintUnformatted(note_encode(&note)));
    arena_rewind(tree_arena(), mark);
}

Recorder *recorder_open(const char *path, Time now, Error *error)
{
    Recorder *recorder = xcalloc(1, sizeof *recorder);
    *recorder = (Recorder){.file = fopen(path, "we"),
                           .path = path,
                           .release_shape = shape_of(release_fields),
                           .event_shape = shape_of(event_fields),
                           .log_shape = shape_of(log_fields)};
    recorder->failure = recorder->file ? 0 : errno;
    write_line(recorder, arena_format(tree_arena(), "{\"kind\":\"%s\",\"formatVersion\":%d,\"time\":\"%s\"}",
                                      RECORD_KIND, RECORD_FORMAT_VERSION, time_exact(now).text));
    if (!recorder->failure)
        return recorder;
    recorder_close(recorder, false, error);
    return NULL;
}

static cJSON *line_for(const Recorder *recorder, const cJSON *object, Seen seen)
{
    if (is_event(object))
        return pruned(object, recorder->event_shape);
    if (is_log_line(object)) {
        cJSON *line = pruned(object, recorder->log_shape);
        if (observation_from_progress(tree_text(object, "msg")).kind != OBSERVED_OTHER)
            cJSON_AddStringToObject(line, "error", message_clean(tree_arena(), tree_text(object, "error")));
        else /* Only its time matters, and at debug level its text may quote values. */
            cJSON_ReplaceItemInObjectCaseSensitive(line, "msg", cJSON_CreateString(""));
        return line;
    }
    if (!is_release(object))
        return pruned(object, NULL);
    cJSON *release = pruned(object, recorder->release_shape);
    if (seen == SEEN_ONCE)
        return release;
    cJSON *frame = cJSON_CreateObject();
    cJSON_AddStringToObject(frame, "type", seen == SEEN_DELETED ? "DELETED" : "MODIFIED");
    cJSON_AddItemToObject(frame, "object", release);
    return frame;
}

void recorder_add(Recorder *recorder, const ReleaseHistory *about, const cJSON *object, Seen seen)
{
    char *json = xstrdup(cJSON_PrintUnformatted(line_for(recorder, object, seen)));
    PUSH(recorder->waiting, (Line){about, json, clock_elapsed()});
}

void recorder_flush(Recorder *recorder, const Assessment *assessment, const Coverage *coverage)
{
    if (coverage->oldest_event != recorder->oldest_event)
        write_note(recorder, (Note){.type = NOTE_OLDEST_EVENT, .span.to = coverage->oldest_event});
    recorder->oldest_event = coverage->oldest_event;
    size_t kept = 0;
    EACH (line, recorder->waiting) {
        const ReleaseResult *latest = line->about ? map_get(&assessment->current, line->about->key) : NULL;
        bool selected = !line->about;
        for (const ReleaseResult *c = latest; c && !selected; c = c->predecessor)
            selected = c->selected;
        if (selected)
            write_line(recorder, line->json);
        if (!selected && !(latest && latest->release) && clock_elapsed() - line->added < TIME_TO_BE_PICTURED)
            recorder->waiting.items[kept++] = *line;
        else
            free(line->json);
    }
    recorder->waiting.count = kept;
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
        free(line->json);
    free(recorder->waiting.items);
    free(recorder);
    return ok;
}
