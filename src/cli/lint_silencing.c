/* A change may silence its own findings. lint then runs once more, with the settings and annotations of the
 * base. */
#include "lint_run.h"

static const char *what_silences(Run *run, Lint *lint)
{
    Words places = {0};
    EACH (path, lint->change.commits.changed_files)
        if (is_one_of(path_base(*path), SETTINGS_FILE " " SETTINGS_FILES_IN_YAML))
            PUSH_IN(run->arena, places, path_below(*path, lint->change.commits.git.root));
    EACH_POINTER (release, lint->found.releases) {
        const LintRelease *earlier = release->in_other_revision;
        const char *rules = release->decoded->ignored_rules;
        if (*rules && !(earlier && equal(earlier->decoded->ignored_rules, rules)))
            words_add_once(run->arena, &places,
                           arena_format(run->arena, "the annotation remguard/ignore of %s", release->key));
    }
    return places.count ? words_prose(run->arena, &places, MOST_LISTED) : NULL;
}

void lint_find_hidden(Run *run, Lint *lint, const Arguments *given)
{
    Arena *arena = run->arena;
    const char *what = what_silences(run, lint);
    if (!what)
        return;
    Lint *other = lint->unsilenced = ARENA_NEW(arena, Lint, 1);
    Arguments *as_before = ARENA_COPY(arena, *given);
    cJSON *values = cJSON_CreateObject();
    other->options.values = values;
    Run again = {.arguments = as_before, .arena = arena, .files = run->files};
    bool ok = config_apply(as_before, lint->change.commits.base, values, &again.error) &&
              settings_read(&again) && selection_read(&again) &&
              lint_settings_read(&again, &other->options, &other->choices);
    other->is_full = lint->is_full || other->options.renderings.count;
    other->edits_work_tree = lint->edits_work_tree;
    other->choices.takes_earlier_annotations = true;
    ok = ok && lint_read_and_find(&again, other, &other->inputs, &other->found);
    if (ok)
        lint_add_hidden(arena, &lint->found, &other->found);
    const Words *failures = &other->inputs.repositories.failures;
    const char *trouble = !ok                                                            ? again.error.text
                          : failures->count && !lint->inputs.repositories.failures.count ? failures->items[0]
                                                                                         : NULL;
    static const OptionId thresholds[] = {OPTION_FAIL_ON_SEVERITY, OPTION_STRICT_CHARTS};
    bool moves_threshold = false;
    EACH_ROW (id, thresholds)
        moves_threshold |=
            !equal(or_else(argument(as_before, *id), ""), or_else(argument(run->arguments, *id), ""));
    size_t hidden = lint->found.hidden.count;
    PUSH_IN(arena, lint->found.remarks,
            trouble ? arena_format(arena, "the change edits %s, and without that edit lint fails: %s", what,
                                   trouble)
                    : arena_format(arena, "the change edits %s, which silences %zu finding%s%s", what, hidden,
                                   plural((int64_t)hidden),
                                   moves_threshold ? " and changes what fails the run" : ""));
}
