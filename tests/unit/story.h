/* Drawn stories of one release. */
#ifndef REMGUARD_STORY_H
#define REMGUARD_STORY_H

#include "remguard/flux/observation.h"
#include "unit.h"

#define START INT64_C(1800000000000)

typedef struct {
    int64_t failures, rollbacks, teardowns;
} Counts;

/* What a controller did, and all that its Events, conditions and log told of it. */
typedef struct {
    uint64_t seed, ids;
    Time now;
    Counts truth;
    Observations told;
    Observation repeating[ABOUT_ROLLBACK + 1][OUTCOME_FAILED + 1];
} Story;

static inline void tell(Story *story, EvidenceSource source, Message message)
{
    Time time = source == SOURCE_LOG ? story->now : story->now / SECOND * SECOND;
    Observation observation = {
        .message = message, .id = ++story->ids, .first = time, .last = time, .count = 1, .source = source};
    if (source == SOURCE_EVENT) {
        Observation *previous = &story->repeating[message.topic][message.outcome];
        if (previous->count && previous->message.action == message.action && draw(&story->seed, 4)) {
            observation = *previous;
            observation.count++;
            observation.last = time;
        }
        *previous = observation;
    }
    PUSH(story->told, observation);
}

static inline void act(Story *story, Topic topic, Action action, Outcome outcome)
{
    Message message = {.text = "", .topic = topic, .action = action, .outcome = OUTCOME_RUNNING};
    tell(story, SOURCE_LOG, message);
    tell(story, SOURCE_CONDITION, message);
    story->now += 1 + draw(&story->seed, 2500);
    message.outcome = outcome;
    tell(story, SOURCE_EVENT, message);
    tell(story, SOURCE_CONDITION, message);
    story->now += 1 + draw(&story->seed, 1500);
}

static inline Story draw_story(uint64_t seed, uint32_t attempts)
{
    Story story = {.seed = seed, .now = START};
    while (attempts--) {
        bool fails = draw(&story.seed, 5), installs = draw(&story.seed, 2);
        act(&story, ABOUT_ATTEMPT, installs ? ACTION_INSTALL : ACTION_UPGRADE,
            fails ? OUTCOME_FAILED : OUTCOME_SUCCEEDED);
        story.truth.failures += fails;
        if (!fails || !draw(&story.seed, 5))
            continue;
        ++*(installs ? &story.truth.teardowns : &story.truth.rollbacks);
        for (bool again = true; again;) {
            bool remedy_fails = !draw(&story.seed, 3);
            act(&story, installs ? ABOUT_TEARDOWN : ABOUT_ROLLBACK, ACTION_NONE,
                remedy_fails ? OUTCOME_FAILED : OUTCOME_SUCCEEDED);
            again = remedy_fails && draw(&story.seed, 2);
        }
    }
    return story;
}

static inline bool is_at_most(Counts a, Counts b)
{
    return a.failures <= b.failures && a.rollbacks <= b.rollbacks && a.teardowns <= b.teardowns;
}

#endif
