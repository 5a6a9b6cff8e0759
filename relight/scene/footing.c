#include "relight/scene/footing.h"

#include "core/linear.h"

enum { SIDE = 41, TRIALS = 200, CANDIDATES = 32 };

/* Along the optical axis, to where a ray meets the plane; not above 0 if it never does. */
static double depth_of_plane(const lm_footing *footing, lm_vec3 ray) {
    double slope = lm_vec3_dot(ray, footing->normal);
    return slope < 0 ? lm_vec3_dot(footing->point, footing->normal) / slope : 0;
}

static double distance(lm_vec3 a, lm_vec3 b) {
    return lm_vec3_length(lm_vec3_sub(a, b));
}

lm_mat3 lm_level_frame(lm_vec3 up) {
    /* A camera that looks straight down has the top of its picture ahead. */
    lm_vec3 back = fabs(up.z) < 0.99 ? (lm_vec3){0, 0, 1} : (lm_vec3){0, -up.z, 0};
    lm_vec3 x = lm_vec3_unit(lm_vec3_cross(up, back)), z = lm_vec3_cross(x, up);
    return (lm_mat3){{{x.x, up.x, z.x}, {x.y, up.y, z.y}, {x.z, up.z, z.z}}};
}

double lm_footing_default_size(const lm_setting *setting, double x, double y) {
    const lm_camera *camera = &setting->depth.camera;
    return *lm_image_at(&setting->depth.metres, (int)x, (int)y) *
           LM_MAX(camera->size.width / camera->fx, camera->size.height / camera->fy) / 5;
}

/* The pixel that shows a point's direction; false if none does. */
static bool locate(const lm_depth *depth, lm_vec3 point, int *u, int *v) {
    double x, y;
    if (!lm_camera_project(&depth->camera, point, &x, &y))
        return false;
    *u = LM_MIN((int)x, depth->metres.width - 1);
    *v = LM_MIN((int)y, depth->metres.height - 1);
    return true;
}

/* The share of a level disc that is measured, in view and bare, with the room above it in view too.
 */
static double free_share(const lm_setting *setting, const lm_footing *level, double radius) {
    const lm_depth *depth = &setting->depth;
    const int count = 64;
    lm_mat3 frame = lm_level_frame(level->normal);
    int clear = 0;
    for (int i = 0; i < count; i++) {
        double reach = radius * sqrt((i + 0.5) / count);
        lm_vec3 offset = {reach * cos(2.4 * i), 0, reach * sin(2.4 * i)};
        lm_vec3 ground = lm_vec3_add(level->point, lm_mat3_apply(&frame, offset));
        lm_vec3 above = lm_vec3_add(ground, lm_vec3_scale(level->normal, radius * (1 + i % 4) / 2));
        int u, v;
        bool bare = locate(depth, ground, &u, &v) &&
                    setting->trusted[(size_t)v * depth->metres.width + u] &&
                    fabs(lm_footing_height(level, lm_depth_point(depth, u, v))) < 0.07 * radius;
        clear +=
            bare && locate(depth, above, &u, &v) && *lm_image_at(&depth->metres, u, v) > -above.z;
    }
    return (double)clear / count;
}

void lm_footing_choose(const lm_setting *setting, double radius, double *x, double *y) {
    lm_size size = setting->depth.camera.size;
    double best = -INFINITY;
    for (int i = 0; i < CANDIDATES * CANDIDATES; i++) {
        int column = i % CANDIDATES, row = i / CANDIDATES;
        double across = (column + 0.5) / CANDIDATES, down = (row + 0.5) / CANDIDATES;
        int u = (int)(across * size.width), v = (int)(down * size.height);
        lm_footing level = {lm_depth_point(&setting->depth, u, v), setting->up};
        double room = radius > 0 ? radius : lm_footing_default_size(setting, u, v) / 2;
        double score = free_share(setting, &level, room) - 0.3 * hypot(across - 0.5, down - 0.65);
        if (score > best) {
            best = score;
            *x = u + 0.5;
            *y = v + 0.5;
        }
    }
}

/* Least squares on inverse depth, in which a plane is linear and a sensor's noise is even. */
static void refine(const lm_vec3 *points, int count, lm_vec3 ray, lm_footing *footing) {
    double matrix[9] = {0}, plane[3] = {0};
    for (int i = 0; i < count; i++) {
        if (fabs(lm_footing_height(footing, points[i])) > footing->tolerance)
            continue;
        const double inverse = -1 / points[i].z,
                     row[3] = {points[i].x * inverse, points[i].y * inverse, -1};
        for (int j = 0; j < 9; j++)
            matrix[j] += row[j / 3] * row[j % 3];
        for (int j = 0; j < 3; j++)
            plane[j] += row[j] * inverse;
    }
    if (!lm_cholesky_factor(3, matrix))
        return;
    lm_cholesky_solve(3, matrix, plane);
    lm_vec3 away = {plane[0], plane[1], plane[2]};
    if (!(lm_vec3_dot(away, ray) > 0))
        return;
    footing->normal = lm_vec3_scale(lm_vec3_unit(away), -1);
    footing->point = lm_vec3_scale(ray, 1 / lm_vec3_dot(away, ray));
}

lm_footing lm_footing_find(const lm_setting *setting, double x, double y, double radius) {
    const lm_depth *depth = &setting->depth;
    lm_vec3 ray = lm_camera_ray(&depth->camera, x, y), points[SIDE * SIDE];
    double z = *lm_image_at(&depth->metres, (int)x, (int)y);
    double reach = LM_MAX(radius * depth->camera.fx / z, 8);
    radius = reach * z / depth->camera.fx;
    lm_footing footing = {lm_vec3_scale(ray, z), lm_setting_normal(setting, (int)x, (int)y, 2),
                          LM_MIN(0.004 * z, 0.1 * radius)};
    int count = 0;
    for (int i = 0; i < SIDE * SIDE; i++) {
        int column = i % SIDE, row = i / SIDE;
        double u = x + reach * (2.0 * column / (SIDE - 1) - 1),
               v = y + reach * (2.0 * row / (SIDE - 1) - 1);
        if (u < 0 || v < 0 || u >= depth->metres.width || v >= depth->metres.height)
            continue;
        points[count] = lm_depth_point(depth, (int)u, (int)v);
        count += distance(points[count], footing.point) < 1.5 * radius;
    }
    lm_random random = {0};
    double best = 0;
    for (int trial = 0; trial < TRIALS && count >= 8; trial++) {
        lm_vec3 a = lm_vec3_sub(points[lm_random_below(&random, count)], footing.point);
        lm_vec3 b = lm_vec3_sub(points[lm_random_below(&random, count)], footing.point);
        lm_footing tried = {footing.point, trial ? lm_vec3_unit(lm_vec3_cross(a, b)) : setting->up};
        if (lm_vec3_dot(tried.normal, ray) > 0)
            tried.normal = lm_vec3_scale(tried.normal, -1);
        double votes = 0;
        for (int i = 0; i < count; i++)
            votes += fabs(lm_footing_height(&tried, points[i])) < footing.tolerance;
        /* At the foot of a wall, which fills more pixels, the floor is what is meant. */
        votes *= lm_vec3_dot(tried.normal, setting->up) > 0.95 ? 4 : 1;
        if (votes > best) {
            best = votes;
            footing.normal = tried.normal;
        }
    }
    for (int round = 0; round < 3 && count >= 8; round++)
        refine(points, count, ray, &footing);
    /* A narrow or cluttered support says little about its slope. */
    int support = 0;
    for (int i = 0; i < count; i++)
        support += fabs(lm_footing_height(&footing, points[i])) < footing.tolerance;
    if (support < 0.3 * count && lm_vec3_dot(footing.normal, setting->up) > 0.85)
        footing.normal = setting->up;
    return footing;
}

void lm_footing_flatten(const lm_footing *footing, double radius, lm_setting *setting) {
    lm_depth *depth = &setting->depth;
    for (int y = 0; y < depth->metres.height; y++)
        for (int x = 0; x < depth->metres.width; x++) {
            lm_vec3 point = lm_depth_point(depth, x, y);
            double near = 2 - distance(point, footing->point) / radius;
            double low = 2 - fabs(lm_footing_height(footing, point)) / footing->tolerance;
            double plane = depth_of_plane(footing, lm_camera_ray(&depth->camera, x + 0.5, y + 0.5));
            float *z = lm_image_at(&depth->metres, x, y);
            if (near > 0 && low > 0 && fabs(plane - *z) < 0.1 * *z)
                *z += (float)((plane - *z) * LM_MIN(near, 1) * LM_MIN(low, 1));
        }
}

lm_status lm_footing_add_hidden(const lm_footing *footing, double radius, const lm_setting *setting,
                                lm_model *model, lm_error *err) {
    const lm_depth *depth = &setting->depth;
    lm_footing under = *footing;
    under.point = lm_vec3_sub(under.point, lm_vec3_scale(under.normal, footing->tolerance / 2));
    LM_AUTO(lm_depth) hidden = {.camera = depth->camera};
    LM_TRY(lm_image_create(&hidden.metres, depth->metres.width, depth->metres.height, 1, err));
    double sums[3] = {0}, count = 1e-9;
    for (int y = 0; y < depth->metres.height; y++)
        for (int x = 0; x < depth->metres.width; x++) {
            lm_vec3 ray = lm_camera_ray(&depth->camera, x + 0.5, y + 0.5);
            double plane = depth_of_plane(&under, ray), z = *lm_image_at(&depth->metres, x, y);
            bool kept = plane > z && distance(lm_vec3_scale(ray, plane), under.point) < radius;
            *lm_image_at(&hidden.metres, x, y) = kept ? (float)plane : 0;
            if (!kept || lm_footing_height(footing, lm_vec3_scale(ray, z)) > footing->tolerance)
                continue;
            count++;
            for (int c = 0; c < 3; c++)
                sums[c] += lm_image_at(&setting->albedo, x, y)[c];
        }
    int before = model->surface_count;
    LM_TRY(lm_setting_add_sheet(&hidden, NULL, 0, model, err));
    for (int c = 0; c < 3 && model->surface_count > before; c++)
        model->surfaces[before].material.colour[c] = (float)(sums[c] / count);
    return LM_OK;
}
