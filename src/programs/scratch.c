#include "remguard/programs/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "remguard/programs/process.h"

static struct {
    char root[PATH_MAX];
    size_t names_made;
    pid_t remover;
    int lifeline; /* the remover starts its work when this closes */
} scratch;

static _Noreturn void die_writing(const char *path)
{
    Error error;
    error_set(&error, NULL, "cannot write %s: %s; TMPDIR says where temporary files go", path,
              strerror(errno));
    die(error.text);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position)
{
    (void)status, (void)type, (void)position;
    remove(path);
    return 0;
}

void remove_folder(const char *path)
{
    enum { OPEN_FOLDERS = 16 };
    nftw(path, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

/* A process of its own outlives any signal, and values may lie in the folder. */
static void start_remover(void)
{
    int ends[2];
    open_pipe(ends);
    scratch.remover = fork();
    if (scratch.remover < 0)
        die(strerror(errno));
    if (scratch.remover == 0) {
        char byte = 0;
        setsid();
        close(ends[1]);
        for (int descriptor = 0; descriptor <= STDERR_FILENO; descriptor++)
            close(descriptor);
        while (read(ends[0], &byte, 1) < 0 && errno == EINTR)
            continue;
        remove_folder(scratch.root);
        _exit(0);
    }
    close(ends[0]);
    scratch.lifeline = ends[1];
}

const char *scratch_root(void)
{
    if (*scratch.root)
        return scratch.root;
    char made[PATH_MAX];
    snprintf(made, sizeof made, "%s/kubectl-remguard-XXXXXX", environment_or("TMPDIR", "/tmp"));
    if (!mkdtemp(made) || !realpath(made, scratch.root))
        die_writing(made);
    start_remover();
    return scratch.root;
}

const char *scratch_path(Arena *arena, const char *prefix)
{
    const char *root = scratch_root();
    return arena_format(arena, "%s/%s-%zu", root, prefix, ++scratch.names_made);
}

const char *scratch_folder(Arena *arena, const char *prefix)
{
    const char *path = scratch_path(arena, prefix);
    if (mkdir(path, S_IRWXU) != 0)
        die_writing(path);
    return path;
}

static FILE *create_file(const char *path)
{
    /* Never through a link, which would lead into the user's tree. */
    unlink(path);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    FILE *file = descriptor < 0 ? NULL : fdopen(descriptor, "w");
    if (!file)
        die_writing(path);
    return file;
}

void scratch_write_bytes(const char *path, const void *bytes, size_t size)
{
    FILE *file = create_file(path);
    if (fwrite(bytes, 1, size, file) != size || fclose(file) != 0)
        die_writing(path);
}

void scratch_write(const char *path, const char *text)
{
    scratch_write_bytes(path, text, strlen(text));
}

void scratch_copy(const char *path, const char *original)
{
    FILE *from = fopen(original, "re");
    if (!from)
        return;
    FILE *to = create_file(path);
    char bytes[BUFSIZ];
    while (!feof(from) && !ferror(from)) {
        size_t count = fread(bytes, 1, sizeof bytes, from);
        if (fwrite(bytes, 1, count, to) != count)
            die_writing(path);
    }
    fclose(from);
    if (fclose(to) != 0)
        die_writing(path);
}

bool make_folders(Arena *arena, const char *path)
{
    const char *parent = path_folder(arena, path);
    return path_is_directory(path) || (!equal(parent, path) && make_folders(arena, parent) &&
                                       (mkdir(path, S_IRWXU) == 0 || path_is_directory(path)));
}

void scratch_link(Arena *arena, const char *path, const char *target)
{
    unlink(path);
    if (!make_folders(arena, path_folder(arena, path)) || symlink(target, path) != 0)
        die_writing(path);
}

void scratch_remove(void)
{
    if (!*scratch.root)
        return;
    close(scratch.lifeline);
    waitpid(scratch.remover, NULL, 0);
    *scratch.root = '\0';
}
