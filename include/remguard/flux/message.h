/* What helm-controller says in a condition, an Event or its log. It is cleaned and classified here, once. */
#pragma once

#include <stdint.h>

#include "remguard/base/memory.h"

/* In a refusal by the policies of `protect`, before the resource and the name of the object. */
#define KUBECTL_LEAD "To allow that: kubectl annotate "

typedef enum { ACTION_NONE, ACTION_INSTALL, ACTION_UPGRADE, ACTION_TEST } Action;

typedef enum {
    ABOUT_OTHER,
    ABOUT_HELM_CHART,
    ABOUT_ATTEMPT, /* an install, an upgrade or a test */
    ABOUT_TEARDOWN,
    ABOUT_ROLLBACK,
    ABOUT_UNINSTALL,       /* for a deletion or a change of target */
    ABOUT_STRAY_UNINSTALL, /* no telling whose */
    ABOUT_UNREADABLE,      /* an object of the release that could not be read */
} Topic;

typedef enum {
    OUTCOME_UNTOLD,
    OUTCOME_RUNNING,
    OUTCOME_SUCCEEDED,
    OUTCOME_FAILED,
    OUTCOME_FOUND_FAILED, /* it failed earlier, and this may be said many times */
} Outcome;

typedef enum {
    CAUSE_NONE,
    CAUSE_ERROR,
    CAUSE_TIMEOUT,
    CAUSE_INTERRUPTED, /* the controller stopped, and left the release pending */
    CAUSE_NAME_IN_USE,
} Cause;

/* Which Helm release it is. A change of any of these uninstalls it. "" is not known. */
typedef struct {
    const char *storage_namespace, *namespace, *name, *chart;
} ReleaseTarget;

/* What helm-controller uninstalls a release for, if it changes. In the order in which it compares them. */
typedef enum {
    TARGET_UNTOLD,
    TARGET_STORAGE_NAMESPACE,
    TARGET_NAMESPACE,
    TARGET_RELEASE_NAME,
    TARGET_CHART_NAME,
} Target;

typedef struct {
    const char *text;
    Topic topic;
    Action action;
    Outcome outcome;
    Cause cause;
    Target changed; /* only the log tells */
} Message;

/* These take cleaned text, and keep the pointer. */
Message message_of_event(const char *reason, const char *text);
/* `uninstall_remediates` tells that the controller reports no other uninstall, as v2beta1 does. */
Message message_of_condition(const char *type, const char *reason, const char *text,
                             bool uninstall_remediates);
Message message_of_log_line(const char *text);

/* Helm's own error, without the controller's words before it. */
const char *message_error(const Message *message);
/* What a time-out was waiting for, each as "Deployment/web". */
Words message_awaited_resources(Arena *arena, const Message *message);
/* The release that it names, if any. No message names the storage namespace. */
ReleaseTarget message_target(Arena *arena, const Message *message);

static inline bool message_is_remediation(const Message *message)
{
    return message->topic == ABOUT_TEARDOWN || message->topic == ABOUT_ROLLBACK;
}

static inline bool message_is_failed_attempt(const Message *message)
{
    return message->topic == ABOUT_ATTEMPT && message->outcome >= OUTCOME_FAILED;
}

static inline bool message_unlocks_uninstall(const Message *message)
{
    return message->topic == ABOUT_STRAY_UNINSTALL && message->outcome == OUTCOME_FOUND_FAILED;
}

const char *action_name(Action action);
/* "releaseName changed" */
const char *target_change_text(Target target);
