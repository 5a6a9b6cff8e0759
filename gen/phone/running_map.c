#include "gen/phone/running_map.h"

#include <string.h>

#include "core/colour.h"

lm_status lm_inlay_create(lm_inlay *inlay, lm_size map, lm_error *err) {
    size_t area = (size_t)map.width * map.height;
    *inlay = (lm_inlay){{map, lm_alloc_zeroed(area, 1), lm_alloc_zeroed(area, 3)}};
    return inlay->canvas.mask && inlay->canvas.partial ? LM_OK : LM_FAIL_MEMORY(err);
}

void lm_inlay_free(lm_inlay *inlay) {
    free(inlay->canvas.mask);
    free(inlay->canvas.partial);
    free(inlay->canvas.scratch);
}

lm_status lm_inlay_lay(lm_inlay *inlay, const lm_taken *frame, lm_error *err) {
    lm_canvas *canvas = &inlay->canvas;
    size_t floats = lm_stitch_scratch(frame->placed.camera.size);
    if (floats > inlay->scratch_floats) {
        free(canvas->scratch);
        canvas->scratch = lm_alloc_zeroed(floats, sizeof(float));
        inlay->scratch_floats = canvas->scratch ? floats : 0;
        if (!canvas->scratch)
            return LM_FAIL_MEMORY(err);
    }
    memset(canvas->mask, 0, (size_t)canvas->size.width * canvas->size.height);
    lm_stitch(canvas, &frame->placed, 0, &(lm_photo){frame->codes, frame->gamma, 1});
    for (int code = 0; code < 256; code++)
        inlay->values[code] = (float)(lm_colour_decode(code / 255.0, LM_SRGB) / frame->exposure);
    return LM_OK;
}

lm_status lm_running_map_create(lm_running_map *map, lm_size size, lm_error *err) {
    size_t area = (size_t)size.width * size.height;
    *map =
        (lm_running_map){area, lm_alloc_zeroed(area, sizeof(float[3])), lm_alloc_zeroed(area, 1)};
    return map->radiance && map->seen ? LM_OK : LM_FAIL_MEMORY(err);
}

void lm_running_map_free(lm_running_map *map) {
    free(map->radiance);
    free(map->seen);
}

void lm_running_map_clear(lm_running_map *map) {
    memset(map->radiance, 0, map->area * sizeof(float[3]));
    memset(map->seen, 0, map->area);
}

/* Steps `*start` to the next run of marked texels, and gives its length; 0 after the last. */
static size_t next_run(const uint8_t *mask, size_t area, size_t *start) {
    const uint8_t *first = memchr(mask + *start, 1, area - *start);
    if (!first)
        return 0;
    *start = first - mask;
    const uint8_t *end = memchr(first, 0, area - *start);
    return end ? (size_t)(end - first) : area - *start;
}

void lm_running_map_add(lm_running_map *map, const lm_inlay *back) {
    const uint8_t *codes = back->canvas.partial;
    for (size_t at = 0, length; (length = next_run(back->canvas.mask, map->area, &at));
         at += length) {
        memset(map->seen + at, 1 << LM_BACK, length);
        for (size_t i = 3 * at; i < 3 * (at + length); i++)
            map->radiance[i] = back->values[codes[i]];
    }
}

void lm_running_map_draw(const lm_running_map *map, const lm_inlay *front, float gain,
                         const lm_canvas *out) {
    lm_colour_codes(map->radiance, 3 * map->area, gain, LM_SRGB, out->partial);
    memcpy(out->mask, map->seen, map->area);
    for (size_t at = 0, length; (length = next_run(front->canvas.mask, map->area, &at));
         at += length) {
        memcpy(out->partial + 3 * at, front->canvas.partial + 3 * at, 3 * length);
        for (size_t i = at; i < at + length; i++)
            out->mask[i] |= 1 << LM_FRONT;
    }
}
