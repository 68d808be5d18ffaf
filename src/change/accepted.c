/* The losses that a change accepts: in the files that it adds, or in the messages of its commits. */
#include <strings.h>

#include "remguard/change/change.h"

static Words lines_of_file(Arena *arena, const char *path)
{
    const char *real = path_real(arena, path);
    const char *text = real && equal(real, path) ? text_of_file(arena, path, IGNORED_ERROR) : NULL;
    return words_split(arena, text ? text : "", "\r\n");
}

static void add_from_files(const Commits *commits, Words *patterns)
{
    Arena *arena = commits->git.runner.arena;
    EACH (path, commits->changed_files) {
        if (!after(path_base(*path), ACCEPTING_FILE))
            continue;
        Words lines = lines_of_file(arena, path_in_copy(arena, commits->merged, *path));
        Words known = lines_of_file(arena, path_in_copy(arena, commits->base, *path));
        EACH (line, lines)
            if (!words_contain(&known, *line) && **line != '#')
                PUSH_IN(arena, *patterns, *line);
    }
}

/* A squash puts trailers in the middle of its message, where git no longer takes them for trailers. */
static void add_from_trailers(Commits *commits, Words *patterns)
{
    Arena *arena = commits->git.runner.arena;
    static const char key[] = "Remguard-Accept:";
    Words lines = git_lines(&commits->git, "log --no-show-signature --format=%B",
                            arena_format(arena, "%s..HEAD", commits->base->commit));
    EACH (line, lines) {
        const char *start = *line + strspn(*line, " \t");
        Words names =
            words_split(arena, strncasecmp(start, key, strlen(key)) == 0 ? start + strlen(key) : "", "\t\r,");
        EACH (name, names)
            if ((*name)[strspn(*name, " ")])
                PUSH_IN(arena, *patterns, *name + strspn(*name, " "));
    }
}

Words accepted_by_change(Commits *commits)
{
    Words patterns = {0};
    add_from_files(commits, &patterns);
    if (commits->base->commit)
        add_from_trailers(commits, &patterns);
    return patterns;
}
