#include "deletion_json.h"
#include "json_list.h"
#include "remguard/report/lint_report.h"

static const char *yaml_text(const Words *lines)
{
    return lines->count ? arena_format(tree_arena(), "%s\n", words_join(tree_arena(), lines, "\n")) : NULL;
}

static void add_losses(cJSON *object, const Finding *finding)
{
    cJSON *kinds = cJSON_AddArrayToObject(object, "loses"),
          *objects = cJSON_AddArrayToObject(object, "deletes");
    if (!finding->is_about_losses && !finding->is_of_merge)
        return;
    LossKinds lost = deletions_lose(&finding->deletions);
    for (LossKinds kind = 1; kind & LOSS_ANYTHING; kind <<= 1)
        if (lost & kind)
            cJSON_AddItemToArray(kinds, cJSON_CreateString(loss_names(tree_arena(), kind)));
    EACH_POINTER (step, finding->deletions.steps)
        if (step_loses(step) && !step->effect)
            cJSON_AddItemToArray(objects, cJSON_CreateString(object_text(tree_arena(), step->object->id)));
}

static cJSON *finding_of(const Finding *finding)
{
    cJSON *object = cJSON_CreateObject();
    Words fix = finding_fix(tree_arena(), finding);
    tree_add_text(object, "rule", finding->rule->id);
    tree_add_text(object, "severity", severity_name(finding->severity));
    tree_add_text(object, "kind", finding->subject.kind);
    tree_add_text(object, "namespace", finding->subject.namespace);
    tree_add_text(object, "name", finding->subject.name);
    json_add_place(object, finding->place);
    tree_add_text(object, "cluster", finding->cluster);
    Words lines = finding_details(tree_arena(), finding, true);
    const char *details = words_join(tree_arena(), &lines, "; ");
    tree_add_text(object, "message",
                  arena_format(tree_arena(), "%s%s%s", finding->message, *details ? "; " : "", details));
    Words other = fix_yaml(tree_arena(), &finding->advice.keeping_rollbacks, false);
    tree_add_text(object, "fix", yaml_text(&fix));
    tree_add_text(object, "fixKeepingRollbacks", yaml_text(&other));
    tree_add_text(object, "toKeep", finding_keeping(tree_arena(), finding, false));
    add_losses(object, finding);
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

static cJSON *release_of(const LintRelease *release)
{
    cJSON *object = cJSON_CreateObject();
    tree_add_text(object, "namespace", release->namespace);
    tree_add_text(object, "name", release->decoded->name);
    tree_add_text(object, "cluster", release->cluster->name);
    tree_add_text(object, "parent", release->last_parent ? release->last_parent->key : NULL);
    cJSON_AddBoolToObject(object, "judgedAlone", is_judged_alone(release));
    tree_add_text(object, "unknownValues", unknown_values_text(tree_arena(), release));
    cJSON_AddItemToObject(object, "install", policy_of(&release->spec.install));
    cJSON_AddItemToObject(object, "upgrade", policy_of(&release->spec.upgrade));
    return object;
}

static void print_side_effects(FILE *out, const LintReport *report, const char *start,
                               bool (*is_wanted)(const SideEffect *))
{
    JsonList list = json_list_open(out, start);
    EACH (each, report->found->side_effects)
        if (is_wanted(each->effect))
            json_list_add(&list, side_effect_json(each->effect, each->cluster,
                                                  subject_of_side_effect(each->effect)->place));
}

void lint_report_json(const Screen *screen, const LintReport *report)
{
    json_report_begin(screen->file, report->problem);
    JsonList findings = json_list_open(screen->file, ",\n \"findings\":");
    EACH (finding, report->found->findings)
        json_list_add(&findings, finding_of(finding));
    JsonList hidden = json_list_open(screen->file, "\n ],\n \"silencedByChange\":");
    EACH (finding, report->found->hidden)
        json_list_add(&hidden, finding_of(finding));
    JsonList remarks = json_list_open(screen->file, "\n ],\n \"remarks\":");
    EACH (remark, report->found->remarks)
        json_list_add(&remarks, cJSON_CreateString(*remark));
    JsonList deletions = json_list_open(screen->file, "\n ],\n \"deletions\":");
    EACH (deletion, report->found->deletions)
        json_list_add(&deletions, deletion_json(deletion->step, deletion->cluster));
    print_side_effects(screen->file, report, "\n ],\n \"unmounted\":", unmounts);
    print_side_effects(screen->file, report, "\n ],\n \"lostSecrets\":", loses_secret);
    JsonList unchecked = json_list_open(screen->file, "\n ],\n \"notChecked\":");
    EACH_POINTER (release, report->found->releases)
        if (unchecked_chart_text(report->found, release))
            json_list_add(&unchecked,
                          gap_json(&(Gap){GAP_CHART, release->why_unchecked, release->owner->self->id,
                                          .cluster = release->cluster->name}));
    EACH (gap, report->found->gaps)
        json_list_add(&unchecked, gap_json(gap));
    JsonList releases = json_list_open(screen->file, "\n ],\n \"judged\":");
    EACH (release, report->found->releases)
        json_list_add(&releases, release_of(*release));
    fputs("\n ]}\n", screen->file);
}
