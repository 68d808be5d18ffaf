/* Whether data has a backup. */
#include "remguard/wording/wording.h"

const char *backup_text(Arena *arena, const Backup *backup, Time now)
{
    Words parts = {0};
    PUSH_IN(arena, parts, backup_tool_name(backup->tool));
    if (backup->last_success)
        PUSH_IN(arena, parts, arena_text(arena, duration_rough(GREATER(now - backup->last_success, 0)).text));
    if (backup->defect)
        PUSH_IN(arena, parts, backup->defect);
    return words_join(arena, &parts, ", ");
}
