/* A line of helm-controller's JSON log as a sign. */
#include "remguard/field.h"
#include "remguard/observation.h"
#include "remguard/text.h"

/* Flux's other controllers write the same fields about other kinds. */
static bool is_about_a_release(const cJSON *line)
{
    const char *kind = tree_text(line, "controllerKind");
    if (*kind)
        return equal(kind, "HelmRelease");
    const char *controller = tree_text(line, "controller");
    if (*controller)
        return equal(controller, "helmrelease");
    return observation_from_progress(tree_text(line, "msg")).kind != OBSERVED_OTHER;
}

bool is_log_line(const cJSON *object)
{
    return tree_member(object, "msg") && tree_member(object, "ts") && is_about_a_release(object);
}

bool log_line_decode(const cJSON *object, const Place *place, NamedObservation *named, Error *error)
{
    Reading reading = {.place = place, .error = error, .what = "log line"};
    Field root = field_root(&reading, object);
    Observation observation = observation_from_progress(field_text(&root, "msg"));
    const char *failure = tree_text(object, "error");
    if (observation.kind != OBSERVED_OTHER)
        observation.text = message_clean(
            tree_arena(),
            *failure ? arena_format(tree_arena(), "%s: %s", observation.text, failure) : observation.text);
    observation.source = SOURCE_LOG;
    observation.first = observation.last = field_time(&root, "ts");
    observation.id = hash_text((uint64_t)observation.last, observation.text);
    *named = (NamedObservation){field_text(&root, "namespace"), field_text(&root, "name"), "", observation};
    return !reading.failed;
}
