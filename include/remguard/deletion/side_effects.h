/* What a change does to an app's data without deleting it. */
#pragma once

#include "remguard/deletion/guards.h"

typedef enum {
    /* The files stay in use. */
    MOUNTED_ELSEWHERE,      /* by the same app */
    LEFT_TO_OTHERS,         /* the app gets other storage, and another workload still has the files */
    LEFT_FOR_UNKNOWN_CLAIM, /* the same, and nothing here makes the claim that the app names */
    /* From here on no workload sees them, and the graver causes come later. */
    APP_GONE,
    REPLICA_GONE,
    GETS_A_COPY,
    APP_UNSEEN, /* it is gone, unless an owner that is not built has it now */
    GETS_OTHER_FOLDER,
    GETS_OTHER_VOLUME, /* that is no claim */
    GETS_OLD_CLAIM,
    GETS_UNKNOWN_CLAIM,
    GETS_TAKEN_VOLUME, /* a new claim names the volume of the old one, which stays */
    GETS_NOTHING,
    GETS_NEW_STORAGE,

    SECRET_REPLACED, /* by a value that is given */
    SECRET_DELETED,
    SECRET_DRAWN_AGAIN,

    EDIT_REFUSED,
    GUARD_REMOVED,
} SideEffectCause;

typedef struct SideEffect {
    SideEffectCause cause;
    const Object *object;      /* the claim, the database or the Secret; or what is edited */
    const Object *used_by;     /* the workload that had it, or NULL */
    const Object *successor;   /* what that workload or database is after the change, or NULL */
    const Object *instead;     /* the claim or the database that the app gets, or NULL */
    const char *other_storage; /* what the app gets where that is no `instead`, such as "emptyDir"; or NULL */
    const char *own_secret;    /* that the app read before the drawn one, or NULL */
    const char *refused_field;
    const Object *secret; /* a drawn one that the workload read, and that its successor doesn't; or NULL */
    bool old_app_stays;   /* beside its successor, as nothing deletes it */
    const Owner *unseen;  /* with APP_UNSEEN */
    Objects data;         /* that was written with the Secret, and stays */
    Guards guards;        /* that are removed */
    unsigned conditions;  /* as those of a deletion */
    bool has_no_app;      /* the whole cluster is built, and has no workload that could be harmed */
    bool is_accepted;
} SideEffect;
typedef LIST_OF(SideEffect *) SideEffects;

static inline bool unmounts(const SideEffect *effect)
{
    return effect->cause >= APP_GONE && effect->cause <= GETS_NEW_STORAGE;
}

/* Whether the app goes on, and lacks its data. */
static inline bool strands_app(const SideEffect *effect)
{
    return effect->cause >= GETS_OTHER_FOLDER && effect->cause <= GETS_NEW_STORAGE;
}

static inline bool loses_secret(const SideEffect *effect)
{
    return effect->cause >= SECRET_REPLACED && effect->cause <= SECRET_DRAWN_AGAIN;
}
