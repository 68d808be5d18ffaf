/* Helm drops the nulls among a chart's default values from 4.2 on, and keeps their keys before. Where the
 * user's helm and the controller's differ in that, a template that can tell has a gap. */
#include <stdlib.h>

#include "locate.h"
#include "remguard/programs/cache.h"

typedef struct {
    Arena *arena;
    const Templates *templates;
    NullDefaults *nulls;
} Finder;

static bool holds_only_nulls(const cJSON *node)
{
    return cJSON_IsNull(node) ||
           (cJSON_IsObject(node) && node->child && !ANY_CHILD(child, node, !holds_only_nulls(child)));
}

/* A null below a subchart's name erases that chart's default, unless it is dropped first. */
static bool erases_default(const Finder *finder, const char *path)
{
    const char *dot = strchr(path, '.');
    EACH (file, finder->templates->defaults) {
        const cJSON *erased = dot && *file->subchart ? tree_at(file->values, dot + 1) : NULL;
        if (erased && !cJSON_IsNull(erased))
            return true;
    }
    return false;
}

/* `given` is what the release sets in place of `defaults`. */
static void find_nulls(const Finder *finder, const cJSON *defaults, const cJSON *given, const char *path)
{
    Arena *arena = finder->arena;
    EACH_CHILD (child, cJSON_IsObject(defaults) ? defaults : NULL) {
        const cJSON *own = tree_member(given, child->string);
        if (!(cJSON_IsNull(child) || cJSON_IsObject(child)) ||
            (own && !cJSON_IsNull(own) && !cJSON_IsObject(own)))
            continue;
        const char *below = arena_format(arena, "%s%s%s", path, *path ? "." : "", child->string);
        if (holds_only_nulls(child) && !tree_first_child(own))
            PUSH_IN(arena, *finder->nulls,
                    (NullDefault){below, path, child->string,
                                  cJSON_IsObject(child)           ? NULL_FILLS_MAP
                                  : erases_default(finder, below) ? NULL_ERASES_DEFAULT
                                                                  : NULL_ADDS_KEY});
        find_nulls(finder, child, own, below);
    }
}

static bool local_helm_drops_nulls(Renderer *renderer)
{
    const Repositories *repositories = renderer->repositories;
    const char *version = program_version(
        &repositories->runner,
        repositories->commits ? repositories->commits->builds : &renderer->program_versions, "helm");
    char *rest = NULL;
    long major = strtol(or_else(after(or_else(version, ""), "v"), ""), &rest, 10);
    return major > 4 || (major == 4 && *rest == '.' && strtol(rest + 1, NULL, 10) >= 2);
}

void add_doubts_of_nulls(Renderer *renderer, const LintRelease *release, Chart *chart, const cJSON *values)
{
    SCOPED_ARENA arena = {0};
    const Templates *templates = release->templates;
    bool drops = !controller_lacks(&release->cluster->controller, DROPS_NULL_DEFAULTS);
    Unknowns unknowns = {.about_nulls = drops ? "the controller drops; use helm 4.2 or later"
                                              : "the controller keeps; use a helm before 4.2"};
    Finder finder = {&arena, templates, &unknowns.nulls};
    EACH (file, templates->defaults)
        find_nulls(&finder, file->values, *file->subchart ? tree_member(values, file->subchart) : values, "");
    if (!unknowns.nulls.count)
        return;
    /* Asking helm for its version takes longer than this search. */
    Chart notes = {0};
    chart_add_doubts(&notes, templates, &unknowns);
    EACH (file, notes.doubted_files)
        PUSH_IN(&chart->arena, chart->files_telling_nulls, arena_text(&chart->arena, *file));
    if (notes.gaps.count && local_helm_drops_nulls(renderer) != drops)
        chart_add_doubts(chart, templates, &unknowns);
    arena_free(&notes.arena);
}
