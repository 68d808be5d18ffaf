/* One run of helm template. */
#pragma once

#include "locate.h"

typedef struct {
    const char *chart;
    Reference name;
    const char *values;
    Words apis;
    bool is_upgrade;
} HelmRequest;

Job *template_job(const JobRunner *runner, const HelmRequest *request);
const char *digest_of_request(Renderer *renderer, const HelmRequest *request);

/* drawn_values.c */
typedef struct {
    HelmRequest request;
    const char *output;
    const Templates *templates;
    Chart *chart;
} FirstRendering;
typedef LIST_OF(FirstRendering) FirstRenderings;
/* Sets, for each value of the charts' Secrets, whether it is drawn and whether it is found again. */
void find_drawn_values(Renderer *renderer, const FirstRenderings *renderings);
