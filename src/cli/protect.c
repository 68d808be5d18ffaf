#include "lint_run.h"
#include "remguard/deletion/policies.h"

/* The repository's own kinds are among lint's settings. */
static bool add_kinds_from_settings(const Arguments *arguments, ResourceTable *added, Error *error)
{
    Arena *arena = arguments->arena;
    Arguments of_lint = {.arena = arena, .command = command_named("lint")};
    PUSH_IN(arena, of_lint.values[OPTION_FILE], ".");
    if (!config_apply(&of_lint, NULL, cJSON_CreateObject(), error))
        return false;
    PUSH_ALL_IN(arena, added->holding_data, of_lint.values[OPTION_HOLDS_DATA]);
    PUSH_ALL_IN(arena, added->harmless, of_lint.values[OPTION_HARMLESS]);
    return true;
}

ExitStatus protect_main(const Arguments *arguments)
{
    const Words *values = arguments->values;
    ProtectionRequest request = {values[OPTION_NAMESPACE],
                                 values[OPTION_OPERATOR],
                                 {values[OPTION_HOLDS_DATA], values[OPTION_HARMLESS]},
                                 has_switch(arguments, OPTION_WARN)};
    /* As in "-n shop depot". */
    PUSH_ALL_IN(arguments->arena, request.namespaces,
                request.namespaces.count ? arguments->operands : (Words){0});
    Error error;
    bool is_chosen = request.namespaces.count
                         ? !has_switch(arguments, OPTION_ALL_NAMESPACES)
                         : has_switch(arguments, OPTION_ALL_NAMESPACES) && !arguments->operands.count;
    bool ok = (is_chosen || FAIL(&error, "protect takes either -n NAMESPACE... or -A")) &&
              add_kinds_from_settings(arguments, &request.added, &error) &&
              protection_print(arguments->arena, stdout, &request, &error);
    return ok ? EXIT_NOTHING_FOUND : refuse(&error);
}
