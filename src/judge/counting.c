/* Counting. Sources tell of the same happenings, so each is counted alone and the greatest count stands. */
#include <stdlib.h>

#include "stages.h"

typedef enum { IRRELEVANT, DONE, BEGUN, ATTEMPT } Role;

typedef struct {
    Time time;
    Role role;
} Moment;
typedef LIST_OF(Moment) Moments;

Verdict sign_verdict(const Sign *sign)
{
    switch (sign->kind) {
    case SIGN_FAILED:
    case SIGN_FOUND_FAILED:
        return VERDICT_RETRY;
    case SIGN_TEARDOWN_BEGUN:
    case SIGN_TEARDOWN:
        return VERDICT_TEARDOWN;
    case SIGN_ROLLBACK_BEGUN:
    case SIGN_ROLLBACK:
        return VERDICT_ROLLBACK;
    case SIGN_STRAY_UNINSTALL:
        return VERDICT_UNKNOWN;
    case SIGN_OTHER:
    case SIGN_STARTED:
    case SIGN_SUCCEEDED:
    case SIGN_UNINSTALL:
        break;
    }
    return VERDICT_CLEAN;
}

bool sign_is_dated(const Sign *sign)
{
    return sign->last && sign->source != SOURCE_COUNTERS;
}

static Role role_of(const Sign *sign, Verdict what)
{
    if (sign_verdict(sign) == what)
        return sign->kind == SIGN_FAILED || sign->kind == SIGN_TEARDOWN || sign->kind == SIGN_ROLLBACK
                   ? DONE
                   : BEGUN;
    bool attempt = sign->action == ACTION_INSTALL || sign->action == ACTION_UPGRADE;
    return attempt ? ATTEMPT : IRRELEVANT;
}

static int by_time(const void *a, const void *b)
{
    return ORDER(((const Moment *)a)->time, ((const Moment *)b)->time);
}

/* What began and was never seen to end counts once, however often it repeats, until a new attempt starts.
 * Within one tick of the clock the order is unknown, and is taken to be the one that counts least. */
static int64_t count_unfinished(Moments *moments)
{
    SORT(*moments, by_time);
    int64_t unfinished = 0;
    bool open = false;
    for (size_t i = 0; i < moments->count;) {
        bool seen[ATTEMPT + 1] = {false};
        for (Time tick = moments->items[i].time; i < moments->count && moments->items[i].time == tick; i++)
            seen[moments->items[i].role] = true;
        unfinished += open && !seen[DONE] && !seen[BEGUN];
        open = seen[BEGUN] && !seen[DONE];
    }
    return unfinished + open;
}

static int64_t count_in_source(const Case *c, Source source, Verdict what, Time since)
{
    Moments moments = {0};
    int64_t done = 0;
    Time blurred_until = 0;
    EACH (entry, c->signs) {
        const Sign *sign = *entry;
        Role role = sign->source == source ? role_of(sign, what) : IRRELEVANT;
        if (role == IRRELEVANT)
            continue;
        bool all_in_scope = !sign->first || sign->first >= since;
        if (role == DONE)
            done += all_in_scope ? sign->count : 1;
        if (role == DONE && sign->count > 2)
            blurred_until = GREATER(blurred_until, sign->last);
        if (all_in_scope)
            PUSH(moments, (Moment){sign->first, role});
        PUSH(moments, (Moment){sign->last, role});
    }
    /* A repeating Event dates only its first and last time. One in between may have ended what began. */
    EACH (moment, moments)
        if (moment->role == BEGUN && moment->time <= blurred_until && blurred_until)
            moment->role = DONE;
    int64_t count = done + count_unfinished(&moments);
    free(moments.items);
    return count;
}

int64_t tally(const Case *c, Verdict what, Time since)
{
    int64_t most = 0;
    bool speaks[SOURCE_COUNT] = {false};
    EACH (entry, c->signs) {
        const Sign *sign = *entry;
        if (sign_verdict(sign) != what)
            continue;
        speaks[sign->source] = true;
        /* Of a total that began before --since, no more than the last need fall inside. */
        if (sign->source == SOURCE_COUNTERS)
            most = GREATER(most, c->created >= since ? sign->count : 1);
    }
    for (Source source = 0; source < SOURCE_COUNTERS; source++) {
        int64_t count = speaks[source] ? count_in_source(c, source, what, since) : 0;
        most = GREATER(most, count);
    }
    return most;
}
