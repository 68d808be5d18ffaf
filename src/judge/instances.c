/* Tells apart the releases that had one name, and gives each the signs that are its own. */
#include "stages.h"

int sign_order(const Sign *a, const Sign *b)
{
    int order = ORDER(a->first, b->first);
    order = order ? order : ORDER(a->source, b->source);
    order = order ? order : ORDER(a->kind, b->kind);
    return order ? order : ORDER(a->id, b->id);
}

static int by_time(const void *a, const void *b)
{
    return sign_order(*(const Sign *const *)a, *(const Sign *const *)b);
}

static bool exists(const Case *c)
{
    return c->release && !c->life->deletion_watched;
}

/* The one that exists now comes last. */
static int by_age(const void *first, const void *second)
{
    const Case *a = *(Case *const *)first, *b = *(Case *const *)second;
    int order = ORDER(a->release != NULL, b->release != NULL);
    order = order ? order : ORDER(a->created, b->created);
    order = order ? order : ORDER(exists(a), exists(b));
    if (!order && a->release && b->release)
        order = picture_order(a->release, b->release);
    return order ? order : strcmp(a->uid, b->uid);
}

static void add_signs(Assessment *assessment, Case *c, const Sign *signs, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if ((!signs[i].last || signs[i].last >= assessment->terms->since) &&
            !follows_deletion(&signs[i], c->release))
            PUSH_IN(&assessment->memory, c->signs, &signs[i]);
}

static Case *new_case(Assessment *assessment, Dossier *dossier, Life *life)
{
    Case *c = ARENA_NEW(&assessment->memory, Case, 1);
    *c = (Case){.dossier = dossier, .life = life, .release = life->picture, .uid = life->uid};
    if (c->release)
        c->created = c->release->created;
    else
        EACH (sign, life->signs)
            c->created = c->created ? LESSER(c->created, sign->first) : sign->first;
    return c;
}

/* A log line has no uid: it belongs to the life that had begun by then. NULL if none had. */
static Case *owner_of(const Cases *cases, const Sign *sign)
{
    Case *latest = cases->items[cases->count - 1];
    if (sign->source != SOURCE_LOG)
        return latest;
    for (size_t i = cases->count; i-- > 0;)
        if (cases->items[i]->created <= sign->last)
            return cases->items[i];
    return NULL;
}

/* Gives out the signs that came with no uid. Returns a case for those of a life before all known ones. */
static Case *share_out(Assessment *assessment, const Cases *cases, Dossier *dossier, Life *nameless)
{
    Case *earlier = NULL;
    EACH (sign, nameless->signs) {
        Case *owner = cases->count ? owner_of(cases, sign) : NULL;
        if (!owner && !earlier) {
            earlier = new_case(assessment, dossier, nameless);
            earlier->release = NULL;
            earlier->created = sign->first;
        }
        add_signs(assessment, owner ? owner : earlier, sign, 1);
    }
    return earlier;
}

Case *open_cases(Assessment *assessment, Dossier *dossier)
{
    Life *nameless = NULL;
    bool pictured_with_uid = false;
    for (Life *life = dossier->lives; life; life = life->next) {
        life_tidy(life);
        nameless = *life->uid ? nameless : life;
        pictured_with_uid |= *life->uid && life->picture;
    }
    /* Where the release has no uid, the name is all that its Events can be matched by. */
    Cases cases = {0};
    bool by_name = nameless && nameless->picture && !pictured_with_uid;
    if (by_name)
        PUSH_IN(&assessment->memory, cases, new_case(assessment, dossier, nameless));
    for (Life *life = dossier->lives; life; life = life->next) {
        if (life == nameless)
            continue;
        if (!by_name)
            PUSH_IN(&assessment->memory, cases, new_case(assessment, dossier, life));
        add_signs(assessment, cases.items[cases.count - 1], life->signs.items, life->signs.count);
    }
    SORT(cases, by_age);

    Case *latest = nameless ? share_out(assessment, &cases, dossier, nameless) : NULL;
    if (latest)
        PUSH_IN(&assessment->memory, assessment->all, latest);
    EACH (c, cases) {
        (*c)->predecessor = latest;
        latest = *c;
        PUSH_IN(&assessment->memory, assessment->all, latest);
    }
    for (Case *c = latest; c; c = c->predecessor) {
        c->gone = c != latest || !exists(c);
        SORT(c->signs, by_time);
    }
    return latest;
}
