/* Makes the edits of plans, in memory. */
#include "files.h"
#include "remguard/programs/scratch.h"
#include "sites.h"

typedef struct {
    const PlacedEdit *placed;
    FixPlan *plan;
    size_t number;
} DueEdit;
typedef LIST_OF(DueEdit) DueEdits;

static Duration duration_of(const Edit *edit)
{
    Duration duration = 0;
    return ends_with(edit->setting, "timeout") && duration_parse(edit->value, &duration) ? duration : 0;
}

/* From the bottom up, so that the lines of those still to come hold. Of two time-outs the longer stands. */
static int editing_order(const void *first, const void *second)
{
    const DueEdit *a = first, *b = second;
    int order = ORDER(b->placed->site.line, a->placed->site.line);
    order = order ? order : ORDER(duration_of(&a->placed->edit), duration_of(&b->placed->edit));
    return order ? order : ORDER(a->number, b->number);
}

static void add_due_edits(Arena *arena, DueEdits *due, FixPlan *plan)
{
    EACH (placed, plan->edits)
        PUSH_IN(arena, *due, (DueEdit){placed, plan, due->count});
}

static const char *edited(Arena *arena, const char *text, const PlacedEdit *placed)
{
    SCOPED_ARENA parsed = {0};
    const char *result = site_edited(&parsed, text, placed->site.line, &placed->edit, placed->existing_keys);
    if (!result)
        return NULL;
    return equal(result, text) ? text : arena_text(arena, result);
}

static void join_documents(Arena *arena, EditedFile *file)
{
    Buffer text = {0};
    EACH (document, file->documents)
        buffer_add(&text, document->text, strlen(document->text));
    const char *whole = buffer_finish(&text, arena), *copy = NULL;
    file->text = file->why_not || equal(whole, file->original) ? file->original : whole;
    if (file->text != file->original)
        scratch_write(copy = scratch_path(arena, "edited"), file->text);
    if (file->real)
        file_read_from(file->real, copy);
}

void undo_edits(Fixing *fixing)
{
    EACH (file, fixing->files)
        EACH (document, (*file)->documents)
            document->text = document->original;
}

void publish_edits(Fixing *fixing)
{
    EACH (file, fixing->files)
        join_documents(fixing->arena, *file);
}

bool make_edits(Fixing *fixing)
{
    Arena *arena = fixing->arena;
    undo_edits(fixing);
    DueEdits due = {0};
    EACH (plan, fixing->plans)
        if (plan->is_tried)
            add_due_edits(arena, &due, plan);
    SORT(due, editing_order);
    bool ok = true;
    EACH (edit, due) {
        EditedDocument *document = edit->placed->site.document;
        const char *text = edited(arena, document->text, edit->placed);
        document->text = text ? text : document->text;
        if (!text) {
            edit->plan->is_rejected = true;
            edit->plan->why_not = arena_format(arena, "%s sets it in a way that can't be edited",
                                               edit->placed->site.file->name);
            ok = false;
        }
    }
    publish_edits(fixing);
    return ok;
}

DocumentChanges plan_changes(Arena *arena, const FixPlan *plan)
{
    DocumentChanges changes = {0};
    DueEdits due = {0};
    add_due_edits(arena, &due, (FixPlan *)plan);
    SORT(due, editing_order);
    EACH (first, due) {
        Site site = first->placed->site;
        const char *text = site.document->original;
        bool is_done = false;
        EACH (edit, due) {
            bool is_here = edit->placed->site.document == site.document;
            is_done |= is_here && edit < first;
            text = is_here && text && !is_done ? edited(arena, text, edit->placed) : text;
        }
        if (!is_done && text && text != site.document->original)
            PUSH_IN(arena, changes,
                    (DocumentChange){site.file->name, site.document->first_line - 1,
                                     line_diff(arena, site.document->original, text)});
    }
    return changes;
}
