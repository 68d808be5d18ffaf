/* When the policies let a deletion of data pass. */
#include "cel.h"

#define HAS_ALLOWANCE                                                                                        \
    ".metadata.?annotations[?'" ALLOW_ANNOTATION "'].optMap(reason, reason.trim() != '' &&\n"                \
    "  !(reason.trim().lowerAscii() in '" NO_ALLOWANCE "'.split(' '))).orValue(false)"

/* Where the garbage collector runs as an administrator, it shows by the uid that it insists on. */
static const Variable of_requester[] = {
    {"isCollector",
     "request.userInfo.username in ['system:serviceaccount:kube-system:generic-garbage-collector',\n"
     "  'system:kube-controller-manager'] ||\n"
     "'system:masters' in dyn(request).userInfo.?groups.orValue([]) &&\n"
     "  dyn(request).?options.?preconditions.?uid.hasValue()"},
    {"account",
     "request.userInfo.username.startsWith('system:serviceaccount:') ?\n"
     "  [request.userInfo.username.split(':')[2], request.userInfo.username.split(':')[3]] : ['', '']"},
    /* No refusal advises an exemption for these, as that would let Flux through. */
    {"mayBeOfFlux",
     "variables.account[0] in ['', 'flux-system'] ||\n"
     "variables.account[1] in ['kustomize-controller', 'helm-controller', 'flux-operator',\n"
     "  'generic-garbage-collector', 'namespace-controller', 'statefulset-controller', "
     "'persistent-volume-binder'] ||\n"
     "['" KUSTOMIZE_GROUP "name', '" HELM_GROUP "/name', 'resourceset." OPERATOR_GROUP "name'].exists(key,\n"
     "  variables.item.metadata.?labels[?key].hasValue())"},
};

/* The object's owner was deleted, which the policies must have let pass. */
static const char *collected_as_garbage(Arena *arena, const ResourceTable *added)
{
    return arena_format(
        arena,
        "variables.isCollector && size(variables.owners) > 0 && variables.owners.all(o, %s.exists(p,\n"
        "  (o.apiVersion.split('/')[0] + '/' + o.kind).matches(p)))",
        known_owner_patterns(arena, added));
}

/* Only an operator writes the status of a custom resource: that of the object's owner, or else its own. The
 * wildcard in the role of a hook or of Flux would allow that too, and shows by a right to a resource that
 * doesn't exist. One for the operator's group alone is accepted from another namespace, and only for what has
 * such an owner. */
static const Variable of_operators[] = {
    {"customOwners", "variables.owners.filter(o, o.apiVersion.contains('.'))"},
    {"operated", "size(variables.customOwners) == 0 ?\n"
                 "  [request.resource.group, request.resource.resource] :\n"
                 "(variables.customOwners.filter(o, o.?controller.orValue(false)) + variables.customOwners)\n"
                 "  .map(o, [o.apiVersion.split('/')[0], o.kind.lowerAscii()]).map(c, [c[0],\n"
                 "    c[1].matches('[^aeiou]y$') ? c[1].substring(0, size(c[1]) - 1) + 'ies' :\n"
                 "    c[1] + (c[1].matches('(s|x|ch|sh)$') ? 'es' : 's')])[0]"},
    {"writesStatus", "['update', 'patch'].exists(verb, authorizer.group(variables.operated[0])\n"
                     "  .resource(variables.operated[1]).subresource('status').namespace(variables.home)\n"
                     "  .check(verb).allowed())"},
    {"hasWildcard", "authorizer.group(size(variables.customOwners) == 0 ||\n"
                    "    request.userInfo.username.split(':')[2] == variables.home ?\n"
                    "    variables.operated[0] : 'remguard.invalid')\n"
                    "  .resource('remguard-probe').subresource('status').namespace(variables.home)\n"
                    "  .check('patch').allowed()"},
    {"isOperator", "request.userInfo.username.startsWith('system:serviceaccount:') &&\n"
                   "variables.operated[0].contains('.') && variables.writesStatus && !variables.hasWildcard"},
};

#define OWNED_BY(group, kinds)                                                                               \
    "variables.owners.exists(o, o.apiVersion.startsWith('" group "') && o.kind in [" kinds "])"
#define HAS_LABEL(key) "variables.item.metadata.?labels[?'" key "'].hasValue()"
#define IS_SNAPSHOT "request.kind.kind.startsWith('VolumeSnapshot')"

/* What a tool deletes in its everyday work. Their roles have wildcards or no right to a status, so each is
 * known by the name of its service account. The garbage collector may take what has such an owner. */
static const struct {
    const char *account, *object;
    bool is_collected;
} of_tools[] = {
    {"volsync(-controller)?",
     OWNED_BY("v1", "'PersistentVolumeClaim'") " && " HAS_LABEL("volsync.backube/populator-pvc-for"), true},
    {"velero(-server)?", OWNED_BY("velero.io/", "'DataUpload', 'DataDownload'"), true},
    {"velero(-server)?",
     IS_SNAPSHOT
     " && (" HAS_LABEL("velero.io/backup-name") " || variables.home in ['', variables.account[0]])",
     false},
    {"argo|.*workflow-controller",
     OWNED_BY("argoproj.io/", "'Workflow'") " && " HAS_LABEL("workflows.argoproj.io/workflow"), true},
    {".*populator.*", "variables.item.metadata.name.matches('^prime-[0-9a-f-]{36}$')", false},
    {"elastic-operator", HAS_LABEL("elasticsearch.k8s.elastic.co/cluster-name"), false},
};

static const char *work_of_tools(Arena *arena)
{
    Words tests = {0};
    EACH_ROW (tool, of_tools)
        PUSH_FORMAT(arena, tests, "(variables.account[1].matches('^(%s)$')%s) &&\n  %s", tool->account,
                    tool->is_collected ? " || variables.isCollector" : "", tool->object);
    return words_join(arena, &tests, " ||\n");
}

static const char *named_operators(Arena *arena, const Words *operators)
{
    Buffer text = {0};
    EACH (account, *operators) {
        size_t length = strcspn(*account, "/");
        buffer_format(&text, "request.userInfo.username == 'system:serviceaccount:%.*s:%s' ||\n  ",
                      (int)length, *account, *account + length + 1);
    }
    return buffer_finish(&text, arena);
}

Variables exemption_variables(Arena *arena, const ProtectionRequest *request)
{
    Variables variables = {0};
    EACH_ROW (variable, of_requester)
        PUSH_IN(arena, variables, *variable);
    PUSH_IN(arena, variables, (Variable){"isWorkOfTool", work_of_tools(arena)});
    PUSH_IN(arena, variables, (Variable){"isGarbage", collected_as_garbage(arena, &request->added)});
    EACH_ROW (variable, of_operators)
        PUSH_IN(arena, variables, *variable);
    PUSH_IN(arena, variables,
            (Variable){"isAllowed", "has(variables.item.metadata.deletionTimestamp) ||\n"
                                    "variables.item" HAS_ALLOWANCE " ||\n"
                                    "variables.home != '' && dyn(namespaceObject)" HAS_ALLOWANCE});
    PUSH_IN(
        arena, variables,
        (Variable){"isRoutine",
                   arena_format(arena,
                                "!(request.kind.kind in ['Namespace', 'CustomResourceDefinition']) && (\n"
                                "  %svariables.isGarbage || variables.isWorkOfTool || variables.isOperator)",
                                named_operators(arena, &request->operators))});
    return variables;
}
