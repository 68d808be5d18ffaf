#include "json_list.h"
#include "remguard/report/lint_report.h"

static const char *yaml_text(const Words *lines)
{
    return lines->count ? arena_format(tree_arena(), "%s\n", words_join(tree_arena(), lines, "\n")) : NULL;
}

static cJSON *finding_of(const Finding *finding)
{
    cJSON *object = cJSON_CreateObject();
    Place place = finding->place;
    Words fix = finding_fix(tree_arena(), finding);
    tree_add_text(object, "rule", finding->rule->id);
    tree_add_text(object, "severity", severity_name(finding->severity));
    tree_add_text(object, "namespace", finding->node->namespace);
    tree_add_text(object, "name", finding->node->release->name);
    tree_add_text(object, "file", place.file && equal(place.file, STANDARD_INPUT_NAME) ? "-" : place.file);
    cJSON_AddItemToObject(object, "line",
                          place.file ? cJSON_CreateNumber((double)place.line) : cJSON_CreateNull());
    tree_add_text(object, "cluster", finding->node->cluster->name);
    Words lines = finding_details(tree_arena(), finding);
    const char *details = words_join(tree_arena(), &lines, "; ");
    tree_add_text(object, "message",
                  arena_format(tree_arena(), "%s%s%s", finding->message, *details ? "; " : "", details));
    Words other = fix_yaml(tree_arena(), &finding->advice.keeping_rollbacks, false);
    tree_add_text(object, "fix", yaml_text(&fix));
    tree_add_text(object, "fixKeepingRollbacks", yaml_text(&other));
    return object;
}

static cJSON *unchecked_of(const Omission *omission)
{
    cJSON *object = cJSON_CreateObject();
    tree_add_text(object, "kind", omission->kind);
    tree_add_text(object, "namespace", omission->object.namespace);
    tree_add_text(object, "name", omission->object.name);
    tree_add_text(object, "cluster", omission->cluster);
    tree_add_text(object, "reason", arena_format(tree_arena(), "not checked: %s", omission->reason));
    return object;
}

static cJSON *policy_of(const Policy *policy)
{
    cJSON *object = cJSON_CreateObject();
    tree_add_text(object, "strategy", policy_strategy_name(policy));
    tree_add_text(object, "remedy",
                  policy_remedy(policy) == REMEDY_NONE ? NULL : remedy_name(policy->remedy));
    cJSON_AddNumberToObject(object, "retries", (double)policy->retries);
    tree_add_text(object, "timeout", duration_text(policy->timeout).text);
    return object;
}

static cJSON *release_of(const LintRelease *node)
{
    cJSON *object = cJSON_CreateObject();
    tree_add_text(object, "namespace", node->namespace);
    tree_add_text(object, "name", node->release->name);
    tree_add_text(object, "cluster", node->cluster->name);
    tree_add_text(object, "parent", node->last_parent ? node->last_parent->key : NULL);
    cJSON_AddBoolToObject(object, "judgedAlone", is_judged_alone(node));
    tree_add_text(object, "unknownValues", unknown_values_text(tree_arena(), node));
    cJSON_AddItemToObject(object, "install", policy_of(&node->spec.install));
    cJSON_AddItemToObject(object, "upgrade", policy_of(&node->spec.upgrade));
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
        if ((*node)->why_unchecked)
            json_list_add(&unchecked, unchecked_of(&(Omission){"HelmRelease",
                                                               {(*node)->namespace, (*node)->release->name},
                                                               (*node)->why_unchecked,
                                                               (*node)->cluster->name}));
    EACH (omission, report->found->omissions)
        json_list_add(&unchecked, unchecked_of(omission));
    JsonList releases = json_list_open(screen->file, "\n ],\n \"judged\":");
    EACH (node, report->found->releases)
        json_list_add(&releases, release_of(*node));
    fputs("\n ]}\n", screen->file);
}
