/* Where charts come from: --rendered, and Helm's Secrets in a cluster. */
#include "remguard/base/terminal.h"
#include "remguard/flux/outlook.h"
#include "remguard/loading/loading.h"

static bool read_rendered(ReleaseSet *set, Reference release, const char *path, Error *error)
{
    const char *name = path_name(path), *text = text_of_file(&set->arena, path, error);
    if (text && !*text)
        return FAIL(error, "%s is empty; did helm template fail?", name);
    Chart *chart = text ? chart_from_rendered(&set->resources, name, text, error) : NULL;
    if (chart)
        PUSH_IN(&set->arena, set->renderings,
                (Rendering){release, name, text, release_set_keep_chart(set, chart), false});
    return chart != NULL;
}

bool renderings_read(ReleaseSet *set, const Assignments *renderings, Error *error)
{
    EACH (rendering, *renderings) {
        Selection named = {0};
        if (!selection_add_name(&set->arena, &named, rendering->name, error))
            return FAIL(error, "--rendered takes [NAMESPACE/]NAME=FILE, not \"%s=%s\"", rendering->name,
                        rendering->value);
        Reference name = named.names.items[0];
        EACH (known, set->renderings)
            if (equal(known->release.name, name.name) && equal(known->release.namespace, name.namespace))
                return FAIL(error, "--rendered is given twice for %s", name.name);
        if (!read_rendered(set, name, rendering->value, error))
            return false;
    }
    return true;
}

bool renderings_are_used(ReleaseSet *set, Error *error)
{
    const Rendering *unused = FIND(rendering, set->renderings, !rendering->used);
    return !unused || FAIL(error, "--rendered %s: there is no HelmRelease of that name",
                           reference_text(&set->arena, unused->release.namespace, unused->release.name));
}

/* Helm stores no chart between two attempts, so such a release's Secrets are listed again until `end`. */
static bool fetch_charts(ReleaseSet *set, Cluster *cluster, const Selection *selection,
                         const LintReleases *releases, Duration end, Error *error)
{
    bool ok = true;
    for (bool is_first = true; ok && (is_first || clock_elapsed() < end); is_first = false) {
        References wanted = {0};
        const char *awaited = NULL;
        EACH (entry, *releases) {
            const Release *release = (*entry)->decoded;
            Reference stored = release_storage(&set->arena, release, (*entry)->namespace);
            bool is_awaited =
                !release->whole_spec && release_is_at_work(release) && was_chart_sought(&set->stored, stored);
            if (release->spec.remote || stored_chart(&set->stored, stored, NULL) || !(is_first || is_awaited))
                continue;
            PUSH_IN(&set->arena, wanted, stored);
            awaited = (*entry)->key;
        }
        if (!wanted.count)
            break;
        if (!is_first)
            pause_for_attempt(awaited);
        ok = charts_fetch(&set->stored, cluster, &wanted, selection, error);
    }
    progress_clear();
    return ok;
}

bool charts_attach(ReleaseSet *set, Cluster *cluster, const Selection *selection, bool *matched, Error *error)
{
    release_set_link(set);
    release_set_select(set, selection, matched);
    /* Each Secret may tell of more children, whose Secrets are then needed too. */
    LintReleases releases;
    Duration end = set->awaits_attempts ? clock_elapsed() + WAIT_FOR_NEXT_ATTEMPT : 0;
    while (set->live && (releases = release_set_unattached(set, true)).count) {
        if (!fetch_charts(set, cluster, selection, &releases, end, error))
            return false;
        release_set_attach_charts(set, &releases, true);
        release_set_select(set, selection, matched);
    }
    /* A chart may tell of more children, and one of those may be what was asked for. */
    bool all_found = selection->names.count > 0;
    for (size_t i = 0; i < selection->names.count; i++)
        all_found &= matched[i];
    while ((releases = release_set_unattached(set, false)).count)
        release_set_attach_charts(set, &releases, all_found);
    release_set_select(set, selection, matched);
    return release_set_fill_inventories(set, error);
}
