/* A chart's Secrets, and a first guess at which of their values it draws. Only digests of values are kept. */
#include "chart_reader.h"
#include "remguard/base/encoding.h"
#include "remguard/charts/templates.h"

enum { SHORTEST_DRAWN = 8 };

static bool has_certificate(Arena *arena, const cJSON *secret, const cJSON *values)
{
    return ANY_CHILD(key, values,
                     strstr(or_else(object_data(arena, secret, key->string), ""), "BEGIN CERTIFICATE"));
}

/* A certificate's key, a salted hash and the key of a session can all be new with no harm to data. */
static bool can_lock_data(const char *name, const char *value, bool is_beside_certificate)
{
    return *value && !(is_beside_certificate && strstr(value, "-----BEGIN ")) && !strstr(value, "$2a$") &&
           !strcasestr(name, "session") && !strcasestr(name, "csrf") && !strcasestr(name, "xsrf");
}

static bool looks_drawn(const char *value)
{
    return strstr(value, "PRIVATE KEY") || (strlen(value) >= SHORTEST_DRAWN && !strpbrk(value, " \n") &&
                                            value[strspn(value, LOWER_CASE "-_.")]);
}

SecretKeys secret_keys_of(Arena *arena, const cJSON *secret, const char *given)
{
    SCOPED_ARENA scratch = {0};
    const cJSON *maps[] = {tree_member(secret, "data"), tree_member(secret, "stringData")};
    bool is_tls = ANY_ROW(map, maps, cJSON_IsObject(*map) && has_certificate(&scratch, secret, *map));
    SecretKeys keys = {0};
    EACH_ROW (map, maps)
        EACH_CHILD (key, cJSON_IsObject(*map) ? *map : NULL) {
            const char *value = or_else(object_data(&scratch, secret, key->string), "");
            bool is_given = !looks_drawn(value) || strstr(given, value) || strstr(given, tree_text(key, ""));
            if (can_lock_data(key->string, value, is_tls))
                PUSH_IN(arena, keys,
                        (SecretKey){arena_text(arena, key->string), hash_text(0, value),
                                    .origin = is_given ? GIVEN : PERHAPS_DRAWN});
        }
    return keys;
}

bool text_may_draw(const char *text)
{
    static const char *const functions[] = {"randAlpha",     "randAscii", "randNumeric",
                                            "randBytes",     "randInt",   "uuidv4",
                                            "genPrivateKey", "shuffle",   "encryptAES"};
    return ANY_ROW(name, functions, strstr(text, *name));
}

const char *given_in_stored_release(Arena *arena, const cJSON *release)
{
    Buffer text = {0};
    buffer_format(&text, "%s%s", tree_printed(tree_member(release, "config")),
                  tree_printed(tree_at(release, "chart.values")));
    EACH_CHILD (file, tree_at(release, "chart.templates"))
        base64_decode(tree_text(file, "data"), &text);
    return buffer_finish(&text, arena);
}

/* Helm stores no subchart, so one of those may draw a value, or look it up. */
void judge_stored_secrets(Chart *chart, const cJSON *release, const char *given)
{
    bool has_subcharts = tree_first_child(tree_at(release, "chart.metadata.dependencies")),
         draws = text_may_draw(given);
    EACH (object, chart->objects)
        EACH (key, (*object)->secret_keys) {
            key->origin = !key->origin || (!draws && !has_subcharts) ? GIVEN : draws ? DRAWN : PERHAPS_DRAWN;
            key->is_found_by_install = key->is_found_by_upgrade = has_subcharts || strstr(given, "lookup");
        }
}
