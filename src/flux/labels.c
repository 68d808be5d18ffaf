#include "remguard/flux/labels.h"

#include "remguard/base/text.h"

static bool take(const char **text, const char *token)
{
    const char *rest = after(*text + strspn(*text, " "), token);
    if (rest)
        *text = rest;
    return rest != NULL;
}

static const char *take_word(Arena *arena, const char **text)
{
    const char *start = *text += strspn(*text, " ");
    *text += strspn(*text, ALPHANUMERIC "-_./");
    return arena_slice(arena, start, (size_t)(*text - start));
}

static bool take_requirement(Arena *arena, const char **text, Requirement *requirement)
{
    *requirement = (Requirement){.negated = take(text, "!")};
    requirement->key = take_word(arena, text);
    if (!*requirement->key || requirement->negated)
        return *requirement->key;
    if ((requirement->negated = take(text, "!=")) || take(text, "==") || take(text, "=")) {
        PUSH_IN(arena, requirement->values, take_word(arena, text));
    } else if ((requirement->negated = take(text, "notin")) || take(text, "in")) {
        if (!take(text, "("))
            return false;
        do
            PUSH_IN(arena, requirement->values, take_word(arena, text));
        while (take(text, ","));
        return take(text, ")");
    }
    return true;
}

bool requirements_parse(Arena *arena, const char *selector, Requirements *requirements)
{
    Requirement requirement;
    while (take_requirement(arena, &selector, &requirement)) {
        PUSH_IN(arena, *requirements, requirement);
        if (!selector[strspn(selector, " ")])
            return true;
        if (!take(&selector, ","))
            break;
    }
    return false;
}

const char *label_value(const Labels *labels, const char *key)
{
    const Label *found = FIND(label, *labels, equal(label->key, key));
    return found ? found->value : NULL;
}

bool labels_meet(const Labels *labels, const Requirements *requirements)
{
    EACH (requirement, *requirements) {
        const char *value = label_value(labels, requirement->key);
        bool found = value && (!requirement->values.count || words_contain(&requirement->values, value));
        if (found == requirement->negated)
            return false;
    }
    return true;
}
