/* The wording that lint's formats share. */
#include "remguard/base/escape.h"
#include "remguard/report/lint_report.h"
#include "remguard/repository/checkout.h"

const char *other_fix_text(Arena *arena, const Words *settings, const char *cost)
{
    return arena_format(arena, "to keep rollbacks, set only %s; %s",
                        words_prose(arena, settings, settings->count), cost);
}

Words finding_fix(Arena *arena, const Finding *finding)
{
    const Advice *advice = &finding->advice;
    Words lines = {0}, yaml = fix_yaml(arena, &advice->fix, true),
          other = fix_settings(arena, &advice->keeping_rollbacks);
    if (yaml.count)
        PUSH_FORMAT(arena, lines, "# cost: %s", advice->fix.cost);
    PUSH_ALL_IN(arena, lines, yaml);
    if (other.count)
        PUSH_FORMAT(arena, lines, "# or, %s", other_fix_text(arena, &other, advice->keeping_rollbacks.cost));
    return lines;
}

/* A fix lasts only if it can be made in this repository, or by an edit in the cluster. */
static bool has_no_lasting_fix(const Finding *finding)
{
    const LintRelease *release = finding->release;
    return !finding->is_of_merge && finding->severity == SEVERITY_ERROR && release &&
           deletions_lose(&finding->deletions) & ~(LossKinds)(LOSS_SECRETS | LOSS_RELEASES) &&
           (!finding->advice.fix.edits.count || release->last_parent || *release->decoded->parent.name);
}

Words finding_details(Arena *arena, const Finding *finding, bool with_missing_charts)
{
    Words lines = {0};
    const LintRelease *release = finding->release;
    const char *parent = !release               ? ""
                         : release->last_parent ? release->last_parent->key
                                                : release->decoded->parent.name;
    if (*parent && finding->advice.fix.edits.count)
        PUSH_FORMAT(arena, lines,
                    "the fix belongs in the chart of its parent %s, as a change in the cluster won't last",
                    parent);
    PUSH_ALL_IN(arena, lines, finding->details);
    const char *refusal = refusal_text(arena, &finding->deletions);
    if (refusal)
        PUSH_IN(arena, lines, refusal);
    else if (has_no_lasting_fix(finding))
        PUSH_IN(arena, lines, "to have the cluster refuse such a loss, see kubectl remguard protect --help");
    /* The tree of any other subject has them. */
    if (finding->shows_gaps && release)
        add_unchecked_lines(arena, &lines, &finding->deletions, with_missing_charts);
    return lines;
}

const char *finding_keeping(Arena *arena, const Finding *finding, bool is_one_of_several)
{
    if (finding->side_effects.count && finding->severity > SEVERITY_NOTE)
        return side_effect_keeping_text(arena, &finding->side_effects);
    return finding->is_of_merge && !finding->is_accepted && deletions_lose(&finding->deletions)
               ? keeping_text(arena, &finding->deletions, is_one_of_several)
               : NULL;
}

Words finding_tree(Arena *arena, const Finding *finding, size_t most)
{
    bool has_tree = finding->is_of_merge && (!finding->release || deletions_lose(&finding->deletions));
    return has_tree ? deletion_tree(arena, &finding->deletions, most) : (Words){0};
}

Words finding_recovery(Arena *arena, const Finding *finding)
{
    return finding->is_of_merge ? recovery_lines(arena, &finding->deletions, "") : (Words){0};
}

Words finding_lines(Arena *arena, const Finding *finding)
{
    enum { MOST_IN_A_TREE = 50 };
    Words lines = finding_details(arena, finding, true), tree = finding_tree(arena, finding, MOST_IN_A_TREE);
    PUSH_ALL_IN(arena, lines, tree);
    PUSH_ALL_IN(arena, lines, finding_recovery(arena, finding));
    const char *keeping = finding_keeping(arena, finding, false);
    if (keeping)
        PUSH_FORMAT(arena, lines, "To keep the data, %s.", keeping);
    return lines;
}

/* A rebase drops an empty commit, and a squash may drop its message. Each merge keeps a new file. */
static const char *command_that_adds(const LintReport *report, Words lines, const char *subject)
{
    enum { MOST_NAMED = 50 };
    Arena *arena = report->arena;
    if (lines.count > MOST_NAMED && !report->verbose)
        return arena_format(arena, "# lint --verbose prints the command, which names %zu objects",
                            lines.count);
    if (!lines.count)
        return NULL;
    EACH (line, lines)
        *line = quote_for_shell(arena, *line);
    return arena_format(
        arena, "f=" ACCEPTING_FILE "-$(date +%%s); printf '%%s\\n' %s >>$f && git add -f $f%s",
        words_join(arena, &lines, " "),
        equal(report->base, "HEAD") ? "" : arena_format(arena, " && git commit -m '%s' $f", subject));
}

const char *accepted_deed(const LintFindings *found)
{
    return ANY(finding, found->findings, finding->side_effects.count && finding->severity > SEVERITY_NOTE)
               ? "do it"
               : "delete it";
}

const char *accepting_command(const LintReport *report)
{
    return command_that_adds(report, patterns_to_accept(report->arena, report->found),
                             equal(accepted_deed(report->found), "do it") ? "Accept what this does to data"
                                                                          : "Accept the loss of data");
}

const char *unchecked_command(const LintReport *report)
{
    Words trailers = report->allows_unchecked || report->strict
                         ? (Words){0}
                         : patterns_to_leave_unchecked(report->arena, report->found);
    EACH (pattern, trailers)
        *pattern = arena_format(report->arena, UNCHECKED_TRAILER " %s", *pattern);
    return command_that_adds(report, trailers, "Merge without a full check");
}

const char *unchecked_chart_text(const LintFindings *found, const LintRelease *release)
{
    return release->why_unchecked && !has_touched_gap(found, release->owner->self->id, release->cluster->name)
               ? release->why_unchecked
               : NULL;
}

const char *gap_subject(Arena *arena, const Gap *gap)
{
    return arena_format(arena, "%s %s", gap->subject.kind,
                        reference_text(arena, gap->subject.namespace, gap->subject.name));
}

const char *unknown_values_text(Arena *arena, const LintRelease *release)
{
    Words all = {0};
    PUSH_ALL_IN(arena, all, release->unknown_sources);
    PUSH_ALL_IN(arena, all, release->unknown_values);
    return release->chart && all.count ? words_prose(arena, &all, MOST_LISTED) : NULL;
}

bool is_judged_alone(const LintRelease *release)
{
    return release->cluster->is_not_applied && !release->depth;
}

const char *path_from_top(Arena *arena, const LintReport *report, const char *file)
{
    if (!file || equal(file, STANDARD_INPUT_NAME) || after(file, "/dev/") || after(file, "/proc/"))
        return NULL;
    /* A file that a change removes has no real path. */
    const char *real = path_real(arena, file), *here = real || *file == '/' ? NULL : path_real(arena, ".");
    real = real ? real : path_clean(arena, here ? path_join(arena, here, file) : file);
    const char **top = FIND(folder, report->tops, path_below(real, *folder));
    return top ? path_below(real, *top) : file;
}

const char *lint_summary(const LintReport *report)
{
    const LintFindings *found = report->found;
    size_t counts[SEVERITY_ERROR + 1] = {0};
    size_t unchecked = COUNT_IF(release, found->releases, unchecked_chart_text(found, *release));
    EACH (finding, found->findings)
        counts[finding->severity]++;
    Words clusters = {0};
    EACH_POINTER (release, found->releases)
        if (release->cluster->name && !release->cluster->is_not_applied)
            words_add_once(report->arena, &clusters, release->cluster->name);
    Buffer text = {0};
    if (report->base)
        buffer_format(&text, "This change");
    else
        buffer_format(&text, "%zu release%s in %s", found->releases.count,
                      plural((int64_t)found->releases.count), report->origin);
    if (clusters.count > 1)
        buffer_format(&text, " (%zu clusters)", clusters.count);
    for (Severity severity = SEVERITY_ERROR + 1; severity-- > 0;)
        buffer_format(&text, "%s %zu %s%s", severity == SEVERITY_ERROR ? ":" : ",", counts[severity],
                      severity_name(severity), plural((int64_t)counts[severity]));
    if (report->base)
        buffer_format(&text, " since %s", report->base);
    if (found->known)
        buffer_format(&text, ", %zu from before", found->known);
    if (found->silenced)
        buffer_format(&text, ", %zu silenced", found->silenced);
    if (report->base && found->releases.count)
        buffer_format(&text, "; it touches %zu release%s", found->releases.count,
                      plural((int64_t)found->releases.count));
    if (unchecked)
        buffer_format(&text, "; %zu chart%s", unchecked, plural((int64_t)unchecked));
    if (found->gaps.count)
        buffer_format(&text, unchecked ? " and %zu other object%s" : "; %zu object%s", found->gaps.count,
                      plural((int64_t)found->gaps.count));
    buffer_format(&text, unchecked || found->gaps.count ? " not checked." : ".");
    return buffer_finish(&text, report->arena);
}
