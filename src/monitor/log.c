/* The monitor's log: a line of JSON for each teardown, rollback and uninstall. */
#include <stdlib.h>

#include "remguard/base/escape.h"
#include "remguard/report/report.h"
#include "tracking.h"

static const Uninstall *uninstall_of(const ReleaseResult *result, UninstallReason reason, int64_t from_last)
{
    for (size_t i = result->uninstalls.count; i-- > 0;)
        if (result->uninstalls.items[i].of == result && result->uninstalls.items[i].reason == reason &&
            !from_last--)
            return &result->uninstalls.items[i];
    return NULL;
}

static Time last_rollback(const ReleaseResult *result)
{
    Time last = 0;
    EACH (observation, result->observations)
        if (observation->message.topic == ABOUT_ROLLBACK && observation_is_dated(observation))
            last = GREATER(last, observation->last);
    return last;
}

void log_happening(Tracker *tracker, const Tracked *tracked, const ReleaseResult *result,
                   const UninstallReason *reason, int64_t from_last, int64_t total)
{
    Arena *arena = tree_arena();
    const Uninstall *uninstall = reason ? uninstall_of(result, *reason, from_last) : NULL;
    bool is_remediation = !reason || *reason == UNINSTALL_REMEDIATION;
    Time time = uninstall ? uninstall->time : !reason && !from_last ? last_rollback(result) : 0;
    const char *cause = uninstall ? phrase_uninstall_reason(arena, uninstall) : NULL;
    cJSON *line = cJSON_CreateObject();
    tree_add_text(line, "time", time_text(clock_now()).text);
    tree_add_text(line, "event", !reason ? "rollback" : is_remediation ? "teardown" : "uninstall");
    tree_add_text(line, "namespace", tracked->history->namespace);
    tree_add_text(line, "name", tracked->history->name);
    tree_add_text(line, "uid", result->uid);
    tree_add_text(line, "reason", reason ? uninstall_reason_name(*reason) : NULL);
    tree_add_text(line, "cause",
                  is_remediation ? result_cause_before(arena, result, time ? time : INT64_MAX) : cause);
    tree_add_text(line, "happened", time ? time_text(time).text : NULL);
    cJSON_AddNumberToObject(line, "total", (double)total);
    PUSH(tracker->log, (LogLine){.key = xstrdup(tracked->history->key),
                                 .text = xstrdup(cJSON_PrintUnformatted(line)),
                                 .shard = tracked->shard,
                                 .is_rollback = !reason,
                                 .reason = reason ? *reason : UNINSTALL_UNKNOWN,
                                 .number = total});
    tracker->changes[tracked->shard].is_urgent = true;
}

static void line_free(const LogLine *line)
{
    free(line->key);
    free(line->text);
}

static void print_and_free(const LogLine *line)
{
    escape_between(stdout, FOR_PRINTED_JSON, "", line->text, "\n");
    line_free(line);
}

void tracker_print_log(Tracker *tracker, size_t shard)
{
    REMOVE_IF(line, tracker->log, line->shard == shard && line->is_being_stored, print_and_free(line));
    fflush(stdout);
}

void drop_stored_lines(Tracker *tracker, const char *key, Totals stored)
{
    REMOVE_IF(line, tracker->log,
              equal(line->key, key) &&
                  line->number <= (line->is_rollback ? stored.rollbacks : stored.uninstalls[line->reason]),
              line_free(line));
}

void log_free(Tracker *tracker)
{
    EACH (line, tracker->log)
        line_free(line);
    free(tracker->log.items);
}
