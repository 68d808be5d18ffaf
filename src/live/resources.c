/* The kinds that a cluster serves. */
#include <stdlib.h>
#include <strings.h>

#include "reading.h"

static const char *kind_key(Arena *arena, const char *group, const char *kind)
{
    return arena_format(arena, "%s/%s", group, kind);
}

/* NAME [SHORTNAMES] APIVERSION NAMESPACED KIND */
static void add_resource(Live *live, const Words *columns)
{
    Arena *arena = &live->arena;
    const char **last = columns->items + columns->count - 1, *version = last[-2];
    ApiResource *resource = ARENA_COPY(
        arena,
        (ApiResource){.group = group_of_version(arena, version),
                      .version = version,
                      .kind = *last,
                      .plural = columns->items[0],
                      .short_names = words_split(arena, columns->count > 4 ? columns->items[1] : "", ","),
                      .is_namespaced = equal(last[-1], "true")});
    resource->holds = holding_of(live->added, resource->group, resource->kind, NULL).holds;
    PUSH_IN(arena, live->resources, resource);
    map_put(&live->resources_by_kind, kind_key(arena, resource->group, resource->kind), resource);
}

/* "unable to retrieve the complete list of server APIs: metrics.k8s.io/v1beta1: stale GroupVersion ..." */
static void note_failed_groups(Live *live, const char *complaint)
{
    EACH_OF (word, words_split(&live->arena, complaint, " \n"))
        if (ends_with(*word, ":") && strstr(*word, "/v") && strchr(*word, '.'))
            words_add_once(&live->arena, &live->failed_groups, group_of_version(&live->arena, *word));
}

bool resources_read(Live *live, const Subprocess *run, Error *error)
{
    EACH_OF (line, words_split(&live->arena, buffer_text(&run->output), "\r\n")) {
        Words columns = words_split(&live->arena, *line, " ");
        if (columns.count == 4 || columns.count == 5)
            add_resource(live, &columns);
    }
    const char *complaint = strstr(buffer_text(&run->errors), "complete list of server APIs:");
    if (complaint)
        note_failed_groups(live, complaint);
    bool has_claims = resource_of(live, (ObjectId){"", "PersistentVolumeClaim", "", ""});
    return (has_claims && (run->status == 0 || (run->status == EXIT_FAILURE && live->failed_groups.count))) ||
           kubectl_failure(run, arena_format(&live->arena, "find the kinds of %s", live->cluster->label),
                           error);
}

ApiResource *resource_of(Live *live, ObjectId id)
{
    REWIND_AT_END(&live->arena);
    return map_get(&live->resources_by_kind, kind_key(&live->arena, id.group, id.kind));
}

static bool is_called(const ApiResource *resource, const char *name, size_t length)
{
    return ANY(short_name, resource->short_names,
               strlen(*short_name) == length && strncasecmp(*short_name, name, length) == 0) ||
           ((strlen(resource->plural) == length && strncasecmp(resource->plural, name, length) == 0) ||
            (strlen(resource->kind) == length && strncasecmp(resource->kind, name, length) == 0));
}

/* Where several fit, kubectl goes by an order that can't be seen here. */
const ApiResource *resource_named(const Live *live, const char *word)
{
    size_t length = strcspn(word, ".");
    const char *group = word + length + (word[length] == '.');
    const ApiResource *found = NULL;
    size_t count = 0;
    EACH_POINTER (resource, live->resources) {
        if (!is_called(resource, word, length) ||
            !(after(resource->group, group) || (*resource->group && ends_with(group, resource->group))))
            continue;
        if (!*resource->group)
            return resource;
        found = resource;
        count++;
    }
    return count == 1 ? found : NULL;
}

ObjectId id_in_cluster(Live *live, ObjectId id, const char *namespace)
{
    const ApiResource *resource = resource_of(live, id);
    id.namespace = resource && !resource->is_namespaced ? "" : *id.namespace ? id.namespace : namespace;
    return id;
}
