/* Drawing the face as it stands, and comparing the drawing with the photograph. */
#include <string.h>

#include "core/colour.h"
#include "core/percentile.h"
#include "core/smooth.h"
#include "relight/face/fit_state.h"

/* All have the window's size, and four channels. */
typedef struct {
    lm_image drawing; /* and how much each pixel counts */
    lm_image photo;
    lm_image misfit; /* one channel */
} sheets;

static void sheets_free(sheets *s) {
    lm_image_free(&s->drawing);
    lm_image_free(&s->photo);
    lm_image_free(&s->misfit);
}

static int nearest_corner(const lm_fit_state *s, const lm_fragment *f) {
    int corner = 1 - f->u - f->v > LM_MAX(f->u, f->v) ? 0 : f->u > f->v ? 1 : 2;
    return (int)s->model->triangles[f->triangle][corner];
}

/* The pixel's own fragment, or the nearest within `reach` of those that stand well before it. */
static const lm_fragment *foremost(const lm_fit_state *s, int x, int y, int reach) {
    const lm_size size = s->raster.size;
    const lm_fragment *own = &s->raster.fragments[y * size.width + x], *best = own;
    /* A centimetre nearer, and more for each pixel of distance. */
    float gap = 0.005f * (float)(1 + reach) * own->nearness * own->nearness;
    int closest = INT32_MAX;
    for (int row = LM_MAX(y - reach, 0); row <= LM_MIN(y + reach, size.height - 1); row++)
        for (int at = LM_MAX(x - reach, 0); at <= LM_MIN(x + reach, size.width - 1); at++) {
            const lm_fragment *other = &s->raster.fragments[row * size.width + at];
            int distance = (row - y) * (row - y) + (at - x) * (at - x);
            if (other->nearness > own->nearness + gap && distance < closest)
                best = other, closest = distance;
        }
    return best;
}

/* What lies behind the head's outline is taken to be like what lies a little way outside it. */
static lm_status draw_background(const lm_fit_state *s, double blur, sheets *t, lm_error *err) {
    size_t area = lm_image_area(&t->misfit);
    for (size_t i = 0; i < area; i++)
        t->misfit.pixels[i] = s->raster.fragments[i].triangle >= 0;
    LM_TRY(lm_smooth(&t->misfit, blur, err));
    for (size_t i = 0; i < area; i++) {
        float clear = t->misfit.pixels[i] < 0.02f;
        for (int c = 0; c < 4; c++)
            t->drawing.pixels[4 * i + c] =
                c < 3 ? clear * s->window.light.pixels[3 * i + c] : clear;
    }
    return lm_smooth_fill(&t->drawing, err);
}

/* The photograph's fourth channel is 1 where the model has nothing to show, as in the eyes. */
static void draw(const lm_fit_state *s, sheets *t) {
    for (size_t i = 0; i < lm_image_area(&t->misfit); i++) {
        const lm_fragment *f = &s->raster.fragments[i];
        float *drawn = t->drawing.pixels + 4 * i, *photo = t->photo.pixels + 4 * i;
        memcpy(photo, s->window.light.pixels + 3 * i, 3 * sizeof *photo);
        photo[3] = drawn[3] = 0;
        if (f->triangle < 0)
            continue;
        const uint32_t *corners = s->model->triangles[f->triangle];
        bool shown = lm_fragment_is_outside(&s->raster, &s->shading.mesh, f);
        for (int k = 0; k < 3; k++)
            shown &= s->drawn[corners[k] / LM_BATCH] && s->importance[corners[k]] > 0;
        const float shares[3] = {1 - f->u - f->v, f->u, f->v};
        for (int c = 0; c < 3; c++) {
            drawn[c] = shown ? 0 : photo[c];
            for (int k = 0; k < 3 && shown; k++)
                drawn[c] += shares[k] * s->vertices[corners[k]].colour[c];
        }
        photo[3] = !shown;
        drawn[3] = shown && s->importance[corners[0]] == 1;
    }
}

/* The face's mean in the photograph, by channel. */
static void measure_level(const sheets *t, float level[3]) {
    double sums[4] = {0};
    for (size_t i = 0; i < lm_image_values(&t->photo); i += 4)
        for (int c = 0; c < 4; c++)
            sums[c] += t->drawing.pixels[i + 3] * (c < 3 ? t->photo.pixels[i + c] : 1);
    for (int c = 0; c < 3; c++)
        level[c] = (float)((sums[c] + 0.02 * (sums[0] + sums[1] + sums[2])) / fmax(sums[3], 1));
}

/* Everything of a sample but its vertices, with a trust that is not yet scaled. A miss counts by
 * its share of the brightness, and less on an edge, whose place is never exact. */
static lm_fit_sample measure(const sheets *t, int x, int y, const float level[3], bool first) {
    const float *drawn = lm_image_at(&t->drawing, x, y), *photo = lm_image_at(&t->photo, x, y);
    const int down = 4 * t->drawing.width;
    lm_fit_sample sample = {0};
    for (int c = 0; c < 3; c++) {
        float *slope = sample.slope[c];
        slope[0] = (drawn[c + 4] - drawn[c - 4]) / 2;
        slope[1] = (drawn[c + down] - drawn[c - down]) / 2;
        sample.miss[c] = photo[c] - drawn[c];
        float brightness =
            0.4f * level[c] + (first ? level[c] : (photo[c] + LM_MAX(drawn[c], 0)) / 2);
        sample.trust[c] =
            1 / sqrtf(brightness * brightness + 36 * (slope[0] * slope[0] + slope[1] * slope[1]));
    }
    return sample;
}

static float misfit_of(const lm_fit_sample *sample) {
    float sum = 0;
    for (int c = 0; c < 3; c++)
        sum += sample->miss[c] * sample->trust[c] * sample->miss[c] * sample->trust[c];
    return sum / 3;
}

/* Fills the misfit, and gives its median over the face. */
static lm_status survey(sheets *t, const float level[3], bool first, float *median, lm_error *err) {
    LM_AUTO_FREE float *values = lm_alloc(lm_image_area(&t->misfit), sizeof *values);
    if (!values)
        return LM_FAIL_MEMORY(err);
    size_t count = 0;
    memset(t->misfit.pixels, 0, lm_image_area(&t->misfit) * sizeof *values);
    for (int y = 1; y < t->misfit.height - 1; y++)
        for (int x = 1; x < t->misfit.width - 1; x++) {
            lm_fit_sample sample = measure(t, x, y, level, first);
            *lm_image_at(&t->misfit, x, y) = LM_MIN(misfit_of(&sample), 4);
            if (lm_image_at(&t->drawing, x, y)[3] > 0.5f)
                values[count++] = *lm_image_at(&t->misfit, x, y);
        }
    if (!count)
        return LM_FAIL(err, LM_BAD_DATA,
                       "the fit lost the face; check the landmarks, or the pose and the box");
    *median = lm_percentile(values, count, 50);
    /* Hair, glasses and hands come in patches, so a pixel is judged with its neighbours. */
    return lm_smooth(&t->misfit, 1.5, err);
}

lm_status lm_fit_compare(lm_fit_state *s, double blur, bool first, lm_error *err) {
    const int width = s->raster.size.width, height = s->raster.size.height;
    LM_AUTO(sheets) t = {0};
    LM_TRY(lm_image_create(&t.drawing, width, height, 4, err));
    LM_TRY(lm_image_create(&t.photo, width, height, 4, err));
    LM_TRY(lm_image_create(&t.misfit, width, height, 1, err));
    LM_TRY(draw_background(s, blur, &t, err));
    draw(s, &t);
    float level[3], median;
    measure_level(&t, level);
    if (!(level[0] > 1e-15f))
        return LM_FAIL(err, LM_BAD_DATA,
                       "the photograph is black where the face should be; check the landmarks");
    LM_TRY(lm_smooth(&t.drawing, blur, err));
    LM_TRY(lm_smooth(&t.photo, blur, err));
    LM_TRY(survey(&t, level, first, &median, err));
    s->fit->pixel_miss = sqrtf(median);
    const float noise = median + 0.004f * 0.004f;
    const int stride = s->window.face_width > 64 ? 2 : 1;
    /* Misses are far from independent: the whole face counts as this many pixels. */
    const double share = 400 * stride * stride / (3 * pow(s->window.face_width, 2));
    s->sample_count = 0;
    for (int y = 1; y < height - 1; y += stride)
        for (int x = 1; x < width - 1; x += stride) {
            const lm_fragment *own = &s->raster.fragments[y * width + x];
            const lm_fragment *front = foremost(s, x, y, (int)ceil(1.5 * blur));
            float known = 1 - 3 * lm_image_at(&t.photo, x, y)[3];
            if (front->triangle < 0 || known <= 0)
                continue;
            lm_fit_sample sample = measure(&t, x, y, level, first);
            sample.mover = nearest_corner(s, front);
            sample.vertex = own->triangle < 0 ? -1 : nearest_corner(s, own);
            if (sample.vertex >= 0 && !s->drawn[sample.vertex / LM_BATCH])
                continue;
            double stray = 1 + *lm_image_at(&t.misfit, x, y) / (6 * noise);
            double trust = known * sqrt(share * s->importance[sample.mover] / noise) / stray;
            for (int c = 0; c < 3; c++)
                sample.trust[c] *= (float)trust;
            s->samples[s->sample_count++] = sample;
        }
    return LM_OK;
}
