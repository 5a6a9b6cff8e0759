#include "matting/ratio_balance.h"

#include "matting/ratio_shift.h"

typedef struct {
    double level;    /* of the plate */
    double flicker;  /* 0 if the channel has no light to measure it by */
    double variance; /* of noise on the backing, plus the square of the light on the subject */
    double clipped;  /* the share of the frame */
} channel;

static lm_status check_order(lm_ratio_frames frames, const lm_survey *survey, lm_error *err) {
    const lm_patch *const end = survey->patches + survey->count;
    lm_tally silhouette = {0}, plate = {0};
    for (const lm_patch *patch = survey->patches; patch < end; patch++) {
        lm_tally_add(&silhouette, patch->silhouette);
        lm_tally_add(&plate, patch->plate);
    }
    const float lit_silhouette = lm_tally_percentile(&silhouette, 99);
    const float lit_plate = lm_tally_percentile(&plate, 99);
    int in_silhouette = 0, in_plate = 0;
    for (const lm_patch *patch = survey->patches; patch < end; patch++) {
        float s = patch->silhouette / lit_silhouette, b = patch->plate / lit_plate;
        in_silhouette += b > 0.2f && !(s > b / 4);
        in_plate += s > 0.2f && b < s / 4;
    }
    if (in_plate > 4 * in_silhouette + survey->count / 100)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s shows a dark subject that %s does not; the silhouette and the plate "
                       "look swapped, so exchange them",
                       frames.plate->name, frames.silhouette->name);
    if (survey->bright <= 0)
        return LM_FAIL(err, LM_BAD_DATA,
                       "%s is black, or no brighter than the dark frame; the plate must show the "
                       "lit backing",
                       frames.plate->name);
    return LM_OK;
}

static double clipped_share(const lm_frame *frame, const lm_survey *survey, int c) {
    int clipped = 0, seen = 0;
    for (int i = 0; frame->clips && i < survey->count; i++) {
        lm_window window = survey->patches[i].window;
        float values[LM_PATCH_SIDE] = {0};
        lm_frame_add(frame, window.x, window.y, window.width, lm_frame_channel(c), values);
        for (int x = 0; x < window.width; x++, seen++)
            clipped += values[x] > 0.99999f;
    }
    return seen ? (double)clipped / seen : 0;
}

/* `mixed` says what each patch shows; `own` is scratch. */
static channel measure_channel(lm_pair pair, int c, const lm_survey *mixed, int threads,
                               lm_survey *own) {
    pair.weights = lm_frame_channel(c);
    lm_survey_take(&pair, threads, own);
    lm_tally flickers = {0}, noise = {0}, spill = {0};
    for (int i = 0; i < own->count; i++) {
        const lm_patch *patch = &own->patches[i], *kind = &mixed->patches[i];
        if (kind->backing && patch->ratio > 0) {
            lm_tally_add(&flickers, patch->ratio);
            lm_tally_add(&noise, patch->misfit);
        } else if (kind->ratio > 0 && kind->ratio < 0.15f) {
            lm_tally_add(&spill, patch->silhouette);
        }
    }
    return (channel){own->bright, lm_tally_percentile(&flickers, 50),
                     lm_tally_percentile(&noise, 50) + pow(lm_tally_percentile(&spill, 25), 2),
                     fmax(clipped_share(pair.frames.plate, own, c),
                          clipped_share(pair.frames.silhouette, own, c))};
}

/* Signal over variance gives the least noisy ratio. A channel that is nearly dark is left out, and
 * so is one that clips, if another does not. */
static void weigh(const channel channels[3], double common_flicker, lm_pair *pair,
                  lm_ratio_report *report) {
    const double faint = 0.03, slight = 0.002;
    const double brightest = fmax(channels[0].level, fmax(channels[1].level, channels[2].level));
    double weights[3] = {0}, flicker[3], least_clipped = 1;
    for (const channel *c = channels; c < channels + 3; c++)
        if (c->level >= 4 * faint * brightest)
            least_clipped = fmin(least_clipped, c->clipped);
    for (int i = 0; i < 3; i++) {
        const channel *c = &channels[i];
        bool lit = c->level >= faint * brightest;
        flicker[i] = lit && c->flicker > 0 ? c->flicker : common_flicker;
        if (lit && (c->clipped <= slight || least_clipped > slight)) {
            weights[i] = c->level / (c->variance + pow(3e-4 * brightest, 2));
            report->clipped = fmax(report->clipped, c->clipped);
        }
    }
    pair->weights = lm_vec3_scale((lm_vec3){weights[0], weights[1], weights[2]},
                                  1 / (weights[0] + weights[1] + weights[2]));
    pair->flicker = (lm_vec3){flicker[0], flicker[1], flicker[2]};
}

/* Gives the backing's ratio, or 1 if none shows. */
static double resurvey(const lm_pair *pair, int threads, lm_survey *survey,
                       lm_ratio_report *report) {
    lm_survey_take(pair, threads, survey);
    float ratio = lm_survey_find_backing(survey);
    report->backing_seen = ratio > 0;
    return ratio > 0 ? ratio : 1;
}

lm_status lm_ratio_balance(lm_ratio_frames frames, int threads, lm_pair *pair, lm_survey *survey,
                           lm_ratio_report *report, lm_error *err) {
    LM_AUTO_FREE lm_survey *scratch = lm_alloc(1, sizeof *scratch);
    if (!scratch)
        return LM_FAIL_MEMORY(err);
    *pair = (lm_pair){frames, {1.0 / 3, 1.0 / 3, 1.0 / 3}, {1, 1, 1}};
    double flicker = resurvey(pair, threads, survey, report);
    LM_TRY(check_order(frames, survey, err));
    LM_TRY(lm_ratio_find_shift(pair, survey, err));
    report->shift_x = pair->shift[0];
    report->shift_y = pair->shift[1];
    if (pair->shift[0] != 0 || pair->shift[1] != 0)
        flicker = resurvey(pair, threads, survey, report);

    channel channels[3];
    for (int c = 0; c < 3; c++)
        channels[c] = measure_channel(*pair, c, survey, threads, scratch);
    weigh(channels, flicker, pair, report);
    pair->flicker = lm_vec3_scale(pair->flicker, resurvey(pair, threads, survey, report));
    report->flicker[0] = pair->flicker.x;
    report->flicker[1] = pair->flicker.y;
    report->flicker[2] = pair->flicker.z;
    return LM_OK;
}
