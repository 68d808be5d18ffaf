/* What the two ways to read a cluster share. */
#pragma once

#include "remguard/collecting/collector.h"

typedef enum { FAMILY_IS_READ, FAMILY_NEEDS_ALL_NAMESPACES, FAMILY_FAILED } FamilyReading;

/* For the releases and the Events of a namespace, or of all with "". */
void add_release_feeds(Feeds *feeds, const char *namespace);
FamilyReading read_namespaces_of_family(Collector *collector, Feeds *feeds, const Criteria *criteria,
                                        Error *error);
void collector_take_deployment(Collector *collector, const cJSON *deployment);
