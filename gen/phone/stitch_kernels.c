#include "core/camera_vector.h"
#include "core/colour.h"
#include "core/sphere.h"
#include "gen/phone/stitch.h"

/* A photo in linear light, reduced by a whole factor, with a border that repeats its edge. */
typedef struct {
    const float *pixels;
    int stride;
    float per_pixel;
} reduced;

LM_INLINE void sum_rows(const lm_photo *photo, float gamma, int length, int top, int bottom,
                        float *sums) {
    memset(sums, 0, (length + LM_LANES) * sizeof *sums);
    for (int y = top; y < bottom; y++) {
        const uint8_t *codes = photo->codes + (size_t)y * length;
        for (int i = 0; i < length; i += LM_LANES) {
            lm_vf encoded = lm_vi_float(lm_vi_load_bytes(codes + i)) * (1.f / 255);
            lm_vf_store(sums + i, lm_vf_load(sums + i) + lm_vf_decode(encoded, gamma));
        }
    }
}

static reduced reduce(const lm_photo *photo, lm_size size, int factor, float *scratch) {
    int width = (size.width + factor - 1) / factor, height = (size.height + factor - 1) / factor;
    int stride = 3 * (width + 2);
    size_t pixel = 3 * sizeof(float);
    float *sums = scratch, *pixels = scratch + 6 * size.width + LM_LANES;
    for (int y = 0; y < height; y++) {
        int top = y * factor, bottom = LM_MIN(top + factor, size.height);
        if (photo->gamma == LM_SRGB)
            sum_rows(photo, LM_SRGB, 3 * size.width, top, bottom, sums);
        else
            sum_rows(photo, photo->gamma, 3 * size.width, top, bottom, sums);
        float *row = pixels + (size_t)(y + 1) * stride + 3;
        float scale = photo->scale / (float)((bottom - top) * factor);
        for (int x = size.width; x < width * factor; x++)
            memcpy(sums + 3 * x, sums + 3 * x - 3, pixel);
        /* Each pixel becomes the sum of those from it on, and every factor-th is kept. */
        for (int i = 0; i < 3 * size.width; i += LM_LANES) {
            lm_vf sum = lm_vf_load(sums + i);
            for (int k = 1; k < factor; k++)
                sum += lm_vf_load(sums + i + 3 * k);
            lm_vf_store(sums + i, sum * scale);
        }
        for (int x = 0; x < width; x++)
            lm_v4_store(row + 3 * x, lm_v4_load(sums + 3 * x * factor));
        memcpy(row - 3, row, pixel);
        memcpy(row + 3 * width, row + 3 * width - 3, pixel);
    }
    float *last = pixels + (size_t)height * stride;
    memcpy(pixels, pixels + stride, (width + 2) * pixel);
    memcpy(last + stride, last, (width + 2) * pixel);
    return (reduced){pixels, stride, 1.f / factor};
}

/* Paints the lanes in `fresh`, which fall at (x, y) of the photo. */
LM_INLINE void paint(reduced photo, lm_vi fresh, lm_vf x, lm_vf y, uint8_t *out) {
    unsigned lanes = lm_vi_bits(fresh);
    x = (lm_vf)((lm_vi)x & fresh) * photo.per_pixel + 0.5f;
    y = (lm_vf)((lm_vi)y & fresh) * photo.per_pixel + 0.5f;
    lm_vi column = lm_vf_int(x), row = lm_vf_int(y), offsets = row * photo.stride + column * 3;
    lm_vf across = x - lm_vi_float(column), down = y - lm_vi_float(row);
    float linear[3 * LM_LANES + 1];
    for (int i = 0; i < LM_LANES; i++)
        lm_v4_store(linear + 3 * i,
                    lm_v4_bilinear(photo.pixels + offsets[i], photo.stride, across[i], down[i]));
    uint8_t some[3 * LM_LANES], *codes = lanes == (1u << LM_LANES) - 1 ? out : some;
    for (int i = 0; i < 3 * LM_LANES; i += LM_LANES)
        lm_vi_store_bytes(codes + i, lm_vf_code(lm_vf_load(linear + i), LM_SRGB));
    for (; codes == some && lanes; lanes &= lanes - 1)
        memcpy(out + 3 * __builtin_ctz(lanes), some + 3 * __builtin_ctz(lanes), 3);
}

static bool sees(const lm_camera *camera, const lm_mat3 *to_camera, const lm_camera *map,
                 int column, int row) {
    double x, y;
    lm_vec3 ray = lm_mat3_apply(to_camera, lm_camera_ray(map, column + 0.5, row + 0.5));
    return lm_camera_project(camera, ray, &x, &y);
}

/* A cone about the camera's axis that holds all it sees. */
typedef struct {
    lm_vec3 axis;
    double u, cosine;
} cone;

static cone cone_of(const lm_placed_camera *placed) {
    const lm_camera *camera = &placed->camera;
    cone c = {lm_mat3_apply(&placed->rotation, (lm_vec3){0, 0, -1}), 0, 1};
    for (int corner = 0; corner < 4; corner++) {
        int x = corner % 2 * camera->size.width, y = corner / 2 * camera->size.height;
        c.cosine = fmin(c.cosine, -lm_vec3_unit(lm_camera_ray(camera, x, y)).z - 1e-4);
    }
    lm_sphere_locate(c.axis, &c.u, &(double){0});
    return c;
}

/* How far to either side of its axis the cone reaches in this row, in turns; negative if it misses.
 */
static float cone_reach(const cone *c, int row, int height) {
    double y = cos((row + 0.5) * LM_PI / height), needed = c->cosine - y * c->axis.y;
    double most = sqrt((1 - y * y) * (c->axis.x * c->axis.x + c->axis.z * c->axis.z));
    return needed >= most ? -1 : needed <= -most ? 1 : acosf(needed / most) / (float)(2 * LM_PI);
}

static void stitch(const lm_canvas *canvas, const lm_placed_camera *placed, int index,
                   const lm_photo *photo) {
    const lm_camera *camera = &placed->camera;
    lm_camera map = lm_camera_latlong(canvas->size, 0);
    lm_mat3 to_camera = lm_mat3_transpose(placed->rotation);
    lm_mat3f turn = lm_mat3_single(&to_camera);
    lm_lens lens = lm_lens_of(camera), map_lens = {LM_LATLONG, map.size.width, map.size.height};
    /* Within this many pixels of an edge, single precision cannot be trusted. */
    float reach = hypotf(lens.width, lens.height), focal = fminf(lens.fx, lens.fy);
    float doubt = 1e-5f * (fmaxf(lens.fx, lens.fy) + reach * reach / focal);
    reduced small = {0};
    if (canvas->partial)
        small =
            reduce(photo, camera->size, lm_stitch_reduction(camera, canvas->size), canvas->scratch);

    cone bounds = cone_of(placed);
    float centre = (float)bounds.u * map_lens.width - 0.5f * LM_LANES;
    for (int row = 0; row < map.size.height; row++) {
        float within = cone_reach(&bounds, row, map.size.height) * map_lens.width + 0.5f * LM_LANES;
        for (int left = 0; left < map.size.width; left += LM_LANES) {
            float away = fabsf(left - centre);
            if (away > within && map_lens.width - away > within)
                continue;
            lm_vi columns = left + lm_vi_lanes(), on_map = columns < map.size.width;
            lm_vf3 rays = lm_lens_rays(map_lens, lm_vi_float(columns) + 0.5f, row + 0.5f);
            lm_vf x, y, inside = lm_lens_project(lens, lm_vf3_turn(turn, rays), &x, &y);
            lm_vi seen = (inside > -doubt) & on_map;
            if (!lm_vi_bits(seen))
                continue;
            for (unsigned near = lm_vi_bits(seen & (inside < doubt)); near; near &= near - 1) {
                int i = __builtin_ctz(near);
                seen[i] = -sees(camera, &to_camera, &map, left + i, row);
            }
            size_t at = (size_t)row * map.size.width + left;
            lm_vi before = lm_vi_load_bytes(canvas->mask + at), fresh = seen & (before == 0);
            lm_vi_store_bytes(canvas->mask + at, before | (seen & (1 << index)));
            if (canvas->partial && lm_vi_bits(fresh))
                paint(small, fresh, lm_vf_clamp(x, 0, lens.width), lm_vf_clamp(y, 0, lens.height),
                      canvas->partial + 3 * at);
        }
    }
}

LM_DEFINE_KERNELS(lm_stitch_kernels) = {stitch};
