/* No report or record may overwrite what the run reads, or another of its outputs. */
#include <errno.h>
#include <fnmatch.h>
#include <libgen.h>
#include <limits.h>
#include <sys/stat.h>
#include <unistd.h>

#include "remguard/input/manifest.h"
#include "run.h"

typedef struct {
    const char *identity; /* NULL for what can be written twice without harm, such as /dev/null or a pipe */
    const char *role;
} UsedFile;
typedef LIST_OF(UsedFile) UsedFiles;

static const char *identity_of(Arena *arena, const struct stat *status, const char *name)
{
    return arena_format(arena, "%ju:%ju/%s", (uintmax_t)status->st_dev, (uintmax_t)status->st_ino, name);
}

/* A file that doesn't exist yet is known by its folder and its name. */
static const char *path_identity(Arena *arena, const char *path)
{
    struct stat status;
    if (stat(path, &status) == 0)
        return S_ISREG(status.st_mode) ? identity_of(arena, &status, "") : NULL;
    char target[PATH_MAX] = "";
    if (errno == ENOENT && readlink(path, target, sizeof target - 1) > 0)
        return path_identity(arena,
                             *target == '/' ? target : path_join(arena, path_folder(arena, path), target));
    if (stat(dirname(arena_text(arena, path)), &status) != 0)
        return NULL;
    return identity_of(arena, &status, basename(arena_text(arena, path)));
}

static void add_descriptor(Arena *arena, UsedFiles *used, int descriptor, const char *role)
{
    struct stat status;
    if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode))
        PUSH_IN(arena, *used, (UsedFile){identity_of(arena, &status, ""), role});
}

static void add_paths(Arena *arena, UsedFiles *used, const Words *paths, const char *role)
{
    EACH (path, *paths)
        if (!equal(*path, "-"))
            PUSH_IN(arena, *used, (UsedFile){path_identity(arena, *path), role});
}

static UsedFiles files_in_use(const Run *run)
{
    Arena *arena = run->arena;
    const Words *values = run->arguments->values;
    UsedFiles used = {0};
    add_descriptor(arena, &used, STDIN_FILENO, "standard input");
    add_descriptor(arena, &used, STDOUT_FILENO, "standard output");
    add_descriptor(arena, &used, STDERR_FILENO, "standard error");
    add_paths(arena, &used, &values[OPTION_FILE], "an input of -f");
    add_paths(arena, &used, &values[OPTION_LOGS], "an input of --logs");
    add_paths(arena, &used, &values[OPTION_VALUES], "an input of --values");
    Words charts = {0};
    EACH (value, values[OPTION_RENDERED])
        if (strchr(*value, '='))
            PUSH_IN(arena, charts, strchr(*value, '=') + 1);
    add_paths(arena, &used, &charts, "an input of --rendered");
    add_paths(arena, &used, &run->arguments->settings_files, "the file of lint's settings");
    const Words *command = &run->arguments->after_dashes;
    if (run->arguments->command->bit == WATCH && command->count && strchr(command->items[0], '/'))
        PUSH_IN(arena, used, (UsedFile){path_identity(arena, command->items[0]), "the command"});
    Words configs = kubeconfig_files(arena, &values[OPTION_CONNECTION]);
    add_paths(arena, &used, &configs, "the kubeconfig");
    return used;
}

/* An earlier report may lie in a folder of -f too, and is no input. */
static bool is_input_in_a_folder(const Run *run, OptionId option, const char *path, const char *identity)
{
    if (access(path, F_OK) != 0)
        return false;
    EACH (folder, run->arguments->values[option]) {
        if (!path_is_directory(*folder))
            continue;
        EACH_OF (entry, folder_entries(run->arena, *folder)) {
            const char *other = path_identity(run->arena, entry->path);
            if (other && equal(other, identity))
                return file_holds_input(path);
        }
    }
    return false;
}

static bool claim(Run *run, UsedFiles *used, const char *path, const char *role)
{
    const char *identity = path_identity(run->arena, path);
    if (!identity)
        return true;
    EACH (file, *used)
        if (file->identity && equal(file->identity, identity))
            return FAIL(&run->error, "%s would overwrite %s, which is %s", role, path, file->role);
    if (is_input_in_a_folder(run, OPTION_FILE, path, identity) ||
        is_input_in_a_folder(run, OPTION_LOGS, path, identity))
        return FAIL(&run->error, "%s would overwrite %s, which is an input in a folder", role, path);
    PUSH_IN(run->arena, *used, (UsedFile){identity, arena_format(run->arena, "the file of %s", role)});
    return true;
}

/* By how each format begins, or by the summary with which the text ends. */
static bool is_a_report(Arena *arena, const char *path)
{
    static const char *const forms[] = {"{\"schemaVersion\":*",
                                        "{\"$schema\":*\"name\":\"kubectl-remguard\"*",
                                        "<?xml *<testsuites name=\"remguard *",
                                        "### remguard *",
                                        "<!DOCTYPE html>*<title>remguard *",
                                        "::*title=remguard *",
                                        "* release* in *: [0-9]* error*, [0-9]* warning*, [0-9]* note*.\n"};
    const char *text = text_of_file(arena, path, IGNORED_ERROR);
    return text && (!*text || ANY_ROW(form, forms, fnmatch(*form, text, 0) == 0));
}

bool outputs_were_not_read(Run *run)
{
    EACH (output, run->outputs)
        if (output->was_read && (*output->was_read || strstr(path_real(run->arena, output->path), "/.git/") ||
                                 is_one_of(path_base(output->path), ".gitignore .gitattributes")))
            return FAIL(&run->error, "--report %s would overwrite %s, which this run reads",
                        output->format->name, output->path);
    return true;
}

bool outputs_overwrite_nothing(Run *run)
{
    UsedFiles used = files_in_use(run);
    const char *record = argument(run->arguments, OPTION_RECORD);
    if (record && !claim(run, &used, record, "--record"))
        return false;
    EACH (output, run->outputs)
        if (output->path &&
            !claim(run, &used, output->path, arena_format(run->arena, "--report %s", output->format->name)))
            return false;
    EACH (output, run->outputs)
        if (output->path && run->arguments->command->bit & (LINT | AUDIT) && path_is_file(output->path) &&
            !is_a_report(run->arena, output->path))
            output->was_read = file_guard(output->path);
    return true;
}
