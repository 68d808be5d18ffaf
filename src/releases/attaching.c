/* Gives each release its chart: from --rendered, from Helm's Secret, or else from the supplier. */
#include "remguard/flux/outlook.h"
#include "remguard/releases/release_set.h"

/* Helm uninstalls with the hooks and the manifest of the latest version. */
static bool take_secret(void *context, const cJSON *secret, const Place *place, Error *error)
{
    (void)error;
    ReleaseSet *set = context;
    int64_t version = 0;
    const char *key = helm_secret_release(&set->arena, secret, &version);
    const Chart *known = key ? map_get(&set->stored_charts, key) : NULL;
    if (!key || (known && known->version >= version))
        return true;
    Chart *chart = chart_from_secret(&set->resources, secret, set->live ? NULL : place);
    chart->version = version;
    release_set_keep_chart(set, chart);
    map_put(&set->stored_charts, key, chart);
    return true;
}

ObjectHandler release_set_secret_handler(ReleaseSet *set)
{
    return (ObjectHandler){.take = take_secret, .context = set};
}

static Reference stored_decoded(ReleaseSet *set, const LintRelease *release)
{
    return release_storage(&set->arena, release->decoded, release->namespace);
}

static const Chart *stored_chart(ReleaseSet *set, const LintRelease *release)
{
    Reference stored = stored_decoded(set, release);
    return map_get(&set->stored_charts, reference_text(&set->arena, stored.namespace, stored.name));
}

References release_set_stored_releases(ReleaseSet *set, const LintReleases *releases)
{
    References stored = {0};
    EACH (release, *releases)
        if (!(*release)->decoded->spec.remote && !stored_chart(set, *release))
            PUSH_IN(&set->arena, stored, stored_decoded(set, *release));
    return stored;
}

static const Rendering *rendering_for(const ReleaseSet *set, const LintRelease *release)
{
    Rendering *best = NULL;
    EACH (rendering, set->renderings) {
        const Reference *wanted = &rendering->release;
        bool exact = equal(wanted->namespace, release->namespace);
        if (!equal(wanted->name, release->decoded->name) ||
            !(exact || !*wanted->namespace || !*release->namespace))
            continue;
        rendering->used = true;
        best = exact || !best ? rendering : best;
    }
    return best;
}

static bool were_secrets_listed(ReleaseSet *set, const LintRelease *release)
{
    return words_contain(&set->listed_namespaces, "") ||
           words_contain(&set->listed_namespaces, stored_decoded(set, release).namespace);
}

bool is_between_attempts(ReleaseSet *set, const LintRelease *release)
{
    return set->live && !release->chart && release_is_at_work(release->decoded) &&
           !release->decoded->spec.remote && were_secrets_listed(set, release) && !stored_chart(set, release);
}

static const char *why_unchecked(ReleaseSet *set, const LintRelease *release)
{
    if (!set->live)
        return "its chart was not given; add --rendered NAME=FILE, or Helm's Secret with -f";
    if (release->decoded->spec.remote)
        return "its chart is stored in the remote cluster of its kubeConfig";
    if (!were_secrets_listed(set, release))
        return "its chart is in Helm's Secrets, and listing those is forbidden";
    return is_between_attempts(set, release) ? BETWEEN_ATTEMPTS_TEXT
                                             : "Helm has stored no release for it, so its chart is not known";
}

LintReleases release_set_unattached(ReleaseSet *set, bool reached_only)
{
    LintReleases releases = {0};
    EACH (release, set->releases)
        if (!(*release)->is_attached && ((*release)->reached || !reached_only))
            PUSH_IN(&set->arena, releases, *release);
    return releases;
}

void release_set_attach_charts(ReleaseSet *set, const LintReleases *releases, bool reached_only)
{
    LintReleases wanted = {0};
    EACH (entry, *releases) {
        LintRelease *release = *entry;
        const Release *decoded = release->decoded;
        release->is_attached = true;
        release->spec = controller_spec(&release->cluster->controller, &decoded->spec);
        release->rendering = rendering_for(set, release);
        if (!release->rendering && !(set->live && decoded->spec.remote))
            release->chart = stored_chart(set, release);
        if (!release->chart && decoded->whole_spec && !release->is_left_unrendered &&
            (release->reached || (!reached_only && !decoded->is_out_of_scope)))
            PUSH_IN(&set->arena, wanted, release);
    }
    if (set->supplier.supply)
        set->supplier.supply(set->supplier.context, &wanted);
    EACH (entry, *releases) {
        LintRelease *release = *entry;
        if (!release->chart && !release->why_unchecked && release->rendering)
            release->chart = release->rendering->chart;
        if (release->chart)
            release_set_add_children(set, release);
        else if (!release->why_unchecked)
            release->why_unchecked = why_unchecked(set, release);
    }
}
