/* The fate of each changed file: who reads it, or what could hide a reader. */
#include "comparison.h"

static bool is_applied(const Comparison *comparison, const char *path)
{
    return map_get(&comparison->earlier->repositories.applied_files, path) ||
           map_get(&comparison->later->repositories.applied_files, path);
}

static bool is_read_by_a_chart(const Comparison *comparison, const char *path)
{
    for (; !equal(path, "/"); path = path_folder(comparison->options.runner.arena, path))
        if (map_get(&comparison->earlier->repositories.chart_files, path) ||
            map_get(&comparison->later->repositories.chart_files, path))
            return true;
    return false;
}

static bool may_be_read(const Comparison *comparison, const char *path)
{
    return repositories_may_read(&comparison->earlier->repositories, path) ||
           repositories_may_read(&comparison->later->repositories, path);
}

bool may_be_read_unbuilt(const Comparison *comparison, const char *path)
{
    Arena *arena = comparison->options.runner.arena;
    return is_read_by_a_chart(comparison, path) ||
           is_in_a_chart(arena, path, comparison->options.commits->git.root) ||
           (!is_applied(comparison, path) && may_be_read(comparison, path));
}

/* Whether the path of a Kustomization that is not built may lead to the file. */
static bool may_apply(Arena *arena, const cJSON *kustomization, const char *name)
{
    const char *folder = path_clean(arena, tree_text(kustomization, "spec.path"));
    folder += *folder == '/';
    return *folder && (strstr(folder, "${") ? after(name, arena_slice(arena, folder, strcspn(folder, "$")))
                                            : path_below(name, folder));
}

/* The name of an owner that may read the file unseen, or NULL. A file that other builds read is laid only to
 * a Kustomization whose path has it, and to one in a chart only if those builds show that it matters. */
static const char *hidden_reader(const Comparison *comparison, const char *name, bool is_read)
{
    Arena *arena = comparison->options.runner.arena;
    EACH (pair, comparison->clusters)
        EACH (change, pair->owners) {
            const Owner *owner = change->before;
            /* A build that the change repairs is compared with an older commit. */
            bool is_repaired = owner->failures.count && change->after && !change->after->may_hide_owners;
            if (!owner->may_hide_owners || is_repaired || pair->earlier->is_not_applied)
                continue;
            if (!is_read || (!owner->files.count && may_apply(arena, owner->manifest, name)))
                return owner->self ? object_text(arena, owner->self->id) : pair->earlier->name;
            EACH (object, owner->objects)
                if (owner->kind == OWNER_RELEASE && comparison->alters_inventory &&
                    may_apply(arena, (*object)->tree, name))
                    return object_text(arena, (*object)->id);
        }
    return NULL;
}

/* The name of a ResourceSet that is not expanded, and that makes a Kustomization which reads the file. */
static const char *unexpanded_reader(const Comparison *comparison, const char *path)
{
    EACH (pair, comparison->clusters)
        EACH (change, pair->owners)
            if (change->before->kind == OWNER_RESOURCE_SET && change->after &&
                !pair->earlier->is_not_applied &&
                (words_contain(&change->before->files, path) || words_contain(&change->after->files, path)))
                return object_text(comparison->options.runner.arena, change->before->self->id);
    return NULL;
}

static bool is_empty_folder(Arena *arena, const char *path)
{
    return path_is_directory(path) && equal(path_real(arena, path), path) && !folder_names(arena, path).count;
}

/* Why the search for builds has passed over a file, or NULL. */
static const char *why_passed_over(const Comparison *comparison, const char *path)
{
    Arena *arena = comparison->options.runner.arena;
    const Commits *commits = comparison->options.commits;
    EACH (gap, comparison->earlier->set.loose_manifests.gaps)
        if (equal(gap->subject.kind, "folder") &&
            path_below(path, checkout_path(arena, commits->base->checkout, gap->subject.name)))
            return arena_format(arena, "it changes in %s: %s", gap->subject.name, gap->detail);
    if (comparison->earlier->repositories.searches.count || !is_named_by_f(&comparison->options, path))
        return NULL;
    Manifests documents = {0};
    manifests_read(arena, path_in_copy(arena, commits->base, path), &documents, IGNORED_ERROR);
    bool needs_build =
        is_one_of(path_base(path), "kustomization.yaml kustomization.yml") ||
        is_in_a_chart(arena, path, commits->git.root) ||
        ANY(document, documents, is_one_of(tree_text(document->object, "kind"), "Kustomization ResourceSet"));
    return needs_build ? "it changes, and is built only if -f names a folder, without --no-build" : NULL;
}

static Fate fate_of(const Comparison *comparison, const char *path, const Words *stale_submodules, Gap *gap)
{
    Arena *arena = comparison->options.runner.arena;
    const Commits *commits = comparison->options.commits;
    const char *name = path_below(path, commits->git.root);
    const char *before = path_in_copy(arena, commits->base, path),
               *now = path_in_copy(arena, commits->merged, path);
    bool is_read = is_applied(comparison, path) || is_read_by_a_chart(comparison, path);
    bool matters = is_read || may_be_read(comparison, path);
    const char *reader = is_read ? NULL : unexpanded_reader(comparison, path);
    reader = matters && !reader ? hidden_reader(comparison, name, is_read) : reader;
    *gap = (Gap){GAP_FILES, .subject = {"", path_is_directory(before) ? "submodule" : "file", "", name},
                 .is_touched = true};
    if (*name == '"')
        gap->detail = "its name has characters that can't be read here";
    else if (words_contain(stale_submodules, name))
        gap->detail =
            "its commit changes, and its work tree is at another; run git submodule update --recursive";
    else if (is_empty_folder(arena, before) || (path_is_directory(before) && is_empty_folder(arena, now)))
        gap->detail = "its commit changes, and this clone lacks one of the two; run git submodule update "
                      "--init --recursive --no-recommend-shallow";
    else if (matters && words_contain(&commits->conflicts, path))
        *gap = (Gap){GAP_CONFLICT,
                     arena_format(arena, "it conflicts with %s; merge or rebase first", commits->base->name),
                     gap->subject, .is_touched = true};
    else if (reader)
        gap->detail = arena_format(arena,
                                   "it changes, and may be applied through %s, which is not built whole; "
                                   "lint without --base says why",
                                   reader);
    else if (!is_read)
        gap->detail = why_passed_over(comparison, path);
    return gap->detail ? HIDDEN_BY_GAP : is_read ? COMPARED : READ_BY_NOTHING;
}

void account_for_files(const Comparison *comparison, Account *account)
{
    Arena *arena = comparison->options.runner.arena;
    Commits *commits = comparison->options.commits;
    Words stale = commits_stale_submodules(commits), paths = {0};
    PUSH_ALL_IN(arena, paths, commits->changed_files);
    EACH (name, stale)
        words_add_once(arena, &paths, path_join(arena, commits->git.root, *name));
    EACH (path, paths) {
        Gap gap;
        PUSH_IN(arena, account->files, (ChangedFile){*path, fate_of(comparison, *path, &stale, &gap)});
        if (gap.detail)
            PUSH_IN(arena, account->gaps, gap);
    }
    account->is_complete = true;
}
