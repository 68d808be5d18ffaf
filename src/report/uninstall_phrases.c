/* The wording of uninstalls. */
#include "remguard/base/text.h"
#include "remguard/report/report.h"
#include "remguard/wording/wording.h"

const char *phrase_uninstall_reason(Arena *arena, const Uninstall *uninstall)
{
    switch (uninstall->reason) {
    case UNINSTALL_DELETED:
        return "its HelmRelease was deleted";
    case UNINSTALL_TARGET_CHANGED:
        return target_change_text(uninstall->changed);
    case UNINSTALL_PARENT_TEARDOWN:
        return arena_format(arena, "%s was torn down", uninstall->ancestor);
    case UNINSTALL_REMEDIATION:
        return "its own action failed";
    case UNINSTALL_UNKNOWN:
    case UNINSTALL_REASON_COUNT:
        break;
    }
    return "nothing shows why";
}

/* `which` stands between the verb and the time, as in " twice, last". */
static const char *describe(Arena *arena, const Uninstall *uninstall, const char *which, Time now)
{
    const char *when =
        now && uninstall->time ? arena_format(arena, " at %s", time_spoken(uninstall->time, now).text) : "";
    const char *end = uninstall->outcome == OUTCOME_FAILED ? "; the uninstall failed" : "";
    const char *verb = uninstall->outcome == OUTCOME_SUCCEEDED ? "uninstalled" : "began to be uninstalled";
    if (uninstall->ancestor)
        return arena_format(arena, "deleted%s%s by the teardown of %s%s", which, when,
                            phrase_relative(uninstall->of, uninstall->ancestor), end);
    if (uninstall->reason == UNINSTALL_UNKNOWN)
        return arena_format(arena, "%s%s%s for no known reason, perhaps by hand", verb, which, when);
    return arena_format(arena, "%s%s%s because %s%s", verb, which, when,
                        phrase_uninstall_reason(arena, uninstall), end);
}

const char *phrase_uninstall(Arena *arena, const Uninstall *uninstall, Time now)
{
    return describe(arena, uninstall, "", now);
}

const char *phrase_reinstall(const ReleaseResult *result, const Uninstall *uninstall)
{
    if (!uninstall->reinstalled)
        return "";
    const Condition *released = result->gone ? NULL : release_condition(result->release, "Released");
    bool is_last = uninstall == &LAST(result->uninstalls);
    return is_last && released && equal(released->reason, "InstallFailed") && !result->left_installed
               ? ", and the next install failed"
               : ", and installed again";
}

bool uninstall_is_news(const Uninstall *uninstall, const Criteria *criteria)
{
    switch (uninstall->reason) {
    case UNINSTALL_REMEDIATION:
        return !uninstall->of->selected;
    case UNINSTALL_DELETED:
        return uninstall->reinstalled || uninstall->outcome == OUTCOME_FAILED || criteria->selection.deleted;
    case UNINSTALL_UNKNOWN:
        return uninstall->reinstalled;
    case UNINSTALL_TARGET_CHANGED:
    case UNINSTALL_PARENT_TEARDOWN:
    case UNINSTALL_REASON_COUNT:
        break;
    }
    return true;
}

/* Without this, the reason of the last would pass for that of all. */
static const char *earlier_reasons(const Report *report, const ReleaseResult *result, const Uninstall *last)
{
    Arena *arena = report->arena;
    Words reasons = {0};
    bool is_told[UNINSTALL_REASON_COUNT] = {false};
    is_told[last->reason] = true;
    EACH (uninstall, result->uninstalls) {
        if (is_told[uninstall->reason] || !uninstall_is_news(uninstall, report->assessment->criteria))
            continue;
        is_told[uninstall->reason] = true;
        PUSH_IN(arena, reasons,
                uninstall->reason == UNINSTALL_UNKNOWN
                    ? "for no known reason"
                    : arena_format(arena, "because %s", phrase_uninstall_reason(arena, uninstall)));
    }
    return reasons.count ? arena_format(arena, "; earlier %s", words_prose(arena, &reasons, reasons.count))
                         : "";
}

const char *phrase_uninstalls(const Report *report, const ReleaseResult *result)
{
    Arena *arena = report->arena;
    const Criteria *criteria = report->assessment->criteria;
    const Uninstall *failing = result_failing_uninstall(result, criteria), *last = NULL;
    bool by_ancestor = failing && failing->ancestor;
    int64_t count = 0;
    EACH (uninstall, result->uninstalls) {
        if (by_ancestor ? !uninstall->ancestor : !uninstall_is_news(uninstall, criteria))
            continue;
        last = uninstall;
        count++;
    }
    if (!last || !result->stands_for_name)
        return NULL;
    const char *bound = count >= MOST_UNINSTALLS_LISTED ? " at least" : "";
    const char *which =
        count > 1 ? arena_format(arena, "%s %s, last", bound, phrase_times(arena, count)) : "";
    const char *text = describe(arena, last, which, report->now);
    if (by_ancestor)
        return arena_format(arena, "%s, %s now", text, state_name(result->state));
    return arena_format(arena, "%s%s%s", text, phrase_reinstall(result, last),
                        earlier_reasons(report, result, last));
}

const char *phrase_headline(const Report *report, const ReleaseResult *result)
{
    return result->verdict == VERDICT_CLEAN ? phrase_uninstalls(report, result) : NULL;
}

const char *phrase_deleted_descendants(Arena *arena, const ReleaseResult *result)
{
    if (!result->deleted_descendants.count)
        return NULL;
    return arena_format(arena, "deleted with it: %s",
                        words_prose(arena, &result->deleted_descendants, MOST_LISTED));
}
