/* The wording that the formats share. */
#include <inttypes.h>

#include "remguard/escape.h"
#include "remguard/report.h"
#include "remguard/text.h"

const char *phrase_title(Arena *arena, const Case *c)
{
    if (!c->parent_key)
        return c->dossier->key;
    const char *rest = after(c->parent_key, c->dossier->namespace);
    return arena_format(arena, "%s (child of %s)", c->dossier->key,
                        rest && *rest == '/' ? rest + 1 : c->parent_key);
}

static const char *phrase_times(Arena *arena, int64_t count)
{
    if (count == 1 || count == 2)
        return count == 1 ? "once" : "twice";
    return arena_format(arena, "%" PRId64 " times", count);
}

const char *phrase_deed(Arena *arena, const Case *c, Verdict verdict)
{
    static const char *const deeds[VERDICT_COUNT] = {[VERDICT_UNKNOWN] = "cannot be judged",
                                                     [VERDICT_CLEAN] = "no sign of a failure",
                                                     [VERDICT_RETRY] = "failed",
                                                     [VERDICT_ROLLBACK] = "rolled back",
                                                     [VERDICT_TEARDOWN] = "torn down"};
    if (verdict < VERDICT_RETRY)
        return deeds[verdict];
    return arena_format(arena, "%s %s", deeds[verdict], phrase_times(arena, case_count(c, verdict)));
}

const char *phrase_outcome(Arena *arena, const Case *c, Time now)
{
    Buffer text = {0};
    buffer_format(&text, "%s", phrase_deed(arena, c, c->verdict));
    const Sign *last = case_last_sign(c);
    if (last && sign_is_dated(last))
        buffer_format(&text, "%s at %s", case_count(c, c->verdict) > 1 ? ", last" : "",
                      time_spoken(last->last, now).text);
    if (last && !c->confirmed)
        buffer_format(&text, " (inferred from its counters)");
    if (c->verdict == VERDICT_TEARDOWN && c->rollbacks)
        buffer_format(&text, ", %s", phrase_deed(arena, c, VERDICT_ROLLBACK));
    if (c->verdict == VERDICT_RETRY)
        buffer_format(&text, ", no sign of a remediation");
    buffer_format(&text, ", %s now", state_name(c->state));
    return buffer_finish(&text, arena);
}

const char *phrase_cause(const Case *c)
{
    if (c->verdict == VERDICT_UNKNOWN)
        return c->why_unknown;
    if (c->cause || c->verdict == VERDICT_CLEAN)
        return c->cause;
    return "not known; the failure's message is in its Events, and none of those was read";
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
    size_t ignored = 0;
    const Case *worst = NULL;
    EACH (c, assessment->selected) {
        ignored += (*c)->ignored && (*c)->verdict != VERDICT_CLEAN;
        bool matters = case_outcome(*c, assessment->terms) != EXIT_NOTHING_FOUND;
        if (matters && (!worst || (*c)->verdict > worst->verdict))
            worst = *c;
    }
    Buffer text = {0};
    buffer_format(&text, "%zu of %zu release%s in %s %s remediated", remediated, total,
                  plural((int64_t)total), report->origin, remediated == 1 || total == 1 ? "was" : "were");
    if (assessment->terms->since)
        buffer_format(&text, " since %s", time_spoken(assessment->terms->since, report->now).text);
    buffer_format(&text, ".");
    add_count(&text, verdicts[VERDICT_RETRY], "only failed an attempt");
    add_count(&text, verdicts[VERDICT_UNKNOWN], "could not be judged");
    add_count(&text, ignored, "ignored");
    if (worst)
        buffer_format(&text, " More: kubectl remguard explain %s%s%s",
                      quote_for_shell(report->memory, worst->dossier->key), worst->gone ? " --deleted" : "",
                      report->source_flags);
    return buffer_finish(&text, report->memory);
}

const char *phrase_source(const Sign *sign)
{
    static const char *const names[SOURCE_COUNT] = {[SOURCE_EVENT] = "event",
                                                    [SOURCE_CONDITION] = "status",
                                                    [SOURCE_LOG] = "log",
                                                    [SOURCE_COUNTERS] = "status"};
    return names[sign->source];
}

bool is_evidence(const Sign *sign)
{
    return sign_verdict(sign) != VERDICT_CLEAN;
}

const char *phrase_evidence(Arena *arena, const Sign *sign)
{
    if (sign->source != SOURCE_EVENT || sign->count == 1)
        return sign->text;
    return arena_format(arena, "%s (%s)", sign->text, phrase_times(arena, sign->count));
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
