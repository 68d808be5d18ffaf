/* The chain of steps as a tree. */
#include "remguard/wording/wording.h"

const char *counted_losses(Arena *arena, const Deletions *deletions)
{
    size_t counts[DATA_CLASS_COUNT] = {0}, retained = 0;
    LossKinds by_hooks = 0;
    EACH_POINTER (step, deletions->steps) {
        by_hooks |= step->effect ? step->effect->kinds : 0;
        retained += step->is_retained && !owned_claims(arena, step->object).count;
        counts[step->holds] += !step->is_retained && step_loses(step);
    }
    Words parts = {0};
    for (DataClass holds = HOLDS_SECRET; holds < DATA_CLASS_COUNT; holds++)
        if (counts[holds])
            PUSH_IN(arena, parts,
                    counts[holds] == 1
                        ? data_class_noun(holds, false)
                        : arena_format(arena, "%zu %s", counts[holds], data_class_noun(holds, true)));
    if (retained)
        PUSH_FORMAT(arena, parts, "%zu claim%s whose data survives", retained, plural((int64_t)retained));
    if (by_hooks)
        PUSH_FORMAT(arena, parts, "the %s that a hook deletes", loss_names(arena, by_hooks));
    if (deletions_remove_cni(deletions))
        PUSH_IN(arena, parts, "the CNI");
    return parts.count ? words_prose(arena, &parts, parts.count) : "what could not be checked";
}

const char *phrase_losses(Arena *arena, const Deletions *deletions, bool has_gaps)
{
    has_gaps |= deletions_may_hide_data(deletions);
    if (!deletions_lose(deletions) && !deletions_remove_cni(deletions))
        return has_gaps ? "may delete data: not all could be checked" : "deletes no data";
    if (is_all_refused(deletions) && !has_gaps && !deletions_remove_cni(deletions))
        return arena_format(arena, "would delete %s, but the cluster refuses that",
                            counted_losses(arena, deletions));
    bool is_sure =
        ANY(step, deletions->steps, (step_loses(*step) || removes_cni(*step)) && is_certain(*step));
    return arena_format(arena, "%s %s%s", is_sure ? "deletes" : "may delete",
                        counted_losses(arena, deletions), has_gaps ? ", and perhaps more" : "");
}

static Words remarks_on(Arena *arena, const Deletion *step)
{
    const Object *object = step->object;
    const KindInfo *kind = object->holding.kind;
    Words remarks = {0};
    if (kind && kind->product)
        PUSH_IN(arena, remarks, kind->product);
    if (object->size && step->holds != HOLDS_CLAIMS)
        PUSH_IN(arena, remarks, object->size);
    if (step->is_accepted && step_matters(step))
        PUSH_IN(arena, remarks, "accepted");
    if (step->is_retained)
        PUSH_IN(arena, remarks, "its volume is retained, so the data survives and the workload starts empty");
    if (step->locked_data.count)
        PUSH_FORMAT(arena, remarks, "generated, and %s was written with it",
                    object_text(arena, step->locked_data.items[0]->id));
    if (step->cause == DELETED_WITH_STORAGE)
        PUSH_IN(arena, remarks, "its volume lives on that storage");
    if (step->cause == DELETED_WITH_SECRET && step->because)
        PUSH_IN(arena, remarks, "it stays, but its copy of the Secret goes");
    if (step->is_refused)
        PUSH_IN(arena, remarks, "refused by the policy");
    if (step->holds == HOLDS_UNKNOWN)
        PUSH_IN(arena, remarks, "not checked: its kind is not known");
    if (removes_cni(step))
        PUSH_IN(arena, remarks, "the CNI");
    EACH (gap, step->gaps)
        if (gap->reason != GAP_RIGHTS && remarks.count < 2)
            PUSH_FORMAT(arena, remarks, "not checked: %s", gap->detail);
    return remarks;
}

const char *described_object(Arena *arena, const Deletion *step)
{
    Words remarks = remarks_on(arena, step);
    const char *name = object_text(arena, step->object->id);
    return remarks.count ? arena_format(arena, "%s (%s)", name, words_join(arena, &remarks, ", ")) : name;
}

/* The sentence above the tree has the conditions of its surest loss. */
static const char *step_text(Arena *arena, const Deletion *step, Conditions surest)
{
    Conditions untold = step->conditions & ~surest & ~(step->because ? step->because->conditions : 0U);
    return arena_format(arena, "%s%s%s",
                        step->effect ? effect_text(arena, step->effect) : described_object(arena, step),
                        is_uninstall(step) ? " is uninstalled" : "", condition_text(arena, untold));
}

typedef struct {
    Conditions surest;
    Arena *arena;
    Words lines;
    size_t most, left_out;
} Drawing;

static void draw(Drawing *drawing, const Steps *all, const char *indent)
{
    Arena *arena = drawing->arena;
    Steps shown = {0}, unchecked = {0};
    /* What is known to be lost comes before what could not be checked. */
    EACH_POINTER (step, *all) {
        if (step->is_ignored || !leads_to_what_matters(step, true))
            continue;
        if (step_loses(step) || step->leads_to.count)
            PUSH_IN(arena, shown, step);
        else
            PUSH_IN(arena, unchecked, step);
    }
    PUSH_ALL_IN(arena, shown, unchecked);
    EACH (step, shown) {
        bool is_last = step == shown.items + shown.count - 1;
        if (drawing->lines.count < drawing->most)
            PUSH_FORMAT(arena, drawing->lines, "%s%s %s", indent, is_last ? "└─" : "├─",
                        step_text(arena, *step, drawing->surest));
        else
            drawing->left_out++;
        draw(drawing, &(*step)->leads_to, arena_format(arena, "%s%s", indent, is_last ? "   " : "│  "));
    }
}

static Words finish_drawing(Drawing *drawing, const Steps *steps)
{
    draw(drawing, steps, "");
    if (drawing->left_out)
        PUSH_FORMAT(drawing->arena, drawing->lines, "and %zu more", drawing->left_out);
    return drawing->lines;
}

Words deletion_tree(Arena *arena, const Deletions *deletions, size_t most)
{
    Drawing drawing = {.surest = deletions_conditions(deletions), .arena = arena, .most = most};
    const Deletion *first = deletions->firsts.items[0];
    bool is_named_above =
        deletions->firsts.count == 1 &&
        (is_uninstall(first) || first->by->kind != OWNER_RELEASE || is_loss_in_place(first));
    return finish_drawing(&drawing, is_named_above ? &first->leads_to : &deletions->firsts);
}

Words step_tree(Arena *arena, const Deletion *first, size_t most)
{
    Drawing drawing = {.arena = arena, .most = most};
    PUSH_IN(arena, drawing.lines, step_text(arena, first, 0));
    return finish_drawing(&drawing, &first->leads_to);
}
