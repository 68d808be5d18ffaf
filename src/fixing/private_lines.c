#include "private_lines.h"

#include "yaml_nodes.h"

/* An annotation may hold the whole object as it was last applied. */
#define PRIVATE_KEYS                                                                                         \
    "values postRenderers annotations status data stringData binaryData sops substitute secretGenerator "    \
    "configMapGenerator"
enum { DEEPEST_PATCH = 8 };

typedef struct {
    Arena *arena;
    bool *is_private; /* by libyaml's lines, from 1 */
    size_t depth;     /* of patches in patches */
} Search;

static bool *search_text(Arena *arena, const char *text, size_t depth, YamlText *yaml);

/* The line of a block scalar's sign holds none of its text. */
static void hide(const Search *search, const YamlNode *node)
{
    size_t first = node->line + (node->style == '|' || node->style == '>');
    for (size_t line = first; line <= node->last_line && (*node->value || node->children.count); line++)
        search->is_private[line] = true;
}

static void hide_anchors(const Search *search, const YamlNode *node)
{
    if (node->anchored && !node->anchored->is_hidden) {
        ((YamlNode *)node->anchored)->is_hidden = true;
        hide(search, node->anchored);
        hide_anchors(search, node->anchored);
    }
    EACH (child, node->children)
        hide_anchors(search, *child);
}

static void search_patch(const Search *search, const YamlNode *scalar)
{
    YamlText inner;
    const bool *is_private = search_text(search->arena, scalar->value, search->depth + 1, &inner);
    for (size_t line = 1; line <= inner.line_starts.count; line++) {
        if (is_private[line] && scalar->style != '|')
            hide(search, scalar);
        else if (is_private[line] && scalar->line + line <= scalar->last_line)
            search->is_private[scalar->line + line] = true;
    }
}

/* The `value` of a JSON patch is as private as the place where it goes. */
static bool sets_something_private(Arena *arena, const YamlNode *operation)
{
    Words keys = words_split(arena, node_text(operation, "path"), "/");
    return ANY(key, keys, is_one_of(*key, PRIVATE_KEYS " template"));
}

/* A patch with a target may be of any kind. */
static bool is_unrelated_object(const YamlNode *mapping)
{
    const YamlNode *spec = node_member(mapping, "spec");
    return spec && node_member(mapping, "kind") &&
           !is_one_of(node_text(mapping, "kind"), "HelmRelease Kustomization FluxInstance") &&
           !node_member(spec, "install") && !node_member(spec, "upgrade") && !node_member(spec, "timeout") &&
           !node_member(spec, "patches");
}

static void search_node(const Search *search, const YamlNode *node)
{
    bool is_mapping = node->kind == NODE_MAPPING;
    for (size_t i = is_mapping; i < node->children.count; i += 1 + is_mapping) {
        const YamlNode *child = node->children.items[i];
        const char *key = is_mapping ? node_resolved(node->children.items[i - 1])->value : "";
        if (is_one_of(key, PRIVATE_KEYS) ||
            (equal(key, "value") && sets_something_private(search->arena, node)) ||
            (equal(key, "spec") && is_unrelated_object(node))) {
            hide(search, child);
            hide_anchors(search, child);
        } else if (*child->value &&
                   (equal(key, "patch") || *child->value == '{' || strchr(child->value, '\n'))) {
            search_patch(search, child);
        } else {
            search_node(search, child);
        }
    }
}

/* Values that are commented out stand below others, or below their own key. */
static void hide_comments(Arena *arena, const YamlText *yaml, bool *is_private)
{
    bool follows_private = false;
    for (size_t line = 1; line <= yaml->line_starts.count; line++) {
        const char *start = yaml->text + yaml->line_starts.items[line - 1];
        start += strspn(start, " \t");
        const char *word = start + strspn(start, "#- \t");
        bool is_private_key = is_one_of(arena_slice(arena, word, strcspn(word, ":\r\n")), PRIVATE_KEYS);
        if (*start == '#' || (is_private_key && word[strcspn(word, "#\r\n")] == '#'))
            is_private[line] |= follows_private || is_private_key;
        if (end_of_line(start, 0))
            follows_private = is_private[line] || is_private_key;
    }
}

static bool *search_text(Arena *arena, const char *text, size_t depth, YamlText *yaml)
{
    bool is_yaml = yaml_text_parse(arena, text, yaml) && depth < DEEPEST_PATCH;
    size_t count = yaml->line_starts.count + 2;
    Search search = {arena, memset(arena_take(arena, count), !is_yaml, count), depth};
    EACH (document, yaml->documents)
        if (is_yaml)
            search_node(&search, document->root);
    hide_comments(arena, yaml, search.is_private);
    return search.is_private;
}

const bool *private_lines(Arena *arena, const char *text)
{
    SCOPED_ARENA parsed = {0};
    YamlText yaml;
    const bool *found = search_text(&parsed, text, 0, &yaml);
    bool *is_private = ARENA_NEW(arena, bool, yaml.line_starts.count);
    /* libyaml ends a line at more signs than git does. */
    for (size_t i = 0, line = 0; i < yaml.line_starts.count; i++) {
        line += i && text[yaml.line_starts.items[i] - 1] == '\n';
        is_private[line] |= found[i + 1];
    }
    return is_private;
}
