/* The checks of what a teardown, a retry or a rollback deletes for good. */
#include "checks.h"

static const char *trigger(const Spec *spec)
{
    if (!policy_uninstalls(&spec->install))
        return "a failed or slow upgrade";
    return policy_uninstalls(&spec->upgrade) ? "a failed or slow install or upgrade"
                                             : "a failed or slow install";
}

bool check_removes_cni(ReleaseSet *set, LintRelease *release, Finding *finding)
{
    if (!can_be_torn_down(&release->spec) || !deletions_remove_cni(teardown_of(set, release)))
        return false;
    add_cni_lines(&set->arena, &finding->details, teardown_of(set, release), "");
    return advise(
        set, finding, teardown_origin(&set->arena, release),
        arena_format(&set->arena,
                     "%s removes the CNI, and with it the pods' network, even if it only waited for a node",
                     trigger(&release->spec)));
}

static bool report_losses(ReleaseSet *set, Finding *finding, const Deletions *deletions, Place place,
                          const char *cause)
{
    Arena *arena = &set->arena;
    LossKinds kinds = deletions_lose(deletions);
    finding->deletions = *deletions;
    finding->is_about_losses = true;
    if (!kinds)
        return false;
    if (kinds == LOSS_SECRETS &&
        !ANY(step, deletions->steps, (*step)->locked_data.count && is_certain(*step)))
        finding->severity = SEVERITY_WARNING;
    Words lines = deleted_lines(arena, deletions);
    /* The first belongs to the sentence, as the ground that it stands on. */
    for (size_t i = 1; i < lines.count; i++)
        PUSH_IN(arena, finding->details, lines.items[i]);
    return advise(set, finding, place,
                  arena_format(arena, "%s destroys %s: %s", cause, loss_names(arena, kinds), lines.items[0]));
}

bool check_teardown_destroys_data(ReleaseSet *set, LintRelease *release, Finding *finding)
{
    return can_be_torn_down(&release->spec) &&
           report_losses(set, finding, teardown_of(set, release), teardown_origin(&set->arena, release),
                         trigger(&release->spec));
}

static void make_note(Finding *finding, Place place, const char *message, const char *of_many)
{
    finding->severity = SEVERITY_NOTE;
    finding->place = place;
    finding->message = message;
    finding->of_many = of_many;
}

/* A hook that could not be checked is a note, or a detail of a worse finding. */
static void note_doubts(ReleaseSet *set, Finding *finding, Place place, const char *cause)
{
    Arena *arena = &set->arena;
    finding->shows_gaps = true;
    if (!finding->message && deletions_may_hide_data(&finding->deletions))
        make_note(finding, place, arena_format(arena, "%s runs hooks that may destroy data", cause),
                  arena_format(arena, "have hooks that %s runs, and that may destroy data", cause));
}

/* What a failed upgrade had just added is at most a note: beside a worse loss it is a detail, and beside a
 * teardown, which names the same objects, it is left out. */
static void note_additions(ReleaseSet *set, LintRelease *release, Finding *finding, HelmActions actions,
                           Place place, const char *cause)
{
    Arena *arena = &set->arena;
    Deletions added = deletions_at(set, release, actions);
    if (!deletions_lose(&added) ||
        (can_be_torn_down(&release->spec) && deletions_lose(teardown_of(set, release))))
        return;
    const char *text = arena_format(arena, "%s deletes what a failed upgrade had added, which could be %s",
                                    cause, deleted_objects(arena, &added));
    if (finding->message)
        PUSH_IN(arena, finding->details, text);
    else
        make_note(finding, place, text,
                  arena_format(arena, "lose what a failed upgrade had added, by %s", cause));
}

bool check_retry_destroys_data(ReleaseSet *set, LintRelease *release, Finding *finding)
{
    const Spec *spec = &release->spec;
    bool in_place = spec->install.retry_on_failure || spec->upgrade.retry_on_failure;
    Deletions losses = in_place || spec->upgrade.retries ? retry_of(set, release) : (Deletions){0};
    Place place = release_origin(release->decoded, in_place ? "upgrade.strategy install.strategy"
                                                            : "upgrade.remediation.retries");
    report_losses(set, finding, &losses, place, "each retry");
    note_doubts(set, finding, place, "each retry");
    if (spec->cleans_up_on_failure)
        note_additions(set, release, finding, AT_CLEANUP,
                       release_origin(release->decoded, "upgrade.cleanupOnFail"), "cleanupOnFail");
    return finding->message != NULL;
}

bool check_rollback_destroys_data(ReleaseSet *set, LintRelease *release, Finding *finding)
{
    if (policy_remedy(&release->spec.upgrade) != REMEDY_ROLLBACK)
        return false;
    Deletions losses = deletions_at(set, release, AT_ROLLBACK_HOOKS);
    Place place = remediation_origin(&set->arena, release, ACTION_UPGRADE);
    report_losses(set, finding, &losses, place, "the rollback of a failed or slow upgrade");
    note_doubts(set, finding, place, "a rollback");
    /* cleanupOnFail has taken the additions by then. */
    if (!release->spec.cleans_up_on_failure)
        note_additions(set, release, finding, AT_DROP, place, "a rollback");
    return finding->message != NULL;
}
