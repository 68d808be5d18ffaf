/* What the status of a HelmRelease shows: by its conditions, by its history, and by inference from its
 * counters. docs/evidence.md gives the reasoning. */
#include <inttypes.h>

#include "remguard/base/text.h"
#include "remguard/flux/observation.h"

typedef struct {
    Arena *arena;
    const Release *release;
    Observations observations;
    bool remediated_in_vain;
} StatusReader;

Time status_settled(const Release *release)
{
    Time latest = 0;
    EACH (condition, release->status.conditions)
        if (is_one_of(condition->type, "Released Remediated TestSuccess"))
            latest = GREATER(latest, condition->changed);
    /* v2beta1 dates a condition only when its status flips, and a failure may follow a failure. */
    const Condition *ready = release_condition(release, "Ready");
    if (!latest || (release->status.legacy && !(ready && ready->is_true)))
        return 0;
    EACH (snapshot, release->status.history)
        latest = GREATER(latest, snapshot->latest);
    return latest;
}

bool follows_deletion(const Observation *observation, const Release *release)
{
    return release && release->deletion_asked && message_is_remediation(&observation->message) &&
           observation->source != SOURCE_COUNTERS && observation->first >= release->deletion_asked + SECOND;
}

static Observation *add_total(StatusReader *reader, const char *rule, Topic topic, int64_t count,
                              const char *text)
{
    Time settled = status_settled(reader->release);
    Outcome outcome = topic == ABOUT_ATTEMPT ? OUTCOME_FAILED : OUTCOME_UNTOLD;
    PUSH_IN(reader->arena, reader->observations,
            (Observation){.message = {.text = text, .topic = topic, .outcome = outcome},
                          .id = hash_text((uint64_t)reader->release->generation, rule),
                          .first = settled,
                          .last = settled,
                          .count = count,
                          .source = SOURCE_COUNTERS});
    return &LAST(reader->observations);
}

static bool only_echoes(const Release *release, const Condition *ready)
{
    return ANY(other, release->status.conditions, other != ready && equal(other->reason, ready->reason));
}

static bool tells_of_an_action(const Release *release, const Condition *condition)
{
    if (condition->message.topic < ABOUT_ATTEMPT || condition->message.topic > ABOUT_UNINSTALL)
        return false;
    if (equal(condition->type, "Reconciling"))
        return condition->is_true;
    return !equal(condition->type, "Ready") || !only_echoes(release, condition);
}

static void read_conditions(StatusReader *reader)
{
    const Release *release = reader->release;
    EACH (condition, release->status.conditions) {
        if (!tells_of_an_action(release, condition))
            continue;
        Observation observation = {.message = condition->message,
                                   .id = hash_text((uint64_t)condition->changed, condition->reason),
                                   .first = condition->changed,
                                   .last = condition->changed,
                                   .count = 1,
                                   .source = SOURCE_CONDITION};
        if (follows_deletion(&observation, release)) {
            reader->remediated_in_vain = true;
            continue;
        }
        if (!*observation.message.text)
            observation.message.text =
                arena_format(reader->arena, "%s: %s", condition->type, condition->reason);
        /* Ready is dated anew whenever it is summed up again, so its time marks no new happening. */
        if (equal(condition->type, "Ready")) {
            observation.source = SOURCE_COUNTERS;
            observation.id = hash_text((uint64_t)release->generation, condition->reason);
        }
        PUSH_IN(reader->arena, reader->observations, observation);
    }
}

static int64_t failed_snapshots(const Status *status)
{
    return (int64_t)COUNT_IF(snapshot, status->history,
                             equal(snapshot->status, "failed") || snapshot->failed_test);
}

static void read_history(StatusReader *reader)
{
    const Status *status = &reader->release->status;
    EACH (snapshot, status->history) {
        if (reader->remediated_in_vain)
            break;
        if (equal(snapshot->action, "uninstall-remediation"))
            add_total(reader, "history", ABOUT_TEARDOWN, 1,
                      "the history has a snapshot with action uninstall-remediation");
        else if (equal(snapshot->action, "rollback"))
            add_total(reader, "history", ABOUT_ROLLBACK, 1,
                      "the history has a snapshot with action rollback");
    }
    int64_t failed = failed_snapshots(status);
    if (failed)
        add_total(reader, "history", ABOUT_ATTEMPT, failed,
                  arena_format(reader->arena,
                               "the history has %" PRId64 " snapshot%s that failed or failed a test", failed,
                               plural(failed)));
    if (status->install_failures + status->upgrade_failures)
        add_total(reader, "counters", ABOUT_ATTEMPT, status->install_failures + status->upgrade_failures,
                  arena_format(reader->arena,
                               "installFailures is %" PRId64 " and upgradeFailures is %" PRId64,
                               status->install_failures, status->upgrade_failures));
}

static bool last_failed_install_is_gone(const StatusReader *reader)
{
    const Status *status = &reader->release->status;
    if (status->last_action != ACTION_INSTALL)
        return false;
    if (ANY(shown, reader->observations, shown->message.topic == ABOUT_TEARDOWN))
        return true;
    if (!status->history.count)
        return !reader->release->deletion_asked;
    const Snapshot *newest = &status->history.items[0];
    const Condition *test = release_condition(reader->release, "TestSuccess");
    return equal(newest->status, "deployed") && !newest->failed_test && !(test && test->is_false);
}

/* Only an absent release is installed, and only a stored attempt is counted. */
static int64_t installs_gone(const StatusReader *reader)
{
    int64_t failures = reader->release->status.install_failures;
    return failures ? failures - !last_failed_install_is_gone(reader) : 0;
}

static int64_t teardowns_by_install(const Policy *policy, int64_t gone)
{
    if (!policy_uninstalls(policy))
        return 0;
    /* Once the retries have run out, only a person uninstalls the release. */
    return policy->retries < 0 || policy->remediate_last_failure ? gone : LESSER(gone, policy->retries);
}

static void infer_uninstalls(StatusReader *reader)
{
    const Release *release = reader->release;
    const Status *status = &release->status;
    int64_t gone = installs_gone(reader), by_install = teardowns_by_install(&release->spec.install, gone);
    bool upgrade_gone = status->upgrade_failures && status->last_action == ACTION_INSTALL;
    bool by_upgrade = upgrade_gone && policy_uninstalls(&release->spec.upgrade);
    if (gone + upgrade_gone > by_install + by_upgrade)
        add_total(reader, "counters", ABOUT_UNINSTALL, gone + upgrade_gone,
                  "a failed attempt is gone, and the policy would have left it")
            ->inferred = true;
    if (!by_install && !by_upgrade)
        return;
    Buffer text = {0};
    if (by_install)
        buffer_format(&text, "installFailures is %" PRId64 ", and %" PRId64 " failed install%s uninstalled%s",
                      status->install_failures, by_install,
                      by_install == 1 ? " is gone, so it was" : "s are gone, so they were",
                      by_upgrade ? "; " : "");
    if (by_upgrade)
        buffer_format(&text,
                      "an install came after a failed upgrade, so the release was uninstalled between them");
    add_total(reader, "counters", ABOUT_TEARDOWN, by_install + by_upgrade,
              buffer_finish(&text, reader->arena))
        ->inferred = true;
}

/* Install, failed upgrade, rollback, upgrade: four versions at least, and the failed one is out of sight. */
static void infer_rollback(StatusReader *reader)
{
    enum { VERSION_AFTER_A_ROLLBACK = 4 };
    const Status *status = &reader->release->status;
    if (!status->upgrade_failures || status->install_failures || status->was_forced ||
        status->last_action != ACTION_UPGRADE || status->history.count < 2 || failed_snapshots(status) ||
        policy_remedy(&reader->release->spec.upgrade) != REMEDY_ROLLBACK)
        return;
    const Snapshot *history = status->history.items;
    if (equal(history[0].status, "deployed") && history[0].version >= VERSION_AFTER_A_ROLLBACK &&
        equal(history[1].status, "superseded"))
        add_total(reader, "counters", ABOUT_ROLLBACK, 1,
                  "an upgrade failed, yet the version before the present one is sound, so it was rolled back")
            ->inferred = true;
}

Observations status_observations(Arena *arena, const Release *release)
{
    StatusReader reader = {.arena = arena, .release = release};
    read_conditions(&reader);
    read_history(&reader);
    /* v2beta1's counters also count attempts that stored nothing. */
    if (!release->status.legacy) {
        infer_uninstalls(&reader);
        infer_rollback(&reader);
    }
    return reader.observations;
}

Observation stray_uninstall(const Release *release)
{
    const Condition *ready = release_condition(release, "Ready"),
                    *released = release_condition(release, "Released");
    bool deliberate = release->deletion_asked || (released && after(released->reason, "Uninstall")) ||
                      ANY(snapshot, release->status.history, equal(snapshot->action, "uninstall"));
    bool seen =
        (ready && ready->message.topic == ABOUT_STRAY_UNINSTALL) ||
        ANY(snapshot, release->status.history, is_one_of(snapshot->status, "uninstalling uninstalled"));
    if (!seen || deliberate)
        return (Observation){0};
    bool is_of_teardown = release->status.history.count &&
                          equal(release->status.history.items[0].action, "uninstall-remediation");
    return (Observation){
        .message = {.text = is_of_teardown
                                ? "Helm's storage shows the uninstall of a teardown"
                                : "Helm's storage shows an uninstall, and nothing shows who began it",
                    .topic = ABOUT_STRAY_UNINSTALL},
        .id = (uint64_t)release->generation,
        .count = 1,
        .source = SOURCE_COUNTERS};
}
