#include <unistd.h>

#include "run.h"

static bool read_disabled(Run *run, Words *disabled)
{
    *disabled =
        words_split(run->memory, words_join(run->memory, &run->arguments->values[OPTION_DISABLE], ","), ",");
    EACH (id, *disabled)
        if (!rule_named(*id))
            return FAIL(&run->error, "--disable: \"%s\" is no rule; kubectl remguard lint --rules lists them",
                        *id);
    return true;
}

static bool read_releases(Run *run, Estate *estate)
{
    Sink sink = estate_sink(estate);
    if (!estate->live)
        return manifests_read(run, &sink);
    Words namespaces = selection_namespaces(run->memory, &run->terms.selection);
    /* Even under --no-children, what the children lose counts for their parent. */
    PUSH_IN(run->memory, run->listings, listing_for(RESOURCE_RELEASES, &namespaces, true));
    return cluster_list(&run->cluster, &run->listings, &namespaces, &sink, &run->error);
}

static bool review(Run *run, Estate *estate, ExitStatus *status)
{
    const Arguments *arguments = run->arguments;
    const Selection *selection = &run->terms.selection;
    bool *matched = ARENA_NEW(run->memory, bool, selection->names.count);
    Words disabled;
    if (!read_disabled(run, &disabled) || !read_releases(run, estate) || !charts_read_rendered(run, estate) ||
        !charts_settle(run, estate, matched))
        return false;
    Review review = lint_review(estate, &disabled);
    const char *threshold = argument(arguments, OPTION_FAIL_ON_SEVERITY);
    LintReport report = {.review = &review,
                         .memory = run->memory,
                         .origin = run_origin(run),
                         .fail_on =
                             threshold && equal(threshold, "error") ? SEVERITY_ERROR : SEVERITY_WARNING,
                         .strict = has_switch(arguments, OPTION_STRICT_CHARTS)};
    bool may_be_empty = has_switch(arguments, OPTION_ALLOW_EMPTY) && !selection->names.count;
    if (!selection_is_met(selection, matched, review.releases.count + may_be_empty, run_origin(run),
                          &run->error)) {
        if (!review.releases.count)
            return false;
        report.problem = arena_text(run->memory, run->error.text);
        PUSH_IN(run->memory, review.complaints, report.problem);
    }
    *status = outputs_write(run, NULL, &report) ? lint_outcome(&report) : refuse(&run->error);
    EACH (complaint, review.complaints)
        diagnose("%s", *complaint);
    return true;
}

ExitStatus lint_main(const Arguments *arguments)
{
    if (has_switch(arguments, OPTION_RULES)) {
        const char *format = argument(arguments, OPTION_OUTPUT);
        if (format && !is_one_of(format, "text markdown")) {
            diagnose("--rules has the formats text and markdown");
            return EXIT_CANNOT_JUDGE;
        }
        lint_report_rules(&(Screen){stdout, terminal_wants_colour(STDOUT_FILENO)},
                          format && equal(format, "markdown"));
        return EXIT_NOTHING_FOUND;
    }
    Run run;
    ExitStatus status = EXIT_CANNOT_JUDGE;
    bool ok = run_begin(&run, arguments);
    Estate estate = {.live = !run.files.count,
                     .default_retry_on_failure = has_switch(arguments, OPTION_DEFAULT_RETRY)};
    ok = ok && review(&run, &estate, &status);
    estate_free(&estate);
    return run_end(&run, ok, status);
}
