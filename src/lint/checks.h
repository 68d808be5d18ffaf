/* The checks behind the table of rules. Each fills in the finding, and returns whether there is one. */
#ifndef REMGUARD_CHECKS_H
#define REMGUARD_CHECKS_H

#include "remguard/lint/lint.h"

typedef bool Check(ReleaseSet *set, LintRelease *node, Finding *finding);

/* policy_checks.c */
Check check_install_uninstalls, check_upgrade_uninstalls, check_retry_install_only, check_endless_remediation,
    check_child_outlasts_parent, check_never_reinstalled, check_attempt_keeps_old_spec;
/* loss_checks.c */
Check check_removes_cni, check_teardown_destroys_data, check_retry_destroys_data,
    check_rollback_destroys_data;
/* change_checks.c */
Check check_change_uninstalls;
/* For a release of the earlier revision that the later one, in this cluster or NULL, doesn't have. */
bool check_removal(ReleaseSet *earlier, Finding *finding, const BuiltCluster *later);

/* pruning.c: whether kustomize-controller deletes a HelmRelease. */
typedef struct {
    enum { NOT_PRUNED, PRUNED_WHEN_RESUMED, PRUNED_UNLESS_REMOTE, PRUNED_IF_APPLIED, PRUNED } outcome;
    const char *why; /* "it is removed, and Kustomization flux-system/apps prunes it" */
} Pruning;
Pruning pruning_of_removed(Arena *arena, const LintRelease *earlier, const BuiltCluster *later);
Pruning pruning_of_moved(Arena *arena, const LintRelease *earlier, const LintRelease *later);

/* findings.c: adds it, unless it is silenced. */
void add_finding(ReleaseSet *set, LintFindings *found, Finding finding, const Words *disabled,
                 const Selection *selection);

/* The setting that makes an action remediate, or else its block. */
Place remediation_origin(Arena *arena, const LintRelease *node, Action action);
Place teardown_origin(Arena *arena, const LintRelease *node);
/* Completes a finding with the advice against remediation, and returns true. */
bool advise(ReleaseSet *set, Finding *finding, Place place, const char *message);

#endif
