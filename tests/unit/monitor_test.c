/* The monitor's memory: through restarts at drawn moments, and at its full size. */
#include <stdlib.h>

#include "../../src/monitor/shards.h"
#include "remguard/input/input.h"
#include "story.h"

typedef struct {
    EvidenceStore store;
    Criteria criteria;
    Assessment assessment;
    Tracker tracker;
} Monitor;

static void start(Monitor *monitor)
{
    *monitor = (Monitor){.criteria = {.selection.deleted = true, .for_monitor = true}};
    monitor->assessment.criteria = &monitor->criteria;
    monitor->tracker = (Tracker){.store = &monitor->store,
                                 .assessment = &monitor->assessment,
                                 .retain = 100000 * DAY,
                                 .holds_nothing_back = true};
}

static void stop(Monitor *monitor)
{
    tracker_free(&monitor->tracker);
    assessment_free(&monitor->assessment);
    store_free(&monitor->store);
}

static void add(Monitor *monitor, const char *name, Observation observation)
{
    store_add_observation(&monitor->store, &(NamedObservation){"apps", name, "uid", NULL, observation},
                          (Arrival){0});
}

static bool take_line(void *tracker, const cJSON *line, const Place *place, Error *error)
{
    MemoryEntry entry;
    assert_true(entry_decode(line, place, &entry, error));
    tracker_take(tracker, &entry);
    return true;
}

/* Returns the size of the largest shard. */
static size_t restart(Monitor *monitor)
{
    Buffer shards[SHARD_COUNT] = {0};
    size_t largest = 0;
    for (size_t i = 0; i < SHARD_COUNT; i++)
        shard_lines(&monitor->tracker, i, &shards[i]);
    stop(monitor);
    start(monitor);
    for (size_t i = 0; i < SHARD_COUNT; i++) {
        Error error;
        assert_true(input_read_bytes("", buffer_text(&shards[i]), shards[i].length,
                                     &(ObjectHandler){.take = take_line, .context = &monitor->tracker},
                                     &error));
        largest = GREATER(largest, shards[i].length);
        buffer_free(&shards[i]);
    }
    return largest;
}

static Counts counts_of(const Tracked *tracked)
{
    return (Counts){tracked->totals.failures, tracked->totals.rollbacks,
                    tracked->totals.uninstalls[UNINSTALL_REMEDIATION]};
}

/* After a restart it lists the Events that have not expired, in their latest versions. */
static void list_events(Monitor *monitor, const Observation *first, const Observation *end, Time expired)
{
    for (const Observation *event = first; event < end; event++) {
        bool is_latest = event->source == SOURCE_EVENT && event->last > expired;
        for (const Observation *later = event + 1; later < end && is_latest; later++)
            is_latest = !are_versions_of_one(event, later);
        if (is_latest)
            add(monitor, "app", *event);
    }
}

static Counts follow(const Story *story, uint64_t seed, Duration event_ttl, uint32_t longest_gap)
{
    Monitor monitor;
    start(&monitor);
    const Observation *first = story->told.items, *end = first + story->told.count;
    for (const Observation *next = first; next < end;) {
        if (!draw(&seed, 12)) {
            restart(&monitor);
            next += draw(&seed, 1 + LESSER(longest_gap, (uint32_t)(end - next) - 1));
            list_events(&monitor, first, next, next->last - event_ttl);
        }
        if (next->source != SOURCE_LOG)
            add(&monitor, "app", *next);
        next++;
        tracker_review(&monitor.tracker, NULL, 0);
    }
    Counts counts = monitor.tracker.names.count ? counts_of(monitor.tracker.names.items[0]) : (Counts){0};
    stop(&monitor);
    return counts;
}

/* A real controller's actions lie seconds apart, and nearer ones may be taken for one. */
static void slow_down(Story *story)
{
    Duration added = 0;
    Time *firsts = xcalloc(story->ids + 1, sizeof *firsts);
    EACH (observation, story->told) {
        added += observation->source == SOURCE_LOG ? 3 * SECOND : 0;
        observation->last += added;
        firsts[observation->id] = firsts[observation->id] ? firsts[observation->id] : observation->last;
        observation->first = firsts[observation->id];
    }
    free(firsts);
}

TEST(restarts_count_nothing_twice_and_lose_nothing_that_was_seen)
{
    for (uint64_t seed = 0; seed < 400; seed++) {
        Story story = draw_story(seed, 1 + (uint32_t)(seed % 30));
        if (!is_at_most(follow(&story, seed, 5 * SECOND, 12), story.truth))
            fail_msg("seed %ju: something was counted twice", (uintmax_t)seed);
        slow_down(&story);
        Counts counts = follow(&story, seed, 0, 0);
        if (!is_at_most(counts, story.truth) || !is_at_most(story.truth, counts))
            fail_msg("seed %ju: the totals are not the truth", (uintmax_t)seed);
        free(story.told.items);
    }
}

TEST(ten_thousand_troubled_releases_fit_with_their_totals)
{
    enum { RELEASES = 10000, TEARDOWNS = 4 };
    char name[64], text[900] = "";
    memset(text, 'x', sizeof text - 1);
    Monitor monitor;
    start(&monitor);
    for (int number = 0; number < RELEASES; number++) {
        snprintf(name, sizeof name, "a-release-with-a-rather-long-name-%d", number);
        for (uint64_t i = 0; i < 2 * (uint64_t)TEARDOWNS; i++) {
            Message message =
                i % 2 ? (Message){.text = text, .topic = ABOUT_TEARDOWN, .outcome = OUTCOME_SUCCEEDED}
                      : (Message){text,           ABOUT_ATTEMPT, ACTION_INSTALL,
                                  OUTCOME_FAILED, CAUSE_ERROR,   TARGET_UNTOLD};
            Time time = START + (Time)i * MINUTE;
            add(&monitor, name,
                (Observation){.message = message, .id = i, .first = time, .last = time, .count = 1});
        }
    }
    tracker_review(&monitor.tracker, NULL, 0);
    /* Only their Events tell of them here, and what is deleted would give way. */
    EACH (tracked, monitor.tracker.names)
        (*tracked)->deleted = 0;
    assert_in_range(restart(&monitor), 1, 512 << 10);
    tracker_review(&monitor.tracker, NULL, 0);
    assert_int_equal(monitor.tracker.names.count, RELEASES);
    EACH (tracked, monitor.tracker.names)
        assert_int_equal(counts_of(*tracked).teardowns, TEARDOWNS);
    assert_int_equal(monitor.tracker.log.count, 0);
    stop(&monitor);
}

int main(void)
{
    tree_setup();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(restarts_count_nothing_twice_and_lose_nothing_that_was_seen),
        cmocka_unit_test(ten_thousand_troubled_releases_fit_with_their_totals),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
