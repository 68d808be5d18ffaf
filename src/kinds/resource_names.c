/* Which Kubernetes resources are a loss when they are deleted. */
#include <ctype.h>

#include "remguard/charts/chart.h"

static const struct {
    LossKinds kind;
    const char *group, *resources, *other_names;
} lasting_resources[] = {
    {LOSS_VOLUMES, "", "persistentvolumeclaims persistentvolumes",
     "pvc pvcs pv persistentvolumeclaim persistentvolume"},
    {LOSS_CRDS, "apiextensions.k8s.io", "customresourcedefinitions", "crd crds customresourcedefinition"},
    {LOSS_NAMESPACES, "", "namespaces", "ns namespace"},
    {LOSS_RELEASES, HELM_GROUP, "helmreleases", "hr helmrelease"},
    {LOSS_SECRETS, "", "secrets", "secret"},
};

/* Built in, and made again by an install or by a controller. Singular and short names. */
static const char replaceable[] =
    "pod po deployment deploy replicaset rs daemonset ds job cronjob cj service svc "
    "configmap cm serviceaccount sa role rolebinding clusterrole clusterrolebinding ingress ing ingressclass "
    "networkpolicy networkpolicies netpol endpoints ep endpointslice event ev lease node no limitrange "
    "limits resourcequota quota replicationcontroller rc podtemplate controllerrevision "
    "horizontalpodautoscaler hpa poddisruptionbudget pdb podsecuritypolicy podsecuritypolicies psp "
    "priorityclass pc runtimeclass storageclass sc csidriver csinode csistoragecapacity volumeattachment "
    "apiservice certificatesigningrequest csr mutatingwebhookconfiguration validatingwebhookconfiguration "
    "validatingadmissionpolicy validatingadmissionpolicies validatingadmissionpolicybinding flowschema "
    "prioritylevelconfiguration";

/* Many add-ons have groups under k8s.io too. */
static const char built_in_groups[] =
    "core apps batch autoscaling policy extensions admissionregistration.k8s.io apiextensions.k8s.io "
    "apiregistration.k8s.io authentication.k8s.io authorization.k8s.io certificates.k8s.io "
    "coordination.k8s.io discovery.k8s.io events.k8s.io flowcontrol.apiserver.k8s.io metrics.k8s.io "
    "networking.k8s.io node.k8s.io rbac.authorization.k8s.io resource.k8s.io scheduling.k8s.io "
    "storage.k8s.io";

bool is_built_in_group(const char *group)
{
    return !*group || is_one_of(group, built_in_groups);
}

static bool is_replaceable(char *name)
{
    for (int plural_letters = 0; plural_letters <= 2 && *name; plural_letters++) {
        if (is_one_of(name, replaceable))
            return true;
        char *last = name + strlen(name) - 1;
        if (*last != "se"[plural_letters % 2])
            break;
        *last = '\0';
    }
    return false;
}

LossKinds loss_of_resource(const ResourceTable *added, const char *word)
{
    char name[256];
    snprintf(name, sizeof name, "%s", word);
    for (char *c = name; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    if (!isalpha((unsigned char)*name) || name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789.-")])
        return LOSS_UNCLEAR;
    /* NAME, NAME.GROUP or NAME.VERSION.GROUP */
    char *group = name + strcspn(name, ".");
    if (*group)
        *group++ = '\0';
    if (group[0] == 'v' && isdigit((unsigned char)group[1])) {
        group += strcspn(group, ".");
        group += *group == '.';
    }
    for (size_t i = 0; i < COUNT_OF(lasting_resources); i++)
        if ((is_one_of(name, lasting_resources[i].resources) ||
             is_one_of(name, lasting_resources[i].other_names)) &&
            after(lasting_resources[i].group, group))
            return lasting_resources[i].kind;
    if (is_one_of(name, "all sts statefulset statefulsets") && after("apps", group))
        return LOSS_STATEFUL_SETS;
    if (is_harmless_resource(added, group, name))
        return 0;
    return (*group ? is_built_in_group(group) : is_replaceable(name)) ? 0 : LOSS_CUSTOM_RESOURCES;
}

LossKinds loss_of_permission(const ResourceTable *added, const char *group, const char *resource)
{
    bool any_group = equal(group, "*"), any_resource = equal(resource, "*");
    if (strchr(resource, '/'))
        return 0;
    if (any_group)
        return any_resource ? LOSS_ANYTHING : loss_of_resource(added, resource) & LOSS_ANYTHING;
    LossKinds kinds = 0;
    for (size_t i = 0; i < COUNT_OF(lasting_resources); i++)
        if (equal(group, lasting_resources[i].group) &&
            (any_resource || is_one_of(resource, lasting_resources[i].resources)))
            kinds |= lasting_resources[i].kind;
    return kinds || is_built_in_group(group) || is_harmless_resource(added, group, resource)
               ? kinds
               : LOSS_CUSTOM_RESOURCES;
}

const char *loss_names(Arena *arena, LossKinds kinds)
{
    static const char *const names[] = {"volumes",          "CRDs",   "namespaces", "other HelmReleases",
                                        "custom resources", "Secrets"};
    Words named = {0};
    for (size_t bit = 0; bit < COUNT_OF(names); bit++)
        if (kinds & 1U << bit)
            PUSH_IN(arena, named, names[bit]);
    return words_prose(arena, &named, named.count);
}
