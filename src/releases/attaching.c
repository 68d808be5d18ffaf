/* Gives each release its chart: from --rendered, from Helm's Secret, or else from the supplier. */
#include "remguard/releases/release_set.h"

ObjectHandler release_set_secret_handler(ReleaseSet *set)
{
    set->stored.added = &set->resources;
    return chart_store_handler(&set->stored);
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

static const char *why_unchecked(ReleaseSet *set, const LintRelease *release)
{
    if (!set->live)
        return "its chart was not given; add --rendered NAME=FILE, or Helm's Secret with -f";
    return or_else(why_no_stored_chart(&set->stored, release->decoded, release->namespace),
                   "Helm has stored no release for it, so its chart is not known");
}

LintReleases release_set_unattached(ReleaseSet *set, bool reached_only)
{
    return FILTER(&set->arena, release, set->releases,
                  !(*release)->is_attached && ((*release)->reached || !reached_only));
}

void release_set_attach_charts(ReleaseSet *set, const LintReleases *releases, bool reached_only)
{
    LintReleases wanted = {0};
    EACH_POINTER (release, *releases) {
        const Release *decoded = release->decoded;
        release->is_attached = true;
        release->spec = controller_spec(&release->cluster->controller, &decoded->spec);
        release->rendering = rendering_for(set, release);
        if (!release->rendering && !(set->live && decoded->spec.remote))
            release->chart =
                stored_chart(&set->stored, release_storage(&set->arena, decoded, release->namespace), NULL);
        if (!release->chart && decoded->whole_spec &&
            (release->reached || (!reached_only && !decoded->is_out_of_scope)))
            PUSH_IN(&set->arena, wanted, release);
    }
    if (set->supplier.supply)
        set->supplier.supply(set->supplier.context, &wanted);
    EACH_POINTER (release, *releases) {
        if (!release->chart && !release->why_unchecked && release->rendering)
            release->chart = release->rendering->chart;
        if (release->chart)
            release_set_add_children(set, release);
        else if (!release->why_unchecked)
            release->why_unchecked = why_unchecked(set, release);
    }
}
