/* A new chart or new values, whose outcome no rendering shows. */
#include "comparison.h"

static const char *changed_doubt(const LintRelease *release, const LintRelease *other, bool is_later)
{
    EACH (file, release->chart->doubted_files) {
        uint64_t own = template_digest(release->templates, *file),
                 of_other = template_digest(other->templates, *file);
        bool is_new = own && !of_other;
        if (!(is_later && is_new) &&
            (own != of_other || (is_later && !words_contain(&other->chart->doubted_files, *file))))
            return *file;
    }
    return NULL;
}

static void add_changed_paths(Arena *arena, const cJSON *values, const cJSON *other, const char *path,
                              Words *paths)
{
    if (!cJSON_IsObject(values) || !values->child) {
        if (*path && !tree_equal(values, other))
            words_add_once(arena, paths, path);
        return;
    }
    EACH_CHILD (child, values)
        if (!tree_equal(child, tree_member(other, child->string)))
            add_changed_paths(arena, child, tree_member(other, child->string),
                              arena_format(arena, "%s%s%s", path, *path ? "." : "", child->string), paths);
}

/* The objects of one template that the other rendering lacks. */
static bool renders_more(const LintRelease *release, const LintRelease *other, const char *file)
{
    return ANY(object, release->owner->objects,
               (*object)->template && ends_with((*object)->template, file) &&
                   !owner_find(other->owner, (*object)->key));
}

/* A template whose data depends both on something unknown and on a value that changes, to no effect that is
 * seen. */
static const char *doubt_with_changed_value(Arena *arena, const LintRelease *earlier,
                                            const LintRelease *later)
{
    if (!earlier->templates || !earlier->chart->doubted_files.count)
        return NULL;
    Words paths = {0};
    add_changed_paths(arena, earlier->values, later->values, "", &paths);
    add_changed_paths(arena, later->values, earlier->values, "", &paths);
    Words files = paths.count ? templates_decided_by(arena, earlier->templates, &paths) : (Words){0};
    EACH (file, files)
        if (words_contain(&earlier->chart->doubted_files, *file) && !renders_more(earlier, later, *file) &&
            !renders_more(later, earlier, *file))
            return *file;
    return NULL;
}

static const char *touched_doubt(Arena *arena, const LintRelease *earlier, const LintRelease *later)
{
    const char *file = changed_doubt(earlier, later, false);
    file = file ? file : changed_doubt(later, earlier, true);
    file = file ? file : doubt_with_changed_value(arena, earlier, later);
    bool has_new_secret = earlier->inputs.hidden_values != later->inputs.hidden_values;
    return !file && has_new_secret && later->chart->doubted_files.count ? later->chart->doubted_files.items[0]
                                                                        : file;
}

static const char *what_changes(const LintRelease *earlier, const LintRelease *later)
{
    const ReleaseInputs *before = &earlier->inputs, *now = &later->inputs;
    if (!equal(before->chart, now->chart) || !equal(before->files, now->files))
        return "its chart changes";
    if (before->hidden_values != now->hidden_values || before->hidden_sources != now->hidden_sources ||
        !equal(before->values, now->values))
        return "its values change";
    return earlier->chart && !later->chart ? "it no longer renders" : NULL;
}

static bool drops_nulls(const LintRelease *release)
{
    return !controller_lacks(&release->cluster->controller, DROPS_NULL_DEFAULTS);
}

static const char *text_of_doubt(Arena *arena, const LintRelease *earlier, const LintRelease *later,
                                 const char *file)
{
    bool tells_nulls = words_contain(&earlier->chart->files_telling_nulls, file) ||
                       words_contain(&later->chart->files_telling_nulls, file);
    return arena_format(
        arena, "%s, and %s may hold data under %s, or compare by hand", what_changes(earlier, later), file,
        !tells_nulls         ? "values or a cluster that are not known; give them with --var"
        : drops_nulls(later) ? "a null default; use helm 4.2 or later, as the controller does"
                             : "a null default; use a helm before 4.2, as the controller does");
}

const char *unseen_in_release(Arena *arena, const LintRelease *earlier, const LintRelease *later)
{
    const ReleaseInputs *before = &earlier->inputs, *now = &later->inputs;
    if (!before->all || !now->all || later->is_left_unrendered)
        return NULL;
    /* One helm can't render both sides. The release gets the new rendering with its next upgrade. */
    if (later->chart && later->chart->files_telling_nulls.count && drops_nulls(earlier) != drops_nulls(later))
        return arena_format(
            arena,
            "its controller changes what it does with null defaults, and %s may hold data under one; "
            "first give that value in the release",
            later->chart->files_telling_nulls.items[0]);
    bool has_new_chart = !equal(before->chart, now->chart),
         has_new_secret = before->hidden_values != now->hidden_values;
    const char *what = what_changes(earlier, later);
    const char *why = later->why_unchecked ? later->why_unchecked : earlier->why_unchecked;
    if (!what || why)
        return what ? arena_format(arena, "%s, and %s%s", what,
                                   later->why_unchecked ? "" : "before the change ", why)
                    : NULL;
    if (!earlier->chart || !later->chart)
        return what;
    if (has_new_chart && now->is_stand_in && equal(before->files, now->files))
        return "its chart changes, and one folder stands for both versions; add --fetch in its place";
    if (before->hidden_sources != now->hidden_sources) {
        const Words *names = later->unknown_sources.count >= earlier->unknown_sources.count
                                 ? &later->unknown_sources
                                 : &earlier->unknown_sources;
        return arena_format(
            arena,
            "its values in %s change, and are encrypted or not in the repository; compare them by hand",
            words_prose(arena, names, names->count));
    }
    if (has_new_secret && ANY(object, earlier->owner->objects, *mounts_with_variables(arena, *object)))
        return "a variable of a Secret changes, on which a mount may depend; compare it by hand";
    const char *file = touched_doubt(arena, earlier, later);
    return file ? text_of_doubt(arena, earlier, later, file) : NULL;
}
