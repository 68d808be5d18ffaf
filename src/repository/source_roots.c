/* Where the paths of Flux's objects start, told by the folder from which they lead somewhere. */
#include "survey.h"

/* "./" leads somewhere from everywhere. */
static bool leads_from(Arena *arena, const char *root, const WrittenKustomization *written)
{
    ArenaMark mark = arena_mark(arena);
    bool leads =
        *path_clean(arena, written->path) && path_is_directory(path_join(arena, root, written->path));
    arena_rewind(arena, mark);
    return leads;
}

static bool any_leads_from(Arena *arena, const char *root, const Survey *survey)
{
    return ANY(written, survey->kustomizations, leads_from(arena, root, written));
}

static bool is_flux_system(const WrittenKustomization *written)
{
    return written->instance || equal(written->source_name, "flux-system");
}

static bool has_same_source(const WrittenKustomization *a, const WrittenKustomization *b)
{
    return equal(a->source_kind, b->source_kind) && equal(a->source_name, b->source_name);
}

/* How well a folder fits a source. */
typedef struct {
    const char *folder;
    size_t paths;       /* of the source's, that lead somewhere from it */
    bool holds_its_own; /* one of those is written below it */
} Fit;
typedef LIST_OF(Fit *) Fits;

static Fits fits_of(Arena *arena, const Survey *survey, const WrittenKustomization *first, size_t *paths)
{
    Fits fits = {0};
    Map by_folder = {0};
    EACH (written, survey->kustomizations) {
        const char *ending = arena_format(arena, "/%s", path_clean(arena, written->path));
        if (!has_same_source(written, first) || !ending[1] || strchr(ending, '$'))
            continue;
        ++*paths;
        EACH (folder, survey->folders) {
            if (!ends_with(*folder, ending))
                continue;
            const char *root = arena_slice(arena, *folder, strlen(*folder) - strlen(ending));
            Fit *fit = map_get(&by_folder, root);
            if (!fit && path_below(root, survey->top)) {
                map_put(&by_folder, root, fit = ARENA_NEW(arena, Fit, 1));
                PUSH_IN(arena, fits, fit);
            }
            if (fit)
                *fit =
                    (Fit){root, fit->paths + 1, fit->holds_its_own || path_below(written->file->path, root)};
        }
    }
    map_free(&by_folder);
    return fits;
}

/* NULL if none fits, or several do. One path alone may fit by chance, if the source can be a stranger's. */
static const char *only_fit(Arena *arena, const Survey *survey, const WrittenKustomization *first)
{
    size_t paths = 0;
    Fits fits = fits_of(arena, survey, first, &paths);
    if (!fits.count)
        return NULL;
    const Fit *best = fits.items[0];
    EACH (fit, fits)
        best = (*fit)->paths > best->paths ? *fit : best;
    EACH (fit, fits)
        if (*fit != best && ((*fit)->paths == best->paths ||
                             ((*fit)->holds_its_own && !path_below((*fit)->folder, best->folder) &&
                              !path_below(best->folder, (*fit)->folder))))
            return NULL;
    bool is_ours = is_flux_system(first) || !any_leads_from(arena, survey->top, survey);
    return is_ours || (best->paths > 1 && best->paths == paths) ? best->folder : NULL;
}

void find_source_folders(Arena *arena, const Survey *survey, Checkout *checkout)
{
    Words tried = {0};
    EACH (written, survey->kustomizations) {
        const char *name = path_join(arena, written->source_kind, written->source_name);
        if (!is_one_of(written->source_kind, "OCIRepository Bucket") || words_contain(&tried, name) ||
            assigned_folder(&checkout->source_folders, written->source_kind, written->source_name))
            continue;
        PUSH_IN(arena, tried, name);
        const char *folder = only_fit(arena, survey, written);
        if (folder && !equal(folder, survey->top))
            PUSH_IN(arena, checkout->source_folders, (Assignment){name, folder});
    }
}

const char *root_for(Arena *arena, const Survey *survey, const Checkout *checkout, const char *folder)
{
    const char *top = checkout->git_root, *best = top ? top : folder;
    /* Beside a cluster that starts at the top, another source with a path such as ./app is a stranger's. */
    bool has_cluster_at_top = top && any_leads_from(arena, top, survey);
    long most = 0;
    for (const char *root = folder; !equal(root, top ? top : "/"); root = path_folder(arena, root)) {
        long count = 0;
        EACH (written, survey->kustomizations)
            if (path_below(written->file->path, root) && (is_flux_system(written) || !has_cluster_at_top) &&
                !assigned_folder(&checkout->source_folders, written->source_kind, written->source_name))
                count += leads_from(arena, root, written) - (top && leads_from(arena, top, written));
        best = count > most ? root : best;
        most = GREATER(most, count);
    }
    return best;
}
