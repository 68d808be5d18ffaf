/* The ConfigMaps, Secrets and sources that charts render. */
#include "comparison.h"

static bool is_same(SourceReference a, SourceReference b)
{
    return equal(a.object.name, b.object.name) && equal(a.kind, b.kind) &&
           (equal(a.object.namespace, b.object.namespace) || !*a.object.namespace || !*b.object.namespace);
}

bool references_contain(const SourceReferences *references, SourceReference wanted)
{
    return ANY(reference, *references, is_same(*reference, wanted));
}

static void add_lacking(Arena *arena, const LintRelease *release, const LintRelease *other,
                        SourceReferences *changed)
{
    EACH (input, release->rendered_inputs)
        if (!other || !ANY(there, other->rendered_inputs,
                           there->digest == input->digest && is_same(there->reference, input->reference)))
            PUSH_IN(arena, *changed, input->reference);
}

SourceReferences inputs_changed_by_charts(Arena *arena, const ClusterPair *pair)
{
    SourceReferences changed = {0};
    EACH (owner, pair->earlier->inventory.owners) {
        const LintRelease *earlier = (*owner)->release, *later = earlier ? earlier->in_other_revision : NULL;
        if (!earlier || earlier->is_untouched || (later && (!later->chart || !earlier->chart)))
            continue;
        add_lacking(arena, earlier, later, &changed);
        if (later)
            add_lacking(arena, later, earlier, &changed);
    }
    return changed;
}
