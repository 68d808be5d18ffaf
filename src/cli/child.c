#include "child.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

/* For a suite's own clean-up. */
#define TIME_TO_END (30 * SECOND)
enum { FROM_TERMINAL = 0x80, NOT_EXECUTABLE = 126, NOT_FOUND = 127 };

static const int caught[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2, SIGCHLD};
static int signal_pipe[2];

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)context;
    int saved = errno;
    unsigned char byte =
        (unsigned char)(number | (info->si_pid == 0 && info->si_code != SI_USER ? FROM_TERMINAL : 0));
    if (write(signal_pipe[1], &byte, 1) < 0)
        errno = saved;
}

void child_catch_signals(Child *child)
{
    open_pipe(signal_pipe);
    fcntl(signal_pipe[0], F_SETFL, O_NONBLOCK);
    fcntl(signal_pipe[1], F_SETFL, O_NONBLOCK);
    child->wake = signal_pipe[0];
    struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_RESTART}, before;
    EACH_ROW (number, caught)
        if (sigaction(*number, &action, &before) == 0 && *number == SIGHUP && before.sa_handler == SIG_IGN)
            signal(SIGHUP, SIG_IGN); /* under nohup */
}

static bool has_a_terminal(void)
{
    int terminal = open("/dev/tty", O_RDONLY | O_CLOEXEC);
    return terminal >= 0 && close(terminal) == 0;
}

void child_start(Child *child, Arena *arena, const Words *command)
{
    Words argv = *command;
    argv.capacity = 0;
    PUSH_IN(arena, argv, NULL);
    /* On a terminal it shares our group, so that it can read there and job control works. Without one, a
     * group of its own lets a signal reach all that it started, and only once. */
    child->own_group = !has_a_terminal();
    pid_t pid = process_start(&(Launch){.argv = argv.items,
                                        .descriptors = {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO},
                                        .own_group = child->own_group,
                                        .orphan_signal = SIGTERM});
    if (pid < 0) {
        child->status = errno == ENOENT ? NOT_FOUND : NOT_EXECUTABLE;
        diagnose("cannot run %s: %s", argv.items[0], strerror(errno));
    }
    child->pid = GREATER(pid, 0);
}

static void send_signal(const Child *child, int number)
{
    kill(child->own_group ? -child->pid : child->pid, number);
}

void child_poll(Child *child)
{
    for (unsigned char byte; read(child->wake, &byte, 1) == 1;) {
        int number = byte & ~FROM_TERMINAL;
        if (number == SIGCHLD)
            continue;
        child->interrupts += number != SIGUSR1 && number != SIGUSR2;
        /* The terminal has sent it to the whole group already. */
        if (child->pid && !(byte & FROM_TERMINAL && number != SIGHUP))
            send_signal(child, number);
    }
    int status = 0;
    if (child->pid && waitpid(child->pid, &status, WNOHANG) == child->pid) {
        child->status = process_exit_status(status);
        child->pid = 0;
    }
}

void child_stop(Child *child)
{
    if (!child->pid)
        return;
    send_signal(child, SIGTERM);
    for (Duration end = clock_elapsed() + TIME_TO_END; child->pid; child_poll(child)) {
        if (clock_elapsed() > end)
            send_signal(child, SIGKILL);
        poll(&(struct pollfd){child->wake, POLLIN, 0}, 1, (int)SECOND);
    }
    /* It ended because we asked, which says nothing of the suite. */
    child->status = 0;
}
