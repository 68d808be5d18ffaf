#include "remguard/controller.h"

#include <stdlib.h>

#include "remguard/manifest.h"

#define CONTROLLER_NAME "helm-controller"
#define GATES_FLAG "--feature-gates"
/* Flux 2.3 came with helm-controller 1.0, and each minor version since with the next. */
enum { FLUX_MINORS_AHEAD = 3, LATEST = 999 };

bool controller_set_gate(Controller *controller, const char *setting)
{
    size_t length = strcspn(setting, "=");
    const char *value = setting[length] ? setting + length + 1 : "true";
    Gate gate = is_one_of(value, "true True TRUE t T 1") ? GATE_ON : GATE_OFF;
    if (!length || (gate == GATE_OFF && !is_one_of(value, "false False FALSE f F 0")))
        return false;
    if (after(setting, "DefaultToRetryOnFailure") == setting + length)
        controller->default_to_retry = gate;
    if (after(setting, "UseHelm3Defaults") == setting + length)
        controller->helm3_defaults = gate;
    return true;
}

/* In a list of arguments or in the text of a patch. What follows a "#" is a comment. */
static void read_gates(Controller *controller, const char *text)
{
    Arena arena = {0};
    Words lines = words_split(&arena, text, "\n");
    bool follows_flag = false;
    EACH (line, lines) {
        Words words = words_split(&arena, arena_slice(&arena, *line, strcspn(*line, "#")), " \t\r,\"'[]{}");
        EACH (word, words) {
            const char *attached = after(*word, GATES_FLAG "=");
            follows_flag |= after(*word, GATES_FLAG) != NULL;
            if (follows_flag && strchr(attached ? attached : *word, '='))
                controller_set_gate(controller, attached ? attached : *word);
        }
    }
    arena_free(&arena);
}

static void read_arguments(Controller *controller, const cJSON *arguments)
{
    Buffer text = {0};
    EACH_CHILD (argument, arguments)
        buffer_format(&text, "%s\n", tree_text(argument, ""));
    read_gates(controller, buffer_text(&text));
    buffer_free(&text);
}

/* "v1.4.5", and "2.7.x" or "2.x" for the latest of those. */
static bool read_version(const char *text, long parts[3])
{
    char *next = (char *)text + (*text == 'v');
    for (size_t i = 0; i < 3; i++) {
        bool is_number = *next >= '0' && *next <= '9';
        if (!is_number && i < 2)
            return false;
        parts[i] = is_number ? strtol(next, &next, 10) : LATEST;
        parts[i] = LESSER(parts[i], LATEST);
        next += *next == '.';
    }
    return true;
}

static void read_tag(Controller *controller, const char *tag)
{
    long parts[3];
    if (read_version(tag, parts))
        controller->version = CONTROLLER_VERSION(parts[0], parts[1], parts[2]);
}

static void read_deployment(Controller *controller, const cJSON *deployment)
{
    EACH_CHILD (container, tree_at(deployment, "spec.template.spec.containers")) {
        const char *image = path_base(tree_text(container, "image"));
        bool is_ours = equal(tree_text(container, "name"), "manager") &&
                       (after(object_name(deployment), CONTROLLER_NAME) || after(image, CONTROLLER_NAME));
        if (!is_ours)
            continue;
        read_arguments(controller, tree_member(container, "args"));
        if (after(image, CONTROLLER_NAME ":"))
            read_tag(controller, after(image, CONTROLLER_NAME ":"));
    }
}

static bool patches_the_controller(const cJSON *patch)
{
    const char *name = tree_text(patch, "target.name"), *labels = tree_text(patch, "target.labelSelector");
    if (!tree_member(patch, "target"))
        return strstr(tree_text(patch, "patch"), CONTROLLER_NAME);
    if (*name)
        return strstr(name, "helm") || after(name, ".*");
    return !strstr(labels, "-controller") ||
           (strstr(labels, CONTROLLER_NAME) != NULL) != (strstr(labels, "notin") || strstr(labels, "!="));
}

void controller_read_instance(Controller *controller, const cJSON *spec)
{
    long parts[3];
    if (read_version(tree_text(spec, "distribution.version"), parts) && parts[0] == 2)
        controller->version = parts[1] < FLUX_MINORS_AHEAD
                                  ? CONTROLLER_VERSION(0, LATEST, 0)
                                  : CONTROLLER_VERSION(1, parts[1] - FLUX_MINORS_AHEAD, LATEST);
    EACH_CHILD (patch, tree_at(spec, "kustomize.patches"))
        if (patches_the_controller(patch))
            read_gates(controller, tree_text(patch, "patch"));
}

void controller_read_object(Controller *controller, const cJSON *object)
{
    if (equal(tree_text(object, "kind"), "Deployment"))
        read_deployment(controller, object);
    else if (object_is(object, "fluxcd.controlplane.io/", "FluxInstance"))
        controller_read_instance(controller, tree_member(object, "spec"));
}

void controller_read_values(Controller *controller, const cJSON *values)
{
    controller_read_instance(controller, tree_member(values, "instance"));
    read_arguments(controller, tree_at(values, "helmController.container.additionalArgs"));
    read_tag(controller, tree_text(values, "helmController.tag"));
}

void controller_fill_in(Controller *controller, const Controller *other)
{
    if (!controller->version)
        controller->version = other->version;
    if (!controller->default_to_retry)
        controller->default_to_retry = other->default_to_retry;
    if (!controller->helm3_defaults)
        controller->helm3_defaults = other->helm3_defaults;
}

bool controller_is_before(const Controller *controller, long version)
{
    return controller->version && controller->version < version;
}

static void apply_to_policy(const Controller *controller, const Spec *spec, Policy *policy)
{
    if (controller_is_before(controller, CONTROLLER_VERSION(1, 4, 0)))
        policy->retry_on_failure = false;
    policy->retry_on_failure |= controller->default_to_retry == GATE_ON && !policy->strategy_given;
    if (controller_is_before(controller, CONTROLLER_VERSION(1, 5, 0)) ||
        (controller->helm3_defaults == GATE_ON && !spec->wait_strategy_given))
        policy->waits = false;
}

Spec controller_spec(const Controller *controller, const Spec *written)
{
    Spec spec = *written;
    /* Before that, RetryOnFailure lets the history grow without end. */
    spec.can_retry &= !controller_is_before(controller, CONTROLLER_VERSION(1, 4, 5));
    spec.chart_changes_in_place &= !controller_is_before(controller, CONTROLLER_VERSION(1, 6, 0));
    apply_to_policy(controller, written, &spec.install);
    apply_to_policy(controller, written, &spec.upgrade);
    return spec;
}
