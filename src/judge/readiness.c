/* Whether the selected releases are Ready, and if not, which one the others wait for. */
#include "stages.h"

static bool is_ready(const Case *c)
{
    State state = case_state(c);
    if (state != STATE_SUSPENDED)
        return state == STATE_READY;
    const Condition *ready = release_condition(c->release, "Ready");
    return ready && ready->is_true;
}

static bool is_stuck(const Case *c)
{
    State state = case_state(c);
    return !is_ready(c) && (state == STATE_STALLED || state == STATE_SUSPENDED);
}

static bool holds_up(const Case *c, const bool *walked)
{
    return c && !c->gone && !walked[c->index] && !is_ready(c);
}

static const Case *awaited_by(Assessment *assessment, const Case *c, const bool *walked)
{
    EACH (dependency, c->release->spec.depends_on) {
        const char *key = reference_text(&assessment->memory, dependency->namespace, dependency->name);
        const Case *other = map_get(&assessment->current, key);
        if (holds_up(other, walked))
            return other;
    }
    EACH (child, c->children)
        if ((*child)->selected && holds_up(*child, walked))
            return *child;
    return NULL;
}

static const Case *root_holdup(Assessment *assessment, const Case *c, bool *walked)
{
    for (const Case *next = c; next; next = is_stuck(c) ? NULL : awaited_by(assessment, c, walked)) {
        c = next;
        walked[c->index] = true;
    }
    return c;
}

bool assessment_has_all_names(Assessment *assessment, const char *origin, Error *error)
{
    const Selection *selection = &assessment->terms->selection;
    bool *matched = ARENA_NEW(&assessment->memory, bool, selection->names.count);
    size_t existing = 0;
    EACH (c, assessment->selected)
        if (!(*c)->gone)
            existing += case_matches(*c, selection, matched);
    return selection_is_met(selection, matched, existing, origin, error);
}

Wait assessment_wait(Assessment *assessment)
{
    Error unused;
    Wait wait = {.state = assessment_has_all_names(assessment, "", &unused) ? WAIT_OVER : WAIT_GOES_ON};
    bool *walked = ARENA_NEW(&assessment->memory, bool, assessment->all.count);
    EACH (entry, assessment->selected) {
        const Case *c = *entry;
        wait.ready += !c->gone && is_ready(c);
        if (!holds_up(c, walked) || wait.state == WAIT_HOPELESS)
            continue;
        const Case *root = root_holdup(assessment, c, walked);
        wait.state = is_stuck(root) ? WAIT_HOPELESS : WAIT_GOES_ON;
        if (!wait.holdup || wait.state == WAIT_HOPELESS)
            wait.holdup = root;
    }
    return wait;
}
