/* One page with no script: a lane for each release on a shared time axis, and the evidence below. */
#include <stdlib.h>

#include "explanation.h"
#include "page.h"
#include "remguard/base/escape.h"
#include "remguard/base/text.h"
#include "remguard/report/losses_report.h"

enum { AXIS_STEPS = 4, DEEPEST_INDENT = 10, INDENT_PIXELS = 16 };

typedef struct {
    FILE *out;
    const Report *report;
    FamilyTree tree;
    Timeline *timelines; /* one for each entry */
    Span axis;
} Page;

static void element(FILE *out, const char *open, const char *text, const char *close)
{
    escape_between(out, FOR_XML, open, text, close);
}

/* The axis spans what happened. A release created long before would squeeze the events into a corner. */
static Span find_axis(const Page *page)
{
    Span axis = {0};
    for (size_t i = 0; i < page->tree.count; i++)
        EACH (entry, page->timelines[i])
            span_widen(&axis, entry->time);
    Time earliest =
        GREATER(axis.from - GREATER(axis.to - axis.from, HOUR), page->report->assessment->criteria->since);
    EACH (entry, page->tree)
        if (entry->result->created >= earliest)
            span_widen(&axis, entry->result->created);
    axis.to = GREATER(axis.to, axis.from + AXIS_STEPS * SECOND);
    return axis;
}

static double position(const Page *page, Time time)
{
    return 100.0 * (double)GREATER(time - page->axis.from, 0) / (double)(page->axis.to - page->axis.from);
}

static void print_axis(const Page *page)
{
    Duration length = page->axis.to - page->axis.from;
    fprintf(page->out, "<div class=\"lane axis\"><div>Release</div><div>%s UTC</div><div class=\"track\">",
            page->axis.from ? time_date(page->axis.from).text : "");
    for (int step = 0; page->axis.from && step <= AXIS_STEPS; step++) {
        Time time = page->axis.from + length * step / AXIS_STEPS;
        fprintf(page->out, "<span style=\"left:%d%%\">%s%s%s</span>", 100 * step / AXIS_STEPS,
                length > DAY ? time_date(time).text : "", length > DAY ? " " : "", time_of_day(time).text);
    }
    fputs("</div></div>\n", page->out);
}

static void print_bar(const Page *page, const char *kind, const char *tone, Span span)
{
    double left = position(page, span.from);
    fprintf(page->out, "<i class=\"%s %s\" style=\"left:%.2f%%;width:%.2f%%\"></i>", kind, tone, left,
            GREATER(position(page, span.to) - left, 0));
}

/* An attempt or a remediation is a bar with one mark at its end. Two marks would read as two of them. */
static bool begins_something(const Timeline *timeline, const TimelineEntry *entry)
{
    const Message *message = &entry->observation->message;
    if (!message_is_remediation(message) && message->topic != ABOUT_UNINSTALL)
        return message->outcome == OUTCOME_RUNNING;
    bool has_next = entry + 1 < timeline->items + timeline->count;
    return message->outcome != OUTCOME_SUCCEEDED && has_next &&
           entry[1].observation->message.topic == message->topic;
}

static void print_track(const Page *page, const ReleaseResult *result, const Timeline *timeline)
{
    Time end = result->gone && timeline->count ? LAST(*timeline).time : page->axis.to;
    Time start = timeline->count ? LESSER(result->created, timeline->items[0].time) : result->created;
    print_bar(page, "existence", "", (Span){start, end});
    Time started = 0;
    EACH (entry, *timeline) {
        Topic topic = entry->observation->message.topic;
        const char *tone =
            topic == ABOUT_UNINSTALL ? "uninstall" : verdict_name(observation_verdict(entry->observation));
        if (begins_something(timeline, entry)) {
            started = started && topic != ABOUT_ATTEMPT ? started : entry->time;
            continue;
        }
        /* A stall is dated anew at each restart of the controller, and is no attempt. */
        bool is_stall = entry->observation->message.outcome == OUTCOME_FOUND_FAILED &&
                        entry->observation->source == SOURCE_CONDITION;
        if (is_stall ||
            (!is_evidence(entry->observation) && topic != ABOUT_ATTEMPT && topic != ABOUT_UNINSTALL))
            continue;
        if (started)
            print_bar(page, "attempt", tone, (Span){started, entry->time});
        started = 0;
        fprintf(page->out, "<i class=\"point %s\" style=\"left:%.2f%%\" title=\"%s ", tone,
                position(page, entry->time), time_of_day(entry->time).text);
        element(page->out, "", entry->text, "\"></i>");
    }
}

static bool has_details(const Page *page, const ReleaseResult *result)
{
    return result->verdict != VERDICT_CLEAN || result->blind_spots.count ||
           phrase_uninstalls(page->report, result) || next_name(result_outlook(result));
}

static const char *tone_of(const Page *page, const ReleaseResult *result)
{
    return phrase_headline(page->report, result) ? "uninstall" : verdict_name(result->verdict);
}

/* A release's timeline, after those of its earlier namesakes that have no lane. */
static Timeline lane_timeline(Arena *arena, const ReleaseResult *result)
{
    Timeline all = {0};
    EACH_OF (instance, result->stands_for_name ? result_namesakes(result) : (ReleaseResults){0}) {
        if (*instance == result)
            break;
        if (!(*instance)->selected)
            PUSH_ALL_IN(arena, all, timeline_of(arena, *instance));
    }
    PUSH_ALL_IN(arena, all, timeline_of(arena, result));
    return all;
}

static void print_lane(const Page *page, size_t index)
{
    FILE *out = page->out;
    const TreeEntry *entry = &page->tree.items[index];
    const ReleaseResult *result = entry->result;
    fprintf(out, "<div class=\"lane\"><div style=\"padding-left:%zupx\"",
            LESSER(entry->depth, DEEPEST_INDENT) * INDENT_PIXELS);
    element(out, " title=\"", result->history->key, "\">");
    if (has_details(page, result))
        fprintf(out, "<a href=\"#r%zu\">", index);
    bool same_namespace =
        entry->depth && equal(result->parent->history->namespace, result->history->namespace);
    element(out, "", same_namespace ? result->history->name : result->history->key,
            has_details(page, result) ? "</a>" : "");
    fprintf(out,
            "</div><div><span class=\"verdict %s\">%s</span> <span class=\"soft\">%s</span></div><div "
            "class=\"track\">",
            tone_of(page, result), tone_of(page, result),
            result->ignored ? "ignored" : state_name(result->state));
    print_track(page, result, &page->timelines[index]);
    fputs("</div></div>\n", out);
}

static void print_losses(FILE *out, const char *cause, const Words *lines)
{
    if (!lines->count)
        return;
    fprintf(out, "<p>" LOSSES_HEADING ":</p>\n<ul>\n", cause);
    EACH (line, *lines)
        element(out, "<li>", *line, "</li>\n");
    fputs("</ul>\n", out);
}

/* Folded, so that one release's many messages don't push the next finding out of sight. */
static void print_evidence(FILE *out, Arena *arena, const ReleaseResult *result)
{
    bool has_any = false;
    EACH (observation, result->observations) {
        if (!is_evidence(observation))
            continue;
        fputs(has_any ? "" : "<details>\n<summary class=\"soft\">Evidence</summary>\n<table>\n", out);
        has_any = true;
        fprintf(out, "<tr><td class=\"soft\">%s</td><td class=\"soft\">%s</td>",
                observation_is_dated(observation) ? time_of_day(observation->last).text : "",
                phrase_source(observation));
        element(out, "<td>", phrase_evidence(arena, observation), "</td></tr>\n");
    }
    fputs(has_any ? "</table>\n</details>\n" : "", out);
}

/* As the terminal shows it, since its commands are to be copied. */
static void print_incident_as_text(const Page *page)
{
    char *text = NULL;
    size_t length = 0;
    FILE *memory = open_memstream(&text, &length);
    if (!memory)
        die("out of memory");
    print_incident(&(Screen){.file = memory}, page->report);
    fclose(memory);
    fputs("<pre>Next:", page->out);
    Words lines = words_split(page->report->arena, text, "\n");
    EACH (line, lines)
        element(page->out, "", *line, "\n");
    fputs("</pre>\n", page->out);
    free(text);
}

static void print_details(const Page *page, size_t index)
{
    FILE *out = page->out;
    Arena *arena = page->report->arena;
    const ReleaseResult *result = page->tree.items[index].result;
    fprintf(out, "<h3 id=\"r%zu\" class=\"%s\">", index, tone_of(page, result));
    element(out, "", phrase_title(arena, result), result->ignored ? " (ignored): " : ": ");
    const char *uninstalls = phrase_uninstalls(page->report, result);
    bool leads = phrase_headline(page->report, result) != NULL;
    element(out, "<span class=\"verdict\">",
            leads ? uninstalls : phrase_outcome(arena, result, page->report->now), "</span></h3>\n");
    if (uninstalls && !leads)
        element(out, "<p>It was also ", uninstalls, ".</p>\n");
    if (result->deleted_descendants.count)
        element(out, "<p class=\"sentence\">", phrase_deleted_descendants(arena, result), "</p>\n");
    if (phrase_cause(result))
        element(out, "<p>Cause: ", phrase_cause(result), "</p>\n");
    if (phrase_remediation_error(result))
        element(out, "<p>Error: ", phrase_remediation_error(result), "</p>\n");
    if (result == page->report->explained && page->report->incident.outlook.next)
        print_incident_as_text(page);
    else if (next_name(result_outlook(result)))
        element(out, "<p>Next: ", phrase_next(page->report, result_outlook(result)), ".</p>\n");
    if (result == page->report->explained) {
        print_losses(out, "uninstall", &page->report->losses.in_uninstall);
        print_losses(out, "rollback", &page->report->losses.in_rollback);
        print_losses(out, "retry", &page->report->losses.in_retry);
    }
    EACH (spot, result->blind_spots)
        element(out, "<p class=\"soft\">Blind spot: ", spot->text, "</p>\n");
    print_evidence(out, arena, result);
}

/* The worst come first, and other uninstalls straight after the teardowns. */
static int rank_of(const Page *page, const ReleaseResult *result)
{
    return phrase_headline(page->report, result) ? 2 * VERDICT_TEARDOWN - 1 : 2 * (int)result->verdict;
}

void report_html(const Screen *screen, const Report *report)
{
    FILE *out = screen->file;
    Page page = {.out = out, .report = report, .tree = family_tree(report->arena, report->assessment)};
    page.timelines = ARENA_NEW(report->arena, Timeline, page.tree.count);
    for (size_t i = 0; i < page.tree.count; i++)
        page.timelines[i] = lane_timeline(report->arena, page.tree.items[i].result);
    page.axis = find_axis(&page);

    page_begin(out, "remguard report");
    element(out, "<p>", phrase_summary(report), "</p>\n");
    EACH_OF (loss, report->data ? report->data->findings.losses : (Losses){0})
        element(out, "<p class=\"verdict teardown\">",
                arena_format(report->arena, "%s was deleted %s: %s", loss->about,
                             loss_occasion_text(report->data, loss), loss_text(report->data, loss)),
                "</p>\n");
    if (report->data)
        EACH (spot, report->data->findings.blind_spots)
            element(out, "<p class=\"verdict unknown\">Blind spot: ", spot->text, "</p>\n");
    if (report->problem)
        element(out, "<p class=\"verdict unknown\">Incomplete: ", report->problem, "</p>\n");
    fputs("<p class=\"legend soft\"><i class=\"point clean\"></i>succeeded<i class=\"point retry\"></i>failed"
          "<i class=\"point rollback\"></i>rollback<i class=\"point teardown\"></i>teardown"
          "<i class=\"point uninstall\"></i>other uninstall</p>\n<div>\n",
          out);
    print_axis(&page);
    for (size_t i = 0; i < page.tree.count; i++)
        print_lane(&page, i);
    fputs("</div>\n", out);
    bool headed = false;
    for (int rank = 2 * VERDICT_COUNT; rank-- > 0;) {
        for (size_t i = 0; i < page.tree.count; i++) {
            if (rank_of(&page, page.tree.items[i].result) != rank ||
                !has_details(&page, page.tree.items[i].result))
                continue;
            fputs(headed ? "" : "<h2>What happened</h2>\n", out);
            headed = true;
            print_details(&page, i);
        }
    }
    fputs("</body>\n</html>\n", out);
}
