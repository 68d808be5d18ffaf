/* Runs the rules that aren't silenced on each selected release. */
#include "checks.h"

static int by_place(const void *first, const void *second)
{
    const LintRelease *a = *(LintRelease *const *)first, *b = *(LintRelease *const *)second;
    const Place *here = &a->decoded->place, *there = &b->decoded->place;
    int order = strcmp(or_else(here->file, ""), or_else(there->file, ""));
    order = order || !here->file ? order : ORDER(here->line, there->line);
    order = order ? order : strcmp(a->key, b->key);
    return order ? order : strcmp(or_else(a->cluster->name, ""), or_else(b->cluster->name, ""));
}

/* "RULE[,RULE]: reason" */
static Words ignored_rules(Arena *arena, Words *complaints, const LintRelease *release)
{
    const char *annotation = release->decoded->ignored_rules, *colon = strchr(annotation, ':');
    if (!*annotation)
        return (Words){0};
    if (!colon || !colon[1 + strspn(colon + 1, " \t\n")]) {
        PUSH_FORMAT(arena, *complaints,
                    "%s: remguard/ignore silences nothing without a reason: \"RULE[,RULE]: reason\"",
                    release->key);
        return (Words){0};
    }
    Words ids = words_split(arena, arena_slice(arena, annotation, (size_t)(colon - annotation)), ", ");
    EACH (id, ids)
        if (!rule_named(*id))
            PUSH_FORMAT(arena, *complaints, "%s: remguard/ignore names \"%s\", which is no rule",
                        release->key, *id);
    return ids;
}

static int worst_first(const void *first, const void *second)
{
    const Finding *a = first, *b = second;
    return a->severity != b->severity ? ORDER(b->severity, a->severity) : ORDER(a->rule, b->rule);
}

bool is_ignored(Arena *arena, const LintRelease *release, const Rule *rule, const LintChoices *choices)
{
    const LintRelease *annotated =
        choices->takes_earlier_annotations && !release->is_of_base ? release->in_other_revision : release;
    Words ignored = annotated ? ignored_rules(arena, &(Words){0}, annotated) : (Words){0};
    return selection_ignores(choices->selection, release->key, release->decoded->name) ||
           words_contain(&ignored, rule->id);
}

Finding finding_about(const Rule *rule, const LintRelease *release)
{
    return (Finding){.rule = rule,
                     .subject = {HELM_GROUP, "HelmRelease", release->namespace, release->decoded->name},
                     .key = release->key,
                     .cluster = release->cluster->name,
                     .release = release,
                     .severity = rule->severity};
}

static void check_release(ReleaseSet *set, LintFindings *found, LintRelease *release,
                          const LintChoices *choices)
{
    if (release->decoded->unreadable) {
        PUSH_IN(&set->arena, found->unreadable, release->decoded->unreadable);
        return;
    }
    ignored_rules(&set->arena, release->is_untouched ? &(Words){0} : &found->complaints, release);
    size_t first = found->findings.count;
    EACH (rule, lint_rules) {
        Finding finding = finding_about(rule, release);
        if (!rule->check || !rule->check(set, release, &finding))
            continue;
        if (words_contain(&choices->disabled, rule->id) || is_ignored(&set->arena, release, rule, choices))
            found->silenced += !release->is_untouched;
        else
            PUSH_IN(&set->arena, found->findings, finding);
    }
    if (found->findings.count > first)
        list_sort(found->findings.items + first, found->findings.count - first, sizeof(Finding), worst_first);
}

LintFindings lint_find(ReleaseSet *set, const LintChoices *choices)
{
    LintFindings found = {.releases = FILTER(&set->arena, release, set->releases, (*release)->selected)};
    SORT(found.releases, by_place);
    EACH (release, found.releases)
        check_release(set, &found, *release, choices);
    return found;
}

Gaps lint_deciding_gaps(Arena *arena, const LintFindings *found, bool strict)
{
    Gaps gaps = FILTER(arena, gap, found->gaps, strict || gap->is_touched);
    EACH (gap, gaps)
        gap->is_accepted &= !strict;
    EACH_POINTER (release, found->releases)
        if (strict && release->why_unchecked)
            PUSH_IN(arena, gaps,
                    (Gap){GAP_CHART, release->why_unchecked, .subject = release->owner->self->id});
    /* To delete an owner whose objects are not known is only a warning, which --fail-on error would pass. */
    EACH (finding, found->findings)
        EACH (gap, finding->deletions.gaps)
            if (finding->is_of_merge && !finding->is_accepted &&
                (gap->reason == GAP_CHART || gap->reason == GAP_BUILD || gap->reason == GAP_RESOURCE_SET))
                PUSH_IN(arena, gaps, *gap);
    return gaps;
}

bool finding_fails(const Finding *finding, Severity fail_on)
{
    return finding->severity >= fail_on && !ANY(effect, finding->side_effects, (*effect)->has_no_app);
}

bool lint_has_found(const LintFindings *found, Severity fail_on)
{
    return ANY(finding, found->findings, finding_fails(finding, fail_on));
}
