/* Keeps kustomize's outputs from one run to the next. They hold values, so no word of an output is stored:
 * each is replaced by its position among the words of the build's own files. An entry is thus of use only to
 * someone who has those files, and an output with any other word is not kept. */
#include <stdlib.h>

#include "kustomize.h"
#include "remguard/programs/cache.h"

#define SEPARATORS " \t\r\n\"',:=[]{}|/\\"

static const char words_of_kustomize[] =
    "--- - > >- >+ + 2 2- true false null apiVersion v1 kind ConfigMap Secret Opaque type data metadata name "
    "namespace annotations labels spec selector matchLabels template config.kubernetes.io origin path .. "
    "kustomization.yaml configuredIn configuredBy builtin ConfigMapGenerator remguard-api-version";

static size_t gap_length(const char *text)
{
    const char *next = text;
    while (*next && strchr(SEPARATORS, *next))
        next += 1 + (*next == '\\' && next[1] && strchr("nt\\", next[1]));
    return (size_t)(next - text);
}

static void add_words(Arena *arena, Words *words, const char *text)
{
    while (*(text += gap_length(text))) {
        PUSH_IN(arena, *words, text);
        text += strcspn(text, SEPARATORS);
    }
}

/* Each runs up to a separator. None if the build has a part that its name doesn't account for. */
static Words words_of_build(Arena *arena, const KustomizeOutput *output)
{
    Words words = {0};
    add_words(arena, &words, words_of_kustomize);
    StagedFolders folders = staged_closure(output->staging, output->folder);
    EACH (folder, folders) {
        if ((*folder)->is_opaque)
            return (Words){0};
        add_words(arena, &words, (*folder)->text);
        EACH (file, (*folder)->files)
            add_words(arena, &words, source_file_text(output->staging, *file));
    }
    return words;
}

/* Positions mean nothing among other words, such as those of another version of this file. */
static const char *key_of(const JobRunner *runner, const KustomizeOutput *output, const Words *words)
{
    Staging *staging = output->staging;
    const char *inputs =
        arena_format(runner->arena, "%s %zu %llx", path_base(output->folder->copy), words->count,
                     (unsigned long long)hash_text(hash_text(0, words_of_kustomize), SEPARATORS));
    return words->count ? cache_key(runner, staging->commits->builds, "kubectl", inputs) : NULL;
}

const char *cached_build(const JobRunner *runner, const KustomizeOutput *output)
{
    Arena own = {0};
    Words words =
        output->staging->uses_cache && !cache_is_empty(&own) ? words_of_build(&own, output) : (Words){0};
    const char *next = cache_read(&own, key_of(runner, output, &words));
    Buffer text = {0};
    bool is_whole = next;
    while (is_whole && *next) {
        size_t gap = gap_length(next);
        buffer_add(&text, next, gap);
        if (!*(next += gap))
            break;
        char *end = NULL;
        size_t position = strtoul(next, &end, 10);
        if ((is_whole = end > next && position < words.count))
            buffer_add(&text, words.items[position], strcspn(words.items[position], SEPARATORS));
        next = end;
    }
    arena_free(&own);
    const char *whole = buffer_finish(&text, runner->arena);
    return is_whole ? whole : NULL;
}

void cache_build(const JobRunner *runner, const KustomizeOutput *output, const char *text)
{
    Arena own = {0};
    Words words = output->staging->uses_cache ? words_of_build(&own, output) : (Words){0};
    const char *key = key_of(runner, output, &words);
    Map positions = {0};
    for (size_t i = words.count; i-- > 0;)
        map_put(&positions, arena_slice(&own, words.items[i], strcspn(words.items[i], SEPARATORS)),
                (void *)&words.items[i]);
    Buffer entry = {0};
    bool is_whole = key;
    while (is_whole && *text) {
        size_t gap = gap_length(text), length = strcspn(text + gap, SEPARATORS);
        const char **word = map_get(&positions, arena_slice(&own, text + gap, length));
        buffer_add(&entry, text, gap);
        if (word)
            buffer_format(&entry, "%td", word - words.items);
        is_whole = word || !length;
        text += gap + length;
    }
    if (is_whole)
        cache_write(&own, key, buffer_text(&entry));
    buffer_free(&entry);
    map_free(&positions);
    arena_free(&own);
}
