/* What is kept from one run to the next. An entry that is damaged or can't be written only costs time. */
#pragma once

#include "remguard/base/map.h"
#include "remguard/programs/jobs.h"

/* Where this part of the cache is. */
const char *cache_folder(Arena *arena, const char *part);

/* The key of a result of "kubectl" or "helm" for these inputs, which differs with the program's version. NULL
 * if that is not known. `versions` remembers the answer. */
const char *cache_key(const JobRunner *runner, Map *versions, const char *program, const char *inputs);
/* What that program prints for its version, or NULL. */
const char *program_version(const JobRunner *runner, Map *versions, const char *program);
/* Adds the job that asks for that version, so that it can run beside others. */
void cache_plan_version(const JobRunner *runner, Map *versions, const char *program, Jobs *jobs);
bool cache_is_empty(Arena *arena);
/* NULL unless the entry is there and whole. Both take a NULL key. */
const char *cache_read(Arena *arena, const char *key);
void cache_write(Arena *arena, const char *key, const char *text);
