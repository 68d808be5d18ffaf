/* Ranges of versions. helm has the library that Flux reads them with, so it is asked. */
#pragma once

#include "remguard/programs/jobs.h"

/* NULL if none fits. Words that are no versions are passed over. */
const char *highest_version_in(const JobRunner *runner, const Words *versions, const char *range);
