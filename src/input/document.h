/* What the JSON and YAML readers share: a top-level object whose `items` are handed on as they are read. */
#pragma once

#include "remguard/input/input.h"

typedef struct {
    char *json;
    size_t line;
} WaitingItem;

typedef struct {
    const ObjectHandler *handler;
    Place place;
    cJSON *root;
    bool had_items;
    LIST_OF(WaitingItem) waiting; /* items with no kind, until the List's own is known */
} Document;

Document document_begin(const ObjectHandler *handler, Place place);
/* Whether this member, if it is an array, goes to document_add_item and not into `root`. */
bool document_streams(const Document *document, const char *key);
bool document_add_item(Document *document, cJSON *item, size_t line, Error *error);
bool document_finish(Document *document, Error *error);
void document_free(Document *document);

bool fail_not_an_object(const ObjectHandler *handler, const Place *place, Error *error);
bool fail_too_many_values(const Place *place, Error *error);
bool fail_too_large(const Place *place, Error *error);

void stream_skip_byte_order_mark(Stream *stream);
/* Skips white space and returns the next byte, or EOF. */
int json_peek(Stream *stream);
bool json_read_document(Stream *stream, const ObjectHandler *handler, Error *error);
/* Reads to the end of the stream. */
bool yaml_read_documents(Stream *stream, const ObjectHandler *handler, Error *error);
/* A plain scalar's type, as Kubernetes reads it. Booleans and numbers keep their text in `valuestring`. */
void yaml_resolve_plain(cJSON *scalar);
