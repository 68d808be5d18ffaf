/* What a hook's commands delete. */
#include <ctype.h>

#include "remguard/base/path.h"
#include "script.h"

/* Scripts inside scripts, as with sh -c. Each level reads its text once more. */
enum { SCRIPT_DEPTH_LIMIT = 4, LONGEST_VARIABLE = 256 };
/* The output of `kubectl get` may pass through a few filters on its way to a delete or a variable. */
enum { LONGEST_PIPELINE = 5 };

/* These delete nothing that their arguments don't name. */
static const char plain_programs[] =
    "echo sleep true false exit set test [ [[ fi done } for read export local return "
    "break continue cat grep cut tr sort uniq head tail wc jq date seq base64";
static const char filters[] = "grep egrep awk sed jq yq head tail if case test [ [[";
static const char shells[] = "sh bash ash dash ksh zsh";
static const char leading_words[] = "if then elif else while until do ! { exec time timeout xargs";

static void scan_script(Scan *scan, const char *script, int depth);

const char *just_listed(const Scan *scan)
{
    return scan->listed && scan->commands_since_listed <= LONGEST_PIPELINE ? scan->listed : "$()";
}

static void set_variable(Scan *scan, const char *name, const char *value)
{
    const char *before = map_get(&scan->variables, name);
    scan->has_unsteady_variables |= before && !equal(before, value);
    map_put(&scan->variables, name, arena_slice(&scan->arena, value, strnlen(value, LONGEST_VARIABLE)));
}

const char *expanded(Scan *scan, const char *word)
{
    if (*word != '$')
        return word;
    if (equal(word, "$()"))
        return just_listed(scan);
    const char *name = word + 1 + (word[1] == '{');
    size_t length = strcspn(name, "}:/");
    const char *value = map_get(&scan->variables, arena_slice(&scan->arena, name, length));
    return value && *value && *value != '$' ? value : word;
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
    else
        scan->deleted |= LOSS_UNREAD;
}

static bool scan_assignment(Scan *scan, const char *word)
{
    size_t length = strspn(word, ALPHANUMERIC "_");
    if (length && word[length] == '=')
        set_variable(scan, arena_slice(&scan->arena, word, length), expanded(scan, word + length + 1));
    return length && word[length] == '=';
}

static void scan_loop(Scan *scan, const Words *words, size_t name)
{
    SCOPED_BUFFER values = {0};
    for (size_t i = name + 2; i < words->count; i++)
        buffer_format(&values, "%s,", expanded(scan, words->items[i]));
    if (name < words->count)
        set_variable(scan, words->items[name], buffer_text(&values));
}

/* The program behind a word, which may be a path, a variable or one of the script's functions. */
static const char *program_of(Scan *scan, const char *word)
{
    const char *wrapped = map_get(&scan->wrappers, word), *value = expanded(scan, word);
    const char *program = path_base(arena_slice(&scan->arena, value, strcspn(value, " ")));
    if (wrapped)
        return wrapped;
    if (is_one_of(program, "kubectl oc k flux") && (*word == '$' || !strchr(word, ' ')))
        return "kubectl";
    if (*value == '$' && strcasestr(value, "kubectl"))
        return "kubectl";
    return is_one_of(word, "printf : log logger") ? "echo" : path_base(word);
}

/* A variable may hold kubectl with some of its arguments. */
static ShellCommand arguments_of(Scan *scan, const ShellCommand *command, size_t program)
{
    ShellCommand whole = {words_split(&scan->arena, expanded(scan, command->words.items[program]), " "),
                          command->document};
    for (size_t i = program + 1; i < command->words.count; i++)
        PUSH_IN(&scan->arena, whole.words, command->words.items[i]);
    return whole;
}

/* Returns false for a word that may be a wrapper, such as xargs, timeout or a script's own retry. */
static bool scan_program(Scan *scan, const ShellCommand *command, size_t at, int depth)
{
    const Words *words = &command->words;
    const char *program = program_of(scan, words->items[at]);
    const char *next = at + 1 < words->count ? words->items[at + 1] : "";
    if (scan->function && is_one_of(program, "kubectl echo") &&
        (words_contain(words, "$@") || words_contain(words, "$*")))
        if (!map_get(&scan->wrappers, scan->function) || equal(program, "kubectl"))
            map_put(&scan->wrappers, scan->function, (void *)program);
    if (equal(program, "kubectl")) {
        ShellCommand whole = arguments_of(scan, command, at);
        scan_kubectl(scan, &whole, 1);
    } else if (equal(program, "helm")) {
        scan_helm(scan, words, at + 1);
    } else if (is_one_of(program, shells)) {
        scan_shell(scan, command, at + 1, depth);
    } else if (equal(program, "for")) {
        scan_loop(scan, words, at + 1);
    } else if (equal(program, "read")) {
        set_variable(scan, LAST(*words), just_listed(scan));
    } else if (is_one_of(program, "eval trap") && strchr(expanded(scan, next), ' ')) {
        scan_script(scan, expanded(scan, next), depth + 1);
    } else {
        return equal(program, "echo");
    }
    return true;
}

static bool runs_a_known_program(Scan *scan, const Words *words)
{
    EACH (word, *words) {
        bool is_assignment = (*word)[strcspn(*word, "= /")] == '=';
        if (is_assignment || is_one_of(*word, leading_words) || **word == '-' ||
            isdigit((unsigned char)**word) || equal(*word, "{}"))
            continue;
        const char *program = program_of(scan, *word);
        return is_one_of(program, plain_programs) || is_one_of(program, shells) ||
               (equal(program, "kubectl") && !equal(path_base(*word), "flux"));
    }
    return true;
}

static void scan_command(Scan *scan, const ShellCommand *command, int depth)
{
    if (!runs_a_known_program(scan, &command->words))
        scan->deleted |= LOSS_UNREAD;
    scan->commands_since_listed++;
    scan->filters_listed |= ANY(word, command->words, is_one_of(*word, filters));
    /* xargs may put what it reads in the place of any word, and only {} shows where. */
    for (size_t i = 1; i + 1 < command->words.count && words_contain(&command->words, "xargs"); i++)
        scan->changes_what_is_selected |= after(command->words.items[i], "-I") &&
                                          !equal(command->words.items[i], "-I{}") &&
                                          !equal(command->words.items[i + 1], "{}");
    scan->has_unsteady_variables |=
        command->words.count && is_one_of(command->words.items[0], ". source eval");
    for (size_t i = 0; i < command->words.count; i++) {
        /* A function that runs its arguments prints them at most besides. */
        if (scan->function && equal(command->words.items[i], "$@"))
            map_put(&scan->wrappers, scan->function, "wrapper");
        if (!scan_assignment(scan, command->words.items[i]) && scan_program(scan, command, i, depth))
            return;
    }
}

static void scan_script(Scan *scan, const char *script, int depth)
{
    ShellCommands commands =
        depth < SCRIPT_DEPTH_LIMIT ? shell_commands(&scan->arena, script) : (ShellCommands){0};
    if (depth >= SCRIPT_DEPTH_LIMIT)
        scan->deleted |= LOSS_UNREAD;
    EACH (command, commands) {
        /* The lexer takes "name() {" apart at the brackets. */
        if (equal(command->words.items[0], "{") && command > commands.items)
            scan->function = command[-1].words.items[command[-1].words.count - 1];
        else if (equal(command->words.items[0], "}"))
            scan->function = NULL;
        scan_command(scan, command, depth);
    }
}

static void finish(Scan *scan, Deleted *deleted)
{
    deleted->kinds |= scan->deleted;
    EACH (target, scan->targets) {
        bool is_guess = target->has_variable && scan->has_unsteady_variables;
        target->is_filtered |= is_guess;
        target->may_be_more |= is_guess || scan->changes_what_is_selected;
    }
    PUSH_ALL_IN(scan->kept, deleted->targets, scan->targets);
    map_free(&scan->variables);
    map_free(&scan->wrappers);
    map_free(&scan->listed_types);
    arena_free(&scan->arena);
}

void script_deletes(Arena *arena, const ResourceTable *added, const char *script, Deleted *deleted)
{
    Scan scan = {.kept = arena, .resources = added};
    scan_script(&scan, script, 0);
    finish(&scan, deleted);
}

/* Without a command, a container's arguments are no program, and only its image's name hints at one. */
static void scan_entry_point(Scan *scan, const ShellCommand *command, const char *image)
{
    bool is_kubectl = strstr(image, "kubectl") != NULL;
    scan->deleted &= ~(LossKinds)LOSS_UNREAD;
    if (command->words.count && is_command_flag(command->words.items[0]))
        scan_shell(scan, command, 0, 0);
    else if (is_kubectl)
        scan_kubectl(scan, command, 0);
    scan->deleted |= is_kubectl ? 0 : LOSS_UNREAD;
}

void container_deletes(Arena *arena, const ResourceTable *added, const cJSON *container, Deleted *deleted)
{
    Scan scan = {.kept = arena, .resources = added};
    ShellCommand command = {0};
    EACH_CHILD (variable, tree_member(container, "env"))
        set_variable(&scan, tree_text(variable, "name"),
                     equal(tree_text(variable, "valueFrom.fieldRef.fieldPath"), "metadata.namespace")
                         ? OWN_NAMESPACE
                         : tree_text(variable, "value"));
    EACH_CHILD (word, tree_member(container, "command"))
        PUSH_IN(&scan.arena, command.words, tree_text(word, ""));
    bool runs_entry_point = command.words.count == 0;
    EACH_CHILD (word, tree_member(container, "args"))
        PUSH_IN(&scan.arena, command.words, tree_text(word, ""));
    scan_command(&scan, &command, 0);
    if (runs_entry_point)
        scan_entry_point(&scan, &command, tree_text(container, "image"));
    finish(&scan, deleted);
}
