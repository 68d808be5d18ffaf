/* The man page, from the same tables as the help. The build saves it. */
#include "cli.h"
#include "remguard/base/embedded.h"

static void print_text(const char *request, const char *text)
{
    printf("%s\\&", request);
    for (; *text; text++) {
        if (*text == '\n')
            fputs("\n\\&", stdout);
        else if (*text == '-' || *text == '\\')
            fputs(*text == '-' ? "\\-" : "\\e", stdout);
        else
            putchar(*text);
    }
    putchar('\n');
}

static void print_entry(const char *term, const char *text)
{
    print_text(".TP\n\\fB", term);
    print_text("\\fR", text);
}

static void print_command(Arena *arena, const Command *command)
{
    printf(".SS %s\n", command->name);
    print_text("\\fB", arena_format(arena, "kubectl remguard %s%s%s", command->name,
                                    *command->operands ? " " : "", command->operands));
    print_text(".PP\n\\fR", arena_format(arena, "%s.%s%s", command->summary, *command->description ? " " : "",
                                         command->description));
    print_text(".PP\n.EX\n", command->examples);
    puts(".EE");
    EACH (option, options)
        if (option->commands & command->bit && option->id != OPTION_CONNECTION && option->id != OPTION_HELP)
            print_entry(option_usage(arena, option, command), option->help);
    for (int status = 0; status < EXIT_STATUS_COUNT; status++)
        if (command->statuses[status])
            print_entry(arena_format(arena, "Exit status %d", status), command->statuses[status]);
}

ExitStatus manual_main(const Arguments *arguments)
{
    Arena *arena = arguments->arena;
    printf(".TH KUBECTL-REMGUARD 1 \"\" \"kubectl-remguard %s\" \"User Commands\"\n", embedded_version);
    puts(".SH NAME\nkubectl-remguard \\- tell what Flux will delete, and what it has\n"
         ".SH SYNOPSIS\n.B kubectl remguard\nCOMMAND [FLAGS]");
    print_text(".SH DESCRIPTION\n", overview);
    print_text(".PP\n", selection_help);
    print_text(".PP\n", piping_help);
    puts(".SH COMMANDS");
    EACH (command, commands)
        if (command->summary)
            print_command(arena, command);
    Words connection = {0};
    EACH (option, options)
        if (option->id == OPTION_CONNECTION)
            PUSH_IN(arena, connection, option_usage(arena, option, NULL));
    print_text(".SH CONNECTION FLAGS\nThese are handed on to kubectl:\n.PP\n.EX\n",
               words_join(arena, &connection, "\n"));
    puts(".EE\n.SH LINT RULES");
    EACH (rule, lint_rules)
        print_entry(arena_format(arena, "%s (%s)", rule->id, severity_name(rule->severity)),
                    arena_format(arena, "%s. %s %s", rule->summary, rule->description, rule->help));
    puts(".SH ENVIRONMENT");
    print_entry("KUBECTL_PATH", "The kubectl to run, in place of the one on PATH.");
    print_entry("NO_COLOR", "Turns colour off, unless --color says otherwise.");
    print_entry("REMGUARD_QUIET", "1 silences the shim's advice about status lists.");
    puts(".SH SEE ALSO\n.BR kubectl (1)");
    return EXIT_NOTHING_FOUND;
}
