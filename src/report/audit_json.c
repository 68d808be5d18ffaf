#include "deletion_json.h"
#include "json_list.h"
#include "remguard/report/audit_report.h"

static const char *text_of(const Object *object)
{
    return object ? object_text(tree_arena(), object->id) : NULL;
}

static cJSON *row_json(const DataRow *row)
{
    const Object *object = row->object;
    cJSON *entry = entry_for(object->id, row->cluster, object->place);
    tree_add_text(entry, "size", object->size);
    tree_add_text(entry, "state", data_state_name(row->state));
    tree_add_text(entry, "doubt", row->doubt);
    cJSON_AddBoolToObject(entry, "ignored", row->is_ignored);
    cJSON *threats = cJSON_AddArrayToObject(entry, "deletedBy");
    EACH (threat, row->exposure->threats) {
        cJSON *way = tree_append_object(threats);
        tree_add_text(way, "cause", threat_cause_name(threat));
        tree_add_text(way, "because", text_of(threat->because));
        tree_add_text(way, "text", threat_text(tree_arena(), threat, ""));
    }
    cJSON *guards = cJSON_AddArrayToObject(entry, "guards"), *users = cJSON_AddArrayToObject(entry, "usedBy");
    EACH_OF (name, guard_names(tree_arena(), row->guards))
        cJSON_AddItemToArray(guards, cJSON_CreateString(*name));
    EACH (user, row->users)
        cJSON_AddItemToArray(users, cJSON_CreateString(text_of(*user)));
    cJSON_AddItemToObject(entry, "retained",
                          row->retention ? cJSON_CreateBool(row->retention == RETAINED) : cJSON_CreateNull());
    json_add_backups(entry, &row->backups);
    cJSON_AddBoolToObject(entry, "unmounted", row->is_unmounted);
    tree_add_text(entry, "releasedBy",
                  object->marks & MARK_RELEASED && object->reserved_for.name
                      ? object_text(tree_arena(), object->reserved_for)
                      : NULL);
    return entry;
}

void audit_report_json(const Screen *screen, const AuditReport *report)
{
    const Audit *audit = report->audit;
    FILE *out = screen->file;
    json_report_begin(out, report->problem);
    fprintf(out, ",\n \"summary\":{\"ignored\":%zu", audit->ignored);
    for (DataState state = 0; state < DATA_STATE_COUNT; state++)
        fprintf(out, ",\"%s\":%zu", data_state_name(state), audit->counts[state]);
    JsonList data = json_list_open(out, "},\n \"data\":");
    EACH (row, audit->rows)
        json_list_add(&data, row_json(row));
    JsonList unchecked = json_list_open(out, "\n ],\n \"notChecked\":");
    EACH (gap, audit->gaps)
        json_list_add(&unchecked, gap_json(gap));
    fputs("\n ]}\n", out);
}
