/* Without a cluster, `lookup` finds nothing. In this copy of a chart it finds what an earlier rendering made.
 */
#include "locate.h"
#include "remguard/programs/scratch.h"

/* `dig` takes the arguments of `lookup`, and then a default and the objects. Backquotes also fit in YAML. */
#define LOOKUP_START "dig"
#define LOOKUP_END " (dict) (include `remguard.found` 0 | fromJson) "

/* The API server moves a Secret's stringData to its data. */
static const char found_template[] =
    "{{- define `remguard.found` }}{{ $all := fromJson %s }}"
    "{{ range dig `v1` `Secret` (dict) $all }}{{ range . }}{{ $data := .data | default dict }}"
    "{{ range $key, $value := .stringData }}{{ $_ := set $data $key (toString $value | b64enc) }}{{ end }}"
    "{{ $_ := set . `data` $data }}{{ end }}{{ end }}{{ toJson $all }}{{ end }}";

typedef struct {
    Arena *arena;
    const char *folder;
} Copy;

static const char *past_string(const char *next)
{
    char quote = *next++;
    while (*next && *next != quote)
        next += 1 + (quote == '"' && *next == '\\' && next[1]);
    return next + (*next != '\0');
}

static const char *end_of_command(const char *next)
{
    for (size_t depth = 0;
         *next && !after(next, "}}") && !after(next, "-}}") && (depth || !strchr(")|", *next));) {
        depth = depth + (*next == '(') - (*next == ')');
        next = strchr("\"`", *next) ? past_string(next) : next + 1;
    }
    return next;
}

/* Prose has the word too, but not between an action's braces and before an argument. */
static bool is_call(const char *text, const char *word)
{
    const char *opening = word, *next = word + strlen("lookup");
    while (opening > text && !after(opening, "{{") && !after(opening, "}}") && !after(opening, "/*"))
        opening--;
    return after(opening, "{{") && strchr("{( \t\n|", word[-1]) && strspn(next, " \t\n") &&
           strchr("\"`$.(", next[strspn(next, " \t\n")]);
}

static void copy_file(void *context, const ChartFile *file)
{
    const Copy *copy = context;
    SCOPED_BUFFER text = {0};
    const char *copied = file->text, *path = path_join(copy->arena, copy->folder, file->unpacked);
    for (const char *word = copied; (word = strstr(word, "lookup")); word++) {
        if (word < copied || !is_call(file->text, word))
            continue;
        const char *arguments = word + strlen("lookup"), *end = end_of_command(arguments);
        buffer_format(&text, "%.*s" LOOKUP_START "%.*s" LOOKUP_END, (int)(word - copied), copied,
                      (int)(end - arguments), arguments);
        copied = end;
    }
    buffer_add(&text, copied, strlen(copied));
    make_folders(copy->arena, path_folder(copy->arena, path));
    if (!path_is_file(path) && path_is_directory(path_folder(copy->arena, path)) && !path_is_directory(path))
        scratch_write(path, buffer_text(&text));
}

const char *chart_that_finds(Arena *arena, const char *chart, const RenderedObjects *objects,
                             const char *namespace)
{
    REWIND_AT_END(tree_arena());
    cJSON *found = cJSON_CreateObject();
    EACH (rendered, *objects) {
        const cJSON *object = rendered->object;
        const char *kind = tree_text(object, "kind"),
                   *home = *object_namespace(object) ? object_namespace(object) : namespace;
        if (is_one_of(kind, "Secret ConfigMap"))
            tree_put(tree_object_at(tree_object_at(tree_object_at(found, "v1"), kind), home),
                     object_name(object), tree_clone(tree_arena(), object));
    }
    Copy copy = {arena, scratch_folder(arena, "chart")};
    const char *literal = tree_printed(cJSON_CreateString(tree_printed(found)));
    const char *name = "templates/_remguard.tpl";
    visit_chart_files(arena, chart, &(ChartVisitor){copy_file, &copy});
    make_folders(arena, path_join(arena, copy.folder, "templates"));
    scratch_write(path_join(arena, copy.folder, name), arena_format(tree_arena(), found_template, literal));
    return copy.folder;
}
