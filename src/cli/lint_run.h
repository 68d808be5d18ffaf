#ifndef REMGUARD_LINT_RUN_H
#define REMGUARD_LINT_RUN_H

#include "run.h"

/* One run of lint. */
typedef struct {
    LoadOptions options;
    LintChoices choices;
    Loaded inputs;
    MergeRequest merge; /* under --base */
    LintFindings found;
    Fixing fixing;
    Loaded *edited; /* the inputs with the edits of `fixing`, or NULL */
    LintFindings left;
} Lint;

/* Puts what the file of settings holds before the flags that were given. Values written in it go to `values`.
 */
bool config_apply(Arguments *arguments, cJSON *values, Error *error);
bool lint_settings_read(Run *run, LoadOptions *loading, LintChoices *choices);
/* Reads the inputs, with the edits that are being tried, and runs the rules. */
bool lint_read_and_find(Run *run, Lint *lint, Loaded *inputs, LintFindings *found);
/* Finds and verifies the edits, and writes nothing. */
void lint_plan_fixes(Run *run, Lint *lint);

#endif
