/* The search for the folders at which builds start. */
#ifndef REMGUARD_ENTRIES_H
#define REMGUARD_ENTRIES_H

#include "survey.h"

typedef struct {
    Arena *memory;
    Checkout *checkout;
    Applier applier;
    Survey survey;
    Entries entries;
    size_t settled; /* how many of those are from earlier rounds */
    Map reached;    /* files, by real path */
    Map inclusions; /* a folder, and that folder with each file that its build reads */
} EntrySearch;

void forget_tops_of_other_sources(EntrySearch *search);

/* The rounds. That of the roots is repeated until it returns false. */
void start_at_bootstraps(EntrySearch *search);
bool start_at_roots(EntrySearch *search);
void start_at_kustomize_folders(EntrySearch *search);

/* This round's entry for the folder, which is made if there is none. */
Entry *entry_at(EntrySearch *search, const char *folder, bool is_unreached, bool *is_new);
/* Builds this round's entries, and notes the files that they reach. */
void finish_round(EntrySearch *search);
bool is_reached(const EntrySearch *search, const SourceFile *file);
/* Whether a build of the folder reads the file. */
bool folder_includes(EntrySearch *search, const char *folder, const SourceFile *file);
/* Those that no other includes. */
Words top_kustomize_folders(EntrySearch *search);

#endif
