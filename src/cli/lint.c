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

static bool read_releases(Run *run, ReleaseSet *set, Reader *reader)
{
    if (!set->live)
        return reader_read_paths(reader, &run->files, &run->error);
    Words namespaces = selection_namespaces(run->memory, &run->criteria.selection);
    /* Even under --no-children, what the children lose counts for their parent. */
    run->feeds.objects = reader_handler(reader);
    feeds_add(&run->feeds, RESOURCE_RELEASES, "");
    return feeds_list(&run->feeds, &namespaces, &run->error);
}

/* Why the findings may not be all, or NULL. */
static const char *find_problem(Run *run, const Reader *reader, const LintFindings *found,
                                const bool *matched)
{
    enum { MOST_NAMED = 3 };
    const Selection *selection = &run->criteria.selection;
    bool may_be_empty = reader->allows_empty && !selection->names.count;
    Error error;
    if (reader_problem(reader))
        return reader_problem(reader);
    if (!selection_is_met(selection, matched, found->releases.count + may_be_empty, run_origin(run), &error))
        return arena_text(run->memory, error.text);
    if (found->unreadable.count)
        return words_prose(run->memory, &found->unreadable, MOST_NAMED);
    return reader->record_cut ? "the record is cut short" : NULL;
}

static bool lint(Run *run, ReleaseSet *set, ExitStatus *status)
{
    const Arguments *arguments = run->arguments;
    bool *matched = ARENA_NEW(run->memory, bool, run->criteria.selection.names.count);
    Reader reader = {.memory = run->memory,
                     .receiver = release_set_receiver(set),
                     .helm_secrets = release_set_secret_handler(set),
                     .from_server = set->live,
                     .wants_lines = !set->live,
                     .manifests_only = true,
                     .allows_empty = has_switch(arguments, OPTION_ALLOW_EMPTY)};
    Words disabled;
    if (!read_disabled(run, &disabled) || !read_releases(run, set, &reader) ||
        !charts_read_rendered(run, set) || !charts_attach(run, set, matched))
        return false;
    LintFindings found = lint_find(set, &disabled);
    const char *threshold = argument(arguments, OPTION_FAIL_ON_SEVERITY);
    LintReport report = {.found = &found,
                         .memory = run->memory,
                         .origin = run_origin(run),
                         .problem = find_problem(run, &reader, &found, matched),
                         .fail_on =
                             threshold && equal(threshold, "error") ? SEVERITY_ERROR : SEVERITY_WARNING,
                         .strict = has_switch(arguments, OPTION_STRICT_CHARTS)};
    if (report.problem && !found.releases.count)
        return FAIL(&run->error, "%s", report.problem);
    *status = outputs_write(run, NULL, &report)
                  ? exit_status_for(lint_conclusion(&found, report.fail_on, report.strict), report.problem)
                  : refuse(&run->error);
    EACH (complaint, found.complaints)
        diagnose("%s", *complaint);
    if (report.problem)
        diagnose("%s", report.problem);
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
    ok = ok && lint(&run, &set, &status);
    release_set_free(&set);
    return run_end(&run, ok, status);
}
