/* What is asked of the cluster, in as few runs of kubectl as can be: starting one takes longer than a
 * request. */
#include <inttypes.h>
#include <stdlib.h>

#include "reading.h"
#include "remguard/cluster/feeds.h"

/* Past this many, one list of all namespaces is cheaper than one for each. */
enum { FEW_NAMESPACES = 8 };
/* Longer runs are cut up, so that their requests overlap. */
enum { MOST_OBJECTS_IN_A_RUN = 200, MOST_KINDS_IN_A_RUN = 30 };

typedef enum { OF_OBJECT, OF_LIST, OF_CHART, OF_CONTROLLERS, OF_ATTEMPTS, REQUEST_TYPE_COUNT } RequestType;

struct Request {
    RequestType type;
    const ApiResource *resource; /* only of an object or a list */
    const char *namespace, *name;
    enum { DUE, ANSWERED, FAILED } state;
};
typedef LIST_OF(Request *) Requests;

/* The requests that one run makes. */
typedef struct {
    Live *live;
    Requests requests;
    Job *job;
    bool is_whole;
} Batch;
typedef LIST_OF(Batch) Batches;

static const char *request_key(Arena *arena, Request request)
{
    const ApiResource *resource = request.resource;
    return arena_format(arena, "%d %s/%s %s/%s", request.type, resource ? resource->group : "",
                        resource ? resource->kind : "", request.namespace, request.name);
}

static const Request *request_find(Live *live, Request request)
{
    ArenaMark mark = arena_mark(&live->arena);
    const Request *found = map_get(&live->requests, request_key(&live->arena, request));
    arena_rewind(&live->arena, mark);
    return found;
}

static void request_add(Live *live, Request request)
{
    if (request_find(live, request))
        return;
    Request *kept = ARENA_NEW(&live->arena, Request, 1);
    *kept = request;
    map_put(&live->requests, request_key(&live->arena, request), kept);
    PUSH_IN(&live->arena, live->due, kept);
}

static bool is_answered(Live *live, Request request)
{
    const Request *found = request_find(live, request);
    return found && found->state == ANSWERED;
}

static Request list_of(const ApiResource *resource, const char *namespace)
{
    return (Request){OF_LIST, resource, resource->is_namespaced ? namespace : "", "", DUE};
}

void live_add_gap(Live *live, const char *detail)
{
    if (map_get(&live->requests, detail))
        return;
    map_put(&live->requests, detail, live);
    PUSH_IN(&live->arena, live->gaps, (Gap){.reason = GAP_CLUSTER, .detail = detail});
}

void request_object(Live *live, ObjectId id)
{
    const ApiResource *resource = resource_of(live, id);
    /* An ownerReference may hold a name that no object can have. */
    if (resource && !live_find(live, id) && *id.name && !strpbrk(id.name, "/%") &&
        !is_one_of(id.name, ". .."))
        request_add(live, (Request){OF_OBJECT, resource, id.namespace, id.name, DUE});
    else if (!resource && words_contain(&live->failed_groups, id.group))
        live_add_gap(live, arena_format(&live->arena, "the API group %s doesn't answer", id.group));
}

void request_list(Live *live, const ApiResource *resource, const char *namespace)
{
    if (!is_listed(live, resource, namespace))
        request_add(live, list_of(resource, namespace));
}

void request_chart(Live *live, Reference stored)
{
    request_add(live, (Request){OF_CHART, NULL, stored.namespace, stored.name, DUE});
}

void request_controllers(Live *live)
{
    request_add(live, (Request){OF_CONTROLLERS, NULL, "", "", DUE});
    request_add(live, (Request){OF_ATTEMPTS, NULL, "", "", DUE});
}

bool were_running_attempts_listed(Live *live)
{
    return is_answered(live, (Request){OF_ATTEMPTS, NULL, "", "", DUE});
}

bool are_lists_due(const Live *live)
{
    EACH (request, live->due)
        if ((*request)->type != OF_OBJECT)
            return true;
    return false;
}

bool is_listed(Live *live, const ApiResource *resource, const char *namespace)
{
    return is_answered(live, list_of(resource, namespace)) || is_answered(live, list_of(resource, ""));
}

bool is_known_to_be_absent(Live *live, ObjectId id)
{
    const ApiResource *resource = resource_of(live, id);
    if (!resource)
        return !words_contain(&live->failed_groups, id.group);
    return !live_find(live, id) &&
           (is_listed(live, resource, id.namespace) ||
            is_answered(live, (Request){OF_OBJECT, resource, id.namespace, id.name, DUE}));
}

bool was_chart_looked_for(Live *live, Reference stored)
{
    return is_answered(live, (Request){OF_CHART, NULL, stored.namespace, stored.name, DUE});
}

static bool is_covered_by_a_list(Live *live, const Request *request)
{
    const Request *all = request_find(live, list_of(request->resource, "")),
                  *own = request_find(live, list_of(request->resource, request->namespace));
    return (all && all != request && all->state != FAILED) || (own && own != request && own->state != FAILED);
}

static bool spans_many_namespaces(Live *live, RequestType type)
{
    Words namespaces = {0};
    EACH (request, live->due)
        if ((*request)->type == type && namespaces.count <= FEW_NAMESPACES)
            words_add_once(&live->arena, &namespaces, (*request)->namespace);
    return namespaces.count > FEW_NAMESPACES;
}

static void widen_lists(Live *live)
{
    size_t count = spans_many_namespaces(live, OF_LIST) ? live->due.count : 0;
    for (size_t i = 0; i < count; i++)
        if (live->due.items[i]->type == OF_LIST)
            request_list(live, live->due.items[i]->resource, "");
}

static Batches batches_of(Live *live, bool of_all_charts)
{
    static const size_t limits[REQUEST_TYPE_COUNT] = {MOST_OBJECTS_IN_A_RUN, MOST_KINDS_IN_A_RUN, SIZE_MAX, 1,
                                                      1};
    Arena *arena = &live->arena;
    Batches batches = {0};
    EACH (entry, live->due) {
        Request *request = *entry;
        bool is_anywhere = request->type == OF_OBJECT || (request->type == OF_CHART && of_all_charts) ||
                           (request->type == OF_LIST && !request->resource->is_namespaced);
        if (request->resource && is_covered_by_a_list(live, request))
            continue;
        Batch *batch = NULL;
        EACH (other, batches) {
            const Request *first = other->requests.items[0];
            if (first->type == request->type && other->requests.count < limits[first->type] &&
                (is_anywhere || equal(first->namespace, request->namespace)))
                batch = other;
        }
        if (!batch) {
            PUSH_IN(arena, batches, (Batch){.live = live});
            batch = &batches.items[batches.count - 1];
        }
        PUSH_IN(arena, batch->requests, request);
    }
    return batches;
}

static const char *manifests_naming(Arena *arena, const Requests *requests)
{
    Buffer text = {0};
    EACH (request, *requests) {
        cJSON *manifest = cJSON_CreateObject(), *metadata = cJSON_AddObjectToObject(manifest, "metadata");
        tree_add_text(manifest, "apiVersion", (*request)->resource->version);
        tree_add_text(manifest, "kind", (*request)->resource->kind);
        tree_add_text(metadata, "namespace", (*request)->namespace);
        tree_add_text(metadata, "name", (*request)->name);
        buffer_format(&text, "%s\n", tree_printed(manifest));
    }
    return buffer_finish(&text, arena);
}

/* kubectl tries this form first, and each try reads all that it knows of the server again. */
static const char *type_of(Arena *arena, const ApiResource *resource)
{
    return arena_format(arena, "%s.%s.%s", resource->plural, path_base(resource->version), resource->group);
}

static Job *job_of(const Batch *batch, bool of_all_charts)
{
    Arena *arena = &batch->live->arena;
    const Request *first = batch->requests.items[0];
    Kubectl kubectl = batch->live->cluster->kubectl;
    Words arguments = words_split(arena, "get --output=json", " "), names = {0};
    if (first->type == OF_OBJECT) {
        PUSH_IN(arena, arguments, "--ignore-not-found");
        PUSH_IN(arena, arguments, "--filename=-");
        kubectl.options.input = manifests_naming(arena, &batch->requests);
        return kubectl_job(arena, &kubectl, &arguments);
    }
    EACH (request, batch->requests)
        PUSH_IN(arena, names, (*request)->resource ? type_of(arena, (*request)->resource) : (*request)->name);
    const char *types = words_join(arena, &names, ","), *selector = "";
    if (first->type == OF_CHART) {
        types = "secrets";
        selector =
            selectors_joined(arena, CURRENT_SECRETS_SELECTOR, selector_for_any_of(arena, "name", &names));
    } else if (first->type == OF_CONTROLLERS) {
        types = "deployments.apps";
        selector = CONTROLLER_SELECTOR;
    } else if (first->type == OF_ATTEMPTS) {
        types = "secrets";
        selector = "owner=helm,status in (pending-install,pending-upgrade,pending-rollback)";
    }
    bool is_everywhere = !*first->namespace || (first->type == OF_CHART && of_all_charts);
    PUSH_IN(arena, arguments, types);
    PUSH_IN(arena, arguments, arena_format(arena, "--selector=%s", selector));
    PUSH_IN(arena, arguments, arena_format(arena, "--chunk-size=%" PRId64, batch->live->cluster->page_size));
    PUSH_IN(arena, arguments,
            is_everywhere ? "--all-namespaces" : arena_format(arena, "--namespace=%s", first->namespace));
    return kubectl_job(arena, &kubectl, &arguments);
}

static bool take_answer(void *context, const cJSON *object, const Place *place, Error *error)
{
    (void)place, (void)error;
    Batch *batch = context;
    RequestType type = batch->requests.items[0]->type;
    if (equal(tree_text(object, "kind"), "List"))
        batch->is_whole = true;
    else if (type == OF_CHART || type == OF_ATTEMPTS)
        live_add_chart(batch->live, object);
    else if (type == OF_CONTROLLERS)
        live_add_controller(batch->live, object);
    else
        live_add(batch->live, object);
    return true;
}

/* A line for each cause of a run's failure. */
static Words failures_of(Arena *arena, const Subprocess *run)
{
    Words failures = run->status == EXIT_FAILURE ? kubectl_complaints(arena, run) : (Words){0};
    Error error;
    if (run->status != 0 && !failures.count && !kubectl_failure(run, "read the cluster", &error))
        PUSH_IN(arena, failures, arena_text(arena, error.text));
    return failures;
}

/* kubectl prints what it could get, also where it then fails. */
static void read_answer(Batch *batch)
{
    Live *live = batch->live;
    RequestType type = batch->requests.items[0]->type;
    Subprocess *process = &batch->job->run;
    Words complaints = failures_of(&live->arena, process), failures = {0};
    /* The policies and the controllers change no loss, so the answer stands without them. */
    EACH (complaint, complaints)
        if (!after(*complaint, "Error from server (Forbidden): validatingadmissionpolic"))
            PUSH_IN(&live->arena, failures, *complaint);
    Error error;
    if (process->output.length &&
        !kubectl_read(process,
                      &(ObjectHandler){.take = take_answer, .context = batch, .drops_deep_values = true},
                      &error))
        PUSH_IN(&live->arena, failures, arena_text(&live->arena, error.text));
    else if (!failures.count && !batch->is_whole && type != OF_OBJECT)
        PUSH_IN(&live->arena, failures, "kubectl's answer is cut short, or is no list");
    subprocess_free(process);
    EACH (request, batch->requests)
        (*request)->state = failures.count ? FAILED : ANSWERED;
    EACH (failure, *(type >= OF_CONTROLLERS ? &(Words){0} : &failures))
        live_add_gap(live, *failure);
}

bool requests_make(Live *live)
{
    widen_lists(live);
    bool of_all_charts = spans_many_namespaces(live, OF_CHART);
    Batches batches = batches_of(live, of_all_charts);
    live->due.count = 0;
    Jobs jobs = {0};
    ArenaMark mark = arena_mark(tree_arena());
    EACH (batch, batches)
        PUSH_IN(&live->arena, jobs, batch->job = job_of(batch, of_all_charts));
    arena_rewind(tree_arena(), mark);
    kubectl_run_all(&live->arena, &jobs);
    EACH (batch, batches)
        read_answer(batch);
    return batches.count > 0;
}
