/* Tells of each remediation and uninstall on standard error while a watch runs. */
#pragma once

#include "remguard/judge/judge.h"

/* A zeroed Announcer is ready. */
typedef struct {
    Arena arena;
    Map by_instance;
    bool has_begun, is_last;
    bool holds_back; /* something that has only just begun, so it must be called again soon */
} Announcer;

/* The `last` call holds nothing back. */
void announce(Announcer *announcer, Assessment *assessment, bool last);
void announcer_free(Announcer *announcer);
