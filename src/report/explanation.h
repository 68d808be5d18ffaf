/* What the parts of `explain` share. */
#pragma once

#include "remguard/report/report.h"

enum { LINES_AT_EACH_END = 15 };

#define LOSSES_HEADING "What each %s probably deleted, going by its present chart"

void heading(const Screen *screen, const char *text);
/* Keeps both ends of a long list, and says how much lies between. */
bool is_elided(const Screen *screen, size_t index, size_t count);
/* The timeline of all HelmReleases that had this name, and the evidence that has no time. */
void print_story(const Screen *screen, const Report *report, const ReleaseResult *result);
/* It goes on after the release's name. */
void print_incident(const Screen *screen, const Report *report);
/* The coming teardown of an ancestor. */
void print_threat_from_above(const Screen *screen, const Report *report, const ReleaseResult *result);
