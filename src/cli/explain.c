#include "run.h"

/* The lives that the name stands for, without their children. */
static bool find_subjects(Run *run, const Assessment *assessment, Cases *subjects)
{
    enum { MOST_NAMED = 5 };
    Words keys = {0};
    bool matched = false;
    EACH (c, assessment->selected) {
        const Dossier *dossier = (*c)->dossier;
        if (!case_matches(*c, &run->terms.selection, &matched))
            continue;
        if (!subjects->count || subjects->items[subjects->count - 1]->dossier != dossier)
            PUSH_IN(run->memory, keys, dossier->key);
        PUSH_IN(run->memory, *subjects, *c);
    }
    return keys.count == 1 || FAIL(&run->error, "that name fits %s; give one as NAMESPACE/NAME",
                                   words_prose(run->memory, &keys, MOST_NAMED));
}

static bool was_uninstalled(const Case *c)
{
    return c->release && (c->teardowns || family_sweep(c).ancestor);
}

/* What the chart loses is an aside here, so a failure to read it is only stated. */
static Words probable_losses(Run *run, Estate *estate, const Assessment *assessment, const Case *c)
{
    Words lines = {0};
    EACH (other, assessment->all)
        if (!(*other)->gone && (*other)->dossier != c->dossier)
            estate_borrow(estate, (*other)->release);
    const Node *node = estate_borrow(estate, c->release);
    bool matched = false;
    if (charts_settle(run, estate, &matched))
        return stakes_lines(run->memory, node);
    PUSH_IN(run->memory, lines, arena_format(run->memory, "not checked: %s", run->error.text));
    return lines;
}

static bool explain(Run *run, Estate *estate, const Assessment *assessment)
{
    Report report = run_report(run, assessment);
    Cases subjects = {0};
    if (report.problem)
        return FAIL(&run->error, "%s", report.problem);
    if (!find_subjects(run, assessment, &subjects))
        return false;
    const Output *output = &run->outputs.items[0];
    if (!equal(output->format->name, "text"))
        return outputs_write(run, &report, NULL);
    Words losses = {0};
    for (size_t i = subjects.count; i-- > 0;) {
        const Case *c = subjects.items[i];
        if (was_uninstalled(c) && !losses.count)
            losses = probable_losses(run, estate, assessment, c);
        report_explanation(&output->screen, &report, c, was_uninstalled(c) ? &losses : &(Words){0});
        if (i > 0)
            fputs("\n--- An earlier HelmRelease of the same name ---\n\n", output->screen.file);
    }
    return true;
}

static bool take_secret(void *estate, const cJSON *object, const Place *place, Error *error)
{
    return !is_helm_secret(object) || estate_sink(estate).take(estate, object, place, error);
}

ExitStatus explain_main(const Arguments *arguments)
{
    if (arguments->operands.count != 1) {
        diagnose("explain takes the name of one release; kubectl remguard list shows them all");
        return EXIT_CANNOT_JUDGE;
    }
    Run run;
    bool ok = run_begin(&run, arguments);
    Estate estate = {.live = !run.files.count};
    run.intake.others = &(Sink){take_secret, &estate, false};
    ok = ok && run_gather(&run) && run_gather_logs(&run) && charts_read_rendered(&run, &estate);
    if (ok) {
        Assessment assessment;
        assess(&assessment, &run.intake.ledger, &run.terms);
        ok = explain(&run, &estate, &assessment);
        assessment_free(&assessment);
    }
    estate_free(&estate);
    return run_end(&run, ok, EXIT_NOTHING_FOUND);
}
