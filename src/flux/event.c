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

static void decode_occurrences(const Field *root, const Field *metadata, bool modern, Sign *sign)
{
    Field series = field_object(root, "series");
    Time first = field_time(root, modern ? "deprecatedFirstTimestamp" : "firstTimestamp");
    Time last = field_time(root, modern ? "deprecatedLastTimestamp" : "lastTimestamp");
    Time observed = field_time(&series, "lastObservedTime");
    first = either(first, field_time(root, "eventTime"));
    sign->last = either(GREATER(last, observed), first);
    if (!sign->last)
        sign->last = field_time(metadata, "creationTimestamp");
    sign->first = LESSER(either(first, sign->last), sign->last);
    int64_t count = field_integer(root, modern ? "deprecatedCount" : "count", 0, 1);
    int64_t in_series = field_integer(&series, "count", 0, 1);
    sign->count = GREATER(GREATER(count, in_series), 1);
}

static bool is_uninstall_reason(const char *reason)
{
    return after(reason, "Uninstall") != NULL;
}

static Sign classify(const char *reason, const char *message)
{
    Sign sign = sign_from_reason(reason, message);
    /* A deletion and a rename have the same reasons as a teardown. */
    if (is_uninstall_reason(reason) && !after(message, "Helm uninstall remediation "))
        sign.kind = SIGN_UNINSTALL;
    return sign;
}

bool event_decode(const cJSON *object, const Place *place, Sighting *sighting, Error *error)
{
    Reading reading = {.place = place, .error = error, .what = "Event"};
    Field root = field_root(&reading, object);
    Field metadata = field_object(&root, "metadata");
    reading.name = field_text(&metadata, "name");
    bool modern = tree_member(object, "regarding") != NULL;
    Field subject = field_object(&root, modern ? "regarding" : "involvedObject");
    const char *namespace = field_text(&subject, "namespace"), *version = field_text(&subject, "apiVersion");
    *sighting = (Sighting){*namespace ? namespace : field_text(&metadata, "namespace"), "", "", {0}};
    if (!equal(field_text(&subject, "kind"), "HelmRelease") ||
        (*version && !after(version, HELM_GROUP "/"))) {
        decode_occurrences(&root, &metadata, modern, &sighting->sign);
        return !reading.failed;
    }
    sighting->name = field_text(&subject, "name");
    sighting->uid = field_text(&subject, "uid");

    const char *reason = field_text(&root, "reason"),
               *message = field_text(&root, modern ? "note" : "message");
    const char *combined = after(message, "(combined from similar events): ");
    Sign *sign = &sighting->sign;
    *sign = classify(reason, message_gist(tree_arena(), combined ? combined : message));
    sign->source = SOURCE_EVENT;
    decode_occurrences(&root, &metadata, modern, sign);
    /* Its count is of all Events with this reason, which is too many where a reason has several meanings. */
    if (combined && sign->kind != SIGN_OTHER &&
        (is_uninstall_reason(reason) || is_one_of(reason, "info error"))) {
        sign->count = 1;
        sign->first = sign->last;
    }
    const char *uid = field_text(&metadata, "uid");
    sign->id = *uid || *reading.name ? hash_text(hash_text(0, uid), reading.name)
                                     : hash_text((uint64_t)sign->first, sign->text);
    return !reading.failed;
}
