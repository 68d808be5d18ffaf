#include "document.h"

#include <stdlib.h>

Document document_begin(const ObjectHandler *handler, Place place)
{
    return (Document){.handler = handler, .place = place, .root = cJSON_CreateObject()};
}

static bool may_be_a_list(const char *kind)
{
    return !*kind || ends_with(kind, "List");
}

bool document_streams(const Document *document, const char *key)
{
    return equal(key, "items") && !document->handler->keeps_lists_whole &&
           may_be_a_list(tree_text(document->root, "kind"));
}

bool fail_not_an_object(const ObjectHandler *handler, const Place *place, Error *error)
{
    /* What is kept whole may be settings or values, which kubectl doesn't print. */
    if (handler->keeps_lists_whole)
        return FAIL_AT(error, place, "this is not a mapping of keys to values");
    return FAIL_AT(error, place,
                   "this is not a Kubernetes object; save it with kubectl get -o yaml or -o json");
}

bool fail_too_many_values(const Place *place, Error *error)
{
    return FAIL_AT(error, place, "an object holds more than the limit of %d values", OBJECT_VALUE_LIMIT);
}

bool fail_too_large(const Place *place, Error *error)
{
    return FAIL_AT(error, place, "an object is larger than the limit of %d MiB", OBJECT_SIZE_LIMIT >> 20);
}

/* A typed list, such as EventList, names the kind of its items. */
static bool inherit_kind(const cJSON *list, cJSON *item, const Place *place, Error *error)
{
    const char *kind = tree_text(list, "kind");
    /* An Event is known by its fields, and an export's items are no Kubernetes objects. */
    if (!*kind ||
        (equal(kind, "List") && (tree_member(item, "involvedObject") || tree_member(item, "regarding"))))
        return true;
    if (equal(kind, "List"))
        return FAIL_AT(error, place, "this item of a List has no kind");
    cJSON_AddStringToObject(item, "kind", arena_slice(tree_arena(), kind, strlen(kind) - strlen("List")));
    if (!tree_member(item, "apiVersion"))
        cJSON_AddStringToObject(item, "apiVersion", tree_text(list, "apiVersion"));
    return true;
}

static bool hand_on(const ObjectHandler *handler, const cJSON *list, cJSON *item, const Place *place,
                    Error *error)
{
    if (!cJSON_IsObject(item))
        return fail_not_an_object(handler, place, error);
    if (!tree_member(item, "kind") && !inherit_kind(list, item, place, error))
        return false;
    const cJSON *items = ends_with(tree_text(item, "kind"), "List") ? tree_member(item, "items") : NULL;
    return ALL_CHILDREN(inner, items, hand_on(handler, item, (cJSON *)inner, place, error)) &&
           handler_take(handler, item, place, error);
}

bool document_add_item(Document *document, cJSON *item, size_t line, Error *error)
{
    if (tree_member(item, "kind") || *tree_text(document->root, "kind"))
        return hand_on(document->handler, document->root, item, &(Place){document->place.file, line, false},
                       error);
    PUSH(document->waiting, (WaitingItem){xstrdup(cJSON_PrintUnformatted(item)), line});
    return true;
}

static bool repeats(const cJSON *object, const char *key)
{
    int count = 0;
    EACH_CHILD (member, object)
        count += equal(member->string, key);
    return count > 1;
}

bool document_finish(Document *document, Error *error)
{
    const cJSON *root = document->root;
    const char *kind = tree_text(root, "kind");
    if (repeats(root, "kind"))
        return FAIL_AT(error, &document->place,
                       "this document has two kinds; if files were joined, put a line \"---\" between them");
    if (document->place.open_ended && document->had_items && tree_member(root, "apiVersion") &&
        !ends_with(kind, "List") && (!*kind || after("List", kind)))
        return FAIL_AT(error, &document->place, "the file is cut short: this List ends before its kind");
    if (may_be_a_list(kind) && !document->handler->keeps_lists_whole) {
        const cJSON *items = tree_member(root, "items");
        if (*kind && items && !cJSON_IsNull(items))
            return FAIL_AT(error, &document->place, "the items of this List are not an array");
        EACH (waiting, document->waiting) {
            REWIND_AT_END(tree_arena());
            Place place = {document->place.file, waiting->line, false};
            cJSON *item = cJSON_Parse(waiting->json);
            if ((*kind || cJSON_IsObject(item)) && !hand_on(document->handler, root, item, &place, error))
                return false;
        }
    }
    return handler_take(document->handler, root, &document->place, error);
}

void document_free(Document *document)
{
    EACH (waiting, document->waiting)
        free(waiting->json);
    free(document->waiting.items);
}
