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

static bool read_releases(Run *run, ReleaseSet *set)
{
    ObjectHandler handler = release_set_sink(set);
    if (!set->live)
        return manifests_read(run, &handler);
    Words namespaces = selection_namespaces(run->memory, &run->criteria.selection);
    /* Even under --no-children, what the children lose counts for their parent. */
    PUSH_IN(run->memory, run->listings, listing_for(RESOURCE_RELEASES, &namespaces, true));
    return cluster_list(&run->cluster, &run->listings, &namespaces, &handler, &run->error);
}

static bool found(Run *run, ReleaseSet *set, ExitStatus *status)
{
    const Arguments *arguments = run->arguments;
    const Selection *selection = &run->criteria.selection;
    bool *matched = ARENA_NEW(run->memory, bool, selection->names.count);
    Words disabled;
    if (!read_disabled(run, &disabled) || !read_releases(run, set) || !charts_read_rendered(run, set) ||
        !charts_attach(run, set, matched))
        return false;
    LintFindings found = lint_find(set, &disabled);
    const char *threshold = argument(arguments, OPTION_FAIL_ON_SEVERITY);
    LintReport report = {.found = &found,
                         .memory = run->memory,
                         .origin = run_origin(run),
                         .fail_on =
                             threshold && equal(threshold, "error") ? SEVERITY_ERROR : SEVERITY_WARNING,
                         .strict = has_switch(arguments, OPTION_STRICT_CHARTS)};
    bool may_be_empty = has_switch(arguments, OPTION_ALLOW_EMPTY) && !selection->names.count;
    if (!selection_is_met(selection, matched, found.releases.count + may_be_empty, run_origin(run),
                          &run->error)) {
        if (!found.releases.count)
            return false;
        report.problem = arena_text(run->memory, run->error.text);
        PUSH_IN(run->memory, found.complaints, report.problem);
    }
    *status = outputs_write(run, NULL, &report) ? lint_outcome(&report) : refuse(&run->error);
    EACH (complaint, found.complaints)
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
    ReleaseSet set = {.live = !run.files.count,
                      .default_retry_on_failure = has_switch(arguments, OPTION_DEFAULT_RETRY)};
    ok = ok && found(&run, &set, &status);
    release_set_free(&set);
    return run_end(&run, ok, status);
}
