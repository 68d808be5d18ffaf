/* The reading of one script. */
#pragma once

#include "remguard/charts/chart.h"
#include "shell.h"

/* The value of a variable that the pod gets from its own metadata. */
#define OWN_NAMESPACE "<namespace>"

typedef struct {
    Arena arena;
    Arena *kept; /* for the targets */
    const ResourceTable *resources;
    Map variables;      /* name to value; a loop's values are joined by commas */
    const char *listed; /* the kinds of the latest `kubectl get` */
    size_t commands_since_listed;
    const char *function; /* whose body this is, or NULL */
    Map wrappers;         /* a function to what gets its arguments: "kubectl", "echo" or "wrapper" */
    HookTargets listings; /* by each `kubectl get` */
    Map listed_types;
    bool filters_listed;         /* something after the first of those may pick among them */
    bool has_unsteady_variables; /* one is set twice, or by a file, so its value here may be wrong */
    bool changes_what_is_selected;
    LossKinds deleted;
    HookTargets targets;
} Scan;

/* What `kubectl get` has just listed, or an unknown value. */
const char *just_listed(const Scan *scan);
/* A word that is one known variable becomes its value. */
const char *expanded(Scan *scan, const char *word);

/* clients.c: `first` is the index of the first argument. */
void scan_kubectl(Scan *scan, const ShellCommand *command, size_t first);
void scan_helm(Scan *scan, const Words *words, size_t first);
