/* What differs between the versions of Flux's controllers. */
#include "remguard/flux/controller.h"

typedef enum { HELM_CONTROLLER, KUSTOMIZE_CONTROLLER } Program;

/* The latest versions whose source the table was held against. */
static const struct {
    const char *name;
    long known;
} programs[] = {
    [HELM_CONTROLLER] = {"helm-controller", CONTROLLER_VERSION(1, 7, 3)},
    [KUSTOMIZE_CONTROLLER] = {"kustomize-controller", CONTROLLER_VERSION(1, 10, 3)},
};

static const struct {
    Program program;
    long since;
} traits[TRAIT_COUNT] = {
    [HAS_RETRY_ON_FAILURE] = {HELM_CONTROLLER, CONTROLLER_VERSION(1, 4, 0)},
    [TRIMS_HISTORY_OF_RETRIES] = {HELM_CONTROLLER, CONTROLLER_VERSION(1, 4, 5)},
    [WAITS_FOR_CHILDREN] = {HELM_CONTROLLER, CONTROLLER_VERSION(1, 5, 0)},
    [CHANGES_CHART_IN_PLACE] = {HELM_CONTROLLER, CONTROLLER_VERSION(1, 6, 0)},
    [HAS_STRICT_KUSTOMIZE_BESIDE_IT] = {HELM_CONTROLLER, CONTROLLER_VERSION(1, 6, 0)},
    [UNLOCKS_UNINSTALLS] = {HELM_CONTROLLER, CONTROLLER_VERSION(1, 7, 0)},
    [UNINSTALLS_ONLY_ITS_OWN] = {HELM_CONTROLLER, CONTROLLER_VERSION(1, 7, 0)},
    [HAS_ONLY_NEW_PATCHES] = {HELM_CONTROLLER, CONTROLLER_VERSION(1, 0, 0)},
    [HAS_COMMON_METADATA] = {HELM_CONTROLLER, CONTROLLER_VERSION(1, 4, 0)},
    [HAS_HELM_4] = {HELM_CONTROLLER, CONTROLLER_VERSION(1, 5, 0)},
    [INSTALLS_AFTER_LAST_UPGRADE] = {HELM_CONTROLLER, CONTROLLER_VERSION(1, 5, 0)},
    [POST_RENDERS_HOOKS_ONLY_BY_CHOICE] = {HELM_CONTROLLER, CONTROLLER_VERSION(1, 5, 4)},
    [DROPS_NULL_DEFAULTS] = {HELM_CONTROLLER, CONTROLLER_VERSION(1, 5, 5)},
    [HAS_POST_RENDER_STRATEGY] = {HELM_CONTROLLER, CONTROLLER_VERSION(1, 6, 0)},
    [HEEDS_SSA_IGNORE_IN_PRUNING] = {KUSTOMIZE_CONTROLLER, CONTROLLER_VERSION(1, 8, 5)},
    [FAILS_ON_UNSET_VARIABLES] = {KUSTOMIZE_CONTROLLER, CONTROLLER_VERSION(1, 9, 0)},
};

static long version_of(const Controller *controller, Program program)
{
    return program == HELM_CONTROLLER ? controller->version : controller->kustomize_version;
}

bool controller_has(const Controller *controller, Trait trait)
{
    return version_of(controller, traits[trait].program) >= traits[trait].since;
}

bool controller_lacks(const Controller *controller, Trait trait)
{
    return version_of(controller, traits[trait].program) && !controller_has(controller, trait);
}

const char *version_text(Arena *arena, long version)
{
    const long major = CONTROLLER_VERSION(1, 0, 0), minor = CONTROLLER_VERSION(0, 1, 0);
    return arena_format(arena, "v%ld.%ld.%ld", version / major, version % major / minor, version % minor);
}

const char *controller_newer_text(Arena *arena, const Controller *controller)
{
    const long major = CONTROLLER_VERSION(1, 0, 0), minor = CONTROLLER_VERSION(0, 1, 0);
    for (Program program = 0; program < COUNT_OF(programs); program++) {
        long version = version_of(controller, program), known = programs[program].known;
        if (version / minor > known / minor && version % major / minor != LATEST_PART)
            return arena_format(
                arena, "%s %ld.%ld is newer than this plugin knows, and is taken to act as %s does",
                programs[program].name, version / major, version % major / minor, version_text(arena, known));
    }
    return NULL;
}
