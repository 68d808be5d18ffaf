/* The lines of the monitor's memory, in format version 1. What is zero is left out. */
#include <inttypes.h>
#include <stdlib.h>

#include "remguard/base/text.h"
#include "remguard/evidence/remembered.h"

/* In the order of their enums. These words are stored, and must not change. */
#define SOURCES "event notification condition log counters"
#define TOPICS "other helm-chart attempt teardown rollback uninstall stray-uninstall unreadable"
#define ACTIONS "none install upgrade test"
#define OUTCOMES "untold running succeeded failed found-failed"
#define CAUSES "none error timeout interrupted name-in-use"
#define TARGETS "untold storageNamespace targetNamespace releaseName chart"
static const char *const count_names[COUNT_KINDS] = {"failures", "rollbacks", "teardowns", "uninstalls"};

static void put_time(cJSON *object, const char *key, Time time)
{
    if (time)
        tree_add_text(object, key, (time % SECOND ? time_exact : time_text)(time).text);
}

static void put_number(cJSON *object, const char *key, int64_t number)
{
    if (number)
        cJSON_AddNumberToObject(object, key, (double)number);
}

static void put_flag(cJSON *object, const char *key, bool flag)
{
    if (flag)
        cJSON_AddTrueToObject(object, key);
}

static void put_word(cJSON *object, const char *key, const char *words, unsigned index)
{
    tree_add_text(object, key, words_split(tree_arena(), words, " ").items[index]);
}

static void put_if_filled(cJSON *object, const char *key, cJSON *member)
{
    if (member->child)
        cJSON_AddItemToObject(object, key, member);
}

static unsigned word_index(const Field *parent, const char *key, const char *choices)
{
    const char *word = field_choice(parent, key, choices);
    Words words = words_split(tree_arena(), choices, " ");
    const char **found = FIND(choice, words, equal(*choice, word));
    return found ? (unsigned)(found - words.items) : 0;
}

static cJSON *totals_encode(const Totals *totals)
{
    cJSON *object = cJSON_CreateObject();
    put_number(object, "failures", totals->failures);
    put_number(object, "rollbacks", totals->rollbacks);
    put_number(object, "lateTeardowns", totals->late_teardowns);
    for (UninstallReason reason = 0; reason < UNINSTALL_REASON_COUNT; reason++)
        put_number(object, uninstall_reason_name(reason), totals->uninstalls[reason]);
    return object;
}

static Totals totals_decode(const Field *parent, const char *key)
{
    Field object = field_object(parent, key);
    Totals totals = {.failures = field_integer(&object, "failures", 0, 0),
                     .rollbacks = field_integer(&object, "rollbacks", 0, 0),
                     .late_teardowns = field_integer(&object, "lateTeardowns", 0, 0)};
    for (UninstallReason reason = 0; reason < UNINSTALL_REASON_COUNT; reason++)
        totals.uninstalls[reason] = field_integer(&object, uninstall_reason_name(reason), 0, 0);
    return totals;
}

static cJSON *happening_encode(const Observation *happening)
{
    const Message *message = &happening->message;
    cJSON *object = cJSON_CreateObject();
    put_word(object, "topic", TOPICS, message->topic);
    if (message->action)
        put_word(object, "action", ACTIONS, message->action);
    put_word(object, "outcome", OUTCOMES, message->outcome);
    if (message->cause)
        put_word(object, "cause", CAUSES, message->cause);
    if (message->changed)
        put_word(object, "changed", TARGETS, message->changed);
    put_time(object, "time", happening->last);
    put_time(object, "first", happening->first == happening->last ? 0 : happening->first);
    put_number(object, "count", happening->count == 1 ? 0 : happening->count);
    put_flag(object, "inferred", happening->inferred);
    put_word(object, "source", SOURCES, happening->source);
    tree_add_text(object, "id", arena_format(tree_arena(), "%" PRIx64, happening->id));
    tree_add_text(object, "text", message->text);
    return object;
}

static Observation happening_decode(const Field *object)
{
    Time last = field_time(object, "time"), first = field_time(object, "first");
    return (Observation){.message = {.text = field_message(object, "text", tree_arena()),
                                     .topic = word_index(object, "topic", TOPICS),
                                     .action = word_index(object, "action", ACTIONS),
                                     .outcome = word_index(object, "outcome", OUTCOMES),
                                     .cause = word_index(object, "cause", CAUSES),
                                     .changed = word_index(object, "changed", TARGETS)},
                         .id = strtoull(field_text(object, "id"), NULL, 16),
                         .first = first ? LESSER(first, last) : last,
                         .last = last,
                         .count = field_integer(object, "count", 1, 1),
                         .source = word_index(object, "source", SOURCES),
                         .inferred = field_flag(object, "inferred", false),
                         .remembered = true};
}

static cJSON *instance_encode(const InstanceEntry *instance)
{
    const RememberedInstance *facts = &instance->facts;
    cJSON *object = cJSON_CreateObject(), *happenings = cJSON_CreateArray();
    tree_add_text(object, "uid", instance->uid);
    put_time(object, "created", facts->created);
    put_time(object, "deleted", facts->deleted);
    put_flag(object, "installed", facts->installed);
    put_time(object, "failingSince", facts->failing_since);
    put_time(object, "missedFrom", facts->missed.from);
    put_time(object, "missedUntil", facts->missed.to);
    for (CountKind kind = 0; kind < COUNT_KINDS; kind++) {
        cJSON *count = cJSON_CreateObject();
        put_number(count, "total", facts->counts[kind].total);
        put_time(count, "last", facts->counts[kind].last);
        put_time(count, "endedBy", facts->counts[kind].ended_by);
        put_flag(count, "unfinished", facts->counts[kind].unfinished);
        put_if_filled(object, count_names[kind], count);
    }
    put_if_filled(object, "reported", totals_encode(&facts->reported));
    EACH (happening, instance->happenings)
        cJSON_AddItemToArray(happenings, happening_encode(happening));
    put_if_filled(object, "happenings", happenings);
    return object;
}

static InstanceEntry instance_decode(const Field *object)
{
    InstanceEntry instance = {
        .uid = field_required(object, "uid"),
        .facts = {.reported = totals_decode(object, "reported"),
                  .created = field_time(object, "created"),
                  .deleted = field_time(object, "deleted"),
                  .failing_since = field_time(object, "failingSince"),
                  .missed = {field_time(object, "missedFrom"), field_time(object, "missedUntil")},
                  .installed = field_flag(object, "installed", false)}};
    for (CountKind kind = 0; kind < COUNT_KINDS; kind++) {
        Field count = field_object(object, count_names[kind]);
        RememberedCount *known = &instance.facts.counts[kind];
        *known = (RememberedCount){field_integer(&count, "total", 0, 0), field_time(&count, "last"),
                                   field_time(&count, "endedBy"), field_flag(&count, "unfinished", false)};
        known->unfinished &= known->total > 0;
    }
    Field happenings = field_array(object, "happenings");
    EACH_CHILD (element, happenings.node) {
        Field happening = field_element(&happenings, element);
        PUSH_IN(tree_arena(), instance.happenings, happening_decode(&happening));
    }
    return instance;
}

cJSON *entry_encode(const MemoryEntry *entry)
{
    cJSON *object = cJSON_CreateObject(), *noted = cJSON_CreateArray();
    tree_add_text(object, "kind", REMEMBERED_NAME_KIND);
    tree_add_text(object, "namespace", entry->name.namespace);
    tree_add_text(object, "name", entry->name.name);
    put_time(object, "lastTeardown", entry->facts.last_teardown);
    put_time(object, "lastReinstall", entry->facts.last_reinstall);
    put_time(object, "reinstalledAfter", entry->facts.reinstalled_after);
    put_time(object, "forgottenUntil", entry->facts.forgotten_until);
    put_if_filled(object, "forgotten", totals_encode(&entry->facts.forgotten));
    EACH (teardown, entry->parent_teardowns) {
        cJSON *element = tree_append_object(noted);
        put_time(element, "time", teardown->time);
        tree_add_text(element, "ancestor", teardown->ancestor);
    }
    put_if_filled(object, "parentTeardowns", noted);
    cJSON *instances = cJSON_AddArrayToObject(object, "instances");
    EACH (instance, entry->instances)
        cJSON_AddItemToArray(instances, instance_encode(instance));
    return object;
}

bool entry_decode(const cJSON *object, const Place *place, MemoryEntry *entry, Error *error)
{
    Reading reading = {.place = place, .error = error};
    Field root = field_root(&reading, "the monitor's entry", object);
    *entry = (MemoryEntry){.name = {field_required(&root, "namespace"), field_required(&root, "name")},
                           .facts = {.forgotten = totals_decode(&root, "forgotten"),
                                     .forgotten_until = field_time(&root, "forgottenUntil"),
                                     .last_teardown = field_time(&root, "lastTeardown"),
                                     .last_reinstall = field_time(&root, "lastReinstall"),
                                     .reinstalled_after = field_time(&root, "reinstalledAfter")}};
    Field noted = field_array(&root, "parentTeardowns"), instances = field_array(&root, "instances");
    EACH_CHILD (element, noted.node) {
        Field teardown = field_element(&noted, element);
        PUSH_IN(tree_arena(), entry->parent_teardowns,
                (NotedParentTeardown){field_time(&teardown, "time"), field_required(&teardown, "ancestor")});
    }
    EACH_CHILD (element, instances.node) {
        Field instance = field_element(&instances, element);
        PUSH_IN(tree_arena(), entry->instances, instance_decode(&instance));
    }
    return reading.fault == FAULT_NONE;
}

cJSON *span_encode(Span span)
{
    cJSON *object = cJSON_CreateObject();
    tree_add_text(object, "kind", REMEMBERED_SPAN_KIND);
    put_time(object, "from", span.from);
    put_time(object, "to", span.to);
    return object;
}

bool span_decode(const cJSON *object, const Place *place, Span *span, Error *error)
{
    Reading reading = {.place = place, .error = error};
    Field root = field_root(&reading, "the monitor's span", object);
    *span = (Span){field_time(&root, "from"), field_time(&root, "to")};
    return reading.fault == FAULT_NONE;
}
