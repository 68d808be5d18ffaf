#include "announcer.h"

#include "remguard/report/report.h"

/* A remediation that ends this soon gets one line and not two. */
#define TIME_TO_FINISH (2 * SECOND)

typedef struct {
    int64_t count;
    bool as_running;
    Duration held_since; /* by clock_elapsed; 0 if nothing is held back */
} Announced;

/* An array by verdict for an instance's key. For a name's key, the first element counts its uninstalls. */
static Announced *announced_of(Announcer *announcer, const char *key)
{
    return map_entry(&announcer->arena, &announcer->by_instance, key, VERDICT_COUNT * sizeof(Announced));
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
                             Verdict verdict)
{
    int64_t count = result_count(result, verdict);
    if (!count)
        return;
    Announced *announced =
        &announced_of(announcer, arena_format(scratch, "%s %s", result->history->key, result->uid))[verdict];
    Progress progress = result_progress(result, verdict);
    bool running = progress.running && !progress.failure;
    if (count <= announced->count && (running || !announced->as_running))
        return;
    if (running && !announcer->is_last && announcer->has_begun && holds_back(announcer, announced))
        return;
    *announced = (Announced){.count = count, .as_running = running};
    const char *cause = result_cause_before(scratch, result, INT64_MAX);
    diagnose("%s UTC %s: %s%s%s%s%s", time_of_day(clock_now()).text, phrase_title(scratch, result),
             phrase_verdict(scratch, result, verdict, 0),
             announcer->has_begun ? "" : " before the watch began", result->ignored ? " (ignored)" : "",
             cause ? "; cause: " : "", or_else(cause, ""));
}

static void announce_uninstalls(Announcer *announcer, Assessment *assessment, const ReleaseResult *result)
{
    Arena *scratch = &assessment->arena;
    const Uninstall *latest = NULL;
    int64_t count = 0;
    EACH (uninstall, result->uninstalls) {
        if (result->stands_for_name && uninstall_is_news(uninstall, assessment->criteria)) {
            latest = uninstall;
            count++;
        }
    }
    Announced *announced = latest ? announced_of(announcer, result->history->key) : NULL;
    if (!announced || count <= announced->count)
        return;
    /* Its reason may come a moment later, with the next install or the ancestor's teardown. */
    if (announcer->has_begun && !announcer->is_last && holds_back(announcer, announced))
        return;
    *announced = (Announced){.count = count};
    diagnose("%s UTC %s: %s%s%s", time_of_day(clock_now()).text, phrase_title(scratch, result),
             phrase_uninstall(scratch, latest, 0), announcer->has_begun ? "" : ", before the watch began",
             result->ignored ? " (ignored)" : "");
}

void announce(Announcer *announcer, Assessment *assessment, bool last)
{
    Verdict mildest = LESSER(assessment->criteria->fail_on, VERDICT_ROLLBACK);
    announcer->holds_back = false;
    announcer->is_last = last;
    EACH (result, assessment->selected) {
        for (Verdict verdict = mildest; verdict < VERDICT_COUNT; verdict++)
            announce_verdict(announcer, &assessment->arena, *result, verdict);
        announce_uninstalls(announcer, assessment, *result);
    }
    announcer->has_begun = true;
}

void announcer_free(Announcer *announcer)
{
    map_free(&announcer->by_instance);
    arena_free(&announcer->arena);
}
