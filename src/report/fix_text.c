/* What --fix fixed and at what cost, and how to fix the rest by hand. */
#include "remguard/report/lint_report.h"

enum { MOST_SHOWN = 3 };

static void print_fixed(const Screen *screen, const Fixing *fixing, bool is_written)
{
    Arena *arena = fixing->arena;
    Words files = {0}, withheld = {0}, costs = {0};
    size_t releases = 0;
    const LintRelease *last = NULL;
    EACH (plan, fixing->plans) {
        if (plan->edit_site == NOWHERE)
            continue;
        releases += plan->finding->release != last;
        last = plan->finding->release;
        words_add_once(arena, &costs, plan->fix->cost);
    }
    EACH_POINTER (file, fixing->files)
        if (file->text != file->original)
            PUSH_IN(arena, files, file->name);
    if (!files.count) {
        say_line(screen, BOLD, "Nothing to change%s.", fixing->plans.count ? " that can be edited here" : "");
        return;
    }
    say_line(screen, BOLD, "%s %zu release%s by changing %s.", is_written ? "Fixed" : "This fixes", releases,
             plural((int64_t)releases), words_prose(arena, &files, FEW_NAMED));
    EACH (cost, costs)
        say_line(screen, PLAIN, "  cost: %s", *cost);
    EACH (patch, fixing->patches)
        if (patch->file->is_withheld)
            PUSH_IN(arena, withheld, patch->file->name);
    if (withheld.count)
        say_line(
            screen, YELLOW,
            "The patch leaves out %s, as it can't be printed without values; --fix makes the whole change.",
            words_prose(arena, &withheld, FEW_NAMED));
}

/* A change of a child in the cluster won't last, but its parent can patch it. */
static Words patch_on_parent(Arena *arena, const LintRelease *child, const Words *yaml)
{
    const char *text =
        arena_format(arena,
                     "spec:\n  postRenderers:\n    - kustomize:\n        patches:\n"
                     "          - target: {kind: HelmRelease, name: \"%s\"}\n            patch: |\n"
                     "              apiVersion: " HELM_GROUP "/v2\n              kind: HelmRelease\n"
                     "              metadata: {name: any}\n              %s",
                     child->decoded->name, words_join(arena, yaml, "\n              "));
    return words_split(arena, text, "\n");
}

static bool is_told_with(Arena *arena, const FixPlan *plan, const FixPlan *first)
{
    const Place *a = &plan->finding->place, *b = &first->finding->place;
    if (plan->edit_site != NOWHERE || plan->finding->release->last_parent ||
        first->finding->release->last_parent || a->line != b->line || !equal(a->file, b->file))
        return false;
    Words own = fix_settings(arena, plan->fix), others = fix_settings(arena, first->fix);
    return equal(words_join(arena, &own, "\n"), words_join(arena, &others, "\n"));
}

static void print_by_hand(const Screen *screen, Arena *arena, const FixPlan *plan, const Words *names)
{
    const LintRelease *release = plan->finding->release,
                      *parent = release->owned ? NULL : release->last_parent;
    Place place = plan->finding->place, of_parent = parent ? parent->decoded->place : (Place){0};
    Words yaml = fix_yaml(arena, plan->fix, false);
    say(screen, YELLOW, "not fixed");
    say_line(screen, PLAIN, " (%s): %s", words_prose(arena, names, FEW_NAMED), plan->why_not);
    if (parent) {
        say_line(screen, PLAIN, "  Change the chart, or add this to its parent %s at %s:%zu:", parent->key,
                 of_parent.file, of_parent.line);
        yaml = patch_on_parent(arena, release, &yaml);
    } else {
        say_line(screen, PLAIN, "  Add this by hand at %s:%zu:", place.file, place.line);
    }
    EACH (line, yaml)
        say_line(screen, GREEN, "  %s", *line);
}

void fix_report_text(const Screen *screen, const Fixing *fixing, bool is_written, bool verbose)
{
    Arena *arena = fixing->arena;
    print_fixed(screen, fixing, is_written);
    bool *told = ARENA_NEW(arena, bool, fixing->plans.count);
    Words rest = {0};
    size_t shown = 0;
    for (size_t i = 0; i < fixing->plans.count; i++) {
        const FixPlan *plan = &fixing->plans.items[i];
        if (plan->edit_site != NOWHERE || told[i])
            continue;
        if (!verbose && shown++ >= MOST_SHOWN) {
            words_add_once(arena, &rest, plan->finding->release->key);
            continue;
        }
        Words names = {0};
        for (size_t n = i; n < fixing->plans.count; n++)
            if (n == i || (!told[n] && (told[n] = is_told_with(arena, &fixing->plans.items[n], plan))))
                words_add_once(arena, &names, fixing->plans.items[n].finding->release->key);
        print_by_hand(screen, arena, plan, &names);
    }
    if (rest.count) {
        say(screen, YELLOW, "not fixed");
        say_line(screen, PLAIN, " (%s): --verbose says why, and what to add",
                 words_prose(arena, &rest, FEW_NAMED));
    }
}
