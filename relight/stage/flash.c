#include "relight/stage/flash.h"

#include <string.h>

#include "core/vector.h"

enum { BOUNCES = 3 };

/* What shadow rays found. A patch that faces away casts none. */
enum { UNTRIED = 0, LIT = 1, DARK = 2, EDGE = LIT | DARK };

typedef struct {
    uint8_t own, around;
} shadow;

typedef struct {
    const lm_scene *scene;
    const lm_patches *patches;
    lm_vec3 direction;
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

static int trace_shadow(const flash *f, const lm_points *points, int lane) {
    lm_vec3 smooth = lm_batch3_get(points->smooth, lane);
    if (lm_vec3_dot(smooth, f->direction) < -points->wrap[lane])
        return UNTRIED;
    return lm_scene_sees(f->scene, lm_batch3_get(points->position, lane), smooth, f->direction)
               ? LIT
               : DARK;
}

/* The lit share of a small disc around a point on a surface, which smooths a shadow's edge. */
static float trace_edge(const flash *f, const lm_points *points, int lane) {
    static const double corners[4][2] = {
        {0.92, 0.38}, {-0.92, -0.38}, {-0.38, 0.92}, {0.38, -0.92}};
    lm_vec3 smooth = lm_batch3_get(points->smooth, lane), first, second;
    if (lm_vec3_dot(smooth, f->direction) < -points->wrap[lane])
        return 0;
    double radius = 0.17 * f->patches->side;
    lm_frame_around(smooth, &first, &second);
    lm_vec3 centre =
        lm_vec3_add(lm_batch3_get(points->position, lane), lm_vec3_scale(smooth, 0.1 * radius));
    int lit = 0;
    for (int i = 0; i < 4; i++) {
        lm_vec3 off =
            lm_vec3_add(lm_vec3_scale(first, corners[i][0]), lm_vec3_scale(second, corners[i][1]));
        lit += lm_scene_sees(f->scene, lm_vec3_add(centre, lm_vec3_scale(off, radius)), smooth,
                             f->direction);
        if (i == 1 && lit != 1)
            return (float)lit / 2;
    }
    return (float)lit / 4;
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
    lm_batch3 shaded;
    for (int patch = 0; patch < patches->count; patch++) {
        const lm_points *points = &patches->points[patch / LM_BATCH];
        int lane = patch % LM_BATCH;
        if (lane == 0)
            shade(f, points, shaded);
        f->shadows[patch].own = patch == LM_NO_PATCH ? UNTRIED : trace_shadow(f, points, lane);
        f->direct[patch] = f->shadows[patch].own == LIT ? colour_at(shaded, lane) : (lm_v4){0};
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

static float lit_share(const flash *f, const lm_sighted *batch, int lane) {
    int around = f->shadows[batch->shadow_patch[lane]].around;
    if (around == EDGE && !batch->points.strand[lane])
        return trace_edge(f, &batch->points, lane);
    if (around == EDGE || around == UNTRIED)
        around = trace_shadow(f, &batch->points, lane);
    return (float)(around == LIT);
}

static void expose(flash *f, const lm_sighted *batch, lm_image *image) {
    float lit[LM_BATCH], any = 0;
    for (int i = 0; i < batch->count; i++)
        any += lit[i] = lit_share(f, batch, i);
    lm_batch3 shaded = {0};
    if (any > 0)
        shade(f, &batch->points, shaded);
    for (int i = 0; i < batch->count; i++) {
        lm_v4 bounced = colour_at(batch->points.diffuse, i) * f->sent[batch->bounce_patch[i]];
        lm_v4 sent = (colour_at(shaded, i) * lit[i] + bounced) * batch->share[i];
        float *pixel = image->pixels + 3 * (size_t)batch->pixel[i];
        for (int c = 0; c < 3; c++)
            pixel[c] += sent[c];
    }
}

lm_status lm_flash(const lm_scene *scene, const lm_sightings *sightings, const lm_patches *patches,
                   lm_vec3 direction, double radius, lm_image *image, lm_error *err) {
    LM_AUTO(flash)
    f = {scene,
         patches,
         direction,
         {.radius = (float)radius},
         .shadows = lm_alloc(patches->count, sizeof *f.shadows),
         .direct = lm_alloc(patches->count, sizeof(lm_v4[3]))};
    if (!f.shadows || !f.direct)
        return LM_FAIL_MEMORY(err);
    f.sent = f.direct + patches->count;
    f.received = f.sent + patches->count;
    for (int i = 0; i < LM_BATCH; i++)
        lm_batch3_set(f.light.direction, i, direction);
    memcpy(f.light.extinction, scene->veil.extinction, sizeof f.light.extinction);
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
