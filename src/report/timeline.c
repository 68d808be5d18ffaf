/* A release's dated signs as one story. */
#include <inttypes.h>

#include "remguard/report.h"
#include "remguard/text.h"

/* Sources date one happening this far apart at most. */
#define SAME_MOMENT (2 * SECOND)

static const char *deed(Arena *arena, const Case *c, const Sign *sign)
{
    bool failed = !strstr(sign->text, "unning '");
    switch (sign->kind) {
    case SIGN_STARTED:
        return arena_format(arena, "%s began", action_name(sign->action));
    case SIGN_SUCCEEDED:
        return arena_format(arena, "%s succeeded", action_name(sign->action));
    case SIGN_FAILED:
        return case_describe_failure(arena, c, sign);
    case SIGN_TEARDOWN_BEGUN:
        return failed ? "TEARDOWN: remediation began to uninstall it, and failed" : "TEARDOWN began";
    case SIGN_TEARDOWN:
        return "TEARDOWN: remediation uninstalled it";
    case SIGN_ROLLBACK_BEGUN:
        return failed ? "ROLLBACK: remediation began to roll it back, and failed" : "ROLLBACK began";
    case SIGN_ROLLBACK:
        return "ROLLBACK: remediation rolled it back";
    case SIGN_UNINSTALL:
        return strstr(sign->text, " failed") ? "an uninstall for a deletion or a rename failed"
                                             : "uninstalled for a deletion or a rename";
    case SIGN_FOUND_FAILED:
    case SIGN_STRAY_UNINSTALL:
    case SIGN_OTHER:
        break;
    }
    return sign->text;
}

static int by_time(const void *first, const void *second)
{
    const Happening *a = first, *b = second;
    /* The log's milliseconds would put it after an Event of the same second that followed it. */
    int order = ORDER(a->time / SECOND, b->time / SECOND);
    order = order ? order : ORDER(a->sign->action == ACTION_NONE, b->sign->action == ACTION_NONE);
    order = order ? order : ORDER(a->sign->action, b->sign->action);
    order = order ? order : ORDER(a->sign->kind, b->sign->kind);
    order = order ? order : ORDER(a->sign->source, b->sign->source);
    return order ? order : strcmp(a->text, b->text);
}

static bool retells(const Happening *a, const Happening *b)
{
    if (a->sign->kind == SIGN_FOUND_FAILED && a->sign->source == SOURCE_LOG && b->sign->kind == SIGN_FAILED)
        return true;
    return a->sign->kind == b->sign->kind && a->sign->action == b->sign->action &&
           a->sign->source > b->sign->source;
}

static bool is_told_better(const Timeline *all, const Happening *happening)
{
    for (const Happening *other = happening;
         other-- > all->items && other->time >= happening->time - SAME_MOMENT;)
        if (retells(happening, other))
            return true;
    for (const Happening *other = happening;
         ++other < all->items + all->count && other->time <= happening->time + SAME_MOMENT;)
        if (retells(happening, other))
            return true;
    return false;
}

Timeline timeline_of(Arena *arena, const Case *c)
{
    Timeline all = {0}, told = {0};
    EACH (entry, c->signs) {
        const Sign *sign = *entry;
        if (!sign_is_dated(sign) || (sign->kind == SIGN_OTHER && strstr(sign->text, "HelmChart")))
            continue;
        const char *text = deed(arena, c, sign);
        if (sign->count == 1) {
            PUSH_IN(arena, all, (Happening){sign->last, sign, text});
            continue;
        }
        PUSH_IN(arena, all,
                (Happening){sign->first, sign,
                            arena_format(arena, "%s (first of %" PRId64 ")", text, sign->count)});
        PUSH_IN(arena, all,
                (Happening){sign->last, sign,
                            arena_format(arena, "%s (last of %" PRId64 ")", text, sign->count)});
    }
    SORT(all, by_time);
    EACH (happening, all)
        if (!is_told_better(&all, happening))
            PUSH_IN(arena, told, *happening);
    return told;
}
