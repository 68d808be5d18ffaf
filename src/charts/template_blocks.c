#include "template_blocks.h"

#include <ctype.h>

#include "chart_reader.h"

typedef struct {
    Arena *arena;
    Templates *templates;
    const ResourceTable *resources;
    const char *group, *kind;      /* the last of this document, or "" */
    size_t indent;                 /* of those two */
    bool names_claim;              /* the file does */
    HelmActions hooks;             /* that the file names */
    bool deletes;                  /* the file has the word */
    LIST_OF(TemplateBlock *) open; /* a block, and NULL for each condition in it that has not ended */
    TemplateBlock *block;
    bool is_in_data; /* by the last kind */
    bool is_in_name; /* the last line gives that of something with data */
} Parser;

bool text_asks_for_action(const char *text)
{
    return strstr(text, "IsUpgrade") || strstr(text, "IsInstall") || strstr(text, ".Release.Revision");
}

bool values_hold_data(const cJSON *values)
{
    const char *text = tree_text(values, "");
    return strstr(text, "PersistentVolumeClaim") || strstr(text, "whenDeleted: Delete") ||
           (equal(text, "Delete") && values->string && equal(values->string, "whenDeleted")) ||
           ANY_CHILD(child, values, values_hold_data(child));
}

/* Not as a part of pre-delete or hook-delete-policy. */
static bool has_deleting_word(const char *text)
{
    static const char *const words[] = {"delete", "uninstall"};
    EACH_ROW (wanted, words)
        for (const char *word = text; (word = strstr(word, *wanted)); word++)
            if ((word == text || word[-1] != '-') && !isalpha((unsigned char)word[strlen(*wanted)]))
                return true;
    return false;
}

static const char *value_in_line(Arena *arena, const char *rest)
{
    rest += strspn(rest, " \"'");
    return arena_slice(arena, rest, strcspn(rest, " \"'\r"));
}

static bool may_hold_data(const Parser *parser, const char *kind)
{
    Holding holding =
        holding_of(parser->resources, equal(parser->group, "core") ? "" : parser->group, kind, NULL);
    if (!*parser->group && !holding.kind)
        return *kind && loss_of_resource(parser->resources, kind) == LOSS_CUSTOM_RESOURCES;
    return holding.holds && holding.holds != HOLDS_CLAIMS && holding.holds != HOLDS_SECRET;
}

/* apiVersion and kind may come in either order. What is indented further is a reference to another object. */
static bool take_type(Parser *parser, const char *line)
{
    size_t indent = strspn(line, " ");
    const char *version = after(line + indent, "apiVersion:"), *kind = after(line + indent, "kind:");
    if (after(line, "---")) {
        parser->group = parser->kind = "";
        parser->indent = SIZE_MAX;
    }
    if ((!version && !kind) || indent > parser->indent)
        return false;
    if (indent < parser->indent)
        parser->group = parser->kind = "";
    parser->indent = indent;
    const char *value = value_in_line(parser->arena, kind ? kind : version);
    if (kind)
        parser->kind = value;
    else
        parser->group = !*value ? "" : strchr(value, '/') ? path_folder(parser->arena, value) : "core";
    parser->is_in_data =
        (kind ? !indent || *parser->group : *parser->kind) && may_hold_data(parser, parser->kind);
    return true;
}

static HelmActions actions_of_line(Parser *parser, const char *line)
{
    if (line[strspn(line, " ")] == '#')
        return 0;
    bool is_type = take_type(parser, line);
    bool names_data = strstr(line, "PersistentVolumeClaim") || strstr(line, "whenDeleted") ||
                      (is_type && parser->is_in_data) ||
                      (strstr(line, "helm.sh/resource-policy") &&
                       (*parser->kind ? parser->is_in_data : parser->names_claim));
    if (names_data)
        return AT_UNINSTALL | parser->hooks;
    bool makes_a_hook = strstr(line, "helm.sh/hook") && !strstr(line, "helm.sh/hook-");
    /* A delete hook may delete from a program. */
    if (makes_a_hook && !parser->deletes)
        return parser->hooks & AT_DELETE_HOOKS;
    return makes_a_hook || has_deleting_word(line) ? parser->hooks : 0;
}

static bool gives_name_of_data(const Parser *parser, const char *line)
{
    size_t indent = strspn(line, " ");
    const char *key = line + indent;
    return (parser->is_in_data || equal(parser->kind, "StatefulSet")) && indent <= parser->indent + 4 &&
           (after(key, "name:") || after(key, "namespace:") || after(key, "metadata: {"));
}

/* Returns the actions of its last line, which an action may complete. */
static HelmActions take_text(Parser *parser, const char *text, size_t length)
{
    enum { LONGEST_KEPT = 2000 };
    const char *start = text;
    HelmActions all = 0, last = 0;
    SCOPED_BUFFER line = {0};
    for (const char *end = text + length; text <= end; text += line.length + 1) {
        const char *line_end = memchr(text, '\n', (size_t)(end - text));
        buffer_drop_front(&line, line.length);
        buffer_add(&line, text, (size_t)((line_end ? line_end : end) - text));
        all |= last = actions_of_line(parser, buffer_text(&line));
        if (text != start)
            parser->is_in_name = gives_name_of_data(parser, buffer_text(&line));
    }
    if (all)
        PUSH_IN(parser->arena, parser->block->parts,
                (TemplatePart){PART_DATA, arena_slice(parser->arena, start, LESSER(length, LONGEST_KEPT)),
                               all, false});
    return last;
}

static void begin_block(Parser *parser, const char *file, const char *name)
{
    parser->block = ARENA_COPY(parser->arena, (TemplateBlock){.file = file, .name = name});
    PUSH_IN(parser->arena, parser->templates->blocks, parser->block);
    PUSH_IN(parser->arena, parser->open, parser->block);
}

static void take_end(Parser *parser)
{
    if (parser->open.count < 2)
        return;
    if (!parser->open.items[--parser->open.count])
        PUSH_IN(parser->arena, parser->block->parts, (TemplatePart){PART_END, "", 0, false});
    for (size_t i = 0; i < parser->open.count; i++)
        parser->block = parser->open.items[i] ? parser->open.items[i] : parser->block;
}

static void take_action(Parser *parser, const char *action, HelmActions of_line)
{
    enum { DEEPEST = 200 };
    Arena *arena = parser->arena;
    const char *word = arena_slice(arena, action, strspn(action, "abcdefghijklmnopqrstuvwxyz"));
    bool is_condition = is_one_of(word, "if with range block");
    if (equal(word, "end")) {
        take_end(parser);
    } else if (equal(word, "define") && parser->open.count < DEEPEST) {
        begin_block(parser, parser->block->file, value_in_line(arena, action + strlen(word)));
    } else if (!after(action, "/*")) {
        TemplatePart part = {equal(word, "else") ? PART_ELSE : PART_ACTION, action, of_line,
                             parser->is_in_name};
        if (is_condition && parser->open.count < DEEPEST) {
            part.type = PART_CONDITION;
            PUSH_IN(arena, parser->open, NULL);
        }
        PUSH_IN(arena, parser->block->parts, part);
    }
}

/* Its closing braces, which a string or a comment may hold too; or the end of the text. */
static const char *end_of_action(const char *next)
{
    for (char quote = 0; *next; next++) {
        if (!quote && after(next, "/*") && strstr(next, "*/"))
            next = strstr(next, "*/");
        else if (!quote && after(next, "}}"))
            break;
        else if (quote && quote != '`' && *next == '\\' && next[1])
            next++;
        else if (quote ? *next == quote : strchr("\"`'", *next) != NULL)
            quote = (char)(quote ? 0 : *next);
    }
    return next;
}

uint64_t template_digest(const Templates *templates, const char *name)
{
    TemplateBlock **found = templates ? FIND(block, templates->blocks, equal((*block)->name, name)) : NULL;
    return found ? (*found)->digest : 0;
}

void templates_add(Arena *arena, Templates *templates, const ResourceTable *added, const char *name,
                   const char *text)
{
    Parser parser = {.arena = arena,
                     .templates = templates,
                     .resources = added,
                     .group = "",
                     .kind = "",
                     .indent = SIZE_MAX,
                     .names_claim = strstr(text, "kind: PersistentVolumeClaim") != NULL,
                     .hooks = hook_actions_named_in(text),
                     .deletes = has_deleting_word(text)};
    templates->asks_for_apis |= strstr(text, "APIVersions") != NULL;
    templates->asks_for_action |= text_asks_for_action(text);
    begin_block(&parser, name, name);
    parser.block->digest = hash_text(0, text);
    while (*text) {
        const char *start = strstr(text, "{{");
        HelmActions of_line = take_text(&parser, text, start ? (size_t)(start - text) : strlen(text));
        if (!start)
            break;
        const char *action = start + strlen("{{"), *end = end_of_action(action);
        action += strspn(action, "- \t\r\n");
        take_action(&parser, arena_slice(arena, action, (size_t)(GREATER(end, action) - action)), of_line);
        text = *end ? end + strlen("}}") : end;
    }
}
