/* The command that `watch` runs, and the signals that are meant for it or that end the watch. */
#pragma once

#include "remguard/programs/process.h"

typedef struct {
    pid_t pid; /* 0 while none runs */
    bool own_group;
    int status;
    int wake; /* readable when a signal has come */
    unsigned interrupts;
} Child;

void child_catch_signals(Child *child);
/* A command that can't be run gets the status that a shell would give it. */
void child_start(Child *child, Arena *arena, const Words *command);
/* Passes on the signals that have come, and notices the command's end. */
void child_poll(Child *child);
/* Asks it to end, and kills it if it takes too long. */
void child_stop(Child *child);
