#include "remguard/base/map.h"
#include "remguard/base/text.h"
#include "remguard/report/report.h"

RowReport rows_merged(Arena *arena, const RowReport *table)
{
    RowReport merged = {table->title, table->summary, table->caveat, {0}};
    SCOPED_MAP by_text = {0};
    LIST_OF(Words *) clusters = {0};
    EACH (row, table->rows) {
        const char *key =
            arena_format(arena, "%s:%zu\n%s\n%s\n%s\n%s", or_else(row->place.file, ""), row->place.line,
                         row->label, row->subject, row->message, words_join(arena, &row->details, "\n"));
        Words *names = row->cluster ? map_get(&by_text, key) : NULL;
        if (!names) {
            map_put(&by_text, key, names = ARENA_NEW(arena, Words, 1));
            PUSH_IN(arena, clusters, names);
            PUSH_IN(arena, merged.rows, *row);
        }
        if (row->cluster)
            words_add_once(arena, names, row->cluster);
    }
    EACH (names, clusters) {
        Row *row = &merged.rows.items[names - clusters.items];
        if ((*names)->count)
            row->subject =
                arena_format(arena, "%s (in %s)", row->subject, words_prose(arena, *names, FEW_NAMED));
    }
    return merged;
}
