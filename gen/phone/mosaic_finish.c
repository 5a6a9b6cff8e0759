#include "gen/phone/mosaic_finish.h"

#include "core/percentile.h"
#include "core/resize.h"
#include "core/sphere.h"

/* Below this width, an estimate's disagreement with the photographs is not carried further. */
enum { SEAM_WIDTH = 32, ESTIMATE_WIDTH = 256 };
/* A clipped patch of this solid angle, some 10 degrees in radius, gets half of the headroom's gain:
 * a lamp is far brighter than white, and a sky or a wall only a little. */
#define LAMP_AREA 0.1

/* Pull and push, in place: what alpha lacks comes from ever coarser means of RGB, which is times
 * alpha. If `fading`, the means stop at SEAM_WIDTH, and beyond their reach is 0. */
static lm_status spread(lm_image *rgba, bool fading, lm_error *err) {
    if (rgba->width <= (fading ? SEAM_WIDTH : 1)) {
        for (int c = 0; c < 3 && !fading && rgba->pixels[3] > 0; c++)
            rgba->pixels[c] /= rgba->pixels[3];
        return LM_OK;
    }
    LM_AUTO(lm_image) coarse = {0}, smooth = {0};
    LM_TRY(
        lm_resize_map(rgba, (lm_size){rgba->width / 2, LM_MAX(rgba->height / 2, 1)}, &coarse, err));
    /* Half of a coarse texel speaks for all of it, so the nearest seen texels count most. */
    for (float *p = coarse.pixels; p < coarse.pixels + lm_image_values(&coarse); p += 4) {
        float scale = p[3] > 0.5f ? 1 / p[3] : 2;
        for (int c = 0; c < 4; c++)
            p[c] *= scale;
    }
    LM_TRY(spread(&coarse, fading, err));
    LM_TRY(lm_resize_map(&coarse, (lm_size){rgba->width, rgba->height}, &smooth, err));
    for (size_t i = 0; i < lm_image_values(rgba); i += 4)
        for (int c = 0; c < 3; c++)
            rgba->pixels[i + c] += LM_MAX(1 - rgba->pixels[i + 3], 0) * smooth.pixels[i + c];
    return LM_OK;
}

/* Turns `seen` into the log of its ratio to the estimate, less the median of that in luminance. */
static lm_status take_ratios(lm_image *seen, const lm_image *estimate, float *median,
                             lm_error *err) {
    LM_AUTO_FREE float *levels = lm_alloc(lm_image_area(seen), sizeof *levels);
    if (!levels)
        return LM_FAIL_MEMORY(err);
    size_t count = 0;
    for (size_t i = 0; i < lm_image_area(seen); i++) {
        float *p = seen->pixels + 4 * i;
        const float *guess = estimate->pixels + 3 * i;
        float ours = lm_luminance(p), theirs = lm_luminance(guess);
        p[3] = p[3] > 0.99f && ours > 1e-30f && theirs > 1e-30f;
        for (int c = 0; c < 3; c++)
            p[c] = p[3] ? logf(p[c] + 0.02f * ours) - logf(guess[c] + 0.02f * theirs) : 0;
        if (p[3])
            levels[count++] = ours / theirs;
    }
    *median = count ? logf(lm_percentile(levels, count, 50)) : 0;
    for (float *p = seen->pixels; p < seen->pixels + lm_image_values(seen); p += 4)
        for (int c = 0; c < 3; c++)
            p[c] = p[3] * LM_CLAMP(p[c] - *median, -1, 1);
    return LM_OK;
}

/* The estimate in the map's size and units, bent to meet the photographs at their edges. */
static lm_status adapt(const lm_image *estimate, const lm_image *seen, const lm_image *sound,
                       lm_image *out, lm_error *err) {
    lm_size size = {seen->width, seen->height};
    lm_size small = lm_size_within(size, LM_MIN(estimate->width, ESTIMATE_WIDTH));
    LM_AUTO(lm_image) trusted = {0}, ratios = {0}, reduced = {0}, bends = {0};
    LM_TRY(lm_image_copy(seen, &trusted, err));
    for (size_t i = 0; i < lm_image_area(seen); i++)
        trusted.pixels[4 * i + 3] *= sound->pixels[i] > 0.5f;
    LM_TRY(lm_resize_map_box(&trusted, small, &ratios, err));
    LM_TRY(lm_resize_map_box(estimate, small, &reduced, err));
    float median = 0;
    LM_TRY(take_ratios(&ratios, &reduced, &median, err));
    LM_TRY(spread(&ratios, true, err));
    for (size_t i = 0; i < lm_image_values(&ratios); i++)
        ratios.pixels[i] = expf(ratios.pixels[i] + median);
    LM_TRY(lm_resize_map(&ratios, size, &bends, err));
    LM_TRY(lm_resize_map(estimate, size, out, err));
    for (size_t i = 0; i < lm_image_area(out); i++)
        for (int c = 0; c < 3; c++)
            out->pixels[3 * i + c] *= bends.pixels[4 * i + c];
    return LM_OK;
}

static bool is_lamp(const lm_image *seen, const lm_image *sound, size_t i) {
    const float *p = seen->pixels + 4 * i;
    return p[3] > 0 && sound->pixels[i] < 0.25f &&
           fminf(p[0], fminf(p[1], p[2])) > 0.7f * fmaxf(p[0], fmaxf(p[1], p[2]));
}

/* Brightens each connected patch of lamp texels, unless an estimate has made it brighter still. */
static lm_status raise_lamps(const lm_image *seen, const lm_image *sound, double headroom,
                             lm_image *map, lm_error *err) {
    int width = map->width, height = map->height;
    LM_AUTO_FREE int *queue = lm_alloc(lm_image_area(map), sizeof *queue);
    LM_AUTO_FREE bool *claimed = lm_alloc_zeroed(lm_image_area(map), sizeof *claimed);
    if (!queue || !claimed)
        return LM_FAIL_MEMORY(err);
    for (int start = 0; start < width * height; start++) {
        if (claimed[start] || !is_lamp(seen, sound, start))
            continue;
        int count = 1;
        double area = 0;
        queue[0] = start, claimed[start] = true;
        for (int k = 0; k < count; k++) {
            int x = queue[k] % width, y = queue[k] / width;
            area += lm_sphere_texel_area(y, width, height);
            const int next[] = {y * width + lm_wrap(x - 1, width),
                                y * width + lm_wrap(x + 1, width), LM_MAX(y - 1, 0) * width + x,
                                LM_MIN(y + 1, height - 1) * width + x};
            for (int n = 0; n < 4; n++)
                if (!claimed[next[n]] && is_lamp(seen, sound, next[n]))
                    claimed[next[n]] = true, queue[count++] = next[n];
        }
        float gain = 1 + (exp2(headroom) - 1) / (1 + area / LAMP_AREA);
        for (int k = 0; k < count; k++)
            for (size_t c = 0, i = queue[k]; c < 3; c++)
                map->pixels[3 * i + c] =
                    fmaxf(map->pixels[3 * i + c], gain * seen->pixels[4 * i + c]);
    }
    return LM_OK;
}

/* With a rim one texel wide, and exactly its flux. The first pass measures, the second adds. */
static void add_disc(const lm_light *light, lm_image *map) {
    double texel = LM_PI / map->height, radius = fmax(light->radius, texel / 2), area = 0;
    double polar = LM_PI / 2 - lm_light_pitch(light);
    int top = LM_MAX((int)((polar - radius) / texel) - 1, 0);
    int end = LM_MIN((int)((polar + radius) / texel) + 2, map->height);
    for (int pass = 0; pass < 2; pass++)
        for (int y = top; y < end; y++)
            for (int x = 0; x < map->width; x++) {
                lm_vec3 way = lm_sphere_direction((x + 0.5) / map->width, (y + 0.5) / map->height);
                double share = (radius - lm_vec3_angle(way, light->direction)) / texel + 0.5;
                share = LM_CLAMP(share, 0, 1);
                if (pass == 0)
                    area += share * lm_sphere_texel_area(y, map->width, map->height);
                for (int c = 0; c < 3 && pass == 1; c++)
                    lm_image_at(map, x, y)[c] += (float)(light->flux[c] * share / area);
            }
}

lm_status lm_mosaic_finish(lm_mosaic *mosaic, const lm_mosaic_finishing *how, lm_image *map,
                           double *coverage, lm_error *err) {
    LM_AUTO(lm_image) seen = {0};
    LM_TRY(lm_mosaic_seen(mosaic, &seen, err));
    if (how->estimate) {
        LM_TRY(adapt(how->estimate, &seen, &mosaic->sound, map, err));
    } else {
        LM_TRY(lm_image_create(map, seen.width, seen.height, 3, err));
        LM_TRY(spread(&seen, false, err));
    }
    *coverage = 0;
    for (int y = 0; y < seen.height; y++) {
        int count = 0;
        for (int x = 0; x < seen.width; x++) {
            const float *ours = lm_image_at(&seen, x, y);
            float *out = lm_image_at(map, x, y);
            /* A clipped texel is only a lower bound, which an HDR estimate may exceed. */
            bool clipped = *lm_image_at(&mosaic->sound, x, y) == 0;
            count += ours[3] > 0;
            for (int c = 0; c < 3 && (ours[3] > 0 || !how->estimate); c++)
                out[c] = how->estimate && clipped ? LM_MAX(out[c], ours[c]) : ours[c];
        }
        *coverage += count * lm_sphere_texel_area(y, seen.width, seen.height) / (4 * LM_PI);
    }
    if (*coverage == 0 && !how->estimate)
        return LM_FAIL(err, LM_BAD_DATA,
                       "no photograph shows the scene; add one, and see that masks are white only "
                       "on what hides it");
    if (!how->lights)
        return raise_lamps(&seen, &mosaic->sound, how->headroom, map, err);
    for (int i = 0; i < how->lights->count; i++)
        add_disc(&how->lights->items[i], map);
    return LM_OK;
}
