/* The files that are edited: read once, and cut into documents. */
#include "files.h"

#include <stdlib.h>

#include "remguard/base/path.h"
#include "sites.h"
#include "yaml_nodes.h"

const char *bytes_of_file(Arena *arena, const char *path)
{
    FILE *file = fopen(path, "re");
    char *bytes = NULL;
    size_t capacity = 0;
    ssize_t length = file ? getdelim(&bytes, &capacity, '\0', file) : -1;
    const char *text = length > 0 && bytes[length - 1] ? arena_text(arena, bytes) : NULL;
    free(bytes);
    if (file)
        fclose(file);
    return text;
}

static bool may_write(const Fixing *fixing, const char *real)
{
    EACH (tree, fixing->trees)
        if (real && path_below(real, *tree) && !strstr(real + strlen(*tree), "/.git/"))
            return path_is_file(real);
    return false;
}

static bool has_alias(const YamlNode *node)
{
    return ANY(child, node->children, has_alias(*child)) || node->anchored;
}

static size_t start_of_line(const YamlText *yaml, size_t line)
{
    return line <= yaml->line_starts.count ? yaml->line_starts.items[line - 1] : strlen(yaml->text);
}

/* Whether a List's item shares no line with anything else, and so can be edited as a document. */
static bool has_lines_of_its_own(const YamlText *yaml, const YamlNode *item)
{
    size_t first = start_of_line(yaml, item->line), last = start_of_line(yaml, item->last_line);
    return item->kind == NODE_MAPPING && first + strspn(yaml->text + first, " -") == item->start &&
           (!item->style || last + strspn(yaml->text + last, " ") + 1 == item->end);
}

static void add_part(Arena *arena, EditedFile *file, size_t from, size_t to, size_t line, bool is_encrypted)
{
    const char *text = arena_slice(arena, file->original + from, to - from);
    PUSH_IN(arena, file->documents, (EditedDocument){text, text, line, is_encrypted});
}

/* The items of a List count as documents, and what lies between them is at no line. */
static void add_document(Arena *arena, EditedFile *file, const YamlText *yaml, const YamlDocument *document,
                         size_t end)
{
    const YamlNode *items = node_member(document->root, "items");
    bool is_encrypted = node_member(document->root, "sops"),
         is_split = items && items->kind == NODE_SEQUENCE &&
                    ends_with(node_text(document->root, "kind"), "List") && !has_alias(document->root);
    is_split = is_split && ALL(item, items->children, has_lines_of_its_own(yaml, *item));
    size_t next = document->start;
    for (size_t i = 0; is_split && i < items->children.count; i++) {
        const YamlNode *item = items->children.items[i];
        size_t start = start_of_line(yaml, item->line);
        add_part(arena, file, next, start, SIZE_MAX, is_encrypted);
        next = item->style ? item->end : start_of_line(yaml, item->last_line + 1);
        add_part(arena, file, start, next, item->line, is_encrypted || node_member(item, "sops"));
    }
    add_part(arena, file, next, end, is_split ? SIZE_MAX : document->line, is_encrypted);
}

static const char *read_documents(const Fixing *fixing, EditedFile *file)
{
    Arena *arena = fixing->arena;
    if (!may_write(fixing, file->real))
        return "lies outside the given folder";
    if (!(file->text = file->original = bytes_of_file(arena, file->real)))
        return "is not saved as UTF-8";
    SCOPED_ARENA parsed = {0};
    YamlText yaml;
    if (!yaml_text_parse(&parsed, file->original, &yaml))
        return "is not YAML as it stands";
    EACH (document, yaml.documents)
        add_document(arena, file, &yaml, document,
                     document + 1 < yaml.documents.items + yaml.documents.count ? document[1].start
                                                                                : strlen(file->original));
    return NULL;
}

static EditedFile *edited_file(Fixing *fixing, const char *name)
{
    const char *real = path_real(fixing->arena, name);
    EditedFile *file = map_get(&fixing->by_name, real ? real : name);
    if (!file) {
        file = ARENA_COPY(fixing->arena, (EditedFile){.name = name, .real = real});
        file->why_not = read_documents(fixing, file);
        map_put(&fixing->by_name, real ? real : name, file);
        PUSH_IN(fixing->arena, fixing->files, file);
    }
    return file;
}

Site document_at(Fixing *fixing, Place place)
{
    Site site = {.file = edited_file(fixing, place.file)};
    EACH (document, site.file->documents)
        site.document = document->first_line <= place.line ? document : site.document;
    site.line = site.document != NULL;
    return site;
}

Site site_at(Fixing *fixing, Place place)
{
    Site site = document_at(fixing, place);
    if (site.document) {
        SCOPED_ARENA parsed = {0};
        site.line = site_line(&parsed, site.document->original, place.line - site.document->first_line + 1);
    }
    return site;
}

bool is_same_site(Site a, Site b)
{
    return a.document == b.document && a.line == b.line;
}

const char *why_not_editable(Arena *arena, Site site)
{
    const char *why = site.file->why_not;
    if (!why && site.document && site.document->is_encrypted)
        why = "is encrypted with SOPS";
    else if (!why && !site.line)
        why = "sets it in a way that can't be edited";
    return why ? arena_format(arena, "%s %s", site.file->name, why) : NULL;
}

bool fixing_changes_anything(const Fixing *fixing)
{
    return ANY(file, fixing->files, (*file)->text != (*file)->original);
}

void fixing_free(Fixing *fixing)
{
    EACH_POINTER (file, fixing->files)
        if (file->real)
            file_read_from(file->real, NULL);
    map_free(&fixing->by_name);
}
