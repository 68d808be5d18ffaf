#include "remguard/flux/selection.h"

#include <fnmatch.h>
#include <strings.h>

#include "remguard/base/text.h"

static bool names_the_resource(const char *word)
{
    size_t length = strcspn(word, ".");
    if (word[length] && !ends_with(word, "." HELM_GROUP))
        return false;
    return (length == strlen("hr") && after(word, "hr")) ||
           (length >= strlen("helmrelease") && strncasecmp(word, "helmreleases", length) == 0);
}

bool selection_add_name(Arena *arena, Selection *selection, const char *word, Error *error)
{
    Words parts = words_split(arena, word, "/");
    size_t first = parts.count > 1 && names_the_resource(parts.items[0]), count = parts.count - first;
    if (count < 1 || count > 2 || *word == '/' || ends_with(word, "/") || strstr(word, "//"))
        return FAIL(error, "\"%s\" is not NAME, NAMESPACE/NAME or hr/NAME", word);
    PUSH_IN(arena, selection->names, (Reference){count == 2 ? parts.items[first] : "", LAST(parts)});
    return true;
}

static const char *namespace_of(const Selection *selection, const Reference *name)
{
    return *name->namespace ? name->namespace : selection->namespace;
}

/* A manifest may leave its namespace to be filled in. */
static bool is_in(const char *wanted, const char *namespace)
{
    return !wanted || !*namespace || equal(wanted, namespace);
}

bool selection_matches(const Selection *selection, Reference subject, const Release *release, bool *matched)
{
    if (!labels_meet(release ? &release->labels : &(Labels){0}, &selection->requirements))
        return false;
    bool matches = !selection->names.count && is_in(selection->namespace, subject.namespace);
    EACH (name, selection->names)
        if (equal(name->name, subject.name) && is_in(namespace_of(selection, name), subject.namespace))
            matches = matched[name - selection->names.items] = true;
    return matches;
}

bool selection_ignores(const Selection *selection, const char *key, const char *name)
{
    return ANY(pattern, selection->ignored, fnmatch(*pattern, strchr(*pattern, '/') ? key : name, 0) == 0);
}

Words selection_namespaces(Arena *arena, const Selection *selection)
{
    Words namespaces = {0};
    if (!selection->names.count && selection->namespace)
        PUSH_IN(arena, namespaces, selection->namespace);
    EACH (name, selection->names) {
        const char *namespace = namespace_of(selection, name);
        if (!namespace)
            return (Words){0};
        words_add_once(arena, &namespaces, namespace);
    }
    return namespaces;
}

bool selection_is_met(const Selection *selection, const bool *matched, size_t selected, const char *origin,
                      Error *error)
{
    enum { MOST_NAMED = 10 };
    SCOPED_ARENA arena = {0};
    Words missing = {0};
    EACH (name, selection->names) {
        const char *namespace = namespace_of(selection, name);
        if (!matched[name - selection->names.items])
            PUSH_IN(&arena, missing, reference_text(&arena, or_else(namespace, ""), name->name));
    }
    const char *labelled = selection->requirements.count ? " with those labels" : "";
    if (missing.count)
        error_set(error, NULL, "no HelmRelease %s%s in %s", words_prose(&arena, &missing, MOST_NAMED),
                  labelled, origin);
    else if (selection->namespace)
        error_set(error, NULL, "no HelmRelease%s in namespace %s of %s", labelled, selection->namespace,
                  origin);
    else
        error_set(error, NULL, "no HelmRelease%s in %s", labelled, origin);
    return selected && !missing.count;
}
