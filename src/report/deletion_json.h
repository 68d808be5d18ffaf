/* What the JSON of lint and of impact share. */
#pragma once

#include "remguard/deletion/deletion.h"

void json_add_place(cJSON *object, Place place);
cJSON *deletion_json(const Deletion *step, const char *cluster);
cJSON *gap_json(const Gap *gap);
cJSON *side_effect_json(const SideEffect *effect, const char *cluster, Place place);
