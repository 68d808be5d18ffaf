/* A second thread parses the next batch of a long JSON list while the first decodes the batch before. It
 * reads the stream's window, which stays in place: the reader has to come here before it gets to that batch.
 */
#include "parse_ahead.h"

#include <stdlib.h>

/* musl's default stack is too small for cJSON's deepest nesting. */
enum { BATCH_SIZE = 512 << 10, STACK_SIZE = 8 << 20 };

/* Stops at an item that is broken or reaches past the batch, and leaves that one to the reader. */
static void parse_batch(Batch *batch)
{
    tree_use_arena(&batch->trees);
    const char *next = batch->text, *limit = next + BATCH_SIZE, *end = NULL;
    while (next < limit && *next == '{') {
        cJSON *tree = cJSON_ParseWithLengthOpts(next, (size_t)(limit - next), &end, false);
        if (!tree)
            break;
        PUSH(batch->items, (ParsedItem){tree, (size_t)(end - next)});
        for (next = end; next < limit && *next && strchr(", \t\r\n", *next);)
            next++;
    }
    batch->length = (size_t)(next - batch->text);
}

static void set_turn(ParseAhead *ahead, Turn turn)
{
    pthread_mutex_lock(&ahead->lock);
    ahead->turn = turn;
    pthread_cond_signal(&ahead->turn_changed);
    pthread_mutex_unlock(&ahead->lock);
}

static Turn wait_while(ParseAhead *ahead, Turn other)
{
    pthread_mutex_lock(&ahead->lock);
    while (ahead->turn == other)
        pthread_cond_wait(&ahead->turn_changed, &ahead->lock);
    Turn turn = ahead->turn;
    pthread_mutex_unlock(&ahead->lock);
    return turn;
}

static void *parse_batches(void *context)
{
    ParseAhead *ahead = context;
    while (wait_while(ahead, TURN_OF_READER) == TURN_OF_PARSER) {
        parse_batch(&ahead->coming);
        set_turn(ahead, TURN_OF_READER);
    }
    return NULL;
}

static bool start_thread(ParseAhead *ahead)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_SIZE);
    ahead->has_thread = pthread_create(&ahead->thread, &attributes, parse_batches, ahead) == 0;
    pthread_attr_destroy(&attributes);
    return ahead->has_thread;
}

static void start_batch(ParseAhead *ahead, Stream *stream, size_t distance)
{
    if (stream_want(stream, distance + BATCH_SIZE) < distance + BATCH_SIZE || stream->next[distance] != '{' ||
        !(ahead->has_thread || start_thread(ahead)))
        return;
    arena_rewind(&ahead->coming.trees, (ArenaMark){0});
    ahead->coming.text = stream->next + distance;
    set_turn(ahead, TURN_OF_PARSER);
}

static void move_to_next_batch(ParseAhead *ahead, Stream *stream)
{
    if (!ahead->coming.text)
        start_batch(ahead, stream, 0);
    wait_while(ahead, TURN_OF_PARSER);
    Batch used = ahead->current;
    ahead->current = ahead->coming;
    ahead->coming = used;
    ahead->coming.text = NULL;
    ahead->coming.items.count = ahead->taken = 0;
    if (ahead->current.items.count)
        start_batch(ahead, stream, ahead->current.length);
}

cJSON *parse_ahead_take(ParseAhead *ahead, Stream *stream)
{
    /* Anything else is an error, which the reader reports. */
    if (json_peek(stream) != '{') {
        wait_while(ahead, TURN_OF_PARSER);
        return NULL;
    }
    if (ahead->taken == ahead->current.items.count)
        move_to_next_batch(ahead, stream);
    if (!ahead->current.items.count)
        return NULL;
    const ParsedItem *item = &ahead->current.items.items[ahead->taken++];
    stream_skip(stream, item->length);
    return item->tree;
}

static void batch_free(Batch *batch)
{
    free(batch->items.items);
    arena_free(&batch->trees);
}

void parse_ahead_free(ParseAhead *ahead)
{
    wait_while(ahead, TURN_OF_PARSER);
    set_turn(ahead, TURN_OF_NEITHER);
    if (ahead->has_thread)
        pthread_join(ahead->thread, NULL);
    batch_free(&ahead->current);
    batch_free(&ahead->coming);
}
