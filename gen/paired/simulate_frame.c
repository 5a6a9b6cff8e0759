#include <string.h>

#include "gen/paired/simulate_set.h"

/* At full flash: what the room's brightness gains, and the flux of the lamp at the camera. */
#define FLASH_IN_ROOM 1.5
#define FLASH_FLUX 6.0
/* How bright the inside of a hollow head is, beside its outside. */
#define INSIDE 0.08f

/* The share of a frame's exposure in which the flash is lit. The shutter never closes. */
static double flash_share(const lm_film_set *set, double time, double rate) {
    if (isnan(set->flash))
        return 0;
    double from = fmax(time - 0.5 / rate, set->flash);
    return fmax(fmin(time + 0.5 / rate, set->flash + LM_FLASH_SECONDS) - from, 0) * rate;
}

/* In the head's frame. */
static lm_lights lights_on(const lm_film_set *set, const lm_mat3 *to_head, double gain,
                           double flash) {
    lm_lights lights = set->lights;
    for (int c = 0; c < 3; c++) {
        lights.ambient[c] *= gain;
        for (int k = 0; k < lights.count; k++)
            lights.items[k].flux[c] *= gain;
    }
    double flux = FLASH_FLUX * flash;
    if (flash > 0)
        lights.items[lights.count++] = (lm_light){{0, 0, 1}, {flux, flux, flux}};
    for (int k = 0; k < lights.count; k++)
        lights.items[k].direction = lm_mat3_apply(to_head, lights.items[k].direction);
    return lights;
}

static lm_camera enlarged(lm_camera camera, int times) {
    camera.size.width *= times, camera.size.height *= times;
    camera.fx *= times, camera.fy *= times, camera.cx *= times, camera.cy *= times;
    return camera;
}

/* Also gives the share of each pixel that the mesh covers, as a code. */
static void lay_over(const lm_raster *raster, const lm_raster_mesh *mesh, int fronts,
                     const float *radiance, int times, lm_image *picture, uint8_t *matte) {
    const int width = raster->size.width;
    const float share = 1.0f / (float)(times * times);
    float *pixel = picture->pixels;
    for (int y = 0; y < raster->size.height; y += times)
        for (int x = 0; x < width; x += times, pixel += 3) {
            const lm_fragment *corner = raster->fragments + (size_t)y * width + x;
            float sum[3] = {0}, covered = 0;
            for (int down = 0; down < times; down++)
                for (int across = 0; across < times; across++) {
                    const lm_fragment *fragment = corner + down * width + across;
                    if (fragment->triangle < 0)
                        continue;
                    float seen[3];
                    lm_fragment_blend(fragment, mesh, radiance, 3, seen);
                    float lit = fragment->triangle < fronts ? 1 : INSIDE;
                    sum[0] += lit * seen[0], sum[1] += lit * seen[1], sum[2] += lit * seen[2];
                    covered++;
                }
            for (int c = 0; covered > 0 && c < 3; c++)
                pixel[c] = pixel[c] * (1 - covered * share) + sum[c] * share;
            *matte++ = (uint8_t)(255 * covered * share + 0.5f);
        }
}

void lm_film_develop(const lm_film_set *set, const lm_image *picture, lm_random random,
                     uint8_t *codes) {
    enum { PIECE = 1024 };
    size_t count = lm_image_values(picture);
    lm_colour_codes(picture->pixels, count, 1, LM_SRGB, codes);
    for (size_t at = 0; set->settings.noise > 0 && at < count; at += PIECE) {
        const int8_t *grain = set->grain + lm_random_below(&random, LM_GRAIN);
        uint8_t *piece = codes + at;
        const size_t length = LM_MIN(PIECE, count - at);
#pragma omp simd
        for (size_t i = 0; i < length; i++) {
            int16_t code = (int16_t)(piece[i] + grain[i]);
            piece[i] = (uint8_t)LM_CLAMP(code, 0, 255);
        }
    }
}

/* What the camera would see with nobody there. `view` takes the head to that camera. */
static void draw_room(const lm_film_set *set, lm_reel_kind reel, const lm_mat3 *turn,
                      const lm_head_pose *view, float gain, lm_image *picture) {
    if (reel == LM_REEL_FRONT) {
        const size_t count = lm_image_values(picture);
#pragma omp simd
        for (size_t i = 0; i < count; i++)
            picture->pixels[i] = gain * set->plate.pixels[i];
        return;
    }
    lm_mat3 to_room = lm_mat3_multiply(*turn, lm_mat3_transpose(view->rotation));
    lm_mat3 to_panorama = lm_mat3_multiply(set->heading, to_room);
    gain *= set->exposure;
    lm_pyramid_view(&set->pyramid, &set->ego, &to_panorama, (float[]){gain, gain, gain},
                    picture->pixels);
}

lm_status lm_film_frame(const void *context, lm_reel_kind reel, int frame, uint8_t *codes,
                        lm_error *err) {
    const lm_film_set *set = context;
    const lm_simulation_settings *s = &set->settings;
    const bool worn = reel == LM_REEL_EGO;
    const lm_camera *camera = worn ? &set->ego : &set->front;
    lm_acting acting = lm_film_acting(set, reel, frame);
    lm_head_pose view = worn ? set->mount : lm_actor_pose(&acting, set->seat);

    lm_raster_mesh mesh = set->actor.rest;
    LM_AUTO_FREE float(*positions)[3] = lm_alloc(mesh.vertex_count, 2 * sizeof *positions);
    LM_AUTO_FREE uint32_t(*kept)[3] = lm_alloc(mesh.triangle_count, sizeof *kept);
    if (!positions || !kept)
        return LM_FAIL_MEMORY(err);
    float(*radiance)[3] = positions + mesh.vertex_count;
    lm_actor_move(&set->actor, &acting, mesh.positions = positions);

    double time = lm_film_time(set, reel, frame);
    double flash = flash_share(set, time, worn ? s->ego.rate : s->front.rate);
    double gain = exp2(s->flicker * lm_acting_wander(set->person, "flicker", 5, time)) +
                  FLASH_IN_ROOM * flash;
    lm_mat3 to_head = lm_mat3_transpose(acting.turn), from_view = lm_mat3_transpose(view.rotation);
    lm_lights lights = lights_on(set, &to_head, gain, flash);
    lm_vec3 eye = lm_mat3_apply(&from_view, lm_vec3_scale(view.translation, -1));
    LM_TRY(lm_actor_shade(&set->actor, &mesh, &lights, eye, radiance, err));
    int fronts = lm_actor_cull(&set->actor, eye, &mesh, kept);
    LM_AUTO(lm_raster) raster = {0};
    lm_camera fine = enlarged(*camera, s->supersample);
    LM_TRY(lm_raster_draw(&raster, &mesh, &view, &fine, err));

    LM_AUTO(lm_image) picture = {0};
    LM_TRY(lm_image_create(&picture, camera->size.width, camera->size.height, 3, err));
    LM_AUTO_FREE uint8_t *matte = lm_alloc(lm_image_area(&picture), 1);
    if (!matte)
        return LM_FAIL_MEMORY(err);
    draw_room(set, reel, &acting.turn, &view, (float)gain, &picture);
    lay_over(&raster, &mesh, fronts, radiance[0], s->supersample, &picture, matte);
    lm_camera_blank(camera, &picture);
    lm_random noise = lm_random_for(set->person, worn ? "ego noise" : "front noise");
    lm_film_develop(set, &picture, lm_random_at(noise, (uint64_t)frame), codes);
    if (worn || s->cutout != LM_SIMULATE_MATTE)
        return LM_OK;
    for (size_t i = lm_image_area(&picture); i-- > 0;) {
        const uint8_t pixel[4] = {codes[3 * i], codes[3 * i + 1], codes[3 * i + 2], matte[i]};
        memcpy(codes + 4 * i, pixel, sizeof pixel);
    }
    return LM_OK;
}
