#include <unistd.h>

#include "lint_inputs.h"
#include "remguard/scratch.h"

typedef struct {
    LintInputs inputs, earlier;
    LintFindings found;
} Lint;

/* Why the findings may not be all, or NULL. */
static const char *find_problem(Run *run, const Lint *lint)
{
    enum { MOST_NAMED = 3 };
    const LintInputs *inputs = &lint->inputs;
    const LintFindings *found = &lint->found;
    const Reader *reader = &inputs->reader;
    const Selection *selection = &run->criteria.selection;
    const Words *failures = &inputs->repositories.failures;
    bool may_be_empty = (reader->allows_empty || lint->earlier.set.nodes.count) && !selection->names.count;
    Error error;
    if (failures->count > 1)
        return arena_format(run->memory, "%s; and %zu more build%s failed", failures->items[0],
                            failures->count - 1, plural((int64_t)failures->count - 1));
    if (failures->count || reader_problem(reader))
        return failures->count ? failures->items[0] : reader_problem(reader);
    if (lint->earlier.repositories.failures.count)
        return arena_format(run->memory, "what the change uninstalls is not known, since at %s: %s",
                            argument(run->arguments, OPTION_BASE),
                            lint->earlier.repositories.failures.items[0]);
    if (!selection_is_met(selection, inputs->matched, found->releases.count + may_be_empty, run_origin(run),
                          &error))
        return arena_text(run->memory, error.text);
    if (found->unreadable.count)
        return words_prose(run->memory, &found->unreadable, MOST_NAMED);
    return reader->record_cut ? "the record is cut short" : NULL;
}

static void add_omissions(const Run *run, LintFindings *found, const BuiltCluster *cluster)
{
    EACH (omission, cluster->omissions)
        PUSH_IN(run->memory, found->omissions, *omission);
}

static void diagnose_all(const Run *run, const LintInputs *inputs, const LintReport *report)
{
    enum { MOST_FAILURES = 5 };
    const Words *failures = &inputs->repositories.failures;
    lint_inputs_note_templates(run, inputs);
    EACH (complaint, report->found->complaints)
        diagnose("%s", *complaint);
    if (report->problem)
        diagnose("%s", report->problem);
    for (size_t i = 1; i < failures->count && (report->verbose || i < MOST_FAILURES); i++)
        diagnose("%s", failures->items[i]);
}

static LintFindings find(Run *run, LintInputs *inputs, LintInputs *earlier)
{
    const Selection *selection = &run->criteria.selection;
    const Words *disabled = &inputs->settings.disabled;
    ClusterPairs clusters =
        earlier->set.is_earlier ? revisions_match(&earlier->set, &inputs->set) : (ClusterPairs){0};
    LintFindings found = lint_find(&inputs->set, disabled, selection);
    if (earlier->set.is_earlier)
        lint_drop_known(&found, &earlier->set);
    /* After a failed build, a release that is missing need not be gone. */
    if (earlier->set.is_earlier && !inputs->repositories.failures.count)
        lint_find_removals(&found, &earlier->set, &clusters, disabled, selection);
    EACH (cluster, inputs->repositories.clusters)
        add_omissions(run, &found, *cluster);
    add_omissions(run, &found, &inputs->set.alone);
    return found;
}

static bool read_and_find(Run *run, Lint *lint)
{
    lint->earlier.settings.values = tree_clone(tree_arena(), lint->inputs.settings.values);
    if (!lint_inputs_read(run, &lint->inputs) ||
        (argument(run->arguments, OPTION_BASE) && !lint_base_read(run, &lint->inputs, &lint->earlier)))
        return false;
    lint->found = find(run, &lint->inputs, &lint->earlier);
    return true;
}

static bool report_on(Run *run, const Lint *lint, ExitStatus *status)
{
    const Arguments *arguments = run->arguments;
    const LintInputs *inputs = &lint->inputs;
    const LintFindings found = lint->found;
    const char *threshold = argument(arguments, OPTION_FAIL_ON_SEVERITY);
    LintReport report = {.found = &found,
                         .memory = run->memory,
                         .origin = run_origin(run),
                         .problem = find_problem(run, lint),
                         .base = argument(arguments, OPTION_BASE),
                         .fail_on =
                             threshold && equal(threshold, "error") ? SEVERITY_ERROR : SEVERITY_WARNING,
                         .strict = has_switch(arguments, OPTION_STRICT_CHARTS),
                         .verbose = has_switch(arguments, OPTION_VERBOSE)};
    if (report.problem && !found.releases.count && !found.omissions.count && !found.findings.count)
        return FAIL(&run->error, "%s", report.problem);
    *status = outputs_write(run, NULL, &report)
                  ? exit_status_for(lint_conclusion(&found, report.fail_on, report.strict), report.problem)
                  : refuse(&run->error);
    /* A failed build may hide any number of findings, so the ones that were made don't stand for the whole.
     */
    if (inputs->repositories.failures.count)
        *status = EXIT_CANNOT_JUDGE;
    diagnose_all(run, inputs, &report);
    return true;
}

/* .remguard.yaml may hold these for other runs, but on the command line they would seem to count. */
static bool check_chart_flags(Run *run, const Arguments *given)
{
    bool has_values = given->values[OPTION_VALUES].count;
    EACH (path, run->files)
        if (is_chart_folder(run->memory, *path))
            return true;
    return (!has_values && !given->values[OPTION_RELEASE_NAME].count) ||
           FAIL(&run->error, "--%s is for a chart's folder, and -f names none",
                has_values ? "values" : "release-name");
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
    Arguments configured = *arguments;
    Lint lint = {.inputs.settings.values = cJSON_CreateObject()};
    Error config_error;
    bool is_configured = config_apply(&configured, lint.inputs.settings.values, &config_error);
    bool ok = run_begin(&run, &configured) && (is_configured || FAIL(&run.error, "%s", config_error.text)) &&
              check_chart_flags(&run, arguments) && read_and_find(&run, &lint) &&
              report_on(&run, &lint, &status);
    lint_inputs_free(&lint.inputs);
    lint_inputs_free(&lint.earlier);
    scratch_remove();
    return run_end(&run, ok, status);
}
