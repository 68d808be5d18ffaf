/* The parts of release_decode. */
#pragma once

#include "remguard/base/text.h"
#include "remguard/flux/release.h"

static inline const char *keep(Release *release, const char *text)
{
    return *text ? arena_text(&release->arena, text) : "";
}

void decode_spec(Release *release, const Field *root);
void decode_status(Release *release, const Field *root);
