#include "verify.h"

static const char *text_of(const cJSON *tree)
{
    return tree ? cJSON_PrintUnformatted(tree) : "null";
}

static bool differs(const cJSON *before, const cJSON *later, const char *path, const Words *settings);

static bool member_differs(const cJSON *before, const cJSON *later, const char *path, const char *key,
                           const Words *settings)
{
    return differs(tree_member(before, key), tree_member(later, key),
                   arena_format(tree_arena(), "%s%s%s", path, *path ? "." : "", key), settings);
}

/* Whether the two trees differ anywhere but in `settings`. */
static bool differs(const cJSON *before, const cJSON *later, const char *path, const Words *settings)
{
    bool leads_to_one =
        ANY(setting, *settings, !*path || (after(*setting, path) && *after(*setting, path) == '.'));
    if (words_contain(settings, path))
        return false;
    if (!leads_to_one || !cJSON_IsObject(later))
        return !equal(text_of(before), text_of(later));
    return ANY_CHILD(member, later, member_differs(before, later, path, member->string, settings)) ||
           ANY_CHILD(member, cJSON_IsObject(before) ? before : NULL,
                     !tree_member(later, member->string) &&
                         member_differs(before, later, path, member->string, settings));
}

static void reject(FixPlan *plan, const char *why)
{
    plan->is_rejected = true;
    plan->why_not = why;
}

/* Rejects the plans that edit a place from which this release is made. */
static void reject_for_change(Fixing *fixing, const LintRelease *release)
{
    Arena *arena = fixing->arena;
    const Release *decoded = release->decoded;
    for (size_t i = 0; i <= decoded->origins.count && release->owned; i++) {
        Site site = site_at(fixing, i ? decoded->origins.items[i - 1].place : decoded->place);
        EACH (plan, fixing->plans)
            EACH (placed, plan->edits)
                if (plan->is_tried && !plan->is_rejected && is_same_site(placed->site, site))
                    reject(
                        plan,
                        plan->finding->release == release
                            ? arena_format(
                                  arena,
                                  "an edit of %s would change more of it than the fix, as through an anchor",
                                  site.file->name)
                            : arena_format(arena, "an edit of %s would also change %s%s%s", site.file->name,
                                           release->key, release->cluster->name ? " in " : "",
                                           or_else(release->cluster->name, "")));
    }
}

/* The findings of each release, which stand together. */
static Map index_findings(Arena *arena, const LintFindings *found)
{
    Map first = {0};
    EACH (finding, found->findings)
        if (finding == found->findings.items || finding[-1].release != finding->release)
            map_put(&first, arena_format(arena, "%p", (const void *)finding->release), finding);
    return first;
}

typedef LIST_OF(const Finding) Findings;

static Findings findings_of(const Map *index, const LintFindings *found, const LintRelease *release)
{
    Findings own = {map_get(index, arena_format(tree_arena(), "%p", (const void *)release)), 0, 0};
    while (own.items && own.items + own.count < found->findings.items + found->findings.count &&
           own.items[own.count].release == release)
        own.count++;
    return own;
}

static bool has_rule(Findings findings, const Rule *rule)
{
    return ANY(finding, findings, finding->rule == rule);
}

static bool verify_decoded(Fixing *fixing, const LintRelease *before, Findings had, const LintRelease *later,
                           Findings has)
{
    Words settings = {0};
    bool ok = true;
    EACH (finding, had) {
        FixPlan *plan = (FixPlan *)fixing_plan_for(fixing, finding);
        if (!plan)
            continue;
        EACH (edit, plan->fix->edits)
            if (!edit->is_unchanged)
                PUSH_IN(tree_arena(), settings, edit->setting);
        bool remains = has_rule(has, finding->rule) ||
                       ANY(left, has, left->advice.fix.edits.count && !has_rule(had, left->rule));
        if (plan->is_tried && remains)
            reject(plan, "a later patch would undo the edit");
        ok &= !(plan->is_tried && remains);
    }
    if (!differs(before->decoded->whole_spec, later->decoded->whole_spec, "", &settings))
        return ok;
    reject_for_change(fixing, before);
    return false;
}

bool verify_edits(Fixing *fixing, Linted later)
{
    const Linted *before = &fixing->before;
    if (!later.set || later.set->releases.count != before->set->releases.count)
        return false;
    SCOPED_MAP had = index_findings(fixing->arena, before->found),
               has = index_findings(fixing->arena, later.found);
    bool ok = later.other_objects_digest == before->other_objects_digest;
    for (size_t i = 0; i < later.set->releases.count; i++) {
        const LintRelease *a = before->set->releases.items[i], *b = later.set->releases.items[i];
        REWIND_AT_END(tree_arena());
        ok &= equal(a->key, b->key) && verify_decoded(fixing, a, findings_of(&had, before->found, a), b,
                                                      findings_of(&has, later.found, b));
    }
    return ok;
}
