#pragma once

#include "remguard/input/tree.h"

/* An array that is printed as it is made, an element a line. Each element is freed once it is printed.
 * The caller writes the closing bracket. */
typedef struct {
    FILE *out;
    ArenaMark mark;
    bool empty;
} JsonList;
JsonList json_list_open(FILE *out, const char *before);
void json_list_add(JsonList *list, const cJSON *element);
/* One more member of the report's object. */
void json_add_member(FILE *out, const char *name, const cJSON *value);
