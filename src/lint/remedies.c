/* What a teardown, a retry and a rollback of one release delete. */
#include "checks.h"

Deletions deletions_at(ReleaseSet *set, const LintRelease *release, HelmActions actions)
{
    return deletions_of_remedy(&set->arena, &release->cluster->inventory, release->owner, actions);
}

const Deletions *teardown_of(ReleaseSet *set, LintRelease *release)
{
    if (!release->teardown)
        release->teardown = ARENA_COPY(&set->arena, deletions_at(set, release, AT_TEARDOWN));
    return release->teardown;
}

Deletions retry_of(ReleaseSet *set, const LintRelease *release)
{
    return deletions_at(set, release,
                        AT_UPGRADE_HOOKS | (release->spec.install.retry_on_failure ? AT_FIRST_UPGRADE : 0U));
}

bool uninstall_is_harmless(const Deletions *deletions)
{
    return !deletions_lose(deletions) && !deletions_may_hide_data(deletions) &&
           !deletions_remove_cni(deletions);
}

static bool may_lose_data_at(ReleaseSet *set, const LintRelease *release, HelmActions actions)
{
    REWIND_AT_END(&set->arena);
    Deletions deletions = deletions_at(set, release, actions);
    return deletions_may_lose(&deletions);
}

Advice advice_for(ReleaseSet *set, const LintRelease *release)
{
    FixRisks risks = {may_lose_data_at(set, release, AT_UPGRADE_HOOKS | AT_FIRST_UPGRADE),
                      may_lose_data_at(set, release, AT_ROLLBACK_HOOKS)};
    return advise_against_remediation(&set->arena, &release->spec, risks);
}
