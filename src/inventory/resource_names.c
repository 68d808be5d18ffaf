/* What is lost with a resource that a command or a role names. */
#include <ctype.h>
#include <fnmatch.h>

#include "remguard/inventory/kinds.h"

/* Built in, and made again by an install or by a controller. Singular and short names. */
static const char replaceable[] =
    "pod po deployment deploy replicaset rs daemonset ds job cronjob cj service svc "
    "configmap cm serviceaccount sa role rolebinding clusterrole clusterrolebinding ingress ing ingressclass "
    "networkpolicy netpol endpoints ep endpointslice event ev lease node no limitrange "
    "limits resourcequota quota replicationcontroller rc podtemplate controllerrevision "
    "horizontalpodautoscaler hpa poddisruptionbudget pdb podsecuritypolicy psp "
    "priorityclass pc runtimeclass storageclass sc csidriver csinode csistoragecapacity volumeattachment "
    "apiservice certificatesigningrequest csr mutatingwebhookconfiguration validatingwebhookconfiguration "
    "validatingadmissionpolicy validatingadmissionpolicybinding flowschema "
    "prioritylevelconfiguration";

/* Kinds of the harmless groups that a command may name without their group. */
static const char *const harmless_kinds[] = {
    "ServiceMonitor", "PodMonitor",    "PrometheusRule",       "HTTPRoute",
    "GRPCRoute",      "IngressRoute",  "Certificate",          "CertificateRequest",
    "Issuer",         "ClusterIssuer", "VerticalPodAutoscaler"};

/* Whether the resource is the singular or the plural of a kind that fits the glob. */
static bool is_resource_of(const char *kind, const char *resource)
{
    static const struct {
        const char *plural, *singular;
    } endings[] = {{"", ""}, {"s", ""}, {"es", ""}, {"ies", "y"}};
    EACH_ROW (ending, endings) {
        if (!ends_with(resource, ending->plural))
            continue;
        char singular[256];
        snprintf(singular, sizeof singular, "%.*s%s", (int)(strlen(resource) - strlen(ending->plural)),
                 resource, ending->singular);
        if (fnmatch(kind, singular, FNM_CASEFOLD) == 0)
            return true;
    }
    return false;
}

static bool any_names(const Words *patterns, const char *group, const char *resource, bool wildcard_fits)
{
    EACH (pattern, *patterns) {
        const char *slash = strchr(*pattern, '/');
        char groups[256];
        snprintf(groups, sizeof groups, "%.*s", (int)strcspn(*pattern, "/"), *pattern);
        /* A bare name can be matched only to a kind that is spelt out. */
        bool fits_group = *group ? fnmatch(groups, group, 0) == 0 : slash && !strpbrk(slash, "*?[");
        if (fits_group &&
            (!slash || is_resource_of(slash + 1, resource) || (wildcard_fits && equal(resource, "*"))))
            return true;
    }
    return false;
}

static bool is_harmless_resource(const ResourceTable *added, const char *group, const char *resource)
{
    if (any_names(&added->holding_data, group, resource, true))
        return false;
    return (!*group && ANY_ROW(kind, harmless_kinds, is_resource_of(*kind, resource))) ||
           any_names(&added->harmless, group, resource, false) || is_harmless_group(group);
}

/* The choices are singular or short. */
static bool is_resource_among(const char *choices, const char *word)
{
    SCOPED_ARENA arena = {0};
    Words words = words_split(&arena, or_else(choices, ""), " ");
    return ANY(name, words, is_resource_of(*name, word));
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
    EACH (row, known_kinds)
        if (row->names && after(row->group, group) &&
            (is_resource_of(row->kinds, name) || is_resource_among(row->names, name)))
            return loss_of_class(row->holds);
    if (is_one_of(name, "all sts statefulset statefulsets") && after("apps", group))
        return LOSS_STATEFUL_SETS;
    if (is_harmless_resource(added, group, name))
        return 0;
    return (*group ? is_built_in_group(group) : is_resource_among(replaceable, name)) ? 0
                                                                                      : LOSS_CUSTOM_RESOURCES;
}

LossKinds loss_of_permission(const ResourceTable *added, const char *group, const char *resource)
{
    bool any_group = equal(group, "*"), any_resource = equal(resource, "*");
    if (strchr(resource, '/'))
        return 0;
    if (any_group)
        return any_resource ? LOSS_ANYTHING : loss_of_resource(added, resource) & LOSS_ANYTHING;
    LossKinds kinds = 0;
    EACH (row, known_kinds)
        if (row->names && equal(group, row->group) && (any_resource || is_one_of(resource, row->names)))
            kinds |= loss_of_class(row->holds);
    return kinds || is_built_in_group(group) || is_harmless_resource(added, group, resource)
               ? kinds
               : LOSS_CUSTOM_RESOURCES;
}
