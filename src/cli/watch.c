#include "announcer.h"
#include "child.h"
#include "run.h"

#define TICK (SECOND / 10)
/* Events and children may come a while after the release that they belong to has gone. */
#define TIME_TO_FORGET (10 * MINUTE)
/* A large fleet is assessed less often, so that most of the time goes to reading. */
enum { READING_PER_ASSESSING = 5 };

typedef struct {
    Duration time; /* by clock_elapsed */
    uint64_t revision;
} Checkpoint;

typedef struct {
    Run run;
    Feeds *feeds;
    Child child;
    Announcer announcer;
    bool until_ready, fail_fast, found;
    Duration timeout, started, next_review;
    uint64_t reviewed_revision, idle_since;
    Checkpoint checkpoint;
    Wait wait;
} Watch;

static void compact(Watch *watch)
{
    EvidenceStore *store = &watch->run.collector.store;
    if (clock_elapsed() - watch->checkpoint.time >= TIME_TO_FORGET) {
        watch->idle_since = watch->checkpoint.revision;
        watch->checkpoint = (Checkpoint){clock_elapsed(), store->revision};
    }
    assessment_compact(&watch->run.assessment, store, watch->idle_since);
}

static void review(Watch *watch)
{
    Collector *collector = &watch->run.collector;
    Assessment *assessment = &watch->run.assessment;
    Duration start = clock_elapsed();
    compact(watch);
    if (collector->recorder)
        recorder_flush(collector->recorder, assessment, &collector->store.coverage);
    announce(&watch->announcer, assessment, false);
    watch->found = assessment_conclusion(assessment) == CONCLUSION_FOUND;
    watch->wait = assessment_wait(assessment, watch->run.cluster.label);
    watch->reviewed_revision = collector->store.revision;
    watch->next_review = clock_elapsed() + GREATER(TICK, READING_PER_ASSESSING * (clock_elapsed() - start));
}

static bool has_timed_out(const Watch *watch)
{
    return watch->timeout && clock_elapsed() - watch->started >= watch->timeout;
}

static bool is_cut_off(const Watch *watch)
{
    return has_timed_out(watch) || (watch->fail_fast && watch->found);
}

static bool take_a_step(Watch *watch)
{
    if (!feeds_pump(watch->feeds, watch->child.wake, TICK, &watch->run.error))
        return false;
    child_poll(&watch->child);
    if ((watch->reviewed_revision != watch->run.collector.store.revision || watch->announcer.holds_back) &&
        clock_elapsed() >= watch->next_review)
        review(watch);
    return true;
}

static bool catch_up(Watch *watch)
{
    progress_clear();
    bool ok = feeds_catch_up(watch->feeds, &watch->run.error);
    review(watch);
    return ok;
}

static bool follow_command(Watch *watch)
{
    bool ok = true;
    child_start(&watch->child, watch->run.memory, &watch->run.arguments->after_dashes);
    while (watch->child.pid && !is_cut_off(watch)) {
        /* The suite's result is worth having even if the watch has broken. */
        if (ok)
            ok = take_a_step(watch);
        else
            child_await(&watch->child, TICK);
    }
    bool cut_off = watch->child.pid != 0;
    child_stop(&watch->child);
    if (!ok || !catch_up(watch))
        return false;
    return !cut_off || (watch->fail_fast && watch->found) ||
           FAIL(&watch->run.error, "the command was ended by --timeout %s",
                duration_text(watch->timeout).text);
}

static bool is_settled(const Watch *watch)
{
    return watch->until_ready && watch->wait.state != WAIT_GOES_ON;
}

static bool follow_releases(Watch *watch)
{
    bool ended = false;
    do {
        while (!(ended = watch->child.interrupted || is_cut_off(watch)) && !is_settled(watch)) {
            progress_show("watching %s for %s: %zu of %zu ready%s%s", watch->run.cluster.label,
                          duration_rough(clock_elapsed() - watch->started).text, watch->wait.ready,
                          watch->wait.existing, watch->wait.state == WAIT_OVER ? "" : "; ",
                          watch->wait.state == WAIT_OVER ? "" : watch->wait.reason.text);
            if (!take_a_step(watch))
                return false;
        }
        /* What comes in now may show a child that is not ready yet. */
        if (!catch_up(watch))
            return false;
    } while (!ended && !is_settled(watch));
    if (!watch->until_ready || watch->wait.state == WAIT_OVER || (watch->fail_fast && watch->found))
        return true;
    if (watch->wait.state == WAIT_HOPELESS)
        return FAIL(&watch->run.error, "the releases will not become Ready: %s", watch->wait.reason.text);
    return FAIL(&watch->run.error, "%s before the releases were Ready: %s",
                has_timed_out(watch) ? "timed out" : "interrupted", watch->wait.reason.text);
}

static bool follow(Watch *watch)
{
    review(watch);
    if (!watch->run.arguments->after_dashes.count)
        return follow_releases(watch);
    child_poll(&watch->child);
    if (watch->child.interrupted)
        return FAIL(&watch->run.error, "interrupted before the command was started");
    if (watch->fail_fast && watch->found)
        return true;
    return follow_command(watch) &&
           (!watch->until_ready || watch->child.status != 0 || follow_releases(watch));
}

static bool stand_watch(Watch *watch)
{
    Run *run = &watch->run;
    const Arguments *arguments = run->arguments;
    watch->until_ready = has_switch(arguments, OPTION_UNTIL_READY);
    watch->fail_fast = has_switch(arguments, OPTION_FAIL_FAST);
    run->collector.reader.arrival.watched = true;
    if (arguments->has_dashes && !arguments->after_dashes.count)
        return FAIL(&run->error, "no command follows --");
    if (!duration_option(run, OPTION_TIMEOUT, "timeout", &watch->timeout) || !outputs_open(run) ||
        !run_gather(run))
        return false;
    run->collector.reader.arrival.during_watch = true;
    child_catch_signals(&watch->child);
    watch->feeds = feeds_open(&run->cluster, &run->listings, &run->collector, &run->error);
    watch->started = clock_elapsed();
    return watch->feeds != NULL;
}

ExitStatus watch_main(const Arguments *arguments)
{
    Watch watch = {0};
    Run *run = &watch.run;
    if (!run_begin(run, arguments) || !stand_watch(&watch))
        return run_end(run, false, EXIT_CANNOT_JUDGE);
    const char *trouble = follow(&watch) ? NULL : arena_text(run->memory, run->error.text);
    progress_clear();
    announce(&watch.announcer, &run->assessment, true);
    announcer_free(&watch.announcer);
    feeds_close(watch.feeds);
    /* Logs come last, so that the command may still write them. */
    if (!run_gather_logs(run) && !trouble)
        trouble = arena_text(run->memory, run->error.text);
    ExitStatus status = run_conclude(run, trouble);
    return run_end(run, true, watch.child.status ? (ExitStatus)watch.child.status : status);
}
