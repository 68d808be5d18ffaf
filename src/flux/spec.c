/* The spec, with helm-controller's defaults, and what it means for a failed action. */
#include "decode.h"
#include "remguard/base/path.h"

#define DEFAULT_TIMEOUT (5 * MINUTE)

static bool is_given(const Field *parent, const char *key)
{
    return field_member(parent, key).node != NULL;
}

static Policy decode_policy(const Field *spec, Action action, bool has_strategies)
{
    Field block = field_object(spec, action_name(action));
    Field remediation = field_object(&block, "remediation"), strategy = field_object(&block, "strategy");
    /* The API server drops a field that the manifest's version doesn't have. */
    strategy.node = has_strategies ? strategy.node : NULL;
    Field wait_strategy = field_object(spec, "waitStrategy");
    const char *name = field_choice(&strategy, "name", "RemediateOnFailure RetryOnFailure");
    const char *remedy =
        action == ACTION_INSTALL ? "uninstall" : field_choice(&remediation, "strategy", "rollback uninstall");
    int64_t retries = field_integer(&remediation, "retries", INT64_MIN, 0);
    return (Policy){
        .timeout = field_duration(&block, "timeout", field_duration(spec, "timeout", DEFAULT_TIMEOUT)),
        .retries = retries,
        .remedy = equal(remedy, "uninstall") ? REMEDY_UNINSTALL : REMEDY_ROLLBACK,
        .remediate_last_failure =
            field_flag(&remediation, "remediateLastFailure", action == ACTION_UPGRADE && retries > 0),
        .retry_on_failure = equal(name, "RetryOnFailure"),
        .waits =
            !field_flag(&block, "disableWait", false) && !equal(field_text(&wait_strategy, "name"), "legacy"),
        .wait_disabled = field_flag(&block, "disableWait", false),
        .hooks_disabled = field_flag(&block, "disableHooks", false),
        .retry_interval_given = is_given(&strategy, "retryInterval"),
        .timeout_given = is_given(&block, "timeout") || is_given(spec, "timeout"),
        .retries_given = is_given(&remediation, "retries"),
        .last_failure_given = is_given(&remediation, "remediateLastFailure"),
        .remedy_given = *remedy != '\0',
        .strategy_given = strategy.node != NULL,
    };
}

static void decode_chart(Release *release, const Field *spec)
{
    Field chart = field_member(spec, "chart"), reference = field_member(spec, "chartRef");
    Field template = field_member(&chart, "spec"), source = field_member(&template, "sourceRef");
    const char *name = field_any_text(&template, "chart");
    name = *name ? name : path_base(field_any_text(&template, "url"));
    release->spec.chart = keep(release, *name ? name : field_any_text(&reference, "name"));
    release->spec.chart_is_named = equal(field_any_text(&source, "kind"), "HelmRepository");
}

static Duration test_timeout(const Field *spec)
{
    Field test = field_object(spec, "test");
    if (!field_flag(&test, "enable", false))
        return 0;
    return field_duration(&test, "timeout", field_duration(spec, "timeout", DEFAULT_TIMEOUT));
}

void decode_spec(Release *release, const Field *root)
{
    Field spec = field_object(root, "spec");
    Field install = field_object(&spec, "install"), uninstall = field_object(&spec, "uninstall");
    Field upgrade = field_object(&spec, "upgrade"), rollback = field_object(&spec, "rollback");
    bool has_strategies = !strstr(field_text(root, "apiVersion"), "/v2beta");
    release->spec = (Spec){
        .install = decode_policy(&spec, ACTION_INSTALL, has_strategies),
        .upgrade = decode_policy(&spec, ACTION_UPGRADE, has_strategies),
        .release_name = keep(release, field_text(&spec, "releaseName")),
        .target_namespace = keep(release, field_text(&spec, "targetNamespace")),
        .storage_namespace = keep(release, field_text(&spec, "storageNamespace")),
        .suspended = field_flag(&spec, "suspend", false),
        .remote = field_object(&spec, "kubeConfig").node != NULL,
        .replace = field_flag(&install, "replace", false),
        .keep_history = field_flag(&uninstall, "keepHistory", false),
        .delete_hooks_disabled = field_flag(&uninstall, "disableHooks", false),
        .rollback_hooks_disabled = field_flag(&rollback, "disableHooks", false),
        .orphans = equal(field_text(&uninstall, "deletionPropagation"), "orphan"),
        .cleans_up_on_failure = field_flag(&upgrade, "cleanupOnFail", false),
        .chart_changes_in_place = equal(field_text(&upgrade, "chartNameChangeStrategy"), "InPlaceUpdate"),
        .is_beta = !has_strategies,
        .can_retry = has_strategies,
        .test_timeout = test_timeout(&spec),
        .wait_strategy_given = is_given(&spec, "waitStrategy"),
    };
    decode_chart(release, &spec);
    Field depends_on = field_array(&spec, "dependsOn");
    EACH_CHILD (element, depends_on.node) {
        Field dependency = field_element(&depends_on, element);
        const char *namespace = field_text(&dependency, "namespace");
        PUSH_IN(&release->arena, release->spec.depends_on,
                (Reference){*namespace ? keep(release, namespace) : release->namespace,
                            keep(release, field_text(&dependency, "name"))});
    }
}

const char *remedy_name(Remedy remedy)
{
    return remedy == REMEDY_UNINSTALL ? "uninstall" : "rollback";
}

const Policy *policy_for(const Spec *spec, Action action)
{
    return action == ACTION_UPGRADE ? &spec->upgrade : &spec->install;
}

Remedy policy_remedy(const Policy *policy)
{
    bool remediates = !policy->retry_on_failure && (policy->retries != 0 || policy->remediate_last_failure);
    return remediates ? policy->remedy : REMEDY_NONE;
}

bool policy_uninstalls(const Policy *policy)
{
    return policy_remedy(policy) == REMEDY_UNINSTALL;
}

bool policy_is_endless(const Policy *policy)
{
    return policy_remedy(policy) != REMEDY_NONE && policy->retries < 0;
}

const char *policy_strategy_name(const Policy *policy)
{
    return policy->retry_on_failure ? "RetryOnFailure" : "RemediateOnFailure";
}

bool can_be_torn_down(const Spec *spec)
{
    return policy_uninstalls(&spec->install) || policy_uninstalls(&spec->upgrade);
}
