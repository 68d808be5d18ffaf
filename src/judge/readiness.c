/* Whether the selected releases are Ready, and if not, which one the others wait for. */
#include "stages.h"

static bool is_ready(const ReleaseResult *result)
{
    State state = result->state;
    if (state != STATE_SUSPENDED)
        return state == STATE_READY;
    const Condition *ready = release_condition(result->release, "Ready");
    return ready && ready->is_true;
}

static bool is_stuck(const ReleaseResult *result)
{
    State state = result->state;
    return !is_ready(result) && (state == STATE_STALLED || state == STATE_SUSPENDED);
}

static bool is_blocking(const ReleaseResult *result, const bool *walked)
{
    return result && !result->gone && !walked[result->index] && !is_ready(result);
}

static const ReleaseResult *awaited_by(Assessment *assessment, const ReleaseResult *result,
                                       const bool *walked)
{
    EACH (dependency, result->release->spec.depends_on) {
        const char *key = reference_text(&assessment->arena, dependency->namespace, dependency->name);
        const ReleaseResult *other = assessment_find(assessment, key);
        if (is_blocking(other, walked))
            return other;
    }
    EACH (child, result->children)
        if ((*child)->selected && is_blocking(*child, walked))
            return *child;
    return NULL;
}

static const ReleaseResult *root_blocker(Assessment *assessment, const ReleaseResult *result, bool *walked)
{
    for (const ReleaseResult *next = result; next;
         next = is_stuck(result) ? NULL : awaited_by(assessment, result, walked)) {
        result = next;
        walked[result->index] = true;
    }
    return result;
}

static bool has_all_names(Assessment *assessment, const char *origin, Error *error)
{
    const Selection *selection = &assessment->criteria->selection;
    bool *matched = ARENA_NEW(&assessment->arena, bool, selection->names.count);
    size_t existing = COUNT_IF(result, assessment->selected,
                               !(*result)->gone && result_matches(*result, selection, matched));
    return selection_is_met(selection, matched, existing, origin, error);
}

static void describe_blocker(const ReleaseResult *blocker, Error *reason)
{
    const Condition *ready = release_condition(blocker->release, "Ready");
    error_set(reason, NULL, "%s is %s%s%s", blocker->history->key, state_name(blocker->state),
              ready ? ": " : "", ready ? ready->message.text : "");
}

Wait assessment_wait(Assessment *assessment, const char *origin)
{
    Wait wait = {0};
    wait.state = has_all_names(assessment, origin, &wait.reason) ? WAIT_OVER : WAIT_GOES_ON;
    bool *walked = ARENA_NEW(&assessment->arena, bool, assessment->all.count);
    const ReleaseResult *blocker = NULL;
    EACH_POINTER (result, assessment->selected) {
        wait.existing += !result->gone;
        wait.ready += !result->gone && is_ready(result);
        if (!is_blocking(result, walked) || wait.state == WAIT_HOPELESS)
            continue;
        const ReleaseResult *root = root_blocker(assessment, result, walked);
        wait.state = is_stuck(root) ? WAIT_HOPELESS : WAIT_GOES_ON;
        if (!blocker || wait.state == WAIT_HOPELESS)
            blocker = root;
    }
    if (blocker)
        describe_blocker(blocker, &wait.reason);
    return wait;
}
