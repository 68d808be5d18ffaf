/* Flags go anywhere and are written as in kubectl: -n a, -na, -n=a, --namespace a, --namespace=a, -Ao json.
 */
#include "cli.h"

typedef struct {
    Arguments *arguments;
    const Command *command; /* known from an earlier pass, since flags may come before it */
    const Words *words;
    size_t next;
    Error *error;
    bool ok;
} Parser;

#define COMPLAIN(parser, ...) ((parser)->ok = (parser)->ok && FAIL((parser)->error, __VA_ARGS__))

static bool is_choice(Arena *arena, const char *value, const char *choices)
{
    Words words = words_split(arena, choices, "|");
    return words_contain(&words, value);
}

static bool are_choices(Arena *arena, const char *value, const char *choices)
{
    Words words = words_split(arena, value, ",");
    return words.count && !ANY(word, words, !is_choice(arena, *word, choices));
}

static void store(Parser *parser, const Option *option, const char *value)
{
    Arguments *arguments = parser->arguments;
    Arena *arena = arguments->arena;
    const char *choices = or_else(option->value, "true|false");
    if (parser->command && !(option->commands & parser->command->bit))
        COMPLAIN(parser, "%s has no flag --%s", parser->command->name, option->name);
    else if ((!option->value || option->kind == VALUE_CHOICE || option->kind == VALUE_OPTIONAL_CHOICE) &&
             !is_choice(arena, value, choices))
        COMPLAIN(parser, "--%s takes %s, not \"%s\"", option->name, choices, value);
    else if (option->kind == VALUE_CHOICES && !are_choices(arena, value, choices))
        COMPLAIN(parser, "--%s takes %s, or several with commas, not \"%s\"", option->name, choices, value);
    else if (option->id == OPTION_CONNECTION)
        PUSH_FORMAT(arena, arguments->values[option->id], "--%s=%s", option->name, value);
    else if (!*value) /* most often a variable that was not set */
        COMPLAIN(parser, "--%s has an empty value", option->name);
    else
        PUSH_IN(arena, arguments->values[option->id], value);
}

/* `attached` is what follows the option in the same word, or NULL. */
static void take_option(Parser *parser, const Option *option, const char *attached)
{
    if (attached || !option->value) {
        store(parser, option, or_else(attached, "true"));
    } else if (option->kind == VALUE_OPTIONAL_CHOICE) {
        store(parser, option,
              arena_slice(parser->arguments->arena, option->value, strcspn(option->value, "|")));
    } else if (parser->next < parser->words->count) {
        store(parser, option, parser->words->items[parser->next++]);
    } else {
        parser->arguments->unfinished = option;
        COMPLAIN(parser, "--%s needs a value: %s", option->name, option->value);
    }
}

static void take_long(Parser *parser, const char *name)
{
    size_t length = strcspn(name, "=");
    const Option *option = length > 1 ? option_named(name, length, parser->command) : NULL;
    if (option)
        take_option(parser, option, name[length] ? name + length + 1 : NULL);
    else
        COMPLAIN(parser, "unknown flag --%.*s", (int)length, name);
}

static void take_letters(Parser *parser, const char *letters)
{
    for (; *letters; letters++) {
        const Option *option = option_named(letters, 1, parser->command);
        if (!option) {
            COMPLAIN(parser, "unknown flag -%c", *letters);
            return;
        }
        bool has_rest = letters[1] == '=' || (option->value && letters[1]);
        take_option(parser, option, has_rest ? letters + 1 + (letters[1] == '=') : NULL);
        if (has_rest)
            return;
    }
}

static void take_operand(Parser *parser, const char *word)
{
    Arguments *arguments = parser->arguments;
    if (arguments->command)
        PUSH_IN(arguments->arena, arguments->operands, word);
    else if (!(arguments->command = command_named(word)))
        COMPLAIN(parser, "unknown command \"%s\"", word);
}

static bool parse(Arguments *arguments, Arena *arena, const Words *words, const Command *command,
                  Error *error)
{
    *arguments = (Arguments){.arena = arena};
    Parser parser = {arguments, command, words, 0, error, true};
    while (parser.next < words->count) {
        const char *word = words->items[parser.next++];
        if (arguments->has_dashes && command && command->bit == WATCH)
            PUSH_IN(arena, arguments->after_dashes, word);
        else if (arguments->has_dashes || word[0] != '-' || !word[1])
            take_operand(&parser, word);
        else if (equal(word, "--"))
            arguments->has_dashes = true;
        else if (equal(word, "--version") && !arguments->command)
            take_operand(&parser, "version");
        else if (word[1] == '-')
            take_long(&parser, word + 2);
        else
            take_letters(&parser, word + 1);
    }
    return parser.ok;
}

bool arguments_parse(Arguments *arguments, Arena *arena, const Words *words, Error *error)
{
    parse(arguments, arena, words, NULL, error);
    return parse(arguments, arena, words, arguments->command, error);
}

bool arguments_add(Arguments *arguments, const Option *option, const char *value, Error *error)
{
    Parser parser = {.arguments = arguments, .command = arguments->command, .error = error, .ok = true};
    store(&parser, option, value);
    return parser.ok;
}

const char *argument(const Arguments *arguments, OptionId id)
{
    const Words *values = &arguments->values[id];
    return values->count ? LAST(*values) : NULL;
}

bool has_switch(const Arguments *arguments, OptionId id)
{
    const char *value = argument(arguments, id);
    return value && equal(value, "true");
}
