#pragma once

#include <stdio.h>

/* All of an HTML page up to its heading. The title must be plain text of our own. */
void page_begin(FILE *out, const char *title);
