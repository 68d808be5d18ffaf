/* -o and --report. */
#include <errno.h>
#include <unistd.h>

#include "run.h"

static bool add_output(Run *run, const char *name, const char *path)
{
    const Command *command = run->arguments->command;
    const Format *format =
        FIND(row, formats, row->commands & command->bit && (!name || equal(name, row->name)));
    if (format) {
        PUSH_IN(run->arena, run->outputs, (Output){format, path, {path ? NULL : stdout, false}, NULL});
        return true;
    }
    Words names = format_names(run->arena, command);
    return FAIL(&run->error, "%s has no format \"%s\"; it has %s", command->name, name,
                words_prose(run->arena, &names, names.count));
}

bool outputs_choose(Run *run)
{
    const Arguments *arguments = run->arguments;
    if (!add_output(run, argument(arguments, OPTION_OUTPUT), NULL))
        return false;
    const char *colour = argument(arguments, OPTION_COLOR);
    run->outputs.items[0].screen.coloured =
        colour && !equal(colour, "auto") ? equal(colour, "always") : terminal_wants_colour(STDOUT_FILENO);
    EACH (report, arguments->values[OPTION_REPORT]) {
        const char *equals = strchr(*report, '=');
        if (!equals || !equals[1])
            return FAIL(&run->error, "--report takes FORMAT=FILE, not \"%s\"", *report);
        if (!add_output(run, arena_slice(run->arena, *report, (size_t)(equals - *report)), equals + 1))
            return false;
    }
    return run->may_write_outputs = outputs_overwrite_nothing(run);
}

bool outputs_open(Run *run)
{
    EACH (output, run->outputs)
        if (!output->screen.file && !(output->screen.file = fopen(output->path, "we")))
            return FAIL(&run->error, "cannot write %s: %s", output->path, strerror(errno));
    return true;
}

static void render(const Output *output, const Report *report, const LintReport *found)
{
    const Format *format = output->format;
    if (format->of_rows && (report || !format->of_lint)) {
        RowReport table = report ? rows_of_report(report) : rows_of_lint(found);
        format->of_rows(&output->screen, &table);
    } else if (report) {
        format->of_report(&output->screen, report);
    } else {
        format->of_lint(&output->screen, found);
    }
}

bool outputs_flush(Run *run)
{
    bool ok = true;
    EACH (output, run->outputs) {
        FILE *file = output->screen.file;
        if (!file)
            continue;
        if (fflush(file) != 0 || ferror(file))
            ok = FAIL(&run->error, "cannot write %s: %s", or_else(output->path, "to standard output"),
                      strerror(errno));
        clearerr(file);
    }
    return ok;
}

bool outputs_write(Run *run, const Report *report, const LintReport *found)
{
    bool ok = outputs_open(run);
    EACH (output, run->outputs)
        if (output->screen.file)
            render(output, report, found);
    return outputs_flush(run) && ok;
}

/* A CI job that shows a report must not show an empty or an old one for a run that could not look. */
void outputs_write_failure(Run *run)
{
    RowReport table = {.title = arena_format(run->arena, "remguard %s", run->arguments->command->name),
                       .summary = "Could not look.",
                       .caveat = AFTER_A_PROBLEM};
    rows_add_problem(run->arena, &table, run->error.text);
    EACH (output, run->outputs) {
        if (!run->may_write_outputs || !output->path || output->was_read ||
            (!output->screen.file && !(output->screen.file = fopen(output->path, "we"))))
            continue;
        if (output->format->of_rows)
            output->format->of_rows(&output->screen, &table);
        else if (output->format->of_problem)
            output->format->of_problem(&output->screen, run->error.text);
    }
}
