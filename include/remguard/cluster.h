/* Lists and watches through `kubectl get --raw`, which costs a fraction of `kubectl get -o json`. */
#ifndef REMGUARD_CLUSTER_H
#define REMGUARD_CLUSTER_H

#include "remguard/collector.h"
#include "remguard/process.h"

typedef struct {
    Arena memory;
    Kubectl kubectl;
    int64_t page_size;
    bool shows_progress;
    const char *context;     /* NULL if there is none */
    const char *label;       /* "context NAME", for messages */
    const char *namespace;   /* the context's; NULL if there is no context to ask */
    const char *path_prefix; /* of the server, where kubectl would leave it out */
    const char *version;     /* of the HelmRelease API */
    Call config;             /* kubectl config view, while it runs */
} Cluster;

/* Starts to read the kubeconfig, beside whatever comes next. `kubectl` and `page_size` must be set. */
bool cluster_open(Cluster *cluster, Error *error);
/* Waits for that, and fills in the label and the namespace. cluster_list does so too. */
bool cluster_identify(Cluster *cluster, Error *error);
void cluster_close(Cluster *cluster);
/* The namespace that kubectl would use, or NULL on failure. */
const char *cluster_default_namespace(Cluster *cluster, Error *error);
/* The value of a connection flag, or NULL. */
const char *cluster_flag(const Cluster *cluster, const char *name);

typedef enum { RESOURCE_RELEASES, RESOURCE_EVENTS, RESOURCE_HELM_SECRETS } Resource;

typedef struct {
    Resource resource;
    const char *namespace; /* "" for all */
    enum { LIST_WANTED, LIST_DONE, LIST_FORBIDDEN, LIST_NOT_SERVED } outcome;
    const char *refusal;
    char resource_version[64];
} Listing;
typedef LIST_OF(Listing) Listings;

/* Starts a request for the listing's objects, with `query` added to the resource's own. */
bool cluster_request(const Cluster *cluster, const Kubectl *kubectl, const Listing *listing,
                     const char *query, Call *call, Error *error);
/* As in "list HelmReleases in namespace a of context b". */
const char *cluster_doing(Arena *arena, const Cluster *cluster, const char *verb, const Listing *listing);

/* Fetches all wanted listings side by side, page by page. One that is forbidden in all namespaces gives way
 * to one for each of `fallback`. Forbidden HelmReleases are a failure; anything else is left so marked. */
bool cluster_list(Cluster *cluster, Listings *listings, const Words *fallback, const ObjectHandler *handler,
                  Error *error);
/* The first listing for a selection: in all namespaces, unless one is enough. */
Listing listing_for(Resource resource, const Words *namespaces, bool children);
/* The selection's HelmReleases, their children and their Events, with a note of what was forbidden. */
bool cluster_survey(Cluster *cluster, const Selection *selection, Collector *collector, Listings *listings,
                    Error *error);

/* Watches that go on from where listings ended, through dropped connections and expired versions. */
typedef struct Feeds Feeds;

/* Returns once the server has accepted the watches, or NULL. */
Feeds *feeds_open(Cluster *cluster, const Listings *listings, Collector *collector, Error *error);
/* Takes in what has arrived, waiting up to `wait` for that or for `wake`. Fails only on bad objects. */
bool feeds_pump(Feeds *feeds, int wake, Duration wait, Error *error);
/* Returns once all that happened before the call was taken in. */
bool feeds_catch_up(Feeds *feeds, Error *error);
void feeds_close(Feeds *feeds);

#endif
