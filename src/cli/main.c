#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

#include "cli.h"

ExitStatus refuse(const Error *error)
{
    return REFUSE("%s", error->text);
}

ExitStatus exit_status_for(Conclusion conclusion, const char *problem)
{
    if (conclusion == CONCLUSION_FOUND)
        return EXIT_FOUND;
    return conclusion == CONCLUSION_UNDECIDED || problem ? EXIT_CANNOT_JUDGE : EXIT_NOTHING_FOUND;
}

static ExitStatus dispatch(Arena *arena, const Words *words)
{
    if (words->count && equal(words->items[0], "__complete"))
        return complete_words(arena, &(Words){words->items + 1, words->count - 1, 0});
    Arguments arguments;
    Error error;
    bool understood = arguments_parse(&arguments, arena, words, &error);
    const Command *command = arguments.command;
    if (understood && command && !*command->operands && arguments.operands.count)
        understood = FAIL(&error, "%s takes no arguments", command->name);
    if (!understood)
        return REFUSE("%s; see kubectl remguard %s%s--help", error.text, command ? command->name : "",
                      command ? " " : "");
    bool asked = has_switch(&arguments, OPTION_HELP);
    if (command && !asked)
        return command->run(&arguments);
    print_help(&(Screen){asked ? stdout : stderr, false}, command);
    return asked ? EXIT_NOTHING_FOUND : EXIT_CANNOT_JUDGE;
}

/* Otherwise the next file that is opened would take a closed one's place, and get what is meant for it.
 * Writing the report to a closed standard output must still fail. */
static void occupy_standard_descriptors(void)
{
    for (int descriptor = STDIN_FILENO; descriptor <= STDERR_FILENO; descriptor++)
        if (fcntl(descriptor, F_GETFD) < 0)
            open("/dev/null", descriptor == STDERR_FILENO ? O_WRONLY : O_RDONLY);
}

int main(int argc, char **argv)
{
    occupy_standard_descriptors();
    /* A closed pipe or a full quota must come back as an error, to be reported. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    signal(SIGCHLD, SIG_DFL);
    /* Whole lines, since a watched command writes there too. */
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    tree_setup();
    SCOPED_ARENA arena = {0};
    ExitStatus status = dispatch(&arena, &(Words){(const char **)argv + 1, (size_t)argc - 1, 0});
    if (fflush(stdout) != 0 || ferror(stdout))
        return REFUSE("cannot write to standard output: %s", strerror(errno));
    return (int)status;
}
