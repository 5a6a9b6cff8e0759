#include "matting/trimap_matte.h"

#include <math.h>

#include "core/geometry.h"
#include "core/resize.h"
#include "matting/foreground.h"
#include "matting/trimap.h"

/* A mask's weight as a prior, times the band's square. It keeps parts that are thinner than the
 * band, which have no known pixel, and decides where colour does not. */
static const double mask_trust = 0.03;

void lm_trimap_matte_free(lm_trimap_matte *matte) {
    lm_image_free(&matte->alpha);
    lm_image_free(&matte->subject);
    lm_image_free(&matte->trimap);
}

/* Epsilon suits a photograph's values, so radiance in other units is brought into their range. The
 * mean is of logarithms, lest a lamp decide it. */
static float exposure_of(const lm_image *image) {
    const size_t step = lm_image_values(image) / 4096 * 3 + 1;
    double sum = 0, count = 0;
    for (size_t i = 0; i < lm_image_values(image); i += step)
        if (image->pixels[i] > 0 && isnormal(image->pixels[i]))
            sum += log2f(image->pixels[i]), count++;
    const double stops = count ? round(sum / count) : 0;
    return stops < -8 || stops > 0 ? (float)exp2(-3 - stops) : 1;
}

static lm_status check_trimap(const lm_image *trimap, const lm_image *image, lm_error *err) {
    if (trimap->width != image->width || trimap->height != image->height)
        return LM_FAIL(err, LM_BAD_DATA, "the trimap is %dx%d and the upright image %dx%d; %s",
                       trimap->width, trimap->height, image->width, image->height,
                       trimap->width == image->height && trimap->height == image->width
                           ? "turn the trimap as a viewer turns the photograph"
                           : "resize it, or give it as a mask, which may have any size");
    unsigned seen = 0;
    for (size_t i = 0; i < lm_image_area(trimap) && seen != 7; i++)
        seen |= trimap->pixels[i] >= 1 ? 4 : trimap->pixels[i] > 0 ? 2 : 1;
    if (seen & 2 && seen != 7)
        return LM_FAIL(err, LM_BAD_DATA,
                       "the trimap marks no %s; paint the background black, the subject white and "
                       "the unknown grey",
                       seen & 4 ? "background" : "subject");
    return LM_OK;
}

static lm_status solve_mask(const lm_trimap_job *job, const lm_image *guide, lm_trimap_matte *matte,
                            lm_error *err) {
    const lm_size size = {guide->width, guide->height};
    const lm_size coarse = {job->mask->width, job->mask->height};
    matte->band = job->band > 0 ? job->band : lm_trimap_band(coarse, size);
    LM_AUTO(lm_image) prior = {0}, weight = {0};
    LM_TRY(lm_resize(job->mask, size, &prior, err));
    LM_TRY(lm_trimap_from_mask(&prior, matte->band, &matte->trimap, err));
    LM_TRY(lm_image_create(&weight, size.width, size.height, 1, err));
    const float trust = (float)(mask_trust / fmax(matte->band * matte->band, 1));
    for (size_t i = 0; i < lm_image_area(&weight); i++)
        weight.pixels[i] = trust;
    const lm_closed_form_problem problem = {guide, &matte->trimap, &prior, &weight};
    return lm_closed_form_solve(&problem, &job->settings, &matte->alpha, &matte->report, err);
}

static lm_status find_subject(const lm_trimap_job *job, const lm_image *guide, float exposure,
                              lm_trimap_matte *matte, lm_error *err) {
    LM_AUTO(lm_image) colour = {0};
    LM_TRY(lm_foreground_estimate(guide, &matte->alpha, job->settings.threads, &colour, NULL, err));
    if (!job->linear)
        lm_blend_kernels_get()->decode(colour.pixels, lm_image_values(&colour));
    LM_TRY(lm_image_create(&matte->subject, guide->width, guide->height, 4, err));
    const size_t channels = colour.channels, step = channels / 3;
    for (size_t i = 0; i < lm_image_area(guide); i++) {
        float *out = matte->subject.pixels + 4 * i;
        const float scale = (out[3] = matte->alpha.pixels[i]) > 0 ? 1 / exposure : 0;
        for (size_t c = 0; c < 3; c++)
            out[c] = colour.pixels[i * channels + c * step] * scale;
    }
    return LM_OK;
}

lm_status lm_matte_trimap(const lm_trimap_job *job, bool with_subject, lm_trimap_matte *matte,
                          lm_error *err) {
    const lm_image *image = job->image;
    if (image->width < 3 || image->height < 3)
        return LM_FAIL(err, LM_BAD_DATA, "the image is %dx%d, and matting needs at least 3x3",
                       image->width, image->height);
    if (job->trimap)
        LM_TRY(check_trimap(job->trimap, image, err));
    LM_AUTO(lm_image) guide = {0};
    LM_TRY(lm_image_create(&guide, image->width, image->height, image->channels, err));
    const float exposure = exposure_of(image);
    lm_blend_kernels_get()->encode(image->pixels, lm_image_values(image), exposure, job->linear,
                                   guide.pixels);
    if (job->trimap)
        LM_TRY(lm_closed_form_solve(&(lm_closed_form_problem){&guide, job->trimap}, &job->settings,
                                    &matte->alpha, &matte->report, err));
    else
        LM_TRY(solve_mask(job, &guide, matte, err));
    return with_subject ? find_subject(job, &guide, exposure, matte, err) : LM_OK;
}
