#include "remguard/flux/attempt.h"

#include <stdio.h>

#include "remguard/base/escape.h"
#include "remguard/base/text.h"

RunningAttempt running_attempt(const Release *release)
{
    const Condition *reconciling = release_condition(release, "Reconciling");
    char action[16], timeout[64];
    Duration limit = 0;
    if (!reconciling || !reconciling->is_true || release->deletion_asked ||
        sscanf(reconciling->message.text, "Running '%15[a-z]' action with timeout of %63s", action,
               timeout) != 2 ||
        !is_one_of(action, "install upgrade test") || !duration_parse(timeout, &limit))
        return (RunningAttempt){0};
    bool has_earlier_spec = reconciling->generation < release->generation;
    /* A controller that was killed leaves the condition behind, and its successor takes note of the new spec.
     */
    if (has_earlier_spec && release->status.observed_generation >= release->generation)
        return (RunningAttempt){0};
    return (RunningAttempt){equal(action, "test") ? release->status.last_action : reconciling->message.action,
                            reconciling->changed, reconciling->changed + limit, has_earlier_spec};
}

const char *earlier_spec_text(Arena *arena, RunningAttempt attempt)
{
    return arena_format(
        arena,
        "its running %s keeps the spec from before the last edit, and may still be %s when it "
        "fails, or times out at about %s",
        action_name(attempt.action),
        attempt.action == ACTION_INSTALL ? "uninstalled" : "rolled back or uninstalled",
        time_spoken(attempt.deadline, 0).text);
}

const char *stopping_text(Arena *arena, const Release *release, RunningAttempt attempt)
{
    return arena_format(arena,
                        "run the commands of kubectl remguard explain %s before %s; they restart "
                        "helm-controller if that harms no other release",
                        quote_for_shell(arena, reference_text(arena, release->namespace, release->name)),
                        time_spoken(attempt.deadline, 0).text);
}
