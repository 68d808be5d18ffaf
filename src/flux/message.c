/* helm-controller's wording. Only the start of a message is matched, as the rest holds a chart's text. */
#include <ctype.h>

#include "remguard/observation.h"
#include "remguard/text.h"

enum { LONGEST_MESSAGE = 1000 };

const char *message_clean(Arena *arena, const char *message)
{
    const char *end = strstr(message, "Last Helm logs:");
    size_t length = end ? (size_t)(end - message) : strlen(message);
    bool cut = length > LONGEST_MESSAGE;
    if (cut)
        for (length = LONGEST_MESSAGE; length > 0 && (message[length] & 0xc0) == 0x80;)
            length--;
    char *cleaned = arena_take(arena, length + sizeof "..."), *next = cleaned;
    bool spaced = false;
    for (size_t i = 0; i < length; i++) {
        char c = message[i];
        if (c == ' ' || (c >= '\t' && c <= '\r')) {
            spaced = next > cleaned;
            continue;
        }
        if (spaced)
            *next++ = ' ';
        *next++ = c;
        spaced = false;
    }
    snprintf(next, sizeof "...", "%s", cut ? "..." : "");
    return cleaned;
}

typedef struct {
    const char *start;
    ObservationKind kind;
    Action action;
} Wording;

static const Wording reasons[] = {
    {"InstallSucceeded", OBSERVED_SUCCEEDED, ACTION_INSTALL},
    {"InstallFailed", OBSERVED_FAILED, ACTION_INSTALL},
    {"UpgradeSucceeded", OBSERVED_SUCCEEDED, ACTION_UPGRADE},
    {"UpgradeFailed", OBSERVED_FAILED, ACTION_UPGRADE},
    {"TestSucceeded", OBSERVED_SUCCEEDED, ACTION_TEST},
    {"TestFailed", OBSERVED_FAILED, ACTION_TEST},
    {"RollbackSucceeded", OBSERVED_ROLLBACK, ACTION_NONE},
    {"Rollback", OBSERVED_ROLLBACK_BEGUN, ACTION_NONE},
    {"UninstallSucceeded", OBSERVED_TEARDOWN, ACTION_NONE},
    {"Uninstall", OBSERVED_TEARDOWN_BEGUN, ACTION_NONE},
    {"PendingRelease", OBSERVED_FAILED, ACTION_NONE},
    {"RetriesExceeded", OBSERVED_FOUND_FAILED, ACTION_NONE},
    {"RetryAfterInterval", OBSERVED_FOUND_FAILED, ACTION_NONE},
    {"MissingRollbackTarget", OBSERVED_FOUND_FAILED, ACTION_NONE},
};

/* v2beta1's Events have the reason "info" or "error". It sends none when it uninstalls for a deletion. */
static const Wording legacy_messages[] = {
    {"Helm install succeeded", OBSERVED_SUCCEEDED, ACTION_INSTALL},
    {"Helm install failed", OBSERVED_FAILED, ACTION_INSTALL},
    {"Helm upgrade succeeded", OBSERVED_SUCCEEDED, ACTION_UPGRADE},
    {"Helm upgrade failed", OBSERVED_FAILED, ACTION_UPGRADE},
    {"Helm test succeeded", OBSERVED_SUCCEEDED, ACTION_TEST},
    {"Helm test failed", OBSERVED_FAILED, ACTION_TEST},
    {"Helm rollback succeeded", OBSERVED_ROLLBACK, ACTION_NONE},
    {"Helm rollback failed", OBSERVED_ROLLBACK_BEGUN, ACTION_NONE},
    {"Helm uninstall succeeded", OBSERVED_TEARDOWN, ACTION_NONE},
    {"Helm uninstall failed", OBSERVED_TEARDOWN_BEGUN, ACTION_NONE},
};

/* A deletion or a rename uninstalls without these words. */
static const Wording progress_messages[] = {
    {"running 'install' action", OBSERVED_STARTED, ACTION_INSTALL},
    {"running 'upgrade' action", OBSERVED_STARTED, ACTION_UPGRADE},
    {"running 'uninstall' action", OBSERVED_TEARDOWN_BEGUN, ACTION_NONE},
    {"running 'rollback' action", OBSERVED_ROLLBACK_BEGUN, ACTION_NONE},
    {"release is in a failed state", OBSERVED_FOUND_FAILED, ACTION_NONE},
    {"release locked", OBSERVED_FOUND_FAILED, ACTION_NONE},
    {"failed to run 'install' action", OBSERVED_FOUND_FAILED, ACTION_INSTALL},
    {"failed to run 'upgrade' action", OBSERVED_FOUND_FAILED, ACTION_UPGRADE},
};

static Observation match(const Wording *wordings, size_t count, const char *text, const char *message)
{
    Observation observation = {.count = 1, .text = message};
    for (const Wording *wording = wordings; wording < wordings + count; wording++) {
        if (tolower((unsigned char)*text) == tolower((unsigned char)*wording->start) &&
            after(text + 1, wording->start + 1)) {
            observation.kind = wording->kind;
            observation.action = wording->action;
            break;
        }
    }
    return observation;
}

/* Helm's own error, and not the same words at the end of a hook's. */
static bool found_no_release(const char *message)
{
    const char *failure = strstr(message, " failed: ");
    return failure && ends_with(message, "release: not found") &&
           (after(failure, " failed: uninstall: ") || after(failure, " failed: release: not found"));
}

Observation observation_from_reason(const char *reason, const char *message)
{
    Observation observation = equal(reason, "info") || equal(reason, "error")
                                  ? match(legacy_messages, COUNT_OF(legacy_messages), message, message)
                                  : match(reasons, COUNT_OF(reasons), reason, message);
    if (observation.kind == OBSERVED_TEARDOWN_BEGUN && found_no_release(message))
        observation.kind = OBSERVED_FOUND_FAILED;
    return observation;
}

Observation observation_from_progress(const char *message)
{
    return match(progress_messages, COUNT_OF(progress_messages), message, message);
}
