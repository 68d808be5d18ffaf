/* Deletions in words, for findings and for reports alike. Nothing is decided here. */
#pragma once

#include "remguard/deletion/deletion.h"

/* How many things a sentence or a list names before it counts the rest. */
enum { MOST_LISTED = 5 };

/* loss_lines.c: what a release loses, as its chart names it. */
/* "volumes and Secrets" */
const char *loss_names(Arena *arena, LossKinds kinds);
/* A line for each thing, with its ground. Secrets come last. */
Words deleted_lines(Arena *arena, const Deletions *deletions);
/* "PersistentVolumeClaim/data and 2 more" */
const char *deleted_objects(Arena *arena, const Deletions *deletions);
const char *left_behind_objects(Arena *arena, const Deletions *deletions);
void add_cni_lines(Arena *arena, Words *lines, const Deletions *deletions, const char *prefix);
/* Returns whether a line was added. */
bool add_unchecked_lines(Arena *arena, Words *lines, const Deletions *deletions, bool with_missing_charts);
/* For an uninstall that deletes no data. It says that only time is lost unless a Secret is drawn anew. */
const char *harmless_text(Arena *arena, const Deletions *deletions);
/* The lines of losses, of the CNI and of gaps, for an uninstall. */
Words uninstall_lines(Arena *arena, const Deletions *deletions);
/* "post-delete hook Job/wipe deletes volumes (by the command it runs)" */
const char *effect_text(Arena *arena, const HookEffect *effect);

/* causes.c */
/* "pruned", as JSON has it. */
const char *cause_name(DeletionCause cause);
/* Why the first of these steps happen, which all have one cause. */
const char *cause_text(Arena *arena, const Deletions *deletions);
const char *step_cause_text(Arena *arena, const Deletion *first);
/* Why a release is uninstalled. The sentence calls the release "it". */
const char *uninstall_cause_text(Arena *arena, const Deletion *release);
/* " once it is resumed", or "" for what is certain. */
const char *condition_text(Arena *arena, Conditions conditions);
/* What to merge first, so that the data stays. NULL if nothing is known to help. */
const char *keeping_text(Arena *arena, const Deletions *deletions, bool is_one_of_several);

/* side_effects.c */
/* "after this merge shop/web starts with empty storage" */
const char *side_effect_text(Arena *arena, const SideEffect *effect);
/* These two take the effects of one cause on one app. The second may give NULL. */
Words side_effect_lines(Arena *arena, const SideEffects *effects);
const char *side_effect_keeping_text(Arena *arena, const SideEffects *effects);
/* What the app gets in place of its data, or NULL if it is gone. */
const char *instead_text(Arena *arena, const SideEffect *effect);
/* The smallest edit that keeps an app on its data. */
const char *unmount_undoing_text(Arena *arena, const SideEffect *effect);
/* The other way, with `merging` among its steps. "" unless the app's new claim can be given the old volume.
 */
const char *moving_text(Arena *arena, const SideEffect *effect, const char *merging, bool is_one_of_several);
/* "PersistentVolumeClaim/shop/data (5Gi)" */
const char *described_data(Arena *arena, const Object *data);

/* backups.c */
/* "VolSync, 3h" or "Velero, paused" */
const char *backup_text(Arena *arena, const Backup *backup);
/* Whether a working backup goes with the data that it is of. */
bool removes_a_backup(const Deletions *deletions);
/* Sentences on what would be left: backups, and retained volumes. That of removes_a_backup is the first.
 * `flags` make a command reach the same cluster. */
Words recovery_lines(Arena *arena, const Deletions *deletions, const char *flags);

/* refusals.c */
/* What the policies of `protect` refuse of these, and what is then stuck. NULL if they refuse nothing. */
const char *refusal_text(Arena *arena, const Deletions *deletions);
/* Whether the steps would lose data, and the policies refuse each such step. */
bool is_all_refused(const Deletions *deletions);

/* tree.c */
/* "Cluster/shop/db (CloudNativePG, 20Gi)" */
const char *described_object(Arena *arena, const Deletion *step);
/* "2 volumes and a database" */
const char *counted_losses(Arena *arena, const Deletions *deletions);
/* "deletes 2 volumes", "deletes no data", or that not all could be checked. */
const char *phrase_losses(Arena *arena, const Deletions *deletions, bool has_gaps);
/* The steps that lead to a loss, in about `most` lines. A single first step is the trunk, and has no line. */
Words deletion_tree(Arena *arena, const Deletions *deletions, size_t most);
/* The tree below one step, which has the first line. */
Words step_tree(Arena *arena, const Deletion *first, size_t most);
