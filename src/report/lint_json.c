#include "remguard/lint_report.h"

static cJSON *finding_of(const Finding *finding)
{
    cJSON *object = cJSON_CreateObject();
    Place place = finding_place(finding);
    Words fix = finding_fix(tree_arena(), finding);
    tree_add_text(object, "rule", finding->rule->id);
    tree_add_text(object, "severity", severity_name(finding->severity));
    tree_add_text(object, "namespace", finding->node->namespace);
    tree_add_text(object, "name", finding->node->release->name);
    tree_add_text(object, "file", place.file && equal(place.file, STANDARD_INPUT_NAME) ? "-" : place.file);
    cJSON_AddItemToObject(object, "line",
                          place.file ? cJSON_CreateNumber((double)place.line) : cJSON_CreateNull());
    const char *details = words_join(tree_arena(), &finding->details, "; ");
    tree_add_text(object, "message",
                  arena_format(tree_arena(), "%s%s%s", finding->message, *details ? "; " : "", details));
    tree_add_text(object, "fix", arena_format(tree_arena(), "%s\n", words_join(tree_arena(), &fix, "\n")));
    return object;
}

static cJSON *unchecked_of(const LintRelease *node)
{
    cJSON *object = cJSON_CreateObject();
    tree_add_text(object, "namespace", node->namespace);
    tree_add_text(object, "name", node->release->name);
    tree_add_text(object, "reason", arena_format(tree_arena(), "not checked: %s", node->why_unchecked));
    return object;
}

void lint_report_json(const Screen *screen, const LintReport *report)
{
    json_report_begin(screen->file, report->problem);
    JsonList findings = json_list_open(screen->file, ",\n \"findings\":");
    EACH (finding, report->found->findings)
        json_list_add(&findings, finding_of(finding));
    JsonList unchecked = json_list_open(screen->file, "\n ],\n \"notChecked\":");
    EACH (node, report->found->releases)
        if (!(*node)->chart)
            json_list_add(&unchecked, unchecked_of(*node));
    fputs("\n ]}\n", screen->file);
}
