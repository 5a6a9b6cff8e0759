/* A tile of pixels is one packet of parallel rays for each beam that can meet the object's bounds
 * from it. */
#include <string.h>

#include "gen/insertion/shade.h"

enum { TILE = 4 };
_Static_assert(LM_BATCH / TILE == TILE, "a tile is a batch");

/* A beam in the object's frame. */
typedef struct {
    float direction[3];
    float steepness[2]; /* the height that it gains for each unit of x and of z */
    float nudge[3];     /* from a pixel's corner ray to the one that this beam takes */
    const float *irradiance;
} shaft;

static void aim(const lm_beams *beams, const lm_tableau *t, shaft *shafts) {
    lm_mat3 to_object = lm_mat3_transpose(t->to_panorama);
    for (int k = 0; k < beams->count; k++) {
        lm_vec3 way = lm_mat3_apply(&to_object, beams->items[k].direction);
        double x, y;
        lm_beam_offset(k, &x, &y);
        lm_vec3 nudge = lm_vec3_sub(lm_tableau_ray(t, x, y), lm_tableau_ray(t, 0, 0));
        shafts[k] = (shaft){{way.x, way.y, way.z},
                            {way.y / copysign(fmax(fabs(way.x), 1e-9), way.x),
                             way.y / copysign(fmax(fabs(way.z), 1e-9), way.z)},
                            {nudge.x, nudge.y, nudge.z},
                            beams->items[k].irradiance};
    }
}

/* In x and z: the least and most that take a point of the tile into the object's bounds. */
typedef struct {
    float least[2], most[2];
} gap;

/* False if the tile shows no ground. */
static bool measure_gap(const lm_tableau *t, int left, int top, gap *g) {
    const lm_box *box = &t->prop->scene.bounds;
    *g = (gap){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    int grounded = 0;
    for (int corner = 0; corner < 4; corner++) {
        lm_vec3 at;
        int x = left + corner % 2 * TILE, y = top + corner / 2 * TILE;
        grounded += lm_tableau_ground(t, x, y, &at);
        for (int k = 0; k < 2; k++) {
            float place = (float)(k ? at.z : at.x);
            g->least[k] = LM_MIN(g->least[k], box->low[2 * k] - place);
            g->most[k] = LM_MAX(g->most[k], box->high[2 * k] - place);
        }
    }
    if (grounded < 4)
        *g = (gap){{-1e20f, -1e20f}, {1e20f, 1e20f}};
    return grounded;
}

static bool may_cross(const shaft *s, const gap *g, float height) {
    float low = 0, high = height;
    for (int k = 0; k < 2; k++) {
        float a = g->least[k] * s->steepness[k], b = g->most[k] * s->steepness[k];
        low = LM_MAX(low, LM_MIN(a, b));
        high = LM_MIN(high, LM_MAX(a, b));
    }
    return low <= high;
}

/* A bit for each pixel where the beam is blocked. */
static unsigned blocked(const lm_tableau *t, const lm_batch3 rays, const shaft *s) {

    const float eye[3] = {t->viewpoint.position.x, t->viewpoint.position.y,
                          t->viewpoint.position.z};
    lm_rays out;
    out.coherent = true;
    unsigned asked = 0;
#pragma omp simd reduction(| : asked)
    for (int i = 0; i < LM_BATCH; i++) {
        float dip = -(rays[1][i] + s->nudge[1]), reach = eye[1] / LM_MAX(dip, 1e-6f);
        asked |= dip > 1e-6f ? 1u << i : 0;
        out.origin[0][i] = eye[0] + reach * (rays[0][i] + s->nudge[0]);
        /* Just below, so that a flat object lying on the ground is met. */
        out.origin[1][i] = -1e-5f;
        out.origin[2][i] = eye[2] + reach * (rays[2][i] + s->nudge[2]);
        out.reach[i] = INFINITY;
        for (int k = 0; k < 3; k++)
            out.direction[k][i] = s->direction[k];
    }
    return lm_scene_blocks(&t->prop->scene, &out, asked);
}

static void shade_tile(const lm_tableau *t, const shaft *shafts, int count, int left, int top,
                       lm_image *lost) {
    lm_batch3 rays, sums = {0};
    gap g;
    if (!measure_gap(t, left, top, &g))
        count = 0;
    for (int i = 0; i < LM_BATCH && count; i++) {
        int x = left + i % TILE, y = top + i / TILE;
        lm_batch3_set(rays, i, lm_tableau_ray(t, x, y));
    }
    for (const shaft *s = shafts; s < shafts + count; s++)
        if (may_cross(s, &g, t->prop->scene.bounds.high[1]))
            LM_EACH_BIT(i, blocked(t, rays, s))
    for (int c = 0; c < 3; c++)
        sums[c][i] += s->irradiance[c];
    for (int i = 0; i < LM_BATCH; i++) {
        int x = left + i % TILE, y = top + i / TILE;
        for (int c = 0; c < 3 && x < lost->width && y < lost->height; c++)
            lm_image_at(lost, x, y)[c] = sums[c][i];
    }
}

lm_status lm_ground_shadow(const lm_beams *beams, const lm_tableau *tableau, lm_image *lost,
                           lm_error *err) {
    lm_size size = tableau->viewpoint.camera.size;
    LM_TRY(lm_image_create(lost, size.width, size.height, 3, err));
    LM_AUTO_FREE shaft *shafts = lm_alloc(beams->count, sizeof *shafts);
    if (!shafts)
        return LM_FAIL_MEMORY(err);
    aim(beams, tableau, shafts);
    for (int top = 0; top < size.height; top += TILE)
        for (int left = 0; left < size.width; left += TILE)
            shade_tile(tableau, shafts, beams->count, left, top, lost);
    return LM_OK;
}
