/* The objects that the Flux Operator makes of a ResourceSet. */
#pragma once

#include "builder.h"

/* `build` has its owner and its place. */
void builder_add_resource_set(Builder *builder, KustomizationBuild *build, const cJSON *set);
/* Call it once no other build can bring a provider. Both return false if none was waiting. */
bool find_providers(Builder *builder);
bool expand_resource_sets(Builder *builder);

/* resource_set_chart.c */
const char *resource_set_values(Arena *arena, const cJSON *set, const Objects *providers);
/* Its output is one object, with a list `sets` that has the rendered `texts` for each of those values. */
Job *resource_sets_job(const JobRunner *runner, const Words *values);
