#include "relight/stage/flash.h"

#include <string.h>

#include "core/vector.h"

enum { BOUNCES = 3 };

/* What shadow rays found. A patch that faces away casts none. */
enum { UNTRIED = 0, LIT = 1, DARK = 2 };

typedef struct {
    uint8_t own, around;
} shadow;

typedef struct {
    const lm_scene *scene;
    const lm_patches *patches;
    float corners[4][3], lift; /* for smoothing the edges of shadows */
    lm_incident light;
    lm_veil_shadow veil;
    /* For each patch. Colours have a spare fourth lane. */
    shadow *shadows;
    lm_v4 *direct, *sent, *received;
} flash;

static void flash_free(flash *f) {
    free(f->veil.depths);
    free(f->shadows);
    free(f->direct);
}

static unsigned see(const flash *f, const lm_points *points, const lm_batch3 positions,
                    unsigned asked) {
    return lm_scene_see(f->scene, positions, points->smooth, f->light.direction, asked);
}

/* The same from one of four places around each point, just above its own plane. */
static unsigned see_beside(const flash *f, const lm_points *points, int corner, unsigned asked) {
    if (!asked)
        return 0;
    const float *off = f->corners[corner];
    lm_batch3 positions;
    for (int i = 0; i < LM_BATCH; i++) {
        float sunk = f->lift - (off[0] * points->smooth[0][i] + off[1] * points->smooth[1][i] +
                                off[2] * points->smooth[2][i]);
#pragma GCC unroll 3
        for (int k = 0; k < 3; k++)
            positions[k][i] = points->position[k][i] + off[k] + sunk * points->smooth[k][i];
    }
    return see(f, points, positions, asked);
}

static void shade(flash *f, const lm_points *points, lm_batch3 out) {
    if (f->veil.depths)
        lm_veil_kernels_get()->look_up(&f->scene->veil, &f->veil, points->position, f->light.depth);
    lm_points_shade(points, &f->light, out);
}

static lm_v4 colour_at(const lm_batch3 colours, int lane) {
    return (lm_v4){colours[0][lane], colours[1][lane], colours[2][lane]};
}

static void light_patches(flash *f) {
    const lm_patches *patches = f->patches;
    for (int first = 0; first < patches->count; first += LM_BATCH) {
        const lm_points *points = &patches->points[first / LM_BATCH];
        unsigned facing = lm_points_facing(points, f->light.direction);
        unsigned lit = see(f, points, points->position, facing);
        lm_batch3 shaded;
        if (lit)
            shade(f, points, shaded);
        for (int i = 0; i < LM_MIN(LM_BATCH, patches->count - first); i++) {
            f->shadows[first + i].own = lit >> i & 1 ? LIT : facing >> i & 1 ? DARK : UNTRIED;
            f->direct[first + i] = lit >> i & 1 ? colour_at(shaded, i) : (lm_v4){0};
        }
    }
    const lm_patch_lists *near = &patches->neighbours;
    for (int patch = 0; patch < patches->count; patch++) {
        int around = UNTRIED;
        for (int i = near->starts[patch]; i < near->starts[patch + 1]; i++)
            around |= f->shadows[near->items[i]].own;
        f->shadows[patch].around = around;
    }
}

static lm_v4 sum_list(const lm_patch_lists *lists, int patch, const lm_v4 *values) {
    lm_v4 sum = {0};
    for (int i = lists->starts[patch]; i < lists->starts[patch + 1]; i++)
        sum += values[lists->items[i]];
    return sum;
}

/* Leaves in `sent` the mean radiance that reaches each patch from the others. */
static void bounce(flash *f) {
    const lm_patches *patches = f->patches;
    memcpy(f->sent, f->direct, patches->count * sizeof *f->sent);
    for (int round = 0; round < BOUNCES; round++)
        for (int patch = 0; patch < patches->count; patch++) {
            f->received[patch] =
                sum_list(&patches->sources, patch, f->sent) * (1.f / LM_PATCH_RAYS);
            lm_v4 diffuse = colour_at(patches->points[patch / LM_BATCH].diffuse, patch % LM_BATCH);
            f->sent[patch] = f->direct[patch] + diffuse * f->received[patch];
        }
    for (int patch = 0; patch < patches->count; patch++) {
        int fellows = patches->fellows.starts[patch + 1] - patches->fellows.starts[patch];
        f->sent[patch] =
            sum_list(&patches->fellows, patch, f->received) / (float)LM_MAX(fellows, 1);
    }
}

/* How many quarters of each point are lit. Returns whether any is. */
static bool find_shadows(const flash *f, const lm_sighted *batch, int quarters[LM_BATCH]) {
    const lm_points *points = &batch->points;
    unsigned facing = lm_points_facing(points, f->light.direction) & ((1u << batch->count) - 1);
    if (!facing)
        return false;
    unsigned near_lit = 0, near_dark = 0;
    for (int i = 0; i < LM_BATCH; i++) {
        unsigned around = f->shadows[batch->shadow_patch[i]].around;
        near_lit |= (around & LIT) << i;
        near_dark |= around / DARK << i;
    }
    unsigned unsure = facing & ~(near_lit ^ near_dark);
    unsigned edge = unsure & near_lit;
    unsigned lit = (facing & ~unsure & near_lit) | see(f, points, points->position, unsure & ~edge);
    unsigned corners[4];
    for (int k = 0; k < 2; k++)
        corners[k] = lit | see_beside(f, points, k, edge);
    unsigned split = corners[0] ^ corners[1];
    for (int k = 2; k < 4; k++)
        corners[k] = (corners[0] & ~split) | see_beside(f, points, k, split);
    for (int i = 0; i < LM_BATCH; i++)
        quarters[i] = (corners[0] >> i & 1) + (corners[1] >> i & 1) + (corners[2] >> i & 1) +
                      (corners[3] >> i & 1);
    return corners[0] | corners[1] | corners[2] | corners[3];
}

static void expose(flash *f, const lm_sighted *batch, lm_image *image) {
    int quarters[LM_BATCH] = {0};
    lm_batch3 shaded = {0};
    if (find_shadows(f, batch, quarters))
        shade(f, &batch->points, shaded);
    for (int i = 0; i < batch->count; i++) {
        lm_v4 reflectance = colour_at(batch->points.diffuse, i) + batch->points.sheen[i];
        lm_v4 bounced = reflectance * f->sent[batch->bounce_patch[i]];
        lm_v4 sent =
            (colour_at(shaded, i) * (0.25f * (float)quarters[i]) + bounced) * batch->share[i];
        float *pixel = image->pixels + 3 * (size_t)batch->pixel[i];
        for (int c = 0; c < 3; c++)
            pixel[c] += sent[c];
    }
}

static void aim(flash *f, lm_vec3 direction) {
    for (int i = 0; i < LM_BATCH; i++)
        lm_batch3_set(f->light.direction, i, direction);
    memcpy(f->light.extinction, f->scene->veil.extinction, sizeof f->light.extinction);
    /* About a millimetre on a head, which is how far light spreads in skin. */
    double radius = 0.18 * f->patches->side;
    f->lift = (float)(0.1 * radius);
    lm_vec3 first, second;
    lm_frame_around(direction, &first, &second);
    for (int k = 0; k < 4; k++) {
        /* Opposite corners come first. */
        double angle = 0.4 + LM_PI * (k % 2) + (k < 2 ? 0 : LM_PI / 2);
        lm_vec3 off = lm_vec3_add(lm_vec3_scale(first, radius * cos(angle)),
                                  lm_vec3_scale(second, radius * sin(angle)));
        memcpy(f->corners[k], (float[]){off.x, off.y, off.z}, sizeof f->corners[k]);
    }
}

lm_status lm_flash(const lm_scene *scene, const lm_sightings *sightings, const lm_patches *patches,
                   lm_vec3 direction, double radius, lm_image *image, lm_error *err) {
    LM_AUTO(flash)
    f = {scene, patches, .light = {.radius = (float)radius},
         .shadows = lm_alloc(patches->count, sizeof *f.shadows),
         .direct = lm_alloc(patches->count, sizeof(lm_v4[3]))};
    if (!f.shadows || !f.direct)
        return LM_FAIL_MEMORY(err);
    f.sent = f.direct + patches->count;
    f.received = f.sent + patches->count;
    aim(&f, direction);
    if (scene->veil.density[0]) {
        if (!(f.veil.depths = lm_alloc(LM_VEIL_NODES, sizeof(float))))
            return LM_FAIL_MEMORY(err);
        lm_veil_kernels_get()->cast(&scene->veil, direction, &f.veil);
    }
    light_patches(&f);
    bounce(&f);
    for (int row = 0; row < sightings->count; row++)
        for (size_t i = 0; i < sightings->rows[row].count; i++)
            expose(&f, &sightings->rows[row].batches[i], image);
    return LM_OK;
}
