/* The lines that findings point at. */
#include "remguard/base/text.h"
#include "remguard/flux/release.h"

const char *const located_settings[] = {
    "install",
    "install.remediation.retries",
    "install.remediation.remediateLastFailure",
    "install.strategy",
    "install.strategy.name",
    "install.strategy.retryInterval",
    "install.replace",
    "install.timeout",
    "upgrade",
    "upgrade.remediation.retries",
    "upgrade.remediation.remediateLastFailure",
    "upgrade.remediation.strategy",
    "upgrade.strategy",
    "upgrade.strategy.name",
    "upgrade.strategy.retryInterval",
    "upgrade.timeout",
    "timeout",
    "upgrade.cleanupOnFail",
    "uninstall.keepHistory",
    "releaseName",
    "targetNamespace",
    "storageNamespace",
    "chart.spec.chart",
    "chart.spec.url",
    "chartRef",
    NULL,
};

void release_locate_settings(Release *release, const cJSON *manifest, const char *file)
{
    const cJSON *spec = tree_member(manifest, "spec");
    for (const char *const *setting = located_settings; *setting; setting++) {
        const cJSON *node = tree_at(spec, *setting);
        /* In a release's own manifest, the fields of `remediation` are found at the top of their block. */
        if (node && strstr(*setting, ".remediation."))
            node = tree_at(spec, after(*setting, "install") ? "install.remediation" : "upgrade.remediation");
        if (tree_line(node))
            PUSH_IN(&release->arena, release->origins, (Origin){*setting, {file, tree_line(node), false}});
    }
}

bool release_locates(const Release *release, const char *setting)
{
    return ANY(origin, release->origins, equal(origin->setting, setting));
}

Place release_origin(const Release *release, const char *settings)
{
    for (const char *next = settings; *next && release->place.file; next += *next == ' ') {
        size_t length = strcspn(next, " ");
        for (size_t i = release->origins.count; i-- > 0;)
            if (after(next, release->origins.items[i].setting) == next + length)
                return release->origins.items[i].place;
        next += length;
    }
    return (Place){release->place.file, GREATER(release->place.line, 1), false};
}
