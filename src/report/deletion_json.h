/* What the JSON of lint and of impact share. */
#pragma once

#include "remguard/advice/advice.h"
#include "remguard/inventory/backups.h"

void json_add_place(cJSON *object, Place place);
cJSON *entry_for(ObjectId id, const char *cluster, Place place);
cJSON *deletion_json(const Deletion *step, const char *cluster);
cJSON *gap_json(const Gap *gap);
cJSON *side_effect_json(const SideEffect *effect, const char *cluster, Place place);
/* As json_list_open, the caller closes these arrays. */
void json_add_instructions(FILE *out, const char *lead, const Plan *plan, const Instructions *instructions);
void json_add_texts(FILE *out, const char *lead, const Words *texts);
void json_add_backups(cJSON *object, const Backups *backups);
