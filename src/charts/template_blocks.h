/* A template, reduced to its actions and to the places where its text may stand for data. */
#pragma once

#include "remguard/charts/templates.h"

typedef struct {
    enum { PART_DATA, PART_ACTION, PART_CONDITION, PART_ELSE, PART_END } type;
    const char *action;  /* without its braces; for data, the start of its text */
    HelmActions actions; /* at which the data is lost; for an action, that of the line which it completes */
    bool is_name;        /* an action that completes the `name` or the `namespace` of such data */
} TemplatePart;

struct TemplateBlock {
    const char *file, *name; /* `name` is that of a `define`, or else the file's */
    uint64_t digest;         /* of a file's text */
    LIST_OF(TemplatePart) parts;
};
