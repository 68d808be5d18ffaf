#ifndef REMGUARD_LINT_SETTINGS_H
#define REMGUARD_LINT_SETTINGS_H

#include "remguard/render/render.h"
#include "run.h"

typedef struct {
    Words disabled;
    Controller given_gates;
    cJSON *values; /* for a chart's folder */
} LintSettings;

/* Puts what the file of settings holds before the flags that were given. Values written in it go to `values`.
 */
bool config_apply(Arguments *arguments, cJSON *values, Error *error);
bool lint_settings_read(Run *run, LintSettings *settings, Repositories *repositories, Renderer *renderer);

#endif
