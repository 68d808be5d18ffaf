#ifndef REMGUARD_LINT_RUN_H
#define REMGUARD_LINT_RUN_H

#include "lint_settings.h"

/* All that one lint reads. Its parts point at one another, so it is never moved. */
typedef struct {
    LintSettings settings;
    ReleaseSet set;
    Repositories repositories;
    Renderer renderer;
    Reader reader;
    const char *given_namespace; /* by -n, which for a chart's folder selects nothing */
    bool *matched;               /* for each name that was asked for */
} LintInputs;

/* Reads, builds and renders. `settings.values` must be set, to those of the file of settings. */
bool lint_inputs_read(Run *run, LintInputs *inputs);
/* The same at the revision of --base, with the names that files and clusters have in `inputs`. */
bool lint_base_read(Run *run, const LintInputs *inputs, LintInputs *earlier);
/* Says how many templates of HelmReleases were left unrendered. */
void lint_inputs_note_templates(const Run *run, const LintInputs *inputs);
void lint_inputs_free(LintInputs *inputs);
/* The first input that is no file and no folder, such as a pipe or a cluster, or NULL. */
const char *lint_input_read_once(const Run *run);

/* One run of lint. */
typedef struct {
    cJSON *configured_values;
    LintInputs inputs, earlier;
    LintFindings found;
    Fixing fixing;
    LintInputs *edited; /* the inputs with the edits of `fixing`, or NULL */
    LintFindings left;
} Lint;

/* Reads the inputs, with the edits that are being tried, and runs the rules. */
bool lint_read_and_find(Run *run, Lint *lint, LintInputs *inputs, LintFindings *found);
/* Finds and verifies the edits, and writes nothing. */
void lint_plan_fixes(Run *run, Lint *lint);

#endif
