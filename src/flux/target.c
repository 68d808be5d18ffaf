/* The Helm release that helm-controller makes of a HelmRelease. */
#include "remguard/base/encoding.h"
#include "remguard/base/path.h"
#include "remguard/base/text.h"
#include "remguard/flux/release.h"

enum { LONGEST_RELEASE_NAME = 53 };

const char *helm_release_name(Arena *arena, const Release *release)
{
    const Spec *spec = &release->spec;
    const char *name = *spec->release_name ? spec->release_name : release->name;
    if (!*spec->release_name && *spec->target_namespace)
        name = arena_format(arena, "%s-%s", spec->target_namespace, release->name);
    return strlen(name) > LONGEST_RELEASE_NAME
               ? arena_format(arena, "%.40s-%.12s", name, sha256_hex(arena, name))
               : name;
}

ReleaseTarget release_target(Arena *arena, const Release *release, const char *namespace)
{
    const Spec *spec = &release->spec;
    return (ReleaseTarget){.storage_namespace = *spec->storage_namespace ? spec->storage_namespace
                                                                         : namespace_or_default(namespace),
                           .namespace = *spec->target_namespace ? spec->target_namespace
                                                                : namespace_or_default(namespace),
                           .name = helm_release_name(arena, release),
                           .chart = spec->chart_is_named ? path_base(spec->chart) : ""};
}

/* A change of target that is still waiting doesn't move Helm's Secrets. */
Reference release_storage(Arena *arena, const Release *release, const char *namespace)
{
    const ReleaseTarget *installed = &release->status.installed;
    ReleaseTarget wanted = release_target(arena, release, namespace);
    return (Reference){*installed->storage_namespace ? installed->storage_namespace
                                                     : wanted.storage_namespace,
                       *installed->name ? installed->name : wanted.name};
}

static bool differ(const char *a, const char *b)
{
    return *a && *b && !equal(a, b);
}

Target target_difference(const ReleaseTarget *before, const ReleaseTarget *later)
{
    if (differ(before->storage_namespace, later->storage_namespace))
        return TARGET_STORAGE_NAMESPACE;
    if (differ(before->namespace, later->namespace))
        return TARGET_NAMESPACE;
    if (differ(before->name, later->name))
        return TARGET_RELEASE_NAME;
    return differ(before->chart, later->chart) ? TARGET_CHART_NAME : TARGET_UNTOLD;
}

bool release_has_new_target(const Release *release)
{
    SCOPED_ARENA arena = {0};
    ReleaseTarget wanted = release_target(&arena, release, release->namespace);
    if (release->spec.chart_changes_in_place)
        wanted.chart = "";
    return target_difference(&release->status.installed, &wanted) != TARGET_UNTOLD;
}
