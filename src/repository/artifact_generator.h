#pragma once

#include "remguard/repository/repository.h"

/* Lays out what an ArtifactGenerator copies, as links in a temporary folder. Zeroed if none makes it. */
SourceFolder artifact_folder(Repositories *repositories, const BuiltCluster *cluster, SourceReference source);
