/* From 1.9, kustomize-controller fails a build that has a variable with no value and no default. Its version
 * is known only once the whole cluster is built. */
#include "builder.h"

bool is_substituted(const cJSON *object)
{
    const char *key = KUSTOMIZE_GROUP "substitute";
    return !equal(object_annotation(object, key), "disabled") &&
           !equal(object_label(object, key), "disabled");
}

/* NULL if it has none. The message can't name a variable of a Secret, where that is part of the data. */
static const char *unset_variable_in(Arena *arena, const char *document, Variables variables)
{
    Words unset = {0};
    Manifests parsed = {0};
    variables.unset = &unset;
    substitute(arena, document, &variables);
    if (!unset.count || !manifests_parse(arena, "", document, &parsed, IGNORED_ERROR) || !parsed.count ||
        !is_substituted(parsed.items[0].object))
        return NULL;
    const cJSON *object = parsed.items[0].object;
    const char *kind = tree_text(object, "kind");
    return arena_format(arena, "%s in %s/%s is not set",
                        equal(kind, "Secret") ? "a variable" : arena_format(arena, "${%s}", unset.items[0]),
                        kind, object_name(object));
}

void note_unset_variables(Builder *builder, const KustomizationBuild *build, const Variables *variables)
{
    Arena *arena = builder->arena;
    const char *what = NULL;
    EACH (document, build->output->with_variables)
        what = what ? what : unset_variable_in(arena, *document, *variables);
    if (what && may_reach_scope(builder, build))
        PUSH_IN(arena, build->cluster_build->cluster->unset_variables,
                (UnsetVariable){build->kustomization, build->owner, build->place, what});
}

void mark_failing_builds(const BuiltCluster *cluster, const Controller *controller)
{
    Gate fails = controller_fails_on_unset_variables(controller);
    EACH (unset, cluster->unset_variables) {
        unset->owner->is_built &= fails != GATE_ON;
        unset->owner->may_fail_to_build = fails != GATE_OFF;
    }
}

void repositories_judge_unset_variables(Repositories *repositories)
{
    Arena *arena = repositories->runner.arena;
    EACH (cluster, repositories->clusters) {
        Gate fails = controller_fails_on_unset_variables(&(*cluster)->controller);
        mark_failing_builds(*cluster, &(*cluster)->controller);
        EACH (unset, (*cluster)->unset_variables) {
            const cJSON *object = unset->kustomization;
            const char *key = reference_text(arena, object_namespace(object), object_name(object));
            const char *reason = arena_format(
                arena,
                "%s, which fails the build from kustomize-controller 1.9 on; set it, or write $${ for ${",
                unset->what);
            if (fails == GATE_ON && !(*cluster)->is_not_applied &&
                !selection_ignores(repositories->selection, key, object_name(object)))
                words_add_once(arena, &unset->owner->failures,
                               arena_format(arena, "%s:%zu: cannot build Kustomization %s: %s",
                                            unset->place.file, unset->place.line, key, reason));
            else if (fails != GATE_OFF)
                built_add_gap(arena, *cluster, GAP_VARIABLE, manifest_id(arena, object), reason);
        }
    }
}
