/* Where two revisions are compared, a build that makes no Kustomization is put off. It is run only if it
 * differs between the two, or if its files mention an object that is wanted. */
#ifndef REMGUARD_ON_DEMAND_H
#define REMGUARD_ON_DEMAND_H

#include "builder.h"

/* Whether its files may hold a Kustomization, a ResourceSet or a controller's settings. */
bool may_steer_flux(Builder *builder, const KustomizationBuild *build);
/* Returns false if the build is to be run now. */
bool put_off(Builder *builder, KustomizationBuild *build);
/* Has builder_run take up those that are put off, and for which `is_wanted` holds. */
void take_up(Builder *builder, ClusterBuild *cluster_build,
             bool (*is_wanted)(Builder *, const KustomizationBuild *, const void *), const void *context);
bool mentions(Builder *builder, const KustomizationBuild *build, const void *wanted);
/* Takes up all that mention it, now and later. */
void want(Builder *builder, ClusterBuild *cluster_build, Wanted wanted);
/* The same for the object of a `sourceRef` or the like, unless the cluster has it. */
void want_referenced(Builder *builder, ClusterBuild *cluster_build, const cJSON *reference,
                     const char *namespace);

#endif
