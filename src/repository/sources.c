/* Which folder stands for a Flux source. */
#include <stdlib.h>

#include "artifact_generator.h"

/* One repository has several addresses: https://host/a/b, ssh://git@host/a/b.git and so on. */
static const char *address_of(Arena *arena, const cJSON *source)
{
    const char *url = tree_text(source, "spec.url"), *scheme = strstr(url, "://");
    url = scheme ? scheme + strlen("://") : url;
    size_t login = strcspn(url, "@/");
    char *address = arena_text(arena, url[login] == '@' ? url + login + 1 : url);
    if (ends_with(address, "/"))
        address[strlen(address) - 1] = '\0';
    if (ends_with(address, ".git"))
        address[strlen(address) - strlen(".git")] = '\0';
    char *port = address + strcspn(address, ":/"), *path = strchr(address, '/');
    if (*port == ':' && path)
        memmove(port, path, strlen(path) + 1);
    return address;
}

static bool is_this_repository(Arena *arena, const BuiltCluster *cluster, SourceReference source,
                               const cJSON *object)
{
    EACH (own, cluster->own_sources) {
        const cJSON *own_object = built_find(arena, cluster, own->kind, own->object);
        if (equal(own->kind, source.kind) && equal(own->object.name, source.object.name) &&
            (!object || object == own_object))
            return true;
        if (object && own_object && *address_of(arena, object) &&
            strcasecmp(address_of(arena, object), address_of(arena, own_object)) == 0)
            return true;
    }
    /* The name that both flux bootstrap and the Flux Operator give it. */
    return !object && equal(source.object.name, "flux-system");
}

/* The order is source-controller's. */
static Ref ref_of(Arena *arena, const cJSON *source)
{
    const cJSON *ref = tree_at(source, "spec.ref");
    const char *name = tree_text(ref, "name"), *branch = tree_text(ref, "branch");
    if (*tree_text(ref, "commit") || *tree_text(ref, "digest"))
        return (Ref){.pin = tree_text(ref, *tree_text(ref, "commit") ? "commit" : "digest")};
    if (*name)
        return after(name, "refs/heads/") ? (Ref){.branch = after(name, "refs/heads/")} : (Ref){.pin = name};
    if (*tree_text(ref, "semver"))
        return (Ref){.range = tree_text(ref, "semver")};
    if (*tree_text(ref, "tag"))
        return (Ref){.pin = arena_format(arena, "refs/tags/%s", tree_text(ref, "tag"))};
    return (Ref){.branch = *branch ? branch : "master", .is_default = !*branch};
}

static const char *text_of_ref(Ref ref)
{
    return ref.pin ? ref.pin : ref.range ? ref.range : ref.branch;
}

static void note_missing_pin(Repositories *repositories, SourceReference source, const char *name)
{
    Arena *arena = repositories->runner.arena;
    if (ANY(gap, repositories->loose_manifests->gaps,
            equal(gap->subject.kind, source.kind) && equal(gap->subject.name, source.object.name)))
        return;
    built_add_gap(
        arena, repositories->loose_manifests, GAP_FILES,
        (ObjectId){"", source.kind, source.object.namespace, source.object.name},
        arena_format(
            arena,
            "it follows %s, which this clone lacks, so the change itself stands in; run git fetch --tags",
            name));
}

/* The commit that a source of this repository stays at whatever is merged. NULL if it follows the change, or
 * is unresolved. */
static const char *pinned_commit(Repositories *repositories, SourceReference source, Ref ref,
                                 const char **unresolved)
{
    Commits *commits = repositories->commits;
    bool is_target = ref.branch && commits->branch && equal(ref.branch, commits->branch);
    /* A range takes the next tag, which will have this change, and a branch may be the change's own. */
    bool may_follow = ref.range ? strpbrk(ref.range, "<>=~^*xX| ") != NULL
                                : ref.branch && (!commits->branch || ref.is_default);
    const char *commit = is_target || (may_follow && !repositories->resolves_sources)
                             ? NULL
                             : commit_of_ref(commits, commits->git.root, ref);
    /* A branch that only this clone has, at the tip of the source's, is another name for that. */
    if (commit && ref.branch && !may_follow && !is_one_of(commits->branch, "main master") &&
        equal(commit, commits->base->commit) &&
        !commit_of_ref(commits, commits->git.root,
                       (Ref){.pin = arena_format(repositories->runner.arena, "refs/remotes/origin/%s",
                                                 commits->branch)}))
        return NULL;
    repositories->may_follow_change |= may_follow && commit;
    commits->other_branch = commit && ref.branch && !may_follow ? ref.branch : commits->other_branch;
    commits->is_followed |= !commit || !ref.branch;
    if (ref.pin && !commit)
        note_missing_pin(repositories, source, ref.pin);
    if (!commit && !is_target)
        *unresolved = arena_format(repositories->runner.arena, "this clone lacks %s; run git fetch --tags",
                                   text_of_ref(ref));
    return commit;
}

/* A folder of --source may be a clone that has the revision which the source names. */
static void pin(Repositories *repositories, Checkout *checkout, SourceReference source, const cJSON *object,
                bool is_given, SourceFolder *folder)
{
    Arena *arena = repositories->runner.arena;
    Ref ref = ref_of(arena, object);
    SourceRevision *revision = &folder->revision;
    *revision = (SourceRevision){path_in_work_tree(repositories->commits, folder->path),
                                 address_of(arena, object), text_of_ref(ref), NULL,
                                 cJSON_IsTrue(tree_at(object, "spec.recurseSubmodules")) != 0};
    const char *clone = is_given && repositories->resolves_sources && checkout
                            ? checkout_open(arena, folder->path)->git_root
                            : NULL;
    const char *commit = clone ? commit_of_ref(repositories->commits, clone, ref) : NULL;
    if (is_given && !commit)
        revision->unresolved = "one folder stands for both revisions; run git fetch --tags in that folder";
    else if (!is_given && !equal(source.kind, "GitRepository"))
        revision->unresolved = "one folder stands for both revisions of that artifact; compare them by hand";
    else if (!is_given)
        commit = pinned_commit(repositories, source, ref, &revision->unresolved);
    repositories->has_pinned_source |= folder->is_pinned = commit != NULL;
    if (commit && repositories->follows_pins)
        folder->path = path_at_commit(repositories->commits, commit, folder->path, checkout);
}

SourceFolder source_folder(Repositories *repositories, const BuiltCluster *cluster, SourceReference source)
{
    Arena *arena = repositories->runner.arena;
    const cJSON *object = built_find(arena, cluster, source.kind, source.object);
    const char *text = source_text(arena, source);
    SourceFolder folder = {.path = assigned_folder(&repositories->sources, source.kind, source.object.name)};
    Checkout *checkout = cluster->checkout;
    bool is_generated = equal(source.kind, "ExternalArtifact");
    bool is_given = folder.path && !(checkout && path_below(folder.path, checkout->root));
    if (!folder.path && is_generated)
        folder = artifact_folder(repositories, cluster, source);
    else if (!folder.path && checkout &&
             (assigned_folder(&checkout->source_folders, source.kind, source.object.name) ||
              is_this_repository(arena, cluster, source, object)))
        folder.path = checkout_root_of(checkout, source.kind, source.object.name);
    if (repositories->commits && folder.path && object && !is_generated)
        pin(repositories, checkout, source, object, is_given, &folder);
    EACH_CHILD (included, tree_at(object, "spec.include")) {
        SourceReference other = {"GitRepository",
                                 {source.object.namespace, tree_text(included, "repository.name")}};
        folder.revision.additions +=
            hash_text(digest_of_reference(arena, cluster, other), tree_printed(included));
    }
    folder.is_suspended = cJSON_IsTrue(tree_at(object, "spec.suspend"));
    if (folder.path && checkout && !is_generated)
        folder.artifact = artifact_open(arena, checkout, folder.path, source.kind, object);
    if (!folder.path && !folder.why_not)
        folder.why_not = arena_format(arena, "%s is not this repository; add --source %s=DIR", text, text);
    return folder;
}
