/* The table of kinds as Markdown, for docs/deletion.md. */
#include "cli.h"
#include "remguard/kinds/kinds.h"

static const char *condition_words(Arena *arena, const char *condition, bool is_met)
{
    const char *values = strchr(condition, '=') + 1;
    const char *path = arena_slice(arena, condition, (size_t)(values - 1 - condition));
    const char *field = *path == '@'         ? arena_format(arena, "The annotation `%s`", path + 1)
                        : after(path, "**.") ? arena_format(arena, "Each `%s`", after(path, "**."))
                                             : arena_format(arena, "`%s`", path);
    if (equal(values, "*"))
        return arena_format(arena, "%s is %s", field, is_met ? "set" : "empty");
    Words choices = words_split(arena, values, "|");
    return arena_format(arena, "%s is %s`%s`", field, is_met ? "" : "not ",
                        words_join(arena, &choices, "` or `"));
}

ExitStatus kinds_page_main(const Arguments *arguments)
{
    Arena *arena = arguments->arena;
    puts("| Kinds | API group | Safe to delete when |\n|---|---|---|");
    EACH (row, known_kinds) {
        if (row->holds < HOLDS_VOLUME)
            continue;
        Words kinds = words_split(arena, row->kinds, " ");
        const char *written = row->only_if ? row->only_if : row->unless;
        Words conditions = words_split(arena, written ? written : "", " ");
        EACH (condition, conditions)
            *condition = condition_words(arena, *condition, !row->only_if);
        const char *safe = words_join(arena, &conditions, row->only_if ? " and " : " or ");
        printf("| %s | `%s` | %s |\n", words_join(arena, &kinds, ", "), *row->group ? row->group : "core",
               safe);
    }
    return EXIT_NOTHING_FOUND;
}
