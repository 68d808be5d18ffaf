/* -f for lint. A repository also holds files that aren't manifests; they are named and passed over. */
#include <unistd.h>

#include "run.h"

enum { MOST_FILES_NAMED = 20 };

static bool is_in_a_charts_templates(Arena *arena, const char *path)
{
    for (const char *folder = path; (folder = strstr(folder, "templates/")); folder++)
        if ((folder == path || folder[-1] == '/') &&
            access(arena_format(arena, "%.*sChart.yaml", (int)(folder - path), path), F_OK) == 0)
            return true;
    return false;
}

typedef struct {
    size_t broken_line;
    bool holds_a_release, is_template;
} Autopsy;

static bool speaks_helm(const char *line)
{
    const char *action = strstr(line, "{{");
    return action && (action[2] == '-' || strstr(action, ".Values") || strstr(action, ".Release") ||
                      strstr(action, ".Chart") || strstr(action, "include "));
}

static bool examine(Stream *stream, const ObjectHandler *handler, Error *error)
{
    Autopsy *autopsy = handler->context;
    size_t length = 0;
    while (stream_next_line(stream, &length, error) && length) {
        ArenaMark mark = arena_mark(tree_arena());
        char *line = arena_slice(tree_arena(), stream->next, length), *next = line;
        /* Without its NULs, a line of UTF-16 can be searched too. */
        for (size_t i = 0; i < length; i++)
            if (line[i])
                *next++ = line[i];
        *next = '\0';
        const char *kind = strstr(line, "kind"), *comment = strchr(line, '#');
        autopsy->holds_a_release |= kind && (!comment || comment > kind) && strstr(kind, "HelmRelease");
        /* Values may hold braces too, so only those where the reader stumbled make a template. */
        autopsy->is_template |=
            after(line, "{{") || (stream->line == autopsy->broken_line && speaks_helm(line));
        arena_rewind(tree_arena(), mark);
        stream_skip(stream, length);
    }
    return true;
}

static bool read_directory(Run *run, const char *directory, const ObjectHandler *handler)
{
    Arena *arena = run->memory;
    Words files = {0}, templates = {0}, others = {0};
    if (!directory_files(arena, directory, &files, &run->error))
        return false;
    EACH (file, files) {
        if (is_in_a_charts_templates(arena, *file)) {
            PUSH_IN(arena, templates, *file);
        } else if (!path_has_extension(*file, "yaml yml json")) {
            PUSH_IN(arena, others, *file);
        } else if (!input_read_file(*file, handler, input_read, &run->error)) {
            Autopsy autopsy = {.broken_line = run->error.line};
            Error error = run->error;
            if (!input_read_file(*file, &(ObjectHandler){.context = &autopsy}, examine, &error) ||
                (autopsy.holds_a_release && !autopsy.is_template))
                return false;
            PUSH_IN(arena, *(autopsy.is_template ? &templates : &others), *file);
        }
    }
    if (templates.count)
        diagnose("skipped as Helm templates (pipe helm template in): %s",
                 words_prose(arena, &templates, MOST_FILES_NAMED));
    if (others.count)
        diagnose("skipped as not YAML manifests: %s", words_prose(arena, &others, MOST_FILES_NAMED));
    return true;
}

bool manifests_read(Run *run, const ObjectHandler *handler)
{
    EACH (path, run->files)
        if (!(path_is_directory(*path) ? read_directory(run, *path, handler)
                                       : input_read_file(*path, handler, input_read, &run->error)))
            return false;
    return true;
}
