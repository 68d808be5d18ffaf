/* Other programs, started from an argv and never through a shell. */
#pragma once

#include <sys/types.h>

#include "remguard/base/clock.h"
#include "remguard/input/input.h"

typedef struct {
    const char *const *argv;
    int descriptors[3]; /* the program gets them as 0, 1 and 2 */
    const int *pipe;    /* optional: two ends that the program gets as 3 and 4 */
    Words environment;  /* NAME=VALUE, beside ours */
    bool own_group;
    int orphan_signal; /* sent to the program if this process dies, on Linux */
} Launch;

/* Returns -1 and sets errno if the program can't be run. */
pid_t process_start(const Launch *launch);
/* As a shell gives it: 128 plus the number of a fatal signal. */
int process_exit_status(int wait_status);
/* A variable of our own environment, unless it is unset or empty. */
const char *environment_or(const char *name, const char *otherwise);
/* Both ends are closed on exec. */
void open_pipe(int ends[2]);

typedef struct {
    Words environment;
    Duration silence_limit; /* how long it may stay silent; 0 for ever */
    bool background;        /* keeps it away from the terminal and its signals */
    const int *pipe;        /* as in Launch */
    const char *input;      /* optional: what it reads, which is copied */
    /* Optional. Gets what the program says on standard error before it goes quiet: a request to log in. */
    void (*show_prompt)(const char *said);
} SubprocessOptions;

/* One run of a program whose output is collected. A zeroed Subprocess has ended. */
typedef struct {
    pid_t pid; /* 0 once it has ended */
    int pipes[2];
    int input_pipe; /* open only while `input` has more */
    Buffer input, output, errors;
    Duration silence_limit, started, last_heard, ended;
    void (*show_prompt)(const char *said);
    size_t prompt_shown; /* in bytes of `errors` */
    int status;
    bool background, timed_out;
} Subprocess;

/* Returns false and sets errno if the program can't be run. The run then has the status -1, and says why on
 * its standard error. */
bool subprocess_start(Subprocess *subprocess, const Words *argv, const SubprocessOptions *options);
/* Reads what the programs have written, waiting up to `wait` for output or for `wake` (-1 for none). */
void subprocesses_poll(Subprocess *const *subprocesses, size_t count, int wake, Duration wait);
/* Kills the program if it still runs. */
void subprocess_free(Subprocess *subprocess);
