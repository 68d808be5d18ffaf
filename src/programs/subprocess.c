#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "remguard/programs/process.h"

enum { READ_SIZE = 64 << 10, MOST_ERROR_BYTES = 64 << 10, MOST_LEFTOVER_READS = 32 };
/* Nothing wakes a poll when a program ends while something that it started holds its pipes. */
#define EXIT_CHECK_INTERVAL (SECOND / 5)
#define EXIT_IMMINENT INT64_C(1)
#define PROMPT_DELAY (SECOND / 2)

static void close_pipe(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

bool subprocess_start(Subprocess *subprocess, const Words *argv, const SubprocessOptions *options)
{
    const char **terminated = xcalloc(argv->count + 1, sizeof *terminated);
    memcpy(terminated, argv->items, argv->count * sizeof *terminated);
    int output[2], errors[2], given[2] = {-1, -1};
    bool has_input = options->input && *options->input;
    if (has_input) {
        open_pipe(given);
        fcntl(given[1], F_SETFL, O_NONBLOCK);
    } else {
        given[0] = open("/dev/null", O_RDONLY | O_CLOEXEC);
    }
    open_pipe(output);
    open_pipe(errors);
    fcntl(output[0], F_SETFL, O_NONBLOCK);
    fcntl(errors[0], F_SETFL, O_NONBLOCK);
    /* A login plugin may need the terminal; any other input belongs to our caller. */
    int input = !has_input && !options->background && isatty(STDIN_FILENO) ? STDIN_FILENO : given[0];
    pid_t pid = process_start(&(Launch){.argv = terminated,
                                        .descriptors = {input, output[1], errors[1]},
                                        .pipe = options->pipe,
                                        .environment = options->environment,
                                        .own_group = options->background,
                                        .orphan_signal = SIGKILL});
    int failure = errno;
    free(terminated);
    close(given[0]);
    close(output[1]);
    close(errors[1]);
    *subprocess = (Subprocess){.pid = GREATER(pid, 0),
                               .pipes = {output[0], errors[0]},
                               .input_pipe = given[1],
                               .silence_limit = options->silence_limit,
                               .started = clock_elapsed(),
                               .last_heard = clock_elapsed(),
                               .show_prompt = options->show_prompt,
                               .background = options->background};
    if (pid < 0) {
        close_pipe(&subprocess->pipes[0]);
        close_pipe(&subprocess->pipes[1]);
        close_pipe(&subprocess->input_pipe);
        subprocess->status = -1;
        buffer_format(&subprocess->errors, "cannot run %s: %s", argv->items[0], strerror(failure));
    } else if (has_input) {
        buffer_add(&subprocess->input, options->input, strlen(options->input));
    }
    errno = failure;
    return pid > 0;
}

/* Returns whether any bytes came. */
static bool read_pipe(Subprocess *subprocess, size_t which)
{
    Buffer *buffer = which == 0 ? &subprocess->output : &subprocess->errors;
    ssize_t got = read(subprocess->pipes[which], buffer_room(buffer, READ_SIZE), READ_SIZE);
    if (got == 0 || (got < 0 && errno != EINTR && errno != EAGAIN))
        close_pipe(&subprocess->pipes[which]);
    buffer_commit(buffer, got > 0 && (which == 0 || buffer->length < MOST_ERROR_BYTES) ? (size_t)got : 0);
    subprocess->last_heard = clock_elapsed();
    return got > 0;
}

static void write_input(Subprocess *subprocess)
{
    Buffer *input = &subprocess->input;
    ssize_t written = write(subprocess->input_pipe, input->data, input->length);
    if (written >= 0 || (errno != EINTR && errno != EAGAIN))
        buffer_drop_front(input, written >= 0 ? (size_t)written : input->length);
    if (!input->length)
        close_pipe(&subprocess->input_pipe);
}

/* The end is the program's own, and not that of its pipes, which a helper that it left behind may hold. */
static void notice_end(Subprocess *subprocess, int wait_flags)
{
    int status = 0;
    pid_t ended = 0;
    while ((ended = waitpid(subprocess->pid, &status, wait_flags)) < 0 && errno == EINTR)
        continue;
    if (!ended)
        return;
    subprocess->status = process_exit_status(status);
    subprocess->pid = 0;
    subprocess->ended = clock_elapsed();
    close_pipe(&subprocess->input_pipe);
    for (size_t which = 0; which < 2; which++) {
        for (int reads = 0; reads < MOST_LEFTOVER_READS && subprocess->pipes[which] >= 0; reads++)
            if (!read_pipe(subprocess, which))
                break;
        close_pipe(&subprocess->pipes[which]);
    }
}

static void stop(Subprocess *subprocess)
{
    kill(subprocess->background ? -subprocess->pid : subprocess->pid, SIGKILL);
    notice_end(subprocess, 0);
}

static void show_new_prompt(Subprocess *subprocess)
{
    if (!subprocess->pid || !subprocess->show_prompt ||
        subprocess->prompt_shown >= subprocess->errors.length ||
        clock_elapsed() - subprocess->last_heard < PROMPT_DELAY)
        return;
    subprocess->show_prompt(subprocess->errors.data + subprocess->prompt_shown);
    subprocess->prompt_shown = subprocess->errors.length;
}

void subprocesses_poll(Subprocess *const *subprocesses, size_t count, int wake, Duration wait)
{
    struct pollfd *polled = xcalloc(3 * count + 1, sizeof *polled), *inputs = polled + 2 * count + 1;
    for (size_t i = 0; i < 2 * count; i++) {
        const Subprocess *subprocess = subprocesses[i / 2];
        polled[i] = (struct pollfd){subprocess->pid ? subprocess->pipes[i % 2] : -1, POLLIN, 0};
        if (subprocess->pid && subprocess->pipes[0] < 0 && clock_elapsed() - subprocess->last_heard < SECOND)
            wait = LESSER(wait, EXIT_IMMINENT);
    }
    polled[2 * count] = (struct pollfd){wake, POLLIN, 0};
    for (size_t i = 0; i < count; i++)
        inputs[i] = (struct pollfd){subprocesses[i]->pid ? subprocesses[i]->input_pipe : -1, POLLOUT, 0};
    poll(polled, (nfds_t)(3 * count + 1), (int)LESSER(wait, EXIT_CHECK_INTERVAL));
    for (size_t i = 0; i < 2 * count; i++)
        if (polled[i].revents)
            read_pipe(subprocesses[i / 2], i % 2);
    for (size_t i = 0; i < count; i++) {
        Subprocess *subprocess = subprocesses[i];
        if (inputs[i].revents)
            write_input(subprocess);
        if (subprocess->pid && (!polled[2 * i].revents || subprocess->pipes[0] < 0))
            notice_end(subprocess, WNOHANG);
        show_new_prompt(subprocess);
        if (subprocess->pid && subprocess->silence_limit &&
            clock_elapsed() - subprocess->last_heard > subprocess->silence_limit) {
            subprocess->timed_out = true;
            stop(subprocess);
        }
    }
    free(polled);
}

void subprocess_free(Subprocess *subprocess)
{
    if (subprocess->pid)
        stop(subprocess);
    buffer_free(&subprocess->input);
    buffer_free(&subprocess->output);
    buffer_free(&subprocess->errors);
    *subprocess = (Subprocess){0};
}
