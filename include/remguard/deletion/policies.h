/* The admission policies that `protect` prints. */
#pragma once

#include <stdio.h>

#include "remguard/inventory/inventory.h"

typedef struct {
    Words namespaces; /* none for all */
    Words operators;  /* service accounts as NAMESPACE/NAME */
    ResourceTable added;
    bool only_warns;
} ProtectionRequest;

/* Fails, and prints nothing, for a name or a pattern that is not valid. */
bool protection_print(Arena *arena, FILE *out, ProtectionRequest *request, Error *error);
