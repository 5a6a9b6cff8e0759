/* Motion blur. A turn moves the edge of a wide picture faster than its middle, and a roll moves
 * each side another way, so each tile of the picture has its own straight streak. */
#include "gen/phone/sensor_kernels.h"

/* Along the long side, at most. */
enum { TILES = 16 };

typedef struct {
    double x, y;
} path;

/* How far what pixel (x, y) sees moves while the camera makes `turn`. */
static path path_at(const lm_camera *camera, lm_vec3 turn, double x, double y) {
    const double step = 1e-3;
    lm_vec3 ray = lm_camera_ray(camera, x, y);
    ray = lm_vec3_add(ray, lm_vec3_scale(lm_vec3_cross(turn, ray), step));
    path p = {x, y};
    lm_camera_project(camera, ray, &p.x, &p.y);
    p = (path){(p.x - x) / step, (p.y - y) / step};
    double excess = fmax(sqrt(p.x * p.x + p.y * p.y) / LM_LONGEST_STREAK, 1);
    return (path){p.x / excess, p.y / excess};
}

static void add_tap(lm_streak *s, int offset, double weight) {
    /* The line only moves on, so a pixel that it has touched is among the last few. */
    for (int k = s->count - 1; k >= LM_MAX(s->count - 8, 0); k--)
        if (s->offsets[k] == offset) {
            s->weights[k] += (float)weight;
            return;
        }
    s->offsets[s->count] = offset;
    s->weights[s->count++] = (float)weight;
}

/* The mean of the bilinear picture along a path that is centred on the pixel. */
static void trace(path p, int channels, int stride, lm_streak *s) {
    int steps = 2 * (int)(fmax(fabs(p.x), fabs(p.y)) * 0.75 + 1);
    s->count = 0;
    for (int i = 0; i < steps; i++) {
        double t = (i + 0.5) / steps - 0.5, left = floor(p.x * t), top = floor(p.y * t);
        double across = p.x * t - left, down = p.y * t - top;
        int at = (int)top * stride + (int)left * channels;
        add_tap(s, at, (1 - across) * (1 - down) / steps);
        add_tap(s, at + channels, across * (1 - down) / steps);
        add_tap(s, at + stride, (1 - across) * down / steps);
        add_tap(s, at + stride + channels, across * down / steps);
    }
}

/* Repeats the edge `reach` times, and three more below. Returns the place of the first pixel. */
static const float *pad(const lm_image *image, int reach, int stride, float *padded) {
    int margin = reach * image->channels, length = image->width * image->channels;
    float *first = padded + (size_t)reach * stride + margin;
    for (int y = -reach; y < image->height + reach + 3; y++) {
        const float *from = lm_image_row(image, LM_CLAMP(y, 0, image->height - 1));
        float *row = first + (ptrdiff_t)y * stride;
        memcpy(row, from, length * sizeof *row);
        for (int i = 0; i < margin; i += image->channels)
            for (int c = 0; c < image->channels; c++) {
                row[i + c - margin] = from[c];
                row[length + i + c] = from[length - image->channels + c];
            }
    }
    return first;
}

void lm_sensor_blur(const lm_sensor *sensor, const lm_camera *camera, float *pixels, int channels,
                    float *scratch) {
    if (!lm_sensor_blurs(sensor))
        return;
    lm_vec3 turn = lm_vec3_scale(sensor->spin, sensor->shutter);
    int width = camera->size.width, height = camera->size.height, reach = 1;
    int side = LM_STREAK_TILE * ((LM_MAX(width, height) - 1) / (TILES * LM_STREAK_TILE) + 1);
    path paths[TILES][TILES];
    for (int y = 0; y < height; y += side)
        for (int x = 0; x < width; x += side) {
            path p = paths[y / side][x / side] = path_at(
                camera, turn, (x + fmin(x + side, width)) / 2, (y + fmin(y + side, height)) / 2);
            reach = LM_MAX(reach, (int)(fmax(fabs(p.x), fabs(p.y)) / 2) + 1);
        }
    lm_image image = {width, height, channels, pixels};
    int stride = (width + 2 * reach) * channels;
    const float *padded = pad(&image, reach, stride, scratch);
    const lm_sensor_kernels *kernels = lm_sensor_kernels_get();
    for (int y = 0; y < height; y += side)
        for (int x = 0; x < width; x += side) {
            lm_streak streak;
            trace(paths[y / side][x / side], channels, stride, &streak);
            kernels->smear(&streak, (lm_streak_tile){padded + (size_t)y * stride + x * channels,
                                                     lm_image_at(&image, x, y), stride,
                                                     (ptrdiff_t)width * channels,
                                                     LM_MIN(side, width - x) * channels,
                                                     LM_MIN(side, height - y)});
        }
}
