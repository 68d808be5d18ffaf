/* The charts that Helm has stored in its Secrets, by release and version. */
#pragma once

#include "remguard/charts/chart.h"

/* Start with `added` set. */
typedef struct {
    const ResourceTable *added;
    bool from_server; /* so that a message names no file */
    Arena arena;
    Charts all;
    Map by_release;
    Map sought;          /* the releases whose Secrets a cluster has listed */
    const char *refusal; /* why a cluster would not list some, or NULL */
} ChartStore;

/* Takes Helm's Secrets, and passes over any other object. */
ObjectHandler chart_store_handler(ChartStore *store);
/* The latest version with one of these space-separated statuses, or with any for NULL. Helm uninstalls with
 * the hooks and the manifest of the latest of all. */
const Chart *stored_chart(ChartStore *store, Reference stored, const char *statuses);
bool was_chart_sought(ChartStore *store, Reference stored);
/* What kept a cluster from showing a release's chart. NULL if Helm has simply stored none. */
const char *why_no_stored_chart(ChartStore *store, const Release *release, const char *namespace);
void chart_store_free(ChartStore *store);
