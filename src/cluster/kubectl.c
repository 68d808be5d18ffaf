/* The one place that runs kubectl. */
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "remguard/process.h"

enum { READ_SIZE = 64 << 10, MOST_ERROR_BYTES = 64 << 10 };
/* A run that says something and then waits is asking the user to log in. */
#define PROMPT_DELAY (2 * SECOND)

bool call_start(Call *call, const Kubectl *kubectl, const Words *arguments, Error *error)
{
    const char *given = getenv("KUBECTL_PATH"), *program = given && *given ? given : "kubectl";
    Words argv = {0};
    PUSH(argv, program);
    EACH (argument, *arguments)
        PUSH(argv, *argument);
    EACH (flag, kubectl->flags)
        PUSH(argv, *flag);
    PUSH(argv, NULL);

    int output[2], errors[2], nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    open_pipe(output);
    open_pipe(errors);
    /* A login plugin may need the terminal; any other input belongs to our caller. */
    int input = !kubectl->background && isatty(STDIN_FILENO) ? STDIN_FILENO : nothing;
    pid_t pid =
        process_start(&(Launch){argv.items, {input, output[1], errors[1]}, kubectl->background, SIGKILL});
    if (pid < 0)
        error_set(error, NULL, "cannot run %s: %s; install kubectl, or give files with -f", program,
                  strerror(errno));
    free(argv.items);
    close(nothing);
    close(output[1]);
    close(errors[1]);
    *call = (Call){.pid = GREATER(pid, 0),
                   .pipes = {output[0], errors[0]},
                   .silence_limit = kubectl->silence_limit,
                   .last_heard = clock_elapsed(),
                   .background = kubectl->background};
    if (pid < 0) {
        close(output[0]);
        close(errors[0]);
    }
    return pid > 0;
}

static void close_pipe(int *descriptor)
{
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

static void drain(Call *call, size_t which)
{
    Buffer *buffer = which == 0 ? &call->output : &call->errors;
    ssize_t got = read(call->pipes[which], buffer_room(buffer, READ_SIZE), READ_SIZE);
    if (got == 0 || (got < 0 && errno != EINTR))
        close_pipe(&call->pipes[which]);
    buffer_commit(buffer, got > 0 && (which == 0 || buffer->length < MOST_ERROR_BYTES) ? (size_t)got : 0);
    call->last_heard = clock_elapsed();
}

static void reap(Call *call)
{
    int status = 0;
    while (waitpid(call->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    call->status = process_exit_status(status);
    call->pid = 0;
    close_pipe(&call->pipes[0]);
    close_pipe(&call->pipes[1]);
}

static void stop(Call *call)
{
    kill(call->background ? -call->pid : call->pid, SIGKILL);
    reap(call);
}

static void show_prompt(Call *call)
{
    Arena arena = {0};
    Words lines = words_split(&arena, buffer_text(&call->errors) + call->errors_shown, "\r\n");
    EACH (line, lines)
        diagnose("kubectl says: %s", *line);
    call->errors_shown = call->errors.length;
    arena_free(&arena);
}

static void tend(Call *call)
{
    Duration silence = clock_elapsed() - call->last_heard;
    if (call->pipes[0] < 0 && call->pipes[1] < 0) {
        reap(call);
    } else if (call->silence_limit && silence > call->silence_limit) {
        call->timed_out = true;
        stop(call);
    } else if (!call->background && silence > PROMPT_DELAY && call->errors_shown < call->errors.length) {
        show_prompt(call);
    }
}

void calls_pump(Call *const *calls, size_t count, int wake, Duration wait)
{
    struct pollfd *polled = xcalloc(2 * count + 1, sizeof *polled);
    for (size_t i = 0; i < 2 * count; i++)
        polled[i] = (struct pollfd){calls[i / 2]->pid ? calls[i / 2]->pipes[i % 2] : -1, POLLIN, 0};
    polled[2 * count] = (struct pollfd){wake, POLLIN, 0};
    poll(polled, (nfds_t)(2 * count + 1), (int)wait);
    for (size_t i = 0; i < 2 * count; i++)
        if (polled[i].revents)
            drain(calls[i / 2], i % 2);
    for (size_t i = 0; i < count; i++)
        if (calls[i]->pid)
            tend(calls[i]);
    free(polled);
}

void call_await(Call *call)
{
    while (call->pid)
        calls_pump(&call, 1, -1, SECOND);
}

bool call_read(const Call *call, const ObjectHandler *handler, Error *error)
{
    return input_read_bytes("kubectl's output", buffer_text(&call->output), call->output.length, handler,
                            error);
}

void call_free(Call *call)
{
    if (call->pid)
        stop(call);
    buffer_free(&call->output);
    buffer_free(&call->errors);
    *call = (Call){0};
}

bool call_was_refused(const Call *call, const char *reason)
{
    char words[64];
    snprintf(words, sizeof words, "Error from server (%s)", reason);
    return call->status != 0 && strstr(buffer_text(&call->errors), words);
}

/* As in "E1225 11:20:07.000000 ...". */
static bool is_klog_line(const char *line)
{
    return strchr("IWE", *line) && strspn(line + 1, "0123456789") == 4;
}

bool call_failure(const Call *call, const char *doing, Error *error)
{
    if (call->timed_out)
        return FAIL(error, "cannot %s: timed out, with no answer for %s; --request-timeout changes the limit",
                    doing, duration_text(call->silence_limit).text);
    Arena arena = {0};
    Buffer said = {0};
    Words lines = words_split(&arena, buffer_text(&call->errors), "\r\n");
    EACH (line, lines)
        if (!after(*line, "Warning: ") &&
            (!is_klog_line(*line) || (!said.length && line + 1 == lines.items + lines.count)))
            buffer_format(&said, "%s%s", said.length ? " " : "", *line);
    if (!said.length)
        buffer_format(&said, "kubectl ended with status %d", call->status);
    error_set(error, NULL, "cannot %s: %s", doing, buffer_finish(&said, &arena));
    arena_free(&arena);
    return false;
}
