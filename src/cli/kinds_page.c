/* The table of kinds as Markdown, for docs/deletion.md. */
#include "cli.h"
#include "remguard/inventory/kinds.h"

static const char *condition_words(Arena *arena, const KindCondition *condition, bool is_met)
{
    const char *in_element = condition->path_in_element;
    const char *field = condition->map ? arena_format(arena, "the %.*s `%s`", (int)strlen(condition->map) - 1,
                                                      condition->map, condition->path)
                        : in_element   ? arena_format(arena, "each `%s[]%s%s`", condition->path,
                                                    *in_element ? "." : "", in_element)
                                       : arena_format(arena, "`%s`", condition->path);
    bool has_value = is_met != condition->is_negated;
    if (!condition->values.count)
        return arena_format(arena, "%s is %s", field, has_value ? "set" : "empty");
    return arena_format(arena, "%s is %s`%s`", field, has_value ? "" : "not ",
                        words_join(arena, &condition->values, "` or `"));
}

static const char *alternatives_words(Arena *arena, const char *written, bool is_met)
{
    Words groups = {0};
    KindAlternatives alternatives = alternatives_of(arena, written);
    EACH (group, alternatives) {
        Words conditions = {0};
        EACH (condition, *group)
            PUSH_IN(arena, conditions, condition_words(arena, condition, is_met));
        const char *text = words_join(arena, &conditions, is_met ? " and " : " or ");
        PUSH_IN(arena, groups,
                group->count > 1 && alternatives.count > 1 ? arena_format(arena, "(%s)", text) : text);
    }
    return words_join(arena, &groups, is_met ? " or " : " and ");
}

ExitStatus kinds_page_main(const Arguments *arguments)
{
    Arena *arena = arguments->arena;
    puts("| Kinds | API group | Safe to delete when |\n|---|---|---|");
    EACH (row, known_kinds) {
        if (row->holds < HOLDS_VOLUME)
            continue;
        Words kinds = words_split(arena, row->kinds, " ");
        const char *safe =
            alternatives_words(arena, row->only_if ? row->only_if : row->unless, !row->only_if);
        printf("| %s | `%s` | %s |\n", words_join(arena, &kinds, ", "), *row->group ? row->group : "core",
               safe);
    }
    return EXIT_NOTHING_FOUND;
}
