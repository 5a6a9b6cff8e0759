#include "relight/scene/depth.h"

/* Outside these, in metres, a value marks a hole: renderers write 1e10 for the sky. */
static const double nearest = 1e-9, farthest = 1e7;

void lm_depth_free(lm_depth *depth) {
    lm_image_free(&depth->metres);
}

size_t lm_depth_readings(const lm_depth *depth) {
    size_t count = 0, area = lm_image_area(&depth->metres);
    for (size_t i = 0; i < area; i++)
        count += depth->metres.pixels[i] > 0;
    return count;
}

static lm_status check_camera(const lm_camera *c, lm_error *err) {
    double width = c->size.width, height = c->size.height;
    if (width * height > LM_DEPTH_MOST_PIXELS)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%gx%g is over the %d pixels that depth may have; reduce it", width, height,
                       LM_DEPTH_MOST_PIXELS);
    if (!(c->fx > width / 50 && c->fy > height / 50 && c->fx < 1e9 && c->fy < 1e9 &&
          fabs(c->cx - width / 2) < 4 * width && fabs(c->cy - height / 2) < 4 * height))
        return LM_FAIL(err, LM_BAD_DATA,
                       "fx %g, fy %g, cx %g, cy %g is no camera of %gx%g pixels; give all four in "
                       "pixels, with fx and fy above 0",
                       c->fx, c->fy, c->cx, c->cy, width, height);
    return LM_OK;
}

/* The line that takes a value to metres, or for inverse depth to their reciprocal. */
static lm_status fit_line(const lm_image *values, const lm_depth_units *units, double *slope,
                          double *offset, lm_error *err) {
    if (units->near == 0 && units->far == 0 && units->scale > 0) {
        *slope = 1 / units->scale, *offset = 0;
        return LM_OK;
    }
    if (units->scale != 0 || !(units->near > 0 && units->far > units->near))
        return LM_FAIL(err, LM_BAD_USAGE,
                       "give either the depth's scale, or both near and far, with far the greater");
    double low = INFINITY, high = -INFINITY;
    for (size_t i = 0; i < lm_image_area(values); i++)
        if (isfinite(values->pixels[i]))
            low = LM_MIN(low, values->pixels[i]), high = LM_MAX(high, values->pixels[i]);
    if (!(high > low))
        return LM_FAIL(err, LM_BAD_DATA,
                       "the depth is the same everywhere, so nothing is near or far; give a scale");
    bool inverse = units->measure == LM_MEASURE_INVERSE;
    double from = inverse ? 1 / units->far : units->near,
           to = inverse ? 1 / units->near : units->far;
    *slope = (to - from) / (high - low);
    *offset = from - low * *slope;
    return LM_OK;
}

lm_status lm_depth_calibrate(lm_depth *depth, const lm_depth_units *units, lm_error *err) {
    double slope, offset, most = units->most > 0 ? fmin(units->most, farthest) : farthest;
    LM_TRY(check_camera(&depth->camera, err));
    LM_TRY(fit_line(&depth->metres, units, &slope, &offset, err));
    for (int y = 0; y < depth->metres.height; y++) {
        float *row = lm_image_row(&depth->metres, y);
        for (int x = 0; x < depth->metres.width; x++) {
            double z = row[x] * slope + offset;
            if (units->measure == LM_MEASURE_INVERSE)
                z = z > 0 ? 1 / z : 0;
            else if (units->measure == LM_MEASURE_RADIAL)
                z /= lm_vec3_length(lm_camera_ray(&depth->camera, x + 0.5, y + 0.5));
            row[x] = z >= nearest && z <= farthest && (float)z <= (float)most ? (float)z : 0;
        }
    }
    if (!lm_depth_readings(depth))
        return LM_FAIL(err, LM_BAD_DATA,
                       "the depth has no reading between 0 and %g m; check the map and its scale",
                       most);
    return LM_OK;
}

float lm_depth_step_limit(const lm_camera *camera) {
    /* The step of a surface seen at 87 degrees, but above a sensor's noise, and below what parts
     * one thing from the next. */
    return (float)LM_CLAMP(19 / fmin(camera->fx, camera->fy), 0.01, 0.04);
}

lm_camera lm_depth_camera_resized(lm_camera camera, lm_size size) {
    double across = (double)size.width / camera.size.width,
           down = (double)size.height / camera.size.height;
    return (lm_camera){LM_PINHOLE,         size,
                       camera.fx * across, camera.fy * down,
                       camera.cx * across, camera.cy * down};
}

/* Blends those of four pixels that lie on the nearest one's surface. The reciprocal of a plane's
 * depth is linear across the picture. */
static float sample(const lm_image *metres, double x, double y, float limit) {
    float own = *lm_image_at(metres, (int)x, (int)y);
    if (own == 0)
        return 0;
    int left = (int)floor(x - 0.5), top = (int)floor(y - 0.5);
    double sum = 0, total = 0;
    for (int v = LM_MAX(top, 0); v <= LM_MIN(top + 1, metres->height - 1); v++)
        for (int u = LM_MAX(left, 0); u <= LM_MIN(left + 1, metres->width - 1); u++) {
            float other = *lm_image_at(metres, u, v);
            double weight = (1 - fabs(u + 0.5 - x)) * (1 - fabs(v + 0.5 - y));
            if (lm_depth_is_step(own, other, limit))
                sum += weight / other, total += weight;
        }
    return (float)(total / sum);
}

lm_status lm_depth_resize(lm_depth *depth, lm_size size, lm_error *err) {
    const lm_image *old = &depth->metres;
    if (size.width == old->width && size.height == old->height)
        return LM_OK;
    lm_depth resized = {.camera = lm_depth_camera_resized(depth->camera, size)};
    LM_TRY(check_camera(&resized.camera, err));
    LM_TRY(lm_image_create(&resized.metres, size.width, size.height, 1, err));
    float limit = 2 * lm_depth_step_limit(&depth->camera);
    for (int y = 0; y < size.height; y++)
        for (int x = 0; x < size.width; x++)
            *lm_image_at(&resized.metres, x, y) =
                sample(old, (x + 0.5) * old->width / size.width,
                       (y + 0.5) * old->height / size.height, limit);
    lm_depth_free(depth);
    *depth = resized;
    return LM_OK;
}
