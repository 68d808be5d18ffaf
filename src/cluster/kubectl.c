#include "remguard/cluster/kubectl.h"

#include <errno.h>
#include <stdlib.h>

#define PROMPT_DELAY (SECOND / 2)

bool kubectl_start(Subprocess *run, const Kubectl *kubectl, const Words *arguments, Error *error)
{
    const char *program = environment_or("KUBECTL_PATH", "kubectl");
    Words argv = {0};
    PUSH(argv, program);
    PUSH_ALL(argv, *arguments);
    PUSH_ALL(argv, kubectl->flags);
    bool ok =
        subprocess_start(run, &argv, &kubectl->options) ||
        FAIL(error, "cannot run %s: %s; install kubectl, or give files with -f", program, strerror(errno));
    free(argv.items);
    return ok;
}

/* As in "E1225 11:20:07.000000 ...". */
static bool is_klog_line(const char *line)
{
    return strchr("IWE", *line) && strspn(line + 1, "0123456789") == 4;
}

void kubectl_show_prompt(const Subprocess *run, size_t *shown)
{
    if (!run->pid || *shown >= run->errors.length || clock_elapsed() - run->last_heard < PROMPT_DELAY)
        return;
    Arena arena = {0};
    Words lines = words_split(&arena, buffer_text(&run->errors) + *shown, "\r\n");
    EACH (line, lines)
        if (!after(*line, "Warning: ") && !is_klog_line(*line))
            diagnose("kubectl says: %s", *line);
    *shown = run->errors.length;
    arena_free(&arena);
}

bool kubectl_run(Subprocess *run, const Kubectl *kubectl, const Words *arguments, Error *error)
{
    if (!kubectl_start(run, kubectl, arguments, error))
        return false;
    for (size_t shown = 0; run->pid;) {
        subprocesses_poll(&run, 1, -1, PROMPT_DELAY);
        if (!kubectl->quiet)
            kubectl_show_prompt(run, &shown);
    }
    return true;
}

bool kubectl_read(const Subprocess *run, const ObjectHandler *handler, Error *error)
{
    return input_read_bytes("kubectl's output", buffer_text(&run->output), run->output.length, handler,
                            error);
}

KubectlError kubectl_error(const Subprocess *run)
{
    static const struct {
        const char *words;
        KubectlError error;
    } known[] = {
        {"Error from server (Forbidden)", KUBECTL_FORBIDDEN},
        {"Error from server (NotFound)", KUBECTL_NOT_FOUND},
        {"Error from server (Conflict)", KUBECTL_CONFLICT},
        {"Error from server (AlreadyExists)", KUBECTL_CONFLICT},
        {"Error from server (Expired)", KUBECTL_VERSION_GONE},
        {"Error from server (Gone)", KUBECTL_VERSION_GONE},
        {"Too large resource version", KUBECTL_VERSION_GONE},
        {"You must be logged in", KUBECTL_NOT_LOGGED_IN},
        {"credential plugin allowlist", KUBECTL_PLUGIN_NOT_ALLOWED},
    };
    for (size_t i = 0; run->status != 0 && i < COUNT_OF(known); i++)
        if (strstr(buffer_text(&run->errors), known[i].words))
            return known[i].error;
    return KUBECTL_OTHER;
}

Words kubectl_complaints(Arena *arena, const Subprocess *run)
{
    Words said = {0}, lines = words_split(arena, buffer_text(&run->errors), "\r\n");
    EACH (line, lines)
        if (!after(*line, "Warning: ") &&
            (!is_klog_line(*line) || (!said.count && line + 1 == lines.items + lines.count)))
            PUSH_IN(arena, said, *line);
    return said;
}

bool kubectl_failure(const Subprocess *run, const char *doing, Error *error)
{
    if (run->timed_out)
        return FAIL(error, "cannot %s: timed out, with no answer for %s; --request-timeout changes the limit",
                    doing, duration_text(run->silence_limit).text);
    Arena arena = {0};
    Words said = kubectl_complaints(&arena, run);
    if (said.count)
        error_set(error, NULL, "cannot %s: %s", doing, words_join(&arena, &said, " "));
    else
        error_set(error, NULL, "cannot %s: kubectl ended with status %d", doing, run->status);
    arena_free(&arena);
    return false;
}
