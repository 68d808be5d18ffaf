/* Evidence from files: -f and --logs. */
#include "remguard/collector.h"

static void end_log(Intake *intake)
{
    if (intake->ledger.in_open_log.count || intake->open_log.to)
        intake_note(intake, (Note){.type = NOTE_LOG_END, .span = intake->open_log});
}

static bool read_objects(Intake *intake, const char *path, Error *error)
{
    Sink sink = intake_sink(intake);
    size_t lines_before = intake->log_lines;
    bool ok = source_read_file(path, &sink, source_read, error);
    if (intake->in_record && (ok || error->cut_short)) {
        diagnose("%s: the record is cut short; it was read up to its last whole line", path_name(path));
        ok = intake->ledger.reach.record_cut = true;
    } else if (!ok && intake->log_lines > lines_before) {
        error_set(error, NULL, "%s; --logs reads a log that has other lines in it", error->text);
    }
    intake->in_record = false;
    end_log(intake);
    return ok;
}

static bool take_if_log_line(void *intake, const cJSON *object, const Place *place, Error *error)
{
    return !is_log_line(object) || intake_log_line(intake, object, place, error);
}

static bool read_log(Intake *intake, const char *path, Error *error)
{
    bool ok = source_read_file(path, &(Sink){take_if_log_line, intake, false}, source_read_log, error);
    end_log(intake);
    return ok;
}

static bool read_directory(Intake *intake, const char *directory, Error *error)
{
    Words files = {0};
    if (!directory_files(&intake->ledger.memory, directory, &files, error))
        return false;
    EACH (file, files) {
        if (path_has_extension(*file, "json jsonl yaml yml") && !read_objects(intake, *file, error))
            return false;
        if (path_has_extension(*file, "log") && !read_log(intake, *file, error))
            return false;
    }
    return true;
}

bool intake_files(Intake *intake, const Words *paths, Error *error)
{
    EACH (path, *paths)
        if (!(path_is_directory(*path) ? read_directory : read_objects)(intake, *path, error))
            return false;
    EACH (list, intake->paged_lists)
        if (!words_contain(&intake->ended_lists, *list))
            return FAIL(error,
                        "the input is cut short: the %s has a continue token, and its last page is missing",
                        *list);
    /* Whether Events had expired is a question of when they were saved. */
    if (intake->recorded_at && !intake->read_outside_record)
        intake->ledger.reach.read_at = intake->recorded_at;
    return true;
}

bool intake_logs(Intake *intake, const Words *paths, Error *error)
{
    EACH (path, *paths) {
        size_t lines_before = intake->log_lines;
        if (!read_log(intake, *path, error))
            return false;
        if (intake->log_lines == lines_before)
            return FAIL(error, "%s has no line of helm-controller's JSON log about a HelmRelease",
                        path_name(*path));
    }
    return true;
}
