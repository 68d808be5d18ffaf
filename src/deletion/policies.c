/* The policies and their bindings as YAML. Every name is checked first, so that none needs an escape. */
#include "cel.h"
#include "remguard/base/encoding.h"

typedef struct {
    const char *name;
    const char *match; /* lines of its spec, which end in its resourceRules */
    const char *(*loss)(Arena *, const ResourceTable *);
    const char *in_one_namespace; /* lines of a binding's matchResources, which leave out what is in none */
    bool sees_edits;
} PolicyText;

/* The table has globs of groups, which a rule can't hold, so the second policy sees all custom resources. */
static const PolicyText policies[] = {
    {BUILT_IN_POLICY,
     "  matchConstraints:\n"
     "    resourceRules:\n"
     "      - {operations: [DELETE], apiGroups: [\"\"], apiVersions: [v1], resources: "
     "[persistentvolumeclaims, persistentvolumes, namespaces]}\n"
     "      - {operations: [DELETE], apiGroups: [apps], apiVersions: [v1], resources: [statefulsets]}\n"
     "      - {operations: [DELETE], apiGroups: [apiextensions.k8s.io], apiVersions: [v1], resources: "
     "[customresourcedefinitions]}\n",
     loss_of_built_in_kinds,
     "    excludeResourceRules:\n"
     "      - {operations: [DELETE], apiGroups: [\"\"], apiVersions: [v1], resources: "
     "[persistentvolumes]}\n",
     false},
    {CUSTOM_POLICY,
     "  matchConstraints:\n"
     "    excludeResourceRules:\n"
     "      - {operations: [DELETE], apiGroups: [\"\", apps, batch, apiextensions.k8s.io, "
     "coordination.k8s.io, discovery.k8s.io,\n"
     "          events.k8s.io, networking.k8s.io, rbac.authorization.k8s.io, storage.k8s.io], apiVersions: "
     "[\"*\"], resources: [\"*\"]}\n"
     "    resourceRules:\n"
     "      - {operations: [DELETE], apiGroups: [\"*\"], apiVersions: [\"*\"], resources: [\"*\"]}\n",
     loss_of_custom_kinds,
     "    resourceRules:\n"
     "      - {operations: [CREATE, DELETE, UPDATE], apiGroups: [\"*\"], apiVersions: [\"*\"], resources: "
     "[\"*\"], "
     "scope: "
     "Namespaced}\n",
     true},
};

static const Variable common_variables[] = {
    {"item", "request.operation == 'CREATE' ? dyn(object) : dyn(oldObject)"},
    {"type", "request.kind.group + '/' + request.kind.kind"},
    {"home", "string(variables.item.metadata.?namespace.orValue(''))"},
    {"owners", "variables.item.metadata.?ownerReferences.orValue([])"},
};

static const char refusal[] =
    "{'CREATE': 'Creating ', 'UPDATE': 'This edit of ', 'DELETE': 'Deleting '}[request.operation] +\n"
    "request.kind.kind + '/' + (variables.home == '' ? '' : variables.home + '/') +\n"
    "string(variables.item.metadata.name) + ' would destroy ' + string(variables.loss) + '. ' +\n"
    "(variables.mayBeOfFlux ? '' : 'If that is the scratch work of a tool, add --operator ' +\n"
    "  variables.account[0] + '/' + variables.account[1] + ' to protect. ') + (request.operation == 'CREATE' "
    "?\n"
    "'To allow that, give it the annotation ' : '" KUBECTL_LEAD "' +\n"
    "request.resource.resource + (request.resource.group == '' ? '' : '.' + request.resource.group) + ' ' +\n"
    "string(variables.item.metadata.name) + (variables.home == '' ? '' : ' -n ' + variables.home) +\n"
    "' --overwrite ') + '" ALLOW_ANNOTATION "=REASON'";

static void print_block(Arena *arena, FILE *out, const char *key, const char *text)
{
    fprintf(out, "      %s: |-\n", key);
    EACH_OF (line, words_split(arena, text, "\n"))
        fprintf(out, "        %s\n", *line);
}

/* A trial protects nothing, so Flux may prune its bindings. */
static void print_head(FILE *out, const char *kind, const char *name, bool is_kept)
{
    fprintf(out,
            "---\napiVersion: admissionregistration.k8s.io/v1\nkind: %s\nmetadata:\n  name: %s\n"
            "  labels:\n    " PROTECTION_LABEL ": " PROTECTION_LABEL_VALUE "\n"
            "  annotations:\n",
            kind, name);
    if (is_kept)
        fputs("    " OPERATOR_GROUP "prune: disabled\n"
              "    helm.sh/resource-policy: keep\n"
              "    " KUSTOMIZE_GROUP "prune: disabled\n",
              out);
    fputs("    " KUSTOMIZE_GROUP "substitute: disabled\n", out);
}

/* Policies with other additions have other names, so that applying them weakens no other namespace. */
static const char *name_of(Arena *arena, const PolicyText *policy, const ProtectionRequest *request)
{
    const char *additions = arena_format(
        arena, "%s\n%s\n%s", words_join(arena, &request->added.holding_data, " "),
        words_join(arena, &request->added.harmless, " "), words_join(arena, &request->operators, " "));
    return equal(additions, "\n\n")
               ? policy->name
               : arena_format(arena, "%s-%.8s", policy->name, sha256_hex(arena, additions));
}

static void print_policy(Arena *arena, FILE *out, const PolicyText *policy, const ProtectionRequest *request)
{
    print_head(out, "ValidatingAdmissionPolicy", name_of(arena, policy, request), true);
    if (request->added.harmless.count)
        fprintf(out, "    " HARMLESS_ANNOTATION ": \"%s\"\n",
                words_join(arena, &request->added.harmless, " "));
    if (request->added.holding_data.count)
        fprintf(out, "    " HOLDS_DATA_ANNOTATION ": \"%s\"\n",
                words_join(arena, &request->added.holding_data, " "));
    fprintf(out, "spec:\n  failurePolicy: Fail\n%s%s  variables:\n", policy->match,
            policy->sees_edits ? rules_for_edits(arena) : "");
    Variables variables = {0}, exemptions = exemption_variables(arena, request);
    EACH_ROW (variable, common_variables)
        PUSH_IN(arena, variables, *variable);
    PUSH_IN(arena, variables, (Variable){"loss", policy->loss(arena, &request->added)});
    PUSH_ALL_IN(arena, variables, exemptions);
    EACH (variable, variables) {
        fprintf(out, "    - name: %s\n", variable->name);
        print_block(arena, out, "expression", variable->expression);
    }
    fputs("  validations:\n"
          "    - expression: variables.loss == '' || variables.isAllowed || variables.isRoutine\n"
          "      reason: Forbidden\n"
          "      message: This would destroy data. The annotation " ALLOW_ANNOTATION
          " on the object allows it.\n",
          out);
    print_block(arena, out, "messageExpression", refusal);
}

/* Each namespace has bindings of its own, so that applying those of one never uncovers another. So has a
 * trial: server-side apply would merge its actions with Deny, which the API refuses. */
static void print_bindings(Arena *arena, FILE *out, const char *namespace, const ProtectionRequest *request)
{
    EACH_ROW (policy, policies) {
        print_head(out, "ValidatingAdmissionPolicyBinding",
                   arena_format(arena, "%s-%s%s%s", policy->name, request->only_warns ? "trial-" : "",
                                namespace ? "in-" : "everywhere", or_else(namespace, "")),
                   !request->only_warns);
        fprintf(out, "spec:\n  policyName: %s\n  validationActions: [%s]\n", name_of(arena, policy, request),
                request->only_warns ? "Warn, Audit" : "Deny");
        if (namespace)
            fprintf(out,
                    "  matchResources:\n    namespaceSelector:\n      matchLabels: {" NAMESPACE_NAME_LABEL
                    ": \"%s\"}\n%s",
                    namespace, policy->in_one_namespace);
    }
}

static bool check_globs(const Words *globs, const char *flag, Error *error)
{
    EACH (glob, *globs)
        if (!is_kubernetes_name(*glob, ALPHANUMERIC ".*?/", 2 * LONGEST_NAME) ||
            strchr(*glob, '/') != strrchr(*glob, '/'))
            return FAIL(error, "--%s takes GROUP or GROUP/KIND, with * and ? for globs, not \"%s\"", flag,
                        *glob);
    return true;
}

static bool check_names(Arena *arena, const ProtectionRequest *request, Error *error)
{
    EACH (namespace, request->namespaces)
        if (!is_kubernetes_name(*namespace, "", LONGEST_LABEL))
            return FAIL(error, "\"%s\" is not the name of a namespace; give -n once for each", *namespace);
    EACH (account, request->operators) {
        const char *slash = strchr(*account, '/');
        if (!slash ||
            !is_kubernetes_name(arena_slice(arena, *account, (size_t)(slash - *account)), "",
                                LONGEST_LABEL) ||
            !is_kubernetes_name(slash + 1, ".", LONGEST_NAME))
            return FAIL(error, "--operator takes a service account as NAMESPACE/NAME, not \"%s\"", *account);
    }
    return check_globs(&request->added.holding_data, "holds-data", error) &&
           check_globs(&request->added.harmless, "harmless", error);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static Words sorted_set(Arena *arena, const Words *words)
{
    Words set = {0};
    EACH (word, *words)
        words_add_once(arena, &set, *word);
    SORT(set, by_text);
    return set;
}

bool protection_print(Arena *arena, FILE *out, ProtectionRequest *request, Error *error)
{
    if (!check_names(arena, request, error))
        return false;
    Words *lists[] = {&request->namespaces, &request->operators, &request->added.holding_data,
                      &request->added.harmless};
    EACH_ROW (list, lists)
        **list = sorted_set(arena, *list);
    fputs("# Made by kubectl remguard protect, for Kubernetes 1.30 or later.\n"
          "# The annotation " ALLOW_ANNOTATION ": REASON lets an object go. On a Namespace, it lets\n"
          "# all that is in it go, and so opts the namespace out.\n",
          out);
    EACH_ROW (policy, policies)
        print_policy(arena, out, policy, request);
    EACH (namespace, request->namespaces)
        print_bindings(arena, out, *namespace, request);
    if (!request->namespaces.count)
        print_bindings(arena, out, NULL, request);
    return true;
}
