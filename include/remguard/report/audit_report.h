/* An audit in each output format. */
#pragma once

#include "remguard/fixing/guarding.h"
#include "remguard/report/report.h"

typedef struct {
    const Audit *audit;
    const char *origin;
    const char *flags; /* that make another command read the same, each after a space */
    const char *problem;
    bool can_fix;
} AuditReport;

void audit_report_text(const Screen *screen, const AuditReport *report);
void audit_report_wide(const Screen *screen, const AuditReport *report);
void audit_report_json(const Screen *screen, const AuditReport *report);
void audit_report_markdown(const Screen *screen, const AuditReport *report);
void audit_report_html(const Screen *screen, const AuditReport *report);

/* What --fix has guarded, or what --diff would, and what is left with what would stop that. */
void guarding_report_text(const Screen *screen, const Guarding *guarding, bool is_written);
