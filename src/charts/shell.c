#include "shell.h"

enum { SHELL_DEPTH_LIMIT = 16 };

typedef struct {
    Arena *arena;
    const char *next;
    ShellCommands commands;
    const char *delimiter; /* of a here-document that starts on the next line */
    size_t reader;         /* the command that gets it */
} Lexer;

static void read_commands(Lexer *lexer, char closer, int depth);

static bool read_substitution(Lexer *lexer, Buffer *word, char closer, int depth)
{
    bool dollar = after(lexer->next, "$(") != NULL;
    if (depth >= SHELL_DEPTH_LIMIT || !(dollar || (*lexer->next == '`' && closer != '`')))
        return false;
    lexer->next += dollar ? 2 : 1;
    read_commands(lexer, dollar ? ')' : '`', depth + 1);
    buffer_format(word, "$()");
    return true;
}

static void read_escape(Lexer *lexer, Buffer *word)
{
    lexer->next += after(lexer->next, "\\\r\n") ? 2 : 1;
    if (*lexer->next && *lexer->next != '\n')
        buffer_add(word, lexer->next, 1);
    lexer->next += *lexer->next != '\0';
}

static const char *read_word(Lexer *lexer, char closer, int depth)
{
    Buffer word = {0};
    char quote = '\0';
    while (*lexer->next && (quote || (!strchr(" \t\r\n;&|()<>", *lexer->next) && *lexer->next != closer))) {
        char c = *lexer->next;
        if (quote ? c == quote : c == '\'' || c == '"') {
            quote = (char)(quote ? '\0' : c);
            lexer->next++;
        } else if (quote != '\'' && c == '\\') {
            read_escape(lexer, &word);
        } else if (quote == '\'' || !read_substitution(lexer, &word, closer, depth)) {
            buffer_add(&word, lexer->next++, 1);
        }
    }
    return buffer_finish(&word, lexer->arena);
}

static void read_here_document(Lexer *lexer)
{
    const char *start = lexer->next, *end = start;
    while (*lexer->next) {
        const char *line = lexer->next + strspn(lexer->next, " \t"), *rest = after(line, lexer->delimiter);
        lexer->next = line + strcspn(line, "\n");
        lexer->next += *lexer->next == '\n';
        if (rest && strchr("\r\n", *rest))
            break;
        end = lexer->next;
    }
    if (lexer->reader < lexer->commands.count)
        lexer->commands.items[lexer->reader].document =
            arena_slice(lexer->arena, start, (size_t)(end - start));
    lexer->delimiter = NULL;
}

static void read_redirection(Lexer *lexer, Words *words, char closer, int depth)
{
    bool here_document = after(lexer->next, "<<") && !after(lexer->next, "<<<");
    /* The 2 of 2>/dev/null is no argument. */
    if (words->count && is_one_of(LAST(*words), "1 2"))
        words->count--;
    lexer->next += strspn(lexer->next, "<>&-");
    lexer->next += strspn(lexer->next, " \t");
    const char *target = read_word(lexer, closer, depth);
    if (here_document) {
        lexer->delimiter = target;
        lexer->reader = lexer->commands.count;
    }
}

static void end_command(Lexer *lexer, Words *words)
{
    if (words->count)
        PUSH_IN(lexer->arena, lexer->commands, (ShellCommand){*words, NULL});
    *words = (Words){0};
}

static void read_commands(Lexer *lexer, char closer, int depth)
{
    Words words = {0};
    size_t subshells = 0;
    for (char c; (c = *lexer->next) && (c != closer || subshells);) {
        if (strchr(" \t\r", c)) {
            lexer->next++;
        } else if (after(lexer->next, "\\\n") || after(lexer->next, "\\\r\n")) {
            lexer->next = strchr(lexer->next, '\n') + 1;
        } else if (c == '#') {
            lexer->next += strcspn(lexer->next, "\n");
        } else if (c == '<' || c == '>') {
            read_redirection(lexer, &words, closer, depth);
        } else if (strchr("\n;&|()", c) || c == closer) {
            end_command(lexer, &words);
            subshells += c == '(';
            subshells -= c == ')' && subshells;
            lexer->next++;
            if (c == '\n' && lexer->delimiter)
                read_here_document(lexer);
        } else {
            PUSH_IN(lexer->arena, words, read_word(lexer, closer, depth));
        }
    }
    end_command(lexer, &words);
    lexer->next += *lexer->next != '\0';
}

ShellCommands shell_commands(Arena *arena, const char *script)
{
    Lexer lexer = {.arena = arena, .next = script};
    read_commands(&lexer, '\0', 0);
    return lexer.commands;
}
