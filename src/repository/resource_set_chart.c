/* A ResourceSet's templates are Go's, with other delimiters. helm has the same engine and nearly the same
 * functions, so they are rendered as the values of a small chart. */
#include <ctype.h>

#include "remguard/programs/scratch.h"
#include "resource_sets.h"

#define ACTION_END "remguardend>>"

/* The texts come back as strings of one object, so that helm neither sorts nor reads them. */
static const char chart_template[] =
    "{{- define \"slugify\" }}{{ regexReplaceAll \"[^a-z0-9_]+\" (. | replace \"&\" \"and\" | replace \"@\" "
    "\"at\" | lower) \"-\" "
    "| trimAll \"-_\" | trunc 63 }}{{ end }}\n"
    "kind: Texts\n"
    "sets:\n"
    "{{- range $set := .Values.sets }}\n"
    "- texts:\n"
    "{{- range $template := $set.templates }}\n"
    "{{- $text := kindIs \"string\" $template | ternary (toString $template) (toYaml $template) }}\n"
    "{{- $text = $text | replace \"{{\" \"{{`{{`}}\" | replace \"<<\" \"{{\" | replace \"" ACTION_END
    "\" \"}}\" }}\n"
    "{{- range $set.inputs }}\n"
    "  - {{ tpl (print \"{{ $inputs := .inputs }}\" $text) (dict \"inputs\" . \"Template\" $.Template) | "
    "toJson }}\n"
    "{{- end }}{{ end }}{{ end }}\n";

static size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

/* Returns what follows the word or the string at `next`. A missing input must fail, as it does in the
 * operator. */
static const char *translate_word(Buffer *text, const char *next)
{
    size_t length = word_length(next);
    if (strchr("\"`", *next)) {
        for (length = 1; next[length] && next[length] != *next; length++)
            length += *next == '"' && next[length] == '\\' && next[length + 1];
        length += next[length] != '\0';
    } else if (strchr(".$", *next)) {
        length = 1 + word_length(next + 1);
    } else if (after(next, "inputs.")) {
        length = word_length(next += strlen("inputs."));
        buffer_format(text, "(index (values (pick $inputs `%.*s`)) 0)", (int)length, next);
        return next + length;
    } else if (length == strlen("inputs") && after(next, "inputs")) {
        buffer_add(text, "$", 1);
    } else if (length == strlen("slugify") && after(next, "slugify")) {
        buffer_format(text, "include `slugify`");
        return next + length;
    }
    buffer_add(text, next, GREATER(length, 1));
    return next + GREATER(length, 1);
}

static char *translated(const char *template)
{
    Buffer text = {0};
    for (const char *start = NULL; (start = strstr(template, "<<"));) {
        buffer_add(&text, template, (size_t)(start - template) + strlen("<<"));
        for (template = start + strlen("<<"); *template && !after(template, ">>");)
            template = translate_word(&text, template);
        buffer_format(&text, "%s", *template ? ACTION_END : "");
        template += *template ? strlen(">>") : 0;
    }
    buffer_format(&text, "%s", template);
    return (char *)buffer_finish(&text, tree_arena());
}

static cJSON *translated_tree(cJSON *node)
{
    if (node->string)
        node->string = translated(node->string);
    if (cJSON_IsString(node))
        node->valuestring = translated(node->valuestring);
    for (cJSON *child = node->child; child; child = child->next)
        translated_tree(child);
    return node;
}

static void add_templates(cJSON *templates, const cJSON *spec)
{
    EACH_CHILD (resource, tree_member(spec, "resources"))
        cJSON_AddItemToArray(templates, translated_tree(tree_clone(tree_arena(), resource)));
    if (*tree_text(spec, "resourcesTemplate"))
        cJSON_AddItemToArray(templates, cJSON_CreateString(translated(tree_text(spec, "resourcesTemplate"))));
}

/* Under Permute, each input stands below the name of what gives it. */
static cJSON *input_of(const cJSON *set, const cJSON *written)
{
    cJSON *input = cJSON_IsObject(written) ? tree_clone(tree_arena(), written) : cJSON_CreateObject(),
          *provider = tree_object_at(input, "provider");
    tree_add_text(provider, "apiVersion", tree_text(set, "apiVersion"));
    tree_add_text(provider, "kind", tree_text(set, "kind"));
    tree_add_text(provider, "name", object_name(set));
    tree_add_text(provider, "namespace", object_namespace(set));
    if (!equal(tree_text(set, "spec.inputStrategy.name"), "Permute"))
        return input;
    Words words = words_split(tree_arena(), object_name(set), "-._");
    cJSON *scoped = cJSON_CreateObject();
    tree_put(scoped, words_join(tree_arena(), &words, "_"), input);
    return scoped;
}

const char *resource_set_values(Arena *arena, const cJSON *set, const Objects *providers)
{
    const cJSON *spec = tree_member(set, "spec");
    cJSON *values = cJSON_CreateObject(), *inputs = cJSON_AddArrayToObject(values, "inputs"),
          *templates = cJSON_AddArrayToObject(values, "templates");
    EACH_CHILD (input, tree_member(spec, "inputs"))
        if (cJSON_IsObject(input))
            cJSON_AddItemToArray(inputs, input_of(set, input));
    /* The input `id` is made of the provider's uid, so a template that uses it fails here. */
    EACH_POINTER (provider, *providers)
        cJSON_AddItemToArray(inputs, input_of(provider->tree, tree_at(provider->tree, "spec.defaultValues")));
    if (!inputs->child)
        tree_append_object(inputs);
    add_templates(templates, spec);
    EACH_CHILD (step, tree_member(spec, "steps"))
        add_templates(templates, step);
    return arena_text(arena, cJSON_PrintUnformatted(values));
}

Job *resource_sets_job(const JobRunner *runner, const Words *values)
{
    Arena *arena = runner->arena;
    const char *chart = scratch_folder(arena, "sets");
    make_folders(arena, path_join(arena, chart, "templates"));
    scratch_write(path_join(arena, chart, "Chart.yaml"), "{apiVersion: v2, name: sets, version: 1.0.0}");
    scratch_write(path_join(arena, chart, "templates/sets.yaml"), chart_template);
    scratch_write(path_join(arena, chart, "values.yaml"),
                  arena_format(arena, "{\"sets\": [%s]}", words_join(arena, values, ",")));
    Words arguments = words_split(arena, "template sets", " ");
    PUSH_IN(arena, arguments, chart);
    return helm_job(runner, &arguments);
}
