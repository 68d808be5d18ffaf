#include "deletion_json.h"
#include "json_list.h"
#include "remguard/report/impact_report.h"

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
    json_add_texts(out, "\n ],\n \"remarks\":", &report->remarks);
    json_add_texts(out, "\n ],\n \"notKept\":", &report->plan->not_kept);
    json_add_instructions(out, "\n ],\n \"toUnblock\":", report->plan, &report->plan->unblocking);
    json_add_instructions(out, "\n ],\n \"first\":", report->plan, &report->plan->first);
    json_add_instructions(out, "\n ],\n \"toDelete\":", report->plan, &report->plan->deletion);
    json_add_instructions(out, "\n ],\n \"afterwards\":", report->plan, &report->plan->afterwards);
    fputs("\n ]}\n", out);
}
