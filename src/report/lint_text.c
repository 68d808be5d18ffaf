/* The text of `lint`, and the wording that its other formats share. */
#include "remguard/lint_report.h"

enum { MOST_RELEASES_NAMED = 5 };

Place finding_place(const Finding *finding)
{
    return (Place){finding->node->release->place.file, finding->line, false};
}

Words finding_fix(Arena *arena, const Finding *finding)
{
    Words lines = {0};
    PUSH_IN(arena, lines, arena_format(arena, "# cost: %s", finding->cost));
    EACH (line, finding->fix)
        PUSH_IN(arena, lines, *line);
    return lines;
}

const char *lint_summary(const LintReport *report)
{
    const LintFindings *found = report->found;
    size_t counts[SEVERITY_ERROR + 1] = {0}, unchecked = lint_unchecked_charts(found);
    EACH (finding, found->findings)
        counts[finding->severity]++;
    Buffer text = {0};
    buffer_format(&text, "%zu release%s in %s", found->releases.count, plural((int64_t)found->releases.count),
                  report->origin);
    for (Severity severity = SEVERITY_ERROR + 1; severity-- > 0;)
        buffer_format(&text, "%s %zu %s%s", severity == SEVERITY_ERROR ? ":" : ",", counts[severity],
                      severity_name(severity), plural((int64_t)counts[severity]));
    if (found->silenced)
        buffer_format(&text, ", %zu silenced", found->silenced);
    if (unchecked)
        buffer_format(&text, "; %zu chart%s not checked", unchecked, plural((int64_t)unchecked));
    buffer_format(&text, ".");
    return buffer_finish(&text, report->memory);
}

static Colour severity_colour(Severity severity)
{
    static const Colour colours[] = {
        [SEVERITY_NOTE] = DIM, [SEVERITY_WARNING] = YELLOW, [SEVERITY_ERROR] = RED};
    return colours[severity];
}

static bool have_one_fix(const Finding *a, const Finding *b)
{
    bool same = a->node == b->node && a->fix.count == b->fix.count;
    for (size_t i = 0; same && i < a->fix.count; i++)
        same = equal(a->fix.items[i], b->fix.items[i]);
    return same;
}

static void print_fix(const Screen *screen, const LintFindings *found, const Finding *finding)
{
    for (const Finding *earlier = finding;
         earlier-- > found->findings.items && earlier->node == finding->node;) {
        if (have_one_fix(earlier, finding)) {
            say_line(screen, DIM, "  fix: as for %s above", earlier->rule->id);
            return;
        }
    }
    say_line(screen, PLAIN, "  fix (cost: %s):", finding->cost);
    EACH (line, finding->fix)
        say_line(screen, GREEN, "    %s", *line);
}

static void print_finding(const Screen *screen, const LintFindings *found, const Finding *finding)
{
    Place place = finding_place(finding);
    if (place.file)
        say(screen, BOLD, "%s:%zu: ", place.file, place.line);
    say(screen, severity_colour(finding->severity), "%s", severity_name(finding->severity));
    say_line(screen, PLAIN, ": %s: %s [%s]", finding->node->key, finding->message, finding->rule->id);
    EACH (line, finding->details)
        say_line(screen, PLAIN, "  %s", *line);
    print_fix(screen, found, finding);
}

static void print_unchecked(const Screen *screen, const LintReport *report)
{
    Words reasons = {0};
    EACH (node, report->found->releases)
        if (!(*node)->chart)
            words_add_once(report->memory, &reasons, (*node)->why_unchecked);
    EACH (reason, reasons) {
        Words names = {0};
        EACH (node, report->found->releases)
            if (!(*node)->chart && equal((*node)->why_unchecked, *reason))
                PUSH_IN(report->memory, names, (*node)->key);
        say(screen, YELLOW, "not checked");
        say_line(screen, PLAIN, " (%s): %s", words_prose(report->memory, &names, MOST_RELEASES_NAMED),
                 *reason);
    }
}

void lint_report_text(const Screen *screen, const LintReport *report)
{
    const LintFindings *found = report->found;
    EACH (finding, found->findings) {
        print_finding(screen, found, finding);
        if (finding + 1 == found->findings.items + found->findings.count || finding[1].node != finding->node)
            end_line(screen);
    }
    print_unchecked(screen, report);
    say_line(screen, PLAIN, "%s", lint_summary(report));
}

void lint_report_rules(const Screen *screen, bool markdown)
{
    if (markdown)
        fputs("| Rule | Severity | When |\n|---|---|---|\n", screen->file);
    EACH (rule, lint_rules) {
        if (markdown) {
            say_line(screen, PLAIN, "| `%s` | %s | %s. %s |", rule->id, severity_name(rule->severity),
                     rule->summary, rule->description);
            continue;
        }
        say(screen, BOLD, "%-24s", rule->id);
        say(screen, severity_colour(rule->severity), "%-9s", severity_name(rule->severity));
        say_line(screen, PLAIN, "%s", rule->summary);
        say_wrapped(screen, 4, 0, rule->description);
    }
}
