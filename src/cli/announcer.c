#include "announcer.h"

#include "remguard/report.h"
#include "remguard/text.h"

/* A remediation that ends this soon gets one line and not two. */
#define TIME_TO_FINISH (2 * SECOND)

typedef struct {
    int64_t count;
    bool as_running;
    Duration held_since; /* by clock_elapsed; 0 if nothing is held back */
} Announced;

static Announced *announced_of(Announcer *announcer, Arena *scratch, const ReleaseResult *result)
{
    const char *key = arena_format(scratch, "%s %s", result->history->key, result->uid);
    Announced *announced = map_get(&announcer->by_instance, key);
    if (!announced) {
        announced = ARENA_NEW(&announcer->memory, Announced, VERDICT_COUNT);
        map_put(&announcer->by_instance, arena_text(&announcer->memory, key), announced);
    }
    return announced;
}

static bool holds_back(Announcer *announcer, Announced *announced)
{
    if (!announced->held_since)
        announced->held_since = clock_elapsed();
    bool held = clock_elapsed() - announced->held_since < TIME_TO_FINISH;
    announcer->holds_back |= held;
    return held;
}

static void announce_verdict(Announcer *announcer, Arena *scratch, const ReleaseResult *result,
                             Verdict verdict, bool last)
{
    int64_t count = result_count(result, verdict);
    if (!count)
        return;
    Announced *announced = &announced_of(announcer, scratch, result)[verdict];
    Progress progress = result_progress(result, verdict);
    bool running = progress.running && !progress.failure;
    if (count <= announced->count && (running || !announced->as_running))
        return;
    if (running && !last && announcer->has_begun && holds_back(announcer, announced))
        return;
    *announced = (Announced){.count = count, .as_running = running};
    const char *cause = result_latest_cause(scratch, result);
    diagnose("%s UTC %s: %s%s%s%s%s", time_of_day(clock_now()).text, phrase_title(scratch, result),
             phrase_verdict(scratch, result, verdict, 0),
             announcer->has_begun ? "" : " before the watch began", result->ignored ? " (ignored)" : "",
             cause ? "; cause: " : "", cause ? cause : "");
}

void announce(Announcer *announcer, Assessment *assessment, bool last)
{
    Verdict mildest = LESSER(assessment->criteria->fail_on, VERDICT_ROLLBACK);
    announcer->holds_back = false;
    EACH (result, assessment->selected)
        for (Verdict verdict = mildest; verdict < VERDICT_COUNT; verdict++)
            announce_verdict(announcer, &assessment->memory, *result, verdict, last);
    announcer->has_begun = true;
}

void announcer_free(Announcer *announcer)
{
    map_free(&announcer->by_instance);
    arena_free(&announcer->memory);
}
