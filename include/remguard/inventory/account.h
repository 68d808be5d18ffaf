/* What a run has seen and what it has not. Only this decides a pass. */
#pragma once

#include "remguard/inventory/gap.h"

typedef enum {
    UNEXPLAINED,
    COMPARED,        /* each owner that reads the file is compared, or has a gap */
    READ_BY_NOTHING, /* and no gap could hide a reader */
    HIDDEN_BY_GAP,
} Fate;

typedef struct {
    const char *path;
    Fate fate;
} ChangedFile;

/* A zeroed Account is undecided. */
typedef struct {
    bool is_complete; /* all that was asked about is listed; for a change, git has listed its files */
    LIST_OF(ChangedFile) files;
    Gaps gaps; /* only those that could hide a loss */
} Account;

/* `allows_gaps` lets all gaps pass but those of the input and of programs. */
Conclusion account_conclusion(const Account *account, bool has_found, bool allows_gaps);
