/* The checks behind the table of rules. Each fills in the finding, and returns whether there is one. */
#pragma once

#include "remguard/lint/lint.h"

typedef bool Check(ReleaseSet *set, LintRelease *release, Finding *finding);

/* policy_checks.c */
Check check_install_uninstalls, check_upgrade_uninstalls, check_retry_install_only, check_endless_remediation,
    check_child_outlasts_parent, check_never_reinstalled, check_attempt_keeps_old_spec;
/* loss_checks.c */
Check check_removes_cni, check_teardown_destroys_data, check_retry_destroys_data,
    check_rollback_destroys_data;
/* change_checks.c */
Check check_change_uninstalls;
/* These two complete a finding that has its release and its deletions. */
void describe_uninstall(Arena *arena, Finding *finding, const TargetChange *change);
void describe_upgrade(Arena *arena, Finding *finding);
Severity severity_of_deletions(const Deletions *deletions);

/* One cluster's part of a merge. */
typedef struct {
    Arena *arena;
    LintFindings *found;
    const LintChoices *choices;
    const char *cluster;
} Merge;
void add_side_effect_findings(const Merge *merge, const SideEffects *effects);

/* merge_findings.c */
bool is_asked_about_object(const Merge *merge, const Object *object, bool is_put_in_scope);
/* The owner's release in the later revision, as that is where a finding can point. */
const LintRelease *later_release_of(const Owner *owner);
/* accepting.c */
void mark_accepted(Arena *arena, LintFindings *found, const ClusterChanges *changes,
                   const LintChoices *choices);
void mark_accepted_gaps(Arena *arena, LintFindings *found, const LintChoices *choices);

/* findings.c */
Finding finding_about(const Rule *rule, const LintRelease *release);
/* By --ignore, or by the release's own annotation. */
bool is_ignored(Arena *arena, const LintRelease *release, const Rule *rule, const LintChoices *choices);

bool uninstall_is_harmless(const Deletions *deletions);
/* The setting that makes an action remediate, or else its block. */
Place remediation_origin(Arena *arena, const LintRelease *release, Action action);
Place teardown_origin(Arena *arena, const LintRelease *release);
/* Completes a finding with the advice against remediation, and returns true. */
bool advise(ReleaseSet *set, Finding *finding, Place place, const char *message);
