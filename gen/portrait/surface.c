#include "gen/portrait/surface.h"

#include <stdio.h>

#include "core/colour.h"

lm_status lm_surface_open(lm_surface_fields *s, lm_size size, lm_fields *fields, lm_error *err) {
    const lm_field_row rows[] = {
        {&s->albedo,
         {"albedo",
          LM_UINT8,
          {size.height, size.width, 3},
          "the subject's diffuse colour; 0 where alpha is",
          "none",
          "srgb",
          .optional = true}},
        {&s->normals,
         {"normals",
          LM_FLOAT32,
          {size.height, size.width, 3},
          "in the camera's frame; 0 where alpha is",
          "unit vector",
          "signed",
          10,
          .optional = true}},
        {0},
    };
    return lm_fields_add_rows(fields, rows, err);
}

lm_status lm_light_fields_open(lm_light_fields *light, lm_size size, lm_fields *fields,
                               lm_error *err) {
    static const char *const names[] = {"diffuse_light", "specular_light_1", "specular_light_16",
                                        "specular_light_32", "specular_light_64"};
    for (size_t i = 0; i < LM_COUNT(names); i++) {
        lm_field field = {"",
                          LM_FLOAT32,
                          {size.height, size.width, 3},
                          i ? "mean radiance about the reflected ray, under a Phong lobe of this "
                              "exponent; no shadows"
                            : "irradiance over pi at each pixel's normal; no shadows",
                          "source radiance x gain",
                          "linear",
                          10,
                          .optional = true};
        snprintf(field.name, sizeof field.name, "%s", names[i]);
        LM_TRY(lm_fields_add(fields, field, &light->maps[i], err));
    }
    return LM_OK;
}

bool lm_light_fields_stored(const lm_light_fields *light) {
    bool stored = false;
    for (size_t i = 0; i < LM_COUNT(light->maps); i++)
        stored |= light->maps[i]->stored;
    return stored;
}

/* Albedo and normals, both times alpha so that the void around the subject does not bleed in; then
 * alpha. */
static void read_surface(const void *context, int y, float *const *planes) {
    const lm_view *view = context;
    lm_zoom_read_rgb(&view->albedo, y, planes);
    lm_zoom_read_rgb(&view->normals, y, planes + 3);
    for (int x = 0; x < view->size.width; x++) {
        planes[6][x] = view->alpha.pixels ? *lm_image_at(&view->alpha, x, y) : 1;
        for (int c = 0; c < 6; c++)
            planes[c][x] *= planes[6][x];
    }
}

lm_status lm_surface_write(const lm_surface_fields *s, const lm_sitting *sitting, lm_zoom *zoom,
                           lm_error *err) {
    const lm_view *view = &sitting->sitter->field->view;
    if (!view->albedo.pixels || !view->normals.pixels)
        return LM_FAIL(err, LM_BAD_DATA,
                       "subject %d has no albedo or normals; pack its folder again",
                       sitting->sitter->subject);
    const lm_framing *framing = &sitting->framing;
    lm_size size = framing->camera.size;
    lm_zoom_job job = {view->size, size, framing->across, framing->down, 7, read_surface, view};
    LM_TRY(lm_zoom_start(zoom, &job, err));
    float flip = sitting->augmentation.mirrored ? -1 : 1;
    for (int y = 0; y < size.height; y++) {
        float *const *row = lm_zoom_row(zoom, y);
        size_t at = (size_t)y * size.width;
        /* The row of normals first holds the albedo on its way to being encoded. */
        float *out = (float *)lm_field_in(s->normals, sitting->sample) + 3 * at;
        for (int x = 0; x < size.width; x++)
            for (int c = 0; c < 3; c++)
                out[3 * x + c] = sitting->alpha[at + x] ? row[c][x] / row[6][x] : 0;
        lm_colour_codes(out, 3 * (size_t)size.width, 1, LM_SRGB,
                        (uint8_t *)lm_field_in(s->albedo, sitting->sample) + 3 * at);
        for (int x = 0; x < size.width; x++, out += 3) {
            lm_vec3 n = {flip * row[3][x], row[4][x], row[5][x]};
            n = !sitting->alpha[at + x] ? (lm_vec3){0}
                : lm_vec3_dot(n, n) > 0 ? lm_vec3_unit(n)
                                        : (lm_vec3){0, 0, 1};
            memcpy(out, (float[]){n.x, n.y, n.z}, 3 * sizeof *out);
        }
    }
    return LM_OK;
}

void lm_light_fields_write(const lm_light_fields *light, const lm_surface_fields *surface,
                           const lm_sitting *sitting, const lm_lit *lit, float gain) {
    /* Rays meet the subject as they did in the capture; from far off, if its lens is not known. */
    const lm_view *captured = &sitting->sitter->field->view;
    lm_camera camera = sitting->framing.camera;
    camera.fx = camera.fy =
        sitting->framing.down.scale *
        lm_camera_pinhole(captured->size, fmax(captured->fov, 1e-3), LM_LONG_SIDE).fx;
    lm_surface_view view = {&camera, lm_take_rotation(sitting, lit),
                            lm_field_in(surface->normals, sitting->sample)};
    for (int c = 0; c < 3; c++)
        view.scale[c] = gain * sitting->augmentation.white_balance[c];
    for (int i = 0; i <= LM_LOBES; i++)
        if (light->maps[i]->stored)
            lm_light_map_draw(&lit->scene->lobes, LM_MAX(i - 1, 0), i > 0, &view,
                              lm_field_in(light->maps[i], sitting->sample));
}
