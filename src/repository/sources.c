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

static void note_missing_pin(Repositories *repositories, SourceReference source, const char *name)
{
    Arena *arena = repositories->runner.arena;
    EACH (gap, repositories->loose_manifests->gaps)
        if (equal(gap->subject.kind, source.kind) && equal(gap->subject.name, source.object.name))
            return;
    built_add_gap(
        arena, repositories->loose_manifests, GAP_FILES,
        (ObjectId){"", source.kind, source.object.namespace, source.object.name},
        arena_format(
            arena,
            "it follows %s, which this clone lacks, so the change itself stands in; run git fetch --tags",
            name));
}

/* The commit that a source stays at whatever is merged, or NULL. The order is source-controller's. */
static const char *pinned_commit(Repositories *repositories, SourceReference source, const cJSON *reference)
{
    Commits *commits = repositories->commits;
    const char *name = tree_text(reference, "name"), *pin = tree_text(reference, "commit");
    const char *branch = *name ? after(name, "refs/heads/") : tree_text(reference, "branch");
    if (!*pin && *name && !branch)
        pin = name;
    /* A range takes the next tag, which will have this change. */
    if (!*pin && !*name && *tree_text(reference, "semver"))
        return strpbrk(tree_text(reference, "semver"), "<>=~^*xX| ")
                   ? NULL
                   : commit_of_range(commits, tree_text(reference, "semver"));
    if (!*pin && !*name && *tree_text(reference, "tag"))
        pin = arena_format(repositories->runner.arena, "refs/tags/%s", tree_text(reference, "tag"));
    const char *commit = *pin ? commit_named(commits, pin)
                         : commits->branch && *branch && !equal(branch, commits->branch)
                             ? commit_of_branch(commits, branch)
                             : NULL;
    commits->other_branch = commit && !*pin ? branch : commits->other_branch;
    commits->is_followed |= !commit || *pin;
    if (*pin && !commit)
        note_missing_pin(repositories, source, pin);
    return commit;
}

static SourceFolder in_this_repository(Repositories *repositories, Checkout *checkout, SourceReference source,
                                       const cJSON *object)
{
    SourceFolder folder = {.path = checkout_root_of(checkout, source.kind, source.object.name)};
    const char *commit = repositories->commits && object && equal(source.kind, "GitRepository")
                             ? pinned_commit(repositories, source, tree_at(object, "spec.ref"))
                             : NULL;
    repositories->has_pinned_source |= folder.is_pinned = commit != NULL;
    if (commit && repositories->follows_pins)
        folder.path = path_at_commit(repositories->commits, commit, folder.path, checkout);
    return folder;
}

/* A clone of another repository may have the revision that the source names. */
static SourceFolder given_source(Repositories *repositories, Checkout *checkout, const char *path,
                                 const cJSON *object)
{
    SourceFolder folder = {.path = path, .stands_in = true};
    const cJSON *reference = tree_at(object, "spec.ref");
    const char *names[] = {tree_text(reference, "commit"), tree_text(reference, "name"),
                           tree_text(reference, "semver"), tree_text(reference, "tag"),
                           tree_text(reference, "branch")};
    const char *name = "";
    for (size_t i = 0; i < COUNT_OF(names) && !*name; i++)
        name = names[i];
    const char *copy = repositories->follows_given_sources && checkout && *name
                           ? path_in_other_repository(repositories->commits, name, path, checkout)
                           : NULL;
    return copy ? (SourceFolder){.path = copy, .is_pinned = true} : folder;
}

SourceFolder source_folder(Repositories *repositories, const BuiltCluster *cluster, SourceReference source)
{
    Arena *arena = repositories->runner.arena;
    const cJSON *object = built_find(arena, cluster, source.kind, source.object);
    const char *text = source_text(arena, source);
    SourceFolder folder = {.path = assigned_folder(&repositories->sources, source.kind, source.object.name)};
    Checkout *checkout = cluster->checkout;
    bool is_generated = equal(source.kind, "ExternalArtifact");
    if (folder.path && !(checkout && path_below(folder.path, checkout->root)))
        folder = given_source(repositories, checkout, folder.path, object);
    else if (!folder.path && is_generated)
        folder = artifact_folder(repositories, cluster, source);
    else if (!folder.path && checkout &&
             (assigned_folder(&checkout->source_folders, source.kind, source.object.name) ||
              is_this_repository(arena, cluster, source, object)))
        folder = in_this_repository(repositories, checkout, source, object);
    folder.is_suspended = cJSON_IsTrue(tree_at(object, "spec.suspend"));
    if (folder.path && checkout && !is_generated)
        folder.artifact = artifact_open(arena, checkout, folder.path, source.kind, object);
    if (!folder.path && !folder.why_not)
        folder.why_not = arena_format(arena, "%s is not this repository; add --source %s=DIR", text, text);
    return folder;
}
