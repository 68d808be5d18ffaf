/* The lines in which two texts differ. */
#pragma once

#include "remguard/base/text.h"

typedef struct {
    const char *start;
    size_t length; /* with its line feed, which only the last may lack */
} TextLine;
typedef LIST_OF(TextLine) TextLines;

/* Lines are counted from 0. */
typedef struct {
    size_t before, removed, later, added;
} Hunk;

typedef struct {
    TextLines before, later;
    LIST_OF(Hunk) hunks;
} LineDiff;

TextLines lines_of(Arena *arena, const char *text);
/* Whatever their line feeds. */
bool lines_read_alike(TextLine a, TextLine b);
/* It is meant for a few small changes, and finds a short difference but not always the shortest. */
LineDiff line_diff(Arena *arena, const char *before, const char *later);
