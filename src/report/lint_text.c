/* The text of `lint`: the worst first, by rule and by place, and each fix once. */
#include "remguard/report/lint_report.h"

enum { MOST_DETAILS = 2, MOST_IN_A_TREE = 12, MOST_TREES = 4, MOST_FIXES = 3, MOST_REASONS = 4 };
static const size_t most_lines[] = {[SEVERITY_NOTE] = 2, [SEVERITY_WARNING] = 4, [SEVERITY_ERROR] = 10};

/* Findings that are told in one line, or things that share a reason. */
typedef struct {
    const char *key;
    const Finding *first;
    size_t index;
    Words names;
    Words clusters, rules, other_settings;
    const char *other_cost;
    bool is_scattered;
    Map named;
    const char *of_many;
    bool has_other_than_children;
} Group;
typedef struct {
    LIST_OF(Group *) all;
    Map by_key;
} Groups;

typedef struct {
    const Screen *screen;
    const LintReport *report;
    Arena *arena;
    Groups fixes;
    Words said_keepings;
    size_t tree_lines; /* so far */
    bool left_some_out, any_is_editable;
} Page;

static Colour severity_colour(Severity severity)
{
    static const Colour colours[] = {
        [SEVERITY_NOTE] = DIM, [SEVERITY_WARNING] = YELLOW, [SEVERITY_ERROR] = RED};
    return colours[severity];
}

static Group *join_group(Arena *arena, Groups *groups, const char *key, const char *name)
{
    Group *group = map_entry(arena, &groups->by_key, key, sizeof *group);
    if (!group->key) {
        *group = (Group){.key = key, .index = groups->all.count};
        PUSH_IN(arena, groups->all, group);
    }
    if (map_add(&group->named, name))
        PUSH_IN(arena, group->names, name);
    return group;
}

static void groups_free(Groups *groups)
{
    EACH (group, groups->all)
        map_free(&(*group)->named);
    map_free(&groups->by_key);
}

/* How many of `count` things are printed. */
static size_t shown_of(Page *page, size_t count, size_t most)
{
    bool is_cut = !page->report->verbose && count > most + 1;
    page->left_some_out |= is_cut;
    return is_cut ? most : count;
}

static const char *names_text(Page *page, const Words *names)
{
    return words_prose(page->arena, names, shown_of(page, names->count, FEW_NAMED));
}

static void join_findings(Page *page, Groups *groups, const Finding *finding)
{
    Arena *arena = page->arena;
    const LintRelease *release = finding->release;
    /* What an error destroys is its own. A cluster's releases have no place, and are told together. */
    bool stands_alone = page->report->verbose || finding->severity == SEVERITY_ERROR || !release;
    const char *key =
        arena_format(arena, "%s:%zu %s %s", or_else(finding->place.file, ""),
                     finding->place.file ? finding->place.line : 0, stands_alone ? finding->key : "",
                     stands_alone || !finding->of_many ? finding->message : "");
    Group *group = join_group(arena, groups, key, finding->key);
    if (!group->first) {
        group->first = finding;
        group->of_many = finding->of_many;
    } else if (group->of_many && finding->of_many && !equal(group->of_many, finding->of_many)) {
        group->of_many = finding->rule->of_many;
    }
    group->has_other_than_children |= !release || (!release->last_parent && !*release->decoded->parent.name);
    if (finding->cluster)
        words_add_once(arena, &group->clusters, finding->cluster);
}

static int largest_first(const void *first, const void *second)
{
    const Group *a = *(Group *const *)first, *b = *(Group *const *)second;
    return a->names.count != b->names.count ? ORDER(b->names.count, a->names.count)
                                            : ORDER(a->index, b->index);
}

/* The more trees a page has, the less of each is shown, and the same advice stands once. */
static void print_tree(Page *page, const Finding *finding)
{
    enum { LATER_TREE = 2 };
    size_t most = page->tree_lines < MOST_IN_A_TREE ? MOST_IN_A_TREE : LATER_TREE;
    bool shows_all = page->report->verbose;
    Words tree = shows_all && finding->is_about_losses && finding->deletions.steps.count > MOST_LISTED
                     ? deletion_tree(page->arena, &finding->deletions, SIZE_MAX)
                     : finding_tree(page->arena, finding, shows_all ? SIZE_MAX : most);
    EACH (line, tree)
        say_line(page->screen, PLAIN, "  %s", *line);
    page->left_some_out |= !shows_all && tree.count > most;
    page->tree_lines += tree.count;
    print_recovery(page->screen, &finding->deletions, finding_recovery(page->arena, finding));
    const char *keeping = finding_keeping(page->arena, finding, false);
    if (keeping && (shows_all || !words_contain(&page->said_keepings, keeping))) {
        say_line(page->screen, PLAIN, "  To keep the data, %s.", keeping);
        PUSH_IN(page->arena, page->said_keepings, keeping);
    }
}

static void print_details(Page *page, const Finding *finding)
{
    /* Why a chart was not checked is said once, at the end. A release that is gone is not among those. */
    bool is_said = finding->release && finding->release->why_unchecked &&
                   (!finding->is_of_merge || finding->release->in_other_revision);
    Words lines = finding_details(page->arena, finding, page->report->verbose || !is_said);
    for (size_t i = 0; i < shown_of(page, lines.count, MOST_DETAILS); i++)
        say_line(page->screen, PLAIN, "  %s", lines.items[i]);
    print_tree(page, finding);
}

static void print_group(Page *page, const Group *group, bool has_clusters)
{
    const Screen *screen = page->screen;
    const Finding *finding = group->first;
    const char *where = "";
    if (has_clusters && group->clusters.count)
        where = group->clusters.count > 1 && !page->report->verbose
                    ? arena_format(page->arena, " (in %zu clusters)", group->clusters.count)
                    : arena_format(page->arena, " (in %s)", words_join(page->arena, &group->clusters, ", "));
    if (finding->place.file)
        say(screen, BOLD, "%s:%zu: ", finding->place.file, finding->place.line);
    say(screen, severity_colour(finding->severity), "%s", severity_name(finding->severity));
    if (group->names.count > 1) {
        say_line(screen, PLAIN, ": %zu releases%s%s %s [%s]", group->names.count, where,
                 group->of_many ? "" : ":", group->of_many ? group->of_many : finding->message,
                 finding->rule->id);
        say_line(screen, PLAIN, "  %s", names_text(page, &group->names));
        if (!group->has_other_than_children)
            say_line(screen, PLAIN,
                     "  the fix belongs in their parents' charts, as a change in the cluster won't last");
    } else {
        say_line(screen, PLAIN, "%s%s%s: %s [%s]", finding->release ? ": " : "",
                 finding->release ? finding->key : "", where, finding->message, finding->rule->id);
        print_details(page, finding);
    }
}

static void note_fix(Page *page, const Finding *finding)
{
    Words yaml = fix_yaml(page->arena, &finding->advice.fix, false);
    if (!yaml.count)
        return;
    Group *group = join_group(page->arena, &page->fixes, words_join(page->arena, &yaml, "\n"), finding->key);
    group->first = group->first ? group->first : finding;
    const Place *here = &finding->place, *first = &group->first->place;
    group->is_scattered |=
        !here->file || !first->file || here->line != first->line || !equal(here->file, first->file);
    page->any_is_editable |= finding->release->owned != NULL;
    words_add_once(page->arena, &group->rules, finding->rule->id);
    EACH_OF (setting, fix_settings(page->arena, &finding->advice.keeping_rollbacks))
        words_add_once(page->arena, &group->other_settings, *setting);
    group->other_cost = group->other_cost ? group->other_cost : finding->advice.keeping_rollbacks.cost;
}

static void print_rule(Page *page, const Rule *rule, Severity severity, bool has_clusters)
{
    Groups groups = {0};
    EACH (finding, page->report->found->findings) {
        if (finding->rule == rule && finding->severity == severity) {
            join_findings(page, &groups, finding);
            note_fix(page, finding);
        }
    }
    SORT(groups.all, largest_first);
    size_t shown = shown_of(page, groups.all.count, rule->check ? most_lines[severity] : MOST_TREES);
    Words rest = {0};
    for (size_t i = 0; i < groups.all.count; i++) {
        if (i < shown)
            print_group(page, groups.all.items[i], has_clusters);
        else
            PUSH_ALL_IN(page->arena, rest, groups.all.items[i]->names);
    }
    if (rest.count) {
        say(page->screen, severity_colour(severity), "%s", severity_name(severity));
        say_line(page->screen, PLAIN, ": %zu more %s %s [%s]", rest.count,
                 rule->check ? "releases" : "objects", rule->of_many, rule->id);
        say_line(page->screen, PLAIN, "  %s", names_text(page, &rest));
    }
    groups_free(&groups);
}

static void print_fixes(Page *page)
{
    Arena *arena = page->arena;
    for (size_t i = 0; i < shown_of(page, page->fixes.all.count, MOST_FIXES); i++) {
        const Group *group = page->fixes.all.items[i];
        const char *whose = group->names.count > 1 ? arena_format(arena, "%zu releases", group->names.count)
                                                   : group->names.items[0];
        if (group->names.count > 1 && !group->is_scattered)
            whose = arena_format(arena, "%s at once, at %s:%zu", whose, group->first->place.file,
                                 group->first->place.line);
        end_line(page->screen);
        say_line(page->screen, PLAIN, "Add this to %s, for %s:", whose,
                 words_prose(arena, &group->rules, group->rules.count));
        say_line(page->screen, DIM, "  # cost: %s", group->first->advice.fix.cost);
        EACH_OF (line, fix_yaml(arena, &group->first->advice.fix, false))
            say_line(page->screen, GREEN, "  %s", *line);
        if (group->other_settings.count)
            say_line(page->screen, PLAIN, "Or, %s.",
                     other_fix_text(arena, &group->other_settings, group->other_cost));
    }
    const Group *only = page->fixes.all.count == 1 ? page->fixes.all.items[0] : NULL;
    if (page->report->can_fix && page->any_is_editable && only && !only->is_scattered &&
        only->names.count > 1)
        say_line(page->screen, PLAIN,
                 "One change fixes %zu releases: see it with --diff, make it with --fix.", only->names.count);
    else if (page->report->can_fix && page->any_is_editable)
        say_line(page->screen, PLAIN, "See the change with --diff, and make it with --fix.");
    if (page->fixes.all.count)
        end_line(page->screen);
    groups_free(&page->fixes);
}

static void print_reasons(Page *page, Groups *groups, const char *label)
{
    SORT(groups->all, largest_first);
    size_t shown = shown_of(page, groups->all.count, MOST_REASONS);
    Words rest = {0};
    for (size_t i = 0; i < groups->all.count; i++) {
        const Group *group = groups->all.items[i];
        if (i >= shown)
            PUSH_ALL_IN(page->arena, rest, group->names);
        if (i >= shown && i + 1 < groups->all.count)
            continue;
        say(page->screen, YELLOW, "%s", label);
        say_line(page->screen, PLAIN, " (%s): %s", names_text(page, i < shown ? &group->names : &rest),
                 i < shown ? group->key : "for other reasons");
    }
    groups_free(groups);
}

static void print_gaps(Page *page)
{
    Arena *arena = page->arena;
    const LintFindings *found = page->report->found;
    Groups touched = {0}, omitted = {0}, unchecked = {0}, lacking = {0}, alone = {0};
    EACH (gap, found->gaps)
        join_group(arena, gap->is_touched ? &touched : &omitted, gap->detail, gap_subject(arena, gap));
    EACH_POINTER (release, found->releases) {
        if (unchecked_chart_text(found, release))
            join_group(arena, &unchecked, release->why_unchecked, release->key);
        if (unknown_values_text(arena, release))
            join_group(arena, &lacking, unknown_values_text(arena, release), release->key);
        if (is_judged_alone(release) && !page->report->base)
            join_group(arena, &alone, "no Kustomization applies it, so no patches count", release->key);
    }
    print_reasons(page, &touched, "changed, and not checked");
    if (unchecked_command(page->report))
        say_line(page->screen, PLAIN, "That could lose data unseen. To merge it all the same, this once: %s",
                 unchecked_command(page->report));
    print_reasons(page, &omitted, "not checked");
    print_reasons(page, &unchecked, "not checked");
    print_reasons(page, &lacking, "rendered without unknown values");
    print_reasons(page, &alone, "in no cluster");
}

static void print_remarks(Page *page)
{
    const LintFindings *found = page->report->found;
    const char *command = accepting_command(page->report);
    if (command)
        say_line(page->screen, PLAIN, "To %s on purpose: %s", accepted_deed(found), command);
    EACH (remark, found->remarks)
        say_line(page->screen, YELLOW, "note: %s", *remark);
    for (size_t i = 0; i < shown_of(page, found->hidden.count, most_lines[SEVERITY_ERROR]); i++) {
        const Finding *finding = &found->hidden.items[i];
        say_line(page->screen, PLAIN, "  silenced %s: %s%s%s: %s [%s]", severity_name(finding->severity),
                 finding->key, found->has_several_clusters && finding->cluster ? " in " : "",
                 found->has_several_clusters && finding->cluster ? finding->cluster : "", finding->message,
                 finding->rule->id);
    }
}

void lint_report_text(const Screen *screen, const LintReport *report)
{
    Page page = {.screen = screen, .report = report, .arena = report->arena};
    bool has_clusters = report->found->has_several_clusters;
    for (Severity severity = SEVERITY_ERROR + 1; severity-- > 0;)
        EACH (rule, lint_rules)
            print_rule(&page, rule, severity, has_clusters);
    print_fixes(&page);
    print_remarks(&page);
    print_gaps(&page);
    say_line(screen, PLAIN, "%s%s", lint_summary(report), page.left_some_out ? " --verbose shows all." : "");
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
