/* The names in the policies of `protect`, by which the other commands know them. */
#pragma once

#include "remguard/flux/message.h"
#include "remguard/inventory/gap.h"
#include "remguard/inventory/kinds.h"

#define POLICY_PREFIX "remguard-protect-"
#define BUILT_IN_POLICY POLICY_PREFIX "built-in"
#define CUSTOM_POLICY POLICY_PREFIX "custom"
#define PROTECTION_LABEL "app.kubernetes.io/name"
#define PROTECTION_LABEL_VALUE "remguard-protect"
#define PROTECTION_SELECTOR PROTECTION_LABEL "=" PROTECTION_LABEL_VALUE
#define ALLOW_ANNOTATION "remguard/allow-delete"
/* Values of that annotation which allow nothing, in any case. */
#define NO_ALLOWANCE "false no off 0 disabled never none"
#define HOLDS_DATA_ANNOTATION "remguard/holds-data"
#define HARMLESS_ANNOTATION "remguard/harmless"
#define NAMESPACE_NAME_LABEL "kubernetes.io/metadata.name"

/* A policy, or a binding that denies. */
typedef struct {
    const char *policy;
    const char *namespace; /* NULL for a policy, "" for all */
    ResourceTable added;
} AdmissionPart;
typedef LIST_OF(const AdmissionPart *) AdmissionParts;

/* NULL unless it is one of ours. */
const AdmissionPart *admission_part_decode(Arena *arena, const cJSON *manifest);
/* Adds the objects whose refusal a message quotes, each with its resource in place of its kind. */
void add_refused_objects(Arena *arena, const char *message, ObjectIds *ids);
