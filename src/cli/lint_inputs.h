#ifndef REMGUARD_LINT_INPUTS_H
#define REMGUARD_LINT_INPUTS_H

#include "lint_settings.h"

/* All that one lint reads. Its parts point at one another, so it is never moved. */
typedef struct {
    LintSettings settings;
    ReleaseSet set;
    Repositories repositories;
    Renderer renderer;
    Reader reader;
    bool *matched; /* for each name that was asked for */
} LintInputs;

/* Reads, builds and renders. `settings.values` must be set. */
bool lint_inputs_read(Run *run, LintInputs *inputs);
/* Says how many templates of HelmReleases were left unrendered. */
void lint_inputs_note_templates(const Run *run, const LintInputs *inputs);
void lint_inputs_free(LintInputs *inputs);

#endif
