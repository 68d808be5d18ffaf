/* Under --base, the report is on what the change touches and nothing else. */
#include "checks.h"

static bool loses_no_more(const Deletions *now, const Deletions *before)
{
    SCOPED_MAP known = {0};
    EACH (step, before->steps)
        if (step_loses(*step))
            map_add(&known, (*step)->object->key);
    return !(deletions_lose(now) & ~deletions_lose(before)) &&
           ALL(step, now->steps, !step_loses(*step) || map_get(&known, (*step)->object->key));
}

/* A new release may have the policy of most of its cluster's, unless that makes it lose data. */
static bool is_usual(const Finding *finding, ReleaseSet *earlier)
{
    const BuiltCluster *cluster = finding->release->cluster;
    if (finding->rule->severity == SEVERITY_ERROR || finding->severity == SEVERITY_ERROR)
        return false;
    size_t others = 0, alike = 0;
    EACH_POINTER (other, earlier->releases) {
        if (other->decoded->unreadable ||
            !equal(or_else(other->cluster->name, ""), or_else(cluster->name, "")))
            continue;
        Finding theirs = finding_about(finding->rule, other);
        others++;
        alike += finding->rule->check(earlier, other, &theirs);
    }
    return 2 * alike > others;
}

static bool was_there_before(const Finding *finding, ReleaseSet *earlier)
{
    LintRelease *release = finding->release->in_other_revision;
    if (!release || release->decoded->unreadable)
        return !release && (finding->release->is_untouched || is_usual(finding, earlier));
    Finding before = finding_about(finding->rule, release);
    return finding->rule->check(earlier, release, &before) && before.severity >= finding->severity &&
           (!finding->is_about_losses || loses_no_more(&finding->deletions, &before.deletions));
}

void lint_drop_known(LintFindings *found, ReleaseSet *earlier)
{
    /* The change that puts such a release into a cluster gets its findings. */
    if (ANY(cluster, earlier->clusters, is_a_cluster(*cluster)))
        REMOVE_IF(finding, found->findings, finding->release->cluster->is_not_applied);
    REMOVE_IF(finding, found->findings, was_there_before(finding, earlier),
              found->known += !finding->release->is_untouched);
    REMOVE_IF(release, found->releases, (*release)->is_untouched);
}

static bool is_about(const Gap *gap, ObjectId subject, const char *cluster)
{
    return equal(gap->subject.name, subject.name) && equal(gap->subject.kind, subject.kind) &&
           equal(gap->subject.namespace, subject.namespace) &&
           (!gap->cluster || !cluster || equal(gap->cluster, cluster));
}

bool has_touched_gap(const LintFindings *found, ObjectId subject, const char *cluster)
{
    return ANY(gap, found->gaps, gap->is_touched && is_about(gap, subject, cluster));
}

void lint_keep_gaps_of_change(Arena *arena, LintFindings *found, const Gaps *touched, const Gaps *untouched,
                              const LintChoices *choices)
{
    found->gaps = (Gaps){0};
    EACH (gap, *touched) {
        const char *key = reference_text(arena, gap->subject.namespace, gap->subject.name);
        if (gap->owner && selection_ignores(choices->selection, key, gap->subject.name))
            found->silenced++;
        else
            PUSH_IN(arena, found->gaps, *gap);
    }
    EACH (gap, *untouched)
        if (!has_touched_gap(found, gap->subject, gap->cluster))
            PUSH_IN(arena, found->gaps, *gap);
    mark_accepted_gaps(arena, found, choices);
}

static const char *key_of(Arena *arena, const Finding *finding)
{
    return arena_format(arena, "%s %s %s %d", finding->rule->id, finding->key, or_else(finding->cluster, ""),
                        finding->severity);
}

void lint_add_hidden(Arena *arena, LintFindings *found, const LintFindings *unsilenced)
{
    SCOPED_MAP shown = {0};
    EACH (finding, found->findings)
        map_add(&shown, key_of(arena, finding));
    EACH (finding, unsilenced->findings)
        if (finding->severity > SEVERITY_NOTE && !map_get(&shown, key_of(arena, finding)))
            PUSH_IN(arena, found->hidden, *finding);
    EACH (gap, unsilenced->gaps)
        if (gap->is_touched && !has_touched_gap(found, gap->subject, gap->cluster))
            words_add_once(arena, &found->remarks,
                           arena_format(arena, "the change hides that %s is not checked: %s",
                                        object_text(arena, gap->subject), gap->detail));
}
