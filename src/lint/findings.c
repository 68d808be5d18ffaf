/* Runs the rules that aren't silenced on each selected release. */
#include "checks.h"

static int by_place(const void *first, const void *second)
{
    const LintRelease *a = *(LintRelease *const *)first, *b = *(LintRelease *const *)second;
    const Place *here = &a->release->place, *there = &b->release->place;
    int order = strcmp(here->file ? here->file : "", there->file ? there->file : "");
    order = order || !here->file ? order : ORDER(here->line, there->line);
    order = order ? order : strcmp(a->key, b->key);
    return order ? order
                 : strcmp(a->cluster->name ? a->cluster->name : "", b->cluster->name ? b->cluster->name : "");
}

/* "RULE[,RULE]: reason" */
static Words ignored_rules(Arena *arena, Words *complaints, const LintRelease *node)
{
    const char *annotation = node->release->ignored_rules, *colon = strchr(annotation, ':');
    if (!*annotation)
        return (Words){0};
    if (!colon || !colon[1 + strspn(colon + 1, " \t\n")]) {
        PUSH_IN(arena, *complaints,
                arena_format(arena,
                             "%s: remguard/ignore silences nothing without a reason: \"RULE[,RULE]: reason\"",
                             node->key));
        return (Words){0};
    }
    Words ids = words_split(arena, arena_slice(arena, annotation, (size_t)(colon - annotation)), ", ");
    EACH (id, ids)
        if (!rule_named(*id))
            PUSH_IN(
                arena, *complaints,
                arena_format(arena, "%s: remguard/ignore names \"%s\", which is no rule", node->key, *id));
    return ids;
}

static int worst_first(const void *first, const void *second)
{
    const Finding *a = first, *b = second;
    return a->severity != b->severity ? ORDER(b->severity, a->severity) : ORDER(a->rule, b->rule);
}

bool is_ignored(Arena *arena, const LintRelease *node, const Rule *rule, const LintChoices *choices)
{
    Words ignored = ignored_rules(arena, &(Words){0}, node);
    return selection_ignores(choices->selection, node->key, node->release->name) ||
           words_contain(&ignored, rule->id);
}

Finding finding_about(const Rule *rule, const LintRelease *node)
{
    return (Finding){.rule = rule,
                     .subject = {HELM_GROUP, "HelmRelease", node->namespace, node->release->name},
                     .key = node->key,
                     .cluster = node->cluster->name,
                     .node = node,
                     .severity = rule->severity};
}

static void check_release(ReleaseSet *set, LintFindings *found, LintRelease *node, const LintChoices *choices)
{
    if (node->release->unreadable) {
        PUSH_IN(&set->arena, found->unreadable, node->release->unreadable);
        return;
    }
    ignored_rules(&set->arena, &found->complaints, node);
    size_t first = found->findings.count;
    EACH (rule, lint_rules) {
        Finding finding = finding_about(rule, node);
        if (!rule->check || !rule->check(set, node, &finding))
            continue;
        if (words_contain(&choices->disabled, rule->id) || is_ignored(&set->arena, node, rule, choices))
            found->silenced++;
        else
            PUSH_IN(&set->arena, found->findings, finding);
    }
    if (found->findings.count > first)
        list_sort(found->findings.items + first, found->findings.count - first, sizeof(Finding), worst_first);
}

LintFindings lint_find(ReleaseSet *set, const LintChoices *choices)
{
    LintFindings found = {0};
    EACH (node, set->nodes)
        if ((*node)->selected)
            PUSH_IN(&set->arena, found.releases, *node);
    SORT(found.releases, by_place);
    EACH (node, found.releases)
        check_release(set, &found, *node, choices);
    return found;
}

size_t lint_unchecked_charts(const LintFindings *found)
{
    size_t count = 0;
    EACH (node, found->releases)
        count += (*node)->why_unchecked != NULL;
    return count;
}

Conclusion lint_conclusion(const LintFindings *found, Severity fail_on, bool strict)
{
    EACH (finding, found->findings)
        if (finding->severity >= fail_on)
            return CONCLUSION_FOUND;
    return strict && (lint_unchecked_charts(found) || found->gaps.count) ? CONCLUSION_UNDECIDED
                                                                         : CONCLUSION_PASSED;
}
