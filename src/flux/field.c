#include "remguard/flux/field.h"

#include "remguard/base/text.h"
#include "remguard/input/mask.h"

/* Far above any real counter, and low enough that sums of them can't overflow. */
static const double largest_integer = 1e12;

static void write_path(Buffer *path, const Field *field)
{
    if (!field->parent)
        return;
    write_path(path, field->parent);
    if (field->key) {
        buffer_format(path, "%s%s", path->length ? "." : "", field->key);
        return;
    }
    size_t index = 0;
    for (const cJSON *element = field->parent->node->child; element != field->node; element = element->next)
        index++;
    buffer_format(path, "[%zu]", index);
}

bool reading_is_usable(const Reading *reading)
{
    return reading->fault < FAULT_MALFORMED || reading->from_server;
}

static void add_fault(const Field *field, Fault fault, const char *complaint)
{
    Reading *reading = field->reading;
    if (reading->fault >= fault)
        return;
    reading->fault = fault;
    Place place = *reading->place;
    /* In a number that cJSON parsed, the place of the line holds the value. */
    bool is_json_number = field->node && cJSON_IsNumber(field->node) && !field->node->valuestring;
    if (place.line && tree_line(field->node) > place.line && !is_json_number)
        place.line = tree_line(field->node);
    SCOPED_BUFFER path = {0};
    write_path(&path, field);
    error_set(reading->error, reading->from_server ? NULL : &place, "%s%s%.253s: %s %s", reading->what,
              reading->name ? " " : "", or_else(reading->name, ""), buffer_text(&path), complaint);
    if (strstr(tree_text(field->node, ""), "${"))
        error_set(reading->error, NULL,
                  "%s; if that is a Flux substitution, pipe the file through flux envsubst",
                  reading->error->text);
}

void field_reject(const Field *field, const char *complaint)
{
    add_fault(field, FAULT_MALFORMED, complaint);
}

Field field_root(Reading *reading, const char *what, const cJSON *object)
{
    reading->what = what;
    return (Field){.node = object, .reading = reading, .copy = reading->copy};
}

/* An object or an array is copied empty, and gains its members as they are read. */
static cJSON *add_copy(cJSON *parent, const cJSON *node)
{
    cJSON *copy = cJSON_Duplicate(node, false);
    cJSON_AddItemToArray(parent, copy);
    return copy;
}

Field field_member(const Field *parent, const char *key)
{
    Field field = {NULL, parent, key, parent->reading, NULL};
    EACH_CHILD (member, parent->node) {
        if (!member->string || !equal(member->string, key))
            continue;
        bool repeated = field.node != NULL;
        field.node = member;
        if (repeated)
            field_reject(&field, "is given twice");
    }
    if (cJSON_IsNull(field.node))
        field.node = NULL;
    if (field.node && parent->copy && !(field.copy = cJSON_GetObjectItemCaseSensitive(parent->copy, key)))
        field.copy = add_copy(parent->copy, field.node);
    return field;
}

Field field_child(const Field *parent, const cJSON *child)
{
    return (Field){child, parent, child->string, parent->reading,
                   parent->copy ? add_copy(parent->copy, child) : NULL};
}

static Field expect(Field field, int types, const char *complaint)
{
    if (field.node && !(field.node->type & types)) {
        field_reject(&field, complaint);
        field.node = NULL;
    }
    return field;
}

Field field_object(const Field *parent, const char *key)
{
    return expect(field_member(parent, key), cJSON_Object, "must be an object");
}

Field field_array(const Field *parent, const char *key)
{
    return expect(field_member(parent, key), cJSON_Array, "must be a list");
}

Field field_element(const Field *parent, const cJSON *child)
{
    return expect(field_child(parent, child), cJSON_Object, "must be an object");
}

static void reject_member(const Field *parent, const char *key, const char *complaint)
{
    Field field = field_member(parent, key);
    field_reject(&field, complaint);
}

const char *field_text(const Field *parent, const char *key)
{
    Field field = field_member(parent, key);
    /* YAML 1.2 tools leave words such as "no" unquoted. */
    if (!(field.node && cJSON_IsBool(field.node) && field.node->valuestring))
        field = expect(field, cJSON_String, "must be text");
    return field.node ? field.node->valuestring : "";
}

const char *field_any_text(const Field *parent, const char *key)
{
    return tree_text(field_member(parent, key).node, "");
}

const char *field_message(const Field *parent, const char *key, Arena *arena)
{
    const char *text = message_clean(arena, field_text(parent, key));
    if (parent->copy)
        cJSON_ReplaceItemInObjectCaseSensitive(parent->copy, key, cJSON_CreateString(text));
    return text;
}

const char *field_required(const Field *parent, const char *key)
{
    const char *text = field_text(parent, key);
    if (!*text)
        reject_member(parent, key, "is missing");
    return text;
}

const char *field_choice(const Field *parent, const char *key, const char *choices)
{
    const char *text = field_text(parent, key);
    if (*text && !is_one_of(text, choices))
        reject_member(parent, key, arena_format(tree_arena(), "must be one of: %s", choices));
    return text;
}

int64_t field_integer(const Field *parent, const char *key, int64_t least, int64_t absent)
{
    Field field = expect(field_member(parent, key), cJSON_Number, "must be a whole number");
    if (!field.node)
        return absent;
    double number = field.node->valuedouble;
    if (!(number >= (double)least && number >= -largest_integer && number <= largest_integer))
        add_fault(&field, FAULT_OUT_OF_RANGE, "is out of range");
    else if (number != (double)(int64_t)number)
        field_reject(&field, "must be a whole number");
    else
        return (int64_t)number;
    return absent;
}

bool field_flag(const Field *parent, const char *key, bool absent)
{
    Field field = expect(field_member(parent, key), cJSON_True | cJSON_False, "must be true or false");
    return field.node ? cJSON_IsTrue(field.node) : absent;
}

Time field_time(const Field *parent, const char *key)
{
    const char *text = field_text(parent, key);
    Time time = 0;
    if (*text && !time_parse(text, &time))
        reject_member(parent, key, "must be a time such as 2026-01-31T09:30:00Z");
    return time;
}

Duration field_duration(const Field *parent, const char *key, Duration absent)
{
    Field field = field_member(parent, key);
    const char *text = tree_text(field.node, "");
    Duration duration = absent;
    if (!field.node || duration_parse(text, &duration))
        return duration;
    if (duration_is_too_long(text))
        add_fault(&field, FAULT_OUT_OF_RANGE, "is out of range");
    else
        field_reject(&field, "must be a duration such as 90s or 1h30m");
    return absent;
}
