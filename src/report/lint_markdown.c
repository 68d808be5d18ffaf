/* What the reviewers of a pull request see: the loss first, and the rest folded. */
#include "remguard/base/escape.h"
#include "remguard/report/lint_report.h"

/* A comment on GitHub holds 65,536 characters. */
enum { MOST_LOSSES = 60, MOST_ROWS = 15 };

typedef struct {
    const char *object, *why;
    Words clusters;
    bool is_accepted;
} Loss;
typedef LIST_OF(Loss *) Losses;

static const char *why_lost(Arena *arena, const Deletion *step)
{
    const Deletion *first = first_step_of(step);
    const char *cause = first->cause == DELETED_FOR_NEW_TARGET
                            ? arena_format(arena, "%s: %s", object_text(arena, first->object->id),
                                           uninstall_cause_text(arena, first))
                            : step_cause_text(arena, first);
    const char *way =
        step->because && step->because != first
            ? arena_format(arena, "It goes with %s. ", object_text(arena, step->because->object->id))
            : "";
    bool is_said = first->cause == DELETED_IN_A_MOVE && first->object->owner->kind == OWNER_KUSTOMIZATION;
    return arena_format(arena, "%s%s%s.", way, cause,
                        condition_text(arena, step->conditions & ~(is_said ? IN_A_RACE : 0U)));
}

/* What several clusters lose alike is one row, and what is accepted comes last. */
static Losses losses_of(const LintReport *report)
{
    Arena *arena = report->arena;
    Losses all = {0};
    SCOPED_MAP by_text = {0};
    for (int is_accepted = 0; is_accepted < 2; is_accepted++) {
        EACH (deletion, report->found->deletions) {
            const Deletion *step = deletion->step;
            if (!step_matters(step) || step->is_ignored || step->is_accepted != is_accepted ||
                !deletion->step->is_reported)
                continue;
            Loss new_loss = {step->effect ? effect_text(arena, step->effect) : described_object(arena, step),
                             why_lost(arena, step),
                             {0},
                             is_accepted};
            const char *key = arena_format(arena, "%s\n%s", new_loss.object, new_loss.why);
            Loss *loss = map_entry(arena, &by_text, key, sizeof *loss);
            if (!loss->object) {
                *loss = new_loss;
                PUSH_IN(arena, all, loss);
            }
            if (deletion->cluster)
                words_add_once(arena, &loss->clusters, deletion->cluster);
        }
    }
    return all;
}

static void print_losses(FILE *out, const LintReport *report, const Losses *losses)
{
    Arena *arena = report->arena;
    fputs("\n| Deleted | Why | Where |\n|---|---|---|\n", out);
    for (size_t i = 0; i < LESSER(losses->count, MOST_LOSSES); i++) {
        const Loss *loss = losses->items[i];
        escape_between(out, FOR_MARKDOWN, loss->is_accepted ? "| " : "| **", loss->object,
                       loss->is_accepted ? " | " : "** | ");
        escape_between(out, FOR_MARKDOWN, "", loss->why, " | ");
        escape_between(out, FOR_MARKDOWN, "", words_prose(arena, &loss->clusters, MOST_LISTED), " |\n");
    }
    if (losses->count > MOST_LOSSES)
        fprintf(out, "| and %zu more | | |\n", losses->count - MOST_LOSSES);
    Words keepings = {0};
    bool are_several = COUNT_IF(finding, report->found->findings, finding_keeping(arena, finding, false)) > 1;
    EACH (finding, report->found->findings) {
        const char *keeping = finding_keeping(arena, finding, are_several);
        if (keeping && keepings.count < MOST_LISTED)
            words_add_once(arena, &keepings, keeping);
    }
    EACH (keeping, keepings)
        escape_between(out, FOR_MARKDOWN, "\nTo keep the data, ", *keeping, ".\n");
    const char *command = accepting_command(report);
    if (command)
        escape_between(out, FOR_XML, "\nTo delete it on purpose, run this and push:\n\n<pre>", command,
                       "</pre>\n");
}

static void print_rows(FILE *out, const RowReport *table, RowGroup group, const char *title, bool is_folded)
{
    SCOPED_ARENA arena = {0};
    RowReport some = {.rows =
                          FILTER(&arena, row, table->rows, row->sort == group && row->level > LEVEL_PASS)};
    if (some.rows.count) {
        fprintf(out, is_folded ? "\n<details><summary>%s (%zu)</summary>\n" : "\n**%s (%zu)**\n", title,
                some.rows.count);
        rows_markdown_table(out, &some, MOST_ROWS);
        fputs(is_folded ? "\n</details>\n" : "", out);
    }
}

static const char *headline(const LintReport *report, const Losses *losses)
{
    Deletions all = {0};
    Words clusters = {0};
    SCOPED_MAP counted = {0};
    EACH (deletion, report->found->deletions) {
        const Deletion *step = deletion->step;
        if (!step->is_reported || step->is_accepted || !step_matters(step))
            continue;
        if (map_add(&counted, step->object->key))
            PUSH_IN(report->arena, all.steps, (Deletion *)step);
        words_add_once(report->arena, &clusters, or_else(deletion->cluster, ""));
    }
    if (all.steps.count)
        return arena_format(
            report->arena, "Merging this deletes %s%s.", counted_losses(report->arena, &all),
            clusters.count > 1 ? arena_format(report->arena, " in %zu clusters", clusters.count) : "");
    if (account_conclusion(&report->account, false, false) != CONCLUSION_PASSED)
        return "It could not be checked whether merging this deletes data.";
    return losses->count ? "Merging this deletes only data whose loss is accepted."
           : report->found->hidden.count || report->found->silenced
               ? "Merging this deletes no data, but for what is silenced."
               : "Merging this deletes no data.";
}

void lint_report_markdown(const Screen *screen, const LintReport *report)
{
    FILE *out = screen->file;
    RowReport table = rows_of_lint(report);
    if (!report->base) {
        rows_markdown(screen, &table);
        return;
    }
    table = rows_merged(report->arena, &table);
    Losses losses = losses_of(report);
    escape_between(out, FOR_MARKDOWN, "### remguard lint\n\n**", headline(report, &losses), "**\n");
    if (losses.count)
        print_losses(out, report, &losses);
    print_rows(out, &table, ROW_UNCHECKED_CHANGE, "Changed, and not checked", false);
    if (ANY(gap, report->found->gaps, gap->is_touched) && !report->allows_unchecked)
        fputs("\nTo go on, take the step that each row names. To merge unchecked, add `--allow-unchecked`.\n",
              out);
    print_rows(out, &table, ROW_HIDDEN, "Silenced by this change", false);
    EACH (remark, report->found->remarks)
        escape_between(out, FOR_MARKDOWN, "\nNote: ", *remark, ".\n");
    print_rows(out, &table, ROW_FINDING, "Findings", true);
    print_rows(out, &table, ROW_UNCHECKED, "Also not checked", true);
    escape_between(out, FOR_MARKDOWN, "\n", table.summary, "\n");
}
