/* SARIF 2.1.0, with the fields that GitHub's code scanning requires. */
#include "json_list.h"
#include "remguard/base/embedded.h"
#include "remguard/base/escape.h"
#include "remguard/report/lint_report.h"

static void add_message(cJSON *object, const char *key, const char *text)
{
    tree_add_text(cJSON_AddObjectToObject(object, key), "text", text);
}

static cJSON *rule_of(const Rule *rule)
{
    cJSON *object = cJSON_CreateObject();
    tree_add_text(object, "id", rule->id);
    add_message(object, "shortDescription", rule->summary);
    add_message(object, "fullDescription", rule->description);
    add_message(object, "help", rule->help);
    tree_add_text(cJSON_AddObjectToObject(object, "defaultConfiguration"), "level",
                  severity_name(rule->severity));
    return object;
}

static void add_location(cJSON *result, const LintReport *report, const Finding *finding)
{
    Place place = finding->place;
    cJSON *location = tree_append_object(cJSON_AddArrayToObject(result, "locations"));
    tree_add_text(tree_append_object(cJSON_AddArrayToObject(location, "logicalLocations")),
                  "fullyQualifiedName", finding->key);
    const char *path = path_from_top(tree_arena(), report, place.file);
    if (!path) {
        /* GitHub refuses the whole upload if one result has no file. */
        path = arena_format(tree_arena(), "helmreleases/%s", finding->key);
        place.line = 1;
    }
    cJSON *physical = cJSON_AddObjectToObject(location, "physicalLocation");
    tree_add_text(cJSON_AddObjectToObject(physical, "artifactLocation"), "uri",
                  quote_for_url(tree_arena(), path, "/"));
    cJSON *region = cJSON_AddObjectToObject(physical, "region");
    cJSON_AddNumberToObject(region, "startLine", (double)place.line);
    cJSON_AddNumberToObject(region, "startColumn", 1);
    cJSON_AddNumberToObject(region, "endLine", (double)place.line);
}

static void add_replacement(cJSON *replacements, const DocumentChange *change, const Hunk *hunk)
{
    cJSON *replacement = tree_append_object(replacements),
          *region = cJSON_AddObjectToObject(replacement, "deletedRegion");
    const TextLine *last =
        hunk->removed ? &change->diff.before.items[hunk->before + hunk->removed - 1] : NULL;
    size_t first = change->lines_before + hunk->before + 1;
    /* Without a column, a region ends with its last line, as it must where no line follows. */
    bool ends_file = last && last->start[last->length - 1] != '\n';
    cJSON_AddNumberToObject(region, "startLine", (double)first);
    cJSON_AddNumberToObject(region, "startColumn", 1);
    cJSON_AddNumberToObject(region, "endLine", (double)(first + hunk->removed - ends_file));
    if (!ends_file)
        cJSON_AddNumberToObject(region, "endColumn", 1);
    Buffer text = {0};
    for (size_t i = hunk->later; i < hunk->later + hunk->added; i++)
        buffer_add(&text, change->diff.later.items[i].start, change->diff.later.items[i].length);
    add_message(replacement, "insertedContent", buffer_finish(&text, tree_arena()));
}

static void add_fix(cJSON *result, const LintReport *report, const FixPlan *plan, DocumentChanges changes)
{
    Arena *arena = tree_arena();
    cJSON *fix = tree_append_object(cJSON_AddArrayToObject(result, "fixes"));
    Words settings = fix_settings(arena, plan->fix);
    add_message(fix, "description",
                arena_format(arena, "Set %s. Cost: %s.", words_prose(arena, &settings, settings.count),
                             plan->fix->cost));
    cJSON *files = cJSON_AddArrayToObject(fix, "artifactChanges");
    EACH (change, changes) {
        const char *uri = quote_for_url(arena, path_from_top(arena, report, change->file), "/");
        const cJSON *file = FIND_CHILD(known, files, equal(tree_text(known, "artifactLocation.uri"), uri));
        if (!file) {
            cJSON *added = tree_append_object(files);
            tree_add_text(cJSON_AddObjectToObject(added, "artifactLocation"), "uri", uri);
            cJSON_AddArrayToObject(added, "replacements");
            file = added;
        }
        EACH (hunk, change->diff.hunks)
            add_replacement((cJSON *)tree_member(file, "replacements"), change, hunk);
    }
}

static cJSON *result_of(const LintReport *report, const Finding *finding)
{
    const Fixing *fixing = report->fixing;
    Arena *arena = tree_arena();
    Words lines = {0};
    PUSH_FORMAT(arena, lines, "%s: %s", finding->key, finding->message);
    PUSH_ALL_IN(arena, lines, finding_lines(arena, finding));
    PUSH_ALL_IN(arena, lines, finding_fix(arena, finding));
    const FixPlan *plan = fixing ? fixing_plan_for(fixing, finding) : NULL;
    DocumentChanges changes = plan ? plan_changes(arena, plan) : (DocumentChanges){0};
    bool is_withheld = ANY(change, changes, adds_private_lines(tree_arena(), &change->diff));
    if (is_withheld)
        PUSH_IN(arena, lines, "# --fix makes this change, which can't be printed without values");
    cJSON *result = cJSON_CreateObject();
    tree_add_text(result, "ruleId", finding->rule->id);
    cJSON_AddNumberToObject(result, "ruleIndex", (double)(finding->rule - lint_rules.items));
    tree_add_text(result, "level", severity_name(finding->severity));
    add_message(result, "message", words_join(arena, &lines, "\n"));
    add_location(result, report, finding);
    if (changes.count && !is_withheld)
        add_fix(result, report, plan, changes);
    return result;
}

static cJSON *notification_of(const char *level, const char *text)
{
    cJSON *notification = cJSON_CreateObject();
    tree_add_text(notification, "level", level);
    add_message(notification, "message", text);
    return notification;
}

void lint_report_sarif(const Screen *screen, const LintReport *report)
{
    FILE *out = screen->file;
    fprintf(
        out,
        "{\"$schema\":\"https://json.schemastore.org/sarif-2.1.0.json\",\"version\":\"2.1.0\",\"runs\":[{\n"
        " \"tool\":{\"driver\":{\"name\":\"kubectl-remguard\",\"version\":\"%s\",",
        embedded_version);
    JsonList list = json_list_open(out, "\"rules\":");
    EACH (rule, lint_rules)
        json_list_add(&list, rule_of(rule));
    list = json_list_open(out, "\n ]}},\n \"results\":");
    EACH (finding, report->found->findings)
        json_list_add(&list, result_of(report, finding));
    fprintf(out, "\n ],\n \"invocations\":[{\"executionSuccessful\":%s,", report->problem ? "false" : "true");
    list = json_list_open(out, "\"toolExecutionNotifications\":");
    if (report->problem)
        json_list_add(&list, notification_of("error", report->problem));
    EACH_POINTER (release, report->found->releases)
        if (unchecked_chart_text(report->found, release))
            json_list_add(&list, notification_of("note", arena_format(tree_arena(), "%s: not checked: %s",
                                                                      release->key, release->why_unchecked)));
    EACH (gap, report->found->gaps)
        json_list_add(&list, notification_of(gap->is_touched ? "error" : "note",
                                             arena_format(tree_arena(), "%s: not checked: %s",
                                                          gap_subject(tree_arena(), gap), gap->detail)));
    EACH (remark, report->found->remarks)
        json_list_add(&list, notification_of("note", *remark));
    EACH (finding, report->found->hidden)
        json_list_add(&list,
                      notification_of("warning", arena_format(tree_arena(), "silenced by the change: %s: %s",
                                                              finding->key, finding->message)));
    fputs("\n ]}]}]}\n", out);
}

void problem_sarif(const Screen *screen, const char *problem)
{
    static const LintFindings none;
    lint_report_sarif(screen, &(LintReport){.found = &none, .problem = problem});
}
