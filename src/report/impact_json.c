#include "deletion_json.h"
#include "json_list.h"
#include "remguard/report/impact_report.h"

static void add_instructions(FILE *out, const char *lead, const Plan *plan, const Instructions *instructions)
{
    JsonList list = json_list_open(out, lead);
    EACH (instruction, *instructions) {
        cJSON *entry = cJSON_CreateObject();
        tree_add_text(entry, "command", instruction_command(plan, instruction));
        tree_add_text(entry, "effect", instruction->effect);
        json_list_add(&list, entry);
    }
}

static void add_texts(FILE *out, const char *lead, const Words *texts)
{
    JsonList list = json_list_open(out, lead);
    EACH (text, *texts)
        json_list_add(&list, cJSON_CreateString(*text));
}

void impact_report_json(const Screen *screen, const ImpactReport *report)
{
    FILE *out = screen->file;
    json_report_begin(out, report->failures.count ? report->failures.items[0].detail : NULL);
    JsonList deletions = json_list_open(out, ",\n \"deletions\":");
    EACH (step, report->deletions->steps)
        if (leads_to_what_matters(*step, true))
            json_list_add(&deletions, deletion_json(*step, NULL));
    JsonList unchecked = json_list_open(out, "\n ],\n \"notChecked\":");
    EACH (gap, report->gaps)
        json_list_add(&unchecked, gap_json(gap));
    add_texts(out, "\n ],\n \"remarks\":", &report->remarks);
    add_texts(out, "\n ],\n \"notKept\":", &report->plan->not_kept);
    add_instructions(out, "\n ],\n \"toUnblock\":", report->plan, &report->plan->unblocking);
    add_instructions(out, "\n ],\n \"first\":", report->plan, &report->plan->first);
    add_instructions(out, "\n ],\n \"toDelete\":", report->plan, &report->plan->deletion);
    add_instructions(out, "\n ],\n \"afterwards\":", report->plan, &report->plan->afterwards);
    fputs("\n ]}\n", out);
}
