/* A rendering shows one outcome of a chart's templates. Their text shows whether something that helm could
 * not know decides about data. */
#pragma once

#include "remguard/charts/chart.h"

typedef struct TemplateBlock TemplateBlock;

/* A values.yaml. */
typedef struct {
    const char *subchart; /* or "" */
    const cJSON *values;
} Defaults;

/* A zeroed one has no template. */
typedef struct {
    LIST_OF(TemplateBlock *) blocks; /* one for each file, and one for each `define` */
    Words subchart_conditions;
    LIST_OF(Defaults) defaults;
    bool asks_for_apis, asks_for_action; /* .Capabilities.APIVersions, and .Release.IsUpgrade or the like */
    bool has_data_in_values;
    bool may_draw, may_look_up; /* a template must name a function to call it */
} Templates;

bool text_asks_for_action(const char *text);
/* Whether it names a function that gives a random value. */
bool text_may_draw(const char *text);
/* A claim that is written out in them, which a template may copy under any condition. */
bool values_hold_data(const cJSON *values);
void templates_add(Arena *arena, Templates *templates, const ResourceTable *added, const char *name,
                   const char *text);

/* Of its text. 0 if there is no such template. */
uint64_t template_digest(const Templates *templates, const char *name);

/* What depends on whether Helm keeps a null among the defaults. */
typedef struct {
    const char *path, *parent, *key;
    enum { NULL_ADDS_KEY, NULL_FILLS_MAP, NULL_ERASES_DEFAULT } effect;
} NullDefault;
typedef LIST_OF(NullDefault) NullDefaults;

/* What may be otherwise in the cluster than it was for the rendering. */
typedef struct {
    const Map *known_apis; /* NULL if the chart was rendered in the cluster, where `lookup` works too */
    Words value_paths;
    bool is_upgrade_unseen;
    bool is_any_value_unknown, has_data_in_values; /* of the release */
    NullDefaults nulls;
    const char *about_nulls; /* ends the sentence "a null that ..." */
} Unknowns;

/* The templates in which one of these values decides whether there is data, or names it. */
Words templates_decided_by(Arena *arena, const Templates *templates, const Words *value_paths);
/* Adds a gap for each template that may then hold data, or delete some. */
void chart_add_doubts(Chart *chart, const Templates *templates, const Unknowns *unknowns);
