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
    return sign_from_progress(tree_text(line, "msg")).kind != SIGN_OTHER;
}

bool is_log_line(const cJSON *object)
{
    return tree_member(object, "msg") && tree_member(object, "ts") && is_about_a_release(object);
}

bool log_line_decode(const cJSON *object, const Place *place, Sighting *sighting, Error *error)
{
    Reading reading = {.place = place, .error = error, .what = "log line"};
    Field root = field_root(&reading, object);
    Sign sign = sign_from_progress(field_text(&root, "msg"));
    const char *failure = tree_text(object, "error");
    if (sign.kind != SIGN_OTHER)
        sign.text = message_gist(
            tree_arena(), *failure ? arena_format(tree_arena(), "%s: %s", sign.text, failure) : sign.text);
    sign.source = SOURCE_LOG;
    sign.first = sign.last = field_time(&root, "ts");
    sign.id = hash_text((uint64_t)sign.last, sign.text);
    *sighting = (Sighting){field_text(&root, "namespace"), field_text(&root, "name"), "", sign};
    return !reading.failed;
}
