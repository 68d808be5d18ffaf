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

static inline void write_rows(RowReport table)
{
    rows_junit(nowhere(), &table);
    rows_github(nowhere(), &table);
    rows_markdown(nowhere(), &table);
}

static inline void report_and_free_store(EvidenceStore *store)
{
    const Criteria criteria = {.selection.deleted = true, .event_ttl = HOUR, .fail_on = VERDICT_RETRY};
    Assessment assessment;
    assess(&assessment, store, &criteria);
    assessment_wait(&assessment);
    Report report = {&assessment, &assessment.memory, "", "", NULL, SOME_DAY, true, true, false};
    report_findings(nowhere(), &report);
    report_table(nowhere(), &report);
    report_json(nowhere(), &report);
    report_html(nowhere(), &report);
    write_rows(rows_of_report(&report));
    EACH (result, assessment.selected)
        report_explanation(nowhere(), &report, *result, &(Words){0});
    assessment_free(&assessment);
    store_free(store);
}

static inline void review_and_free_set(ReleaseSet *set)
{
    Error error;
    release_set_link(set);
    release_set_attach_charts(set);
    release_set_select(set, &(Selection){0}, NULL);
    if (release_set_sum_losses(set, &error)) {
        LintFindings found = lint_find(set, &(Words){0});
        LintReport report = {.found = &found, .memory = &set->memory, .origin = ""};
        lint_report_text(nowhere(), &report);
        lint_report_json(nowhere(), &report);
        lint_report_sarif(nowhere(), &report);
        write_rows(rows_of_lint(&report));
    }
    release_set_free(set);
}

/* Lints a release that can be torn down and has this chart. */
static inline void review_chart(Chart *chart)
{
    static const char release[] =
        "{kind: HelmRelease, metadata: {name: a}, spec: {install: {remediation: {retries: 1}}}}";
    ReleaseSet set = {0};
    ObjectHandler handler = release_set_sink(&set);
    Error error;
    input_read_bytes("release", release, strlen(release), &handler, &error);
    release_set_add_rendering(&set, (Reference){"", "a"}, chart);
    review_and_free_set(&set);
}

#endif
