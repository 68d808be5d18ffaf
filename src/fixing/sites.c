#include "sites.h"

#include "splice.h"

typedef struct {
    const YamlNode *node; /* a mapping, a JSON patch, or a scalar that holds a patch; NULL if there is none */
    size_t first_line;
} Found;

static Found find_below(const YamlNode *node, size_t line)
{
    if (equal(node_text(node, "kind"), "HelmRelease") && node_member(node, "spec"))
        return (Found){node, node->line};
    bool is_mapping = node->kind == NODE_MAPPING;
    for (size_t i = is_mapping; i < node->children.count; i += 1 + is_mapping) {
        const YamlNode *child = node->children.items[i], *key = node->children.items[i - is_mapping];
        if (line < key->line || line > child->last_line)
            continue;
        bool holds_patch = is_mapping ? equal(key->value, "patch") : strchr(child->value, '\n') != NULL;
        Found found =
            child->kind == NODE_SCALAR && holds_patch ? (Found){child, key->line} : find_below(child, line);
        if (found.node)
            return found;
    }
    return (Found){0};
}

/* A patch with a target may be of any kind, or of none. */
static bool is_a_patch(const YamlNode *root)
{
    if (root->kind == NODE_SEQUENCE)
        return root->children.count && node_member(root->children.items[0], "op");
    return node_member(root, "spec") && !equal(node_text(root, "kind"), "Kustomization");
}

static Found find(Arena *arena, const char *text, size_t line, YamlText *yaml)
{
    const YamlNode *root = NULL;
    if (!yaml_text_parse(arena, text, yaml))
        return (Found){0};
    EACH (document, yaml->documents)
        root = !root || document->line <= line ? document->root : root;
    Found found = root ? find_below(root, GREATER(line, root->line)) : (Found){0};
    return !found.node && root && is_a_patch(root) ? (Found){root, root->line} : found;
}

/* Only in a literal block do a patch's lines match the file's lines. */
static size_t line_inside(const YamlNode *scalar, size_t line)
{
    return scalar->style == '|' && line > scalar->line ? line - scalar->line : 0;
}

size_t site_line(Arena *arena, const char *text, size_t line)
{
    YamlText yaml;
    Found found = find(arena, text, line, &yaml);
    if (!found.node || found.node->kind != NODE_SCALAR)
        return found.first_line;
    size_t inner = site_line(arena, found.node->value, line_inside(found.node, line));
    return inner && found.node->style == '|' ? found.node->line + inner : inner ? found.first_line : 0;
}

/* How many of the keys the operation's path names, or 0 if the operation sets something else. */
static size_t keys_covered(Arena *arena, const YamlNode *operation, Words keys)
{
    Words path = words_split(arena, node_text(operation, "path"), "/");
    if (!is_one_of(node_text(operation, "op"), "add replace") || path.count > keys.count)
        return 0;
    for (size_t i = 0; i < path.count; i++)
        if (!equal(path.items[i], keys.items[i]))
            return 0;
    return path.count;
}

/* Edits the value of the last operation that covers the setting. The splice has no text if none does. */
static Splice set_in_operation(Arena *arena, const YamlText *yaml, const YamlNode *operations, Words keys,
                               const char *value)
{
    for (size_t i = operations->children.count; i-- > 0;) {
        const YamlNode *operation = node_resolved(operations->children.items[i]);
        size_t covered = keys_covered(arena, operation, keys);
        if (!covered)
            continue;
        keys.items[covered - 1] = "value";
        return splice_setting(arena, yaml, operation,
                              (Words){keys.items + covered - 1, keys.count - covered + 1, 0}, value);
    }
    return (Splice){0};
}

static bool is_covered(Arena *arena, const YamlNode *operations, Words keys)
{
    return ANY(operation, operations->children, keys_covered(arena, node_resolved(*operation), keys));
}

const char *site_edited(Arena *arena, const char *text, size_t line, const Edit *edit, size_t existing_keys)
{
    YamlText yaml;
    const YamlNode *node = find(arena, text, line, &yaml).node;
    Words keys = words_split(arena, arena_format(arena, "spec.%s", edit->setting), ".");
    if (!node)
        return NULL;
    if (node->kind == NODE_MAPPING)
        return spliced(arena, text, splice_setting(arena, &yaml, node, keys, edit->value));
    if (node->kind == NODE_SCALAR) {
        const char *inner = site_edited(arena, node->value, line_inside(node, line), edit, existing_keys);
        if (!inner || equal(inner, node->value))
            return inner ? text : NULL;
        return spliced(arena, text, splice_patch_text(arena, &yaml, node, inner));
    }
    if (!is_covered(arena, node, keys) && edit->value) {
        /* `add` needs all but the last key of its path to be there. */
        Words path = {keys.items, LESSER(existing_keys + 2, keys.count), 0};
        text = spliced(
            arena, text,
            splice_operation(arena, &yaml, node, arena_format(arena, "/%s", words_join(arena, &path, "/"))));
        node = find(arena, text, line, &yaml).node;
    }
    return node ? spliced(arena, text, set_in_operation(arena, &yaml, node, keys, edit->value)) : NULL;
}
