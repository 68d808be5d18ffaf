/* Changed files that no build has read, and that may be applied all the same. */
#include "remguard/change/change.h"

static bool holds_anything(const Comparison *comparison, const char *path)
{
    Arena *arena = comparison->options.runner.arena;
    Manifests documents = {0};
    Error ignored;
    manifests_read(arena, path, &documents, &ignored);
    EACH (document, documents)
        if (object_decode(arena, &comparison->options.resources, document->object) ||
            tree_member(document->object, "resources"))
            return true;
    return false;
}

static const char *name_of_hider(const Comparison *comparison)
{
    Arena *arena = comparison->options.runner.arena;
    EACH (cluster, comparison->later->set.clusters)
        EACH (owner, (*cluster)->inventory.owners)
            if ((*owner)->may_hide_owners && !(*cluster)->is_not_applied && !(*owner)->is_touched)
                return (*owner)->self ? object_text(arena, (*owner)->self->id) : (*cluster)->name;
    return NULL;
}

/* One that a chart renders, and whose path has this file, or NULL. Another cluster may build the file too. */
static const char *name_of_unbuilt_applier(const Comparison *comparison, const char *name)
{
    Arena *arena = comparison->options.runner.arena;
    EACH (release, comparison->earlier->set.releases)
        for (size_t i = 0; (*release)->owner->may_hide_owners && i < (*release)->owner->objects.count; i++) {
            const Object *object = (*release)->owner->objects.items[i];
            const char *folder = path_clean(arena, tree_text(object->tree, "spec.path"));
            folder += *folder == '/';
            if (*folder && path_below(name, folder))
                return object_text(arena, object->id);
        }
    return NULL;
}

static bool is_empty_folder(Arena *arena, const char *path)
{
    return path_is_directory(path) && equal(path_real(arena, path), path) && !folder_names(arena, path).count;
}

void add_unchecked_files(const Comparison *comparison, Gaps *gaps)
{
    Arena *arena = comparison->options.runner.arena;
    const Revision *base = comparison->options.commits->base;
    const char *any_hider = name_of_hider(comparison);
    Words stale = commits_stale_submodules(comparison->options.commits);
    EACH (name, stale)
        PUSH_IN(
            arena, *gaps,
            (Gap){GAP_FILES,
                  "its commit changes, and its work tree is at another; run git submodule update --recursive",
                  {"", "submodule", "", *name},
                  .is_touched = true});
    EACH (path, comparison->options.commits->changed_files) {
        const char *name = path_below(*path, base->checkout->git_root);
        Gap gap = {GAP_FILES, .subject = {"", "file", "", name}, .is_touched = true};
        const char *before = path_join(arena, base->folder, name);
        bool is_built = map_get(&comparison->earlier->repositories.applied_files, *path) ||
                        map_get(&comparison->later->repositories.applied_files, *path);
        const char *hider = is_built ? name_of_unbuilt_applier(comparison, name) : any_hider;
        if (is_empty_folder(arena, before) || (path_is_directory(before) && is_empty_folder(arena, *path))) {
            gap.subject.kind = "submodule";
            gap.detail = "its commit changes, and this clone lacks one of the two; run git submodule update "
                         "--init --recursive --no-recommend-shallow";
        } else if (hider && path_has_extension(*path, "yaml yml") && !strstr(name, "templates/") &&
                   holds_anything(comparison, before)) {
            gap.detail = arena_format(arena,
                                      "it changes, and may be applied through %s, which is not built whole; "
                                      "lint without --base says why",
                                      hider);
        }
        if (gap.detail)
            PUSH_IN(arena, *gaps, gap);
    }
}
