/* The commands that only print what was built in. krew installs one file, so the binary carries the rest. */
#include "cli.h"
#include "remguard/base/embedded.h"

ExitStatus version_main(const Arguments *arguments)
{
    (void)arguments;
    printf("kubectl-remguard v%s\n", embedded_version);
    return EXIT_NOTHING_FOUND;
}

ExitStatus shim_main(const Arguments *arguments)
{
    (void)arguments;
    fputs(embedded_remediation_guard_sh, stdout);
    return EXIT_NOTHING_FOUND;
}

ExitStatus completion_main(const Arguments *arguments)
{
    static const struct {
        const char *name, *script;
    } scripts[] = {
        {"bash", embedded_kubectl_remguard_bash},
        {"zsh", embedded_kubectl_remguard_zsh},
        {"fish", embedded_kubectl_remguard_fish},
        {"kubectl", embedded_kubectl_complete_remguard},
    };
    EACH_ROW (row, scripts) {
        if (arguments->operands.count == 1 && equal(arguments->operands.items[0], row->name)) {
            fputs(row->script, stdout);
            return EXIT_NOTHING_FOUND;
        }
    }
    return REFUSE("completion takes one of %s", arguments->command->operands);
}
