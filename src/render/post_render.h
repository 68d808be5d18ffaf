/* What helm-controller does to a rendered chart before Helm stores it. */
#pragma once

#include "remguard/render/render.h"

/* Every release has a post-renderer for Flux's labels, and that puts a List's items in its place. */
void post_render_unpack_lists(Arena *arena, const LintRelease *release, RenderedObjects *objects);
/* NULL if the release has no `postRenderers`, or they have nothing to work on. */
Job *post_render_job(const JobRunner *runner, const LintRelease *release, const RenderedObjects *objects);
/* Puts what that job printed in the place of the objects that it was given. */
bool post_render_finish(Arena *arena, LintRelease *release, const Job *job, RenderedObjects *objects,
                        Error *error);
