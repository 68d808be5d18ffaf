#include "json_list.h"

#include "remguard/base/escape.h"

JsonList json_list_open(FILE *out, const char *before)
{
    fprintf(out, "%s[", before);
    return (JsonList){out, arena_mark(tree_arena()), true};
}

void json_list_add(JsonList *list, const cJSON *element)
{
    fputs(list->empty ? "\n  " : ",\n  ", list->out);
    list->empty = false;
    escape(list->out, FOR_PRINTED_JSON, cJSON_PrintUnformatted(element));
    arena_rewind(tree_arena(), list->mark);
}
