/* What the two ways to read a cluster share. */
#ifndef REMGUARD_FROM_CLUSTER_H
#define REMGUARD_FROM_CLUSTER_H

#include "remguard/collector.h"

typedef enum { REACHED_ENOUGH, REACHED_TOO_LITTLE, REACH_FAILED } Reach;

/* For the releases and the Events of a namespace, or of all with "". */
void add_release_feeds(Feeds *feeds, const char *namespace);
/* Where that is too little, all namespaces must be read. */
Reach read_namespaces_of_family(Collector *collector, Feeds *feeds, const Criteria *criteria, Error *error);

#endif
