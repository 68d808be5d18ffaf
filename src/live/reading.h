/* The parts of reading a cluster. */
#pragma once

#include "remguard/live/live.h"

/* live.c */
/* Also finds the kinds that the cluster serves. */
bool read_operands(Live *live, const Operands *operands, Error *error);
/* Fetches until the cascade of `asked` needs nothing more. */
void follow_asked(Live *live, Question question);

/* claims.c */
void read_binding(Arena *arena, LiveObject *added, const cJSON *manifest);

/* survey.c: false for a pod that mounts no claim. */
bool is_worth_keeping(const cJSON *manifest);

/* resources.c */
/* From what `kubectl api-resources` has printed. */
bool resources_read(Live *live, const Subprocess *run, Error *error);
/* Both return NULL for a kind that is not served. */
ApiResource *resource_of(Live *live, ObjectId id);
const ApiResource *resource_named(const Live *live, const char *word);
/* Clears the namespace of a cluster-scoped id, and gives `namespace` to an id that names none. */
ObjectId id_in_cluster(Live *live, ObjectId id, const char *namespace);

/* objects.c */
LiveObject *live_add(Live *live, const cJSON *manifest);
/* The inventory of a Kustomization or a ResourceSet. */
ObjectIds applied_ids(Arena *arena, const LiveObject *owner);
/* The account's name is "" unless the owner impersonates one. */
ObjectId impersonated_account(const LiveObject *owner);
const char *installed_namespace(const Release *release);

/* charts.c */
void request_chart(Live *live, const Release *release);
/* Fetches the requested charts and, if they are due, Flux's controllers with the charts of all running
 * attempts. Returns whether there were any. */
bool fetch_due_charts(Live *live);
/* The latest that Helm has stored, or NULL. */
const Chart *live_chart(Live *live, const Release *release);
/* The objects of the deployed version that the attempted upgrade lacks. */
ObjectIds dropped_by_next_upgrade(Live *live, const Release *release);

/* unseen.c */
void read_inputs(Live *live, LiveObject *reader, const cJSON *spec);
/* The Flux objects that would go on without this ConfigMap, Secret or provider. */
LiveObjects readers_of(Live *live, const Object *input);
void add_unseen_consequences(Live *live, Deletions *deletions);

/* requests.c: each request is made once. A namespace may be "" for all. */
void request_object(Live *live, ObjectId id);
void request_list(Live *live, const ApiResource *resource, const char *namespace);
/* Does nothing for a kind that is not served. */
void request_kind(Live *live, const char *group, const char *kind, const char *namespace);
bool are_lists_due(const Live *live);
bool is_listed(Live *live, const ApiResource *resource, const char *namespace);
bool is_known_to_be_absent(Live *live, ObjectId id);
void live_add_gap(Live *live, const char *detail);
/* Makes the requests that are due, side by side. Returns whether there were any. */
bool requests_make(Live *live);

/* managers.c */
/* Whether the object has the labels that make it this owner's. */
bool is_labelled_for(const LiveObject *object, ObjectId owner);

/* releases.c */
void fill_release(Live *live, Inventory *inventory, Owner *owner, const Release *release);
const char *target_namespace(const Object *hook, const HookTarget *target, const Release *release);

/* inventory.c */
/* Adds a copy of the object to those that the owner may delete. */
Object *add_copy(Arena *arena, Owner *owner, const Object *object);

/* needs.c */
/* Requests what may change the answer, now that these deletions are known. */
void request_what_is_needed(Live *live);
