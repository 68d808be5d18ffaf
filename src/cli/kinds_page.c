/* The table of kinds as Markdown, for docs/deletion.md. */
#include "cli.h"
#include "remguard/inventory/kinds.h"

static const char *condition_words(Arena *arena, const KindCondition *condition, bool is_met)
{
    const char *in_element = condition->path_in_element;
    const char *field =
        condition->annotation ? arena_format(arena, "The annotation `%s`", condition->annotation)
        : in_element
            ? arena_format(arena, "each `%s[]%s%s`", condition->path, *in_element ? "." : "", in_element)
            : arena_format(arena, "`%s`", condition->path);
    if (!condition->values.count)
        return arena_format(arena, "%s is %s", field, is_met ? "set" : "empty");
    return arena_format(arena, "%s is %s`%s`", field, is_met ? "" : "not ",
                        words_join(arena, &condition->values, "` or `"));
}

ExitStatus kinds_page_main(const Arguments *arguments)
{
    Arena *arena = arguments->arena;
    puts("| Kinds | API group | Safe to delete when |\n|---|---|---|");
    EACH (row, known_kinds) {
        if (row->holds < HOLDS_VOLUME)
            continue;
        Words kinds = words_split(arena, row->kinds, " ");
        Words conditions = {0};
        EACH_OF (condition, conditions_of(arena, row))
            PUSH_IN(arena, conditions, condition_words(arena, condition, !row->only_if));
        const char *safe = words_join(arena, &conditions, row->only_if ? " and " : " or ");
        printf("| %s | `%s` | %s |\n", words_join(arena, &kinds, ", "), *row->group ? row->group : "core",
               safe);
    }
    return EXIT_NOTHING_FOUND;
}
