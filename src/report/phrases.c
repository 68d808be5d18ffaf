/* The wording that the formats share. */
#include <inttypes.h>

#include "remguard/base/escape.h"
#include "remguard/base/text.h"
#include "remguard/report/report.h"

const char *phrase_relative(const ReleaseResult *result, const char *key)
{
    const char *rest = after(key, result->history->namespace);
    return rest && *rest == '/' ? rest + 1 : key;
}

const char *phrase_title(Arena *arena, const ReleaseResult *result)
{
    if (!result->parent_key)
        return result->history->key;
    return arena_format(arena, "%s (child of %s)", result->history->key,
                        phrase_relative(result, result->parent_key));
}

const char *phrase_times(Arena *arena, int64_t count)
{
    if (count == 1 || count == 2)
        return count == 1 ? "once" : "twice";
    return arena_format(arena, "%" PRId64 " times", count);
}

static const char *phrase_at(Arena *arena, const Observation *observation, Time now)
{
    return now && observation && observation_is_dated(observation)
               ? arena_format(arena, " at %s", time_spoken(observation->last, now).text)
               : "";
}

/* A remediation that failed or still runs must not read as done. */
static const char *phrase_unfinished(Arena *arena, const ReleaseResult *result, Verdict verdict, Time now)
{
    Progress progress = result_progress(result, verdict);
    int64_t count = result_count(result, verdict);
    const char *subject =
        count == 1 ? arena_format(arena, "a %s", verdict_name(verdict))
                   : arena_format(arena, "%" PRId64 " %ss, of which the last", count, verdict_name(verdict));
    if (!progress.failure)
        return arena_format(arena, "%s began%s and has not finished", subject,
                            phrase_at(arena, progress.running, now));
    if (verdict == VERDICT_TEARDOWN && uninstall_is_left_halfway(result_outlook(result)))
        return arena_format(arena, "%s was stopped halfway%s", subject,
                            phrase_at(arena, progress.failure, now));
    return arena_format(
        arena, "%s %s%s%s", subject, verdict == VERDICT_TEARDOWN ? "began and failed" : "failed",
        phrase_at(arena, progress.failure, now), progress.running ? " and is being tried again" : "");
}

const char *phrase_verdict(Arena *arena, const ReleaseResult *result, Verdict verdict, Time now)
{
    static const char *const texts[VERDICT_COUNT] = {[VERDICT_UNKNOWN] = "cannot be checked",
                                                     [VERDICT_CLEAN] = "no sign of a failure",
                                                     [VERDICT_RETRY] = "failed",
                                                     [VERDICT_ROLLBACK] = "rolled back",
                                                     [VERDICT_TEARDOWN] = "torn down"};
    if (verdict < VERDICT_RETRY)
        return texts[verdict];
    Progress progress = result_progress(result, verdict);
    if (progress.failure || progress.running)
        return phrase_unfinished(arena, result, verdict, now);
    int64_t count = result_count(result, verdict);
    const char *when =
        phrase_at(arena, verdict == result->verdict ? result_last_observation(result) : NULL, now);
    return arena_format(arena, "%s %s%s%s", texts[verdict], phrase_times(arena, count),
                        *when && count > 1 ? ", last" : "", when);
}

const char *phrase_outcome(Arena *arena, const ReleaseResult *result, Time now)
{
    Buffer text = {0};
    buffer_format(&text, "%s", phrase_verdict(arena, result, result->verdict, now));
    if (result->verdict >= VERDICT_ROLLBACK && !result->confirmed)
        buffer_format(&text, " (inferred from its counters)");
    if (result->verdict == VERDICT_TEARDOWN && result->rollbacks)
        buffer_format(&text, ", %s", phrase_verdict(arena, result, VERDICT_ROLLBACK, 0));
    if (result->verdict == VERDICT_RETRY)
        buffer_format(&text, ", no sign of a remediation");
    buffer_format(&text, ", %s now", state_name(result->state));
    return buffer_finish(&text, arena);
}

const char *phrase_cause(const ReleaseResult *result)
{
    if (result->verdict == VERDICT_UNKNOWN)
        return result->doubt.text;
    if (result->cause || result->verdict == VERDICT_CLEAN)
        return result->cause;
    return "not known; the failure's message is in its Events, and none of those was read";
}

const char *phrase_remediation_error(const ReleaseResult *result)
{
    const Observation *failure = result_progress(result, result->verdict).failure;
    return failure ? message_error(&failure->message) : NULL;
}

static void add_count(Buffer *text, size_t count, const char *what)
{
    if (count)
        buffer_format(text, " %zu %s.", count, what);
}

const char *phrase_summary(const Report *report)
{
    const Assessment *assessment = report->assessment;
    const size_t *verdicts = assessment->verdicts;
    size_t total = assessment->selected.count,
           remediated = verdicts[VERDICT_TEARDOWN] + verdicts[VERDICT_ROLLBACK];
    size_t ignored = 0, by_ancestor = 0, otherwise = 0;
    const ReleaseResult *worst = NULL;
    EACH_POINTER (result, assessment->selected) {
        ignored += result->ignored && result->verdict != VERDICT_CLEAN;
        const Uninstall *failing = result_failing_uninstall(result, assessment->criteria);
        if (failing && failing->ancestor)
            by_ancestor++;
        else
            otherwise += phrase_uninstalls(report, result) != NULL;
        bool matters = result_conclusion(result, assessment->criteria) != CONCLUSION_PASSED;
        if (matters && (!worst || result->verdict > worst->verdict))
            worst = result;
    }
    Buffer text = {0};
    buffer_format(&text, "%zu of %zu release%s in %s %s remediated", remediated, total,
                  plural((int64_t)total), report->origin, remediated == 1 || total == 1 ? "was" : "were");
    if (assessment->criteria->since)
        buffer_format(&text, " since %s", time_spoken(assessment->criteria->since, report->now).text);
    buffer_format(&text, ".");
    add_count(&text, by_ancestor, "deleted by an ancestor's teardown");
    add_count(&text, otherwise, "uninstalled for another reason");
    add_count(&text, verdicts[VERDICT_RETRY], "only failed an attempt");
    add_count(&text, verdicts[VERDICT_UNKNOWN], "could not be checked");
    add_count(&text, ignored, "ignored");
    if (worst)
        buffer_format(&text, " More: kubectl remguard explain %s%s%s",
                      quote_for_shell(report->arena, worst->history->key), worst->gone ? " --deleted" : "",
                      report->input_flags);
    return buffer_finish(&text, report->arena);
}

const char *phrase_source(const Observation *observation)
{
    static const char *const names[SOURCE_COUNT] = {[SOURCE_EVENT] = "event",
                                                    [SOURCE_NOTIFICATION] = "event",
                                                    [SOURCE_CONDITION] = "status",
                                                    [SOURCE_LOG] = "log",
                                                    [SOURCE_COUNTERS] = "status"};
    return observation->remembered ? "monitor" : names[observation->source];
}

bool is_evidence(const Observation *observation)
{
    return observation_verdict(observation) != VERDICT_CLEAN;
}

const char *phrase_evidence(Arena *arena, const Observation *observation)
{
    if (observation->source != SOURCE_EVENT || observation->count == 1)
        return observation->message.text;
    return arena_format(arena, "%s (%s)", observation->message.text, phrase_times(arena, observation->count));
}

Colour verdict_colour(Verdict verdict)
{
    static const Colour colours[VERDICT_COUNT] = {[VERDICT_UNKNOWN] = MAGENTA,
                                                  [VERDICT_CLEAN] = GREEN,
                                                  [VERDICT_RETRY] = YELLOW,
                                                  [VERDICT_ROLLBACK] = RED,
                                                  [VERDICT_TEARDOWN] = RED};
    return colours[verdict];
}
