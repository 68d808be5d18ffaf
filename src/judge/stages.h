/* The stages of assess(). */
#ifndef REMGUARD_STAGES_H
#define REMGUARD_STAGES_H

#include "remguard/judge.h"
#include "remguard/text.h"

/* How far apart two parties may date one moment, such as a creation and the first word about it. */
#define CLOCK_SLACK (5 * SECOND)

/* What one picture of a HelmRelease shows. */
Observations status_observations(Arena *arena, const Release *release);
/* Of kind SIGN_OTHER if there is none. */
Observation stray_uninstall(const Release *release);
/* The latest time at which the status saw an attempt or a remediation end, or 0. */
Time status_settled(const Release *release);
/* The controller finishes its attempt before it deletes, and may remediate what is to go anyway. */
bool follows_deletion(const Observation *observation, const Release *release);
int observation_order(const Observation *a, const Observation *b);

/* Adds a case for each life, with its signs, and returns the latest. */
ReleaseResult *add_results(Assessment *assessment, ReleaseHistory *history);
void family_link(Assessment *assessment);
void family_select(Assessment *assessment, const Coverage *coverage);

/* The greatest number of teardowns, rollbacks or failures (VERDICT_RETRY) that any one source shows. */
int64_t count_observed(const ReleaseResult *result, Verdict what, Time since);
void find_causes(Arena *arena, ReleaseResult *result);
void find_blind_spots(Arena *arena, ReleaseResult *result, const Coverage *coverage,
                      const Criteria *criteria);

#endif
