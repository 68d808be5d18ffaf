/* The orders that observations are sorted in. */
#include "remguard/flux/observation.h"

static int kind_order(const Observation *a, const Observation *b)
{
    int order = ORDER(a->source, b->source);
    order = order ? order : ORDER(a->message.topic, b->message.topic);
    return order ? order : ORDER(a->message.outcome, b->message.outcome);
}

int observation_version_order(const Observation *a, const Observation *b)
{
    int order = kind_order(a, b);
    order = order ? order : ORDER(a->id, b->id);
    return order ? order : ORDER(a->count, b->count);
}

bool are_versions_of_one(const Observation *a, const Observation *b)
{
    return a->id == b->id && kind_order(a, b) == 0;
}

static int by_time(const void *first, const void *second)
{
    const Observation *a = first, *b = second;
    return a->first != b->first ? ORDER(a->first, b->first) : observation_version_order(a, b);
}

void observations_sort_by_time(Observations *observations)
{
    SORT(*observations, by_time);
}
