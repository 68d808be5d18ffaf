#include "remguard/store.h"

#include <stdlib.h>

#include "../judge/stages.h"

/* A watch may run for days. Of each kind of sign it keeps this many of the earliest, and of the latest. */
enum { REMEDIATIONS_KEPT = 64, OTHERS_KEPT = 16 };

static Dossier *dossier_for(Ledger *ledger, const char *namespace, const char *name)
{
    namespace = namespace_or_default(namespace);
    ledger->changes++;
    ArenaMark mark = arena_mark(&ledger->memory);
    const char *key = reference_text(&ledger->memory, namespace, name);
    Dossier *dossier = map_get(&ledger->by_key, key);
    if (dossier) {
        arena_rewind(&ledger->memory, mark);
        return dossier;
    }
    dossier = ARENA_NEW(&ledger->memory, Dossier, 1);
    dossier->key = key;
    dossier->namespace = arena_text(&ledger->memory, namespace);
    dossier->name = key + strlen(namespace) + 1;
    map_put(&ledger->by_key, key, dossier);
    PUSH(ledger->dossiers, dossier);
    return dossier;
}

static Life *life_for(Ledger *ledger, Dossier *dossier, const char *uid)
{
    for (Life *life = dossier->lives; life; life = life->next)
        if (equal(life->uid, uid))
            return life;
    Life *life = ARENA_NEW(&ledger->memory, Life, 1);
    life->uid = arena_text(&ledger->memory, uid);
    life->next = dossier->lives;
    dossier->lives = life;
    return life;
}

static int compare_kinds(const Sign *a, const Sign *b)
{
    return a->source != b->source ? ORDER(a->source, b->source) : ORDER(a->kind, b->kind);
}

static int by_kind_and_time(const void *first, const void *second)
{
    const Sign *a = first, *b = second;
    int order = compare_kinds(a, b);
    return order ? order : sign_order(a, b);
}

/* Of one Event's pictures, the fullest comes first. */
static int by_identity(const void *first, const void *second)
{
    const Sign *a = first, *b = second;
    int order = compare_kinds(a, b);
    order = order ? order : ORDER(a->id, b->id);
    order = order ? order : ORDER(b->count, a->count);
    order = order ? order : ORDER(b->last, a->last);
    return order ? order : strcmp(a->text, b->text);
}

static void drop(const Sign *sign)
{
    free((void *)sign->text);
}

static void merge_repeats(Signs *signs)
{
    SORT(*signs, by_identity);
    size_t kept = 0;
    EACH (sign, *signs) {
        Sign *previous = kept ? &signs->items[kept - 1] : NULL;
        if (!previous || previous->id != sign->id || compare_kinds(previous, sign) != 0) {
            signs->items[kept++] = *sign;
            continue;
        }
        if (sign->source != SOURCE_COUNTERS)
            previous->first = LESSER(previous->first, sign->first);
        drop(sign);
    }
    signs->count = kept;
}

static void thin_out(Signs *signs)
{
    SORT(*signs, by_kind_and_time);
    size_t kept = 0;
    for (size_t start = 0, end = 0; start < signs->count; start = end) {
        while (end < signs->count && compare_kinds(&signs->items[start], &signs->items[end]) == 0)
            end++;
        for (size_t i = start; i < end; i++) {
            const Sign *sign = &signs->items[i];
            size_t most = sign_verdict(sign) >= VERDICT_ROLLBACK ? REMEDIATIONS_KEPT : OTHERS_KEPT;
            if (sign->source == SOURCE_LOG || i - start < most || end - i <= most)
                signs->items[kept++] = *sign;
            else
                drop(sign);
        }
    }
    signs->count = kept;
}

void life_tidy(Life *life)
{
    if (life->signs.count == life->tidy_signs)
        return;
    merge_repeats(&life->signs);
    thin_out(&life->signs);
    life->tidy_signs = life->signs.count;
}

static void add_sign(Life *life, Sign sign)
{
    enum { SLACK = 30 };
    if (life->signs.count > life->tidy_signs + life->tidy_signs / 2 + SLACK)
        life_tidy(life);
    sign.text = xstrdup(sign.text);
    PUSH(life->signs, sign);
}

Dossier *ledger_add_picture(Ledger *ledger, Release *release, Seen seen)
{
    Dossier *dossier = dossier_for(ledger, release->namespace, release->name);
    Life *life = life_for(ledger, dossier, release->uid);
    bool watched = seen != SEEN_ONCE;
    ledger->pictures++;

    ArenaMark mark = arena_mark(&ledger->memory);
    Signs signs = status_signs(&ledger->memory, release);
    /* A watch sees a remediation for what it is, so an uninstall that has passed was a person's. */
    const Sign stray = stray_uninstall(release);
    if (!watched && stray.kind == SIGN_STRAY_UNINSTALL)
        add_sign(life, stray);
    EACH (sign, signs)
        add_sign(life, *sign);
    arena_rewind(&ledger->memory, mark);

    life->birth_watched |= watched && !release_has_news(release) && seen != SEEN_DELETED;
    life->deletion_watched |= seen == SEEN_DELETED;
    int order = life->picture ? picture_order(release, life->picture) : 1;
    if (order > 0) {
        release_free(life->picture);
        life->picture = release;
        life->picture_watched = watched;
    } else {
        life->picture_watched |= watched && order == 0;
        release_free(release);
    }
    return dossier;
}

Dossier *ledger_note_deletion(Ledger *ledger, Reference name, const char *uid)
{
    Dossier *dossier = dossier_for(ledger, name.namespace, name.name);
    life_for(ledger, dossier, uid)->deletion_watched = true;
    return dossier;
}

void ledger_note_event_time(Ledger *ledger, Time last_seen)
{
    Time *oldest = &ledger->reach.oldest_event;
    if (last_seen && (!*oldest || last_seen < *oldest))
        *oldest = last_seen;
}

void ledger_note_events_listed(Ledger *ledger, const char *namespace)
{
    if (!*namespace)
        ledger->reach.all_events_listed = true;
    else if (!map_get(&ledger->reach.event_namespaces, namespace))
        map_put(&ledger->reach.event_namespaces, arena_text(&ledger->memory, namespace), ledger);
}

Dossier *ledger_add_event(Ledger *ledger, const Sighting *event)
{
    ledger_note_event_time(ledger, event->sign.last);
    ledger_note_events_listed(ledger, namespace_or_default(event->namespace));
    if (!*event->name)
        return NULL;
    Dossier *dossier = dossier_for(ledger, event->namespace, event->name);
    add_sign(life_for(ledger, dossier, event->uid), event->sign);
    return dossier;
}

Dossier *ledger_add_log_line(Ledger *ledger, const Sighting *line)
{
    if (!*line->name)
        return NULL;
    Dossier *dossier = dossier_for(ledger, line->namespace, line->name);
    dossier->last_logged = GREATER(dossier->last_logged, line->sign.last);
    if (!dossier->in_open_log)
        PUSH(ledger->in_open_log, dossier);
    dossier->in_open_log = true;
    if (line->sign.kind != SIGN_OTHER)
        add_sign(life_for(ledger, dossier, ""), line->sign);
    return dossier;
}

void ledger_close_log(Ledger *ledger, Span reach)
{
    EACH (dossier, ledger->in_open_log) {
        PUSH_IN(&ledger->memory, (*dossier)->logs, reach);
        (*dossier)->in_open_log = false;
    }
    ledger->in_open_log.count = 0;
}

void ledger_free(Ledger *ledger)
{
    EACH (dossier, ledger->dossiers) {
        for (Life *life = (*dossier)->lives; life; life = life->next) {
            EACH (sign, life->signs)
                drop(sign);
            free(life->signs.items);
            release_free(life->picture);
        }
    }
    free(ledger->dossiers.items);
    free(ledger->in_open_log.items);
    free(ledger->reach.gaps.items);
    map_free(&ledger->reach.event_namespaces);
    map_free(&ledger->by_key);
    arena_free(&ledger->memory);
}
