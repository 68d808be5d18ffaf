/* Which observations count. */
#include "stages.h"

/* --since is by our clock and the evidence by the cluster's, so for a watch the order of arrival decides. */
Scope scope_of(const Criteria *criteria, const Coverage *coverage, const ReleaseInstance *instance)
{
    bool includes_watch = criteria->since <= coverage->read_at;
    return (Scope){includes_watch && instance->appeared_during_watch ? 0 : criteria->since,
                   criteria->for_monitor ? coverage->read_at : 0, includes_watch};
}

bool is_in_scope(const Observation *observation, Scope scope)
{
    /* A counter that arrives during a watch may tell of what happened before. */
    return !observation->last || observation->last >= scope.since ||
           (scope.includes_watch && observation->during_watch && observation->source != SOURCE_COUNTERS);
}

Time evidence_start(const ReleaseResult *result, Time since)
{
    return GREATER(result->release ? result->created : 0, since);
}

void observations_prepare(Observations *observations, const Release *release)
{
    REMOVE_IF(observation, *observations, follows_deletion(observation, release));
    observations_merge(observations, NULL);
}
