#include "relight/stage/figure.h"

#include <string.h>

#include "relight/trace/ball.h"

static lm_status create_sphere(lm_model *model, lm_error *err) {
    return lm_model_add_ball(model, (lm_vec3){0}, (lm_vec3){1, 1, 1}, 128, (lm_material){{1, 1, 1}},
                             err);
}

static void make_of(lm_surface *surface, lm_made_of kind) {
    lm_material *material = &surface->material;
    if (kind == LM_MADE_OF_AUTO)
        return;
    bool skin = kind == LM_MADE_OF_SKIN;
    material->specular = skin ? 0.028f : (float)(kind == LM_MADE_OF_MIRROR);
    material->roughness = skin ? 0.48f : 0;
    material->softness = skin;
    if (kind != LM_MADE_OF_WHITE)
        return;
    material->colour[0] = material->colour[1] = material->colour[2] = 1;
    lm_image_free(&material->texture);
    free(surface->colours);
    surface->colours = NULL;
}

static void set_materials(lm_model *model, const lm_figure_options *options) {
    lm_random random = lm_random_start(options->looks.seed, (lm_hash){0}, 0);
    for (lm_surface *s = model->surfaces; s < model->surfaces + model->surface_count; s++) {
        make_of(s, options->material);
        if (options->specular.kind != LM_UNSET)
            s->material.specular =
                (float)lm_distribution_draw(&options->specular, lm_random_for(random, "specular"));
        if (options->roughness.kind != LM_UNSET)
            s->material.roughness = (float)lm_distribution_draw(&options->roughness,
                                                                lm_random_for(random, "roughness"));
    }
}

static lm_status load_mesh(const char *path, const lm_figure_options *options, lm_model *model,
                           lm_error *err) {
    LM_TRY(lm_mesh_read(path, &options->mesh, model->surfaces, LM_MAX_SURFACES,
                        &model->surface_count, err));
    for (int i = 0; i < model->surface_count; i++)
        make_of(&model->surfaces[i], LM_MADE_OF_SKIN);
    return lm_head_dress(&options->looks, model, err);
}

/* A portrait leaves room above the head, and ends above the cut at the bottom of a scan. */
static void frame(lm_figure *figure) {
    const float *low = figure->scene.bounds.low, *high = figure->scene.bounds.high;
    lm_vec3 sides = {high[0] - low[0], high[1] - low[1], high[2] - low[2]};
    figure->aim = lm_vec3_add((lm_vec3){low[0], low[1], low[2]}, lm_vec3_scale(sides, 0.5));
    if (figure->whole) {
        figure->height = lm_vec3_length(sides);
        return;
    }
    const double headroom = 0.08, cut = 0.17;
    figure->aim.y += sides.y * (headroom + cut) / 2;
    figure->height = sides.y * (1 + headroom - cut);
}

lm_status lm_figure_stand(const lm_figure_options *options, bool bust, lm_figure *figure,
                          lm_error *err) {
    set_materials(&figure->model, options);
    LM_TRY(lm_scene_create(&figure->model, &figure->scene, err));
    figure->whole = options->whole;
    if (bust && !figure->whole) {
        figure->aim.y = LM_BUST_AIM_HEIGHT;
        figure->height = LM_BUST_FRAME_HEIGHT;
    } else {
        frame(figure);
    }
    return LM_OK;
}

lm_status lm_figure_load(const char *name, const lm_figure_options *options, lm_figure *figure,
                         lm_error *err) {
    bool bust = !strcmp(name, "bust"), sphere = !strcmp(name, "sphere");
    if ((bust || sphere) && (options->mesh.texture || options->mesh.normal_map))
        return LM_FAIL(err, LM_BAD_USAGE, "the %s takes no pictures; give them with a mesh file",
                       name);
    LM_TRY(bust     ? lm_bust_create(&options->looks, &figure->model, err)
           : sphere ? create_sphere(&figure->model, err)
                    : load_mesh(name, options, &figure->model, err));
    lm_status status = lm_figure_stand(options, bust, figure, err);
    if (status != LM_OK)
        lm_error_prefix(err, "%s", name);
    if (sphere) {
        figure->whole = true;
        figure->aim = (lm_vec3){0};
        figure->height = 2.1;
    }
    return status;
}

void lm_figure_free(lm_figure *figure) {
    lm_scene_free(&figure->scene);
    lm_model_free(&figure->model);
}

lm_viewpoint lm_figure_viewpoint(const lm_figure *figure, lm_size size, double fov,
                                 lm_mat3 rotation) {
    lm_camera camera = lm_camera_pinhole(size, fov, LM_LONG_SIDE);
    double half = figure->height / 2, distance = half * camera.fy / camera.cy;
    if (figure->whole)
        distance = hypot(half * camera.fy / LM_MIN(camera.cx, camera.cy), half);
    lm_vec3 back = lm_mat3_apply(&rotation, (lm_vec3){0, 0, distance});
    return (lm_viewpoint){camera, rotation, lm_vec3_add(figure->aim, back)};
}
