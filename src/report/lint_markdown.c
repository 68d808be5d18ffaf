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
}

static bool is_told_apart(const Finding *finding)
{
    return finding->side_effects.count && (finding->severity > SEVERITY_NOTE || finding->is_accepted);
}

/* What several clusters have alike is one row. */
static void print_apps(FILE *out, const LintReport *report)
{
    Arena *arena = report->arena;
    const LintFindings *found = report->found;
    Words told = {0};
    EACH (finding, found->findings) {
        const char *details = is_told_apart(finding) ? words_join(arena, &finding->details, "; ") : NULL;
        const char *text = details ? arena_format(arena, "%s: %s.", finding->message, details) : NULL;
        if (!text || words_contain(&told, text))
            continue;
        fputs(told.count ? "" : "\n| App | What happens | Where |\n|---|---|---|\n", out);
        PUSH_IN(arena, told, text);
        if (told.count > MOST_LOSSES)
            continue;
        Words clusters = {0};
        EACH (other, found->findings)
            if (other->cluster && other->rule == finding->rule && equal(other->message, finding->message))
                words_add_once(arena, &clusters, other->cluster);
        escape_between(out, FOR_MARKDOWN, finding->is_accepted ? "| " : "| **", finding->key,
                       finding->is_accepted ? " | " : "** | ");
        escape_between(out, FOR_MARKDOWN, "", text, " | ");
        escape_between(out, FOR_MARKDOWN, "", words_prose(arena, &clusters, MOST_LISTED), " |\n");
    }
    if (told.count > MOST_LOSSES)
        fprintf(out, "| and %zu more | | |\n", told.count - MOST_LOSSES);
}

static void print_advice(FILE *out, const LintReport *report)
{
    Arena *arena = report->arena;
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
    if (command) {
        fprintf(out, "\nTo %s on purpose, run this and push:\n\n", accepted_deed(report->found));
        escape_between(out, FOR_XML, "<pre>", command, "</pre>\n");
    }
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

/* NULL if the change deletes nothing that it doesn't accept. */
static const char *deletion_headline(const LintReport *report)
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
    if (!all.steps.count)
        return NULL;
    return arena_format(report->arena, "Merging this deletes %s%s.", counted_losses(report->arena, &all),
                        clusters.count > 1 ? arena_format(report->arena, " in %zu clusters", clusters.count)
                                           : "");
}

/* NULL if no app loses its data without a deletion. */
static const char *app_headline(const LintReport *report)
{
    Arena *arena = report->arena;
    Words apps = {0};
    bool is_sure = false, stalls = false;
    EACH (finding, report->found->findings) {
        if (!finding->side_effects.count || finding->severity == SEVERITY_NOTE)
            continue;
        if (finding->side_effects.items[0]->cause == EDIT_REFUSED)
            stalls = true;
        else
            words_add_once(arena, &apps,
                           reference_text(arena, finding->subject.namespace, finding->subject.name));
        is_sure |= finding->severity == SEVERITY_ERROR;
    }
    if (!apps.count)
        return stalls ? "Flux can't apply this merge." : NULL;
    return arena_format(arena, "After this merge, %s %slose%s the use of %s data.",
                        words_prose(arena, &apps, FEW_NAMED), is_sure ? "" : "may ",
                        is_sure && apps.count == 1 ? "s" : "", apps.count == 1 ? "its" : "their");
}

static const char *proof_headline(const LintReport *report, const Losses *losses)
{
    const LintFindings *found = report->found;
    if (account_conclusion(&report->account, false, false) != CONCLUSION_PASSED || report->account.gaps.count)
        return "It could not be checked whether merging this deletes data.";
    if (losses->count)
        return "Merging this deletes only data whose loss is accepted.";
    if (found->hidden.count || found->silenced)
        return "Merging this deletes no data, but for what is silenced.";
    return "Merging this deletes no data.";
}

static void print_headline(FILE *out, const LintReport *report, const Losses *losses)
{
    const char *deletion = deletion_headline(report), *app = app_headline(report);
    const char *first = or_else(deletion, or_else(app, proof_headline(report, losses)));
    bool is_proved = !deletion && !app && !losses->count && !report->account.gaps.count &&
                     report->account.is_complete && !report->found->hidden.count && !report->found->silenced;
    escape_between(out, FOR_MARKDOWN, "### remguard lint\n\n**", first, "**");
    if (deletion && app)
        escape_between(out, FOR_MARKDOWN, " **", app, "**");
    else if (is_proved)
        fprintf(out, " Each app that stays keeps its storage and its generated Secrets%s.",
                ANY(finding, report->found->findings,
                    finding->side_effects.count && finding->side_effects.items[0]->cause != GUARD_REMOVED)
                    ? ", but for the notes below"
                    : "");
    fputc('\n', out);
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
    print_headline(out, report, &losses);
    if (losses.count)
        print_losses(out, report, &losses);
    print_apps(out, report);
    print_advice(out, report);
    print_rows(out, &table, ROW_UNCHECKED_CHANGE, "Changed, and not checked", false);
    if (report->problem)
        fputs("\n" AFTER_A_PROBLEM "\n", out);
    if (unchecked_command(report))
        escape_between(
            out, FOR_XML,
            "\nTo go on, take the step that each row names. To merge unchecked this once, run this and push; "
            "<code>--allow-unchecked</code> would pass every change.\n\n<pre>",
            unchecked_command(report), "</pre>\n");
    print_rows(out, &table, ROW_HIDDEN, "Silenced by this change", false);
    EACH (remark, report->found->remarks)
        escape_between(out, FOR_MARKDOWN, "\nNote: ", *remark, ".\n");
    print_rows(out, &table, ROW_FINDING, "Findings", true);
    print_rows(out, &table, ROW_UNCHECKED, "Also not checked", true);
    escape_between(out, FOR_MARKDOWN, "\n", table.summary, "\n");
}
