/* Losses and gaps that the author of a change has accepted, each by its name. */
#include <fnmatch.h>

#include "checks.h"

/* `has_matched` is optional, and has an entry for each pattern. */
static bool is_named(const char *text, const Words *patterns, bool *has_matched)
{
    bool is_any = false;
    EACH (pattern, *patterns) {
        bool matches = fnmatch(*pattern, text, 0) == 0;
        is_any |= matches;
        if (has_matched)
            has_matched[pattern - patterns->items] |= matches;
    }
    return is_any;
}

static void mark_step(Arena *arena, Deletion *step, const LintChoices *choices, bool *has_matched)
{
    const char *text = object_text(arena, step->object->id);
    step->is_accepted |=
        is_named(text, &choices->accepted, leads_to_what_matters(step, true) ? has_matched : NULL);
    step->is_accepted |= step->gaps.count && !step_loses(step) && is_named(text, &choices->unchecked, NULL);
    const Owner *owner = is_uninstall(step) ? step->object->as_owner : step->by;
    step->is_ignored = (step->because && step->because->is_ignored) ||
                       (owner && owner->kind == OWNER_RELEASE &&
                        is_ignored(arena, later_release_of(owner), rule_named("change-uninstalls"), choices));
    step->is_accepted |= step->is_ignored;
    EACH (next, step->leads_to)
        mark_step(arena, *next, choices, has_matched);
}

void mark_accepted(Arena *arena, LintFindings *found, const ClusterChanges *changes,
                   const LintChoices *choices)
{
    bool *has_matched = ARENA_NEW(arena, bool, choices->accepted.count);
    EACH (change, *changes) {
        EACH (step, change->firsts)
            mark_step(arena, *step, choices, has_matched);
        EACH (effect, change->side_effects)
            (*effect)->is_accepted =
                is_named(object_text(arena, (*effect)->object->id), &choices->accepted, has_matched);
    }
    EACH (pattern, choices->accepted)
        if (!has_matched[pattern - choices->accepted.items])
            words_add_once(
                arena, &found->remarks,
                arena_format(arena, "%s is accepted, but the change deletes nothing of that name", *pattern));
}

void mark_accepted_gaps(Arena *arena, LintFindings *found, const LintChoices *choices)
{
    bool *has_matched = ARENA_NEW(arena, bool, choices->unchecked.count);
    EACH (gap, found->gaps)
        gap->is_accepted =
            gap->is_touched && is_named(object_text(arena, gap->subject), &choices->unchecked, has_matched);
    EACH (deletion, found->deletions)
        if (deletion->step->gaps.count)
            is_named(object_text(arena, deletion->step->object->id), &choices->unchecked, has_matched);
    EACH (pattern, choices->unchecked)
        words_add_once(arena, &found->remarks,
                       arena_format(arena,
                                    has_matched[pattern - choices->unchecked.items]
                                        ? "%s passes unchecked, as the change asks"
                                        : "%s may pass unchecked, but nothing of that name needs to",
                                    *pattern));
}

static const char *as_pattern(Arena *arena, const char *text)
{
    Buffer pattern = {0};
    for (; *text; text++)
        buffer_format(&pattern, strchr("*?[\\", *text) ? "\\%c" : "%c", *text);
    return buffer_finish(&pattern, arena);
}

static void add_pattern(Arena *arena, ObjectId id, Map *seen, Words *patterns)
{
    const char *pattern = as_pattern(arena, object_text(arena, id));
    if (map_add(seen, pattern))
        PUSH_IN(arena, *patterns, pattern);
}

Words patterns_to_accept(Arena *arena, const LintFindings *found)
{
    Words names = {0};
    SCOPED_MAP seen = {0};
    EACH (finding, found->findings) {
        if (!finding_fails(finding, SEVERITY_WARNING))
            continue;
        EACH (step, finding->deletions.steps)
            if (finding->is_of_merge && step_matters(*step))
                add_pattern(arena, (*step)->object->id, &seen, &names);
        EACH (effect, finding->side_effects)
            add_pattern(arena, (*effect)->object->id, &seen, &names);
    }
    return names;
}

Words patterns_to_leave_unchecked(Arena *arena, const LintFindings *found)
{
    Words names = {0};
    SCOPED_MAP seen = {0};
    EACH (gap, found->gaps)
        if (gap->is_touched && !gap->is_accepted && gap->reason != GAP_INPUT && gap->reason != GAP_PROGRAM)
            add_pattern(arena, gap->subject, &seen, &names);
    return names;
}
