#include "json_list.h"

#include "remguard/base/escape.h"

JsonList json_list_open(FILE *out, const char *before)
{
    fprintf(out, "%s[", before);
    return (JsonList){out, arena_mark(tree_arena()), true};
}

void json_list_add(JsonList *list, const cJSON *element)
{
    escape_between(list->out, FOR_PRINTED_JSON, list->empty ? "\n  " : ",\n  ", tree_printed(element), "");
    list->empty = false;
    arena_rewind(tree_arena(), list->mark);
}

void json_add_member(FILE *out, const char *name, const cJSON *value)
{
    fprintf(out, ",\n \"%s\":", name);
    escape(out, FOR_PRINTED_JSON, tree_printed(value));
}
