/* The search for the folders at which builds start. */
#pragma once

#include "survey.h"

typedef struct ClusterSearch {
    Arena *arena;
    Checkout *checkout;
    Builder builder;
    Survey survey;
    ClusterBuilds cluster_builds;
    size_t settled; /* how many of those are from earlier rounds */
    Map reached;    /* files, by real path */
    Map inclusions; /* a folder, and that folder with each file that its build reads */
} ClusterSearch;

void forget_tops_of_other_sources(ClusterSearch *search);

/* The rounds. That of the roots is repeated until it returns false. */
void start_at_bootstraps(ClusterSearch *search);
bool start_at_roots(ClusterSearch *search);
void start_at_kustomize_folders(ClusterSearch *search);

/* This round's cluster for the folder, which is made if there is none. */
ClusterBuild *cluster_build_at(ClusterSearch *search, const char *folder, bool is_not_applied, bool *is_new);
/* Builds this round's clusters, and notes the files that they reach. */
void finish_round(ClusterSearch *search);
bool is_reached(const ClusterSearch *search, const SourceFile *file);
/* Whether a build of the folder reads the file. */
bool folder_includes(ClusterSearch *search, const char *folder, const SourceFile *file);
/* Those that no other includes. */
Words top_kustomize_folders(ClusterSearch *search);
