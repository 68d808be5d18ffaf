#include "run.h"

/* The instances that the name stands for, without their children. */
static bool find_subjects(Run *run, const Assessment *assessment, ReleaseResults *subjects)
{
    enum { MOST_NAMED = 5 };
    Words keys = {0};
    bool matched = false;
    EACH (result, assessment->selected) {
        const ReleaseHistory *history = (*result)->history;
        if (!result_matches(*result, &run->criteria.selection, &matched))
            continue;
        if (!subjects->count || subjects->items[subjects->count - 1]->history != history)
            PUSH_IN(run->memory, keys, history->key);
        PUSH_IN(run->memory, *subjects, *result);
    }
    return keys.count == 1 || FAIL(&run->error, "that name fits %s; give one as NAMESPACE/NAME",
                                   words_prose(run->memory, &keys, MOST_NAMED));
}

static bool was_uninstalled(const ReleaseResult *result)
{
    return result->release && (result->teardowns || ancestor_teardown(result).ancestor);
}

/* What the chart loses is an aside here, so a failure to read it is only stated. */
static Words probable_losses(Run *run, ReleaseSet *set, const Assessment *assessment,
                             const ReleaseResult *result)
{
    Words lines = {0};
    EACH (other, assessment->all)
        if (!(*other)->gone && (*other)->history != result->history)
            release_set_add_borrowed(set, (*other)->release);
    const LintRelease *node = release_set_add_borrowed(set, result->release);
    bool matched = false;
    if (charts_attach(run, set, &matched))
        return losses_lines(run->memory, node);
    PUSH_IN(run->memory, lines, arena_format(run->memory, "not checked: %s", run->error.text));
    return lines;
}

static bool explain(Run *run, ReleaseSet *set)
{
    Report report = run_report(run);
    const Assessment *assessment = report.assessment;
    ReleaseResults subjects = {0};
    if (report.problem)
        return FAIL(&run->error, "%s", report.problem);
    if (!find_subjects(run, assessment, &subjects))
        return false;
    const Output *output = &run->outputs.items[0];
    if (!equal(output->format->name, "text"))
        return outputs_write(run, &report, NULL);
    Words losses = {0};
    for (size_t i = subjects.count; i-- > 0;) {
        const ReleaseResult *result = subjects.items[i];
        if (was_uninstalled(result) && !losses.count)
            losses = probable_losses(run, set, assessment, result);
        report_explanation(&output->screen, &report, result, was_uninstalled(result) ? &losses : &(Words){0});
        if (i > 0)
            fputs("\n--- An earlier HelmRelease of the same name ---\n\n", output->screen.file);
    }
    return true;
}

ExitStatus explain_main(const Arguments *arguments)
{
    if (arguments->operands.count != 1) {
        diagnose("explain takes the name of one release; kubectl remguard list shows them all");
        return EXIT_CANNOT_JUDGE;
    }
    Run run;
    bool ok = run_begin(&run, arguments);
    ReleaseSet set = {.live = !run.files.count};
    run.collector.reader.helm_secrets = release_set_secret_handler(&set);
    ok = ok && run_gather(&run) && run_gather_logs(&run) && charts_read_rendered(&run, &set) &&
         explain(&run, &set);
    release_set_free(&set);
    return run_end(&run, ok, EXIT_NOTHING_FOUND);
}
