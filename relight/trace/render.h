/* The path tracer: a scene under a panorama. The result does not depend on the threads. */
#ifndef LM_RELIGHT_TRACE_RENDER_H
#define LM_RELIGHT_TRACE_RENDER_H

#include "core/progress.h"
#include "relight/trace/environment.h"
#include "relight/trace/viewpoint.h"

/* RGBA: the light that the scene's model sends, which is times alpha, and alpha. */
lm_status lm_render(const lm_scene *scene, const lm_viewpoint *viewpoint,
                    const lm_environment *environment, int samples, int threads,
                    const lm_progress *progress, lm_image *image, lm_error *err) LM_CHECKED;

#endif
