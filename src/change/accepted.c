/* The losses that a change accepts: in the files that it adds, or in the messages of its commits. */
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
    Words patterns = added_lines(commits);
    if (commits->base->commit)
        add_from_trailers(commits, &patterns);
    return patterns;
}
