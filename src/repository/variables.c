/* The variables of a Flux Kustomization. A Secret's are never read: they could end up in a name that is
 * printed. */
#include "builder.h"

/* A Kustomization may apply the very ConfigMap that it reads. */
static const cJSON *in_own_build(Arena *arena, const KustomizationBuild *build, const char *name)
{
    EACH (document, build->output->documents) {
        Manifests parsed = {0};
        if (strstr(*document, name) && equal(document_kind(arena, *document), "ConfigMap") &&
            manifests_parse(arena, "", *document, &parsed, IGNORED_ERROR) && parsed.count &&
            equal(object_name(parsed.items[0].object), name))
            return parsed.items[0].object;
    }
    return NULL;
}

static const cJSON *config_map_of(const Builder *builder, const KustomizationBuild *build,
                                  const cJSON *reference)
{
    SourceReference source = source_reference(reference, object_namespace(build->kustomization));
    if (!equal(source.kind, "ConfigMap"))
        return NULL;
    const cJSON *found =
        built_find(builder->arena, build->cluster_build->cluster, source.kind, source.object);
    return found || !build->output ? found : in_own_build(builder->arena, build, source.object.name);
}

bool has_all_variables(const Builder *builder, const KustomizationBuild *build)
{
    return !ANY_CHILD(reference, tree_at(build->kustomization, "spec.postBuild.substituteFrom"),
                      equal(tree_text(reference, "kind"), "ConfigMap") &&
                          !config_map_of(builder, build, reference));
}

void mark_awaited_builds(const Builder *builder)
{
    Words lacking = {0};
    EACH (build, builder->builds)
        EACH_CHILD (reference, (*build)->output
                                   ? tree_at((*build)->kustomization, "spec.postBuild.substituteFrom")
                                   : NULL)
            if (equal(tree_text(reference, "kind"), "ConfigMap") &&
                !config_map_of(builder, *build, reference))
                words_add_once(builder->arena, &lacking, tree_text(reference, "name"));
    EACH (build, builder->builds)
        EACH (name, lacking)
            (*build)->is_awaited |= (*build)->output && in_own_build(builder->arena, *build, *name);
}

static void add_variables(Arena *arena, Variables *variables, const cJSON *pairs)
{
    EACH_CHILD (pair, cJSON_IsObject(pairs) ? pairs : NULL) {
        Words lines = words_split(arena, tree_text(pair, ""), "\n");
        map_put(&variables->values, pair->string, (void *)words_join(arena, &lines, ""));
    }
}

/* Its keys show which defaults and earlier values don't hold. Those variables stay unknown. Returns false if
 * it shows none, as one that another program fills in. */
static bool add_unknown_variables(Arena *arena, Variables *variables, const cJSON *object)
{
    const cJSON *fields[] = {tree_member(object, "data"), tree_member(object, "stringData")};
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        EACH_CHILD (pair, cJSON_IsObject(fields[i]) ? fields[i] : NULL)
            map_put(&variables->values, pair->string, arena_format(arena, "${%s}", pair->string));
    return tree_first_child(fields[0]) || tree_first_child(fields[1]);
}

static Variables variables_of(const Builder *builder, const KustomizationBuild *build, bool may_guess)
{
    Arena *arena = builder->arena;
    const cJSON *kustomization = may_guess ? build->kustomization : without_guesses(build->kustomization);
    const cJSON *post_build = tree_at(kustomization, "spec.postBuild");
    Variables variables = {.is_complete = kustomization != NULL,
                           .keeps_defaults = !kustomization && !may_guess};
    EACH_CHILD (reference, tree_member(post_build, "substituteFrom")) {
        const cJSON *config_map = config_map_of(builder, build, reference);
        if (config_map && !is_encrypted(config_map)) {
            add_variables(arena, &variables,
                          tree_member(may_guess ? config_map : without_guesses(config_map), "data"));
            continue;
        }
        SourceReference source = source_reference(reference, object_namespace(kustomization));
        const cJSON *object =
            config_map ? config_map
                       : built_find(arena, build->cluster_build->cluster, source.kind, source.object);
        variables.is_complete = false;
        if (!add_unknown_variables(arena, &variables, object) && !may_guess) {
            map_free(&variables.values);
            variables.keeps_defaults = true;
        }
    }
    return variables;
}

BuildVariables build_variables(const Builder *builder, const KustomizationBuild *build)
{
    const cJSON *post_build = tree_at(build->kustomization, "spec.postBuild");
    BuildVariables all = {.likely = variables_of(builder, build, true),
                          .certain = variables_of(builder, build, false)};
    all.substitutes = all.likely.values.count || !all.likely.is_complete ||
                      tree_first_child(tree_member(post_build, "substitute")) ||
                      equal(tree_text(post_build, "substituteStrategy"), "Always");
    EACH (variable, builder->repositories->variables) {
        map_put(&all.likely.values, variable->name, (void *)variable->value);
        map_put(&all.certain.values, variable->name, (void *)variable->value);
    }
    add_variables(builder->arena, &all.likely, tree_member(post_build, "substitute"));
    add_variables(builder->arena, &all.certain,
                  tree_at(without_guesses(build->kustomization), "spec.postBuild.substitute"));
    return all;
}

void build_variables_free(BuildVariables *variables)
{
    map_free(&variables->likely.values);
    map_free(&variables->certain.values);
}
