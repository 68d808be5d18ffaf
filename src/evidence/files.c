/* Evidence from files: -f and --logs. */
#include "remguard/collector.h"

static void end_log(Collector *collector)
{
    if (collector->store.in_open_log.count || collector->open_log.to)
        collector_note(collector, (Note){.type = NOTE_LOG_END, .span = collector->open_log});
}

static bool read_objects(Collector *collector, const char *path, Error *error)
{
    ObjectHandler handler = collector_handler(collector);
    size_t lines_before = collector->log_lines;
    bool ok = input_read_file(path, &handler, input_read, error);
    if (collector->in_record && (ok || error->cut_short)) {
        diagnose("%s: the record is cut short; it was read up to its last whole line", path_name(path));
        ok = collector->store.coverage.record_cut = true;
    } else if (!ok && collector->log_lines > lines_before) {
        error_set(error, NULL, "%s; --logs reads a log that has other lines in it", error->text);
    }
    collector->in_record = false;
    end_log(collector);
    return ok;
}

static bool take_if_log_line(void *collector, const cJSON *object, const Place *place, Error *error)
{
    return !is_log_line(object) || collector_log_line(collector, object, place, error);
}

static bool read_log(Collector *collector, const char *path, Error *error)
{
    bool ok =
        input_read_file(path, &(ObjectHandler){take_if_log_line, collector, false}, input_read_log, error);
    end_log(collector);
    return ok;
}

static bool read_directory(Collector *collector, const char *directory, Error *error)
{
    Words files = {0};
    if (!directory_files(&collector->store.memory, directory, &files, error))
        return false;
    EACH (file, files) {
        if (path_has_extension(*file, "json jsonl yaml yml") && !read_objects(collector, *file, error))
            return false;
        if (path_has_extension(*file, "log") && !read_log(collector, *file, error))
            return false;
    }
    return true;
}

bool collector_files(Collector *collector, const Words *paths, Error *error)
{
    EACH (path, *paths)
        if (!(path_is_directory(*path) ? read_directory : read_objects)(collector, *path, error))
            return false;
    EACH (list, collector->paged_lists)
        if (!words_contain(&collector->ended_lists, *list))
            return FAIL(error,
                        "the input is cut short: the %s has a continue token, and its last page is missing",
                        *list);
    /* Whether Events had expired is a question of when they were saved. */
    if (collector->recorded_at && !collector->read_outside_record)
        collector->store.coverage.read_at = collector->recorded_at;
    return true;
}

bool collector_logs(Collector *collector, const Words *paths, Error *error)
{
    EACH (path, *paths) {
        size_t lines_before = collector->log_lines;
        if (!read_log(collector, *path, error))
            return false;
        if (collector->log_lines == lines_before)
            return FAIL(error, "%s has no line of helm-controller's JSON log about a HelmRelease",
                        path_name(*path));
    }
    return true;
}
