/* A hook's annotations, as Helm reads them. */
#include <strings.h>

#include "chart_reader.h"

static const struct {
    const char *name;
    HelmActions action;
} known_events[] = {
    {"pre-delete", AT_DELETE_HOOKS},
    {"post-delete", AT_DELETE_HOOKS},
    {"pre-rollback", AT_ROLLBACK_HOOKS},
    {"post-rollback", AT_ROLLBACK_HOOKS},
    {"pre-upgrade", AT_UPGRADE_HOOKS},
    {"post-upgrade", AT_UPGRADE_HOOKS},
    {"pre-install", AT_INSTALL_HOOKS},
    {"post-install", AT_INSTALL_HOOKS},
    {"test", 0},
    {"test-success", 0},
};

static size_t event_index(const char *text)
{
    Words words = words_split(tree_arena(), text, " \t\r\n");
    size_t i = 0;
    while (i < COUNT_OF(known_events) &&
           (words.count != 1 || strcasecmp(words.items[0], known_events[i].name) != 0))
        i++;
    return i;
}

HelmActions hook_actions_named_in(const char *text)
{
    HelmActions actions = 0;
    for (size_t i = 0; i < COUNT_OF(known_events) && strstr(text, "helm.sh/hook"); i++)
        actions |= strstr(text, known_events[i].name) ? known_events[i].action : 0;
    return actions;
}

bool is_hook(const cJSON *object)
{
    return object_has_annotation(object, "helm.sh/hook");
}

HookEvents hook_events(const cJSON *object)
{
    const cJSON *annotation = tree_member(tree_at(object, "metadata.annotations"), "helm.sh/hook");
    HookEvents events = {.is_hook = annotation != NULL};
    size_t first = COUNT_OF(known_events);
    /* An empty name, as after a last comma, is an unknown one. */
    for (const char *next = annotation ? tree_text(annotation, "") : NULL; next;) {
        size_t length = strcspn(next, ","), index = event_index(arena_slice(tree_arena(), next, length));
        if (index == COUNT_OF(known_events))
            return (HookEvents){.is_hook = true, .is_dropped = true};
        events.actions |= known_events[index].action;
        first = LESSER(first, index);
        events.event = known_events[first].name;
        next = next[length] ? next + length + 1 : NULL;
    }
    return events;
}

HelmActions hook_replaced_at(const cJSON *object, HookEvents events)
{
    const char *policy = object_annotation(object, "helm.sh/hook-delete-policy");
    bool lasts =
        events.actions & (AT_INSTALL_HOOKS | AT_UPGRADE_HOOKS) && !strcasestr(policy, "hook-succeeded");
    bool is_replaced = !*policy || strcasestr(policy, "before-hook-creation");
    return lasts && is_replaced && !equal(tree_text(object, "kind"), "CustomResourceDefinition")
               ? events.actions
               : 0;
}
