/* Ranges of versions. helm has the library that Flux reads them with, so it is asked. */
#ifndef REMGUARD_VERSIONS_H
#define REMGUARD_VERSIONS_H

#include "remguard/programs/jobs.h"

/* NULL if none fits. Words that are no versions are passed over. */
const char *highest_version_in(const JobRunner *runner, const Words *versions, const char *range);

#endif
