/* kustomize never reads a repository's own kustomization files. It reads copies in a temporary folder, in
 * which each path has been checked and each patch has a marker before it. So nothing is written into the
 * repository, nothing is read outside it, and the output tells which patch set what. Each copy is named for
 * its place and all that it includes, so two revisions have the same name for the same build. */
#pragma once

#include "remguard/repository/repository.h"

/* A patch's text, and where it is written. */
typedef struct {
    const char *text;
    Place place;
    size_t first_line; /* of the text, or 0 where its lines are not those of the file */
} Patch;
typedef LIST_OF(Patch) Patches;

/* What a marker stands for: a setting that a patch makes, or the patches inside a patch. */
typedef struct {
    Origin origin;
    Patches nested;
} Marker;

typedef struct {
    const char *path, *name;  /* real, and for messages */
    const char *in_work_tree; /* its real path there, if it is a copy */
    const char *link;         /* its name for kustomize */
    const char *text;         /* NULL until it is read */
    Manifests manifests;
    const char *failure;
    bool is_parsed, is_patch, is_linked, is_lfs_pointer;
    bool is_included; /* a folder, by another */
} SourceFile;
typedef LIST_OF(SourceFile *) SourceFiles;

typedef struct StagedFolder {
    const char *path, *copy; /* the second is NULL while it is being staged */
    const char *text;        /* of the copy's kustomization file */
    SourceFiles files;
    LIST_OF(struct StagedFolder *) folders;
    Words remote_bases;    /* that were left out */
    uint64_t remote_edits; /* of what may rename, drop or reconfigure their objects; 0 if it includes none */
    const char *failure;
    bool is_component, is_written;
    bool may_patch_built_in_kinds;
    bool needs_download; /* of a remote file or base, or from Git LFS */
    /* For its outline */
    const cJSON *kustomization;
    SourceFiles resources;
    Words patches;  /* their texts, and those of `configurations` */
    bool is_opaque; /* what it does can't be told from those */
    struct Outline *outline;
    unsigned visit;
} StagedFolder;
typedef LIST_OF(StagedFolder *) StagedFolders;

typedef struct {
    Arena *arena;
    Checkout *checkout;
    bool may_fetch, uses_cache, keeps_all_data;
    bool is_past;     /* a revision before the change */
    Commits *commits; /* NULL unless two revisions are compared */
    uint64_t *digest; /* optional: see Repositories */
    Map files, folders, markers, markers_of_patches;
    Map by_staged_name; /* the name of a copy, to the SourceFile that it stands for */
    size_t depth;
    unsigned visits;
} Staging;

/* No other field of a kustomization is known to keep each object's kind and references. */
#define UNDERSTOOD_FIELDS                                                                                    \
    "apiVersion kind metadata resources bases components namespace namePrefix nameSuffix labels "            \
    "commonLabels "                                                                                          \
    "commonAnnotations images replicas configMapGenerator secretGenerator generatorOptions patches "         \
    "patchesStrategicMerge patchesJson6902 configurations buildMetadata sortOptions"

/* What a Flux Kustomization adds to the kustomization file of its path. */
typedef struct {
    const cJSON *spec;
    Patches patches;    /* one for each of spec.patches */
    const Words *kinds; /* optional: the folder's, so that patches for other kinds are left out */
} FluxEdits;

/* "PREFIX-DIGEST". `place` is a real path or the name of a file, or "". */
const char *staged_name(const Staging *staging, const char *prefix, const char *place, const char *text);
/* Never NULL. `artifact` is NULL where kustomize is run by hand. With `edits`, the folder need not have a
 * kustomization file. */
StagedFolder *stage_folder(Staging *staging, const Artifact *artifact, const char *real,
                           const FluxEdits *edits);
/* The folder and all that it includes, each once. */
StagedFolders staged_closure(Staging *staging, StagedFolder *folder);
/* The files of all those. None for NULL. */
SourceFiles staged_files(Staging *staging, StagedFolder *folder);
/* Makes the copy, which so far was only planned. */
void staged_write(Staging *staging, StagedFolder *folder);
/* With the repository's names in place of those of the copies. */
const char *staged_names_restored(Staging *staging, const char *message);
void staging_free(Staging *staging);

SourceFile *source_file(Staging *staging, const char *real);
/* "" or none, and `failure` set, if the file is broken. */
const char *source_file_text(Staging *staging, SourceFile *file);
const Manifests *source_file_manifests(Staging *staging, SourceFile *file);
#define KUSTOMIZATION_FILES "kustomization.yaml kustomization.yml Kustomization"
/* NULL if the folder has none, or the artifact lacks it. */
const char *kustomization_file(Arena *arena, const char *folder);
const char *kustomization_file_in(Arena *arena, const Artifact *artifact, const char *folder);

Patch patch_in_field(const cJSON *text, const char *file);
/* The texts of the markers that go before a patch: JSON patches if it has a target, and else merge patches.
 */
const Words *markers_for(Staging *staging, const Patch *patch, bool has_target);
/* What the markers in a built object stand for. */
Origins origins_by_markers(Staging *staging, const cJSON *object);
Patches patches_by_markers(Staging *staging, const cJSON *object);
/* The manifest that a built object started as; its object is NULL if that can't be told. */
Manifest written_manifest(Staging *staging, const cJSON *object);
