/* Runs the rules that aren't silenced on each selected release. */
#include "remguard/lint.h"

static int by_place(const void *first, const void *second)
{
    const Node *a = *(Node *const *)first, *b = *(Node *const *)second;
    const Place *here = &a->release->place, *there = &b->release->place;
    int order = strcmp(here->file ? here->file : "", there->file ? there->file : "");
    order = order || !here->file ? order : ORDER(here->line, there->line);
    return order ? order : strcmp(a->key, b->key);
}

/* "RULE[,RULE]: reason" */
static Words ignored_rules(Arena *arena, Review *review, const Node *node)
{
    const char *annotation = node->release->ignored_rules, *colon = strchr(annotation, ':');
    if (!*annotation)
        return (Words){0};
    if (!colon || !colon[1 + strspn(colon + 1, " \t\n")]) {
        PUSH_IN(arena, review->complaints,
                arena_format(arena,
                             "%s: remguard/ignore silences nothing without a reason: \"RULE[,RULE]: reason\"",
                             node->key));
        return (Words){0};
    }
    Words ids = words_split(arena, arena_slice(arena, annotation, (size_t)(colon - annotation)), ", ");
    EACH (id, ids)
        if (!rule_named(*id))
            PUSH_IN(
                arena, review->complaints,
                arena_format(arena, "%s: remguard/ignore names \"%s\", which is no rule", node->key, *id));
    return ids;
}

static int worst_first(const void *first, const void *second)
{
    const Finding *a = first, *b = second;
    return a->severity != b->severity ? ORDER(b->severity, a->severity) : ORDER(a->rule, b->rule);
}

static void review_release(Estate *estate, Review *review, Node *node, const Words *disabled)
{
    Words ignored = ignored_rules(&estate->memory, review, node);
    size_t first = review->findings.count;
    EACH (rule, lint_rules) {
        Finding finding = {.rule = rule, .node = node, .severity = rule->severity};
        if (!rule->check(estate, node, &finding))
            continue;
        finding.line = GREATER(finding.line ? finding.line : node->release->place.line, 1);
        if (words_contain(disabled, rule->id) || words_contain(&ignored, rule->id))
            review->silenced++;
        else
            PUSH_IN(&estate->memory, review->findings, finding);
    }
    if (review->findings.count > first)
        list_sort(review->findings.items + first, review->findings.count - first, sizeof(Finding),
                  worst_first);
}

Review lint_review(Estate *estate, const Words *disabled)
{
    Review review = {0};
    EACH (node, estate->nodes)
        if ((*node)->selected)
            PUSH_IN(&estate->memory, review.releases, *node);
    SORT(review.releases, by_place);
    EACH (node, review.releases)
        review_release(estate, &review, *node, disabled);
    return review;
}
