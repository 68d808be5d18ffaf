/* Runs of kustomize. Starting it costs more than most builds do, so one run makes many. */
#pragma once

#include "staging.h"

typedef struct {
    Staging *staging;
    StagedFolder *folder;
    Words documents;      /* the YAML of the objects that may matter */
    Words with_variables; /* that of all objects which have any */
    Words kinds, apis;
    Words remote_bases;
    const char *failure, *complaint; /* the second in kustomize's own words, if it ran */
    bool lacks_program;
} KustomizeOutput;
typedef LIST_OF(KustomizeOutput *) KustomizeOutputs;

void kustomize_run(const JobRunner *runner, const KustomizeOutputs *outputs);
/* cached_builds.c */
const char *cached_build(const JobRunner *runner, const KustomizeOutput *output);
void cache_build(const JobRunner *runner, const KustomizeOutput *output, const char *text);

/* The `kind` of one of those documents. */
const char *document_kind(Arena *arena, const char *document);
