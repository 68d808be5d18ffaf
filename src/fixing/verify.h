#pragma once

#include "files.h"

/* Whether the findings of the tried plans are gone, and nothing else has changed. If not, it rejects the
 * plans that it can tell are at fault, which may be none. */
bool verify_edits(Fixing *fixing, Linted later);
