/* What happened to a name, across its HelmReleases, with each happening once. */
#include "explanation.h"
#include "remguard/base/text.h"

void heading(const Screen *screen, const char *text)
{
    end_line(screen);
    say_line(screen, BOLD, "%s", text);
}

bool is_elided(const Screen *screen, size_t index, size_t count)
{
    const size_t kept = 2 * (size_t)LINES_AT_EACH_END;
    if (count <= kept + 1 || index < LINES_AT_EACH_END || count - index <= LINES_AT_EACH_END)
        return false;
    if (index == LINES_AT_EACH_END)
        say_line(screen, DIM, "  ... %zu more; -o json has more", count - kept);
    return true;
}

static bool begins(const TimelineEntry *start, const TimelineEntry *next)
{
    const Message *first = &start->observation->message, *second = &next->observation->message;
    return first->outcome == OUTCOME_RUNNING && second->outcome > OUTCOME_RUNNING &&
           first->topic == second->topic && first->action == second->action;
}

/* An entry without an observation is a creation. */
static void add_instance(Arena *arena, Timeline *story, const ReleaseResult *result)
{
    Timeline timeline = timeline_of(arena, result);
    Time first = timeline.count ? timeline.items[0].time : INT64_MAX;
    if (result->predecessor)
        PUSH_IN(arena, *story,
                (TimelineEntry){LESSER(result->created, first), .text = "created again, with a new uid"});
    else if (result->release && result->created && result->created <= first)
        PUSH_IN(arena, *story, (TimelineEntry){result->created, .text = "created"});
    for (size_t i = 0; i < timeline.count; i++) {
        if (i + 1 < timeline.count && begins(&timeline.items[i], &timeline.items[i + 1]))
            timeline.items[i + 1].sources |= timeline.items[i].sources;
        else
            PUSH_IN(arena, *story, timeline.items[i]);
    }
}

static const char *source_names(Arena *arena, unsigned sources)
{
    Words names = {0};
    for (EvidenceSource source = 0; source <= SOURCE_COUNT; source++)
        if (sources & 1U << source)
            words_add_once(
                arena, &names,
                phrase_source(&(Observation){.source = source, .remembered = source == SOURCE_COUNT}));
    return words_join(arena, &names, ", ");
}

static Colour colour_of(const Observation *observation)
{
    if (observation && observation->message.topic == ABOUT_UNINSTALL)
        return RED;
    return observation && is_evidence(observation) ? verdict_colour(observation_verdict(observation)) : PLAIN;
}

static void print_timeline(const Screen *screen, Arena *arena, const Timeline *story)
{
    Time previous = 0;
    if (story->count)
        heading(screen, "Timeline (UTC)");
    for (size_t i = 0; i < story->count; i++) {
        const TimelineEntry *entry = &story->items[i];
        if (is_elided(screen, i, story->count))
            continue;
        bool new_day = !previous || entry->time / DAY != previous / DAY;
        previous = entry->time;
        say(screen, DIM, "  %10s %s  ", new_day ? time_date(previous).text : "", time_of_day(previous).text);
        say(screen, colour_of(entry->observation), "%s", entry->text);
        if (entry->sources)
            say(screen, DIM, " [%s]", source_names(arena, entry->sources));
        end_line(screen);
    }
}

/* What the counters infer is worth a line only where the timeline shows less. */
static void print_undated(const Screen *screen, Arena *arena, const ReleaseResult *result,
                          const Timeline *story)
{
    int64_t dated = (int64_t)COUNT_IF(
        entry, *story, entry->observation && observation_verdict(entry->observation) == result->verdict);
    Words lines = {0};
    EACH (observation, result->observations)
        if (!observation_is_dated(observation) && is_evidence(observation) && observation->count > dated &&
            (observation_verdict(observation) == result->verdict || result->verdict == VERDICT_UNKNOWN))
            words_add_once(arena, &lines, phrase_evidence(arena, observation));
    if (lines.count)
        heading(screen, "Evidence without a time");
    for (size_t i = 0; i < lines.count; i++)
        if (!is_elided(screen, i, lines.count))
            say_line(screen, PLAIN, "  %s", lines.items[i]);
}

void print_story(const Screen *screen, const Report *report, const ReleaseResult *result)
{
    Timeline story = {0};
    EACH_OF (instance, result_namesakes(result)) {
        add_instance(report->arena, &story, *instance);
        if (*instance == result)
            break;
    }
    print_timeline(screen, report->arena, &story);
    print_undated(screen, report->arena, result, &story);
}
