/* What deleting some objects of a cluster loses, and how a volume comes back. */
#pragma once

#include "remguard/report/report.h"

typedef struct {
    Arena *arena;
    const char *origin;
    const Deletions *deletions;
    Gaps failures; /* of requests */
    Gaps gaps;     /* all gaps, the failures included */
    Conclusion conclusion;
    Words remarks;
    const Plan *plan;
    bool verbose;
} ImpactReport;

void impact_report_text(const Screen *screen, const ImpactReport *report);
void impact_report_json(const Screen *screen, const ImpactReport *report);

typedef struct {
    const char *origin;
    const Rebinding *rebinding;
    const Plan *plan;
} RebindReport;

void rebind_report_text(const Screen *screen, const RebindReport *report);
void rebind_report_json(const Screen *screen, const RebindReport *report);
