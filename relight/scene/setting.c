#include "relight/scene/setting.h"

#include "core/colour.h"
#include "core/percentile.h"
#include "core/resize.h"
#include "relight/scene/depth_mend.h"
#include "relight/scene/retinex.h"

enum { SMALLEST_SIDE = 16, UP_GRID = 48 };

static const float DARKEST = 0.005f, PALEST = 0.85f;
static const double PALE_PERCENTILE = 95;

void lm_setting_free(lm_setting *setting) {
    lm_depth_free(&setting->depth);
    lm_image_free(&setting->photo);
    lm_image_free(&setting->albedo);
    free(setting->trusted);
    *setting = (lm_setting){0};
}

static lm_status take_colours(const char *what, const lm_image *image, lm_size size, lm_image *out,
                              lm_error *err) {
    if (image->channels != 3)
        return LM_FAIL(err, LM_BAD_DATA, "the %s has %d channels; give RGB", what, image->channels);
    for (size_t i = 0; i < lm_image_values(image); i++)
        if (!(fabsf(image->pixels[i]) < 1e15f))
            return LM_FAIL(err, LM_BAD_DATA,
                           "the %s has a NaN, infinite or huge value at %zu,%zu; repair it", what,
                           i / 3 % image->width, i / 3 / image->width);
    bool same = image->width == size.width && image->height == size.height;
    LM_TRY(same ? lm_image_copy(image, out, err) : lm_resize(image, size, out, err));
    for (size_t i = 0; i < lm_image_values(out); i++)
        out->pixels[i] = LM_MAX(out->pixels[i], 0);
    return LM_OK;
}

static float pale_level(const lm_image *image, float *scratch) {
    lm_colour_luminances(image->pixels, lm_image_area(image), scratch);
    return lm_percentile(scratch, lm_image_area(image), PALE_PERCENTILE);
}

/* Bright, nearly grey pixels show the light's colour. Strong colours are paint. */
static void find_tint(lm_setting *setting, float pale) {
    double sums[3] = {1e-9, 1e-9, 1e-9};
    for (size_t i = 0; i < lm_image_area(&setting->photo); i++) {
        const float *p = setting->photo.pixels + 3 * i;
        float most = LM_MAX(p[0], LM_MAX(p[1], p[2])), least = LM_MIN(p[0], LM_MIN(p[1], p[2]));
        for (int c = 0; c < 3 && least > 0.6f * most; c++)
            sums[c] += LM_MIN(most / pale, 1) * p[c] / most;
    }
    float rgb[3] = {(float)sums[0], (float)sums[1], (float)sums[2]};
    for (int c = 0; c < 3; c++)
        setting->tint[c] = rgb[c] / lm_luminance(rgb);
}

static lm_status estimate_albedo(lm_setting *setting, const lm_setting_options *options,
                                 lm_error *err) {
    LM_AUTO_FREE float *scratch = lm_alloc(lm_image_area(&setting->photo), sizeof *scratch);
    if (!scratch)
        return LM_FAIL_MEMORY(err);
    const float pale = setting->pale = pale_level(&setting->photo, scratch);
    if (!(pale > 0))
        return LM_FAIL(err, LM_BAD_DATA, "the photograph is black, and so shows no light");
    find_tint(setting, pale);
    /* The threshold is in codes, so a float file is first exposed as a camera would have. */
    LM_AUTO(lm_image) exposed = {0};
    LM_TRY(lm_image_copy(&setting->photo, &exposed, err));
    for (size_t i = 0; i < lm_image_values(&exposed); i++)
        exposed.pixels[i] = LM_MIN(exposed.pixels[i] * LM_PAPER / (pale * setting->tint[i % 3]), 1);
    lm_retinex_request request = {options->threshold, .threads = options->threads};
    LM_TRY(lm_retinex(&exposed, &request, &setting->albedo, err));
    /* The light is taken to be of one colour, so only brightness can be shading. */
    for (size_t i = 0; i < lm_image_values(&exposed); i += 3) {
        float *albedo = setting->albedo.pixels + i;
        float change =
            LM_MAX(lm_luminance(albedo), DARKEST) / (lm_luminance(exposed.pixels + i) + DARKEST);
        for (int c = 0; c < 3; c++)
            albedo[c] = LM_MIN((exposed.pixels[i + c] + DARKEST) * change, PALEST);
    }
    return LM_OK;
}

lm_vec3 lm_setting_normal(const lm_setting *setting, int x, int y, int span) {
    const lm_depth *depth = &setting->depth;
    lm_size size = depth->camera.size;
    lm_vec3 right = lm_vec3_sub(lm_depth_point(depth, LM_MIN(x + span, size.width - 1), y),
                                lm_depth_point(depth, LM_MAX(x - span, 0), y));
    lm_vec3 up = lm_vec3_sub(lm_depth_point(depth, x, LM_MAX(y - span, 0)),
                             lm_depth_point(depth, x, LM_MIN(y + span, size.height - 1)));
    return lm_vec3_unit(lm_vec3_cross(right, up));
}

static lm_vec3 sum_near(const lm_vec3 *normals, int count, lm_vec3 axis) {
    lm_vec3 sum = {0};
    for (int i = 0; i < count; i++)
        if (lm_vec3_dot(normals[i], axis) > 0.985)
            sum = lm_vec3_add(sum, normals[i]);
    return sum;
}

/* The commonest normal of those within 70 degrees of the camera's up, the nearer the better. */
static void find_up(lm_setting *setting) {
    lm_size size = setting->depth.camera.size;
    lm_vec3 normals[UP_GRID * UP_GRID];
    int count = 0;
    for (int i = 0; i < UP_GRID * UP_GRID; i++) {
        int x = i % UP_GRID * size.width / UP_GRID, y = i / UP_GRID * size.height / UP_GRID;
        normals[count] = lm_setting_normal(setting, x, y, 3);
        count += setting->trusted[(size_t)y * size.width + x] && normals[count].y > 0.35;
    }
    setting->up = (lm_vec3){0, 1, 0};
    double best = 0.01 * UP_GRID * UP_GRID;
    for (int i = 0; i < count; i++) {
        lm_vec3 sum = sum_near(normals, count, normals[i]);
        double votes = sum.y * normals[i].y * normals[i].y;
        if (votes > best) {
            best = votes;
            setting->up = lm_vec3_unit(sum_near(normals, count, lm_vec3_unit(sum)));
        }
    }
}

lm_status lm_setting_create(const lm_image *photo, const lm_depth *depth, const lm_image *albedo,
                            const lm_setting_options *options, lm_setting *setting, lm_error *err) {
    lm_size size = lm_size_within((lm_size){photo->width, photo->height}, LM_SETTING_LONGEST);
    if (LM_MIN(size.width, size.height) < SMALLEST_SIDE)
        return LM_FAIL(err, LM_BAD_DATA,
                       "a photograph of %dx%d pixels is too small or too narrow to show a scene",
                       photo->width, photo->height);
    if (!lm_depth_is_same_shape(depth->camera.size, size) ||
        (albedo && !lm_depth_is_same_shape((lm_size){albedo->width, albedo->height}, size)))
        return LM_FAIL(err, LM_BAD_DATA,
                       "the depth or the albedo has another shape than the photograph; turn, crop "
                       "or stretch it to match");
    LM_TRY(take_colours("photograph", photo, size, &setting->photo, err));
    setting->true_albedo = albedo != NULL;
    LM_TRY(albedo ? take_colours("albedo", albedo, size, &setting->albedo, err)
                  : estimate_albedo(setting, options, err));
    setting->depth.camera = depth->camera;
    LM_TRY(lm_image_copy(&depth->metres, &setting->depth.metres, err));
    LM_TRY(lm_depth_resize(&setting->depth, size, err));
    if (!(setting->trusted = lm_alloc(size.width, size.height)))
        return LM_FAIL_MEMORY(err);
    /* An enlarged map's edges are also out by up to one of its own pixels. */
    int trim = LM_MAX((options->trim * LM_MAX(size.width, size.height) + 320) / 640,
                      options->trim ? LM_MIN(size.width / depth->metres.width, 32) : 0);
    LM_TRY(lm_depth_mend(&setting->depth, &setting->photo, trim, lm_cpu_threads(options->threads),
                         setting->trusted, err));
    find_up(setting);
    return LM_OK;
}

lm_viewpoint lm_setting_viewpoint(const lm_setting *setting, lm_size size) {
    return (lm_viewpoint){lm_depth_camera_resized(setting->depth.camera, size),
                          lm_mat3_diagonal(1, 1, 1)};
}
