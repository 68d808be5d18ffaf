/* The counts, on drawn stories of one release. */
#include <stdlib.h>

#include "remguard/judge/judge.h"
#include "story.h"

static void add(EvidenceStore *store, const char *name, const char *uid, Observation observation)
{
    store_add_observation(store, &(NamedObservation){"apps", name, uid, NULL, observation}, (Arrival){0});
}

static Counts counts_of(const Assessment *assessment)
{
    const ReleaseResult *result = assessment_find(assessment, "apps/app");
    return (Counts){result->failures, result->rollbacks, result->teardowns};
}

static void shuffle(Story *story)
{
    for (size_t i = story->told.count; i > 1; i--) {
        Observation *chosen = &story->told.items[draw(&story->seed, (uint32_t)i)],
                    last = story->told.items[i - 1];
        story->told.items[i - 1] = *chosen;
        *chosen = last;
    }
}

/* One source at a time, so that a fuller one can't hide another's fall. */
static void check_rising(const Story *story, EvidenceSource source, Time since, uint64_t seed)
{
    EvidenceStore store = {0};
    Assessment assessment = {.criteria = &(Criteria){.since = since}};
    Counts before = {0};
    EACH (observation, story->told) {
        if (observation->source != source)
            continue;
        add(&store, "app", "uid", *observation);
        assessment_update(&assessment, &store);
        Counts now = counts_of(&assessment);
        if (!is_at_most(before, now) || !is_at_most(now, story->truth))
            fail_msg("seed %ju, source %d: a count fell, or passed what happened", (uintmax_t)seed, source);
        before = now;
    }
    if (source == SOURCE_LOG && !since)
        assert_true(before.teardowns == story->truth.teardowns && before.rollbacks == story->truth.rollbacks);
    assessment_free(&assessment);
    store_free(&store);
}

TEST(more_evidence_never_lowers_a_count_nor_passes_the_truth)
{
    for (uint64_t seed = 0; seed < 3000; seed++) {
        Story story = draw_story(seed, 1 + (uint32_t)(seed % 12));
        Time since = seed % 3 ? 0 : START + draw(&story.seed, 20) * SECOND;
        shuffle(&story);
        check_rising(&story, SOURCE_EVENT, since, seed);
        check_rising(&story, SOURCE_CONDITION, since, seed);
        check_rising(&story, SOURCE_LOG, since, seed);
        free(story.told.items);
    }
}

TEST(a_long_watch_counts_the_same_in_bounded_memory)
{
    for (uint64_t seed = 0; seed < 6; seed++) {
        Story story = draw_story(seed, 2000);
        EvidenceStore whole = {0}, bounded = {0};
        Assessment of_whole = {.criteria = &(Criteria){.selection.deleted = true}}, of_bounded = of_whole;
        EACH (observation, story.told) {
            if (observation->source != (seed % 2 ? SOURCE_EVENT : SOURCE_CONDITION))
                continue;
            add(&whole, "app", "uid", *observation);
            add(&bounded, "app", "uid", *observation);
            /* A watch that lists again brings old ones once more. */
            const Observation *old =
                &story.told.items[draw(&story.seed, 1 + (uint32_t)(observation - story.told.items))];
            if (old->source == observation->source)
                add(&bounded, "app", "uid", *old);
            if (!draw(&story.seed, 50))
                assessment_compact(&of_bounded, &bounded, 0);
        }
        assessment_compact(&of_bounded, &bounded, 0);
        assessment_update(&of_whole, &whole);
        Counts expected = counts_of(&of_whole), counted = counts_of(&of_bounded);
        assert_true(expected.teardowns > 500);
        assert_memory_equal(&counted, &expected, sizeof counted);
        assert_in_range(bounded.histories.items[0]->instances.items[0]->observations.count, 1, 1400);
        assessment_free(&of_whole);
        assessment_free(&of_bounded);
        store_free(&whole);
        store_free(&bounded);
        free(story.told.items);
    }
}

static const Observation teardown = {
    .message = {.text = "", .topic = ABOUT_TEARDOWN, .outcome = OUTCOME_SUCCEEDED},
    .first = START,
    .last = START,
    .count = 1};

TEST(only_what_changed_is_judged_again)
{
    EvidenceStore store = {0};
    Assessment assessment = {.criteria = &(Criteria){.selection.deleted = true}};
    add(&store, "app", "first", teardown);
    add(&store, "app", "second", teardown);
    assessment_update(&assessment, &store);
    /* A result that is judged again loses this mark. */
    EACH (result, assessment.all)
        (*result)->teardowns = -1;
    add(&store, "app", "second", teardown);
    assessment_update(&assessment, &store);
    assert_int_equal(assessment.all.items[0]->teardowns, -1);
    assert_int_equal(assessment.all.items[1]->teardowns, 1);
    assessment_free(&assessment);
    store_free(&store);
}

TEST(a_watch_forgets_what_is_gone_unselected_and_idle)
{
    EvidenceStore store = {0};
    Reference selected = {"apps", "selected"};
    Assessment assessment = {.criteria =
                                 &(Criteria){.selection = {.names = {&selected, 1, 1}, .deleted = true}}};
    add(&store, "idle", "1", teardown);
    add(&store, "selected", "2", teardown);
    uint64_t idle_since = store.revision;
    add(&store, "recent", "3", teardown);
    assessment_compact(&assessment, &store, idle_since);
    assert_null(assessment_find(&assessment, "apps/idle"));
    assert_int_equal(store.histories.count, 2);
    add(&store, "idle", "4", teardown);
    assessment_update(&assessment, &store);
    assert_int_equal(assessment.all.count, 3);
    assert_string_equal(assessment_find(&assessment, "apps/idle")->uid, "4");
    assessment_free(&assessment);
    store_free(&store);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(more_evidence_never_lowers_a_count_nor_passes_the_truth),
        cmocka_unit_test(a_long_watch_counts_the_same_in_bounded_memory),
        cmocka_unit_test(only_what_changed_is_judged_again),
        cmocka_unit_test(a_watch_forgets_what_is_gone_unselected_and_idle),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
