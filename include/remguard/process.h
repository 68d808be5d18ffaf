/* Other programs, started from an argv and never through a shell. */
#ifndef REMGUARD_PROCESS_H
#define REMGUARD_PROCESS_H

#include <sys/types.h>

#include "remguard/clock.h"
#include "remguard/input.h"

typedef struct {
    const char *const *argv;
    int descriptors[3]; /* what it gets as 0, 1 and 2 */
    bool own_group;
    int orphan_signal; /* sent to it if this process dies, on Linux */
} Launch;

/* Returns -1 and sets errno if it can't be run. */
pid_t process_start(const Launch *launch);
/* As a shell gives it: 128 plus the number of a fatal signal. */
int process_exit_status(int wait_status);
/* Both ends are closed on exec. */
void open_pipe(int ends[2]);

typedef struct {
    Words flags;            /* the user's connection flags */
    Duration silence_limit; /* how long a run may stay silent; 0 for ever */
    bool background;        /* keeps runs away from the terminal and its signals */
} Kubectl;

/* One run of kubectl. */
typedef struct {
    pid_t pid; /* 0 once it has ended */
    int pipes[2];
    Buffer output, errors;
    size_t errors_shown;
    Duration silence_limit, last_heard;
    int status;
    bool background, timed_out;
} Call;

bool call_start(Call *call, const Kubectl *kubectl, const Words *arguments, Error *error);
/* Reads what the calls have written, waiting up to `wait` for them or for `wake` (-1 for none). */
void calls_pump(Call *const *calls, size_t count, int wake, Duration wait);
void call_await(Call *call);
/* The objects in its output. */
bool call_read(const Call *call, const ObjectHandler *handler, Error *error);
/* Kills it if it still runs. */
void call_free(Call *call);
/* Whether kubectl failed with this reason from the API server, such as "Forbidden". */
bool call_was_refused(const Call *call, const char *reason);
/* Always false: `doing`, and then kubectl's own words. */
bool call_failure(const Call *call, const char *doing, Error *error);

#endif
