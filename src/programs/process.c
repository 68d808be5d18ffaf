#include "remguard/programs/process.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#ifdef __linux__
#include <sys/prctl.h>
#endif

void open_pipe(int ends[2])
{
    if (pipe(ends) != 0)
        die(strerror(errno));
    fcntl(ends[0], F_SETFD, FD_CLOEXEC);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
}

static _Noreturn void become(const Launch *launch, const sigset_t *mask, int report)
{
#ifdef __linux__
    prctl(PR_SET_PDEATHSIG, launch->orphan_signal);
#endif
    if (launch->own_group)
        setpgid(0, 0);
    for (int target = 0; target < 3; target++)
        dup2(launch->descriptors[target], target);
    for (int end = 0; launch->pipe && end < 2; end++)
        fcntl(dup2(launch->pipe[end], 3 + end), F_SETFD, 0);
    EACH (variable, launch->environment)
        putenv((char *)*variable);
    for (int number = 1; number < NSIG; number++)
        if (signal(number, SIG_DFL) == SIG_IGN && number != SIGPIPE && number != SIGXFSZ)
            signal(number, SIG_IGN);
    sigprocmask(SIG_SETMASK, mask, NULL);
    execvp(launch->argv[0], (char *const *)launch->argv);
    int failure = errno;
    _exit(write(report, &failure, sizeof failure) < 0);
}

pid_t process_start(const Launch *launch)
{
    /* The pipe closes on exec, and carries errno if there is none. */
    int report[2];
    open_pipe(report);
    /* Our handlers must not run in the child. */
    sigset_t all, mask;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &mask);
    pid_t pid = fork();
    int failure = pid < 0 ? errno : 0;
    if (pid == 0)
        become(launch, &mask, report[1]);
    close(report[1]);
    if (pid > 0 && read(report[0], &failure, sizeof failure) > 0)
        waitpid(pid, NULL, 0);
    close(report[0]);
    sigprocmask(SIG_SETMASK, &mask, NULL);
    errno = failure;
    return failure ? -1 : pid;
}

int process_exit_status(int wait_status)
{
    return WIFSIGNALED(wait_status) ? 128 + WTERMSIG(wait_status) : WEXITSTATUS(wait_status);
}

const char *environment_or(const char *name, const char *otherwise)
{
    const char *value = getenv(name);
    return value && *value ? value : otherwise;
}
