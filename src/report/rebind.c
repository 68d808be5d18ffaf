/* The plan of `rebind`, as text and as JSON. */
#include "deletion_json.h"
#include "json_list.h"
#include "plan_text.h"
#include "remguard/report/impact_report.h"

void rebind_report_text(const Screen *screen, const RebindReport *report)
{
    const Plan *plan = report->plan;
    const LiveObject *volume = report->rebinding->volume;
    say_line(screen, BOLD, "To give %s (%s, %s) to %s in %s", object_text(plan->arena, volume->object->id),
             volume->binding->size, volume->binding->phase, object_text(plan->arena, report->rebinding->to),
             report->origin);
    print_instructions(screen, plan, &plan->first, plan->deletion.count ? "First run:" : "Run:");
    print_instructions(screen, plan, &plan->deletion,
                       plan->first.count ? "Once all of that has succeeded, run:" : "Run:");
    EACH (remark, report->rebinding->remarks)
        say_line(screen, YELLOW, "  %s", *remark);
}

void rebind_report_json(const Screen *screen, const RebindReport *report)
{
    const Plan *plan = report->plan;
    const Rebinding *rebinding = report->rebinding;
    Instructions all = {0};
    PUSH_ALL_IN(plan->arena, all, plan->first);
    PUSH_ALL_IN(plan->arena, all, plan->deletion);
    json_report_begin(screen->file, NULL);
    json_add_member(screen->file, "volume", cJSON_CreateString(rebinding->volume->object->id.name));
    json_add_member(screen->file, "claim", cJSON_CreateString(object_text(plan->arena, rebinding->to)));
    json_add_instructions(screen->file, ",\n \"commands\":", plan, &all);
    json_add_texts(screen->file, "\n ],\n \"remarks\":", &rebinding->remarks);
    fputs("\n ]}\n", screen->file);
}
