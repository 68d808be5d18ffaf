#include "on_demand.h"

static bool has_any(const char *text, const char *const *words, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strstr(text, words[i]))
            return true;
    return false;
}

bool may_steer_flux(Builder *builder, const KustomizationBuild *build)
{
    static const char *const words[] = {(KUSTOMIZE_GROUP "v"), (OPERATOR_GROUP "v"),   "ArtifactGenerator",
                                        "helm-controller",     "kustomize-controller", "helmController",
                                        "kustomizeController", "flux-instance",        POLICY_PREFIX,
                                        ALLOW_ANNOTATION};
    StagedFolders folders =
        build->staged ? staged_closure(&builder->staging, build->staged) : (StagedFolders){0};
    EACH (folder, folders) {
        /* Flux's own manifests may be a remote base. */
        if (strstr((*folder)->text, "fluxcd/flux2"))
            return true;
        EACH (entry, (*folder)->files) {
            SourceFile *file = *entry;
            if (!file->is_searched)
                file->steers_flux =
                    has_any(source_file_text(&builder->staging, file), words, COUNT_OF(words));
            file->is_searched = true;
            if (file->steers_flux)
                return true;
        }
    }
    return !build->staged;
}

static bool names_with_variables(Builder *builder, const KustomizationBuild *build, const Words *texts,
                                 const char *name)
{
    if (!has_all_variables(builder, build))
        return true;
    BuildVariables variables = build_variables(builder, build);
    Arena arena = {0};
    bool names = false;
    EACH (text, *texts) {
        const char *final = names ? NULL : substitute(&arena, *text, &variables.likely);
        names = !final || strstr(final, name);
    }
    arena_free(&arena);
    build_variables_free(&variables);
    return names;
}

/* A patch may give the name, and a generator the kind, so any of its files counts for each. */
bool mentions(Builder *builder, const KustomizationBuild *build, const void *wanted)
{
    const Wanted *object = wanted;
    Arena *arena = builder->arena;
    Words texts = {0}, with_variables = {0};
    bool has_kind = !*object->kind, has_name = !*object->name;
    StagedFolders folders = staged_closure(&builder->staging, build->staged);
    if (object->has_changed && build->spec)
        PUSH_IN(arena, texts, build->spec_text);
    EACH (folder, folders) {
        has_name |= (*folder)->renames;
        PUSH_IN(arena, texts, (*folder)->text);
        EACH (file, (*folder)->files)
            PUSH_IN(arena, texts, source_file_text(&builder->staging, *file));
    }
    EACH (text, texts)
        has_kind = has_kind || strcasestr(*text, object->kind);
    for (size_t i = 0; has_kind && !has_name && i < texts.count; i++) {
        has_name = strstr(texts.items[i], object->name);
        if (strstr(texts.items[i], "${"))
            PUSH_IN(arena, with_variables, texts.items[i]);
    }
    return has_kind && (has_name || (with_variables.count &&
                                     names_with_variables(builder, build, &with_variables, object->name)));
}

bool put_off(Builder *builder, KustomizationBuild *build)
{
    ClusterBuild *cluster_build = build->cluster_build;
    if (!builder->repositories->builds_on_demand || builder->only_lists_objects || build->is_taken_up ||
        may_steer_flux(builder, build))
        return false;
    EACH (wanted, cluster_build->wanted)
        if (mentions(builder, build, wanted))
            return false;
    build->owner->is_put_off = build->kustomization != NULL;
    PUSH_IN(builder->arena, cluster_build->put_off, build);
    map_put(&builder->repositories->put_off, build->digest, build);
    return true;
}

void take_up(Builder *builder, ClusterBuild *cluster_build,
             bool (*is_wanted)(Builder *, const KustomizationBuild *, const void *), const void *context)
{
    size_t kept = 0;
    EACH (entry, cluster_build->put_off) {
        KustomizationBuild *build = *entry;
        if (!is_wanted(builder, build, context)) {
            cluster_build->put_off.items[kept++] = build;
            continue;
        }
        build->is_taken_up = true;
        build->owner->is_put_off = false;
        map_remove(&builder->repositories->put_off, build->digest);
        PUSH_IN(builder->arena, builder->taken_up, build);
    }
    cluster_build->put_off.count = kept;
}

void want(Builder *builder, ClusterBuild *cluster_build, Wanted wanted)
{
    if (!builder->repositories->builds_on_demand || builder->only_lists_objects)
        return;
    const char *key = arena_format(builder->arena, "%d %s/%s", wanted.has_changed, wanted.kind, wanted.name);
    if (map_get(&cluster_build->wanted_by_key, key))
        return;
    map_put(&cluster_build->wanted_by_key, key, cluster_build);
    PUSH_IN(builder->arena, cluster_build->wanted, wanted);
    take_up(builder, cluster_build, mentions, &wanted);
}

void want_referenced(Builder *builder, ClusterBuild *cluster_build, const cJSON *reference,
                     const char *namespace)
{
    SourceReference source = source_reference(reference, namespace);
    if (builder->repositories->builds_on_demand && is_supporting_kind(source.kind) &&
        !built_find(builder->arena, cluster_build->cluster, source.kind, source.object))
        want(builder, cluster_build, (Wanted){.kind = source.kind, .name = source.object.name});
}
