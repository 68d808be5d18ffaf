/* A first look at a folder: where builds could start. */
#ifndef REMGUARD_SURVEY_H
#define REMGUARD_SURVEY_H

#include "applying.h"

/* A Flux Kustomization as it is written, or the `sync` of a FluxInstance. */
typedef struct {
    SourceFile *file;
    const char *path, *source_name;
    const char *folder; /* where that path leads in this repository, or NULL */
    const cJSON *sync;  /* NULL for a Kustomization */
    bool has_source;    /* and so is no patch */
} WrittenKustomization;

typedef struct {
    LIST_OF(WrittenKustomization) kustomizations;
    Words kustomize_folders;
    SourceFiles flux_files; /* that mention one of Flux's kinds */
} Survey;

/* Also settles the checkout's root, as the folder from which most paths lead somewhere. */
Survey survey_folder(Staging *staging, Checkout *checkout);

#endif
