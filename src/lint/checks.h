/* The checks behind the table of rules. Each fills in the finding, and returns whether there is one. */
#ifndef REMGUARD_CHECKS_H
#define REMGUARD_CHECKS_H

#include "remguard/lint.h"

typedef bool Check(ReleaseSet *set, LintRelease *node, Finding *finding);

/* policy_checks.c */
Check check_install_uninstalls, check_upgrade_uninstalls, check_retry_install_only, check_endless_remediation,
    check_child_outlasts_parent, check_never_reinstalled;
/* loss_checks.c */
Check check_removes_cni, check_teardown_destroys_data, check_retry_destroys_data,
    check_rollback_destroys_data;
/* change_checks.c */
Check check_change_uninstalls;

/* The setting that makes an action remediate, or else its block. */
Place remediation_origin(Arena *arena, const LintRelease *node, Action action);
Place teardown_origin(Arena *arena, const LintRelease *node);
/* Completes a finding with the advice against remediation, and returns true. */
bool advise(ReleaseSet *set, Finding *finding, Place place, const char *message);
/* Why the release is taken for a CNI, or NULL. */
const char *cni_evidence(Arena *arena, const LintRelease *node);

#endif
