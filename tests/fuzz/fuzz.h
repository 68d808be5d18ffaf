/* What the fuzz targets share. Each drives its input as far as the reports. */
#ifndef REMGUARD_FUZZ_H
#define REMGUARD_FUZZ_H

#include "remguard/collector.h"
#include "remguard/lint_report.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

#define SOME_DAY INT64_C(1800000000000)

static inline const Screen *nowhere(void)
{
    static Screen screen;
    if (!screen.file)
        screen = (Screen){fopen("/dev/null", "w"), true};
    return &screen;
}

static inline void fuzz_begin(void)
{
    tree_setup();
    arena_rewind(tree_arena(), (ArenaMark){0});
}

static inline void write_sheet(Sheet sheet)
{
    sheet_junit(nowhere(), &sheet);
    sheet_github(nowhere(), &sheet);
    sheet_markdown(nowhere(), &sheet);
}

static inline void report_and_free_ledger(Ledger *ledger)
{
    const Terms terms = {.selection.deleted = true, .event_ttl = HOUR, .fail_on = VERDICT_RETRY};
    Assessment assessment;
    assess(&assessment, ledger, &terms);
    assessment_wait(&assessment);
    Report report = {&assessment, &assessment.memory, "", "", NULL, SOME_DAY, true, true, false};
    report_findings(nowhere(), &report);
    report_table(nowhere(), &report);
    report_json(nowhere(), &report);
    report_html(nowhere(), &report);
    write_sheet(sheet_of_report(&report));
    EACH (c, assessment.selected)
        report_explanation(nowhere(), &report, *c, &(Words){0});
    assessment_free(&assessment);
    ledger_free(ledger);
}

static inline void review_and_free_estate(Estate *estate)
{
    Error error;
    estate_link(estate);
    estate_attach_charts(estate);
    estate_select(estate, &(Selection){0}, NULL);
    if (estate_weigh(estate, &error)) {
        Review review = lint_review(estate, &(Words){0});
        LintReport report = {.review = &review, .memory = &estate->memory, .origin = ""};
        lint_report_text(nowhere(), &report);
        lint_report_json(nowhere(), &report);
        lint_report_sarif(nowhere(), &report);
        write_sheet(sheet_of_review(&report));
    }
    estate_free(estate);
}

/* Lints a release that can be torn down and has this chart. */
static inline void review_chart(Chart *chart)
{
    static const char release[] =
        "{kind: HelmRelease, metadata: {name: a}, spec: {install: {remediation: {retries: 1}}}}";
    Estate estate = {0};
    Sink sink = estate_sink(&estate);
    Error error;
    source_read_bytes("release", release, strlen(release), &sink, &error);
    estate_add_rendering(&estate, (Reference){"", "a"}, chart);
    review_and_free_estate(&estate);
}

#endif
