/* What a change accepts: in the files that it adds, or in the messages of its commits. */
#include <strings.h>

#include "remguard/change/change.h"

static void add_lines(Arena *arena, Words *all, const char *path)
{
    const char *real = path_real(arena, path);
    const char *text = real && equal(real, path) ? text_of_file(arena, path, IGNORED_ERROR) : NULL;
    Words lines = words_split(arena, text ? text : "", "\r\n");
    PUSH_ALL_IN(arena, *all, lines);
}

/* A line that has only moved to another file was accepted by an earlier change. */
static Words added_lines(const Commits *commits)
{
    Arena *arena = commits->git.runner.arena;
    Words lines = {0}, known = {0};
    EACH (path, commits->changed_files) {
        if (after(path_base(*path), ACCEPTING_FILE)) {
            add_lines(arena, &lines, path_in_copy(arena, commits->merged, *path));
            add_lines(arena, &known, path_in_copy(arena, commits->base, *path));
        }
    }
    return FILTER(arena, line, lines, !words_contain(&known, *line) && **line != '#');
}

/* Returns whether the line is a trailer with this key. */
static bool take_trailer(Arena *arena, const char *line, const char *key, Words *patterns)
{
    line += strspn(line, " \t");
    if (strncasecmp(line, key, strlen(key)) != 0)
        return false;
    EACH_OF (name, words_split(arena, line + strlen(key), "\t\r,"))
        if ((*name)[strspn(*name, " ")])
            PUSH_IN(arena, *patterns, *name + strspn(*name, " "));
    return true;
}

static bool take_any_trailer(Arena *arena, const char *line, Accepted *accepted)
{
    return take_trailer(arena, line, "Remguard-Accept:", &accepted->losses) ||
           take_trailer(arena, line, UNCHECKED_TRAILER, &accepted->gaps);
}

Accepted accepted_by_change(Commits *commits)
{
    Arena *arena = commits->git.runner.arena;
    Accepted accepted = {0};
    EACH_OF (line, added_lines(commits))
        if (!take_any_trailer(arena, *line, &accepted))
            PUSH_IN(arena, accepted.losses, *line);
    if (!commits->base->commit)
        return accepted;
    /* A squash puts trailers in the middle of its message, where git no longer takes them for trailers. */
    EACH_OF (line, git_lines(&commits->git, "log --no-show-signature --format=%B",
                             arena_format(arena, "%s..HEAD", commits->base->commit)))
        take_any_trailer(arena, *line, &accepted);
    return accepted;
}
