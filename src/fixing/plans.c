/* Which fix each release gets, where its edits go, and what is tried when a place is wrong. */
#include "verify.h"

#include <stdlib.h>

static const Fix *chosen_fix(const Fixing *fixing, const Advice *advice)
{
    return fixing->keeps_rollbacks && advice->keeping_rollbacks.edits.count ? &advice->keeping_rollbacks
                                                                            : &advice->fix;
}

static void give_up(FixPlan *plan, const char *why)
{
    plan->edit_site = NOWHERE;
    plan->edits.count = 0;
    plan->why_not = why;
}

static size_t existing_keys(Arena *arena, const LintRelease *release, const char *setting)
{
    Words keys = words_split(arena, setting, ".");
    size_t count = 0;
    for (const cJSON *level = release->decoded->whole_spec;
         count < keys.count && cJSON_IsObject(level = tree_member(level, keys.items[count]));)
        count++;
    return count;
}

/* A setting that is written somewhere can only be changed there. */
static Place place_for(Arena *arena, const FixPlan *plan, const Edit *edit)
{
    const Release *decoded = plan->finding->release->decoded;
    if (release_locates(decoded, edit->setting))
        return release_origin(decoded, edit->setting);
    if (plan->edit_site == AT_ITS_BLOCK)
        return release_origin(decoded, arena_slice(arena, edit->setting, strcspn(edit->setting, ".")));
    return plan->edit_site == AT_ITS_MANIFEST ? release_origin(decoded, "") : plan->finding->place;
}

/* Returns why the plan's edits can't go to its present site, or NULL. */
static const char *place_edits(Fixing *fixing, FixPlan *plan)
{
    Arena *arena = fixing->arena;
    plan->edits = (PlacedEdits){0};
    EACH (edit, plan->fix->edits) {
        bool is_extra = edit->value && ends_with(edit->setting, ".retryInterval");
        if (edit->is_unchanged || (is_extra && plan->edit_site == AT_ITS_CAUSE_WITHOUT_EXTRAS))
            continue;
        Site site = site_at(fixing, place_for(arena, plan, edit));
        if (why_not_editable(arena, site))
            return why_not_editable(arena, site);
        PUSH_IN(arena, plan->edits,
                (PlacedEdit){site, *edit, existing_keys(arena, plan->finding->release, edit->setting)});
    }
    return NULL;
}

static bool are_the_same(PlacedEdits a, PlacedEdits b)
{
    for (size_t i = 0; i < a.count && a.count == b.count; i++)
        if (!is_same_site(a.items[i].site, b.items[i].site))
            return false;
    return a.count == b.count;
}

/* Moves the plan to the next site that can be edited and differs from the site that just failed. */
static void settle(Fixing *fixing, FixPlan *plan)
{
    PlacedEdits failed = plan->edits;
    for (; plan->edit_site < NOWHERE; plan->edit_site++) {
        const char *why = place_edits(fixing, plan);
        if (!why && !are_the_same(failed, plan->edits))
            return;
        plan->why_not = plan->why_not ? plan->why_not : why;
    }
    give_up(plan, plan->why_not);
}

static void add_plan(Fixing *fixing, const Finding *finding)
{
    FixPlan plan = {.finding = finding, .fix = chosen_fix(fixing, &finding->advice)};
    if (!finding->release->owned)
        give_up(&plan, "it comes from a chart's template");
    else if (fixing->keeps_rollbacks && finding->advice.retries && plan.fix == &finding->advice.fix)
        give_up(&plan, "its chart loses data in a rollback");
    else
        settle(fixing, &plan);
    PUSH_IN(fixing->arena, fixing->plans, plan);
}

static bool raises_timeouts(const Finding *finding)
{
    return ends_with(finding->advice.fix.edits.items[0].setting, "timeout");
}

/* The fix that ends remediation settles all findings about a release's policy, so that finding leads. */
static const Finding *leading_finding(const LintFindings *found, const Finding *finding)
{
    const Finding *first = finding, *end = found->findings.items + found->findings.count;
    while (first > found->findings.items && first[-1].release == finding->release)
        first--;
    for (; !raises_timeouts(finding) && first < end && first->release == finding->release; first++)
        if (first->advice.ends_remediation && first->advice.fix.edits.count)
            return first;
    return finding;
}

static int by_finding(const void *finding, const void *plan)
{
    return ORDER((const Finding *)finding, ((const FixPlan *)plan)->finding);
}

const FixPlan *fixing_plan_for(const Fixing *fixing, const Finding *finding)
{
    const Finding *leading =
        finding->advice.fix.edits.count ? leading_finding(fixing->before.found, finding) : NULL;
    if (!leading || !fixing->plans.count)
        return NULL;
    return bsearch(leading, fixing->plans.items, fixing->plans.count, sizeof(FixPlan), by_finding);
}

/* Tries the plans before `end` that have a site. */
static bool try_plans(Fixing *fixing, size_t end)
{
    for (size_t i = 0; i < fixing->plans.count; i++)
        fixing->plans.items[i].is_tried = i < end && fixing->plans.items[i].edit_site != NOWHERE;
    if (!make_edits(fixing))
        return false;
    return verify_edits(fixing, fixing_changes_anything(fixing) ? fixing->relint.run(fixing->relint.context)
                                                                : fixing->before);
}

static bool any_is_rejected(const Fixing *fixing)
{
    return ANY(plan, fixing->plans, plan->is_rejected);
}

static bool share_a_site(const FixPlan *a, const FixPlan *b)
{
    return ANY(here, a->edits, ANY(there, b->edits, is_same_site(here->site, there->site)));
}

/* A failed build doesn't say whose edit broke it, so the first guilty plan is found by halving. */
static void reject_by_halving(Fixing *fixing)
{
    size_t sound = 0, broken = fixing->plans.count;
    while (sound + 1 < broken && !any_is_rejected(fixing)) {
        size_t middle = sound + (broken - sound) / 2;
        *(try_plans(fixing, middle) ? &sound : &broken) = middle;
    }
    if (any_is_rejected(fixing))
        return;
    /* Some plan must give way each round, even if the builds are at odds with themselves. */
    FixPlan *first = &fixing->plans.items[broken - 1];
    EACH (plan, fixing->plans)
        first = first->edit_site == NOWHERE ? plan : first;
    EACH (plan, fixing->plans) {
        plan->is_rejected = plan == first || share_a_site(plan, first);
        if (plan->is_rejected)
            plan->why_not = "the edit would break a build, or change another object";
    }
}

void fixing_plan(Fixing *fixing)
{
    const LintFindings *found = fixing->before.found;
    EACH (finding, found->findings)
        if (finding->advice.fix.edits.count && leading_finding(found, finding) == finding)
            add_plan(fixing, finding);
    while (!try_plans(fixing, fixing->plans.count) && ANY(plan, fixing->plans, plan->edit_site != NOWHERE)) {
        if (!any_is_rejected(fixing))
            reject_by_halving(fixing);
        EACH (plan, fixing->plans) {
            if (plan->is_rejected && plan->edit_site != NOWHERE) {
                plan->edit_site++;
                settle(fixing, plan);
            }
            plan->is_rejected = false;
        }
    }
}
