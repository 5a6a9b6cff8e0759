#include "core/turntable.h"

#include "core/colour.h"
#include "core/resize.h"
#include "core/sphere.h"
#include "core/vector.h"

/* Light above this many times the mean counts as a peak, so peaks cover under 1/16 of the sphere.
 */
#define PEAK 16

typedef struct lm_peak {
    lm_vec3 direction;
    double side; /* radians */
    float flux[3];
} peak;

static lm_status build_phases(const lm_image *panorama, lm_turntable *t, lm_error *err) {
    int width = t->size.width;
    int phases = t->phase_count = LM_CLAMP(panorama->width / width, 1, LM_MAX_PHASES);
    LM_AUTO(lm_image) strips = {0};
    LM_TRY(lm_resize_map_box(panorama, (lm_size){width * phases, t->size.height}, &strips, err));
    for (int p = 0; p < phases; p++) {
        LM_TRY(lm_image_create(&t->phases[p], width, t->size.height, 3, err));
        for (int y = 0; y < t->size.height; y++)
            for (int x = 0; x < width; x++) {
                lm_v4 sum = {0};
                for (int k = x * phases + p; k < (x + 1) * phases + p; k++)
                    sum += lm_v4_load(
                        lm_image_at(&strips, k < strips.width ? k : k - strips.width, y));
                lm_v4_store(lm_image_at(&t->phases[p], x, y), sum / (float)phases);
            }
    }
    return LM_OK;
}

static void draw_level(const lm_turntable *t, const lm_mat3 *rotation, const float scale[3],
                       float *rgb) {
    int width = t->size.width, phases = t->phase_count;
    int step = lm_mat3_determinant(*rotation) < 0 ? -1 : 1;
    /* Where the left edge of the map's first texel, or if mirrored its right edge, falls. */
    double u, v;
    lm_sphere_locate(lm_mat3_apply(rotation, (lm_vec3){0, 0, 1}), &u, &v);
    double place = (u * width - (step < 0)) * phases, whole = floor(place + 1e-6);
    float share = place - whole > 1e-6 ? (float)(place - whole) : 0;
    int early = lm_wrap((int)whole, width * phases), late = lm_wrap(early + 1, width * phases);
    lm_v4 scales = {scale[0], scale[1], scale[2], 0};
    lm_v4 early_weight = scales * (1 - share), late_weight = scales * share;
    for (int y = 0; y < t->size.height; y++) {
        const float *a = lm_image_row(&t->phases[early % phases], y);
        const float *b = lm_image_row(&t->phases[late % phases], y);
        for (int x = 0, run; x < width; x += run) {
            int i = lm_wrap(early / phases + step * x, width);
            int j = lm_wrap(late / phases + step * x, width);
            run = LM_MIN(width - x, step > 0 ? width - LM_MAX(i, j) : LM_MIN(i, j) + 1);
#pragma GCC unroll 4
            for (int k = 0; k < run; k++, rgb += 3)
                lm_v4_store(rgb, lm_v4_load(a + 3 * (i + step * k)) * early_weight +
                                     lm_v4_load(b + 3 * (j + step * k)) * late_weight);
        }
    }
}

/* Moves the light above the threshold out of `fine`, into the list of peaks. */
static lm_status take_peaks(lm_image *fine, lm_turntable *t, lm_error *err) {
    double flux[3];
    lm_sphere_flux(fine, flux);
    float limit = PEAK * lm_luminance((float[]){flux[0], flux[1], flux[2]}) / (float)(4 * LM_PI);
    size_t capacity = 0;
    for (int y = 0; y < fine->height; y++) {
        double area = lm_sphere_texel_area(y, fine->width, fine->height);
        for (int x = 0; x < fine->width; x++) {
            float *texel = lm_image_at(fine, x, y), luminance = lm_luminance(texel);
            if (luminance <= limit)
                continue;
            LM_TRY(lm_reserve(&t->peaks, &capacity, t->peak_count + 1, sizeof(peak), err));
            peak *p = &t->peaks[t->peak_count++];
            *p = (peak){lm_sphere_direction((x + 0.5) / fine->width, (y + 0.5) / fine->height),
                        LM_PI / fine->height};
            for (int c = 0; c < 3; c++) {
                float kept = texel[c] * (limit / luminance);
                p->flux[c] = (float)((texel[c] - kept) * area);
                texel[c] = kept;
            }
        }
    }
    lm_sphere_flux(fine, t->rest_flux);
    return LM_OK;
}

lm_status lm_turntable_build(const lm_image *panorama, lm_size size, bool level, lm_turntable *t,
                             lm_error *err) {
    *t = (lm_turntable){size};
    if (level)
        return build_phases(panorama, t, err);
    LM_AUTO(lm_image) fine = {0};
    int height = LM_MIN(panorama->height, LM_MAX(4 * size.height, 2 * size.width));
    LM_TRY(lm_resize_map(panorama, (lm_size){2 * height, height}, &fine, err));
    LM_TRY(take_peaks(&fine, t, err));
    /* Texels near the map's poles are thin, but no shorter. */
    double texel = 2 * LM_PI * LM_PI / size.width / size.height;
    return lm_pyramid_build(&fine, panorama->width, (lm_footprints){texel / 2, texel}, &t->rest,
                            err);
}

static double overlap(int cell, double from, double to) {
    return (fmin(cell + 1, to) - fmax(cell, from)) / (to - from);
}

/* Spreads a peak over the texels under a square a little larger than its own. */
static void add_peak(const peak *p, const lm_camera *camera, const lm_mat3 *to_map,
                     const float scale[3], const lm_image *map) {
    lm_vec3 ray = lm_mat3_apply(to_map, p->direction);
    double x, y, width = map->width, height = map->height;
    lm_camera_project(camera, ray, &x, &y);
    /* A warp brings the peak nearer, and shows it at a slant. */
    lm_vec3 sight = {ray.x, ray.y, ray.z + camera->forward};
    double growth = lm_vec3_dot(sight, ray) / pow(lm_vec3_length(sight), 3);
    double down = 0.7 * p->side * sqrt(growth) * height / LM_PI;
    double across = fmin(down * width / (2 * height * sin(y / height * LM_PI) + 1e-9), width / 2);
    double top = fmax(y - down, 0), bottom = fmin(y + down, height), area = 0;
    for (int row = (int)top; row < bottom; row++)
        area += overlap(row, top, bottom) * lm_sphere_texel_area(row, map->width, map->height);
    for (int row = (int)top; row < bottom; row++)
        for (int column = (int)floor(x - across); column < x + across; column++) {
            double share = overlap(row, top, bottom) * overlap(column, x - across, x + across);
            float *texel = lm_image_at(map, lm_wrap(column, map->width), row);
            for (int c = 0; c < 3; c++)
                texel[c] += (float)(share * growth / area) * scale[c] * p->flux[c];
        }
}

void lm_turntable_draw(const lm_turntable *t, const lm_mat3 *rotation, double forward,
                       const float scale[3], float *rgb) {
    if (t->phase_count) {
        draw_level(t, rotation, scale, rgb);
        return;
    }
    lm_camera camera = lm_camera_latlong(t->size, forward);
    lm_image map = {t->size.width, t->size.height, 3, rgb};
    lm_pyramid_view(&t->rest, &camera, rotation, scale, rgb);
    if (forward == 0) {
        /* Look-ups miss the total by a few parts in ten thousand; more in a tiny map. */
        double flux[3];
        lm_sphere_flux(&map, flux);
        float fix[3];
        for (int c = 0; c < 3; c++)
            fix[c] = flux[c] > 0 ? (float)(t->rest_flux[c] * scale[c] / flux[c]) : 1;
        for (size_t i = 0; i < lm_image_values(&map); i += 3)
            for (int c = 0; c < 3; c++)
                rgb[i + c] *= fix[c];
    }
    lm_mat3 to_map = lm_mat3_transpose(*rotation);
    for (size_t i = 0; i < t->peak_count; i++)
        add_peak(&t->peaks[i], &camera, &to_map, scale, &map);
}

void lm_turntable_free(lm_turntable *t) {
    for (int p = 0; p < LM_MAX_PHASES; p++)
        lm_image_free(&t->phases[p]);
    lm_pyramid_free(&t->rest);
    free(t->peaks);
    *t = (lm_turntable){0};
}
