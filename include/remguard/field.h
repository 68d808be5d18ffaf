/* Typed access to an object's fields. An absent or null field gives a default. One of the wrong type
 * spoils the Reading with an error that names its path and never its value. */
#ifndef REMGUARD_FIELD_H
#define REMGUARD_FIELD_H

#include "remguard/clock.h"
#include "remguard/error.h"
#include "remguard/tree.h"

typedef struct {
    const Place *place;
    Error *error;
    const char *what, *name; /* the object, for messages */
    bool failed;
} Reading;

typedef struct Field {
    const cJSON *node;
    const struct Field *parent;
    const char *key; /* NULL for an array's element */
    Reading *reading;
} Field;

Field field_root(Reading *reading, const cJSON *object);
Field field_member(const Field *parent, const char *key);
Field field_object(const Field *parent, const char *key);
Field field_array(const Field *parent, const char *key);
/* An element of `array` that must be an object. */
Field field_element(const Field *array, const cJSON *element);

const char *field_text(const Field *parent, const char *key);
/* For a name that the object can't do without. */
const char *field_required(const Field *parent, const char *key);
/* Text that must be absent or one of the space-separated `choices`. */
const char *field_choice(const Field *parent, const char *key, const char *choices);
int64_t field_integer(const Field *parent, const char *key, int64_t least, int64_t absent);
bool field_flag(const Field *parent, const char *key, bool absent);
Time field_time(const Field *parent, const char *key);
Duration field_duration(const Field *parent, const char *key, Duration absent);

void field_reject(const Field *field, const char *complaint);

#endif
