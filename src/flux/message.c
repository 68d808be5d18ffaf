/* helm-controller's wording. Only the start of a message is matched, as the rest holds a chart's text. */
#include <ctype.h>

#include "remguard/observation.h"
#include "remguard/text.h"

enum { LONGEST_GIST = 1000 };

const char *message_gist(Arena *arena, const char *message)
{
    const char *end = strstr(message, "Last Helm logs:");
    size_t length = end ? (size_t)(end - message) : strlen(message);
    bool cut = length > LONGEST_GIST;
    if (cut)
        for (length = LONGEST_GIST; length > 0 && (message[length] & 0xc0) == 0x80;)
            length--;
    char *gist = arena_take(arena, length + sizeof "..."), *next = gist;
    bool spaced = false;
    for (size_t i = 0; i < length; i++) {
        char c = message[i];
        if (c == ' ' || (c >= '\t' && c <= '\r')) {
            spaced = next > gist;
            continue;
        }
        if (spaced)
            *next++ = ' ';
        *next++ = c;
        spaced = false;
    }
    snprintf(next, sizeof "...", "%s", cut ? "..." : "");
    return gist;
}

typedef struct {
    const char *start;
    SignKind kind;
    Action action;
} Wording;

static const Wording reasons[] = {
    {"InstallSucceeded", SIGN_SUCCEEDED, ACTION_INSTALL},
    {"InstallFailed", SIGN_FAILED, ACTION_INSTALL},
    {"UpgradeSucceeded", SIGN_SUCCEEDED, ACTION_UPGRADE},
    {"UpgradeFailed", SIGN_FAILED, ACTION_UPGRADE},
    {"TestSucceeded", SIGN_SUCCEEDED, ACTION_TEST},
    {"TestFailed", SIGN_FAILED, ACTION_TEST},
    {"RollbackSucceeded", SIGN_ROLLBACK, ACTION_NONE},
    {"Rollback", SIGN_ROLLBACK_BEGUN, ACTION_NONE},
    {"UninstallSucceeded", SIGN_TEARDOWN, ACTION_NONE},
    {"Uninstall", SIGN_TEARDOWN_BEGUN, ACTION_NONE},
    {"PendingRelease", SIGN_FAILED, ACTION_NONE},
    {"RetriesExceeded", SIGN_FOUND_FAILED, ACTION_NONE},
    {"RetryAfterInterval", SIGN_FOUND_FAILED, ACTION_NONE},
    {"MissingRollbackTarget", SIGN_FOUND_FAILED, ACTION_NONE},
};

/* v2beta1's Events have the reason "info" or "error". It sends none when it uninstalls for a deletion. */
static const Wording legacy_messages[] = {
    {"Helm install succeeded", SIGN_SUCCEEDED, ACTION_INSTALL},
    {"Helm install failed", SIGN_FAILED, ACTION_INSTALL},
    {"Helm upgrade succeeded", SIGN_SUCCEEDED, ACTION_UPGRADE},
    {"Helm upgrade failed", SIGN_FAILED, ACTION_UPGRADE},
    {"Helm test succeeded", SIGN_SUCCEEDED, ACTION_TEST},
    {"Helm test failed", SIGN_FAILED, ACTION_TEST},
    {"Helm rollback succeeded", SIGN_ROLLBACK, ACTION_NONE},
    {"Helm rollback failed", SIGN_ROLLBACK_BEGUN, ACTION_NONE},
    {"Helm uninstall succeeded", SIGN_TEARDOWN, ACTION_NONE},
    {"Helm uninstall failed", SIGN_TEARDOWN_BEGUN, ACTION_NONE},
};

/* A deletion or a rename uninstalls without these words. */
static const Wording progress_messages[] = {
    {"running 'install' action", SIGN_STARTED, ACTION_INSTALL},
    {"running 'upgrade' action", SIGN_STARTED, ACTION_UPGRADE},
    {"running 'uninstall' action", SIGN_TEARDOWN_BEGUN, ACTION_NONE},
    {"running 'rollback' action", SIGN_ROLLBACK_BEGUN, ACTION_NONE},
    {"release is in a failed state", SIGN_FOUND_FAILED, ACTION_NONE},
    {"release locked", SIGN_FOUND_FAILED, ACTION_NONE},
    {"failed to run 'install' action", SIGN_FOUND_FAILED, ACTION_INSTALL},
    {"failed to run 'upgrade' action", SIGN_FOUND_FAILED, ACTION_UPGRADE},
};

static Sign match(const Wording *wordings, size_t count, const char *text, const char *message)
{
    Sign sign = {.count = 1, .text = message};
    for (const Wording *wording = wordings; wording < wordings + count; wording++) {
        if (tolower((unsigned char)*text) == tolower((unsigned char)*wording->start) &&
            after(text + 1, wording->start + 1)) {
            sign.kind = wording->kind;
            sign.action = wording->action;
            break;
        }
    }
    return sign;
}

/* Helm's own error, and not the same words at the end of a hook's. */
static bool found_no_release(const char *message)
{
    const char *failure = strstr(message, " failed: ");
    return failure && ends_with(message, "release: not found") &&
           (after(failure, " failed: uninstall: ") || after(failure, " failed: release: not found"));
}

Sign sign_from_reason(const char *reason, const char *message)
{
    Sign sign = equal(reason, "info") || equal(reason, "error")
                    ? match(legacy_messages, COUNT_OF(legacy_messages), message, message)
                    : match(reasons, COUNT_OF(reasons), reason, message);
    if (sign.kind == SIGN_TEARDOWN_BEGUN && found_no_release(message))
        sign.kind = SIGN_FOUND_FAILED;
    return sign;
}

Sign sign_from_progress(const char *message)
{
    return match(progress_messages, COUNT_OF(progress_messages), message, message);
}
