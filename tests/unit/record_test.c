/* What a record keeps of an object decodes to the same as the object. */
#include <glob.h>

#include "remguard/flux/observation.h"
#include "remguard/input/input.h"
#include "unit.h"

/* Every field that is not a place in a file. */
static void describe_policy(Buffer *text, const Policy *p)
{
    buffer_format(text, "%jd %jd %d %d%d%d %d%d%d%d%d\n", (intmax_t)p->timeout, (intmax_t)p->retries,
                  p->remedy, p->remediate_last_failure, p->retry_on_failure, p->waits, p->timeout_given,
                  p->retries_given, p->last_failure_given, p->remedy_given, p->strategy_given);
}

static void describe_references(Buffer *text, const References *references)
{
    EACH (reference, *references)
        buffer_format(text, "%s/%s\n", reference->namespace, reference->name);
}

static void describe_status(Buffer *text, const Status *s)
{
    buffer_format(text, "%jd %jd %jd %d %d%d%d\n", (intmax_t)s->install_failures,
                  (intmax_t)s->upgrade_failures, (intmax_t)s->observed_generation, s->last_action, s->given,
                  s->was_forced, s->legacy);
    EACH (c, s->conditions)
        buffer_format(text, "%s %s %s %jd %jd %d%d\n", c->type, c->reason, c->message.text,
                      (intmax_t)c->changed, (intmax_t)c->generation, c->is_true, c->is_false);
    EACH (h, s->history)
        buffer_format(text, "%s %s %jd %jd %jd %d\n", h->status, h->action, (intmax_t)h->version,
                      (intmax_t)h->started, (intmax_t)h->latest, h->failed_test);
    describe_references(text, &s->children);
}

static const char *describe_release(const cJSON *object, Reading *reading)
{
    Release *r = release_decode(object, reading);
    assert_non_null(r);
    Buffer text = {0};
    buffer_format(&text, "%s/%s %s %s/%s %s %ju %jd %jd %jd %d%d\n", r->namespace, r->name, r->uid,
                  r->parent.namespace, r->parent.name, r->ignored_rules, (uintmax_t)r->resource_version,
                  (intmax_t)r->generation, (intmax_t)r->created, (intmax_t)r->deletion_asked,
                  r->has_flux_finalizer, r->kept);
    EACH (label, r->labels)
        buffer_format(&text, "%s=%s\n", label->key, label->value);
    const Spec *s = &r->spec;
    buffer_format(&text, "%s %s %s %s %d%d%d%d%d\n", s->chart, s->release_name, s->target_namespace,
                  s->storage_namespace, s->suspended, s->remote, s->replace, s->keep_history,
                  s->delete_hooks_disabled);
    describe_policy(&text, &s->install);
    describe_policy(&text, &s->upgrade);
    describe_references(&text, &s->depends_on);
    describe_status(&text, &r->status);
    release_free(r);
    return buffer_finish(&text, tree_arena());
}

static const char *describe(const cJSON *object, Reading *reading)
{
    if (is_release(object))
        return describe_release(object, reading);
    NamedObservation named;
    assert_true((is_event(object) ? event_decode : log_line_decode)(object, reading, &named));
    const Observation *o = &named.observation;
    return arena_format(tree_arena(), "%s/%s %s %ju %jd %jd %jd %d %d %d %s", named.namespace, named.name,
                        named.uid, (uintmax_t)o->id, (intmax_t)o->first, (intmax_t)o->last,
                        (intmax_t)o->count, o->source, o->message.topic, o->message.outcome,
                        o->message.text ? o->message.text : "");
}

static bool compare_with_copy(void *compared, const cJSON *object, const Place *place, Error *error)
{
    object = tree_member(object, "object") ? tree_member(object, "object") : object;
    if (!is_release(object) && !is_event(object) && !is_log_line(object))
        return true;
    Reading reading = {.place = place, .error = error, .copy = cJSON_CreateObject()};
    const char *original = describe(object, &reading), *recorded = cJSON_PrintUnformatted(reading.copy);
    assert_null(strstr(recorded, "hunter2"));
    assert_null(strstr(recorded, "\"values\""));
    assert_string_equal(
        describe(cJSON_Parse(recorded), &(Reading){.place = &(Place){"", 0, false}, .error = error}),
        original);
    ++*(size_t *)compared;
    return true;
}

TEST(the_recordings_and_the_reports)
{
    glob_t files;
    glob("tests/recordings/*/*/watch.jsonl", 0, NULL, &files);
    glob("tests/recordings/*/*/controller.log", GLOB_APPEND, NULL, &files);
    glob("tests/reports/*.yaml", GLOB_APPEND, NULL, &files);
    size_t compared = 0;
    Error error;
    for (size_t i = 0; i < files.gl_pathc; i++)
        assert_true(input_read_file(files.gl_pathv[i],
                                    &(ObjectHandler){.take = compare_with_copy, .context = &compared},
                                    input_read, &error));
    assert_true(compared > 1000);
    globfree(&files);
}

TEST(the_fields_that_no_recording_has)
{
    static const char release[] =
        "{kind: HelmRelease, metadata: {name: a, annotations: {helm.sh/resource-policy: keep, "
        "remguard/ignore: 'a: b', note: hunter2}}, spec: {chartRef: {name: c}, kubeConfig: {configMapRef: "
        "{name: d}}, "
        "waitStrategy: {name: legacy}, dependsOn: [{name: e, namespace: f, readyExpr: hunter2}], "
        "install: {replace: true}, values: {pin: hunter2}, postRenderers: [{kustomize: {patches: [{patch: "
        "hunter2}]}}]}}";
    size_t compared = 0;
    Error error;
    assert_true(input_read_bytes("release", release, strlen(release),
                                 &(ObjectHandler){.take = compare_with_copy, .context = &compared}, &error));
    assert_int_equal(compared, 1);
}

int main(void)
{
    tree_setup();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_recordings_and_the_reports),
        cmocka_unit_test(the_fields_that_no_recording_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
