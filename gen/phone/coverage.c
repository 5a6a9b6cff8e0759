#include "gen/phone/coverage.h"

#include "core/sphere.h"

enum { ANCHORS = 1280, POINTS = 1 << 20, DRAWS = 256 };

/* Tests every `step`th point of a lattice, from `first` on. */
static int count_seen(const lm_placement *placement, int first, int step) {
    lm_mat3 to_camera[LM_MAX_CAMERAS];
    for (int k = 0; k < placement->count; k++)
        to_camera[k] = lm_mat3_transpose(placement->cameras[k].rotation);
    int count = 0;
    for (int i = first; i < POINTS; i += step) {
        lm_vec3 point = lm_sphere_lattice(i, POINTS);
        bool seen = false;
        double x, y;
        for (int k = 0; k < placement->count && !seen; k++)
            seen = placement->cameras[k].present &&
                   lm_camera_project(&placement->cameras[k].camera,
                                     lm_mat3_apply(&to_camera[k], point), &x, &y);
        count += seen;
    }
    return count;
}

/* Anchors are in order of height, and none is further than 0.08 from a ray's own. */
static int nearest(const lm_vec3 *anchors, lm_vec3 ray) {
    int level = (int)((1 - ray.y) / 2 * (ANCHORS - 1)), best = level;
    for (int i = LM_MAX(level - 56, 0); i < LM_MIN(level + 57, ANCHORS); i++)
        if (lm_vec3_dot(anchors[i], ray) > lm_vec3_dot(anchors[best], ray))
            best = i;
    return best;
}

/* Casts a ray through every pixel, or through an even grid of `most` x `most` if that is fewer. */
static int count_anchors(const lm_placement *placement, const lm_vec3 *anchors, int most) {
    bool hit[ANCHORS] = {0};
    for (int k = 0; k < placement->count; k++) {
        const lm_placed_camera *placed = &placement->cameras[k];
        lm_size size = placed->camera.size;
        int columns = LM_MIN(size.width, most), rows = LM_MIN(size.height, most);
        for (int i = 0; placed->present && i < columns * rows; i++) {
            int column = i % columns, row = i / columns;
            double x = 0.5 + (size.width - 1.0) * column / LM_MAX(columns - 1, 1);
            double y = 0.5 + (size.height - 1.0) * row / LM_MAX(rows - 1, 1);
            lm_vec3 ray = lm_mat3_apply(&placed->rotation, lm_camera_ray(&placed->camera, x, y));
            hit[nearest(anchors, lm_vec3_unit(ray))] = true;
        }
    }
    int count = 0;
    for (int i = 0; i < ANCHORS; i++)
        count += hit[i];
    return count;
}

lm_coverage lm_rig_coverage(const lm_rig *rig, bool landscape) {
    lm_vec3 anchors[ANCHORS];
    for (int i = 0; i < ANCHORS; i++)
        anchors[i] = lm_sphere_spiral(i, 1 - 2.0 * i / (ANCHORS - 1));
    int draws = lm_rig_varies(rig) ? DRAWS : 1, points = 0, hits = 0;
    for (int draw = 0; draw < draws; draw++) {
        lm_placement placement = lm_rig_rest(rig, lm_random_start(0, (lm_hash){0}, draw));
        for (lm_placed_camera *at = placement.cameras; at < placement.cameras + placement.count;
             at++)
            if (landscape && at->camera.size.height > at->camera.size.width)
                at->rotation = lm_mat3_multiply(at->rotation, lm_mat3_pose(0, 0, LM_PI / 2));
        points += count_seen(&placement, draw, draws);
        hits += count_anchors(&placement, anchors, draws > 1 ? 64 : 512);
    }
    return (lm_coverage){(double)points / POINTS, (double)hits / draws / ANCHORS};
}
