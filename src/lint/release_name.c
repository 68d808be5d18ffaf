/* The name under which helm-controller has Helm store a release. */
#include <sha2.h>

#include "remguard/chart.h"

enum { LONGEST_NAME = 53, KEPT_OF_A_LONG_NAME = 40 };

static const char *shortened(Arena *arena, const char *name)
{
    SHA2_CTX hash;
    uint8_t digest[SHA256_DIGEST_LENGTH];
    SHA256Init(&hash);
    SHA256Update(&hash, (const uint8_t *)name, strlen(name));
    SHA256Final(digest, &hash);
    return arena_format(arena, "%.*s-%02x%02x%02x%02x%02x%02x", KEPT_OF_A_LONG_NAME, name, digest[0],
                        digest[1], digest[2], digest[3], digest[4], digest[5]);
}

const char *helm_release_name(Arena *arena, const Release *release)
{
    const Spec *spec = &release->spec;
    const char *name = *spec->release_name ? spec->release_name : release->name;
    if (!*spec->release_name && *spec->target_namespace)
        name = arena_format(arena, "%s-%s", spec->target_namespace, release->name);
    return strlen(name) > LONGEST_NAME ? shortened(arena, name) : name;
}
