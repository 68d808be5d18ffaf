#include "kustomize.h"

#include <stdlib.h>

#include "outline.h"
#include "remguard/programs/cache.h"
#include "remguard/programs/scratch.h"

/* kustomize compares each object with all others. Past this many, that costs more than to start it again. */
enum { OBJECTS_IN_A_RUN = 400, WORTH_A_SECOND_RUN = 8 };

/* In a shared run each build's names get a suffix, which keeps them apart and tells whose they are. */
#define SUFFIX_START "-remguardbuild"
#define SUFFIX_END 'x'
#define VERSION_FIELD "remguard-api-version"
/* Three kinds take no suffix, so a group of its own keeps each build's apart. */
static const char wrapper[] = "resources: [../%1$s]\n"
                              "nameSuffix: " SUFFIX_START "%2$zux\n"
                              "patches:\n"
                              "- target: {kind: 'Namespace|CustomResourceDefinition|APIService'}\n"
                              "  patch: |\n"
                              "    - {op: copy, from: /apiVersion, path: /" VERSION_FIELD "}\n"
                              "    - {op: replace, path: /apiVersion, value: a" SUFFIX_START "%2$zux/v1}\n";

typedef struct {
    KustomizeOutputs outputs;
    Job *job;
    bool is_plain; /* one build as it was staged, so that a failure is that build's own */
} Batch;
typedef LIST_OF(Batch) Batches;

/* `lead` is a line break, a key at the top, a colon and a space. */
static const char *document_field(Arena *arena, const char *document, const char *lead)
{
    const char *first = after(document, lead + 1), *line = first ? NULL : strstr(document, lead);
    const char *value = line ? line + strlen(lead) : first;
    return value ? arena_slice(arena, value, strcspn(value, "\n")) : "";
}

const char *document_kind(Arena *arena, const char *document)
{
    return document_field(arena, document, "\nkind: ");
}

/* To load the schemas of the built-in kinds takes kustomize longer than most builds, and only patches use
 * them. */
static bool needs_schemas(const KustomizeOutput *output)
{
    StagedFolders folders = staged_closure(output->staging, output->folder);
    return ANY(folder, folders, (*folder)->may_patch_built_in_kinds);
}

static const char *shared_folder(Arena *arena, const KustomizeOutputs *outputs, bool has_schemas)
{
    const char *batch = scratch_folder(arena, "batch");
    Buffer text = {0};
    scratch_write(path_join(arena, batch, "schemas.json"), "{\"swagger\": \"2.0\", \"definitions\": {}}");
    buffer_format(&text, "buildMetadata: [originAnnotations]\n%s%sresources:\n",
                  outputs->count > 1 ? "sortOptions: {order: fifo}\n" : "",
                  has_schemas ? "" : "openapi: {path: schemas.json}\n");
    for (size_t i = 0; i < outputs->count; i++) {
        const char *copy = outputs->items[i]->folder->copy,
                   *folder = outputs->count > 1 ? scratch_folder(arena, "wrapper") : copy;
        if (folder != copy)
            scratch_write(path_join(arena, folder, "kustomization.yaml"),
                          arena_format(arena, wrapper, path_base(copy), i));
        buffer_format(&text, "- ../%s\n", path_base(folder));
    }
    scratch_write(path_join(arena, batch, "kustomization.yaml"), buffer_finish(&text, arena));
    return batch;
}

/* `parts` is 0 for a plain run of each. */
static void add_batches(const JobRunner *runner, Batches *batches, KustomizeOutputs outputs, size_t parts)
{
    for (size_t part = 0, count = parts ? parts : outputs.count; outputs.count && part < count; part++) {
        size_t from = outputs.count * part / count, to = outputs.count * (part + 1) / count;
        KustomizeOutputs some = {outputs.items + from, to - from, 0};
        bool has_schemas = !parts || ANY(output, some, needs_schemas(*output)),
             is_plain = some.count == 1 && has_schemas;
        if (!some.count)
            continue;
        Job *job = kustomize_job(runner, is_plain ? some.items[0]->folder->copy
                                                  : shared_folder(runner->arena, &some, has_schemas));
        /* Any other run that fails is split, and so is repeated anyway. */
        job->blames_input = is_plain;
        PUSH_IN(runner->arena, *batches, (Batch){some, job, is_plain});
    }
}

static const char *without_suffixes(Arena *arena, const char *document)
{
    Buffer text = {0};
    if (after(document, "apiVersion: a" SUFFIX_START)) {
        buffer_format(&text, "apiVersion: %s", document_field(arena, document, "\n" VERSION_FIELD ": "));
        document += strcspn(document, "\n");
    }
    for (const char *suffix = NULL; (suffix = strstr(document, SUFFIX_START));) {
        buffer_add(&text, document, (size_t)(suffix - document));
        document = suffix + strlen(SUFFIX_START);
        document += strspn(document, "0123456789");
        document += *document == SUFFIX_END;
    }
    buffer_add(&text, document, strlen(document));
    return buffer_finish(&text, arena);
}

/* Past the last if the object's name has no suffix. */
static size_t index_of_build(const Batch *batch, const char *document)
{
    if (batch->outputs.count == 1)
        return 0;
    const char *metadata = strstr(document, "\nmetadata:\n");
    const char *name = metadata ? strstr(metadata, "\n  name: ") : NULL;
    name = after(document, "apiVersion: a" SUFFIX_START) ? document : name;
    const char *suffix = name ? strstr(name, SUFFIX_START) : NULL;
    return suffix ? strtoul(suffix + strlen(SUFFIX_START), NULL, 10) : batch->outputs.count;
}

static bool may_matter(const Staging *staging, const char *kind, const char *document)
{
    /* After a change, a workload with no claim may stand in the place of one that had some. */
    if (is_workload_kind("", kind) && !equal(kind, "StatefulSet") &&
        (staging->commits || strstr(document, "claimName")))
        return true;
    if (equal(kind, "Deployment"))
        return strstr(document, "helm-controller") || strstr(document, "kustomize-controller");
    /* They are large, and only a change or an audit asks about one that is in no chart. */
    if (equal(kind, "CustomResourceDefinition"))
        return staging->commits || staging->keeps_all_data;
    const char *version = document_field(staging->arena, document, "\napiVersion: ");
    return is_supporting_kind(kind) || kind_may_matter(group_of_version(staging->arena, version), kind) ||
           after(document, "apiVersion: " HELM_GROUP);
}

/* Without the lines that name our copies or hold a marker. Objects that hold patches may be edited. */
static uint64_t digest_of(Arena *arena, const char *document)
{
    uint64_t digest = 0;
    ArenaMark mark = arena_mark(arena);
    bool counts = !is_one_of(document_kind(arena, document), "HelmRelease Kustomization FluxInstance");
    Words lines = words_split(arena, counts ? document : "", "\n");
    EACH (line, lines)
        if (!strstr(*line, "../f") && !strstr(*line, "../inline-") && !strstr(*line, "../wrapper-") &&
            !strstr(*line, "remguard-marker:") && !after(*line, VERSION_FIELD))
            digest = hash_text(digest, *line);
    arena_rewind(arena, mark);
    return digest;
}

static void take_document(const Staging *staging, KustomizeOutput *output, const char *document)
{
    Arena *arena = staging->arena;
    const char *kind = document_kind(arena, document);
    if (staging->digest)
        *staging->digest += digest_of(arena, document);
    if (may_matter(staging, kind, document))
        PUSH_IN(arena, output->documents, document);
    if (strstr(document, "${"))
        PUSH_IN(arena, output->with_variables, document);
    words_add_once(arena, &output->kinds, kind);
    apis_add(arena, &output->apis, document_field(arena, document, "\napiVersion: "), kind);
    Arena parsed = {0};
    Manifests definitions = {0};
    /* Where two revisions are compared, the outline has them already. */
    if (equal(kind, "CustomResourceDefinition") &&
        (!staging->commits || output->folder->outline == NULL || output->folder->outline->is_unknown) &&
        manifests_parse(&parsed, "", document, &definitions, IGNORED_ERROR))
        EACH (definition, definitions)
            apis_of_object(arena, definition->object, &output->apis);
    arena_free(&parsed);
}

static Words documents_in(Arena *arena, const char *text)
{
    Words documents = {0};
    while (*text) {
        const char *end = strstr(text, "\n---\n");
        PUSH_IN(arena, documents, end ? arena_slice(arena, text, (size_t)(end - text) + 1) : text);
        text = end ? end + strlen("\n---\n") : "";
    }
    return documents;
}

static bool share_out(Staging *staging, const JobRunner *runner, const Batch *batch)
{
    Arena *arena = staging->arena;
    Words documents = documents_in(arena, batch->job->output);
    Words *shares = ARENA_NEW(arena, Words, batch->outputs.count);
    EACH (document, documents) {
        size_t index = index_of_build(batch, *document);
        if (index >= batch->outputs.count)
            return false;
        PUSH_IN(arena, shares[index], without_suffixes(arena, *document));
    }
    for (size_t i = 0; i < batch->outputs.count; i++) {
        EACH (document, shares[i])
            take_document(staging, batch->outputs.items[i], *document);
        cache_build(runner, batch->outputs.items[i],
                    staging->uses_cache ? words_join(arena, &shares[i], "---\n") : "");
    }
    return true;
}

/* kustomize stops at the first failure, and mostly names the folder. That one is then run alone. */
static void split_failed(const JobRunner *runner, const Batch *batch, Batches *next)
{
    KustomizeOutputs rest = {0};
    EACH (output, batch->outputs) {
        const char *name = arena_format(runner->arena, "/%s'", path_base((*output)->folder->copy));
        if (batch->outputs.count == 1 || batch->job->timed_out ||
            (batch->job->failure && strstr(batch->job->failure, name)))
            add_batches(runner, next, (KustomizeOutputs){output, 1, 0}, 0);
        else
            PUSH_IN(runner->arena, rest, *output);
    }
    add_batches(runner, next, rest, rest.count == batch->outputs.count ? 2 : GREATER(processor_count(), 2));
}

/* kustomize repeats its way down at each level, and ends with the cause. */
static const char *cause_of(Staging *staging, const char *failure)
{
    const char *cause = failure;
    for (const char *step = NULL; (step = strstr(cause, "recursed accumulation of path '"));)
        cause = step + strlen("recursed accumulation of path ");
    /* Of a generator, kustomize prints the literals and the lines, which may be a Secret's. */
    const char *pairs = strstr(cause, "loading KV pairs: ");
    if (pairs)
        cause = arena_format(staging->arena, "%.*sa generator has %s", (int)(pairs - cause), cause,
                             strstr(pairs, ": literal sources") ? "a literal that is not KEY=VALUE"
                                                                : "a file that kustomize can't read");
    return failure_masked(staging->arena, staged_names_restored(staging, cause));
}

static void finish(Staging *staging, const JobRunner *runner, const Batch *batch, Batches *next)
{
    const Job *job = batch->job;
    if (job->output && share_out(staging, runner, batch))
        return;
    if (!batch->is_plain && !job->is_missing) {
        split_failed(runner, batch, next);
        return;
    }
    EACH (output, batch->outputs) {
        (*output)->lacks_program = job->is_missing;
        (*output)->complaint = job->failure;
        (*output)->failure = cause_of((*output)->staging, job->failure);
    }
}

/* A digest counts each document as it is made. */
static Map *shared_builds(const Staging *staging)
{
    return staging->commits && !staging->digest ? staging->commits->builds : NULL;
}

static const KustomizeOutput *known_output(const KustomizeOutput *output)
{
    return shared_builds(output->staging) ? map_get(shared_builds(output->staging), output->folder->copy)
                                          : NULL;
}

/* Returns false if it needs no run. */
static bool prepare(const JobRunner *runner, KustomizeOutput *output)
{
    Staging *staging = output->staging;
    StagedFolders folders = staged_closure(staging, output->folder);
    EACH (folder, folders) {
        output->failure = output->failure ? output->failure : (*folder)->failure;
        EACH (address, (*folder)->remote_bases)
            words_add_once(staging->arena, &output->remote_bases, *address);
    }
    if (output->failure || known_output(output))
        return false;
    if (shared_builds(staging))
        map_put(shared_builds(staging), output->folder->copy, output);
    const char *cached = cached_build(runner, output);
    Words documents = documents_in(staging->arena, cached ? cached : "");
    EACH (document, documents)
        take_document(staging, output, *document);
    for (size_t i = 0; !cached && i < folders.count; i++)
        staged_write(staging, folders.items[i]);
    return !cached;
}

static void take_from_known(KustomizeOutput *output)
{
    const KustomizeOutput own = *output, *known = known_output(output);
    if (!known || own.failure)
        return;
    *output = *known;
    output->staging = own.staging;
    output->folder = own.folder;
    output->failure = known->complaint ? cause_of(own.staging, known->complaint) : NULL;
}

static size_t objects_written_for(Staging *staging, const KustomizeOutput *output)
{
    size_t count = 1;
    SourceFiles files = staged_files(staging, output->folder);
    EACH (file, files)
        for (const char *next = (*file)->is_patch ? "" : source_file_text(staging, *file);
             (next = strstr(next, "apiVersion")); next++)
            count++;
    return count;
}

void kustomize_run(const JobRunner *runner, const KustomizeOutputs *outputs)
{
    Arena *arena = runner->arena;
    KustomizeOutputs sound = {0}, doubtful = {0};
    /* A patch of a remote base that was left out fails, and would take a whole shared run with it. */
    EACH (output, *outputs)
        if (prepare(runner, *output))
            PUSH_IN(arena, *((*output)->remote_bases.count ? &doubtful : &sound), *output);
    size_t processors = processor_count(), objects = 0;
    EACH (output, sound)
        objects += objects_written_for((*output)->staging, *output);
    size_t runs = objects / OBJECTS_IN_A_RUN + 1;
    Batches batches = {0};
    add_batches(runner, &batches, sound,
                runs > 1 || sound.count >= WORTH_A_SECOND_RUN
                    ? (runs + processors - 1) / processors * processors
                    : 1);
    add_batches(runner, &batches, doubtful, 0);
    while (batches.count) {
        Jobs jobs = {0};
        Batches next = {0};
        EACH (batch, batches)
            PUSH_IN(arena, jobs, batch->job);
        const Staging *staging = outputs->items[0]->staging;
        if (staging->uses_cache)
            cache_plan_version(runner, staging->commits->builds, "kubectl", &jobs);
        jobs_run(runner, &jobs, processors, "building with kustomize");
        EACH (batch, batches)
            finish(batch->outputs.items[0]->staging, runner, batch, &next);
        batches = next;
    }
    EACH (output, *outputs)
        take_from_known(*output);
}
