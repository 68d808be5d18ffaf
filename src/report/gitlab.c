/* GitLab's Code Quality report. It shows an entry in a merge request if the target branch has none of its
 * fingerprint. */
#include "json_list.h"
#include "remguard/base/encoding.h"
#include "remguard/report/report.h"

static cJSON *entry_of(Arena *arena, const Row *row)
{
    static const char *const severities[] = {
        [LEVEL_NOTE] = "info", [LEVEL_WARNING] = "major", [LEVEL_ERROR] = "critical"};
    const char *details = words_join(arena, &row->details, "\n");
    cJSON *entry = cJSON_CreateObject(), *location = tree_object_at(entry, "location");
    tree_add_text(entry, "description",
                  arena_format(arena, "%s%s: %s%s%s", row->ignored ? "silenced: " : "", row->subject,
                               row->message, *details ? "\n" : "", details));
    tree_add_text(entry, "check_name", row->name);
    tree_add_text(entry, "fingerprint",
                  sha256_hex(arena, arena_format(arena, "%s\n%s\n%s\n%s", row->name, row->subject,
                                                 row->message, or_else(row->place.file, ""))));
    tree_add_text(entry, "severity", severities[row->level]);
    /* Each entry must have a file. */
    tree_add_text(location, "path", or_else(row->place.file, ".gitlab-ci.yml"));
    cJSON_AddNumberToObject(tree_object_at(location, "lines"), "begin", (double)GREATER(row->place.line, 1));
    return entry;
}

void rows_gitlab(const Screen *screen, const RowReport *table)
{
    SCOPED_ARENA arena = {0};
    RowReport merged = rows_merged(&arena, table);
    JsonList list = json_list_open(screen->file, "");
    EACH (row, merged.rows)
        if (row->level > LEVEL_PASS)
            json_list_add(&list, entry_of(&arena, row));
    if (table->caveat)
        json_list_add(&list, entry_of(&arena, &(Row){.name = "note",
                                                     .subject = table->title,
                                                     .message = table->caveat,
                                                     .level = LEVEL_NOTE}));
    fputs("\n]\n", screen->file);
}
