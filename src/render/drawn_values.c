/* Which values of its Secrets a chart draws: those that differ in a second rendering. Where `lookup` is then
 * given the first rendering, those that are the same are found again. */
#include "helm_request.h"

typedef enum { AGAIN, AS_UPGRADE, AS_REINSTALL, ROUND_COUNT } Round;

typedef struct {
    const FirstRendering *first;
    Job *jobs[ROUND_COUNT];
} Trial;
typedef LIST_OF(Trial) Trials;

static RenderedObjects objects_in(Arena *arena, const char *output)
{
    RenderedObjects objects = {0};
    rendered_parse(arena, "helm's output", output, &objects, IGNORED_ERROR);
    return objects;
}

static void plan(Renderer *renderer, Trial *trial, Round round, Map *planned, Jobs *jobs)
{
    const JobRunner *runner = &renderer->repositories->runner;
    HelmRequest request = trial->first->request;
    const char *key = arena_format(runner->arena, "%s %d", digest_of_request(renderer, &request), round);
    if ((trial->jobs[round] = map_get(planned, key)))
        return;
    request.is_upgrade = round == AS_UPGRADE;
    if (round != AGAIN) {
        SCOPED_ARENA arena = {0};
        RenderedObjects objects = objects_in(&arena, trial->first->output);
        request.chart = chart_that_finds(runner->arena, request.chart, &objects,
                                         namespace_or_default(request.name.namespace));
    }
    map_put(planned, key, trial->jobs[round] = template_job(runner, &request));
    PUSH_IN(runner->arena, *jobs, trial->jobs[round]);
}

typedef struct {
    SecretKeys keys;
    Words names;
} Secrets;

static Secrets secrets_in(Arena *arena, const char *output)
{
    Secrets secrets = {0};
    EACH_OF (rendered, objects_in(arena, output)) {
        if (!equal(tree_text(rendered->object, "kind"), "Secret"))
            continue;
        PUSH_ALL_IN(arena, secrets.keys, secret_keys_of(arena, rendered->object, ""));
        PUSH_IN(arena, secrets.names, object_name(rendered->object));
    }
    return secrets;
}

static bool has_value(const Secrets *secrets, const SecretKey *wanted)
{
    return ANY(key, secrets->keys, key->digest == wanted->digest);
}

/* A value that only the chart has comes from a post-renderer. If helm fails, the first guess stands. */
static void mark_drawn(const Trial *trial)
{
    SCOPED_ARENA arena = {0};
    const Job *job = trial->jobs[AGAIN];
    if (job && !job->output)
        return;
    Secrets first = secrets_in(&arena, job ? trial->first->output : ""),
            second = secrets_in(&arena, job ? job->output : "");
    EACH (object, trial->first->chart->objects)
        EACH (key, (*object)->secret_keys)
            key->origin = has_value(&first, key) && !has_value(&second, key) ? DRAWN : GIVEN;
}

/* A Secret that Helm leaves also keeps its values if the chart no longer renders it. */
static void mark_found(const Trial *trial, Round round)
{
    SCOPED_ARENA arena = {0};
    const Job *job = trial->jobs[round];
    bool is_shown = job->output && !strstr(trial->first->request.values, "lookup ");
    Secrets later = secrets_in(&arena, or_else(job->output, ""));
    EACH_POINTER (object, trial->first->chart->objects)
        EACH (key, object->secret_keys) {
            bool is_found = has_value(&later, key) || (job->output && !(object->deleted_at & AT_DROP) &&
                                                       !words_contain(&later.names, object->id.name));
            key->is_found_by_upgrade = round == AS_UPGRADE ? is_found : key->is_found_by_upgrade;
            key->is_found_by_install = is_found;
            key->origin = key->origin && !is_found && !is_shown ? PERHAPS_DRAWN : key->origin;
        }
}

static bool needs_round(const Trial *trial, Round round)
{
    const Templates *templates = trial->first->templates;
    const char *values = trial->first->request.values;
    const Objects *objects = &trial->first->chart->objects;
    bool asks_for_action = templates->asks_for_action || text_asks_for_action(values);
    if (round == AGAIN)
        return (templates->may_draw || text_may_draw(values)) &&
               ANY(object, *objects, (*object)->secret_keys.count);
    if (round == AS_UPGRADE)
        return (templates->may_look_up || asks_for_action || strstr(values, "lookup ")) &&
               ANY(object, *objects, is_drawn(*object));
    return asks_for_action &&
           ANY(object, *objects, is_drawn(*object) && !((*object)->deleted_at & AT_UNINSTALL));
}

void find_drawn_values(Renderer *renderer, const FirstRenderings *renderings)
{
    const JobRunner *runner = &renderer->repositories->runner;
    const Commits *commits = renderer->repositories->commits;
    SCOPED_MAP planned = {0};
    Trials trials = {0};
    EACH (first, *renderings)
        PUSH_IN(runner->arena, trials, (Trial){first, {0}});
    for (Round round = AGAIN; round < ROUND_COUNT; round++) {
        Jobs jobs = {0};
        EACH (trial, trials)
            if (needs_round(trial, round))
                plan(renderer, trial, round, commits ? commits->builds : &planned, &jobs);
        jobs_run(runner, &jobs, processor_count(), "looking for generated Secrets");
        EACH (trial, trials)
            if (round == AGAIN)
                mark_drawn(trial);
            else if (trial->jobs[round])
                mark_found(trial, round);
    }
}
