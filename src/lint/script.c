/* What a hook's commands delete. */
#include <ctype.h>

#include "remguard/chart.h"
#include "shell.h"

/* Scripts inside scripts, as with sh -c. Each level reads its text once more. */
enum { SCRIPT_DEPTH_LIMIT = 4, LONGEST_VARIABLE = 256 };

static const char flags_with_values[] =
    "-n --namespace -l --selector --field-selector -o --output -f --filename -k --kustomize --raw --timeout "
    "--grace-period --context --kube-context --kubeconfig --cluster --user -s --server --token --as "
    "--as-group "
    "--as-uid --request-timeout --cache-dir --certificate-authority --client-certificate --client-key "
    "--tls-server-name -v --v --template --sort-by --chunk-size";

typedef struct {
    Arena memory;
    Map variables;    /* name to value; a loop's values are joined by commas */
    LossKinds listed; /* by the latest `kubectl get`, whose output the next delete probably takes */
    bool has_listed;
    LossKinds deleted;
} Scan;

static void scan_script(Scan *scan, const char *script, int depth);

static void set_variable(Scan *scan, const char *name, const char *value)
{
    map_put(&scan->variables, name, arena_slice(&scan->memory, value, strnlen(value, LONGEST_VARIABLE)));
}

/* A word that is one known variable becomes its value. */
static const char *expanded(Scan *scan, const char *word)
{
    if (*word != '$')
        return word;
    const char *name = word + 1 + (word[1] == '{');
    size_t length = strcspn(name, "}:/");
    const char *value = map_get(&scan->variables, arena_slice(&scan->memory, name, length));
    return value && *value && *value != '$' ? value : word;
}

static const char *program_name(const char *word)
{
    const char *slash = strrchr(word, '/');
    return slash ? slash + 1 : word;
}

static Words positional_arguments(Scan *scan, const Words *words, size_t first, bool *dry_run)
{
    Words positional = {0};
    for (size_t i = first; i < words->count; i++) {
        const char *word = expanded(scan, words->items[i]);
        *dry_run |= after(word, "--dry-run") && !equal(word, "--dry-run=none");
        /* Before the verb, an unknown variable can only hold flags. */
        if (*word == '-' || (*word == '$' && !positional.count))
            i += is_one_of(word, flags_with_values);
        else
            PUSH_IN(&scan->memory, positional, word);
    }
    return positional;
}

/* "pvc,secret NAME..." or "pvc/a secret/b", after the verb. */
static LossKinds named_kinds(Scan *scan, const Words *positional)
{
    LossKinds kinds = positional->count > 1 ? 0 : LOSS_UNCLEAR;
    for (size_t i = 1; i < positional->count && (i == 1 || strchr(positional->items[i], '/')); i++) {
        Words types = words_split(&scan->memory, positional->items[i], ", ");
        EACH (type, types)
            kinds |= loss_of_resource(arena_slice(&scan->memory, *type, strcspn(*type, "/")));
    }
    return kinds;
}

static LossKinds kinds_in_manifest(Scan *scan, const char *manifest)
{
    LossKinds kinds = 0;
    Words words = words_split(&scan->memory, manifest, " \t\r\n");
    for (size_t i = 1; i < words.count; i++)
        if (equal(words.items[i - 1], "kind:"))
            kinds |= loss_of_resource(words.items[i]);
    return kinds;
}

static void scan_kubectl(Scan *scan, const ShellCommand *command, size_t first)
{
    bool dry_run = false;
    Words positional = positional_arguments(scan, &command->words, first, &dry_run);
    const char *verb = positional.count ? positional.items[0] : "";
    if (equal(verb, "get")) {
        scan->listed = named_kinds(scan, &positional);
        scan->has_listed = true;
    } else if (equal(verb, "delete") && !dry_run) {
        LossKinds kinds =
            command->document ? kinds_in_manifest(scan, command->document) : named_kinds(scan, &positional);
        scan->deleted |= kinds == LOSS_UNCLEAR && scan->has_listed ? scan->listed : kinds;
    }
}

static void scan_helm(Scan *scan, const Words *words, size_t first)
{
    bool dry_run = false;
    Words positional = positional_arguments(scan, words, first, &dry_run);
    if (positional.count && !dry_run && is_one_of(positional.items[0], "uninstall delete del un"))
        scan->deleted |= LOSS_RELEASES;
}

static bool is_command_flag(const char *word)
{
    return word[0] == '-' && word[1] != '-' && strchr(word, 'c');
}

/* The script of `sh -c SCRIPT`, whatever flags stand around the -c. */
static void scan_shell(Scan *scan, const ShellCommand *command, size_t first, int depth)
{
    bool has_script = false;
    for (size_t i = first; i < command->words.count; i++) {
        const char *word = command->words.items[i];
        if (has_script && *word != '-' && !equal(word, "pipefail")) {
            scan_script(scan, expanded(scan, word), depth + 1);
            return;
        }
        has_script |= is_command_flag(word);
    }
    if (command->document)
        scan_script(scan, command->document, depth + 1);
}

static bool scan_assignment(Scan *scan, const char *word)
{
    size_t length = 0;
    while (isalnum((unsigned char)word[length]) || word[length] == '_')
        length++;
    if (length && word[length] == '=')
        set_variable(scan, arena_slice(&scan->memory, word, length), word + length + 1);
    return length && word[length] == '=';
}

static void scan_loop(Scan *scan, const Words *words, size_t name)
{
    Buffer values = {0};
    for (size_t i = name + 2; i < words->count; i++)
        buffer_format(&values, "%s,", expanded(scan, words->items[i]));
    if (name < words->count)
        set_variable(scan, words->items[name], buffer_text(&values));
    buffer_free(&values);
}

static bool is_kubectl(Scan *scan, const char *word)
{
    const char *value = expanded(scan, word);
    const char *program = program_name(arena_slice(&scan->memory, value, strcspn(value, " ")));
    return is_one_of(program, "kubectl oc k") || (*value == '$' && strcasestr(value, "kubectl"));
}

/* The program may stand behind any wrapper, such as xargs, timeout or a script's own retry. */
static void scan_command(Scan *scan, const ShellCommand *command, int depth)
{
    const Words *words = &command->words;
    for (size_t i = 0; i < words->count; i++) {
        const char *word = words->items[i], *program = program_name(word);
        if (scan_assignment(scan, word))
            continue;
        if (is_kubectl(scan, word) || equal(program, "flux"))
            scan_kubectl(scan, command, i + 1);
        else if (equal(program, "helm"))
            scan_helm(scan, words, i + 1);
        else if (is_one_of(program, "sh bash ash dash ksh zsh"))
            scan_shell(scan, command, i + 1, depth);
        else if (equal(word, "for"))
            scan_loop(scan, words, i + 1);
        else if (is_one_of(word, "eval trap") && i + 1 < words->count &&
                 strchr(expanded(scan, words->items[i + 1]), ' '))
            scan_script(scan, expanded(scan, words->items[i + 1]), depth + 1);
        else if (!is_one_of(program, "echo printf : log logger"))
            continue;
        return;
    }
}

static void scan_script(Scan *scan, const char *script, int depth)
{
    ShellCommands commands =
        depth < SCRIPT_DEPTH_LIMIT ? shell_commands(&scan->memory, script) : (ShellCommands){0};
    EACH (command, commands)
        scan_command(scan, command, depth);
}

static LossKinds finish(Scan *scan)
{
    map_free(&scan->variables);
    arena_free(&scan->memory);
    return scan->deleted;
}

LossKinds script_deletes(const char *script)
{
    Scan scan = {0};
    scan_script(&scan, script, 0);
    return finish(&scan);
}

LossKinds container_deletes(const cJSON *container)
{
    Scan scan = {0};
    ShellCommand command = {0};
    EACH_CHILD (variable, tree_member(container, "env"))
        set_variable(&scan, tree_text(variable, "name"), tree_text(variable, "value"));
    EACH_CHILD (word, tree_member(container, "command"))
        PUSH_IN(&scan.memory, command.words, tree_text(word, ""));
    bool runs_entry_point = command.words.count == 0;
    EACH_CHILD (word, tree_member(container, "args"))
        PUSH_IN(&scan.memory, command.words, tree_text(word, ""));
    scan_command(&scan, &command, 0);
    if (runs_entry_point && command.words.count && is_command_flag(command.words.items[0]))
        scan_shell(&scan, &command, 0, 0);
    else if (runs_entry_point && strstr(tree_text(container, "image"), "kubectl"))
        scan_kubectl(&scan, &command, 0);
    return finish(&scan);
}
