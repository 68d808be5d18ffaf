/* Where two revisions are compared, a build whose outline shows that it steers no other is put off. It is run
 * only if it differs between the two, may make an object that is wanted, or lies in the reach. */
#pragma once

#include "builder.h"
#include "outline.h"

/* Returns false if the build is to be run now. */
bool put_off(Builder *builder, KustomizationBuild *build);
/* Has builder_run take up each build that may make the object, now and later, unless the cluster has it. */
void want(Builder *builder, ClusterBuild *cluster_build, SourceReference object);
