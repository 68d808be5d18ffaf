/* The name under which helm-controller has Helm store a release. */
#include "remguard/chart.h"
#include "remguard/encoding.h"

enum { LONGEST_NAME = 53 };

const char *helm_release_name(Arena *arena, const Release *release)
{
    const Spec *spec = &release->spec;
    const char *name = *spec->release_name ? spec->release_name : release->name;
    if (!*spec->release_name && *spec->target_namespace)
        name = arena_format(arena, "%s-%s", spec->target_namespace, release->name);
    return strlen(name) > LONGEST_NAME ? arena_format(arena, "%.40s-%.12s", name, sha256_hex(arena, name))
                                       : name;
}
