/* A HelmRelease's metadata, and questions about the whole. */
#include <stdlib.h>

#include "decode.h"

/* Flux 1 and others have a HelmRelease too, in groups of their own. */
static bool is_of_another_group(const char *version)
{
    return strchr(version, '/') && !after(version, HELM_GROUP "/") &&
           !version[strspn(version, "abcdefghijklmnopqrstuvwxyz0123456789.-/")];
}

/* An object where only the kind or only the apiVersion fits is a damaged release, and must not be skipped. */
bool is_release(const cJSON *object)
{
    const char *kind = tree_text(object, "kind"), *version = tree_text(object, "apiVersion");
    if (equal(kind, "HelmRelease"))
        return after(version, HELM_GROUP "/") || !is_of_another_group(version);
    return after(version, HELM_GROUP "/") && !ends_with(kind, "List");
}

static void check_type(const Field *root)
{
    field_required(root, "kind");
    field_choice(root, "kind", "HelmRelease");
    Field version = field_member(root, "apiVersion");
    if (version.node && !after(field_text(root, "apiVersion"), HELM_GROUP "/"))
        field_reject(&version, "must start with " HELM_GROUP "/");
}

static void decode_labels(Release *release, const Field *metadata)
{
    Field labels = field_object(metadata, "labels");
    EACH_CHILD (member, labels.node) {
        Field label = field_child(&labels, member);
        PUSH_IN(&release->arena, release->labels,
                (Label){keep(release, label.key), keep(release, tree_text(label.node, ""))});
    }
    release->parent.name = keep(release, field_text(&labels, HELM_GROUP "/name"));
    const char *namespace = field_text(&labels, HELM_GROUP "/namespace");
    release->parent.namespace = *namespace ? keep(release, namespace) : release->namespace;
}

static void decode_metadata(Release *release, const Field *root)
{
    Field metadata = field_object(root, "metadata");
    release->name = keep(release, field_required(&metadata, "name"));
    root->reading->name = release->name;
    release->namespace = keep(release, field_text(&metadata, "namespace"));
    release->uid = keep(release, field_text(&metadata, "uid"));
    release->resource_version = strtoull(field_any_text(&metadata, "resourceVersion"), NULL, 10);
    release->generation = field_integer(&metadata, "generation", 0, 0);
    release->created = field_time(&metadata, "creationTimestamp");
    release->deletion_asked = field_time(&metadata, "deletionTimestamp");
    Field finalizers = field_member(&metadata, "finalizers");
    EACH_CHILD (finalizer, finalizers.node)
        release->has_flux_finalizer |=
            equal(tree_text(field_child(&finalizers, finalizer).node, ""), "finalizers.fluxcd.io");
    decode_labels(release, &metadata);
    Field annotations = field_object(&metadata, "annotations");
    release->ignored_rules = keep(release, field_text(&annotations, "remguard/ignore"));
    /* An uninstall leaves an object with any value there. */
    release->kept_when_dropped = equal(field_text(&annotations, "helm.sh/resource-policy"), "keep");
    release->kept = tree_member(annotations.node, "helm.sh/resource-policy") != NULL;
}

/* The server gives each release a status.observedGeneration, and kubectl prints it near the end. */
static bool is_cut_short(const Release *release, const cJSON *object)
{
    const cJSON *status = tree_member(object, "status");
    return release->place.open_ended && *release->uid && release->resource_version && status &&
           !tree_member(status, "observedGeneration");
}

Release *release_decode(const cJSON *object, Reading *reading)
{
    Release *release = xcalloc(1, sizeof *release);
    release->place = *reading->place;
    Field root = field_root(reading, "HelmRelease", object);
    decode_metadata(release, &root);
    check_type(&root);
    decode_spec(release, &root);
    decode_status(release, &root);
    if (reading->fault)
        release->unreadable = keep(release, reading->error->text);
    if (is_cut_short(release, object))
        error_set(reading->error, reading->place,
                  "HelmRelease %s is cut short: its status ends before observedGeneration", release->name);
    else if (reading_is_usable(reading) && *release->name)
        return release;
    release_free(release);
    return NULL;
}

void release_free(Release *release)
{
    if (release)
        arena_free(&release->arena);
    free(release);
}

const Condition *release_condition(const Release *release, const char *type)
{
    return FIND(condition, release->status.conditions, equal(condition->type, type));
}

const Condition *release_current_condition(const Release *release, const char *type)
{
    const Condition *condition = release_condition(release, type);
    return condition && condition->generation >= release->generation ? condition : NULL;
}

bool release_has_status_report(const Release *release)
{
    const Status *status = &release->status;
    return status->conditions.count || status->history.count || status->install_failures ||
           status->upgrade_failures;
}

bool release_status_is_whole(const Release *release)
{
    const Condition *reconciling = release_condition(release, "Reconciling");
    return release->status.observed_generation >= release->generation &&
           !(reconciling && reconciling->is_true);
}

static uint64_t fingerprint(const Release *release)
{
    uint64_t hash = release->status.history.count + (uint64_t)release->status.observed_generation;
    EACH (condition, release->status.conditions)
        hash = hash_text(hash + condition->is_true, condition->message.text);
    return hash;
}

static Time last_change(const Release *release)
{
    return GREATEST(Time, condition, release->status.conditions, condition->changed);
}

int release_order(const Release *a, const Release *b)
{
    int order = ORDER(a->resource_version, b->resource_version);
    order = order ? order : ORDER(a->generation, b->generation);
    order = order ? order : ORDER(last_change(a), last_change(b));
    order = order ? order : ORDER(release_status_is_whole(a), release_status_is_whole(b));
    return order ? order : ORDER(fingerprint(a), fingerprint(b));
}

const char *namespace_or_default(const char *namespace)
{
    return *namespace ? namespace : "default";
}

const char *reference_text(Arena *arena, const char *namespace, const char *name)
{
    size_t length = strlen(namespace), name_size = strlen(name) + 1;
    char *text = memcpy(arena_take(arena, length + 1 + name_size), namespace, length + 1);
    if (length)
        text[length++] = '/';
    memcpy(text + length, name, name_size);
    return text;
}
