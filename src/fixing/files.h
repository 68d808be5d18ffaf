#pragma once

#include "remguard/fixing/fixing.h"

/* Each document is edited alone, so that a large file is not parsed again for each edit. */
struct EditedDocument {
    const char *original, *text;
    size_t first_line;
    bool is_encrypted;
};

/* Byte for byte, unlike text_of_file. NULL if it can't be read, or holds a NUL as UTF-16 does. */
const char *bytes_of_file(Arena *arena, const char *path);
/* The start of the document at that place, whatever it holds. */
Site document_at(Fixing *fixing, Place place);
/* Its `line` is 0 where no release and no patch is at that place. */
Site site_at(Fixing *fixing, Place place);
bool is_same_site(Site a, Site b);
/* NULL if it may be edited. */
const char *why_not_editable(Arena *arena, Site site);
void undo_edits(Fixing *fixing);
/* Has each later build read the edited texts. */
void publish_edits(Fixing *fixing);
/* Makes the edits of the plans that are tried, and has lint read those texts. A plan whose edit can't be
 * made is rejected, and then the result is false. */
bool make_edits(Fixing *fixing);
