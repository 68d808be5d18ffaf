/* An Event, of core/v1 or of events.k8s.io/v1, as a sign. */
#include "remguard/field.h"
#include "remguard/observation.h"
#include "remguard/text.h"

bool is_event(const cJSON *object)
{
    const char *version = tree_text(object, "apiVersion");
    return equal(tree_text(object, "kind"), "Event") &&
           (!*version || equal(version, "v1") || after(version, "events.k8s.io/"));
}

static Time either(Time preferred, Time otherwise)
{
    return preferred ? preferred : otherwise;
}

static void decode_occurrences(const Field *root, const Field *metadata, bool modern,
                               Observation *observation)
{
    Field series = field_object(root, "series");
    Time first = field_time(root, modern ? "deprecatedFirstTimestamp" : "firstTimestamp");
    Time last = field_time(root, modern ? "deprecatedLastTimestamp" : "lastTimestamp");
    Time observed = field_time(&series, "lastObservedTime");
    first = either(first, field_time(root, "eventTime"));
    observation->last = either(GREATER(last, observed), first);
    if (!observation->last)
        observation->last = field_time(metadata, "creationTimestamp");
    observation->first = LESSER(either(first, observation->last), observation->last);
    int64_t count = field_integer(root, modern ? "deprecatedCount" : "count", 0, 1);
    int64_t in_series = field_integer(&series, "count", 0, 1);
    observation->count = GREATER(GREATER(count, in_series), 1);
}

static bool is_uninstall_reason(const char *reason)
{
    return after(reason, "Uninstall") != NULL;
}

static Observation classify(const char *reason, const char *message)
{
    Observation observation = observation_from_reason(reason, message);
    /* A deletion and a rename have the same reasons as a teardown. */
    if (is_uninstall_reason(reason) && !after(message, "Helm uninstall remediation "))
        observation.kind = OBSERVED_UNINSTALL;
    return observation;
}

bool event_decode(const cJSON *object, const Place *place, NamedObservation *named, Error *error)
{
    Reading reading = {.place = place, .error = error, .what = "Event"};
    Field root = field_root(&reading, object);
    Field metadata = field_object(&root, "metadata");
    reading.name = field_text(&metadata, "name");
    bool modern = tree_member(object, "regarding") != NULL;
    Field subject = field_object(&root, modern ? "regarding" : "involvedObject");
    const char *namespace = field_text(&subject, "namespace"), *version = field_text(&subject, "apiVersion");
    *named = (NamedObservation){*namespace ? namespace : field_text(&metadata, "namespace"), "", "", {0}};
    if (!equal(field_text(&subject, "kind"), "HelmRelease") ||
        (*version && !after(version, HELM_GROUP "/"))) {
        decode_occurrences(&root, &metadata, modern, &named->observation);
        return !reading.failed;
    }
    named->name = field_text(&subject, "name");
    named->uid = field_text(&subject, "uid");

    const char *reason = field_text(&root, "reason"),
               *message = field_text(&root, modern ? "note" : "message");
    const char *combined = after(message, "(combined from similar events): ");
    Observation *observation = &named->observation;
    *observation = classify(reason, message_clean(tree_arena(), combined ? combined : message));
    observation->source = SOURCE_EVENT;
    decode_occurrences(&root, &metadata, modern, observation);
    /* Its count is of all Events with this reason, which is too many where a reason has several meanings. */
    if (combined && observation->kind != OBSERVED_OTHER &&
        (is_uninstall_reason(reason) || is_one_of(reason, "info error"))) {
        observation->count = 1;
        observation->first = observation->last;
    }
    const char *uid = field_text(&metadata, "uid");
    observation->id = *uid || *reading.name ? hash_text(hash_text(0, uid), reading.name)
                                            : hash_text((uint64_t)observation->first, observation->text);
    return !reading.failed;
}
