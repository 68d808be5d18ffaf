/* A template is no YAML, so its lines are found by their keys and their indentation. */
#include "template_lines.h"

static Words lines_of(Arena *arena, const char *text)
{
    Words lines = {0};
    while (*text) {
        size_t length = strcspn(text, "\n");
        PUSH_IN(arena, lines, arena_slice(arena, text, strcspn(text, "\r\n")));
        text += length + (text[length] == '\n');
    }
    return lines;
}

/* The index of the line with this path of keys, in the document that goes on from `start`. 0 if there is
 * none. */
static size_t find_keys(Arena *arena, const Words *lines, size_t start, const char *path)
{
    Words keys = words_split(arena, path, ".");
    size_t found = 0, least_indent = 0;
    for (size_t i = start; i < lines->count && !after(lines->items[i], "---"); i++) {
        size_t indent = strspn(lines->items[i], " ");
        const char *text = lines->items[i] + indent, *rest = after(text, keys.items[found]);
        if (!*text || *text == '#' || after(text, "{{"))
            continue;
        if (indent < least_indent)
            break;
        if (!rest || *rest != ':')
            continue;
        if (++found == keys.count)
            return i;
        least_indent = indent + 1;
    }
    return 0;
}

/* Of several HelmReleases in one template, the one whose name ends most like this one's. */
static size_t find_document(Arena *arena, const Words *lines, const char *name)
{
    size_t best = 0, best_score = 0, start = 0;
    for (size_t i = 0; i < lines->count; i++) {
        start = after(lines->items[i], "---") ? i + 1 : start;
        if (!after(lines->items[i], "kind:") || !strstr(lines->items[i], "HelmRelease"))
            continue;
        const char *written = lines->items[find_keys(arena, lines, start, "metadata.name")];
        size_t score = 1;
        for (size_t a = strlen(written), b = strlen(name); a && b && written[--a] == name[--b];)
            score++;
        if (score > best_score) {
            best = start;
            best_score = score;
        }
    }
    return best;
}

void locate_in_template(Arena *arena, const ChartLocation *location, const char *template, Place elsewhere,
                        Release *release)
{
    const char *below_chart = strchr(template, '/');
    const char *real =
        location->checkout && below_chart
            ? checkout_resolve(arena, location->checkout, path_join(arena, location->folder, below_chart + 1),
                               IGNORED_ERROR)
            : NULL;
    const char *text = real ? text_of_file(arena, real, IGNORED_ERROR) : NULL;
    release->origins.count = 0;
    release->place = elsewhere;
    if (!text || !*text)
        return;
    Words lines = lines_of(arena, text);
    const char *file = checkout_name(arena, location->checkout, real);
    size_t start = find_document(arena, &lines, release->name);
    release->place = (Place){file, GREATER(find_keys(arena, &lines, start, "kind"), start) + 1, false};
    for (const char *const *setting = located_settings; *setting; setting++) {
        size_t index = find_keys(arena, &lines, start, arena_format(arena, "spec.%s", *setting));
        if (index)
            PUSH_IN(&release->arena, release->origins, (Origin){*setting, {file, index + 1, false}});
    }
}
