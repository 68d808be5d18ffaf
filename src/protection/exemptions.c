/* When the policies let a deletion of data pass. */
#include "expressions.h"

#define HAS_ALLOWANCE ".metadata.?annotations[?'" ALLOW_ANNOTATION "'].orValue('') != ''"

/* Its owner was deleted, which the policies must have let pass. Where the garbage collector runs as an
 * administrator, it shows by the uid that it insists on. */
static const char *collected_as_garbage(Arena *arena, const ResourceTable *added)
{
    return arena_format(
        arena,
        "(request.userInfo.username in ['system:serviceaccount:kube-system:generic-garbage-collector',\n"
        "    'system:kube-controller-manager'] ||\n"
        "  'system:masters' in dyn(request).userInfo.?groups.orValue([]) &&\n"
        "    dyn(request).?options.?preconditions.?uid.hasValue()) &&\n"
        "size(variables.owners) > 0 && variables.owners.all(o, %s.exists(p,\n"
        "  (o.apiVersion.split('/')[0] + '/' + o.kind).matches(p)))",
        known_owner_patterns(arena, added));
}

/* Only an operator writes the status of a custom resource. A hook with a wildcard in its role could too, so
 * an account counts only if it has no such right to a resource that doesn't exist. */
static const Variable of_operators[] = {
    {"controllers",
     "variables.owners.filter(o, o.?controller.orValue(false) && o.apiVersion.contains('.')).map(o,\n"
     "  [o.apiVersion.split('/')[0], o.kind.lowerAscii()])"},
    {"operated", "size(variables.controllers) > 0 ? variables.controllers.map(c, [c[0],\n"
                 "  c[1].matches('[^aeiou]y$') ? c[1].substring(0, size(c[1]) - 1) + 'ies' :\n"
                 "  c[1] + (c[1].matches('(s|x|ch|sh)$') ? 'es' : 's')])[0] :\n"
                 "[request.resource.group, request.resource.resource]"},
    {"writesStatus", "['update', 'patch'].exists(verb, authorizer.group(variables.operated[0])\n"
                     "  .resource(variables.operated[1]).subresource('status').namespace(variables.home)\n"
                     "  .check(verb).allowed())"},
    {"hasWildcard",
     "authorizer.group(request.userInfo.username.startsWith('system:serviceaccount:' + variables.home + ':') "
     "?\n"
     "    variables.operated[0] : 'remguard.invalid')\n"
     "  "
     ".resource('remguard-probe').subresource('status').namespace(variables.home).check('patch').allowed()"},
    {"isOperator", "request.userInfo.username.startsWith('system:serviceaccount:') && "
                   "variables.operated[0].contains('.') &&\n"
                   "variables.writesStatus && !variables.hasWildcard"},
};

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
    PUSH_IN(arena, variables, (Variable){"isGarbage", collected_as_garbage(arena, &request->added)});
    for (size_t i = 0; i < COUNT_OF(of_operators); i++)
        PUSH_IN(arena, variables, of_operators[i]);
    PUSH_IN(arena, variables,
            (Variable){"isAllowed", "has(variables.item.metadata.deletionTimestamp) ||\n"
                                    "variables.item" HAS_ALLOWANCE " ||\n"
                                    "variables.home != '' && dyn(namespaceObject)" HAS_ALLOWANCE});
    PUSH_IN(arena, variables,
            (Variable){"isRoutine",
                       arena_format(arena,
                                    "!(request.kind.kind in ['Namespace', 'CustomResourceDefinition']) && (\n"
                                    "  %svariables.isGarbage || variables.isOperator)",
                                    named_operators(arena, &request->operators))});
    return variables;
}
