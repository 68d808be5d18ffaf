/* An object's labels, and kubectl's selectors for them. */
#pragma once

#include "remguard/base/memory.h"

typedef struct {
    const char *key, *value;
} Label;
typedef LIST_OF(Label) Labels;

typedef struct {
    const char *key;
    Words values; /* none: the label need only exist */
    bool negated;
} Requirement;
typedef LIST_OF(Requirement) Requirements;

/* NULL if it is absent. */
const char *label_value(const Labels *labels, const char *key);
bool requirements_parse(Arena *arena, const char *selector, Requirements *requirements);
bool labels_meet(const Labels *labels, const Requirements *requirements);
