/* Enough of the shell's grammar to tell what a script runs from what it only prints. */
#pragma once

#include "remguard/base/text.h"

typedef struct {
    Words words;          /* unquoted; a substitution stands as "$()" */
    const char *document; /* its here-document, or NULL */
} ShellCommand;
typedef LIST_OF(ShellCommand) ShellCommands;

/* The simple commands in the order in which they run, those in substitutions too. */
ShellCommands shell_commands(Arena *arena, const char *script);
