/* Which version of a remote chart a release gets. */
#include <regex.h>

#include "locate.h"
#include "remguard/programs/versions.h"

enum { MOST_PASSED_OVER = 20 };

const char *version_of_chart(Arena *arena, const char *folder)
{
    return tree_text(first_document(arena, path_join(arena, folder, "Chart.yaml")), "version");
}

/* A tag such as "latest" is no version. A tag has an underscore for a version's plus sign. */
static const char *written_version(Arena *arena, const cJSON *reference, const cJSON *template)
{
    if (template || *tree_text(reference, "semver"))
        return template ? tree_text(template, "version") : tree_text(reference, "semver");
    char *tag = arena_text(arena, tree_text(reference, "tag")), *underscore = strchr(tag, '_');
    if (underscore && !strstr(tag, "${"))
        *underscore = '+';
    return strchr(tag, '.') ? tag : "";
}

const char *wanted_version(Arena *arena, const cJSON *source, const cJSON *template)
{
    const cJSON *reference = template ? NULL : tree_at(source, "spec.ref");
    const char *version = written_version(arena, reference, template), *tag = tree_text(reference, "tag");
    if (*tree_text(reference, "digest") || *tree_text(reference, "semverFilter"))
        return NULL;
    return *version || equal(tag, "latest") ? version : tag;
}

bool version_fits(Renderer *renderer, const char *version, const char *range)
{
    const JobRunner *runner = &renderer->repositories->runner;
    if (!*range || equal(range, "*") || equal(range, version))
        return true;
    const char *key = arena_format(runner->arena, "%s\n%s", version, range);
    bool *fits = map_get(&renderer->fitting_versions, key);
    if (!fits) {
        map_put(&renderer->fitting_versions, key, fits = ARENA_NEW(runner->arena, bool, 1));
        *fits = highest_version_in(runner, &(Words){&version, 1, 0}, range);
    }
    return *fits;
}

/* Go's syntax has \d, and more that POSIX lacks. */
static bool compile_filter(Arena *arena, const char *filter, regex_t *compiled)
{
    Buffer text = {0};
    bool is_readable = !strstr(filter, "(?");
    for (const char *next = filter; *next; next++) {
        bool is_digit = after(next, "\\d"), is_escape = *next == '\\' && next[1];
        is_readable &= !is_escape || is_digit || strchr(".+-*?()[]\\", next[1]);
        buffer_format(&text, "%.*s", is_digit ? 5 : 1 + is_escape, is_digit ? "[0-9]" : next);
        next += is_escape;
    }
    const char *pattern = buffer_finish(&text, arena);
    return is_readable && regcomp(compiled, pattern, REG_EXTENDED | REG_NOSUB) == 0;
}

/* A tag can't hold a plus sign. */
static bool passes_filter(Arena *arena, const regex_t *filter, const char *version)
{
    char *tag = arena_text(arena, version), *plus = strchr(tag, '+');
    if (plus)
        *plus = '_';
    return regexec(filter, tag, 0, NULL, 0) == 0;
}

/* helm can't filter tags, and gives the highest in a range. So the range ends below each that is passed over.
 */
static ChartLocation filtered_chart(Renderer *renderer, const char *url, const cJSON *reference,
                                    bool is_insecure)
{
    Arena *arena = renderer->repositories->runner.arena;
    regex_t filter;
    if (!compile_filter(arena, tree_text(reference, "semverFilter"), &filter))
        return (ChartLocation){.why_not = "its semverFilter can't be read here; add --chart NAME=DIR"};
    const char *range = tree_text(reference, "semver");
    Words alternatives = words_split(arena, range, "|");
    ChartLocation location = downloaded_chart(renderer, url, "", range, is_insecure);
    for (int passed = 0;
         location.folder && !passes_filter(arena, &filter, version_of_chart(arena, location.folder));
         passed++) {
        const char *below = arena_format(arena, ", <%s", version_of_chart(arena, location.folder));
        range = arena_format(arena, "%s%s",
                             words_join(arena, &alternatives, arena_format(arena, "%s ||", below)), below);
        location =
            passed < MOST_PASSED_OVER
                ? downloaded_chart(renderer, url, "", range, is_insecure)
                : (ChartLocation){.why_not = "its semverFilter fits none of the latest 20 versions; add "
                                             "--chart NAME=DIR"};
    }
    regfree(&filter);
    return location;
}

ChartLocation remote_chart(Renderer *renderer, const cJSON *source, const cJSON *template)
{
    Arena *arena = renderer->repositories->runner.arena;
    const cJSON *spec = tree_member(source, "spec"), *reference = tree_member(spec, "ref");
    bool is_insecure = cJSON_IsTrue(tree_member(spec, "insecure"));
    const char *url = tree_text(spec, "url"), *version = written_version(arena, reference, template),
               *digest = tree_text(reference, "digest"), *tag = tree_text(reference, "tag");
    if (template)
        return downloaded_chart(renderer, url, tree_text(template, "chart"), version, is_insecure);
    if (*digest)
        return downloaded_chart(renderer, arena_format(arena, "%s@%s", url, digest), "", "", is_insecure);
    if (*tree_text(reference, "semver") && *tree_text(reference, "semverFilter"))
        return filtered_chart(renderer, url, reference, is_insecure);
    return downloaded_chart(renderer,
                            *version ? url : arena_format(arena, "%s:%s", url, *tag ? tag : "latest"), "",
                            version, is_insecure);
}
