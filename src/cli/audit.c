#include "lint_run.h"
#include "remguard/programs/scratch.h"

static bool write_outputs(Run *run, const AuditReport *report)
{
    if (!outputs_open(run))
        return false;
    EACH (output, run->outputs)
        output->format->of_audit(&output->screen, report);
    return outputs_flush(run);
}

static bool audit_cluster(Run *run, ExitStatus *status)
{
    ResourceTable added = resource_table_option(run);
    Live live = {.cluster = &run->cluster, .added = &added};
    Audit audit = {run->arena, &run->criteria.selection, .now = clock_now()};
    /* Each page would be one more run of kubectl. */
    if (!argument(run->arguments, OPTION_CHUNK_SIZE))
        run->cluster.page_size = 0;
    bool ok = live_survey(&live, audit.selection->namespace, &run->error);
    if (ok) {
        audit_add(&audit,
                  &(AuditedCluster){&live.inventory, NULL, live.gaps, live_has_unseen_recovery(&live)});
        audit_finish(&audit);
        note_newer_controller(run->arena, &live.controller);
        ok =
            write_outputs(run, &(AuditReport){&audit, run_origin(run), connection_as_flags(run),
                                              .problem = live.gaps.count ? live.gaps.items[0].detail : NULL});
        *status = exit_status_for(audit_conclusion(&audit), NULL);
    }
    live_free(&live);
    return ok;
}

/* Why the repository was not read whole, or NULL. */
static const char *problem_of(const Loaded *inputs)
{
    const Words *failures = &inputs->repositories.failures;
    return failures->count ? failures->items[0] : reader_problem(&inputs->reader);
}

static Audit audit_of(Run *run, const Loaded *inputs)
{
    Audit audit = {run->arena, &run->criteria.selection, .now = 0};
    const BuiltCluster *loose = &inputs->set.loose_manifests;
    Gaps failures = {0};
    EACH (failure, inputs->repositories.failures)
        PUSH_IN(run->arena, failures, (Gap){GAP_INPUT, .detail = *failure});
    if (reader_problem(&inputs->reader))
        PUSH_IN(run->arena, failures, (Gap){GAP_INPUT, .detail = reader_problem(&inputs->reader)});
    PUSH_ALL_IN(run->arena, audit.gaps, failures);
    bool has_applied = ANY(cluster, inputs->set.clusters, is_a_cluster(*cluster));
    EACH_POINTER (cluster, inputs->set.clusters)
        if (!cluster->is_not_applied || !has_applied)
            audit_add(&audit, &(AuditedCluster){&cluster->inventory, cluster->name, cluster->gaps, false});
    if (!loose->is_not_applied || !has_applied)
        audit_add(&audit, &(AuditedCluster){&loose->inventory, NULL, loose->gaps, false});
    audit_finish(&audit);
    return audit;
}

static bool has_any_object(const ReleaseSet *set)
{
    return set->loose_manifests.inventory.by_key.count ||
           ANY(cluster, set->clusters, (*cluster)->inventory.by_key.count);
}

static bool audit_repository(Run *run, LoadOptions *loading, ExitStatus *status)
{
    Loaded inputs = {0};
    bool ok = lint_settings_read(run, loading, &(LintChoices){0});
    loading->keeps_all_data = loading->allows_empty = true;
    /* A release of any namespace may have data in the one that was asked for. */
    loading->selection.namespace = NULL;
    ok = ok && load(&inputs, loading, &run->error) && outputs_were_not_read(run) &&
         (has_any_object(&inputs.set) ||
          FAIL(&run->error, "%s",
               or_else(problem_of(&inputs),
                       arena_format(run->arena, "no Flux object and no data in %s", run_origin(run)))));
    if (ok) {
        Audit audit = audit_of(run, &inputs);
        AuditReport report = {&audit, run_origin(run), inputs_as_flags(run), problem_of(&inputs),
                              .can_fix = !input_read_once(loading)};
        ok = write_outputs(run, &report);
        *status = exit_status_for(audit_conclusion(&audit), NULL);
    }
    loaded_free(&inputs);
    return ok;
}

/* The file of settings is lint's, and tells how to build the repository. */
static bool apply_settings(Arguments *arguments, cJSON *values, Error *error)
{
    const Command *own = arguments->command;
    Words ignored = arguments->values[OPTION_IGNORE];
    arguments->command = command_named("lint");
    bool ok = config_apply(arguments, NULL, values, error);
    arguments->command = own;
    /* Those of the file name releases. */
    arguments->values[OPTION_IGNORE] = ignored;
    return ok;
}

ExitStatus audit_main(const Arguments *arguments)
{
    Run run;
    ExitStatus status = EXIT_CANNOT_JUDGE;
    Arguments configured = *arguments;
    cJSON *values = cJSON_CreateObject();
    Error config_error;
    bool is_configured = apply_settings(&configured, values, &config_error);
    bool ok = run_begin(&run, &configured) && (is_configured || FAIL(&run.error, "%s", config_error.text)) &&
              (run.files.count ? audit_repository(&run, &(LoadOptions){.values = values}, &status)
                               : audit_cluster(&run, &status));
    scratch_remove();
    return run_end(&run, ok, status);
}
