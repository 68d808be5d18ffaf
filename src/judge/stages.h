/* The stages of assess(). */
#ifndef REMGUARD_STAGES_H
#define REMGUARD_STAGES_H

#include "remguard/judge.h"
#include "remguard/text.h"

/* How far apart two parties may date one moment, such as a creation and the first word about it. */
#define CLOCK_SLACK (5 * SECOND)

/* What one picture of a HelmRelease shows. */
Signs status_signs(Arena *arena, const Release *release);
/* Of kind SIGN_OTHER if there is none. */
Sign stray_uninstall(const Release *release);
/* The latest time at which the status saw an attempt or a remediation end, or 0. */
Time status_settled(const Release *release);
/* The controller finishes its attempt before it deletes, and may remediate what is to go anyway. */
bool follows_deletion(const Sign *sign, const Release *release);
int sign_order(const Sign *a, const Sign *b);

/* Adds a case for each life, with its signs, and returns the latest. */
Case *open_cases(Assessment *assessment, Dossier *dossier);
void family_link(Assessment *assessment);
void family_select(Assessment *assessment, const Reach *reach);

/* The greatest number of teardowns, rollbacks or failures (VERDICT_RETRY) that any one source shows. */
int64_t tally(const Case *c, Verdict what, Time since);
void find_causes(Arena *arena, Case *c);
void find_blind_spots(Arena *arena, Case *c, const Reach *reach, const Terms *terms);

#endif
