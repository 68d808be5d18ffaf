/* One release's part of the store. */
#pragma once

#include "remguard/evidence/store.h"

ReleaseHistory *history_new(const char *namespace, const char *name);
ReleaseInstance *history_add_instance(ReleaseHistory *history, const char *uid);
void history_drop_instance(ReleaseHistory *history, const ReleaseInstance *dropped);
void instance_keep_only(ReleaseInstance *instance, const Observations *kept);
void history_free(ReleaseHistory *history);
/* Copies its text. */
void instance_add_observation(ReleaseInstance *instance, Observation observation);
void instance_drop_counted(ReleaseInstance *instance);
