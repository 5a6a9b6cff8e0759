/* Making a subject ready: where the model lies in the photograph, and how much of that is relit. */
#include "core/resize.h"
#include "core/smooth.h"
#include "relight/face/relight.h"

/* Pixels across the face. The gain is smooth, and the model's triangles are no finer. */
#define WIDEST 256

void lm_face_canvas_free(lm_face_canvas *canvas) {
    lm_face_window_free(&canvas->window);
    lm_face_shading_free(&canvas->shading);
    lm_raster_free(&canvas->raster);
    lm_image_free(&canvas->share);
    lm_image_free(&canvas->face);
    lm_image_free(&canvas->fitted);
}

/* Nothing holds the model's ears and neck to the person's, and hair may hide them. */
static lm_status blur_beyond_face(const lm_face_canvas *canvas, lm_image *image, lm_error *err) {
    const double sigma = 0.06 * canvas->window.face_width, step = fmax(sigma / 3, 1);
    LM_AUTO(lm_image) small = {0}, broad = {0};
    LM_TRY(lm_resize(image,
                     (lm_size){(int)ceil(image->width / step), (int)ceil(image->height / step)},
                     &small, err));
    LM_TRY(lm_smooth(&small, sigma / step, err));
    LM_TRY(lm_resize(&small, (lm_size){image->width, image->height}, &broad, err));
    for (size_t i = 0; i < lm_image_values(image); i++)
        image->pixels[i] += (broad.pixels[i] - image->pixels[i]) * (1 - canvas->face.pixels[i / 4]);
    return LM_OK;
}

lm_status lm_face_canvas_paint(const lm_face_canvas *canvas, float (*values)[3], lm_image *image,
                               double mean[3], lm_error *err) {
    const lm_raster *raster = &canvas->raster;
    const lm_raster_mesh *mesh = &canvas->shading.mesh;
    LM_TRY(lm_image_create(image, raster->size.width, raster->size.height, 4, err));
    for (size_t i = 0; i < lm_image_area(image); i++) {
        float *pixel = image->pixels + 4 * i;
        pixel[0] = pixel[1] = pixel[2] = 0;
        pixel[3] = lm_fragment_is_outside(raster, mesh, &raster->fragments[i]);
        if (pixel[3] > 0)
            lm_fragment_blend(&raster->fragments[i], mesh, *values, 3, pixel);
    }
    /* The model's features never lie exactly on the photograph's. */
    LM_TRY(lm_smooth(image, fmax(0.008 * canvas->window.face_width, 0.4), err));
    LM_TRY(lm_smooth_fill(image, err));
    LM_TRY(blur_beyond_face(canvas, image, err));
    const lm_face_model *model = canvas->subject.model;
    for (int c = 0; c < 3 && mean; c++) {
        double sum = 0, total = 1e-9;
        for (int i = 0; i < model->face_count; i++) {
            uint32_t v = model->face[i];
            double facing = fmax(canvas->shading.body.surfaces[0].normals[v][2], 0);
            sum += facing * values[v][c], total += facing;
        }
        mean[c] = sum / total;
    }
    return LM_OK;
}

static lm_status cover_by_model(const lm_face_canvas *canvas, lm_face_cover cover, lm_image *share,
                                lm_error *err) {
    const lm_face_model *model = canvas->subject.model;
    LM_AUTO_FREE bool *on_face = lm_alloc_zeroed(model->vertex_count, sizeof *on_face);
    if (!on_face)
        return LM_FAIL_MEMORY(err);
    for (int i = 0; i < model->face_count; i++)
        on_face[model->face[i]] = true;
    LM_TRY(lm_image_create(share, canvas->raster.size.width, canvas->raster.size.height, 1, err));
    for (int y = 0; y < share->height; y++) {
        /* Eyes and mouth are not skin, and belong to the face since they lie within it. */
        int first = share->width, last = -1;
        for (int x = 0; x < share->width; x++) {
            int triangle = canvas->raster.fragments[y * share->width + x].triangle;
            *lm_image_at(share, x, y) = triangle >= 0;
            if (triangle >= 0 && on_face[model->triangles[triangle][0]])
                first = LM_MIN(first, x), last = x;
        }
        for (int x = 0; x < share->width && cover == LM_COVER_FACE; x++)
            *lm_image_at(share, x, y) = x >= first && x <= last;
    }
    return LM_OK;
}

/* Near the edge, a pixel takes after those around it that have its colour, so the fade follows the
 * true outline where the photograph shows one, and leaves no halo on the background. */
static float snap(const lm_image *hard, const lm_image *guide, int x, int y, double sigma) {
    enum { TAPS = 5 };
    const float *own = lm_image_at(guide, x, y);
    double sum = 0, total = 0;
    for (int j = -TAPS; j <= TAPS; j++)
        for (int i = -TAPS; i <= TAPS; i++) {
            int across = LM_CLAMP(x + (int)lround(2 * sigma * i / TAPS), 0, hard->width - 1);
            int down = LM_CLAMP(y + (int)lround(2 * sigma * j / TAPS), 0, hard->height - 1);
            const float *other = lm_image_at(guide, across, down);
            float apart = 2.0f * (float)(i * i + j * j) / (TAPS * TAPS);
            for (int c = 0; c < 3; c++)
                apart += 12 * (own[c] - other[c]) * (own[c] - other[c]);
            float weight = expf(-LM_MIN(apart, 30));
            sum += weight * *lm_image_at(hard, across, down), total += weight;
        }
    return (float)(sum / total);
}

static lm_status feather(lm_face_canvas *canvas, lm_error *err) {
    const double sigma = canvas->subject.feather * canvas->window.face_width;
    lm_image *share = &canvas->share;
    LM_AUTO(lm_image) hard = {0};
    LM_AUTO(lm_image) guide = {0};
    LM_TRY(lm_image_copy(share, &hard, err));
    LM_TRY(lm_image_copy(&canvas->window.light, &guide, err));
    for (size_t i = 0; i < lm_image_values(&guide); i++)
        guide.pixels[i] = sqrtf(guide.pixels[i] / (float)canvas->level[i % 3]);
    LM_TRY(lm_smooth(share, sigma, err));
#pragma omp parallel for schedule(dynamic, 8) num_threads(lm_cpu_threads(canvas->subject.threads))
    for (int y = 0; y < share->height; y++)
        for (int x = 0; x < share->width; x++) {
            float *value = lm_image_at(share, x, y);
            float t = *value > 0.01f && *value < 0.99f ? snap(&hard, &guide, x, y, sigma) : *value;
            t = LM_CLAMP((t - 0.05f) / 0.75f, 0, 1);
            *value = t * t * (3 - 2 * t);
        }
    return LM_OK;
}

/* A model's shoulders are never the person's, and their outline would show on the clothes. */
static void fade_down_the_neck(lm_face_canvas *canvas) {
    const double length = 0.07;
    const lm_face_model *model = canvas->subject.model;
    const lm_face_fit *fit = canvas->subject.fit;
    const lm_vec3 up = lm_mat3_apply(&fit->pose.rotation, (lm_vec3){0, 1, 0});
    lm_vec3 chin = {0};
    for (int i = 0; i < model->face_count; i++) {
        lm_vec3 point = lm_vec3_load(canvas->shading.mesh.positions[model->face[i]]);
        if (!i || lm_vec3_dot(point, up) < lm_vec3_dot(chin, up))
            chin = point;
    }
    lm_camera camera = lm_face_window_camera(&canvas->window, fit->camera);
    for (int y = 0; y < canvas->share.height; y++)
        for (int x = 0; x < canvas->share.width; x++) {
            lm_vec3 point = lm_vec3_scale(lm_camera_ray(&camera, x + 0.5, y + 0.5), -chin.z);
            double t = LM_CLAMP(1 + lm_vec3_dot(lm_vec3_sub(point, chin), up) / length, 0, 1);
            *lm_image_at(&canvas->share, x, y) *= (float)(t * t * (3 - 2 * t));
        }
}

static lm_status find_share(lm_face_canvas *canvas, lm_error *err) {
    const lm_image *matte = canvas->subject.matte, *photo = canvas->subject.photo;
    if (!matte) {
        LM_TRY(cover_by_model(canvas, canvas->subject.cover, &canvas->share, err));
        LM_TRY(canvas->subject.feather > 0 ? feather(canvas, err) : LM_OK);
        fade_down_the_neck(canvas);
        return LM_OK;
    }
    if (matte->width != photo->width || matte->height != photo->height || matte->channels != 1)
        return LM_FAIL(err, LM_BAD_DATA, "the matte is %dx%d; give one channel of %dx%d",
                       matte->width, matte->height, photo->width, photo->height);
    return lm_resize(matte, canvas->raster.size, &canvas->share, err);
}

lm_status lm_face_canvas_create(const lm_face_photo *subject, lm_face_canvas *canvas,
                                lm_error *err) {
    const lm_face_fit *fit = subject->fit;
    canvas->subject = *subject;
    double margin = subject->matte ? LM_IMAGE_MAX_SIDE : 1 + 3 * subject->feather;
    LM_TRY(lm_face_window_cut(subject->model, fit, subject->photo, margin, WIDEST, &canvas->window,
                              err));
    LM_TRY(
        lm_face_shading_pose(&canvas->shading, subject->model, fit, true, subject->threads, err));
    lm_camera camera = lm_face_window_camera(&canvas->window, fit->camera);
    LM_TRY(lm_face_shading_draw(&canvas->shading, &camera, &canvas->raster, err));
    LM_TRY(cover_by_model(canvas, LM_COVER_FACE, &canvas->face, err));
    LM_TRY(lm_smooth(&canvas->face, 0.02 * canvas->window.face_width, err));
    LM_AUTO_FREE float(*colours)[3] = lm_alloc(canvas->shading.batches, LM_BATCH * sizeof *colours);
    if (!colours)
        return LM_FAIL_MEMORY(err);
    lm_face_shade_all(&canvas->shading, &fit->light, subject->threads, colours);
    LM_TRY(lm_face_canvas_paint(canvas, colours, &canvas->fitted, canvas->level, err));
    double *level = canvas->level, all = level[0] + level[1] + level[2];
    if (!(all > 1e-20))
        return LM_FAIL(err, LM_BAD_DATA, "the fitted light leaves the face black; fit it again");
    for (int c = 0; c < 3; c++)
        level[c] = fmax(level[c], 1e-4 * all);
    return find_share(canvas, err);
}
