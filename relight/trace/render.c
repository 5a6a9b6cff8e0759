#include "relight/trace/render.h"

#include "relight/trace/differential.h"

lm_status lm_render(const lm_scene *scene, const lm_viewpoint *viewpoint,
                    const lm_environment *environment, int samples, int threads,
                    const lm_progress *progress, lm_image *image, lm_error *err) {
    LM_AUTO(lm_layers) layers = {0};
    lm_tracing tracing = {scene,   NULL,    environment,         *viewpoint,
                          samples, threads, .progress = progress};
    LM_TRY(lm_render_layers(&tracing, &layers, err));
    *image = lm_image_take(&layers.object);
    return LM_OK;
}
