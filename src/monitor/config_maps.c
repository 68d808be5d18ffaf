/* Keeps the memory in ConfigMaps. Each write names the version that it replaces, so after another copy's
 * write it is refused; that one is then read and merged first. */
#include "remguard/escape.h"
#include "remguard/manifest.h"
#include "shards.h"

#define NAME_START "remguard-memory-"
/* The least time between two writes of one ConfigMap. */
#define URGENT_INTERVAL SECOND
#define ORDINARY_INTERVAL (15 * SECOND)
#define SPANS_INTERVAL (50 * SECOND)
#define RETRY_INTERVAL (3 * SECOND)
enum { SPANS = SHARD_COUNT, MOST_AT_ONCE = 2 };

static const char *name_of(size_t index)
{
    return index == SPANS ? NAME_START "spans" : arena_format(tree_arena(), NAME_START "%02zu", index);
}

static bool take_line(void *context, const cJSON *line, const Place *place, Error *error)
{
    Memory *memory = context;
    MemoryEntry entry;
    Span span;
    if (equal(tree_text(line, "kind"), REMEMBERED_SPAN_KIND)) {
        if (!span_decode(line, place, &span, error))
            return false;
        if (!span_is_believable(span, clock_now()))
            return true;
        store_note_monitored(memory->tracker->store, span);
        memory->stored_until = GREATER(memory->stored_until, span.to);
        return true;
    }
    if (!entry_decode(line, place, &entry, error))
        return false;
    tracker_take(memory->tracker, &entry);
    return true;
}

static bool take_version(void *context, const cJSON *object, const Place *place, Error *error)
{
    (void)place, (void)error;
    Memory *memory = context;
    for (size_t i = 0; i <= SPANS; i++)
        if (equal(object_name(object), name_of(i)))
            snprintf(memory->config_maps[i].resource_version, sizeof memory->config_maps[i].resource_version,
                     "%s", tree_text(object, "metadata.resourceVersion"));
    return true;
}

static bool take_config_map(void *context, const cJSON *object, const Place *place, Error *error)
{
    if (!memory_read(object, &(ObjectHandler){.take = take_line, .context = context}, error))
        return FAIL(error, "%s; the monitor won't overwrite it", error->text);
    return take_version(context, object, place, error);
}

bool memory_load(Memory *memory, Feeds *feeds, Error *error)
{
    Feeds own = {.cluster = memory->cluster, .objects = {.take = take_config_map, .context = memory}};
    const Feed *feed = feeds_add(&own, RESOURCE_MEMORY, memory->namespace);
    bool ok = feeds_list(&own, &(Words){0}, error) &&
              (feed->state == FEED_CURRENT || FAIL(error, "%s", feed->refusal));
    feeds_free(&own);
    for (size_t i = 0; i <= SPANS; i++)
        PUSH(feeds->others, &memory->config_maps[i].run);
    return ok;
}

/* `body` is NULL to read it. */
static void request(Memory *memory, size_t index, const char *body)
{
    Arena *arena = tree_arena();
    ConfigMap *config_map = &memory->config_maps[index];
    bool creates = body && !*config_map->resource_version;
    const char *words[] = {!body     ? "get"
                           : creates ? "create"
                                     : "replace",
                           "--raw",
                           arena_format(arena, "%s/api/v1/namespaces/%s/configmaps%s%s",
                                        memory->cluster->path_prefix,
                                        quote_for_url(arena, memory->namespace, ""), creates ? "" : "/",
                                        creates ? "" : name_of(index)),
                           "--filename=-"};
    Kubectl kubectl = memory->cluster->kubectl;
    kubectl.options.input = body;
    Error error;
    config_map->state = body ? CONFIG_MAP_WRITING : CONFIG_MAP_READING;
    /* It then ends like any other request that failed. */
    if (!kubectl_start(&config_map->run, &kubectl, &(Words){words, COUNT_OF(words) - !body, 0}, &error)) {
        config_map->run.status = -1;
        buffer_format(&config_map->run.errors, "%s", error.text);
    }
}

static void write_lines(Memory *memory, size_t index, Buffer *lines)
{
    cJSON *object = cJSON_Parse("{\"apiVersion\": \"v1\", \"kind\": \"ConfigMap\"}");
    cJSON *metadata = tree_object_at(object, "metadata"), *data = tree_object_at(object, "data");
    tree_add_text(metadata, "name", name_of(index));
    tree_add_text(metadata, "resourceVersion", memory->config_maps[index].resource_version);
    tree_add_text(tree_object_at(metadata, "labels"), MEMORY_LABEL, MEMORY_LABEL_VALUE);
    tree_add_text(data, "formatVersion", MEMORY_FORMAT_VERSION);
    tree_add_text(data, "lines", buffer_text(lines));
    buffer_free(lines);
    request(memory, index, cJSON_PrintUnformatted(object));
}

static void write_shard(Memory *memory, size_t shard)
{
    Tracker *tracker = memory->tracker;
    memory->config_maps[shard].writing = tracker->changes[shard];
    tracker->changes[shard] = (ShardChange){0};
    EACH (line, tracker->log)
        line->is_being_stored |= line->shard == shard;
    Buffer lines = {0};
    shard_lines(tracker, shard, &lines);
    write_lines(memory, shard, &lines);
}

/* No further than the oldest change that is not stored yet. */
static Time whole_until(const Memory *memory)
{
    Time until = memory->tracker->reviewed_until;
    for (size_t i = 0; i < SHARD_COUNT; i++) {
        const ShardChange *changes[] = {&memory->tracker->changes[i], &memory->config_maps[i].writing};
        for (size_t n = 0; n < COUNT_OF(changes); n++)
            until = changes[n]->any ? LESSER(until, changes[n]->covered_before) : until;
    }
    return until;
}

static bool has_more_to_claim(const Memory *memory)
{
    return whole_until(memory) > GREATER(memory->stored_until, memory->began - 1);
}

static void write_spans(Memory *memory)
{
    Time until = whole_until(memory);
    store_note_monitored(memory->tracker->store, (Span){memory->began, until});
    memory->config_maps[SPANS].writing = (ShardChange){.covered_before = until};
    memory->spans_are_due = until < memory->tracker->reviewed_until && memory->spans_are_due;
    Buffer lines = {0};
    span_lines(&memory->tracker->store->coverage, &lines);
    write_lines(memory, SPANS, &lines);
}

static void write_again(Memory *memory, size_t index, ShardChange unwritten)
{
    if (index == SPANS) {
        memory->spans_are_due = true;
        return;
    }
    ShardChange *change = &memory->tracker->changes[index];
    *change = (ShardChange){.any = true,
                            .is_urgent = true,
                            .covered_before = unwritten.any ? unwritten.covered_before
                                              : change->any ? change->covered_before
                                                            : memory->tracker->reviewed_until};
}

static void end_in_failure(Memory *memory, size_t index)
{
    ConfigMap *config_map = &memory->config_maps[index];
    Error error;
    kubectl_failure(&config_map->run,
                    arena_format(tree_arena(), "store ConfigMap %s/%s", memory->namespace, name_of(index)),
                    &error);
    if (!memory_is_failing(memory))
        diagnose("%s: %s; trying again", time_of_day(clock_now()).text, error.text);
    config_map->has_failed = true;
    /* One at a time is enough to learn when it works again. */
    for (size_t i = 0; i <= SPANS; i++)
        memory->config_maps[i].not_before =
            clock_elapsed() + RETRY_INTERVAL + (i == index ? RETRY_INTERVAL : 0);
    /* The log must not fall silent for that. */
    EACH (line, memory->tracker->log)
        line->is_being_stored = true;
    for (size_t i = 0; i < SHARD_COUNT; i++)
        tracker_print_log(memory->tracker, i);
}

static bool end_request(Memory *memory, size_t index, Error *error)
{
    ConfigMap *config_map = &memory->config_maps[index];
    Subprocess run = config_map->run;
    bool was_writing = config_map->state == CONFIG_MAP_WRITING, ok = true;
    ShardChange change = config_map->writing;
    bool is_outdated = kubectl_was_refused(&run, "Conflict") || kubectl_was_refused(&run, "AlreadyExists");
    bool is_gone = kubectl_was_refused(&run, "NotFound") && (*config_map->resource_version || !was_writing);
    config_map->state = CONFIG_MAP_IDLE;
    config_map->writing = (ShardChange){0};
    if (run.status == 0)
        ok = kubectl_read(
            &run, &(ObjectHandler){.take = was_writing ? take_version : take_config_map, .context = memory},
            error);
    if (run.status == 0 && was_writing) {
        config_map->has_failed = false;
        config_map->last_written = clock_elapsed();
        memory->stored_until =
            index == SPANS ? GREATER(memory->stored_until, change.covered_before) : memory->stored_until;
        memory->spans_are_due |= change.is_urgent;
        tracker_print_log(memory->tracker, index);
    } else {
        write_again(memory, index, change);
    }
    if (is_gone)
        *config_map->resource_version = '\0';
    /* Whoever deleted this one has most likely deleted all. */
    for (size_t i = 0; is_gone && index == SPANS && i < SHARD_COUNT; i++)
        if (*memory->config_maps[i].resource_version)
            write_again(memory, i, (ShardChange){0});
    if (run.status != 0 && !is_outdated && !is_gone)
        end_in_failure(memory, index);
    subprocess_free(&config_map->run);
    if (is_outdated)
        request(memory, index, NULL);
    return ok;
}

static bool is_due(const Memory *memory, size_t index)
{
    const ConfigMap *config_map = &memory->config_maps[index];
    const Tracker *tracker = memory->tracker;
    bool is_urgent = index == SPANS ? memory->spans_are_due : tracker->changes[index].is_urgent;
    Duration interval = is_urgent ? URGENT_INTERVAL : index == SPANS ? SPANS_INTERVAL : ORDINARY_INTERVAL;
    bool has_waited = !config_map->last_written || memory->is_ending ||
                      clock_elapsed() - config_map->last_written >= interval;
    /* What was merged must be reviewed before it is written back. */
    return config_map->state == CONFIG_MAP_IDLE && has_waited && clock_elapsed() >= config_map->not_before &&
           !tracker->has_merged && (index == SPANS ? has_more_to_claim(memory) : tracker->changes[index].any);
}

bool memory_poll(Memory *memory, Error *error)
{
    ArenaMark mark = arena_mark(tree_arena());
    size_t running = 0, first = memory->next;
    bool ok = true;
    for (size_t i = 0; i <= SPANS && ok; i++) {
        ConfigMap *config_map = &memory->config_maps[i];
        if (config_map->state != CONFIG_MAP_IDLE && !config_map->run.pid)
            ok = end_request(memory, i, error);
        running += config_map->state != CONFIG_MAP_IDLE;
    }
    /* Findings go first, and the others take turns. */
    for (size_t turn = 0; ok && turn < 2 * (size_t)(SPANS + 1) && running < MOST_AT_ONCE; turn++) {
        size_t i = (first + turn) % (SPANS + 1);
        if (!is_due(memory, i) || (turn <= SPANS && i != SPANS && !memory->tracker->changes[i].is_urgent))
            continue;
        if (i == SPANS)
            write_spans(memory);
        else
            write_shard(memory, i);
        memory->next = i + 1;
        running++;
    }
    arena_rewind(tree_arena(), mark);
    return ok;
}

bool memory_is_stored(const Memory *memory)
{
    for (size_t i = 0; i <= SPANS; i++)
        if (memory->config_maps[i].state != CONFIG_MAP_IDLE || (i < SPANS && memory->tracker->changes[i].any))
            return false;
    return !has_more_to_claim(memory);
}

bool memory_is_failing(const Memory *memory)
{
    for (size_t i = 0; i <= SPANS; i++)
        if (memory->config_maps[i].has_failed)
            return true;
    return false;
}

void memory_free(Memory *memory)
{
    for (size_t i = 0; i <= SPANS; i++)
        subprocess_free(&memory->config_maps[i].run);
}
