/* The one table of rules. */
#include "checks.h"

#define RETRY_HELP                                                                                           \
    "Set strategy.name: RetryOnFailure on install and on upgrade, and keep the remediation blocks."

static const Rule rules[] = {
    {"install-uninstalls", SEVERITY_WARNING, "A failed install would be uninstalled",
     "Install remediation uninstalls the release, which runs its delete hooks. It is only a note if the "
     "charts of the release and its children were read, and nothing would be lost.",
     RETRY_HELP, "are uninstalled if an install fails or is too slow", check_install_uninstalls},
    {"upgrade-uninstalls", SEVERITY_WARNING, "A failed upgrade would be uninstalled",
     "The upgrade's remediation strategy is uninstall, which removes a release that worked. It is only a "
     "note if the charts of the release and its children were read, and nothing would be lost.",
     RETRY_HELP, "are uninstalled if an upgrade fails or is too slow", check_upgrade_uninstalls},
    {"retry-install-only", SEVERITY_WARNING, "RetryOnFailure is on install but not on upgrade",
     "A failed install is retried as an upgrade, under the upgrade's policy.", RETRY_HELP,
     "retry a failed install as an upgrade, which is not retried", check_retry_install_only},
    {"endless-remediation", SEVERITY_WARNING, "Unlimited retries each uninstall or roll back",
     "A negative number of retries never runs out. It is only a note if nothing would be lost. If a rule "
     "above has the same fix, that one is reported instead, and says \"without end\".",
     RETRY_HELP, "roll back and try again without end", check_endless_remediation},
    {"child-outlasts-parent", SEVERITY_WARNING, "A parent allows less time than its children may take",
     "From helm-controller 1.5, a parent waits for its children, including their tests and a limited number "
     "of retries. The times of children that are chained by dependsOn add up. It is only a note if the "
     "parent doesn't remediate.",
     "Raise the parent's timeout above its children's.", "allow less time than their children may take",
     check_child_outlasts_parent},
    {"never-reinstalled", SEVERITY_ERROR, "After a teardown the release can't come back",
     "Four settings lead to this. The release has keepHistory without install.replace. Or it has a limited "
     "number of install retries with remediateLastFailure. Or a failed install is retried as an upgrade that "
     "uninstalls, and install has no retries. Or, before helm-controller 1.5, an upgrade uninstalls and has "
     "no retries.",
     "Set install.replace, drop remediateLastFailure, or retry both actions in place.",
     "stay away after a teardown", check_never_reinstalled},
    {"teardown-removes-cni", SEVERITY_ERROR, "A teardown would remove a CNI",
     "The release can be torn down, and it or a child is a network plugin (CNI). That shows in the name of "
     "its chart or release, or in a DaemonSet that mounts the CNI folders.",
     RETRY_HELP, "remove a CNI in a teardown", check_removes_cni},
    {"teardown-destroys-data", SEVERITY_ERROR, "A teardown would delete something that doesn't come back",
     "The release can be torn down, and that would delete volumes, CRDs, namespaces, other HelmReleases or "
     "custom resources, through its hooks, its own objects or its children. A generated Secret counts if the "
     "data that was written with it stays. It is only a warning if nothing but other Secrets would be lost.",
     RETRY_HELP, "lose data in a teardown", check_teardown_destroys_data},
    {"retry-destroys-data", SEVERITY_ERROR, "Each retry would delete something that doesn't come back",
     "A retry runs the upgrade hooks again, and one of them holds data or deletes some. It is only a note if "
     "cleanupOnFail deletes no more than a failed upgrade had added, or if a hook could not be checked.",
     "Make the object an ordinary part of the chart, or attempt each action once.", "lose data at each retry",
     check_retry_destroys_data},
    {"rollback-destroys-data", SEVERITY_ERROR, "A rollback would delete something that doesn't come back",
     "A failed upgrade is rolled back, and a rollback hook holds data or deletes some. It is only a note if "
     "no more is deleted than the failed upgrade had added, or if a hook could not be checked.",
     RETRY_HELP, "lose data in a rollback", check_rollback_destroys_data},
    {"attempt-keeps-old-spec", SEVERITY_WARNING, "A running attempt may be remediated in spite of an edit",
     "The controller reads the spec before an attempt, so RetryOnFailure, retries: 0 and suspend don't reach "
     "one that is running. The cluster doesn't show the earlier spec. It is an error if an uninstall would "
     "lose data or a CNI.",
     "Run the commands that explain prints, before the attempt times out.",
     "have a running attempt that keeps an earlier spec", check_attempt_keeps_old_spec},
    {"change-uninstalls", SEVERITY_ERROR, "A change makes Flux uninstall the release",
     "Its chart's name, releaseName, targetNamespace or storageNamespace differs from what is installed, or "
     "from --base. With --base, the rule also finds a release that is pruned or that its parent drops, and "
     "data that an upgrade drops. It is only a warning if the chart is not known, and only a note if nothing "
     "is lost.",
     "Undo the change, or accept the loss with the trailer Remguard-Accept.", "are uninstalled by a change",
     check_change_uninstalls},
    {"change-deletes-data", SEVERITY_ERROR, "A change makes Flux delete data",
     "With --base, Flux would prune or make anew a claim, a database, a Namespace, a CRD or another object "
     "that holds data. It is only a warning if the volume is retained, if the deletion waits for something, "
     "or if what is deleted could not be checked.",
     "Guard the data in an earlier change, or accept the loss with the trailer Remguard-Accept.",
     "lose data by this change", NULL},
    {"change-unmounts-data", SEVERITY_ERROR, "After a change, an app goes on without its data",
     "With --base, a claim or a database stays, but its app gets other or empty storage. It is only a "
     "warning if that waits for something or rests on a guess. It is only a note if the app or that replica "
     "is gone too, or if the files stay in use.",
     "Keep the name or the mount, move the volume with rebind, or accept the claim with the trailer "
     "Remguard-Accept.",
     "have data that is left unused by this change", NULL},
    {"change-loses-secret", SEVERITY_ERROR, "A change loses a generated Secret that data was written with",
     "With --base, a password or a key that a chart draws is drawn again or deleted, while its app's data "
     "stays. It is only a warning if that waits for something, or if the new value may be the same.",
     "Give the chart a Secret of your own with the same values, and accept the old one with the trailer "
     "Remguard-Accept.",
     "lose a generated Secret by this change", NULL},
    {"change-stalls", SEVERITY_WARNING, "The API server will refuse an edit of something with data",
     "With --base, a field that can't change is edited without force, so Flux applies nothing more of that "
     "Kustomization or release. It is only a note if the change takes back such an edit.",
     "Leave the field as it was. Don't turn force on, and don't delete the claim.",
     "have an edit that is refused", NULL},
    {"change-removes-guard", SEVERITY_NOTE, "A change takes a guard off data",
     "With --base, data that was guarded or retained no longer is, so a later change could delete it.",
     "Keep the guard, unless you mean to delete the data.", "lose a guard by this change", NULL},
};

const Rules lint_rules = {rules, COUNT_OF(rules)};

const Rule *rule_named(const char *id)
{
    return FIND(rule, lint_rules, equal(rule->id, id));
}

const char *severity_name(Severity severity)
{
    static const char *const names[] = {"note", "warning", "error"};
    return names[severity];
}
