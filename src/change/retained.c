/* A volume keeps the reclaim policy that its class had when it was made. So a class retains a claim's data
 * only if it has done so in each commit that has the claim. And a static volume is a claim's only if it was
 * there first, or is named. */
#include "comparison.h"

enum { MOST_COMMITS = 20 };

/* One walk through the history, along the commits that change such a line. */
typedef struct {
    const char *lines;
    bool is_in_own_file; /* of the claim; otherwise in all that its class or volume comes from */
} Walk;
static const Walk walks[] = {{"Retain|Delete|[Dd]efault.?([Ss]torage)?[Cc]lass", false},
                             {"[Ss]torageClass", true}};

typedef struct {
    const char *cluster;
    Deletion *step;
    bool is_by_class;
} Watched;
typedef LIST_OF(Watched) WatchedSteps;

static const Object *same_in(const Inventory *inventory, const Object *object)
{
    Object *const *stored = FIND(each, inventory->stored, equal((*each)->key, object->key));
    return stored ? *stored : inventory_find(inventory, object->key);
}

static void doubt(Change *change, Deletion *step, const char *why)
{
    Arena *arena = change->commits.git.runner.arena;
    step->is_retained = false;
    words_add_once(arena, &change->remarks,
                   arena_format(arena, "%s may be lost though it seems to be retained: %s",
                                object_text(arena, step->object->id), why));
}

/* Why the claim of an older revision may have got a volume that is not retained, or NULL. */
static const char *why_not_retained(Arena *arena, const Object *backing, const char *commit)
{
    if (!backing)
        return arena_format(arena, "the claim was there at %.12s, before that class or volume was", commit);
    return is_a_class(backing) && !(backing->marks & MARK_RETAINS)
               ? arena_format(
                     arena, "a volume keeps the policy that it was made with, and %s didn't retain at %.12s",
                     object_text(arena, backing->id), commit)
               : NULL;
}

/* Returns whether older commits matter too, and then adds the files to search. */
static bool is_still_open(Change *change, const Comparison *comparison, const Walk *walk, Watched *watched,
                          Words *files)
{
    Arena *arena = comparison->options.runner.arena;
    const Commits *commits = comparison->options.commits;
    const BuiltCluster *cluster = earlier_cluster(comparison, watched->cluster);
    const Object *then = cluster ? same_in(&cluster->inventory, watched->step->object) : NULL;
    if (!then || then->volume)
        return false;
    const Object *backing = inventory_backing(arena, &cluster->inventory, then);
    const char *why = commits->is_older ? why_not_retained(arena, backing, commits->base->commit) : NULL;
    if (why)
        doubt(change, watched->step, why);
    if (why || !backing)
        return false;
    watched->is_by_class = is_a_class(backing);
    if (walk->is_in_own_file)
        add_file_of(arena, cluster, then, files);
    else
        add_files_of(arena, cluster, backing, files);
    return true;
}

static void walk_history(Change *change, const Comparison *at_base, const Walk *walk)
{
    Commits *commits = at_base->options.commits;
    Arena *arena = at_base->options.runner.arena;
    WatchedSteps watched = {0};
    Words files = {0};
    EACH (cluster, change->deletions)
        EACH_OF (step, deletions_from(arena, &cluster->firsts, true).steps)
            if ((*step)->is_retained)
                PUSH_IN(arena, watched, (Watched){cluster->cluster, *step, false});
    REMOVE_IF(each, watched, !is_still_open(change, at_base, walk, each, &files));
    const char *why = "more than 20 commits may have changed that class";
    for (size_t i = 0; watched.count && files.count && i < MOST_COMMITS; i++) {
        const char *edit = last_commit_with_line(commits, walk->lines, &files);
        const char *commit = git_parent(&commits->git, edit);
        if (!commit && !(edit && is_history_cut_at(commits, edit)))
            return;
        Comparison *older = comparison_with_older(change, at_base, commit);
        if (!older) {
            why = commit ? "an earlier commit can't be read"
                         : "this clone is too shallow to show since when; run git fetch --unshallow";
            break;
        }
        commits = older->options.commits;
        REMOVE_IF(each, watched, !is_still_open(change, older, walk, each, &files));
        comparison_drop_older(older);
    }
    /* A volume's own policy can be changed, so only the history that is at hand counts against it. */
    EACH (each, watched)
        if (each->is_by_class && files.count)
            doubt(change, each->step, why);
}

void check_retaining_classes(Change *change, const Comparison *at_base)
{
    EACH_ROW (walk, walks)
        walk_history(change, at_base, walk);
}
