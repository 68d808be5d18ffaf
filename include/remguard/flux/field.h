/* Typed access to an object's fields. An absent or null field gives a default. So does a bad one, which also
 * leaves an error that names its path and never its value. */
#pragma once

#include "remguard/base/clock.h"
#include "remguard/base/error.h"
#include "remguard/input/tree.h"

typedef enum {
    FAULT_NONE,
    FAULT_OUT_OF_RANGE, /* the API server would accept it */
    FAULT_MALFORMED,
} Fault;

/* The decoding of one object. The caller sets the first four. */
typedef struct {
    const Place *place;
    Error *error;
    bool from_server;        /* the API server accepted it, so no fault is the user's */
    cJSON *copy;             /* optional: gets the fields that are read, and no others */
    const char *what, *name; /* the object, for messages */
    Fault fault;
} Reading;

/* Whether a fault, if there is one, concerns this object alone and not the whole input. */
bool reading_is_usable(const Reading *reading);

typedef struct Field {
    const cJSON *node;
    const struct Field *parent;
    const char *key; /* NULL for an array's element */
    Reading *reading;
    cJSON *copy;
} Field;

Field field_root(Reading *reading, const char *what, const cJSON *object);
Field field_member(const Field *parent, const char *key);
Field field_object(const Field *parent, const char *key);
Field field_array(const Field *parent, const char *key);
/* A child of `parent`, as EACH_CHILD gives it. */
Field field_child(const Field *parent, const cJSON *child);
/* As field_child, for a child that must be an object. */
Field field_element(const Field *parent, const cJSON *child);

const char *field_text(const Field *parent, const char *key);
/* For a field whose type doesn't matter: the text of any scalar, and otherwise "". */
const char *field_any_text(const Field *parent, const char *key);
/* A controller's message, cleaned and masked. The copy never gets the original. */
const char *field_message(const Field *parent, const char *key, Arena *arena);
/* For a name that the object can't do without. */
const char *field_required(const Field *parent, const char *key);
/* Text that must be absent or one of the space-separated `choices`. */
const char *field_choice(const Field *parent, const char *key, const char *choices);
int64_t field_integer(const Field *parent, const char *key, int64_t least, int64_t absent);
bool field_flag(const Field *parent, const char *key, bool absent);
Time field_time(const Field *parent, const char *key);
Duration field_duration(const Field *parent, const char *key, Duration absent);

void field_reject(const Field *field, const char *complaint);
