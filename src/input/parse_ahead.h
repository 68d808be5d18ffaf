/* Parses the items of a long JSON list on a second thread. */
#ifndef REMGUARD_PARSE_AHEAD_H
#define REMGUARD_PARSE_AHEAD_H

#include <pthread.h>

#include "document.h"

typedef struct {
    cJSON *tree;
    size_t length;
} ParsedItem;

typedef struct {
    const char *text;
    size_t length; /* up to the first item that is not parsed */
    Arena trees;
    LIST_OF(ParsedItem) items;
} Batch;

typedef enum { TURN_OF_READER, TURN_OF_PARSER, TURN_OF_NEITHER } Turn;

typedef struct {
    Batch current, coming;
    size_t taken; /* of the current batch */
    pthread_t thread;
    bool has_thread;
    pthread_mutex_t lock;
    pthread_cond_t turn_changed;
    Turn turn; /* who may touch the coming batch */
} ParseAhead;

#define PARSE_AHEAD_START                                                                                    \
    {                                                                                                        \
        .lock = PTHREAD_MUTEX_INITIALIZER, .turn_changed = PTHREAD_COND_INITIALIZER                          \
    }

/* At the start of a list's item: skips it and returns its tree, which lasts until the next call; or NULL. */
cJSON *parse_ahead_take(ParseAhead *ahead, Stream *stream);
void parse_ahead_free(ParseAhead *ahead);

#endif
