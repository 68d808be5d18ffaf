/* The parts that read a chart's manifests. */
#pragma once

#include "remguard/charts/chart.h"

typedef struct {
    Object *object;
    const char *label; /* "post-delete hook Job/cleanup" */
    HelmActions actions;
    const char *account, *namespace;
    Deleted runs;
    const char *claim; /* one that it mounts and may write to, or NULL */
    Words config_maps; /* mounted, so their scripts may be what it runs */
} Hook;

typedef struct {
    const char *role;      /* "Role/NAME" or "ClusterRole/NAME" */
    const char *account;   /* NULL for all */
    const char *namespace; /* "" for any */
    bool cluster_wide;
} Binding;

typedef struct {
    Chart *chart;
    const ResourceTable *resources;
    const cJSON *stored;  /* the release, if it is read from Helm's Secret */
    const char *given;    /* the values and templates of that, once a Secret needs them */
    bool is_past_hooks;   /* Helm has taken them out, so it neither runs nor uninstalls what looks like one */
    const char *template; /* of the object at hand, or NULL */
    Arena scratch;
    LIST_OF(Hook) hooks;
    LIST_OF(Binding) bindings;
    Words hook_accounts; /* the ServiceAccounts that are hooks themselves */
    Map deleters;        /* "KIND/NAME" of a role, ConfigMap or ServiceAccount to what it deletes */
} ChartReader;

bool chart_read_manifests(ChartReader *reader, const char *name, const char *text, size_t length,
                          Error *error);
/* Judges the hooks, now that their roles are known, and frees all but the chart. */
void chart_finish(ChartReader *reader);
/* `detail` must be in the chart's arena. */
void chart_add_gap(Chart *chart, GapReason reason, HelmActions actions, const char *detail);

typedef struct {
    bool is_hook;
    bool is_dropped; /* by Helm, for an event that it doesn't know */
    HelmActions actions;
    const char *event; /* the one that matters most */
} HookEvents;
HookEvents hook_events(const cJSON *object);
/* In the text of a template. */
HelmActions hook_actions_named_in(const char *text);
/* When Helm deletes a hook's own object, which had been left from an earlier run. */
HelmActions hook_replaced_at(const cJSON *object, HookEvents events);
/* Each object goes through this, as any may be a hook or serve one. */
void hooks_note(ChartReader *reader, const cJSON *object, const char *label, HookEvents events);
void hook_judge(ChartReader *reader, const Hook *hook);

/* secrets.c */
const char *given_in_stored_release(Arena *arena, const cJSON *release);
void judge_stored_secrets(Chart *chart, const cJSON *release, const char *given);
