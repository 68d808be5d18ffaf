/* Follows what is unknown through a template's conditions, variables and includes, to where data stands. */
#include <fnmatch.h>
#include <stdlib.h>

#include "chart_reader.h"
#include "template_blocks.h"

/* Flux 2.4 needs Kubernetes 1.28, and helm assumes the newest. */
enum { DEEPEST_INCLUDE = 100, OLDEST_KUBERNETES_MINOR = 28 };
static const char by_lookup[] = "what lookup finds in the cluster",
                  whether_upgrade[] = "whether it is an upgrade", any_value[] = "values that are not at hand";

typedef struct {
    const char *unknown; /* on which its output depends, or NULL */
    HelmActions actions; /* of the data in it, and in what it includes */
} BlockOutput;

typedef struct {
    Arena arena;
    Chart *chart;
    const Unknowns *unknowns;
    const Templates *templates;
    Map blocks, outputs, doubted_files;
    Map changed_keys; /* which `set` gives an unknown, for all templates */
    bool has_new_key;
    bool follows_only_values;
    size_t depth;
} Search;

/* The walk through one block. */
typedef struct {
    Search *search;
    const TemplateBlock *block;
    BlockOutput *output;
    Map variables;    /* to the unknown on which each depends */
    Words conditions; /* the unknown that decides each open condition, or an outer one; or NULL */
} Walk;

/* Strings keep their opening quote. A chain such as $a.b.c is one word. */
static Words words_of(Arena *arena, const char *action)
{
    Words words = {0};
    for (const char *next = action; *next;) {
        bool is_string = strchr("\"`", *next);
        size_t length = strspn(next, ALPHANUMERIC "_$.");
        if (is_string)
            length = 1 + strcspn(next + 1, *next == '"' ? "\"" : "`");
        if (length || *next == '=')
            PUSH_IN(arena, words, arena_slice(arena, next, GREATER(length, 1)));
        next += GREATER(length, 1);
        next += is_string && *next;
    }
    return words;
}

/* A subchart, a variable or a `with` sees only the end of a path. What is below an unknown value is unknown.
 */
static bool reads_value(Arena *arena, const char *word, const char *path)
{
    REWIND_AT_END(arena);
    const char *in_values = strstr(word, ".Values."), *dotted = arena_format(arena, ".%s", path);
    if (strchr("\"`", *word))
        return ends_with(dotted, arena_format(arena, ".%s", word + 1));
    const char *keys = in_values ? in_values + strlen(".Values") : strchr(word, '.');
    for (const char *end = keys; end && *end && end[1];) {
        end += 1 + strcspn(end + 1, ".");
        if (ends_with(dotted, arena_slice(arena, keys, (size_t)(end - keys))))
            return true;
    }
    return false;
}

/* helm knows the versions of Kubernetes' own groups, but not their kinds, nor which betas are gone. */
static bool is_known_api(Search *search, const char *api)
{
    const char *slash = strchr(api, '/');
    return map_get(search->unknowns->known_apis, api) || equal(api, "v1") ||
           (slash && slash == strrchr(api, '/') && !strpbrk(slash, "ab") &&
            is_built_in_group(path_folder(&search->arena, api)));
}

static const char *unknown_of_cluster(Search *search, const char *word, const char *next)
{
    if (equal(word, "lookup"))
        return by_lookup;
    if (ends_with(word, ".Release.Revision"))
        return "the release's revision";
    if (strstr(word, ".APIVersions") && *next != '"')
        return "the cluster's APIs";
    if (strstr(word, ".APIVersions") && !is_known_api(search, next + 1))
        return arena_format(&search->arena, "whether the cluster has the API %s", next + 1);
    return NULL;
}

/* `next` is the word after it, or "". */
static const char *unknown_in_word(Search *search, const char *word, const char *next)
{
    const Unknowns *unknowns = search->unknowns;
    if (unknowns->is_upgrade_unseen && text_asks_for_action(word))
        return whether_upgrade;
    if (!unknowns->known_apis && !search->follows_only_values)
        return NULL;
    const char *of_cluster = unknowns->known_apis ? unknown_of_cluster(search, word, next) : NULL;
    if (of_cluster)
        return of_cluster;
    const char **path = FIND(unknown, unknowns->value_paths, reads_value(&search->arena, word, *unknown));
    if (path)
        return arena_format(&search->arena, "the unknown value of %s", *path);
    const char *key = strrchr(word, '.'), *changed = key ? map_get(&search->changed_keys, key + 1) : NULL;
    return changed ? changed : unknowns->is_any_value_unknown && strstr(word, ".Values") ? any_value : NULL;
}

/* Whether the word stands for the value at this path, as a whole. */
static bool is_whole_value(const char *word, const char *path)
{
    const char *in_values = strstr(word, ".Values.");
    const char *keys = in_values ? in_values + strlen(".Values") : strchr(word, '.');
    if (!*path)
        return ends_with(word, ".Values");
    return !strchr("\"`", *word) && keys && (equal(path, keys + 1) || ends_with(path, keys));
}

/* A null reads as a missing value does, except to what asks for its key or goes through its map. */
static const char *null_told_apart(Search *search, const Words *words)
{
    bool names_keys = ANY(word, *words, is_one_of(*word, "hasKey dig pluck pick get")),
         lists_keys = ANY(word, *words, is_one_of(*word, "range keys values len")) ||
                      (names_keys && !ANY(word, *words, **word == '"'));
    EACH (null, search->unknowns->nulls) {
        if (null->effect == NULL_ADDS_KEY && !names_keys && !lists_keys)
            continue;
        EACH (word, *words)
            if ((null->effect == NULL_ERASES_DEFAULT && reads_value(&search->arena, *word, null->path)) ||
                (null->effect == NULL_FILLS_MAP && is_whole_value(*word, null->path)) ||
                (names_keys && **word == '"' && equal(*word + 1, null->key)) ||
                (lists_keys && is_whole_value(*word, null->parent)))
                return arena_format(&search->arena, "the default of %s, with a null that %s", null->path,
                                    search->unknowns->about_nulls);
    }
    return NULL;
}

static bool asks_for_recent_kubernetes(const char *action)
{
    for (const char *one = action; strstr(action, "KubeVersion") && (one = strstr(one, "1.")); one++)
        if (strtol(one + strlen("1."), NULL, 10) > OLDEST_KUBERNETES_MINOR)
            return true;
    return false;
}

/* An upgrade may run other hooks, and may drop data if the install has any. */
static HelmActions actions_of_upgrade(const Chart *chart, HelmActions actions)
{
    EACH_POINTER (object, chart->objects)
        if (actions & AT_UNINSTALL && object->deleted_at & AT_DROP &&
            (object->holding.holds >= HOLDS_VOLUME || object->marks & MARK_CLAIMS_GO_WITH_IT))
            actions |= AT_FIRST_UPGRADE;
    return actions & (AT_UPGRADE_HOOKS | AT_FIRST_UPGRADE);
}

static void doubt(Search *search, const char *file, HelmActions actions, const char *unknown)
{
    Chart *chart = search->chart;
    if (unknown == whether_upgrade)
        actions = actions_of_upgrade(chart, actions);
    if (actions && unknown && !words_contain(&chart->doubted_files, file))
        PUSH_IN(&chart->arena, chart->doubted_files, arena_text(&chart->arena, file));
    /* For an uninstall, the release as a whole is then not checked. */
    if (unknown == any_value)
        actions &= AT_UPGRADE_HOOKS | AT_ROLLBACK_HOOKS;
    if (!actions || !unknown)
        return;
    size_t *index = map_get(&search->doubted_files, file);
    if (index) {
        chart->gaps.items[*index].actions |= actions;
        return;
    }
    map_put(&search->doubted_files, file, ARENA_COPY(&search->arena, chart->gaps.count));
    chart_add_gap(chart, GAP_TEMPLATE, actions,
                  arena_format(&chart->arena, "what %s renders, which depends on %s", file, unknown));
}

/* `text` stands under a condition with lookup. A name in it that is no action tells which object is meant. */
static void mark_under_lookup(Search *search, const char *file, const char *text)
{
    const char *name = strstr(text, "name:");
    bool has_name = name && name[strlen("name:") + strspn(name + strlen("name:"), " \"'")];
    EACH_POINTER (object, search->chart->objects)
        if (ends_with(object->template, file) && strstr(text, object->id.kind) &&
            (!has_name || strstr(text, object->id.name) || !strchr(name, '\n')))
            object->marks |= MARK_UNDER_LOOKUP;
}

static BlockOutput output_of(Search *search, const TemplateBlock *block);

static const char *variable_of(Arena *arena, const char *word)
{
    return arena_slice(arena, word, *word == '$' ? strcspn(word, ".") : 0);
}

/* By := and =, and by the functions that change a map in place. */
static void assign(Walk *walk, const Words *words, const char *unknown)
{
    bool is_assigned = words_contain(words, "=");
    for (size_t i = 0; unknown && i < words->count; i++) {
        const char *variable = variable_of(&walk->search->arena, words->items[i]);
        is_assigned &= !equal(words->items[i], "=");
        bool is_changed = i && is_one_of(words->items[i - 1], "set merge mergeOverwrite");
        if ((is_assigned || is_changed) && *variable && !is_one_of(variable, "$ $_"))
            map_put(&walk->variables, variable, (void *)unknown);
        const char *key = is_changed && i + 1 < words->count ? after(words->items[i + 1], "\"") : NULL;
        if (key && strstr(words->items[i], ".Values") && !map_get(&walk->search->changed_keys, key)) {
            map_put(&walk->search->changed_keys, key, (void *)unknown);
            walk->search->has_new_key = true;
        }
    }
}

static BlockOutput both_outputs(BlockOutput a, BlockOutput b)
{
    return (BlockOutput){or_else(a.unknown, b.unknown), a.actions | b.actions};
}

/* `name` is a string, or the format of a printf that makes one. */
static BlockOutput output_by_name(Search *search, const char *name)
{
    const TemplateBlock *block = map_get(&search->blocks, name);
    BlockOutput output = block ? output_of(search, block) : (BlockOutput){0};
    Words pieces = strchr(name, '%') ? words_split(&search->arena, name, "%") : (Words){0};
    const char *glob = "";
    EACH (piece, pieces)
        glob =
            after(name, *piece) && !*glob ? *piece : arena_format(&search->arena, "%s*%s", glob, *piece + 1);
    EACH_POINTER (other, search->templates->blocks)
        if (*glob && other->name != other->file && fnmatch(glob, other->name, 0) == 0)
            output = both_outputs(output, output_of(search, other));
    return output;
}

/* Returns the unknown on which the action depends. */
static const char *take_action(Walk *walk, const TemplatePart *part, const char *of_conditions)
{
    Search *search = walk->search;
    Words words = words_of(&search->arena, part->action);
    const char *own = search->unknowns->known_apis && asks_for_recent_kubernetes(part->action)
                          ? "the version of Kubernetes"
                      : search->unknowns->nulls.count ? null_told_apart(search, &words)
                                                      : NULL;
    BlockOutput included = {0};
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i], *next = i + 1 < words.count ? words.items[i + 1] : "";
        own = or_else(own, or_else(map_get(&walk->variables, variable_of(&search->arena, word)),
                                   unknown_in_word(search, word, next)));
        const char *name = equal(next, "printf") && i + 2 < words.count ? words.items[i + 2] : next;
        if (*name == '"' && is_one_of(word, "include template"))
            included = both_outputs(included, output_by_name(search, name + 1));
    }
    const char *unknown = or_else(own, included.unknown);
    doubt(search, walk->block->file, included.actions, or_else(of_conditions, own));
    doubt(search, walk->block->file,
          part->is_name && search->follows_only_values ? AT_UNINSTALL : part->actions, unknown);
    assign(walk, &words, or_else(unknown, of_conditions));
    *walk->output =
        (BlockOutput){or_else(walk->output->unknown, unknown), walk->output->actions | included.actions};
    return unknown;
}

static void take_part(Walk *walk, const TemplatePart *part)
{
    Words *conditions = &walk->conditions;
    const char *around = conditions->count ? LAST(*conditions) : NULL;
    if (part->type == PART_DATA) {
        walk->output->actions |= part->actions;
        doubt(walk->search, walk->block->file, part->actions, around);
        if (around == by_lookup)
            mark_under_lookup(walk->search, walk->block->file, part->action);
        return;
    }
    const char *unknown = or_else(take_action(walk, part, around), around);
    if (part->type == PART_CONDITION)
        PUSH_IN(&walk->search->arena, *conditions, unknown);
    else if (part->type == PART_ELSE && conditions->count)
        LAST(*conditions) = unknown;
    else if (part->type == PART_END && conditions->count)
        conditions->count--;
}

/* A block that includes itself gets what is known of it so far. */
static BlockOutput output_of(Search *search, const TemplateBlock *block)
{
    BlockOutput *output = map_get(&search->outputs, block->name);
    if (output || search->depth > DEEPEST_INCLUDE)
        return output ? *output : (BlockOutput){0};
    Walk walk = {search, block, ARENA_NEW(&search->arena, BlockOutput, 1), {0}, {0}};
    map_put(&search->outputs, block->name, walk.output);
    search->depth++;
    EACH (part, block->parts)
        take_part(&walk, part);
    search->depth--;
    map_free(&walk.variables);
    return *walk.output;
}

static void search_all(Search search)
{
    const Templates *templates = search.templates;
    const Unknowns *unknowns = search.unknowns;
    EACH (block, templates->blocks)
        map_put(&search.blocks, (*block)->name, *block);
    HelmActions all = 0;
    do {
        search.has_new_key = false;
        map_free(&search.outputs);
        EACH (block, templates->blocks)
            all |= output_of(&search, map_get(&search.blocks, (*block)->name)).actions;
    } while (search.has_new_key);
    bool copies_data = templates->has_data_in_values || unknowns->has_data_in_values;
    all |= copies_data ? AT_UNINSTALL : 0;
    /* These values decide with no condition of a template. */
    EACH (path, unknowns->value_paths)
        if (copies_data || words_contain(&templates->subchart_conditions, *path) || after(*path, "tags.") ||
            ends_with(*path, "whenDeleted") || ends_with(*path, "resource-policy"))
            doubt(&search, "the chart", all, arena_format(&search.arena, "the unknown value of %s", *path));
    map_free(&search.blocks);
    map_free(&search.outputs);
    map_free(&search.doubted_files);
    map_free(&search.changed_keys);
    arena_free(&search.arena);
}

void chart_add_doubts(Chart *chart, const Templates *templates, const Unknowns *unknowns)
{
    search_all((Search){.chart = chart, .unknowns = unknowns, .templates = templates});
}

Words templates_decided_by(Arena *arena, const Templates *templates, const Words *value_paths)
{
    Chart notes = {0};
    Words files = {0};
    search_all((Search){.chart = &notes,
                        .unknowns = &(Unknowns){.value_paths = *value_paths},
                        .templates = templates,
                        .follows_only_values = true});
    EACH (file, notes.doubted_files)
        PUSH_IN(arena, files, arena_text(arena, *file));
    arena_free(&notes.arena);
    return files;
}
